//! Cuts a stream into records.

use core::fmt;
use std::io::{self, BufRead, BufReader, Read};
use std::vec::Vec;

use super::{BUFFER_SIZE, Error};
use crate::Limits;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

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

#[derive(Clone, Copy, Debug, Default)]
struct Place {
    record: u64,
    offset: u64,
    /// From 1 in text, and 0 in the binary formats.
    line: u64,
}

impl Place {
    #[cold]
    fn locate(self, error: crate::Error) -> crate::Error {
        let lacks_line = self.line > 0 && error.line_and_column().is_none();
        let error = if lacks_line { error.unplaced().at(0).in_text(b"") } else { error };
        error.within(self.offset, (self.line, 1)).in_record(self.record)
    }
}

#[derive(Clone, Copy)]
pub enum Framing {
    Varint,
    SizePrefix,
    Line,
}

/// What is left of a record over the size limit. It is passed over only if the next one is asked for, since
/// it may never end.
enum Refused {
    Bytes(u64),
    RestOfLine,
}

pub struct Splitter<R> {
    input: Input<R>,
    framing: Framing,
    record: Vec<u8>,
    place: Place,
    refused: Option<Refused>,
}

impl<R> Splitter<R> {
    pub fn offset(&self) -> u64 {
        self.input.offset
    }
}

impl<R: Read> Splitter<R> {
    pub fn new(input: R, framing: Framing) -> Self {
        let input = Input { reader: BufReader::with_capacity(BUFFER_SIZE, input), offset: 0, ended: false };
        Self { input, framing, record: Vec::new(), place: Place::default(), refused: None }
    }

    pub fn next(&mut self, limits: &Limits) -> Result<Option<Record<'_>>, Error> {
        match self.advance(limits) {
            Ok(found) => Ok(found.then_some(Record { bytes: &self.record, place: self.place })),
            Err(Error::Data(error)) => Err(self.place.locate(error).into()),
            Err(error) => {
                self.input.ended = true;
                Err(error)
            }
        }
    }

    /// Whether there was another record.
    fn advance(&mut self, limits: &Limits) -> Result<bool, Error> {
        match self.refused.take() {
            Some(Refused::Bytes(size)) => self.input.body(size, |_| Ok(()))?,
            Some(Refused::RestOfLine) => self.input.line(|_| Ok(()))?,
            None => {}
        }
        self.place.record += 1;
        while !self.input.available()?.is_empty() {
            self.record.clear();
            self.place.offset = self.input.offset;
            match self.framing {
                Framing::Varint => self.input.varint().and_then(|size| self.body(size, limits))?,
                Framing::SizePrefix => self.input.size_prefix().and_then(|size| self.body(size, limits))?,
                Framing::Line => {
                    self.line(limits)?;
                    if self.record.iter().all(|byte| matches!(byte, b' ' | b'\t' | b'\r')) {
                        continue;
                    }
                }
            }
            return Ok(true);
        }
        Ok(false)
    }

    fn body(&mut self, size: u64, limits: &Limits) -> Result<(), Error> {
        limits
            .check_size(size.try_into().unwrap_or(usize::MAX))
            .inspect_err(|_| self.refused = Some(Refused::Bytes(size)))?;
        let start = self.input.offset;
        self.input.body(size, |part| append(&mut self.record, part))?;
        self.place.offset = start;
        Ok(())
    }

    fn line(&mut self, limits: &Limits) -> Result<(), Error> {
        self.place.line += 1;
        self.input.line(|part| {
            append(&mut self.record, part)?;
            let least = self.record.len().saturating_sub(BYTE_ORDER_MARK.len() + "\r\n".len());
            if !part.ends_with(b"\n") {
                limits.check_size(least).inspect_err(|_| self.refused = Some(Refused::RestOfLine))?;
            }
            Ok(())
        })?;
        for end in *b"\n\r" {
            self.record.pop_if(|last| *last == end);
        }
        if self.place.offset == 0 && self.record.starts_with(BYTE_ORDER_MARK) {
            self.record.drain(..BYTE_ORDER_MARK.len());
            self.place.offset = BYTE_ORDER_MARK.len() as u64;
        }
        limits.check_size(self.record.len())?;
        Ok(())
    }
}

/// A record grows by what has arrived, never by what its length claims.
#[inline]
fn append(record: &mut Vec<u8>, part: &[u8]) -> Result<(), Error> {
    record.try_reserve(part.len()).map_err(io::Error::from)?;
    record.extend_from_slice(part);
    Ok(())
}

struct Input<R> {
    reader: BufReader<R>,
    offset: u64,
    /// Nothing more is read then, though a terminal or a growing file would give more.
    ended: bool,
}

impl<R: Read> Input<R> {
    /// Some of the unread bytes, and none only at the end.
    fn available(&mut self) -> io::Result<&[u8]> {
        while !self.ended {
            match self.reader.fill_buf() {
                Ok([]) => self.ended = true,
                Ok(_) => return Ok(self.reader.buffer()),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(&[])
    }

    fn consume(&mut self, len: usize) {
        self.reader.consume(len);
        self.offset += len as u64;
    }

    fn byte_of_length(&mut self) -> Result<u64, Error> {
        let Some(&byte) = self.available()?.first() else {
            return Err(malformed("the input ends inside the length of a record"));
        };
        self.consume(1);
        Ok(byte.into())
    }

    fn varint(&mut self) -> Result<u64, Error> {
        let mut size = 0;
        for index in 0..5 {
            let byte = self.byte_of_length()?;
            size |= (byte & 0x7f) << (7 * index);
            if byte < 0x80 {
                return Ok(size);
            }
        }
        self.ended = true;
        Err(malformed("the length of the record is a varint of more than 5 bytes"))
    }

    fn size_prefix(&mut self) -> Result<u64, Error> {
        (0..4).try_fold(0, |size, index| Ok(size | self.byte_of_length()? << (8 * index)))
    }

    /// Passes the next `size` bytes to `take`, in parts.
    fn body(&mut self, size: u64, mut take: impl FnMut(&[u8]) -> Result<(), Error>) -> Result<(), Error> {
        let mut found = 0;
        while found < size {
            let bytes = self.available()?;
            let len = (size - found).min(bytes.len() as u64) as usize;
            if len == 0 {
                return Err(malformed(format_args!(
                    "the record is truncated: its length is {size} bytes, but the input ends after {found}"
                )));
            }
            take(&bytes[..len])?;
            self.consume(len);
            found += len as u64;
        }
        Ok(())
    }

    /// Passes the rest of the line and its line feed to `take`, in parts.
    fn line(&mut self, mut take: impl FnMut(&[u8]) -> Result<(), Error>) -> Result<(), Error> {
        loop {
            let bytes = self.available()?;
            // This is the way to std's `memchr`.
            let len = { bytes }.skip_until(b'\n')?;
            let is_last = matches!(bytes[..len], [] | [.., b'\n']);
            take(&bytes[..len])?;
            self.consume(len);
            if is_last {
                return Ok(());
            }
        }
    }
}

#[cold]
fn malformed(cause: impl fmt::Display) -> Error {
    crate::Error::malformed(0, cause).into()
}
