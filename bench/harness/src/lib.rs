//! What every suite shares: the options, the workloads, the check and timing of contenders, and the report.

mod clock;
mod contender;
mod contest;
mod json;
mod options;
mod report;
mod timing;
mod work;
mod workload;

use std::io;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Parser;

use crate::options::{CommandLine, Corpus, Options, Workloads};

pub use contender::Contender;
pub use contest::{Bench, Contest, Same};
pub use json::{same_json, same_json_value};
pub use report::MEMCPY;
pub use workload::{Records, Workload};

/// A suite's `main`: reads the command line, calls `suite` for each workload and prints the report.
pub fn main(suite: impl Fn(&mut Bench, &Workload) -> Result<()>) -> ExitCode {
    let CommandLine { source: Workloads { workloads }, options } = CommandLine::parse();
    exit_code(run(options, |bench| {
        Workload::list(&workloads)?.iter().try_for_each(|workload| {
            suite(bench, workload).with_context(|| format!("workload {}", workload.name()))
        })
    }))
}

/// Like [`main`], but `suite` is called once, with the folder of `--corpus`.
pub fn main_on_corpus(suite: impl FnOnce(&mut Bench, &Path) -> Result<()>) -> ExitCode {
    let CommandLine { source: Corpus { corpus }, options } = CommandLine::parse();
    exit_code(run(options, |bench| suite(bench, &corpus)))
}

fn exit_code(result: Result<()>) -> ExitCode {
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: Options, suite: impl FnOnce(&mut Bench) -> Result<()>) -> Result<()> {
    let mut bench = Bench { options: &options, checked: 0, rows: Vec::new() };
    suite(&mut bench)?;
    ensure!(bench.checked > 0, "no operation, workload and library match every --only");
    let out = &mut io::stdout().lock();
    if options.check {
        eprintln!("{} contenders give the expected value on every record", bench.checked);
    } else if options.json {
        report::write_json(&bench.rows, out)?;
    } else {
        report::write_tables(&bench.rows, out)?;
    }
    Ok(())
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
