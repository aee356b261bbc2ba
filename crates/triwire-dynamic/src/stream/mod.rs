//! Whole inputs and outputs: streams of records, and single messages.
//!
//! `framing` and `json` find the records, `splitter` reads them in batches, and `parallel` or
//! `records` consumes the batches.

mod error;
mod framing;
mod json;
mod parallel;
mod position;
mod records;
mod splitter;

use std::io::{Read, Write};
use std::thread;

pub use error::StreamError;
pub use position::Place;
pub use records::Records;
use splitter::Splitter;
use triwire::Limits;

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
    /// It takes `input` for good so that it can return a failure at once, even while a read is
    /// waiting. That read's thread drops `input` and ends when the read returns. For bytes in
    /// memory, pass a [`Cursor`](std::io::Cursor).
    pub fn pipe(
        &self,
        input: impl Read + Send + 'static,
        mut output: impl Write,
    ) -> Result<u64, StreamError> {
        let mut message = Vec::new();
        if !self.from.is_stream() {
            let bytes = records::read_message(input, self.from, &self.options.limits)?;
            self.clone().convert_owned(bytes, &mut message)?;
        } else if !self.to.is_stream() {
            let mut records = Records::new(&self.ty, self.from, self.options, input);
            let (only, place) = records.next_record()?.ok_or(StreamError::NoRecord)?;
            self.clone().convert(only, &mut message).map_err(|error| place.locate(error))?;
            if records.next_record()?.is_some() {
                return Err(StreamError::SeveralRecords);
            }
        } else {
            let cores = thread::available_parallelism().map_or(1, usize::from);
            return parallel::pipe(
                self,
                Splitter::new(&self.ty, self.from, self.options, input),
                output,
                cores,
            );
        }
        output.write_all(&message).and_then(|()| output.flush()).map_err(StreamError::Write)?;
        Ok(1)
    }
}

/// The stack that a thread needs to read and write messages as deep as `limits` allow.
#[doc(hidden)]
pub fn stack_size(limits: &Limits) -> usize {
    const LEVEL: usize = if cfg!(debug_assertions) { 128 << 10 } else { 4 << 10 };
    (limits.levels().max(limits.table_levels()) as usize).saturating_mul(LEVEL).saturating_add(1 << 20)
}
