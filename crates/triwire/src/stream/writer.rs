//! Encodes the records of a stream.

use core::{fmt, mem};
use std::io::{self, Write};
use std::vec::Vec;

use super::{BUFFER_SIZE, Error, Framing};
use crate::{FlatBuffers, Json, Options, Protobuf};

type Encoder<M> = fn(&M, &mut Vec<u8>, &Options) -> crate::Result<()>;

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
    /// The codecs write their usual framing themselves.
    usual_framing: Option<Framing>,
    other_framing: Option<Framing>,
    records: u64,
}

impl<M: Protobuf, W: Write> Writer<M, W> {
    /// For Protobuf messages, each after its length as a varint.
    pub fn protobuf(output: W) -> Self {
        Self::new(output, Some(Framing::Varint), M::write_protobuf_with)
    }
}

impl<M: FlatBuffers, W: Write> Writer<M, W> {
    /// For size-prefixed FlatBuffers.
    pub fn flatbuffers(output: W) -> Self {
        Self::new(output, Some(Framing::Le32), M::write_flatbuffers_with)
    }
}

impl<M: Json, W: Write> Writer<M, W> {
    /// For JSON with one message on each line.
    pub fn json_lines(output: W) -> Self {
        Self::new(output, None, M::write_json_with)
    }
}

impl<M, W: Write> Writer<M, W> {
    fn new(output: W, usual_framing: Option<Framing>, encode: Encoder<M>) -> Self {
        let options = Options::new().framed(true);
        Self {
            output: Some(output),
            buffer: Vec::new(),
            encode,
            options,
            usual_framing,
            other_framing: None,
            records: 0,
        }
    }

    /// The options for each record. [`Options::framed`] has no effect.
    #[must_use]
    pub fn options(mut self, options: Options) -> Self {
        self.options = options.framed(true);
        self
    }

    /// Writes records in another framing than the usual one.
    #[must_use]
    pub fn framing(mut self, framing: Framing) -> Self {
        self.other_framing = Some(framing).filter(|_| self.usual_framing != Some(framing));
        self
    }

    /// Adds a record. An error leaves out all of this one and nothing of those before, so the stream can go on.
    pub fn write(&mut self, message: &M) -> Result<(), Error> {
        if self.buffer.len() >= BUFFER_SIZE {
            self.drain()?;
        }
        let written = match self.other_framing {
            None => (self.encode)(message, &mut self.buffer, &self.options),
            Some(framing) => framing
                .enclose(&mut self.buffer, |out| (self.encode)(message, out, &self.options.framed(false))),
        };
        written.map_err(|error| error.in_record(self.records + 1))?;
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
