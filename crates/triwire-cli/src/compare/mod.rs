//! `triwire compare`: `sample` picks records, `dataset` puts them in every format, `sizes` and
//! `times` measure them, and `report` and `verdict` tell the result.

mod dataset;
mod report;
mod sample;
mod sizes;
mod times;
mod verdict;

use std::io::Write;
use std::path::PathBuf;

use crate::failure::{Failure, Result};
use crate::flags::{ReadingFlags, SchemaFlags, native_format};
use crate::formats;
use crate::io::{Input, file_path};
use dataset::{Dataset, Decoder};
use report::Report;
use sample::Sample;

#[derive(clap::Args)]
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
    let path = file_path(Some(&args.data));
    let (ty, options) = (args.schema.load()?, args.reading.options());
    let format = formats::of_input(args.reading.from, path, native_format(&ty), true)?;

    let (mut input, records) = Input::open(path, &ty, format, &args.reading, true)?;
    let skip_bad = args.reading.skip_bad && format.is_stream();
    let on_bad = |error| {
        if !skip_bad {
            return Err(error);
        }
        input.skip(error);
        Ok(())
    };
    let build = |sample| Ok(Dataset::build(sample, Decoder::new(&ty, format, options), on_bad)?);
    let dataset = match Sample::draw(records).and_then(build) {
        Ok(dataset) => dataset,
        Err(error) => return Err(input.explain(error)),
    };
    input.finish(dataset.messages.len() as u64)?;
    if dataset.messages.is_empty() {
        return Err(Failure::new("the input has no record to measure"));
    }

    let sizes =
        sizes::measure(&dataset).map_err(|error| Failure::new(format_args!("cannot compress: {error}")))?;
    let times = times::measure(&dataset, &ty, options, args.reading.limits())?;
    let report = Report::new(&ty, &dataset, sizes, times);
    let text = if args.json { report.to_json() } else { report.to_text() };
    writeln!(anstream::stdout(), "{text}").map_err(|error| Failure::writing("standard output", error))
}
