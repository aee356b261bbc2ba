//! How a command fails: a message, hints at the cure, and an exit code.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::builder::styling::{AnsiColor, Style};
use triwire_dynamic::{Error, ErrorKind, StreamError};

pub type Result<T> = std::result::Result<T, Failure>;

pub struct Failure {
    status: Status,
    message: String,
    hints: Vec<String>,
}

/// The exit code.
#[derive(Clone, Copy, PartialEq)]
enum Status {
    /// Whoever read the output has had enough of it, as `head` does.
    ClosedPipe = 0,
    BadInput = 1,
    WrongCall = 2,
}

impl Failure {
    pub fn new(message: impl Display) -> Self {
        Self { status: Status::BadInput, message: message.to_string(), hints: Vec::new() }
    }

    pub fn wrong_call(message: impl Display) -> Self {
        Self { status: Status::WrongCall, ..Self::new(message) }
    }

    pub fn writing(name: impl Display, error: io::Error) -> Self {
        let status =
            if error.kind() == io::ErrorKind::BrokenPipe { Status::ClosedPipe } else { Status::BadInput };
        Self { status, ..Self::new(format_args!("cannot write {name}: {error}")) }
    }

    pub fn reading(name: impl Display, error: io::Error) -> Self {
        Self::new(format_args!("cannot read {name}: {error}"))
    }

    /// Reports all but the last of `failures`, and fails with that.
    pub fn of_all(failures: impl Iterator<Item = Self>) -> Result<()> {
        let report_earlier = |earlier: Self, later| {
            earlier.report();
            later
        };
        failures.reduce(report_earlier).map_or(Ok(()), Err)
    }

    pub fn hint(mut self, hint: impl Display) -> Self {
        self.hints.push(hint.to_string());
        self
    }

    pub fn report(self) -> ExitCode {
        if self.status != Status::ClosedPipe {
            // There is nowhere left to report a failure to write this.
            let _ = self.write(&mut anstream::stderr());
        }
        ExitCode::from(self.status as u8)
    }

    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        const ERROR: Style = AnsiColor::Red.on_default().bold();
        const HINT: Style = AnsiColor::Cyan.on_default().bold();
        let message = self.message.strip_prefix("error: ").unwrap_or(&self.message);
        writeln!(out, "{ERROR}error:{ERROR:#} {}", message.trim_end())?;
        self.hints.iter().try_for_each(|hint| writeln!(out, "{HINT}hint:{HINT:#} {hint}"))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let failure = Self::new(&error);
        failure.hint(match error.kind() {
            ErrorKind::UnknownField => "pass --ignore-unknown to drop whatever the schema does not have",
            ErrorKind::DepthLimit => "raise the limit with --max-depth, or for FlatBuffers --max-table-depth",
            ErrorKind::SizeLimit => "--max-size sets the limit, up to the 2 GiB that the formats allow",
            ErrorKind::ExpansionLimit => "if you trust the input, raise the limit with --max-expansion",
            _ => return Self::new(error),
        })
    }
}

impl From<StreamError> for Failure {
    fn from(error: StreamError) -> Self {
        match error {
            StreamError::Data(error) => error.into(),
            StreamError::SeveralRecords => {
                Self::new(error).hint("for a stream, pass --to jsonl, protobuf-stream or flatbuffers-stream")
            }
            _ => Self::new(error),
        }
    }
}
