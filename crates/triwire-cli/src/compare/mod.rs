//! `triwire compare`: `subject` reads the input, `sample` picks records, `dataset` puts them in every format,
//! `sizes` and `times` measure a `row` for each, and `report`, `verdict` and `page` tell the result.

mod dataset;
mod minify;
mod page;
mod report;
mod row;
mod sample;
mod sizes;
mod subject;
mod times;
mod verdict;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::failure::{Failure, Result};
use crate::flags::{ReadingFlags, SchemaFlags};
use crate::infer::RoundingFlag;
use crate::io::{Output, file_path, print, protect, spare_foreign};
use report::Report;
use subject::Subject;

const EXAMPLES: &str = "Examples:
  triwire compare data.json --html report.html
  triwire compare traces.bin -s trace.proto --from protobuf-stream";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("schema", SchemaFlags::optional("inferred from JSON")))]
#[command(mut_arg("round", |arg| arg.conflicts_with("schema")))]
pub struct Args {
    /// The records to measure, or - for standard input
    data: PathBuf,

    /// Print the figures as JSON
    ///
    /// `records` is the number of records that were measured, and `records_read` the number that they were
    /// drawn from. `sampled` says whether the figures come from a sample or an estimate, and `inferred` whether
    /// the schema was inferred. `formats` has an entry for each `format`: json, protobuf and flatbuffers.
    ///
    /// In an entry, `bytes` is the total size without framing. `gzip_bytes` and `zstd_bytes` compress each
    /// message alone, and `gzip_stream_bytes` and `zstd_stream_bytes` the whole stream. `encode_ns` and
    /// `decode_ns` are the times for one message. FlatBuffers also has `verify_ns` and, if any record has a
    /// field, `read_ns` for reading the field `read_field` in place.
    #[arg(long)]
    json: bool,

    /// Also write the report, with charts and the bytes of each field, as one web page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    #[command(flatten)]
    rounding: RoundingFlag,

    #[command(flatten)]
    pub reading: ReadingFlags,

    #[command(flatten)]
    schema: SchemaFlags,
}

pub fn run(args: &Args) -> Result<()> {
    let path = file_path(Some(&args.data));
    protect(path);
    // A page that cannot be written fails before the work is done.
    let page = args.html.as_deref().map(|target| create_page(file_path(Some(target)))).transpose()?;
    let subject = Subject::read(path, &args.schema, &args.reading, args.rounding.rounding())?;
    let Subject { ty, options, dataset, .. } = &subject;
    let sizes =
        sizes::measure(dataset).map_err(|error| Failure::new(format_args!("cannot compress: {error}")))?;
    let times = times::measure(dataset, ty, *options, args.reading.limits())?;
    let report = Report::new(&subject, sizes, times);
    if let Some(output) = page {
        let name = path.and_then(Path::file_name).map_or("Standard input".into(), OsStr::to_string_lossy);
        output.write_whole(page::render(&name, &subject, &report)?.as_bytes())?;
        if args.html.as_deref() == Some(Path::new("-")) {
            return Ok(());
        }
    }
    print(&if args.json { report.to_json() } else { report.to_text() })
}

/// It replaces a file only if that is a web page, by its name or by its start.
fn create_page(target: Option<&Path>) -> Result<Output> {
    if let Some(target) = target.filter(|path| !path.to_string_lossy().to_lowercase().contains(".htm")) {
        spare_foreign(target, "`triwire compare`", |old| old.starts_with(b"<!DOCTYPE html>"))?;
    }
    Output::create(target)
}
