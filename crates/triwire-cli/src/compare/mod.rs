//! `triwire compare`: `subject` reads the input, `sample` picks records, `dataset` puts them in every format,
//! `sizes` and `times` measure them, and `report` and `verdict` tell the result.

mod dataset;
mod report;
mod sample;
mod sizes;
mod subject;
mod times;
mod verdict;

use std::io::Write;
use std::path::PathBuf;

use crate::failure::{Failure, Result};
use crate::flags::{ReadingFlags, SchemaFlags};
use crate::io::file_path;
use report::Report;
use subject::Subject;

const EXAMPLES: &str = "Examples:
  triwire compare data.json --html report.html
  triwire compare traces.bin -s trace.proto --from protobuf-stream";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("schema", |arg| arg.required(false).help("The schema: a .proto, a .fbs, a .bfbs or a descriptor set [default: inferred from JSON]")))]
pub struct Args {
    /// The records to measure, or - for standard input
    data: PathBuf,

    /// Print the figures as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    pub reading: ReadingFlags,

    #[command(flatten)]
    schema: SchemaFlags,
}

pub fn run(args: &Args) -> Result<()> {
    let subject = Subject::read(file_path(Some(&args.data)), &args.schema, &args.reading)?;
    let Subject { ty, options, dataset, .. } = &subject;
    let sizes =
        sizes::measure(dataset).map_err(|error| Failure::new(format_args!("cannot compress: {error}")))?;
    let times = times::measure(dataset, ty, *options, args.reading.limits())?;
    let report = Report::new(&subject, sizes, times);
    let text = if args.json { report.to_json() } else { report.to_text() };
    writeln!(anstream::stdout(), "{text}").map_err(|error| Failure::writing("standard output", error))
}
