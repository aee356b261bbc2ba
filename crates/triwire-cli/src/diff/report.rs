//! Prints each difference as it is found, for people or for scripts.

use std::io::{self, BufWriter, IsTerminal, Write};

use anstream::AutoStream;
use clap::builder::styling::{AnsiColor, Style};
use indicatif::HumanCount;
use triwire_dynamic::Difference;

use crate::escape::{printable, quoted};
use crate::failure::{Failure, Result};
use crate::words::counted;

const RED: Style = AnsiColor::Red.on_default();
const GREEN: Style = AnsiColor::Green.on_default();
const BOLD: Style = Style::new().bold();

const JSON_START: &str = r#"{"differences":["#;

/// People are shown at most this many characters of a value.
const LONGEST_SHOWN: usize = 120;
/// A long value is shown from this many characters before the first that differs.
const CONTEXT: usize = 30;

pub struct Report {
    out: AutoStream<Box<dyn Write>>,
    names: [String; 2],
    has_records: bool,
    is_json: bool,
    /// How many records differ, and the number of the latest.
    different: u64,
    latest: u64,
}

impl Report {
    pub fn new(names: [String; 2], has_records: bool, is_json: bool) -> Self {
        // Someone who watches a live stream must not wait for a buffer to fill.
        let buffer =
            BufWriter::with_capacity(if io::stdout().is_terminal() { 0 } else { 64 << 10 }, io::stdout());
        let out = AutoStream::new(Box::new(buffer) as _, AutoStream::choice(&io::stdout()));
        Self { out, names, has_records, is_json, different: 0, latest: 0 }
    }

    pub fn add(&mut self, record: u64, difference: &Difference) -> Result<()> {
        let written =
            if self.is_json { self.json(record, difference) } else { self.text(record, difference) };
        (self.different, self.latest) = (self.different + u64::from(record != self.latest), record);
        written.map_err(unwritten)
    }

    /// Returns whether the inputs, which had so many records, are the same.
    pub fn finish(mut self, [a, b]: [u64; 2]) -> Result<bool> {
        let (are_same, start) =
            (self.different == 0 && a == b, if self.different == 0 { JSON_START } else { "" });
        let written = match self.is_json {
            true => writeln!(self.out, r#"{start}],"records":{{"a":{a},"b":{b}}}}}"#),
            false => self.summary([a, b]),
        };
        match written.and_then(|()| self.out.flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(unwritten(error)),
            _ => Ok(are_same),
        }
    }

    fn json(&mut self, record: u64, Difference { path, a, b, .. }: &Difference) -> io::Result<()> {
        let before = if self.different == 0 { JSON_START } else { "," };
        write!(self.out, r#"{before}{{"record":{record},"path":{}"#, quoted(path))?;
        for (key, value) in [("a", a), ("b", b)] {
            value.iter().try_for_each(|value| write!(self.out, r#","{key}":{}"#, printable(value)))?;
        }
        write!(self.out, "}}")
    }

    fn text(&mut self, record: u64, Difference { path, a, b, .. }: &Difference) -> io::Result<()> {
        if self.different == 0 {
            writeln!(self.out, "{RED}- {}{RED:#}\n{GREEN}+ {}{GREEN:#}", self.names[0], self.names[1])?;
        }
        let heading = match (self.has_records, printable(path)) {
            (true, path) if path.is_empty() => format!("record {record}"),
            (true, path) => format!("record {record}: {path}"),
            (false, path) if path.is_empty() => "the message".into(),
            (false, path) => path,
        };
        let pairs = a.iter().zip(b).flat_map(|(a, b)| a.chars().zip(b.chars()));
        let shared = pairs.take_while(|(a, b)| a == b).count();
        let [a, b] =
            [a, b].map(|value| value.as_ref().map_or("not set".into(), |value| excerpt(value, shared)));
        writeln!(self.out, "\n{BOLD}{heading}{BOLD:#}\n{RED}- {a}{RED:#}\n{GREEN}+ {b}{GREEN:#}")
    }

    fn summary(&mut self, counts @ [a, b]: [u64; 2]) -> io::Result<()> {
        if self.has_records && self.different > 0 {
            let verb = if self.different == 1 { "differs" } else { "differ" };
            writeln!(
                self.out,
                "\n{BOLD}{} of {} {verb}{BOLD:#}",
                HumanCount(self.different),
                counted(a.min(b), "record")
            )?;
        }
        if a != b {
            let [a, b] =
                [0, 1].map(|side| format!("{} has {}", self.names[side], counted(counts[side], "record")));
            writeln!(self.out, "{BOLD}{a}, but {b}{BOLD:#}")?;
        }
        Ok(())
    }
}

/// All of a short value. Of a long one, the part at which it leaves the `shared` characters of the other.
fn excerpt(value: &str, shared: usize) -> String {
    let start = if shared + CONTEXT > LONGEST_SHOWN { shared - CONTEXT } else { 0 };
    let mut rest = value.chars().skip(start);
    let shown = printable(&String::from_iter(rest.by_ref().take(LONGEST_SHOWN)));
    let dots = |is_cut| if is_cut { "..." } else { "" };
    format!("{}{shown}{}", dots(start > 0), dots(rest.next().is_some()))
}

fn unwritten(error: io::Error) -> Failure {
    Failure::writing("standard output", error)
}
