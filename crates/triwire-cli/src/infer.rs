//! `triwire infer`, and the reading of JSON that has no schema.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use triwire_dynamic::{Error, ErrorKind, Format, Limits, MessageType, Records, Schema, StreamError};
use triwire_schema::infer::{Inference, JsonSchema, Language, Rounding};

use crate::failure::{Failure, Result, note};
use crate::flags::{ReadingFlags, StyleName, refused};
use crate::formats;
use crate::input::{Input, Role};
use crate::io::{Output, Reader, file_path, protect};

const EXAMPLES: &str = "Examples:
  triwire infer events.jsonl -o events.proto
  triwire infer user.schema.json --lang fbs";

/// A larger value is data, unless `--read-as` says otherwise.
const LARGEST_UNNAMED_SCHEMA: usize = 32 << 20;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("json_style", refused("with no schema, JSON is in the plain style")))]
#[command(mut_arg("ignore_unknown", refused("with no schema, no key is unknown")))]
#[command(mut_arg("from_framing", refused("infer reads only JSON")))]
#[command(mut_arg("from_header", refused("infer reads only JSON")))]
#[command(mut_arg("ignore_trailing", refused("infer reads only JSON")))]
#[command(mut_arg("allow_identifier", refused("infer reads only JSON")))]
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
    rounding: RoundingFlag,

    #[command(flatten)]
    pub reading: ReadingFlags,
}

#[derive(clap::Args)]
pub struct RoundingFlag {
    /// Infer a schema that takes the nearest double for a number that has more digits than one
    #[arg(long)]
    round: bool,
}

impl RoundingFlag {
    pub fn rounding(&self) -> Rounding {
        if self.round { Rounding::Allowed } else { Rounding::Refused }
    }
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
    protect(source);
    let names_fbs =
        target.and_then(Path::extension).is_some_and(|extension| extension.eq_ignore_ascii_case("fbs"));
    let language = match (args.lang, names_fbs) {
        (Some(LanguageName::Fbs), _) | (None, true) => Language::Fbs,
        _ => Language::Proto,
    };
    let format = json_format(source, &args.reading)?;
    let (mut input, records) = open_json(source, &args.reading)?;
    let sample = match args.read(records, &mut input) {
        Ok(sample) => sample,
        Err(error) => return Err(input.explain(error)),
    };
    input.finish(sample.count())?;
    let schema = match sample {
        _ if sample.count() == 0 => return Err(Failure::new("the input has no JSON to infer a schema from")),
        Sample::Data(mut inference) => {
            if (inference.count(), format) == (1, Format::JsonLines) {
                inference.unwrap_records();
            }
            inference.schema(language)?
        }
        Sample::JsonSchema(text) => {
            if args.read_as.is_none() {
                note("the input is read as a JSON Schema; if it is data, pass --read-as data");
            }
            let described = JsonSchema::read(&text, source, &args.reading.limits())?;
            described.notes.iter().for_each(note);
            described.files.iter().for_each(|file| protect(Some(file)));
            described.schema(language, args.rounding.rounding())
        }
    };
    Output::create(target)?.write_whole(schema.as_bytes())
}

enum Sample {
    Data(Box<Inference>),
    JsonSchema(Vec<u8>),
}

impl Sample {
    /// The number of good values.
    fn count(&self) -> u64 {
        if let Self::Data(inference) = self { inference.count() } else { 1 }
    }
}

impl Args {
    fn read(
        &self,
        mut records: Records<Reader>,
        input: &mut Input,
    ) -> std::result::Result<Sample, StreamError> {
        let limits = self.reading.limits();
        let mut inference = Box::new(Inference::new(limits, self.rounding.rounding()));
        if self.read_as == Some(Reading::JsonSchema) {
            let Some(text) = records.next_record()?.map(|(text, _)| text.to_vec()) else {
                return Ok(Sample::Data(inference));
            };
            return match records.next_record()? {
                Some((_, place)) => {
                    Err(place.locate(Error::invalid("a JSON Schema is one value, but more follows")).into())
                }
                None => Ok(Sample::JsonSchema(text)),
            };
        }
        let (mut whole, mut objection) = (Whole(self.read_as.is_none().then(Vec::new)), None);
        if self.reading.skip_bad {
            while let Some((text, place)) = records.next_or_skip(|cut| input.skip_cut(cut))? {
                match inference.add(text) {
                    Ok(()) => whole.keep(text, inference.count()),
                    Err(error) => input.skip_or_fail(place.locate(error))?,
                }
            }
        } else {
            let read = records.in_pieces(|text, is_last| {
                let error = match objection.take().map_or_else(|| inference.add_piece(text, is_last), Err) {
                    Ok(taken) => {
                        whole.keep(&text[..taken], inference.count());
                        return Ok(taken);
                    }
                    Err(error) => error,
                };
                // What data may not have, such as a bound beyond any double, is in order in a JSON Schema.
                let may_wait =
                    error.kind() == ErrorKind::InvalidValue && inference.count() == 0 && whole.has_room(text);
                if may_wait && is_last {
                    whole.keep(text, 1);
                }
                if !may_wait || is_last && !whole.is_json_schema(&limits) {
                    return Err(error);
                }
                objection = Some(error);
                Ok(0)
            });
            read.map_err(|error| match error {
                StreamError::Data(error) if error.record().is_none() => {
                    error.in_record(inference.count() + 1).into()
                }
                error => error,
            })?;
        }
        let is_schema =
            objection.is_some() || inference.may_be_json_schema() && whole.is_json_schema(&limits);
        Ok(whole.0.filter(|_| is_schema).map_or(Sample::Data(inference), Sample::JsonSchema))
    }
}

/// The text of the input, for as long as that may turn out to be a JSON Schema.
struct Whole(Option<Vec<u8>>);

impl Whole {
    fn has_room(&self, text: &[u8]) -> bool {
        self.0.as_ref().is_some_and(|whole| whole.len() + text.len() <= LARGEST_UNNAMED_SCHEMA)
    }

    /// With `text`, the input has had `count` values.
    fn keep(&mut self, text: &[u8], count: u64) {
        let goes_on = count <= 1 && self.has_room(text);
        self.0.take_if(|_| !goes_on);
        self.0.iter_mut().for_each(|whole| whole.extend_from_slice(text));
    }

    fn is_json_schema(&self, limits: &Limits) -> bool {
        self.0.as_ref().is_some_and(|text| JsonSchema::is_json_schema(text, limits))
    }
}

/// Input that has no schema must be JSON, and is taken for that unless it is named otherwise.
pub fn json_format(path: Option<&Path>, flags: &ReadingFlags) -> Result<Format> {
    let is_framed = flags.from_framing.is_some() || flags.from_header.is_some();
    let unnamed = if is_framed { Format::Protobuf } else { Format::Json };
    match formats::of_input(flags, path, Format::Protobuf, false).unwrap_or(unnamed) {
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
    Input::open(path, &any_value(), Format::JsonLines, flags, Role::Only, true)
}

fn any_value() -> MessageType {
    let schema = Schema::from_proto(r#"syntax = "proto3"; import "google/protobuf/struct.proto";"#);
    schema.and_then(|schema| schema.message("google.protobuf.Value")).expect("it is built in")
}
