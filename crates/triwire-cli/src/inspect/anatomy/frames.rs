//! Finds the records of a binary stream, and of a last one that is cut short as much as is there.

use std::iter;
use std::ops::Range;

use triwire::internal::Result;
use triwire::internal::framing::{Framing, GRPC_TRAILERS, Prefix};

use super::Specimen;

/// A record, as far as it is there.
pub struct Frame {
    /// With its prefix and its checksum.
    pub range: Range<u32>,
    pub message: Range<u32>,
    /// What its prefix says.
    pub size: u64,
    pub payload: Payload,
    /// An error if it is cut short, which is reported once that much is shown.
    pub whole: Result<()>,
}

/// What stands in the place of the message.
#[derive(Clone, Copy, PartialEq)]
pub enum Payload {
    Message,
    /// A message that was compressed in the input.
    Decompressed,
    Compressed,
    Trailers,
}

impl Frame {
    /// A message that has nothing around it.
    pub fn bare(message: Range<u32>) -> Self {
        let size = message.len() as u64;
        Self { range: message.clone(), message, size, payload: Payload::Message, whole: Ok(()) }
    }

    #[inline(always)]
    fn read(prefix: Prefix, bytes: &[u8], start: u32) -> Result<Self> {
        let (rest, locate) =
            (&bytes[start as usize..], |error: triwire::Error| error.within(start.into(), (1, 1)));
        let header =
            prefix.read(rest).and_then(|header| header.ok_or_else(Prefix::truncated)).map_err(locate)?;
        let wanted = header.size.saturating_add(header.footer as u64);
        let found = wanted.min((rest.len() - header.len) as u64);
        let first = start + header.len as u32;
        Ok(Self {
            range: start..first + found as u32,
            message: first..first + found.min(header.size) as u32,
            size: header.size,
            payload: match (header.is_opaque, rest[0]) {
                (false, _) => Payload::Message,
                (true, GRPC_TRAILERS) => Payload::Trailers,
                (true, _) => Payload::Compressed,
            },
            whole: if found == wanted { Ok(()) } else { Err(locate(header.truncated(found))) },
        })
    }

    /// The frame with a `message` that was decoded in its place, and so has another size than the prefix says.
    fn holding(self, message: Range<u32>) -> Self {
        let payload = if self.payload == Payload::Compressed { Payload::Decompressed } else { self.payload };
        Self { range: self.range.start..message.end, message, payload, whole: Ok(()), ..self }
    }
}

impl<'a> Specimen<'a> {
    /// Each frame up to the first whose prefix is broken. With no `framing`, all the bytes are the one frame.
    pub fn frames(self, framing: Option<Framing>) -> impl Iterator<Item = Result<Frame>> + 'a {
        let (bytes, mut decoded) = (self.data(), self.decoded.iter().cloned());
        let (mut start, end) = (0, bytes.len() as u32);
        let mut alone = framing.is_none().then_some(0..end);
        iter::from_fn(move || {
            let Some(prefix) = framing.and_then(Framing::prefix) else {
                return alone.take().or_else(|| decoded.next()).map(Frame::bare).map(Ok);
            };
            let frame = (start < end).then(|| Frame::read(prefix, bytes, start))?.map(|frame| {
                match (frame.payload != Payload::Trailers).then(|| decoded.next()).flatten() {
                    Some(message) => frame.holding(message),
                    None => frame,
                }
            });
            start = frame.as_ref().map_or(end, |frame| frame.range.end);
            Some(frame)
        })
    }

    /// The first message that is not empty, as far as it is there, and its size. It is looked for only near the start.
    pub fn first_message(self, framing: Option<Framing>) -> Option<(&'a [u8], u64)> {
        const MOST_EMPTY: usize = 64;
        let mut frames = self.frames(framing).take(MOST_EMPTY).map_while(Result::ok);
        let Frame { message, size, .. } = frames.find(|frame| !frame.message.is_empty())?;
        Some((&self.bytes[message.start as usize..message.end as usize], size.max(message.len() as u64)))
    }
}
