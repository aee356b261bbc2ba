//! Encodes the records of a stream.

use core::{fmt, mem};
use std::io::{self, Write};

use super::encoder::Encoder;
use super::{BUFFER_SIZE, Error, Framing};
use crate::{FlatBuffers, Json, Options, Protobuf};

/// Writes a stream of `M`, and buffers it.
///
/// End with [`Writer::finish`] or [`Writer::flush`]. Dropping it also writes what it holds, but cannot report
/// an error.
pub struct Writer<M, W: Write> {
    /// Only `finish` takes it.
    output: Option<W>,
    encoder: Encoder<M>,
}

impl<M: Protobuf, W: Write> Writer<M, W> {
    /// For Protobuf messages, each after its length as a varint.
    pub fn protobuf(output: W) -> Self {
        Self { output: Some(output), encoder: Encoder::protobuf() }
    }
}

impl<M: FlatBuffers, W: Write> Writer<M, W> {
    /// For size-prefixed FlatBuffers.
    pub fn flatbuffers(output: W) -> Self {
        Self { output: Some(output), encoder: Encoder::flatbuffers() }
    }
}

impl<M: Json, W: Write> Writer<M, W> {
    /// For JSON with one message on each line.
    pub fn json_lines(output: W) -> Self {
        Self { output: Some(output), encoder: Encoder::json_lines() }
    }
}

impl<M, W: Write> Writer<M, W> {
    /// The options for each record. [`Options::framed`] has no effect.
    #[must_use]
    pub fn options(mut self, options: Options) -> Self {
        self.encoder.set_options(options);
        self
    }

    /// Writes records in another framing than the usual one.
    #[must_use]
    pub fn framing(mut self, framing: Framing) -> Self {
        self.encoder.set_framing(framing);
        self
    }

    /// Adds a record. An error leaves out all of this one and nothing of those before, so the stream can go on.
    pub fn write(&mut self, message: &M) -> Result<(), Error> {
        if self.encoder.buffer.len() >= BUFFER_SIZE {
            self.drain()?;
        }
        Ok(self.encoder.encode(message)?)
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
        let (mut buffer, mut written) = (mem::take(&mut self.encoder.buffer), 0);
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
        self.encoder.buffer = buffer;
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
        f.debug_struct("Writer").field("records", &self.encoder.records).finish_non_exhaustive()
    }
}
