//! What `protoc-gen-triwire` runs: `triwire gen`, for the files and the flags in a request of protoc or buf.

use std::io::{self, IsTerminal};
use std::path::Path;

use clap::Parser;
use triwire_dynamic::Limits;
use triwire_schema::descriptor::plugin::{Request, respond};

use crate::failure::{Failure, Result};
use crate::flags::SchemaLimit;
use crate::generate::{Generated, Language, Target};
use crate::io::{Output, read_whole};

pub const ABOUT: &str = "\
The plugin for protoc and buf. Its options are the flags of `triwire gen`, without their dashes

Examples:
  protoc --triwire_out=src/weather weather.proto
  protoc --triwire_out=generated --triwire_opt=lang=js weather.proto";

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
#[command(mut_arg("lang", |lang| lang.required(false).default_value("rust")))]
struct Parameter {
    #[command(flatten)]
    target: Target,

    #[command(flatten)]
    limit: SchemaLimit,
}

pub fn run() -> Result<()> {
    if io::stdin().is_terminal() {
        return Err(Failure::wrong_call("protoc-gen-triwire is a plugin, for protoc and buf to run")
            .hint("try `protoc --triwire_out=DIR FILE`, or `triwire gen`, which needs neither"));
    }
    let bytes = read_whole(None, &Limits::new())?;
    let request = Request::parse(&bytes).map_err(Failure::new)?;
    let files = generate(&request).map_err(Failure::into_text);
    Output::create(None)?.write_whole(&respond(&request, files).map_err(Failure::new)?)
}

/// The name and the text of each file.
fn generate(request: &Request) -> Result<Vec<(String, String)>> {
    let Parameter { target, limit } =
        Parameter::try_parse_from(flags(&request.parameter())).map_err(bad_option)?;
    if !matches!(target.lang, Language::Rust | Language::Js | Language::Fbs) {
        return Err(Failure::wrong_call("the plugin takes lang=rust, lang=js or lang=fbs"));
    }
    target.check()?;
    let model = limit.compiler().compile_request(request).map_err(Failure::new)?;
    let stem = Path::new(&model[model.inputs[0]].name).file_stem().unwrap_or_default().to_string_lossy();
    Ok(match target.generate(&model, &stem).map_err(Failure::new)? {
        Generated::Folder(files) => files,
        Generated::File(text) => vec![(format!("{stem}.fbs"), String::from_utf8_lossy(&text).into())],
    })
}

/// Options are parted by commas, except within the brackets and strings of an attribute.
fn flags(parameter: &str) -> Vec<String> {
    let (mut depth, mut in_string, mut escaped) = (0, false, false);
    let options = parameter.split(|character| {
        match character {
            '"' if !escaped => in_string = !in_string,
            '(' | '[' if !in_string => depth += 1,
            ')' | ']' if !in_string => depth -= 1,
            _ => {}
        }
        escaped = character == '\\' && !escaped;
        character == ',' && depth == 0 && !in_string
    });
    options.map(str::trim).filter(|option| !option.is_empty()).map(|option| format!("--{option}")).collect()
}

fn bad_option(error: clap::Error) -> Failure {
    let text = error.to_string();
    let cause = text.split_once("\n\nUsage").map_or(&*text, |(cause, _)| cause);
    Failure::wrong_call(cause)
        .hint("the options are the flags of `triwire gen` without their dashes, as in lang=js")
}
