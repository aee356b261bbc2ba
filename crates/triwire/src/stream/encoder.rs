//! Encodes the records of a stream into a buffer, whatever its output is.

use std::vec::Vec;

use super::Framing;
use crate::{FlatBuffers, Json, Options, Protobuf, Result};

type Encode<M> = fn(&M, &mut Vec<u8>, &Options) -> Result<()>;

pub struct Encoder<M> {
    pub buffer: Vec<u8>,
    pub records: u64,
    encode: Encode<M>,
    options: Options,
    /// The codecs write their usual framing themselves.
    usual_framing: Option<Framing>,
    other_framing: Option<Framing>,
}

impl<M> Encoder<M> {
    pub fn protobuf() -> Self
    where
        M: Protobuf,
    {
        Self::new(Some(Framing::Varint), M::write_protobuf_with)
    }

    pub fn flatbuffers() -> Self
    where
        M: FlatBuffers,
    {
        Self::new(Some(Framing::Le32), M::write_flatbuffers_with)
    }

    pub fn json_lines() -> Self
    where
        M: Json,
    {
        Self::new(None, M::write_json_with)
    }

    fn new(usual_framing: Option<Framing>, encode: Encode<M>) -> Self {
        let options = Options::new().framed(true);
        Self { buffer: Vec::new(), records: 0, encode, options, usual_framing, other_framing: None }
    }

    pub fn set_options(&mut self, options: Options) {
        self.options = options.framed(true);
    }

    pub fn set_framing(&mut self, framing: Framing) {
        self.other_framing = Some(framing).filter(|_| self.usual_framing != Some(framing));
    }

    /// Adds a record to the buffer, which an error leaves as it was.
    pub fn encode(&mut self, message: &M) -> Result<()> {
        let written = match self.other_framing {
            None => (self.encode)(message, &mut self.buffer, &self.options),
            Some(framing) => framing
                .enclose(&mut self.buffer, |out| (self.encode)(message, out, &self.options.framed(false))),
        };
        written.map_err(|error| error.in_record(self.records + 1))?;
        self.records += 1;
        Ok(())
    }
}
