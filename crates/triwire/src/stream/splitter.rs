//! Reads a stream, and lends one record after another.

use std::io::Read;
use std::vec::Vec;

use super::{BUFFER_SIZE, Error};
use crate::internal::framing::{Buffer, Found, Framer, Framing, Lines, Opened, Place, Prefix};
use crate::{ErrorKind, Limits};

/// One record of a stream, which its [`Reader`](super::Reader) lends.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    message: Opened<'a>,
    place: Place,
}

impl<'a> Record<'a> {
    /// The message, without its frame.
    pub fn bytes(&self) -> &'a [u8] {
        self.message.bytes
    }

    /// Gives an error about [`Record::bytes`] the record's number, and its position in the whole stream.
    pub fn locate(&self, error: crate::Error) -> crate::Error {
        self.place.locate(self.message.locate(error))
    }

    /// A message that was compressed has the budget of its compressed size, or it could expand twice over.
    #[inline]
    pub(super) fn limits(&self, limits: Limits) -> Limits {
        match self.message.budget {
            u64::MAX => limits,
            budget => {
                let factor = budget / limits.max_expansion(1).budget(self.bytes().len() as u32).max(1);
                limits.max_expansion(factor.clamp(1, limits.budget_for_more(1).max(1)) as u32)
            }
        }
    }
}

/// The input is an argument of each call, so that this code is compiled once for all types of input.
pub struct Splitter {
    /// JSON Lines has none.
    framing: Option<Framing>,
    framer: Framer,
    buffer: Buffer,
    /// The latest message, if its record did not hold it as it is.
    scratch: Vec<u8>,
    /// The place of the first pending byte, with the number of the last record.
    place: Place,
    /// Whether the pending bytes start with a record over the size limit. It is passed over only when the next
    /// record is asked for, since it may never end.
    has_refused: bool,
}

impl Splitter {
    pub fn new(framing: Option<Framing>) -> Self {
        let framer = framing.map_or_else(|| Framer::Lines(Lines::default()), Framer::new);
        let line_and_column = (!matches!(framer, Framer::Prefixed(_))).then_some((1, 1));
        let place = Place { record: 0, offset: 0, line_and_column };
        Self { framing, framer, buffer: Buffer::default(), scratch: Vec::new(), place, has_refused: false }
    }

    pub fn offset(&self) -> u64 {
        self.place.offset
    }

    /// It is `None` at the end, and after any error that hides where the next record starts.
    pub fn next(&mut self, input: &mut dyn Read, limits: &Limits) -> Result<Option<Record<'_>>, Error> {
        if core::mem::take(&mut self.has_refused) {
            match self.framer {
                Framer::Prefixed(prefix) => self.pass_prefixed(prefix, input)?,
                _ => self.pass_line(input)?,
            }
        }
        self.place.record += 1;
        loop {
            let (pending, ended) = (self.buffer.pending(), self.buffer.has_ended());
            match self.framer.find(pending, ended, limits).map_err(|error| self.refuse(error))? {
                Found::Record { message, len } => {
                    let place = self.place;
                    let record = pass(&mut self.place, self.buffer.consume(len));
                    let message = match self.framing {
                        Some(framing) => framing.open(record, &mut self.scratch, limits, u64::MAX),
                        None => Ok(Opened::bare(&record[message], u64::MAX)),
                    };
                    return Ok(Some(Record {
                        message: message.map_err(|error| place.locate(error))?,
                        place,
                    }));
                }
                Found::Gap(len) => _ = self.consume(len),
                Found::Incomplete if ended => return Ok(None),
                Found::Incomplete => self.read(input)?,
            }
        }
    }

    #[cold]
    fn refuse(&mut self, error: crate::Error) -> Error {
        match error.kind() {
            ErrorKind::SizeLimit => self.has_refused = true,
            _ => self.buffer.abandon(),
        }
        self.place.locate(error).into()
    }

    /// Passes over a record without holding it in memory.
    #[cold]
    fn pass_prefixed(&mut self, prefix: Prefix, input: &mut dyn Read) -> Result<(), Error> {
        let (place, header) =
            (self.place, prefix.read(self.buffer.pending())?.ok_or_else(Prefix::truncated)?);
        let after_prefix = header.size.saturating_add(header.footer as u64);
        let mut left = after_prefix.saturating_add(header.len as u64);
        loop {
            left -= self.consume(left.min(self.buffer.pending().len() as u64) as usize).len() as u64;
            match left {
                0 => return Ok(()),
                _ if self.buffer.has_ended() => {
                    return Err(place.locate(header.truncated(after_prefix.saturating_sub(left))).into());
                }
                _ => self.read(input)?,
            }
        }
    }

    /// Passes over a line without holding it in memory.
    #[cold]
    fn pass_line(&mut self, input: &mut dyn Read) -> Result<(), Error> {
        while !self.consume(Lines::first_len(self.buffer.pending())).ends_with(b"\n")
            && !self.buffer.has_ended()
        {
            self.read(input)?;
        }
        Ok(())
    }

    fn consume(&mut self, len: usize) -> &[u8] {
        pass(&mut self.place, self.buffer.consume(len))
    }

    fn read(&mut self, input: &mut dyn Read) -> Result<(), Error> {
        if let Err(error) = self.buffer.read_from(input, BUFFER_SIZE) {
            self.buffer.abandon();
            return Err(error.into());
        }
        Ok(())
    }
}

/// Moves `place` past `bytes`, which in text must not reach past the end of one line.
#[inline]
fn pass<'a>(place: &mut Place, bytes: &'a [u8]) -> &'a [u8] {
    place.offset += bytes.len() as u64;
    if let Some((line, _)) = &mut place.line_and_column {
        *line += u64::from(bytes.ends_with(b"\n"));
    }
    bytes
}
