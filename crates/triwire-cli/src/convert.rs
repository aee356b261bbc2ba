//! `triwire convert`

use std::io::Write;
use std::path::PathBuf;

use triwire_dynamic::{Converter, Format, StreamError};

use crate::failure::{Failure, Result};
use crate::flags::{ReadingFlags, SchemaFlags};
use crate::formats::{self, FormatName};
use crate::input::Input;
use crate::io::{Output, file_path};

const EXAMPLES: &str = "\
Examples:
  triwire convert report.fb -s weather.proto
  triwire convert report.json -s weather.proto -o report.pb
  triwire convert reports.jsonl.gz -s weather.proto --to protobuf-stream -o reports.stream";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The file to read [default: standard input]
    input: Option<PathBuf>,

    /// The file to write, which is replaced only on success [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// The format of the output [default: by its extension; on standard output, JSON for any other input]
    #[arg(long, value_name = "FORMAT")]
    to: Option<FormatName>,

    #[command(flatten)]
    pub reading: ReadingFlags,

    #[command(flatten)]
    schema: SchemaFlags,
}

pub fn run(args: &Args) -> Result<()> {
    let (source, target) = (file_path(args.input.as_deref()), file_path(args.output.as_deref()));
    let ty = args.schema.load()?;
    let native = ty.own_format();
    let to = formats::of_output(args.to, target, native)?;
    let from = formats::of_input(args.reading.from, source, native, to.is_some_and(Format::is_stream))?;
    let to = to.map_or_else(|| formats::default_output(from), Ok)?;
    let converter = Converter::new(&ty, from, to, args.reading.options());

    let mut output = Output::create(target)?;
    if output.is_terminal() && formats::is_binary(to) {
        return Err(Failure::wrong_call("the output is binary, and would go to a terminal")
            .hint("write it to a file with -o, or redirect it"));
    }
    let (mut input, records) = Input::open(source, &ty, from, &args.reading, !output.is_terminal())?;
    let name = output.name().to_owned();
    let count = match converter
        .pipe_records(records, args.reading.scrutiny(), &mut output, |error| input.skip(error))
    {
        Ok(count) => count,
        Err(StreamError::Write(error)) => return Err(Failure::writing(name, error)),
        Err(error) => return Err(input.explain(error)),
    };
    input.finish(count)?;
    let end: &[u8] = if to == Format::Json { b"\n" } else { b"" };
    output.write_all(end).and_then(|()| output.finish()).map_err(|error| Failure::writing(name, error))
}
