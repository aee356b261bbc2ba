//! Streams of generated messages over [`std::io`]: Protobuf with a varint before each record, size-prefixed
//! FlatBuffers, and JSON Lines.
//!
//! ```
//! use triwire::stream::{Reader, Writer};
//! use triwire::well_known::Duration;
//!
//! let mut writer = Writer::json_lines(Vec::new());
//! writer.write(&Duration { seconds: 90, ..Default::default() })?;
//! let bytes = writer.finish()?;
//! assert_eq!(bytes, b"\"90s\"\n");
//!
//! for duration in Reader::<Duration, _>::json_lines(&bytes[..]) {
//!     assert_eq!(duration?.seconds, 90);
//! }
//! # Ok::<(), triwire::stream::Error>(())
//! ```

use core::iter::FusedIterator;
use core::{fmt, mem};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::vec::Vec;

use crate::{FlatBuffers, Json, Limits, Options, Protobuf};

const BUFFER_SIZE: usize = 64 << 10;
/// A reused message keeps, in each place, the largest allocation that any record has needed there. So that
/// this cannot add up without end, it is made anew after so many records or so many bytes.
const LONGEST_REUSE: (u32, usize) = (32, 16 << 20);
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

type Decoder<M> = fn(&mut M, &[u8], &Options) -> crate::Result<()>;
type Encoder<M> = fn(&M, &mut Vec<u8>, &Options) -> crate::Result<()>;

/// A stream could not be read or written.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The input or the output failed.
    Io(io::Error),
    /// A record or its framing is bad. It has the record's number, and its position counts from the start
    /// of the input.
    Data(crate::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => error.fmt(f),
            Self::Data(error) => error.fmt(f),
        }
    }
}

impl core::error::Error for Error {
    fn source(&self) -> Option<&(dyn core::error::Error + 'static)> {
        match self {
            Self::Io(error) => error.source(),
            Self::Data(_) => None,
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<crate::Error> for Error {
    fn from(error: crate::Error) -> Self {
        Self::Data(error)
    }
}

/// Reads a stream of `M`, and is an iterator of them. It buffers the input, and waits for no more of it
/// than the next record needs.
///
/// After a bad record, or one over the [size limit](Limits::max_size), it goes on with the next. The stream
/// ends after an I/O error or a length that cannot be read, since no record can be found from there.
pub struct Reader<M, R> {
    splitter: Splitter<R>,
    decode: Decoder<M>,
    options: Options,
    /// The records and the bytes that have been read since the message was last made anew.
    reused: (u32, usize),
}

impl<M: Protobuf, R: Read> Reader<M, R> {
    /// For Protobuf messages, each after its length as a varint.
    pub fn protobuf(input: R) -> Self {
        Self::new(input, Framing::Varint, M::read_protobuf_with)
    }
}

impl<M: FlatBuffers, R: Read> Reader<M, R> {
    /// For size-prefixed FlatBuffers.
    pub fn flatbuffers(input: R) -> Self {
        Self::new(input, Framing::SizePrefix, M::read_flatbuffers_with)
    }
}

impl<M: Json, R: Read> Reader<M, R> {
    /// For JSON with one message on each line. It takes blank lines, CRLF, a byte order mark and a last line
    /// without its end.
    pub fn json_lines(input: R) -> Self {
        Self::new(input, Framing::Line, |message, text, options| message.read_json_with(text, options))
    }
}

impl<M, R: Read> Reader<M, R> {
    fn new(input: R, framing: Framing, decode: Decoder<M>) -> Self {
        Self { splitter: Splitter::new(input, framing), decode, options: Options::new(), reused: (0, 0) }
    }

    /// The options for each record. [`Options::framed`] has no effect.
    #[must_use]
    pub fn options(self, options: Options) -> Self {
        Self { options: options.framed(false), ..self }
    }

    /// Replaces `message` with the next one, and mostly reuses its allocations. It is `false` at the end.
    pub fn read(&mut self, message: &mut M) -> Result<bool, Error>
    where
        M: Default,
    {
        let Some(record) = self.splitter.next(&self.options.limits)? else { return Ok(false) };
        if self.reused.0 >= LONGEST_REUSE.0 || self.reused.1 >= LONGEST_REUSE.1 {
            (*message, self.reused) = (M::default(), (0, 0));
        }
        self.reused = (self.reused.0 + 1, self.reused.1 + record.bytes.len());
        (self.decode)(message, record.bytes, &self.options).map_err(|error| record.locate(error))?;
        Ok(true)
    }

    /// The next record, not decoded, for a [view](crate::View) or a [table](crate::Table). It is `None` at
    /// the end.
    pub fn next_record(&mut self) -> Result<Option<Record<'_>>, Error> {
        self.splitter.next(&self.options.limits)
    }
}

impl<M: Default, R: Read> Iterator for Reader<M, R> {
    type Item = Result<M, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut message = M::default();
        self.read(&mut message).map(|found| found.then_some(message)).transpose()
    }
}

impl<M: Default, R: Read> FusedIterator for Reader<M, R> {}

impl<M, R> fmt::Debug for Reader<M, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("offset", &self.splitter.input.offset).finish_non_exhaustive()
    }
}

/// One record of a stream, which its [`Reader`] lends.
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
enum Framing {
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

/// Cuts the input into records.
struct Splitter<R> {
    input: Input<R>,
    framing: Framing,
    record: Vec<u8>,
    place: Place,
    refused: Option<Refused>,
}

impl<R: Read> Splitter<R> {
    fn new(input: R, framing: Framing) -> Self {
        let input = Input { reader: BufReader::with_capacity(BUFFER_SIZE, input), offset: 0, ended: false };
        Self { input, framing, record: Vec::new(), place: Place::default(), refused: None }
    }

    fn next(&mut self, limits: &Limits) -> Result<Option<Record<'_>>, Error> {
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

/// Writes a stream of `M`, and buffers it.
///
/// End with [`Writer::finish`] or [`Writer::flush`]. Dropping it also writes what it holds, but cannot report
/// an error.
pub struct Writer<M, W: Write> {
    /// Only `finish` takes it.
    output: Option<W>,
    buffer: Vec<u8>,
    encode: Encoder<M>,
    options: Options,
    records: u64,
}

impl<M: Protobuf, W: Write> Writer<M, W> {
    /// For Protobuf messages, each after its length as a varint.
    pub fn protobuf(output: W) -> Self {
        Self::new(output, M::write_protobuf_with)
    }
}

impl<M: FlatBuffers, W: Write> Writer<M, W> {
    /// For size-prefixed FlatBuffers.
    pub fn flatbuffers(output: W) -> Self {
        Self::new(output, M::write_flatbuffers_with)
    }
}

impl<M: Json, W: Write> Writer<M, W> {
    /// For JSON with one message on each line.
    pub fn json_lines(output: W) -> Self {
        Self::new(output, M::write_json_with)
    }
}

impl<M, W: Write> Writer<M, W> {
    fn new(output: W, encode: Encoder<M>) -> Self {
        let options = Options::new().framed(true);
        Self { output: Some(output), buffer: Vec::new(), encode, options, records: 0 }
    }

    /// The options for each record. [`Options::framed`] has no effect.
    #[must_use]
    pub fn options(mut self, options: Options) -> Self {
        self.options = options.framed(true);
        self
    }

    /// Adds a record. An error leaves out all of this one and nothing of those before, so the stream can go on.
    pub fn write(&mut self, message: &M) -> Result<(), Error> {
        if self.buffer.len() >= BUFFER_SIZE {
            self.drain()?;
        }
        (self.encode)(message, &mut self.buffer, &self.options)
            .map_err(|error| error.in_record(self.records + 1))?;
        self.records += 1;
        Ok(())
    }

    /// Passes on all records, and flushes the output. After an error it can be called again.
    pub fn flush(&mut self) -> io::Result<()> {
        self.drain()?;
        self.output.as_mut().map_or(Ok(()), W::flush)
    }

    /// Flushes it, and gives the output back.
    pub fn finish(mut self) -> io::Result<W> {
        let flushed = self.flush();
        let output = self.output.take().expect("it is taken only here");
        flushed.map(|()| output)
    }

    /// Writes the buffer. What an error leaves unwritten stays in it.
    fn drain(&mut self) -> io::Result<()> {
        let Some(output) = &mut self.output else { return Ok(()) };
        // If the output panics, `drop` must not write the same bytes again.
        let (mut buffer, mut written) = (mem::take(&mut self.buffer), 0);
        let result = loop {
            if written == buffer.len() {
                break Ok(());
            }
            match output.write(&buffer[written..]) {
                Ok(0) => break Err(io::ErrorKind::WriteZero.into()),
                Ok(len) => written += len,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => break Err(error),
            }
        };
        buffer.drain(..written);
        self.buffer = buffer;
        result
    }
}

impl<M, W: Write> Drop for Writer<M, W> {
    fn drop(&mut self) {
        let _ = self.drain();
    }
}

impl<M, W: Write> fmt::Debug for Writer<M, W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer").field("records", &self.records).finish_non_exhaustive()
    }
}
