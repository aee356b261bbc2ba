//! Reads a stream, and lends one record after another.

use std::io::Read;

use super::{BUFFER_SIZE, Error};
use crate::internal::framing::{Buffer, Found, Framing, Lines, Place, Prefix};
use crate::{ErrorKind, Limits};

/// One record of a stream, which its [`Reader`](super::Reader) lends.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    bytes: &'a [u8],
    place: Place,
}

impl<'a> Record<'a> {
    /// The message, without its length or the end of its line.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// Gives an error about [`Record::bytes`] the record's number, and its position in the whole stream.
    pub fn locate(&self, error: crate::Error) -> crate::Error {
        self.place.locate(error)
    }
}

/// The input is an argument of each call, so that this code is compiled once for all types of input.
pub struct Splitter {
    framing: Framing,
    lines: Lines,
    buffer: Buffer,
    /// The place of the first pending byte, with the number of the last record.
    place: Place,
    /// Whether the pending bytes start with a record over the size limit. It is passed over only when the next
    /// record is asked for, since it may never end.
    has_refused: bool,
}

impl Splitter {
    pub fn new(framing: Framing) -> Self {
        let place =
            Place { record: 0, offset: 0, line_and_column: (framing == Framing::Lines).then_some((1, 1)) };
        Self { framing, lines: Lines::default(), buffer: Buffer::default(), place, has_refused: false }
    }

    pub fn offset(&self) -> u64 {
        self.place.offset
    }

    /// It is `None` at the end, and after any error but that of a record over the size limit.
    pub fn next(&mut self, input: &mut dyn Read, limits: &Limits) -> Result<Option<Record<'_>>, Error> {
        if core::mem::take(&mut self.has_refused) {
            match self.framing {
                Framing::Prefixed(prefix) => self.pass_prefixed(prefix, input)?,
                Framing::Lines => self.pass_line(input)?,
            }
        }
        self.place.record += 1;
        loop {
            let (pending, ended) = (self.buffer.pending(), self.buffer.has_ended());
            let found = match self.framing {
                Framing::Prefixed(prefix) => prefix.find(pending, ended, limits),
                Framing::Lines => self.lines.find(pending, ended, limits),
            };
            match found.map_err(|error| self.refuse(error))? {
                Found::Record { message, len } => {
                    let place = Place { offset: self.place.offset + message.start as u64, ..self.place };
                    return Ok(Some(Record { bytes: &self.consume(len)[message], place }));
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
        let mut left = header.len as u64 + header.size;
        loop {
            left -= self.consume(left.min(self.buffer.pending().len() as u64) as usize).len() as u64;
            match left {
                0 => return Ok(()),
                _ if self.buffer.has_ended() => {
                    return Err(place.locate(header.truncated(header.size - left)).into());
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

    /// In text, `len` must not reach past the end of one line.
    #[inline]
    fn consume(&mut self, len: usize) -> &[u8] {
        let bytes = self.buffer.consume(len);
        self.place.offset += len as u64;
        if let Some((line, _)) = &mut self.place.line_and_column {
            *line += u64::from(bytes.ends_with(b"\n"));
        }
        bytes
    }

    fn read(&mut self, input: &mut dyn Read) -> Result<(), Error> {
        if let Err(error) = self.buffer.read_from(input, BUFFER_SIZE) {
            self.buffer.abandon();
            return Err(error.into());
        }
        Ok(())
    }
}
