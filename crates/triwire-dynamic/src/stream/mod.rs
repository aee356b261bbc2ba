//! Whole inputs and outputs: streams of records, and single messages.
//!
//! `framer` finds the records, and `splitter` reads them in batches. `records` hands them out one at a time, and
//! `parallel` on every core. `scrutiny` finds input that is valid, but is not what it was taken for.

mod conversion;
mod error;
mod expansion;
mod fault;
mod framer;
mod json;
pub(crate) mod outline;
mod parallel;
mod position;
mod records;
mod rejected;
mod resync;
pub(crate) mod scrutiny;
mod search;
mod splitter;

use std::io::{Read, Write};

pub use error::StreamError;
pub use expansion::decompressed_limit;
pub use parallel::Producer;
pub use position::Place;
pub(crate) use position::Position;
pub use records::Records;
use records::Source;
pub use rejected::Rejected;
pub use scrutiny::Scrutiny;
use triwire::{Error, Limits};

use crate::Converter;

impl Converter {
    /// Converts all of `input`, and returns the number of records. Neither side needs buffering.
    ///
    /// From one stream format to another it uses every core, keeps the order, and takes memory that
    /// does not grow with the number of records. Each record is written and flushed without waiting
    /// for the next. On a bad record, all before it have been written and none after it.
    ///
    /// A single message converts to a stream of one record, and the reverse.
    ///
    /// It takes ownership of `input` so that it can return a failure at once, even while a read is
    /// waiting. That read's thread drops `input` and ends when the read returns. For bytes in
    /// memory, pass a [`Cursor`](std::io::Cursor).
    ///
    /// ```
    /// # use triwire_dynamic::{Converter, Format, Options};
    /// # let probe = triwire_dynamic::Schema::from_fbs("table Probe { site: string; depths: [int]; }")?.root()?;
    /// let converter = Converter::new(&probe, Format::JsonLines, Format::ProtobufStream, Options::new());
    /// let lines = "{\"site\": \"N\"}\n{\"site\": \"S\"}\n";
    ///
    /// let mut stream = Vec::new();
    /// assert_eq!(converter.pipe(lines.as_bytes(), &mut stream)?, 2);
    /// assert_eq!(stream, b"\x03\x0a\x01N\x03\x0a\x01S");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn pipe(&self, input: impl Read + Send + 'static, output: impl Write) -> Result<u64, StreamError> {
        let records = Records::new(&self.whole, self.from, self.options, input);
        self.pipe_records(records, Scrutiny::default(), output, |_| Ok(()))
    }

    /// As [`Converter::pipe`], but a bad record of a stream is left out, and its error goes to
    /// `skipped`, in the order of the input. It returns the number of records written.
    ///
    /// After a JSON record whose brackets or quotes do not close, it goes on at the next line that is sure
    /// to start a record. Where that cannot be told, or a binary record's length may be wrong,
    /// [`StreamError::Framing`] ends the stream. Input that is one message still fails if that is bad.
    ///
    /// ```
    /// # use triwire_dynamic::{Converter, Format, Options};
    /// # let probe = triwire_dynamic::Schema::from_fbs("table Probe { site: string; depths: [int]; }")?.root()?;
    /// let converter = Converter::new(&probe, Format::JsonLines, Format::ProtobufStream, Options::new());
    /// let lines = "{\"site\": 7}\n{\"site\": \"S\"}\n";
    ///
    /// let mut bad = Vec::new();
    /// let written = converter.pipe_skipping(lines.as_bytes(), Vec::new(), |error| bad.push(error.record()))?;
    /// assert_eq!((written, bad), (1, vec![Some(1)]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn pipe_skipping(
        &self,
        input: impl Read + Send + 'static,
        output: impl Write,
        mut skipped: impl FnMut(Error),
    ) -> Result<u64, StreamError> {
        let records = Records::new(&self.whole, self.from, self.options, input);
        let records = if self.from.is_stream() { records.skipping_bad() } else { records };
        self.pipe_records(records, Scrutiny::default(), output, |Rejected { error, .. }| {
            skipped(error);
            Ok(())
        })
    }

    /// For `records` that were made with this converter's type, input format and options.
    #[doc(hidden)]
    pub fn pipe_records(
        &self,
        mut records: Records<impl Read + Send + 'static>,
        scrutiny: Scrutiny,
        mut output: impl Write,
        mut skipped: impl FnMut(Rejected) -> Result<(), StreamError>,
    ) -> Result<u64, StreamError> {
        self.ty.check_root()?;
        if let Some(resync) = records.resync() {
            resync.converter = self.clone();
        }
        let mut message = Vec::new();
        match records.source {
            Source::Single { whole: Some(whole), .. } if !records.skip_bad => {
                let (mut converter, (input, budget)) = (self.clone(), whole.read()?);
                converter.set_budget(budget);
                converter.convert_owned(scrutiny, input, &mut message)?
            }
            Source::Stream { input, splitter, batch } if self.to.is_stream() => {
                let source = Source::Stream { input: Box::new(input) as _, splitter, batch };
                let records = Records { source, skip_bad: records.skip_bad, may_stop: records.may_stop };
                return conversion::pipe(self, records, scrutiny, &mut output, &mut skipped);
            }
            _ => match self.clone().convert_only(records, scrutiny, &mut message, skipped) {
                Err(StreamError::NoRecord) if self.to.is_stream() => return Ok(0),
                converted => converted?,
            },
        }
        output.write_all(&message).and_then(|()| output.flush()).map_err(StreamError::Write)?;
        Ok(1)
    }

    /// Converts the only good record, and fails if there is none or more than one.
    fn convert_only(
        &mut self,
        mut records: Records<impl Read>,
        scrutiny: Scrutiny,
        message: &mut Vec<u8>,
        mut skipped: impl FnMut(Rejected) -> Result<(), StreamError>,
    ) -> Result<(), StreamError> {
        let (skip_bad, mut found) = (records.skip_bad, false);
        while let Some((record, place)) = records.next_or_skip(&mut skipped)? {
            self.set_budget(place.budget);
            match self.convert_scrutinised(scrutiny, record, message) {
                Err(error) if skip_bad => {
                    skipped(Rejected { error: place.locate(error), bytes: record.to_vec() })?
                }
                Err(error) => return Err(place.locate(error).into()),
                Ok(()) if found => return Err(StreamError::SeveralRecords),
                Ok(()) => found = true,
            }
        }
        if found { Ok(()) } else { Err(StreamError::NoRecord) }
    }
}

/// The stack that a thread needs to read and write messages as deep as `limits` allow.
#[doc(hidden)]
pub fn stack_size(limits: &Limits) -> usize {
    const LEVEL: usize = if cfg!(debug_assertions) { 128 << 10 } else { 4 << 10 };
    (limits.levels().max(limits.table_levels()) as usize).saturating_mul(LEVEL).saturating_add(1 << 20)
}
