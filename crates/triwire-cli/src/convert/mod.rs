//! `triwire convert`

mod json_flags;
mod rejects;
mod target;

use std::path::{Path, PathBuf};

use triwire_dynamic::{Converter, Format, Framing, MessageType, Rejected, StreamError};

use self::json_flags::JsonFlags;
use self::rejects::Rejects;
use self::target::Target;
use crate::failure::{Failure, Result};
use crate::flags::{ReadingFlags, SchemaFlags, SelectFlag};
use crate::formats::{self, FormatName};
use crate::input::{Input, Role};
use crate::io::{file_path, protect, spare_inputs};

const EXAMPLES: &str = "\
Examples:
  triwire convert report.fb -s weather.proto
  triwire convert report.json -s weather.proto -o report.pb
  triwire convert reports.jsonl.gz -s weather.proto --to protobuf-stream -o reports.stream
  triwire convert monday.grpc tuesday.grpc -s weather.proto --from-framing grpc -o reports.jsonl";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The files to read, whose records become one stream [default: standard input]
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,

    /// The file to write, which is replaced only on success [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// The format of the output [default: by its extension; on standard output, JSON for any other input]
    #[arg(long, value_name = "FORMAT")]
    to: Option<FormatName>,

    /// What separates the binary records of the output [default: varint for Protobuf, le32 for FlatBuffers]
    #[arg(long, value_name = "FRAMING", value_parser = formats::framing_parser())]
    to_framing: Option<Framing>,

    #[command(flatten)]
    select: SelectFlag,

    #[command(flatten)]
    pub reading: ReadingFlags,

    /// Write the records that --skip-bad leaves out to this file, as the input has them
    #[arg(long, value_name = "FILE", requires = "skip_bad")]
    rejects: Option<PathBuf>,

    /// Fail if --skip-bad would leave out more than so many records
    #[arg(long, value_name = "N", requires = "skip_bad")]
    max_bad: Option<u64>,

    #[command(flatten)]
    json: JsonFlags,

    #[command(flatten)]
    schema: SchemaFlags,
}

/// A file or standard input, and its format.
type Source<'a> = (Option<&'a Path>, Format);

pub fn run(args: &Args) -> Result<()> {
    let (ty, path) = (args.schema.load()?, file_path(args.output.as_deref()));
    let to = formats::of_output(args.to, args.to_framing, path, ty.own_format())?;
    let sources = sources(args, ty.own_format(), to)?;
    let mut target = Target::create(path, to, &sources)?;
    sources.iter().for_each(|(path, _)| protect(*path));
    // The output may replace an only input. A pattern such as `*.jsonl` also matches the output of an earlier run.
    path.filter(|_| sources.len() > 1).map_or(Ok(()), spare_inputs)?;
    let mut rejects =
        args.rejects.as_deref().map(|file| Rejects::create(file, &sources, path)).transpose()?;

    let converted = convert_all(args, &ty, &sources, &mut target, &mut rejects);
    // If a run that failed has rejects, they tell why. Otherwise the earlier file stays.
    rejects.filter(|rejects| converted.is_ok() || !rejects.is_empty).map_or(Ok(()), Rejects::finish)?;
    target.finish(converted?)
}

fn sources(args: &Args, native: Format, to: Option<Format>) -> Result<Vec<Source<'_>>> {
    let mut paths: Vec<_> = args.inputs.iter().map(|path| file_path(Some(path))).collect();
    paths.resize(paths.len().max(1), None);
    let wants_records = paths.len() > 1 || to.is_some_and(Format::is_stream);
    let flags = formats::flags_of_each(&args.reading, &paths);
    let with_format = |(path, flags)| Ok((path, formats::of_input(flags, path, native, wants_records)?));
    paths.into_iter().zip(&flags).map(with_format).collect()
}

/// Returns the number of records written.
fn convert_all(
    args: &Args,
    ty: &MessageType,
    sources: &[Source<'_>],
    target: &mut Target,
    rejects: &mut Option<Rejects>,
) -> Result<u64> {
    let (flags, mut previous, mut good) = (&args.reading, None, 0);
    let options = args.json.add_to(flags.options(), ty)?;
    args.json.warn_of_idle(sources, target.format());
    let selected = args.select.for_output(ty, target.format())?;
    let role = if sources.len() > 1 { Role::Joined } else { Role::Only };
    for &(path, from) in sources {
        let (input, mut records) = Input::open(path, ty, from, flags, role, !target.is_terminal())?;
        let mut input = input.after(previous);
        if args.max_bad.is_some() {
            records = records.stopping_exactly();
        }
        let mut is_over_limit = false;
        let skip = |rejected: Rejected| {
            if let Some(rejects) = rejects {
                rejects.add(&rejected, from).map_err(StreamError::WriteRejected)?;
            }
            is_over_limit = args.max_bad == Some(input.skipped());
            if is_over_limit {
                return Err(StreamError::Data(rejected.error));
            }
            input.skip(rejected.error);
            Ok(())
        };
        let converter = Converter::new(&selected, from, target.format(), options);
        good += match converter.pipe_records(records, flags.scrutiny(), &mut *target, skip) {
            Ok(count) => count,
            Err(StreamError::Write(error)) => return Err(Failure::writing(target.name(), error)),
            Err(StreamError::WriteRejected(error)) => {
                let incomplete = rejects.take().expect("it was written to");
                return Err(Failure::writing(incomplete.name(), error));
            }
            Err(error) if is_over_limit => {
                let most = input.skipped();
                return Err(input
                    .explain(error)
                    .hint(format_args!("--max-bad allows {most}, and this is one more")));
            }
            Err(error) => return Err(input.explain(error)),
        };
        if role == Role::Joined && from.is_stream() {
            input.warn_if_empty();
        }
        previous = Some(input);
    }
    previous.map_or(Ok(()), |last| last.finish(good)).map(|()| good)
}
