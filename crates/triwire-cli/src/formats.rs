//! The names of formats: on the command line, and as file extensions.

use std::path::Path;

use clap::ValueEnum;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use triwire_dynamic::{Encoding, Format, Framing, Header};

use crate::failure::{Failure, Result};
use crate::flags::ReadingFlags;
use crate::io::{Compression, compression};

pub const FOR_A_STREAM: &str = "for a stream, pass --to jsonl, protobuf-stream or flatbuffers-stream";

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
    /// Records in Protobuf's text format, each followed by a line ---
    TextStream,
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
            FormatName::TextStream => Self::TextStream,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum HeaderName {
    /// Kafka's schema id and message indexes, which must not name another message of the .proto
    Confluent,
    /// The same, for a .proto that has its messages in another order than the registered one
    ConfluentUnchecked,
}

impl From<HeaderName> for Header {
    fn from(name: HeaderName) -> Self {
        match name {
            HeaderName::Confluent => Self::Confluent,
            HeaderName::ConfluentUnchecked => Self::ConfluentUnchecked,
        }
    }
}

pub fn framing_parser() -> impl TypedValueParser<Value = Framing> {
    let values = Framing::ALL.iter().map(|framing| PossibleValue::new(framing.name()));
    PossibleValuesParser::new(values).map(|name| Framing::named(&name).expect("it is listed"))
}

pub fn is_binary(format: Format) -> bool {
    matches!(format.encoding(), Encoding::Protobuf | Encoding::FlatBuffers)
}

/// The flags for each of several inputs. Those that start with `--from` pass over an input whose extension disagrees
/// with them, as long as they suit another.
pub fn flags_of_each(given: &ReadingFlags, paths: &[Option<&Path>]) -> Vec<ReadingFlags> {
    let agrees = |named: Format| match given.from {
        Some(from) => Format::from(from).encoding() == named.encoding(),
        None => is_binary(named),
    };
    // An extension such as `.bin` serves both binary formats.
    let suits = |path: &Option<&Path>| {
        let named = |native| path.and_then(|path| by_extension(path, native));
        [Format::Protobuf, Format::FlatBuffers].into_iter().any(|native| named(native).is_none_or(agrees))
    };
    let suits_none = !paths.iter().any(suits);
    let flags =
        |path| if suits_none || suits(path) { given.clone() } else { given.with_format(None, None, None) };
    paths.iter().map(flags).collect()
}

/// The format of the input. Where records are wanted, a `.json` file may hold any number of them.
pub fn of_input(flags: &ReadingFlags, path: Option<&Path>, native: Format, records: bool) -> Result<Format> {
    let named = path.and_then(|path| by_extension(path, native));
    if flags.from_framing.is_some() || flags.from_header.is_some() {
        let flag = if flags.from_framing.is_some() { "--from-framing" } else { "--from-header" };
        let format = binary(flags.from, named, native, flag)?;
        let format = flags.from_framing.map_or(format, |framing| format.framed(framing));
        return Ok(flags.from_header.map_or(format, |header| format.after_header(header.into())));
    }
    match (flags.from, named) {
        (Some(name), _) => Ok(framed_as_named(name, named)),
        (None, Some(Format::Json)) if records => Ok(Format::JsonLines),
        (None, Some(format)) => Ok(format),
        (None, None) => {
            path.map_or(Ok(()), compression::refuse_packed_file)?;
            let failure = unknown(path.unwrap_or(Path::new("standard input")).display(), "--from");
            Err(failure.hint("`triwire inspect` tells the format, and the flags for it"))
        }
    }
}

/// The format of the output, if a flag or the file's name gives it.
pub fn of_output(
    given: Option<FormatName>,
    framing: Option<Framing>,
    path: Option<&Path>,
    native: Format,
) -> Result<Option<Format>> {
    let named = path.and_then(|path| by_extension(path, native));
    match (framing, given.map(|name| framed_as_named(name, named)).or(named), path) {
        (Some(framing), ..) => Ok(Some(binary(given, named, native, "--to-framing")?.framed(framing))),
        (None, None, Some(path)) => Err(unknown(path.display(), "--to")),
        (None, format, _) => Ok(format),
    }
}

/// A flag gives the encoding, and still an extension such as `.tfrecord` gives the framing.
fn framed_as_named(given: FormatName, named: Option<Format>) -> Format {
    let framing = named.and_then(Format::framing).filter(|_| is_binary(given.into()));
    framing.map_or(given.into(), |framing| Format::from(given).framed(framing))
}

/// The format for a `flag` that only binary messages can have: the `given` one, the one that the file is `named`
/// for, or the schema's own.
fn binary(given: Option<FormatName>, named: Option<Format>, native: Format, flag: &str) -> Result<Format> {
    match given.map(|name| framed_as_named(name, named)) {
        Some(format) if is_binary(format) => Ok(format),
        Some(_) => Err(Failure::wrong_call(format_args!("{flag} goes with Protobuf or FlatBuffers"))),
        None => Ok(named.filter(|&format| is_binary(format)).unwrap_or(native)),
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

/// The name that `--from` has for a format, whatever its framing and its header.
pub fn name_of(format: Format) -> String {
    let plain = if format.is_stream() { format.bare().as_stream() } else { format.bare() };
    let name = FormatName::value_variants().iter().find(|&&name| Format::from(name) == plain);
    value_of(name.expect("each format has one"))
}

fn value_of(name: &impl ValueEnum) -> String {
    name.to_possible_value().expect("none is hidden").get_name().into()
}

/// A flag and its value.
pub type Flag = (&'static str, String);

/// The flags that name the format of an input. A framing that is usual for it is named only if `spells_framing`.
pub fn flags_for(format: Format, spells_framing: bool) -> Vec<Flag> {
    let usual = format.bare().as_stream().framing();
    let framing = format.framing().filter(|&framing| spells_framing || Some(framing) != usual);
    let header = HeaderName::value_variants().iter().find(|&&name| Some(name.into()) == format.header());
    let from = name_of(if framing.is_some() { format.bare() } else { format });
    let framing = framing.map(|framing| ("--from-framing", framing.name().into()));
    let header = header.map(|name| ("--from-header", value_of(name)));
    [Some(("--from", from)), framing, header].into_iter().flatten().collect()
}

/// The format that an input is read as, and how the call has said so.
pub struct Given {
    pub format: Format,
    from: Option<Format>,
    framing: Option<Framing>,
}

impl Given {
    pub fn new(format: Format, flags: &ReadingFlags) -> Self {
        Self { format, from: flags.from.map(Format::from), framing: flags.from_framing }
    }

    pub fn names_framing(&self) -> bool {
        self.framing.is_some()
    }

    /// The format as a guess would have it, which knows of one header only.
    pub fn as_checked(&self) -> Format {
        self.format.header().map_or(self.format, |_| self.format.after_header(Header::Confluent))
    }

    /// The flags to pass and those to leave out, so that the call reads `wanted`.
    pub fn changes_for(&self, wanted: Format, native: Format) -> (Vec<Flag>, Vec<&'static str>) {
        let Self { format, from, framing } = *self;
        let mut flags = flags_for(wanted, framing.is_some());
        let has = |name: &str| flags.iter().any(|(flag, _)| *flag == name);
        let (has_framing, has_header) = (has("--from-framing"), has("--from-header"));
        let left_out = [
            (framing.is_some() && !has_framing).then_some("--from-framing"),
            (format.header().is_some() && !has_header).then_some("--from-header"),
        ];
        // With a framing or a header, the messages are in the schema's own format unless something says otherwise.
        let is_default = wanted.bare() == native && format.bare() == native;
        let needs_no_from = match from {
            Some(from) if has_framing => from.bare() == wanted.bare(),
            Some(from) => name_of(from) == name_of(wanted),
            None => is_default && (has_framing || has_header && !wanted.is_stream() && !format.is_stream()),
        };
        flags.retain(|(flag, _)| match *flag {
            "--from" => !needs_no_from,
            "--from-framing" => framing != wanted.framing(),
            _ => format.header().is_none(),
        });
        (flags, left_out.into_iter().flatten().collect())
    }

    /// The other readings of binary input, for when its bytes do not tell.
    pub fn other_readings(&self) -> Option<&'static str> {
        match self.format {
            _ if self.names_framing() => None,
            Format::Protobuf => Some(
                "if each record of the input follows its length as a varint, pass --from protobuf-stream",
            ),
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
}

pub fn by_extension(path: &Path, native: Format) -> Option<Format> {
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
        // A shard's number may follow, as in `train.tfrecord-00000-of-00010`.
        extension if extension.starts_with("tfrec") => Some(native.framed(Framing::TfRecord)),
        _ => None,
    }
}

fn unknown(what: impl std::fmt::Display, flag: &str) -> Failure {
    Failure::wrong_call(format_args!("cannot tell the format of {what}")).hint(format_args!(
        "pass {flag} json, protobuf, flatbuffers or text, or for many records jsonl, protobuf-stream, \
         flatbuffers-stream or a {flag}-framing"
    ))
}
