//! Reads a stream and cuts it into batches of whole records.

use std::io::{self, Read};
use std::ops::Range;

use triwire::internal::mem::growth;
use triwire::{Error, JsonStyle};

use super::StreamError;
use super::expansion::Expansion;
use super::frame::Frame;
use super::framing::Framing;
use super::json::JsonFraming;
use super::position::{Place, Position};
use super::resync::Resync;
use crate::{Format, MessageType, Options};

/// How much is asked of the input at a time.
pub const READ_SIZE: usize = 256 << 10;

/// Consecutive records, with what lies between them.
#[derive(Default)]
pub struct Batch {
    bytes: Vec<u8>,
    records: Vec<Range<usize>>,
    /// An offset in `bytes` and its position, from which that of a later one is worked out.
    known: (usize, Position),
    records_before: u64,
    /// See [`Expansion::budget`].
    pub budget: u64,
}

impl Batch {
    pub fn len(&self) -> usize {
        self.records.len()
    }

    pub fn record(&self, index: usize) -> &[u8] {
        &self.bytes[self.records[index].clone()]
    }

    /// The memory that the batch takes, in bytes.
    pub fn weight(&self) -> usize {
        weight(self.bytes.len(), self.len())
    }

    /// Records must be asked for in order.
    pub fn place(&mut self, index: usize) -> Place {
        let ((known, position), start) = (self.known, self.records[index].start);
        self.known = (start, position.after(&self.bytes[known..start]));
        let mut place = self.known.1.of_record(self.records_before + index as u64 + 1);
        place.budget = self.budget;
        place
    }
}

fn weight(bytes: usize, records: usize) -> usize {
    bytes + records * size_of::<Range<usize>>()
}

pub struct Splitter<R> {
    input: R,
    ty: MessageType,
    framing: Framing,
    options: Options,
    pub expansion: Expansion,
    buffer: Vec<u8>,
    /// The part of `buffer` that has been read and is in no batch yet.
    pending: Range<usize>,
    /// Of the start of `pending`.
    position: Position,
    records: u64,
    ended: bool,
    failed: bool,
}

impl<R: Read> Splitter<R> {
    /// For a stream format.
    pub fn new(ty: &MessageType, format: Format, options: Options, input: R) -> Self {
        let (framing, position) = match format {
            Format::Protobuf | Format::ProtobufStream => (Framing::Delimited(None), Position::START_OF_BYTES),
            Format::FlatBuffers | Format::FlatBuffersStream => {
                (Framing::SizePrefixed(None), Position::START_OF_BYTES)
            }
            Format::Text => unreachable!("text has no stream"),
            Format::Json | Format::JsonLines => {
                let style = options.json_style.unwrap_or(ty.json_style());
                let framing = JsonFraming::new(ty.json_is_object(style), style == JsonStyle::Flatc);
                (Framing::Json(framing), Position::START_OF_TEXT)
            }
        };
        Self {
            input,
            ty: ty.clone(),
            framing,
            options,
            expansion: Expansion::default(),
            buffer: Vec::new(),
            pending: 0..0,
            position,
            records: 0,
            ended: false,
            failed: false,
        }
    }

    /// Has a broken record end where the next one is sure to start, or else end the stream.
    pub fn recover(&mut self) {
        let for_format = |format| Some(Box::new(Resync::new(&self.ty, format, self.options)));
        match &mut self.framing {
            Framing::Json(json) => json.recover(),
            Framing::Delimited(resync) => *resync = for_format(Format::ProtobufStream),
            Framing::SizePrefixed(resync) => *resync = for_format(Format::FlatBuffersStream),
        }
    }

    pub fn resync(&mut self) -> Option<&mut Resync> {
        match &mut self.framing {
            Framing::Json(_) => None,
            Framing::Delimited(resync) | Framing::SizePrefixed(resync) => resync.as_deref_mut(),
        }
    }

    pub fn json(&mut self) -> Option<&mut JsonFraming> {
        if let Framing::Json(json) = &mut self.framing { Some(json) } else { None }
    }

    /// Replaces `batch` with the next records, until it weighs `target` or no whole record is at
    /// hand: it waits for input only while the batch is empty. The batch stays empty at the end of
    /// the stream, and after an error.
    pub fn fill(&mut self, batch: &mut Batch, target: usize) -> Result<(), StreamError> {
        batch.records.clear();
        while !self.failed {
            let step = match self.cut(batch, target) {
                // A fault in the framing is met again by the next call, after these records.
                _ if batch.len() > 0 => {
                    batch.budget = self.expansion.budget(&self.options.limits);
                    self.expansion.restart();
                    break;
                }
                Err(error) => Err(self.broken(error)),
                Ok(()) if self.ended => break,
                Ok(()) => self.read().map_err(StreamError::Read).and_then(|len| {
                    self.expansion.count(len, &self.options.limits).map_err(|error| self.broken(error))
                }),
            };
            step.inspect_err(|_| self.failed = true)?;
        }
        Ok(())
    }

    /// See [`Records::in_pieces`](super::Records::in_pieces).
    pub fn in_pieces(
        &mut self,
        mut take: impl FnMut(&[u8], bool) -> Result<usize, Error>,
    ) -> Result<(), StreamError> {
        while !self.ended {
            // What was left is read again, so it must grow by a factor.
            let enough = 2 * self.pending.len();
            while !self.ended && self.pending.len() <= enough {
                let len = self.read().map_err(StreamError::Read)?;
                let counted = self.expansion.count(len, &self.options.limits);
                counted
                    .and_then(|()| self.options.limits.check_size(self.pending.len() - len))
                    .map_err(|error| self.broken(error))?;
            }
            let pending = &self.buffer[self.pending.clone()];
            let locate = |error: Error| self.position.of_record(error.record().unwrap_or(1)).locate(error);
            let taken = &pending[..take(pending, self.ended).map_err(locate)?];
            if !taken.trim_ascii_start().is_empty() {
                self.expansion.restart();
            }
            self.position = self.position.after(taken);
            self.pending.start += taken.len();
        }
        Ok(())
    }

    fn broken(&self, error: Error) -> StreamError {
        StreamError::Framing(self.position.of_record(self.records + 1).locate(error))
    }

    /// Moves whole records from the pending bytes to the batch.
    fn cut(&mut self, batch: &mut Batch, target: usize) -> Result<(), Error> {
        let pending = &self.buffer[self.pending.clone()];
        let mut taken = 0;
        let outcome = loop {
            match self.framing.next(&pending[taken..], self.ended, &self.options.limits) {
                Ok(Frame::Record(len)) => {
                    batch.records.push(taken..taken + len);
                    taken += len;
                    if weight(taken, batch.len()) >= target {
                        break Ok(());
                    }
                }
                Ok(Frame::Gap(len)) => taken += len,
                Ok(Frame::Incomplete) => break Ok(()),
                Err(error) => break Err(error),
            }
        };
        batch.bytes.clear();
        batch.bytes.shrink_to(2 * taken.max(READ_SIZE));
        batch.bytes.extend_from_slice(&pending[..taken]);
        (batch.known, batch.records_before) = ((0, self.position), self.records);
        self.position = self.position.after(&batch.bytes);
        self.records += batch.len() as u64;
        self.pending.start += taken;
        outcome
    }

    /// Reads once, and returns how much. The buffer grows with what arrives, never by what a record claims.
    fn read(&mut self) -> io::Result<usize> {
        if self.pending.start > 0 {
            self.buffer.copy_within(self.pending.clone(), 0);
            self.pending = 0..self.pending.len();
        }
        let room = self.pending.end..self.pending.end + READ_SIZE;
        if let Some(lacking) = room.end.checked_sub(self.buffer.len()) {
            if room.end > self.buffer.capacity() {
                self.buffer.try_reserve_exact(growth::step(self.buffer.len(), 1, lacking))?;
            }
            self.buffer.resize(room.end, 0);
        }
        match self.input.read(&mut self.buffer[room.clone()]) {
            Ok(0) => self.ended = true,
            Ok(len) => self.pending.end += len,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        Ok(self.pending.end - room.start)
    }
}
