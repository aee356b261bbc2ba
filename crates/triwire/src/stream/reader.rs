//! Decodes the records of a stream.

use core::fmt;
use core::iter::FusedIterator;
use std::io::Read;

use super::splitter::{Record, Splitter};
use super::{Error, Framing};
use crate::{FlatBuffers, Json, Options, Protobuf};

/// A reused message keeps, in each place, the largest allocation that any record has needed there. So that
/// this cannot add up without end, it is made anew after so many records or so many bytes.
const LONGEST_REUSE: (u32, usize) = (32, 16 << 20);

type Decoder<M> = fn(&mut M, &[u8], &Options) -> crate::Result<()>;

/// Reads a stream of `M`, and is an iterator of them. It buffers the input, and waits for no more of it
/// than the next record needs.
///
/// After a bad record, or one over the [size limit](crate::Limits::max_size), it goes on with the next. The stream
/// ends after an I/O error or a length that cannot be read, since no record can be found from there.
pub struct Reader<M, R> {
    input: R,
    splitter: Splitter,
    decode: Decoder<M>,
    options: Options,
    /// The records and the bytes that have been read since the message was last made anew.
    reused: (u32, usize),
}

impl<M: Protobuf, R: Read> Reader<M, R> {
    /// For Protobuf messages, each after its length as a varint.
    pub fn protobuf(input: R) -> Self {
        Self::new(input, Some(Framing::Varint), M::read_protobuf_with)
    }
}

impl<M: FlatBuffers, R: Read> Reader<M, R> {
    /// For size-prefixed FlatBuffers.
    pub fn flatbuffers(input: R) -> Self {
        Self::new(input, Some(Framing::Le32), M::read_flatbuffers_with)
    }
}

impl<M: Json, R: Read> Reader<M, R> {
    /// For JSON with one message on each line. It takes blank lines, CRLF, a byte order mark and a last line
    /// without its end.
    pub fn json_lines(input: R) -> Self {
        Self::new(input, None, |message, text, options| message.read_json_with(text, options))
    }
}

impl<M, R: Read> Reader<M, R> {
    fn new(input: R, framing: Option<Framing>, decode: Decoder<M>) -> Self {
        Self { input, splitter: Splitter::new(framing), decode, options: Options::new(), reused: (0, 0) }
    }

    /// Reads records in another framing than the usual one. Call it before the first is read.
    #[must_use]
    pub fn framing(self, framing: Framing) -> Self {
        Self { splitter: Splitter::new(Some(framing)), ..self }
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
        let Some(record) = self.splitter.next(&mut self.input, &self.options.limits)? else {
            return Ok(false);
        };
        if self.reused.0 >= LONGEST_REUSE.0 || self.reused.1 >= LONGEST_REUSE.1 {
            (*message, self.reused) = (M::default(), (0, 0));
        }
        self.reused = (self.reused.0 + 1, self.reused.1 + record.bytes().len());
        let options = self.options.limits(record.limits(self.options.limits));
        (self.decode)(message, record.bytes(), &options).map_err(|error| record.locate(error))?;
        Ok(true)
    }

    /// The next record, not decoded, for a [view](crate::View) or a [table](crate::Table). It is `None` at
    /// the end.
    pub fn next_record(&mut self) -> Result<Option<Record<'_>>, Error> {
        self.splitter.next(&mut self.input, &self.options.limits)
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
        f.debug_struct("Reader").field("offset", &self.splitter.offset()).finish_non_exhaustive()
    }
}
