//! The names of formats: on the command line, and as file extensions.

use std::path::Path;

use clap::ValueEnum;
use triwire_dynamic::{Encoding, Format};

use crate::failure::{Failure, Result};
use crate::io::Compression;

#[derive(Clone, Copy, ValueEnum)]
pub enum FormatName {
    /// One JSON message
    Json,
    /// One Protobuf message
    Protobuf,
    /// One FlatBuffer
    Flatbuffers,
    /// One message in Protobuf's text format
    Text,
    /// JSON records: one a line, one after another, or in one array
    Jsonl,
    /// Protobuf records, each after its length as a varint
    ProtobufStream,
    /// Size-prefixed FlatBuffers
    FlatbuffersStream,
}

impl From<FormatName> for Format {
    fn from(name: FormatName) -> Self {
        match name {
            FormatName::Json => Self::Json,
            FormatName::Protobuf => Self::Protobuf,
            FormatName::Flatbuffers => Self::FlatBuffers,
            FormatName::Text => Self::Text,
            FormatName::Jsonl => Self::JsonLines,
            FormatName::ProtobufStream => Self::ProtobufStream,
            FormatName::FlatbuffersStream => Self::FlatBuffersStream,
        }
    }
}

pub fn is_binary(format: Format) -> bool {
    matches!(format.encoding(), Encoding::Protobuf | Encoding::FlatBuffers)
}

/// The format of the input. Where records are wanted, a `.json` file may hold any number of them.
pub fn of_input(
    given: Option<FormatName>,
    path: Option<&Path>,
    native: Format,
    records: bool,
) -> Result<Format> {
    match (given, path) {
        (Some(name), _) => Ok(name.into()),
        (None, None) => Err(unknown("standard input", "--from")),
        (None, Some(path)) => match by_extension(path, native) {
            Some(Format::Json) if records => Ok(Format::JsonLines),
            format => format.ok_or_else(|| unknown(path.display(), "--from")),
        },
    }
}

/// The format of the output, if the flag or the file's name gives it.
pub fn of_output(given: Option<FormatName>, path: Option<&Path>, native: Format) -> Result<Option<Format>> {
    match (given, path) {
        (Some(name), _) => Ok(Some(name.into())),
        (None, None) => Ok(None),
        (None, Some(path)) => {
            by_extension(path, native).map(Some).ok_or_else(|| unknown(path.display(), "--to"))
        }
    }
}

/// With nothing else to go by, input in another format is shown as JSON.
pub fn default_output(from: Format) -> Result<Format> {
    match from {
        Format::Json | Format::JsonLines => Err(unknown("the output", "--to")),
        _ if from.is_stream() => Ok(Format::JsonLines),
        _ => Ok(Format::Json),
    }
}

/// The other readings of binary input, for when its bytes do not tell.
pub fn other_readings(format: Format) -> Option<&'static str> {
    match format {
        Format::Protobuf => {
            Some("if each record of the input follows its length as a varint, pass --from protobuf-stream")
        }
        Format::FlatBuffers => Some(
            "if the input is size-prefixed, pass --from flatbuffers-stream; if Protobuf, --from protobuf",
        ),
        Format::ProtobufStream => {
            Some("if the input is one message with no length before it, pass --from protobuf")
        }
        Format::FlatBuffersStream => {
            Some("if the input is one FlatBuffer with no size prefix, pass --from flatbuffers")
        }
        _ => None,
    }
}

fn by_extension(path: &Path, native: Format) -> Option<Format> {
    let inner = match Compression::by_extension(path) {
        Compression::None => path,
        _ => path.file_stem()?.as_ref(),
    };
    match &*inner.extension()?.to_str()?.to_ascii_lowercase() {
        "json" => Some(Format::Json),
        "jsonl" | "ndjson" | "jsonlines" => Some(Format::JsonLines),
        "pb" | "binpb" | "protobuf" | "onnx" | "mvt" | "pbf" => Some(Format::Protobuf),
        "fb" | "flatbuffer" | "flatbuffers" | "tflite" => Some(Format::FlatBuffers),
        "txtpb" | "textproto" | "textpb" | "pbtxt" => Some(Format::Text),
        "bin" => Some(native),
        _ => None,
    }
}

fn unknown(what: impl std::fmt::Display, flag: &str) -> Failure {
    Failure::wrong_call(format_args!("cannot tell the format of {what}")).hint(format_args!(
        "pass {flag} json, protobuf, flatbuffers or text, or for many records jsonl, protobuf-stream or flatbuffers-stream"
    ))
}
