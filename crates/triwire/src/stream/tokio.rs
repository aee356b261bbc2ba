//! Streams over tokio's `AsyncRead` and `AsyncWrite`.

use core::fmt;
use core::future::poll_fn;
use core::pin::Pin;
use core::task::{Context, Poll, ready};
use std::io;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

use super::decoder::Decoder;
use super::encoder::Encoder;
use super::splitter::{Found, Record};
use super::{Error, Framing};
use crate::{FlatBuffers, Json, Options, Protobuf};

/// As a [`Reader`](super::Reader), over an `AsyncRead`. It is also a `Stream` of `M`.
///
/// Its futures may be dropped, as `select!` does, and no record is lost.
pub struct AsyncReader<M, R> {
    input: R,
    decoder: Decoder<M>,
}

impl<M, R: AsyncRead + Unpin> AsyncReader<M, R> {
    /// For Protobuf messages, each after its length as a varint.
    pub fn protobuf(input: R) -> Self
    where
        M: Protobuf,
    {
        Self { input, decoder: Decoder::protobuf() }
    }

    /// For size-prefixed FlatBuffers.
    pub fn flatbuffers(input: R) -> Self
    where
        M: FlatBuffers,
    {
        Self { input, decoder: Decoder::flatbuffers() }
    }

    /// For JSON with one message on each line.
    pub fn json_lines(input: R) -> Self
    where
        M: Json,
    {
        Self { input, decoder: Decoder::json_lines() }
    }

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
    pub async fn read(&mut self, message: &mut M) -> Result<bool, Error>
    where
        M: Default,
    {
        let found = poll_fn(|cx| self.poll_find(cx)).await?;
        found.map_or(Ok(false), |found| self.decoder.decode(found, message).map(|()| true))
    }

    /// The next message, or `None` at the end.
    pub async fn message(&mut self) -> Result<Option<M>, Error>
    where
        M: Default,
    {
        let mut message = M::default();
        Ok(self.read(&mut message).await?.then_some(message))
    }

    /// The next record, not decoded, for a [view](crate::View) or a [table](crate::Table). It is `None` at
    /// the end.
    pub async fn next_record(&mut self) -> Result<Option<Record<'_>>, Error> {
        let found = poll_fn(|cx| self.poll_find(cx)).await?;
        found.map(|found| self.decoder.open(found)).transpose()
    }

    fn poll_find(&mut self, cx: &mut Context<'_>) -> Poll<Result<Option<Found>, Error>> {
        self.decoder.poll_find(&mut |room| {
            let mut room = ReadBuf::new(room);
            Pin::new(&mut self.input).poll_read(cx, &mut room).map_ok(|()| room.filled().len())
        })
    }
}

impl<M: Default, R: AsyncRead + Unpin> futures_core::Stream for AsyncReader<M, R> {
    type Item = Result<M, Error>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let found = ready!(self.poll_find(cx)).transpose();
        Poll::Ready(found.map(|found| {
            let mut message = M::default();
            self.decoder.decode(found?, &mut message).map(|()| message)
        }))
    }
}

impl<M, R> fmt::Debug for AsyncReader<M, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AsyncReader").field("offset", &self.decoder.offset()).finish_non_exhaustive()
    }
}

/// As a [`Writer`](super::Writer), over an `AsyncWrite`.
///
/// Dropping it could not wait for the output, so it passes on each record at once. To gather small ones, give it a
/// `BufWriter`. If a call is dropped or fails part of the way, the next one first sends the rest of that record.
pub struct AsyncWriter<M, W> {
    output: W,
    encoder: Encoder<M>,
    /// How much of the encoder's buffer has been passed on.
    sent: usize,
}

impl<M, W: AsyncWrite + Unpin> AsyncWriter<M, W> {
    /// For Protobuf messages, each after its length as a varint.
    pub fn protobuf(output: W) -> Self
    where
        M: Protobuf,
    {
        Self { output, encoder: Encoder::protobuf(), sent: 0 }
    }

    /// For size-prefixed FlatBuffers.
    pub fn flatbuffers(output: W) -> Self
    where
        M: FlatBuffers,
    {
        Self { output, encoder: Encoder::flatbuffers(), sent: 0 }
    }

    /// For JSON with one message on each line.
    pub fn json_lines(output: W) -> Self
    where
        M: Json,
    {
        Self { output, encoder: Encoder::json_lines(), sent: 0 }
    }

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

    /// Writes a record. A message that cannot be encoded is left out whole, so the stream can go on.
    pub async fn write(&mut self, message: &M) -> Result<(), Error> {
        poll_fn(|cx| self.poll_send(cx)).await?;
        self.encoder.encode(message)?;
        Ok(poll_fn(|cx| self.poll_send(cx)).await?)
    }

    /// Flushes the output.
    pub async fn flush(&mut self) -> io::Result<()> {
        poll_fn(|cx| self.poll_send(cx)).await?;
        poll_fn(|cx| Pin::new(&mut self.output).poll_flush(cx)).await
    }

    /// Flushes the output, and gives it back. It does not shut it down.
    pub async fn finish(mut self) -> io::Result<W> {
        self.flush().await.map(|()| self.output)
    }

    fn poll_send(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        while let rest @ [_, ..] = &self.encoder.buffer[self.sent..] {
            match ready!(Pin::new(&mut self.output).poll_write(cx, rest))? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                len => self.sent += len,
            }
        }
        self.encoder.buffer.clear();
        self.sent = 0;
        Poll::Ready(Ok(()))
    }
}

impl<M, W> fmt::Debug for AsyncWriter<M, W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AsyncWriter").field("records", &self.encoder.records).finish_non_exhaustive()
    }
}
