//! The command line of a suite.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, value_parser};

use crate::clock::Clock;

/// Checks that triwire and its peers give equal values, then times them.
#[derive(Parser)]
#[command(bin_name = "bench/run SUITE")]
pub struct CommandLine<S: Args> {
    #[command(flatten)]
    pub source: S,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Args)]
pub struct Workloads {
    /// A folder written by bench/workloads/generate.py
    #[arg(long, value_name = "DIR")]
    pub workloads: PathBuf,
}

#[derive(Args)]
pub struct Corpus {
    /// The folder of public schemas and messages
    #[arg(long, value_name = "DIR")]
    pub corpus: PathBuf,
}

#[derive(Args)]
pub struct Options {
    /// Print a JSON line for each operation, workload and library
    #[arg(long)]
    pub json: bool,
    /// Only check that the contenders give equal values
    #[arg(long, conflicts_with = "json")]
    pub check: bool,
    /// Keep what has TEXT in its operation, workload or library; `$` is the end of a name. All must match
    #[arg(long, value_name = "TEXT")]
    only: Vec<String>,
    /// The least number of rounds for each operation on each workload
    #[arg(long, value_name = "N", default_value_t = 7, value_parser = value_parser!(u32).range(1..))]
    pub rounds: u32,
    /// The least time for each operation on each workload
    #[arg(long, value_name = "S", default_value = "0.8", value_parser = seconds)]
    pub seconds: Duration,
    /// Time by the thread's CPU clock and keep the least round, for use on a busy machine
    #[arg(long)]
    cpu_time: bool,
}

impl Options {
    pub fn clock(&self) -> Clock {
        if self.cpu_time { Clock::Cpu } else { Clock::Wall }
    }

    /// Whether every `--only` matches one of the names.
    pub fn selects(&self, names: [&str; 3]) -> bool {
        self.only.iter().all(|text| names.iter().any(|name| format!("{name}$").contains(text)))
    }
}

fn seconds(text: &str) -> anyhow::Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_filter_must_match_a_name() {
        let arguments = ["suite", "--workloads=.", "--only=to json", "--only=strings$"];
        let options = CommandLine::<Workloads>::parse_from(arguments).options;
        assert!(options.selects(["protobuf to json", "strings", "triwire"]));
        assert!(!options.selects(["protobuf to json", "strings28", "triwire"]));
        assert!(!options.selects(["protobuf decode", "strings", "triwire"]));
    }
}
