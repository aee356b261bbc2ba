//! Decodes the records of a stream.

use core::fmt;
use core::iter::FusedIterator;
use core::task::Poll;
use std::io::Read;

use super::decoder::Decoder;
use super::splitter::{Found, Record};
use super::{Error, Framing};
use crate::{FlatBuffers, Json, Options, Protobuf};

/// Reads a stream of `M`, and is an iterator of them. It buffers the input, and waits for no more of it
/// than the next record needs.
///
/// After a bad record, or one over the [size limit](crate::Limits::max_size), it goes on with the next. The stream
/// ends after an I/O error or a length that cannot be read, since no record can be found from there.
pub struct Reader<M, R> {
    input: R,
    decoder: Decoder<M>,
}

impl<M: Protobuf, R: Read> Reader<M, R> {
    /// For Protobuf messages, each after its length as a varint.
    pub fn protobuf(input: R) -> Self {
        Self { input, decoder: Decoder::protobuf() }
    }
}

impl<M: FlatBuffers, R: Read> Reader<M, R> {
    /// For size-prefixed FlatBuffers.
    pub fn flatbuffers(input: R) -> Self {
        Self { input, decoder: Decoder::flatbuffers() }
    }
}

impl<M: Json, R: Read> Reader<M, R> {
    /// For JSON with one message on each line. It takes blank lines, CRLF, a byte order mark and a last line
    /// without its end.
    pub fn json_lines(input: R) -> Self {
        Self { input, decoder: Decoder::json_lines() }
    }
}

impl<M, R: Read> Reader<M, R> {
    /// Reads records in another framing than the usual one. Call it before the first is read.
    #[must_use]
    pub fn framing(self, framing: Framing) -> Self {
        Self { decoder: self.decoder.framing(framing), ..self }
    }

    /// The options for each record. [`Options::framed`] has no effect.
    #[must_use]
    pub fn options(self, options: Options) -> Self {
        Self { decoder: self.decoder.options(options), ..self }
    }

    /// Replaces `message` with the next one, and mostly reuses its allocations. It is `false` at the end.
    pub fn read(&mut self, message: &mut M) -> Result<bool, Error>
    where
        M: Default,
    {
        self.find()?.map_or(Ok(false), |found| self.decoder.decode(found, message).map(|()| true))
    }

    /// The next record, not decoded, for a [view](crate::View) or a [table](crate::Table). It is `None` at
    /// the end.
    pub fn next_record(&mut self) -> Result<Option<Record<'_>>, Error> {
        self.find()?.map(|found| self.decoder.open(found)).transpose()
    }

    fn find(&mut self) -> Result<Option<Found>, Error> {
        match self.decoder.poll_find(&mut |room| Poll::Ready(self.input.read(room))) {
            Poll::Ready(found) => found,
            Poll::Pending => unreachable!("this input is always ready"),
        }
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
        f.debug_struct("Reader").field("offset", &self.decoder.offset()).finish_non_exhaustive()
    }
}
