//! Finds and decodes the records of a stream, whatever its input is.

use core::task::Poll;

use super::splitter::{Found, Input, Record, Splitter};
use super::{Error, Framing};
use crate::{FlatBuffers, Json, Options, Protobuf};

/// A reused message keeps, in each place, the largest allocation that any record has needed there. So that
/// this cannot add up without end, it is made anew after so many records or so many bytes.
const LONGEST_REUSE: (u32, usize) = (32, 16 << 20);

type Decode<M> = fn(&mut M, &[u8], &Options) -> crate::Result<()>;

pub struct Decoder<M> {
    splitter: Splitter,
    decode: Decode<M>,
    options: Options,
    /// The records and the bytes that have been read since the message was last made anew.
    reused: (u32, usize),
}

impl<M> Decoder<M> {
    pub fn protobuf() -> Self
    where
        M: Protobuf,
    {
        Self::new(Some(Framing::Varint), M::read_protobuf_with)
    }

    pub fn flatbuffers() -> Self
    where
        M: FlatBuffers,
    {
        Self::new(Some(Framing::Le32), M::read_flatbuffers_with)
    }

    pub fn json_lines() -> Self
    where
        M: Json,
    {
        Self::new(None, |message, text, options| message.read_json_with(text, options))
    }

    fn new(framing: Option<Framing>, decode: Decode<M>) -> Self {
        Self { splitter: Splitter::new(framing), decode, options: Options::new(), reused: (0, 0) }
    }

    pub fn framing(self, framing: Framing) -> Self {
        Self { splitter: Splitter::new(Some(framing)), ..self }
    }

    pub fn options(self, options: Options) -> Self {
        Self { options: options.framed(false), ..self }
    }

    pub fn offset(&self) -> u64 {
        self.splitter.offset()
    }

    /// See [`Splitter::poll_find`].
    #[inline]
    pub fn poll_find(&mut self, input: Input<'_>) -> Poll<Result<Option<Found>, Error>> {
        self.splitter.poll_find(input, &self.options.limits)
    }

    #[inline]
    pub fn open(&mut self, found: Found) -> Result<Record<'_>, Error> {
        self.splitter.open(found, &self.options.limits)
    }

    /// Replaces `message` with the one that was found.
    pub fn decode(&mut self, found: Found, message: &mut M) -> Result<(), Error>
    where
        M: Default,
    {
        let record = self.splitter.open(found, &self.options.limits)?;
        if self.reused.0 >= LONGEST_REUSE.0 || self.reused.1 >= LONGEST_REUSE.1 {
            (*message, self.reused) = (M::default(), (0, 0));
        }
        self.reused = (self.reused.0 + 1, self.reused.1 + record.bytes().len());
        let options = self.options.limits(record.limits(self.options.limits));
        Ok((self.decode)(message, record.bytes(), &options).map_err(|error| record.locate(error))?)
    }
}
