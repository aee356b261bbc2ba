//! `triwire protoc`

use std::borrow::Cow;
use std::ffi::OsString;
use std::fs;
use std::io::{self, BufRead, Write};
use std::path::PathBuf;

use clap::ArgGroup;
use triwire_dynamic::{Converter, ErrorKind, Format, Limits, Message, MessageType, Options, Schema};
use triwire_schema::mapping::{Count, Mapping, Presence};
use triwire_schema::model::Model;
use triwire_schema::saved::to_utf8;
use triwire_schema::{Compiler, descriptor};

use super::conversion::{failure, print_version};
use crate::failure::{Failure, Result, warn};
use crate::io::compression::refuse_packed;
use crate::io::{Output, protect, protect_schema, read_whole, spare_foreign};

const INPUT: &str = "standard input";

const EXAMPLES: &str = "\
Examples:
  triwire protoc -I api --include_imports -o shop.binpb api/shop/order.proto
  triwire protoc --decode=weather.Report weather.proto < report.pb
  triwire protoc --decode_raw < report.pb";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, rename_all = "snake_case")]
#[command(group = ArgGroup::new("task").required(true).args(["descriptor_set_out", "encode", "decode", "decode_raw", "version"]))]
pub struct Args {
    /// The .proto files, by their paths or by their names within a folder of -I. @FILE stands for the
    /// arguments in FILE, one to a line
    #[arg(value_name = "PROTO_FILES", required_unless_present_any = ["decode_raw", "version"])]
    files: Vec<PathBuf>,

    /// The folders in which files have their names, as in A:B or PREFIX=A [default: the current folder]
    #[arg(short = 'I', long, value_name = "PATH")]
    proto_path: Vec<PathBuf>,

    /// Write a descriptor set
    #[arg(short = 'o', long, value_name = "FILE")]
    descriptor_set_out: Option<PathBuf>,

    /// Put the imported files in the set too
    #[arg(long)]
    include_imports: bool,

    /// Turn text on standard input into a binary message
    #[arg(long, value_name = "MESSAGE_TYPE")]
    encode: Option<String>,

    /// Print the binary message on standard input as text
    #[arg(long, value_name = "MESSAGE_TYPE")]
    decode: Option<String>,

    /// Print it by field numbers, with no schema
    #[arg(long, conflicts_with = "files")]
    decode_raw: bool,

    /// Print the version of protoc that this follows
    #[arg(long)]
    version: bool,
}

pub fn run(args: &Args) -> Result<()> {
    if args.version {
        return print_version("libprotoc 35.1");
    }
    let model = match args.decode_raw {
        true => Compiler::default().compile_text("raw.proto", b"message Raw {}"),
        false => Compiler::default().compile_as_protoc(&args.proto_path, &args.files),
    };
    let model = &model.map_err(Failure::new)?;
    if let Some(path) = &args.descriptor_set_out {
        protect_schema(&args.files, model);
        // With `-o *.proto`, the first schema is taken for the output.
        spare_foreign(path, "`triwire protoc`", |_| {
            path.extension().is_none_or(|it| it != "proto" && it != "fbs")
        })?;
        let write = if args.include_imports { descriptor::write } else { descriptor::write_inputs };
        return Output::uncompressed(path)?.write_whole(&write(model).map_err(Failure::new)?);
    }
    match (&args.encode, args.decode.as_deref()) {
        (Some(name), _) => encode(model, name),
        (None, name) => decode(model, name.unwrap_or("Raw")),
    }
}

fn encode(model: &Model, name: &str) -> Result<()> {
    let converter = Converter::new(&ty(model, name, false)?, Format::Text, Format::Protobuf, Options::new());
    let mut input = io::stdin().lock();
    refuse_packed(INPUT, input.fill_buf().unwrap_or_default())?;
    let input = to_utf8(input);
    let bytes = converter.parse_in_pieces(input).map_err(|error| failure(INPUT, error, &[]))?;
    if has_required_fields(model)
        && let Err(flaw) = Message::new(&ty(model, name, true)?).decode(Format::Protobuf, &bytes)
    {
        warn(format_args!("{INPUT}: {}", flaw.unplaced()), &[]);
    }
    Output::create(None)?.write_whole(&bytes)
}

fn decode(model: &Model, name: &str) -> Result<()> {
    let (strict, mut input) = (ty(model, name, true)?, read_whole(None, &Limits::new())?);
    let (mut output, mut written) = (Output::create(None)?, Ok(()));
    let mut print = |ty: &MessageType| {
        Converter::new(ty, Format::Protobuf, Format::Text, Options::new()).print_in_pieces(
            &mut input,
            |piece| {
                if written.is_ok() {
                    written = output.write_all(&in_ascii(piece));
                }
            },
        )
    };
    let printed = match print(&strict) {
        Err(flaw) if flaw.kind() == ErrorKind::MissingField => {
            print(&ty(model, name, false)?).map(|()| warn(format_args!("{INPUT}: {flaw}"), &[]))
        }
        outcome => outcome,
    };
    printed.or_else(|error| refuse_packed(INPUT, &input).and(Err(failure(INPUT, error.into(), &[]))))?;
    written.and_then(|()| output.finish()).map_err(|error| Failure::writing("standard output", error))
}

/// protoc lets a missing field pass with a warning, so it takes a type that demands them and one that does not.
fn ty(model: &Model, name: &str, demands_required: bool) -> Result<MessageType> {
    let mut mapping = Mapping::new(model);
    for field in mapping.messages.iter_mut().flat_map(|message| &mut message.fields) {
        // protoc keeps all the entries of a map, those of equal keys too.
        if field.count == Count::Map {
            field.count = Count::Many;
        }
        if field.presence == Presence::Required && !demands_required {
            field.presence = Presence::Explicit;
        }
    }
    Schema::with_mapping(mapping).message(name).map_err(Failure::wrong_call)
}

fn has_required_fields(model: &Model) -> bool {
    let mapping = Mapping::new(model);
    mapping
        .messages
        .iter()
        .flat_map(|message| &message.fields)
        .any(|field| field.presence == Presence::Required)
}

/// protoc escapes every byte above ASCII, and only strings can hold one.
fn in_ascii(text: &[u8]) -> Cow<'_, [u8]> {
    if text.is_ascii() {
        return text.into();
    }
    let mut ascii = Vec::with_capacity(2 * text.len());
    for &byte in text {
        match byte.is_ascii() {
            true => ascii.push(byte),
            false => ascii.extend([b'\\', b'0' + (byte >> 6), b'0' + (byte >> 3 & 7), b'0' + (byte & 7)]),
        }
    }
    ascii.into()
}

/// Puts the lines of FILE in place of each `@FILE`.
pub fn with_files_expanded(words: Vec<OsString>) -> Result<Vec<OsString>> {
    let mut expanded = Vec::new();
    for word in words {
        match word.to_str().and_then(|word| word.strip_prefix('@')) {
            Some(path) => {
                protect(Some(path.as_ref()));
                let text = fs::read_to_string(path).map_err(|error| Failure::reading(path, error))?;
                expanded.extend(text.lines().filter(|line| !line.is_empty()).map(OsString::from));
            }
            None => expanded.push(word),
        }
    }
    Ok(expanded)
}

/// What does the work of a flag of protoc that the front lacks.
pub fn in_place_of(flag: &str) -> Option<&'static str> {
    Some(match flag {
        "--rust_out" | "--prost_out" | "--triwire_out" => "use `triwire gen --lang rust`",
        "--js_out" | "--ts_out" | "--es_out" => "use `triwire gen --lang js`",
        "--ruby_out" => "the gem `triwire` loads a .proto at run time, with no generated code",
        "--descriptor_set_in" => "`triwire convert --schema` and `triwire gen` take a descriptor set",
        "--deterministic_output" => "`triwire convert --from text --to protobuf` sorts maps",
        "--experimental_allow_proto3_optional" | "--experimental_editions" => {
            "leave it out: triwire needs no flag for that"
        }
        _ => return None,
    })
}
