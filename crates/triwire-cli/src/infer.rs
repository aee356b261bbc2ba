//! `triwire infer`, and the reading of JSON that has no schema.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use triwire_dynamic::{Error, Format, MessageType, Records, Schema, StreamError};
use triwire_schema::infer::{Inference, Language};

use crate::failure::{Failure, Result, note};
use crate::flags::{ReadingFlags, StyleName, refused};
use crate::formats;
use crate::input::Input;
use crate::io::{Output, Reader, file_path};

const EXAMPLES: &str = "Examples:
  triwire infer events.jsonl -o events.proto
  triwire infer user.schema.json --lang fbs";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("json_style", refused("with no schema, JSON is in the plain style")))]
#[command(mut_arg("ignore_unknown", refused("with no schema, no key is unknown")))]
#[command(mut_arg("max_table_depth", refused("infer reads only JSON, whose limit is --max-depth")))]
#[command(mut_arg("from", |arg| arg.hide_possible_values(true).help("json, or jsonl for records [default: by its extension]")))]
pub struct Args {
    /// JSON, JSON Lines or a JSON Schema, or - for standard input
    data: PathBuf,

    /// The language of the schema [default: by the extension of the output, or proto]
    #[arg(long, value_name = "LANG")]
    lang: Option<LanguageName>,

    /// The file to write, which is replaced only on success [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// What the input is [default: by its looks]
    #[arg(long, value_name = "WHAT")]
    read_as: Option<Reading>,

    #[command(flatten)]
    pub reading: ReadingFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum LanguageName {
    Proto,
    Fbs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Reading {
    Data,
    JsonSchema,
}

pub fn run(args: &Args) -> Result<()> {
    let (source, target) = (file_path(Some(&args.data)), file_path(args.output.as_deref()));
    let names_fbs =
        target.and_then(Path::extension).is_some_and(|extension| extension.eq_ignore_ascii_case("fbs"));
    let language = match (args.lang, names_fbs) {
        (Some(LanguageName::Fbs), _) | (None, true) => Language::Fbs,
        _ => Language::Proto,
    };
    let format = json_format(source, &args.reading)?;
    let (mut input, records) = open_json(source, &args.reading)?;
    let (mut inference, count) = match args.read(records, &mut input) {
        Ok(read) => read,
        Err(error) => return Err(input.explain(error)),
    };
    input.finish(count)?;
    match (count, format) {
        (0, _) => return Err(Failure::new("the input has no JSON to infer a schema from")),
        (1, Format::JsonLines) => inference.unwrap_records(),
        _ => {}
    }
    let schema = inference.schema(language)?;
    Output::create(target)?.write_whole(schema.as_bytes())
}

impl Args {
    /// Also returns the number of good values.
    fn read(
        &self,
        mut records: Records<Reader>,
        input: &mut Input,
    ) -> std::result::Result<(Inference, u64), StreamError> {
        let limits = self.reading.limits();
        let (mut inference, mut count, mut json_schema) = (Inference::new(limits), 0, None);
        while let Some((text, place)) = records.next_record()? {
            if self.read_as == Some(Reading::JsonSchema) && count > 0 {
                return Err(place
                    .locate(Error::invalid("a JSON Schema is one value, but more follows"))
                    .into());
            }
            if let Err(error) = inference.add(text) {
                input.skip_or_fail(place.locate(error))?;
                continue;
            }
            count += 1;
            let is_schema =
                self.read_as.map_or(inference.starts_with_json_schema(), |it| it != Reading::Data);
            json_schema = (count == 1 && is_schema).then(|| text.to_vec());
        }
        let Some(text) = json_schema else { return Ok((inference, count)) };
        if self.read_as.is_none() {
            note("the input is read as a JSON Schema; if it is data, pass --read-as data");
        }
        Ok((Inference::of_json_schema(&text, limits)?, count))
    }
}

/// Input that has no schema must be JSON, and is taken for that unless it is named otherwise.
pub fn json_format(path: Option<&Path>, flags: &ReadingFlags) -> Result<Format> {
    match formats::of_input(flags.from, path, Format::Protobuf, false).unwrap_or(Format::Json) {
        Format::Json | Format::JsonLines
            if matches!(flags.json_style, Some(StyleName::Proto | StyleName::Flatc)) =>
        {
            Err(Failure::wrong_call("with no schema, JSON is in the plain style"))
        }
        format @ (Format::Json | Format::JsonLines) => Ok(format),
        _ => Err(Failure::wrong_call("a schema can be inferred only from JSON")
            .hint("other formats need --schema; `triwire inspect` shows them without one")),
    }
}

/// Each value at the top level is a record.
pub fn open_json(path: Option<&Path>, flags: &ReadingFlags) -> Result<(Input, Records<Reader>)> {
    Input::open(path, &any_value(), Format::JsonLines, flags, true)
}

fn any_value() -> MessageType {
    let schema = Schema::from_proto(r#"syntax = "proto3"; import "google/protobuf/struct.proto";"#);
    schema.and_then(|schema| schema.message("google.protobuf.Value")).expect("it is built in")
}
