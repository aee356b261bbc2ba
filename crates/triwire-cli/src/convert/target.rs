//! Where `convert` writes, and in which format.

use std::io::{self, Write};
use std::path::Path;

use triwire_dynamic::{Format, TEXT_SEPARATOR};

use super::Source;
use crate::failure::{Failure, Result};
use crate::formats;
use crate::io::Output;

pub struct Target {
    output: Output,
    format: Format,
    /// `text` was asked for, and the input may hold any number of records. One alone must be valid text, so the
    /// separator after a record waits for the next. This is what waits.
    held_back: Option<&'static [u8]>,
}

impl Target {
    /// For the `given` format, or else the one that suits the `sources`.
    pub fn create(path: Option<&Path>, given: Option<Format>, sources: &[Source<'_>]) -> Result<Self> {
        let from = if sources.len() > 1 { sources[0].1.as_stream() } else { sources[0].1 };
        let (format, held_back) = match given {
            None if sources.len() > 1 => (Format::JsonLines, None),
            None => (formats::default_output(from)?, None),
            Some(Format::Text) if from.is_stream() => (Format::TextStream, Some(&[][..])),
            Some(format) if !format.is_stream() && sources.len() > 1 => {
                return Err(Failure::wrong_call("the output is one message, but there are several inputs")
                    .hint(formats::FOR_A_STREAM));
            }
            Some(format) => (format, None),
        };
        let output = Output::create(path)?;
        if output.is_terminal() && !format.is_text() {
            return Err(Failure::wrong_call("the output is binary, and would go to a terminal")
                .hint("write it to a file with -o, or redirect it"));
        }
        Ok(Self { output, format, held_back })
    }

    pub fn format(&self) -> Format {
        self.format
    }

    pub fn name(&self) -> &str {
        self.output.name()
    }

    pub fn is_terminal(&self) -> bool {
        self.output.is_terminal()
    }

    /// Ends the output, which has got so many `records`.
    pub fn finish(self, records: u64) -> Result<()> {
        let end = match self.held_back {
            Some(separator) if records > 1 => separator,
            _ if self.format == Format::Json => b"\n",
            _ => b"",
        };
        self.output.end_with(end)
    }
}

/// It is given whole records.
impl Write for Target {
    fn write(&mut self, records: &[u8]) -> io::Result<usize> {
        let (Some(held_back), Some(start)) = (&mut self.held_back, records.strip_suffix(TEXT_SEPARATOR))
        else {
            return self.output.write(records);
        };
        self.output.write_all(held_back).and_then(|()| self.output.write_all(start))?;
        *held_back = TEXT_SEPARATOR;
        Ok(records.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}
