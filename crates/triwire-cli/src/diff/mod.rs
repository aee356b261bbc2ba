//! `triwire diff`: `side` reads each input, the engine compares their records, and `report` tells the result.

mod report;
mod side;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use triwire_dynamic::{Framing, Message};

use crate::failure::{Failure, Result};
use crate::flags::{ReadingFlags, SchemaFlags, SelectFlag, refused};
use crate::formats::{self, FormatName, HeaderName, framing_parser};
use crate::io::file_path;
use report::Report;
use side::Side;

const EXAMPLES: &str = "\
The exit code is 0 if they are the same, 1 if they differ, and 2 if they cannot be compared.

Examples:
  triwire diff report.json report.fb -s weather.proto
  triwire diff reports.jsonl reports.stream -s weather.proto --from protobuf-stream";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("skip_bad", refused("after a record that is left out, the others would not pair up")))]
#[command(mut_arg("from", |flag| flag.help(
    "The format of both inputs, or of one if the other's extension names another encoding [default: by their extensions]"
)))]
pub struct Args {
    /// A message or a stream of records, or - for standard input
    a: PathBuf,

    /// The one to compare it with, in any format
    b: PathBuf,

    /// The format of B, which leaves the flags that start with --from to A alone
    #[arg(long, value_name = "FORMAT")]
    b_format: Option<FormatName>,

    /// The framing of B, likewise
    #[arg(long, value_name = "FRAMING", value_parser = framing_parser())]
    b_framing: Option<Framing>,

    /// The header of B's messages, likewise
    #[arg(long, value_name = "HEADER")]
    b_header: Option<HeaderName>,

    /// JSON has the fields of bytes with these names in hex
    #[arg(long, value_name = "FIELD,...", value_delimiter = ',')]
    hex: Vec<String>,

    /// Print the result as JSON
    ///
    /// Each of `differences` has the number of its `record`, a `path`, and the values `a` and `b`, of which one
    /// is absent if it is not set. `records` has how many `a` and `b` hold.
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    select: SelectFlag,

    #[command(flatten)]
    pub reading: ReadingFlags,

    #[command(flatten)]
    schema: SchemaFlags,
}

pub fn run(args: &Args) -> Result<()> {
    match are_same(args) {
        Ok(true) => Ok(()),
        Ok(false) => Err(Failure::different()),
        Err(failure) => Err(failure.in_diff()),
    }
}

fn are_same(args: &Args) -> Result<bool> {
    let paths = [&args.a, &args.b].map(|path| file_path(Some(path)));
    if paths == [None; 2] {
        return Err(Failure::wrong_call("only one of the two can be standard input"));
    }
    let ty = args.schema.load()?;
    let (selected, flags) = (args.select.for_diff(&ty)?, args.flags_of_each(&paths));
    let format =
        |side: usize, records| formats::of_input(&flags[side], paths[side], ty.own_format(), records);
    let has_records = format(0, false)?.is_stream() || format(1, false)?.is_stream();
    let options = args.reading.options().hex(&ty, &args.hex).map_err(Failure::wrong_call)?;
    let message = || Message::with_options(&selected, options);
    let open = |side| Side::open(paths[side], &ty, message(), format(side, has_records)?, &flags[side]);
    let (mut a, mut b) = (open(0)?, open(1).map_err(|failure| args.about_b(failure))?);

    let mut report = Report::new([a.name(), b.name()], has_records, args.json);
    // Both are read to their ends, so that the longer one is counted and checked.
    while let has_next @ ([true, _] | [_, true]) =
        [a.advance()?, b.advance().map_err(|failure| args.about_b(failure))?]
    {
        let mut written = Ok(());
        if has_next == [true; 2] {
            let compared = a.message.diff(&b.message, |difference| {
                written = report.add(a.count, &difference);
                if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
            compared.map_err(|error| if has_records { error.in_record(a.count) } else { error })?;
        }
        written?;
    }
    report.finish([a.count, b.count])
}

impl Args {
    fn has_flags_for_b(&self) -> bool {
        self.b_format.is_some() || self.b_framing.is_some() || self.b_header.is_some()
    }

    /// The hints about an input name the flags that start with `--from`, and B may have its own.
    fn about_b(&self, failure: Failure) -> Failure {
        let rename = |hint: &str| hint.replace("--from-", "--b-").replace("--from", "--b-format");
        if self.has_flags_for_b() { failure.with_hints_changed(rename) } else { failure }
    }

    fn flags_of_each(&self, paths: &[Option<&Path>]) -> Vec<ReadingFlags> {
        let given = &self.reading;
        if self.has_flags_for_b() {
            return vec![given.clone(), given.with_format(self.b_format, self.b_framing, self.b_header)];
        }
        formats::flags_of_each(given, paths)
    }
}
