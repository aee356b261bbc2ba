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

    /// The inputs of `diff` differ, which its report has said.
    pub fn different() -> Self {
        Self::new("")
    }

    /// As in diff(1), the code 1 means only that the inputs differ. Output that nobody takes was about a difference.
    pub fn in_diff(self) -> Self {
        if self.status == Status::ClosedPipe {
            Self::different()
        } else {
            Self { status: Status::WrongCall, ..self }
        }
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

    /// Names the file that the message is about.
    pub fn in_file(self, name: impl Display) -> Self {
        Self { message: format!("{name}: {}", self.cause()), ..self }
    }

    pub fn with_hints_changed(self, change: impl Fn(&str) -> String) -> Self {
        Self { hints: self.hints.iter().map(|hint| change(hint)).collect(), ..self }
    }

    pub fn into_hints(self) -> Vec<String> {
        self.hints
    }

    /// For another program to report.
    pub fn into_text(self) -> String {
        self.hints.iter().fold(self.cause().to_owned(), |text, hint| format!("{text}\nhint: {hint}"))
    }

    pub fn report(self) -> ExitCode {
        if self.status != Status::ClosedPipe && !self.message.is_empty() {
            say("error", AnsiColor::Red, self.cause(), &self.hints);
        }
        ExitCode::from(self.status as u8)
    }

    fn cause(&self) -> &str {
        self.message.strip_prefix("error: ").unwrap_or(&self.message).trim_end()
    }
}

/// Tells of something that does not stop the command.
pub fn warn(message: impl Display, hints: &[String]) {
    say("warning", AnsiColor::Yellow, message, hints);
}

/// Tells of a choice that the command has made.
pub fn note(message: impl Display) {
    say("note", AnsiColor::Cyan, message, &[]);
}

fn say(label: &str, color: AnsiColor, message: impl Display, hints: &[String]) {
    const HINT: Style = AnsiColor::Cyan.on_default().bold();
    let (style, mut out) = (color.on_default().bold(), anstream::stderr());
    // There is nowhere left to report a failure to write this.
    let _ = writeln!(out, "{style}{label}:{style:#} {message}")
        .and_then(|()| hints.iter().try_for_each(|hint| writeln!(out, "{HINT}hint:{HINT:#} {hint}")));
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let failure = Self::new(&error);
        if let Some(cure) = cure_for_doubt(&error) {
            return failure.hint(cure);
        }
        let hint = match error.kind() {
            ErrorKind::Malformed if is_lax_json(&failure.message) => {
                "JSON has no comments, trailing commas, single quotes or bare keys: correct the input, or \
                 if it is in flatc's dialect, pass --json-style flatc"
            }
            ErrorKind::Malformed if failure.message.starts_with("the file identifier") => {
                "the data may be of another schema or type: check --schema and --type"
            }
            ErrorKind::Malformed if failure.message.contains("expected an object, found `,`") => {
                "if commas part the records, put `[` before the first and `]` after the last"
            }
            ErrorKind::Malformed if failure.message.contains("found `\\u{0}`") => {
                "the text may go on in UTF-16, which PowerShell's >> appends: save all of it as UTF-8"
            }
            ErrorKind::Malformed if failure.message.starts_with("the Confluent header names") => {
                "name that message with --type; if the registered schema has its messages in another order, \
                 pass --from-header confluent-unchecked"
            }
            ErrorKind::InvalidValue
                if failure.message.contains("the schema neither declares nor imports") =>
            {
                "add the schema that declares it with another --schema"
            }
            ErrorKind::UnknownField => "pass --ignore-unknown to drop whatever the schema does not have",
            ErrorKind::DepthLimit => "raise the limit with --max-depth, or for FlatBuffers --max-table-depth",
            ErrorKind::SizeLimit => "--max-size sets the limit, up to the 2 GiB that the formats allow",
            ErrorKind::ExpansionLimit => "if you trust the input, raise the limit with --max-expansion",
            _ => return failure,
        };
        failure.hint(hint)
    }
}

/// For input that is valid, but that [`triwire_dynamic::Scrutiny`] takes for something else.
pub fn cure_for_doubt(error: &Error) -> Option<&'static str> {
    const CURES: [(&str, &str); 4] = [
        (
            "the FlatBuffer is followed by",
            "to read the FlatBuffer alone and drop those bytes, pass --ignore-trailing",
        ),
        (
            "but the schema has none for",
            "the data may be of another schema: check --schema and --type, or pass --allow-identifier",
        ),
        (
            "each after its length as a varint",
            "to read the records, pass --from protobuf-stream; to read one message, --from protobuf",
        ),
        (
            "it is also a valid stream",
            "to read the records, pass --from-framing le32; to read one message, --from protobuf",
        ),
    ];
    let message = (error.kind() == ErrorKind::Malformed).then(|| error.to_string())?;
    CURES.iter().find(|(words, _)| message.contains(words)).map(|(_, cure)| *cure)
}

/// Whether the JSON reader stopped at something that flatc's dialect has.
fn is_lax_json(message: &str) -> bool {
    ["found a comment, which", "allows no comma after", "found `'`"]
        .iter()
        .any(|words| message.contains(words))
        || message
            .split_once("a key in double quotes, found `")
            .is_some_and(|(_, key)| key.starts_with(char::is_alphabetic))
}

impl From<StreamError> for Failure {
    fn from(error: StreamError) -> Self {
        match error {
            StreamError::Data(error) | StreamError::Framing(error) => error.into(),
            StreamError::SeveralRecords => Self::new(error).hint(crate::formats::FOR_A_STREAM),
            _ => Self::new(error),
        }
    }
}
