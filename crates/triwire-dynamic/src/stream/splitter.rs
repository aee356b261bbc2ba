//! Reads a stream and cuts it into batches of whole records.

use std::io::Read;
use std::ops::Range;

use triwire::internal::framing::{self, Buffer, Found, Prefix};
use triwire::{Error, JsonStyle};

use super::expansion::Expansion;
use super::fault::fault_of;
use super::framer::Framer;
use super::json::JsonFramer;
use super::position::{Place, Position};
use super::resync::Resync;
use super::{Rejected, StreamError};
use crate::text::records::TextFramer;
use crate::{Encoding, Format, Framing, MessageType, Options};

/// How much is asked of the input at a time.
pub const READ_SIZE: usize = 256 << 10;

/// Consecutive records, with what lies between them.
#[derive(Default)]
pub struct Batch {
    memory: Vec<u8>,
    /// Where its bytes lie in `memory`. The other offsets count from their start.
    bytes: Range<usize>,
    records: Vec<Range<usize>>,
    /// An offset in `bytes` and its position, from which that of a later one is worked out.
    known: (usize, Position),
    records_before: u64,
    /// See [`Expansion::budget`].
    pub budget: u64,
}

impl Batch {
    #[inline]
    pub fn len(&self) -> usize {
        self.records.len()
    }

    #[inline]
    pub fn record(&self, index: usize) -> &[u8] {
        let Range { start, end } = self.records[index];
        &self.memory[self.bytes.start + start..self.bytes.start + end]
    }

    fn bytes(&self) -> &[u8] {
        &self.memory[self.bytes.clone()]
    }

    /// The memory that the batch takes, in bytes.
    pub fn weight(&self) -> usize {
        weight(self.bytes.len(), self.len())
    }

    /// Records must be asked for in order.
    pub fn place(&mut self, index: usize) -> Place {
        let ((known, position), start) = (self.known, self.records[index].start);
        self.known = (start, position.after(&self.bytes()[known..start]));
        let mut place = self.known.1.of_record(self.records_before + index as u64 + 1);
        place.budget = self.budget;
        place
    }
}

fn weight(bytes: usize, records: usize) -> usize {
    bytes + records * size_of::<Range<usize>>()
}

/// The input is an argument of each call, so that this code is compiled once for all types of input.
pub struct Splitter {
    ty: MessageType,
    format: Format,
    framer: Framer,
    options: Options,
    pub expansion: Expansion,
    /// What has been read and is in no batch yet.
    buffer: Buffer,
    /// The position of the first pending byte.
    position: Position,
    records: u64,
    failed: bool,
    skips_bad: bool,
    /// Why no more input will come, although it has not ended.
    fault: Option<Error>,
}

impl Splitter {
    /// For a stream in `format`.
    pub fn new(ty: &MessageType, format: Format, options: Options) -> Self {
        let framer = match (format.framing(), format.encoding()) {
            (Some(framing), _) => Framer::Framed(framing::Framer::new(framing), None),
            (None, Encoding::Text) => Framer::Text(TextFramer::default()),
            (None, _) => {
                let style = options.json_style.unwrap_or(ty.json_style());
                Framer::Json(JsonFramer::new(ty.json_is_object(style), style == JsonStyle::Flatc))
            }
        };
        let position = if format.is_text() { Position::START_OF_TEXT } else { Position::START_OF_BYTES };
        Self {
            ty: ty.clone(),
            format,
            framer,
            options,
            expansion: Expansion::default(),
            buffer: Buffer::default(),
            position,
            records: 0,
            failed: false,
            skips_bad: false,
            fault: None,
        }
    }

    /// From now on, a broken record ends where the next one is sure to start. If no place is sure, the stream ends.
    pub fn recover(&mut self) {
        self.skips_bad = true;
        match &mut self.framer {
            Framer::Json(json) => json.recover(),
            // A TFRecord's length has a checksum, and a line has no length.
            &mut Framer::Framed(framing::Framer::Prefixed(prefix), ref mut resync)
                if prefix != Prefix::TfRecord && !self.format.has_names() =>
            {
                *resync = Some(Box::new(Resync::new(&self.ty, self.format, prefix, self.options)))
            }
            _ => {}
        }
    }

    pub fn resync(&mut self) -> Option<&mut Resync> {
        if let Framer::Framed(_, resync) = &mut self.framer { resync.as_deref_mut() } else { None }
    }

    pub fn json(&mut self) -> Option<&mut JsonFramer> {
        if let Framer::Json(json) = &mut self.framer { Some(json) } else { None }
    }

    /// Replaces `batch` with the next records, until it weighs `target` or no whole record is at
    /// hand: it waits for input only while the batch is empty. The batch stays empty at the end of
    /// the stream, and after an error.
    pub fn fill(
        &mut self,
        input: &mut dyn Read,
        batch: &mut Batch,
        target: usize,
    ) -> Result<(), StreamError> {
        batch.records.clear();
        while !self.failed {
            let step = match self.cut(batch, target) {
                // A fault in the framing is met again by the next call, after these records.
                _ if batch.len() > 0 => {
                    batch.budget = self.expansion.budget(&self.options.limits);
                    self.expansion.restart();
                    break;
                }
                Err(error) if self.ends_within_tfrecord() => Err(self.cut_short(error)),
                Err(error) => Err(self.broken(error)),
                Ok(()) => match self.fault.take() {
                    Some(error) => Err(self.broken(error)),
                    None if self.buffer.has_ended() => break,
                    None => self.read(input).map(drop),
                },
            };
            step.inspect_err(|_| self.failed = true)?;
        }
        Ok(())
    }

    /// See [`Records::in_pieces`](super::Records::in_pieces).
    pub fn in_pieces(
        &mut self,
        input: &mut dyn Read,
        mut take: impl FnMut(&[u8], bool) -> Result<usize, Error>,
    ) -> Result<(), StreamError> {
        while !self.buffer.has_ended() {
            // `take` goes through the rest again, so that must double each time or the work would be quadratic.
            let enough = 2 * self.buffer.pending().len();
            while !self.buffer.has_ended() && self.fault.is_none() && self.buffer.pending().len() <= enough {
                let len = self.read(input)?;
                let earlier = self.buffer.pending().len() - len;
                self.options.limits.check_size(earlier).map_err(|error| self.broken(error))?;
            }
            let pending = self.buffer.pending();
            let locate = |error: Error| self.position.of_record(error.record().unwrap_or(1)).locate(error);
            let taken = &pending[..take(pending, self.buffer.has_ended()).map_err(locate)?];
            if !taken.trim_ascii_start().is_empty() {
                self.expansion.restart();
            }
            self.position = self.position.after(taken);
            self.buffer.consume(taken.len());
            if let Some(error) = self.fault.take() {
                // Only `take` knows the number of the record.
                return Err(self.position.after(self.buffer.pending()).locate(error.in_text(b"")).into());
            }
        }
        Ok(())
    }

    fn broken(&self, error: Error) -> StreamError {
        StreamError::Framing(self.position.of_record(self.records + 1).locate(error))
    }

    /// For the pending bytes, which are the start of the last record.
    fn cut_short(&self, error: Error) -> StreamError {
        let error = self.position.of_record(self.records + 1).locate(error);
        match self.skips_bad {
            true => StreamError::Cut(Rejected { error, bytes: self.buffer.pending().into() }),
            false => error.into(),
        }
    }

    /// In another framing the length may be wrong instead, and the records that follow would be lost.
    fn ends_within_tfrecord(&self) -> bool {
        let rest = self.buffer.pending();
        let is_cut = || Prefix::TfRecord.find(rest, false, &self.options.limits).is_ok();
        // Another file may have been appended to one that was cut.
        let hides_record = || (1..rest.len()).any(|at| Prefix::starts_tfrecord(&rest[at..]));
        self.format.framing() == Some(Framing::TfRecord) && is_cut() && !hides_record()
    }

    /// Moves whole records from the pending bytes to the batch.
    fn cut(&mut self, batch: &mut Batch, target: usize) -> Result<(), Error> {
        let (pending, limits) = (self.buffer.pending(), &self.options.limits);
        let (mut taken, mut has_gaps) = (0, false);
        let outcome = loop {
            let rest = &pending[taken..];
            let record = match self.framer.usual(rest, limits) {
                Some(record) => record,
                None => match self.framer.find(rest, self.buffer.has_ended(), limits).map(|found| match found
                {
                    Found::Incomplete if self.fault.is_some() => self.framer.find_before_fault(rest, limits),
                    found => found,
                }) {
                    Ok(Found::Record { len, .. }) => 0..len,
                    Ok(Found::Gap(len)) => {
                        (taken, has_gaps) = (taken + len, true);
                        continue;
                    }
                    Ok(Found::Incomplete) => break Ok(()),
                    Err(error) => break Err(error),
                },
            };
            batch.records.push(taken + record.start..taken + record.end);
            taken += record.end;
            // A short rest would make a batch that is not worth its turn.
            if weight(taken, batch.len()) >= target && pending.len() - taken >= target / 4 {
                break Ok(());
            }
        };
        batch.bytes = self.buffer.hand_over(taken, &mut batch.memory);
        (batch.known, batch.records_before) = ((0, self.position), self.records);
        let is_spelled = matches!(self.framer, Framer::Framed(framing::Framer::Spelled(_), _));
        self.position = match is_spelled && !has_gaps && batch.bytes().ends_with(b"\n") {
            true => self.position.after_lines(taken, batch.len()),
            false => self.position.after(batch.bytes()),
        };
        self.records += batch.len() as u64;
        outcome
    }

    /// Reads once, and returns how many bytes came.
    fn read(&mut self, input: &mut dyn Read) -> Result<usize, StreamError> {
        let len = match self.buffer.read_from(input, READ_SIZE) {
            Ok(len) => len,
            Err(error) => {
                self.fault = Some(fault_of(error)?);
                0
            }
        };
        self.expansion.count(len, &self.options.limits).map_err(|error| self.broken(error))?;
        Ok(len)
    }
}
