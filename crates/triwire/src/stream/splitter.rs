//! Reads a stream, and lends one record after another.

use core::ops::Range;
use core::task::{Poll, ready};
use std::io;
use std::vec::Vec;

use super::{BUFFER_SIZE, Error};
use crate::internal::framing::{self, Buffer, Framer, Framing, Header, Lines, Opened, Place};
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

/// Fills the start of a slice as `Read::read` does, unless it would have to wait. It is an argument of each call, so
/// that this code is compiled once for all types of input.
pub type Input<'i> = &'i mut dyn FnMut(&mut [u8]) -> Poll<io::Result<usize>>;

/// A whole record at the start of the pending bytes.
pub struct Found {
    message: Range<usize>,
    len: usize,
}

/// What is left of a record over the size limit. It is passed over only when the next record is asked for, since it may
/// never end, and is never held in memory.
#[derive(Clone, Copy)]
enum Refused {
    Line,
    Prefixed { place: Place, header: Header, left: u64 },
}

pub struct Splitter {
    /// JSON Lines has none.
    framing: Option<Framing>,
    framer: Framer,
    buffer: Buffer,
    /// The latest message, if its record did not hold it as it is.
    scratch: Vec<u8>,
    /// The place of the first pending byte, with the number of its record.
    place: Place,
    refused: Option<Refused>,
}

impl Splitter {
    pub fn new(framing: Option<Framing>) -> Self {
        let framer = framing.map_or_else(|| Framer::Lines(Lines::default()), Framer::new);
        let line_and_column = (!matches!(framer, Framer::Prefixed(_))).then_some((1, 1));
        let place = Place { record: 1, offset: 0, line_and_column };
        Self { framing, framer, buffer: Buffer::default(), scratch: Vec::new(), place, refused: None }
    }

    pub fn offset(&self) -> u64 {
        self.place.offset
    }

    /// Finds the next record, which must then be [opened](Splitter::open). It is `None` at the end, and after any error
    /// that hides where the next record starts.
    pub fn poll_find(&mut self, input: Input<'_>, limits: &Limits) -> Poll<Result<Option<Found>, Error>> {
        loop {
            if self.refused.is_none() || self.pass_refused()? {
                let (pending, ended) = (self.buffer.pending(), self.buffer.has_ended());
                match self.framer.find(pending, ended, limits).map_err(|error| self.refuse(error))? {
                    framing::Found::Record { message, len } => {
                        return Poll::Ready(Ok(Some(Found { message, len })));
                    }
                    framing::Found::Gap(len) => {
                        self.consume(len);
                        continue;
                    }
                    framing::Found::Incomplete if ended => return Poll::Ready(Ok(None)),
                    framing::Found::Incomplete => {}
                }
            }
            if let Err(error) = ready!(self.buffer.poll_read(input, BUFFER_SIZE)) {
                self.buffer.abandon();
                self.refused = None;
                return Poll::Ready(Err(error.into()));
            }
        }
    }

    #[inline]
    pub fn open(&mut self, Found { message, len }: Found, limits: &Limits) -> Result<Record<'_>, Error> {
        let place = self.place;
        let record = pass(&mut self.place, self.buffer.consume(len));
        self.place.record += 1;
        let message = match self.framing {
            Some(framing) => framing.open(record, &mut self.scratch, limits, u64::MAX),
            None => Ok(Opened::bare(&record[message], u64::MAX)),
        };
        Ok(Record { message: message.map_err(|error| place.locate(error))?, place })
    }

    #[cold]
    fn refuse(&mut self, error: crate::Error) -> Error {
        let place = self.place;
        self.refused = match self.framer {
            _ if error.kind() != ErrorKind::SizeLimit => None,
            Framer::Prefixed(prefix) => {
                prefix.read(self.buffer.pending()).ok().flatten().map(|header| Refused::Prefixed {
                    place,
                    header,
                    left: after_prefix(&header).saturating_add(header.len as u64),
                })
            }
            _ => Some(Refused::Line),
        };
        if self.refused.is_none() {
            self.buffer.abandon();
        }
        self.place.record += 1;
        place.locate(error).into()
    }

    /// Passes over what has come of the refused record, and says whether that was all of it.
    #[cold]
    fn pass_refused(&mut self) -> Result<bool, Error> {
        let has_ended = self.buffer.has_ended();
        self.refused = match self.refused.take() {
            Some(Refused::Prefixed { place, header, left }) => {
                match left - self.consume(left.min(self.buffer.pending().len() as u64) as usize).len() as u64
                {
                    0 => None,
                    left if has_ended => {
                        return Err(place
                            .locate(header.truncated(after_prefix(&header).saturating_sub(left)))
                            .into());
                    }
                    left => Some(Refused::Prefixed { place, header, left }),
                }
            }
            line => line.filter(|_| {
                !self.consume(Lines::first_len(self.buffer.pending())).ends_with(b"\n") && !has_ended
            }),
        };
        Ok(self.refused.is_none())
    }

    fn consume(&mut self, len: usize) -> &[u8] {
        pass(&mut self.place, self.buffer.consume(len))
    }
}

fn after_prefix(header: &Header) -> u64 {
    header.size.saturating_add(header.footer as u64)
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
