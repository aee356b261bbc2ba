//! Reads the fields of one message.

use core::convert::identity;
use core::ops::Range;

use super::varints::read_block;
use super::{CONTINUES, wire};
use crate::internal::mem::skipped::SkippedValues;
use crate::internal::mem::spare;
use crate::internal::mem::window::{Window, chunk};
use crate::internal::simd::{Baseline, Isa};
use crate::{Error, Limits, Result};

/// As [`Isa::leading_varint`], for a length or a tag, which mostly takes one byte.
#[inline(always)]
pub fn leading_length(&[low, high]: &[u8; 2]) -> Option<(u32, u32)> {
    if low < 0x80 {
        Some((low.into(), 1))
    } else {
        crate::unlikely();
        (high < 0x80).then(|| (u32::from(low & 0x7f) | u32::from(high) << 7, 2))
    }
}

/// A position in a message. It is small and `Copy`, so that it lives in registers.
///
/// It knows the whole buffer, not only its message: offsets in errors count from the buffer's
/// start, and a wide load may reach past the message's end.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    buffer: &'a [u8],
    at: u32,
    end: u32,
}

impl<'a> Reader<'a> {
    /// For the message in `range` of `buffer`.
    #[inline(always)]
    pub fn new(buffer: &'a [u8], range: Range<u32>) -> Self {
        Self { buffer, at: range.start, end: range.end }
    }

    #[inline(always)]
    pub fn position(&self) -> u32 {
        self.at
    }

    /// What is left of the message.
    #[inline(always)]
    pub fn rest(&self) -> Range<u32> {
        self.at..self.end
    }

    #[inline(always)]
    pub fn at_end(&self) -> bool {
        self.at >= self.end
    }

    /// The next tag. The caller has seen that the message goes on, and leaves it to
    /// [`Reader::skip`] to refuse the tags that no field can have.
    #[inline(always)]
    pub fn tag(&mut self) -> Result<u32> {
        self.short_varint("a tag")
    }

    /// Skips `tag` if it comes next in its shortest form. A tag of over two bytes is never skipped.
    #[inline(always)]
    pub fn eat_tag(&mut self, tag: u32) -> bool {
        if tag < 0x80 {
            let found = !self.at_end() && chunk(self.buffer, self.at) == Some(&[tag as u8]);
            if found {
                self.at += 1;
            }
            return found;
        }
        let bytes = [tag as u8 | 0x80, (tag >> 7) as u8];
        let found = tag < 1 << 14 && self.at + 2 <= self.end && chunk(self.buffer, self.at) == Some(&bytes);
        if found {
            self.at += 2;
        }
        found
    }

    #[inline(always)]
    pub fn varint<I: Isa>(&mut self, isa: I) -> Result<u64> {
        if let Some(bytes) = chunk(self.buffer, self.at)
            && let Some((value, len)) = isa.leading_varint(bytes)
            && self.at + len <= self.end
        {
            self.at += len;
            return Ok(value);
        }
        self.advance(long_varint(self.buffer, self.at, self.end))
    }

    /// Reads varints to the end, into `values`, which must have room for [`GROUP`](super::GROUP) more. Returns their number.
    #[inline(always)]
    pub fn packed_varints<I: Isa>(&mut self, isa: I, values: &mut [u64]) -> Result<usize> {
        let mut count = 0;
        loop {
            count += spare::overwrite(
                &mut values[count..],
                #[inline(always)]
                |spare| {
                    while self.at < self.end
                        && let Some(bytes) = chunk(self.buffer, self.at)
                        && let Some(len) =
                            read_block(isa, (bytes, (self.end - self.at) as usize), spare, identity)
                    {
                        self.at += len as u32;
                    }
                },
            );
            if self.at_end() {
                return Ok(count);
            }
            values[count] = self.varint(isa)?;
            count += 1;
        }
    }

    /// For values that mostly take one byte, such as a bool or an enum.
    #[inline(always)]
    pub fn small_varint<I: Isa>(&mut self, isa: I) -> Result<u64> {
        match chunk(self.buffer, self.at) {
            Some(&[byte]) if byte < 0x80 && !self.at_end() => {
                self.at += 1;
                Ok(byte.into())
            }
            _ => self.varint(isa),
        }
    }

    #[inline(always)]
    pub fn fixed32(&mut self) -> Result<u32> {
        self.fixed().map(u32::from_le_bytes)
    }

    #[inline(always)]
    pub fn fixed64(&mut self) -> Result<u64> {
        self.fixed().map(u64::from_le_bytes)
    }

    /// Where a length-delimited value lies in the buffer.
    #[inline(always)]
    pub fn delimited(&mut self) -> Result<Range<u32>> {
        let from = self.at;
        let len = self.short_varint("a length")?;
        if u64::from(self.at) + u64::from(len) > u64::from(self.end) {
            return Err(too_long(from, len, self.at, self.end));
        }
        self.at += len;
        Ok(self.at - len..self.at)
    }

    /// As [`Reader::delimited`], for the record of a stream, which must be all that is left.
    #[inline]
    pub fn whole_record(&mut self) -> Result<Range<u32>> {
        match self.delimited()? {
            body if body.end == self.end => Ok(body),
            body => Err(Error::after_record(body.end)),
        }
    }

    /// As [`Reader::delimited`], for valid UTF-8.
    #[inline(always)]
    pub fn string<I: Isa>(&mut self, isa: I) -> Result<Range<u32>> {
        let range = self.delimited()?;
        let text = Window::new(self.buffer, range.clone());
        if text.is_utf8(isa) { Ok(range) } else { Err(Error::not_utf8(range.start, text.bytes())) }
    }

    /// Passes over the value of `tag`, which was read at `tag_at`. Groups may nest `levels` deep.
    pub fn skip(&mut self, tag: u32, tag_at: u32, levels: u32, limits: &Limits) -> Result<()> {
        if tag >> 3 == 0 {
            return Err(Error::malformed(tag_at, "a field has the number 0"));
        }
        match tag & 7 {
            wire::VARINT => self.varint(Baseline).map(drop),
            wire::FIXED64 => self.fixed64().map(drop),
            wire::LENGTH => self.delimited().map(drop),
            wire::FIXED32 => self.fixed32().map(drop),
            wire::START_GROUP => self.group(tag, levels, limits).map(drop).map_err(|error| error.at(tag_at)),
            wire::END_GROUP => {
                Err(Error::malformed(tag_at, format_args!("group {} ends but is not open", tag >> 3)))
            }
            other => Err(Error::malformed(tag_at, format_args!("{other} is not a Protobuf wire type"))),
        }
    }

    /// Passes over the group that `tag` has started, and returns where its content lies.
    pub fn group(&mut self, tag: u32, levels: u32, limits: &Limits) -> Result<Range<u32>> {
        self.group_noting(tag, levels, limits, None)
    }

    /// As [`Reader::group`], for a group that is read later. It notes where the groups inside end.
    pub(crate) fn group_for_now(
        &mut self,
        tag: u32,
        levels: u32,
        limits: &Limits,
        ends: &mut SkippedValues,
    ) -> Result<Range<u32>> {
        let start = self.at;
        let Some(end) = ends.of(start) else { return self.group_noting(tag, levels, limits, Some(ends)) };
        self.at = end;
        self.tag().map(|_| start..end)
    }

    fn group_noting(
        &mut self,
        tag: u32,
        levels: u32,
        limits: &Limits,
        mut ends: Option<&mut SkippedValues>,
    ) -> Result<Range<u32>> {
        let (start, levels) = (self.at, levels.checked_sub(1).ok_or_else(|| limits.too_deep())?);
        loop {
            if self.at_end() {
                return Err(Self::unclosed_group(tag, self.at));
            }
            match (self.at, self.tag()?, &mut ends) {
                (end, inner, _) if inner == tag + 1 => return Ok(start..end),
                (at, inner @ 8.., Some(ends)) if inner & 7 == wire::START_GROUP => {
                    let content =
                        self.group_noting(inner, levels, limits, Some(ends)).map_err(|error| error.at(at))?;
                    ends.note(content.start, content.end);
                }
                (at, inner, _) => self.skip(inner, at, levels, limits)?,
            }
        }
    }

    #[cold]
    pub fn unclosed_group(tag: u32, at: u32) -> Error {
        Error::malformed(at, format_args!("the message is truncated: group {} does not end", tag >> 3))
    }

    #[inline(always)]
    fn fixed<const N: usize>(&mut self) -> Result<[u8; N]> {
        match chunk(self.buffer, self.at) {
            Some(bytes) if self.at + N as u32 <= self.end => {
                self.at += N as u32;
                Ok(*bytes)
            }
            _ => Err(truncated(self.at)),
        }
    }

    /// Reads a tag or a length.
    #[inline(always)]
    fn short_varint(&mut self, what: &'static str) -> Result<u32> {
        match chunk(self.buffer, self.at).and_then(leading_length) {
            Some((value, len)) if self.at + len <= self.end => {
                self.at += len;
                Ok(value)
            }
            _ => self.advance(varint32(self.buffer, self.at, self.end, what)),
        }
    }

    /// The slow paths take and return plain values, so that the reader's address never escapes.
    #[inline(always)]
    fn advance<T>(&mut self, read: Result<(T, u32)>) -> Result<T> {
        let (value, next) = read?;
        self.at = next;
        Ok(value)
    }
}

#[inline(never)]
#[cold]
fn long_varint(buffer: &[u8], at: u32, end: u32) -> Result<(u64, u32)> {
    let rest = buffer.get(at as usize..end as usize).unwrap_or_default();
    // Negative numbers and hashes take nine or ten bytes, and which it is can be hard to predict.
    if let Some((head, &[ninth, tenth, ..])) = rest.split_first_chunk()
        && let head = u64::from_le_bytes(*head)
        && !head & CONTINUES == 0
        && ninth & tenth < 0x80
        && let Some((low, _)) = Baseline.leading_varint(&(head << 1 >> 1).to_le_bytes())
    {
        let high = u64::from(ninth & (tenth << 7 | 0x7f));
        return Ok((low | high << 56, at + 9 + u32::from(ninth >> 7)));
    }
    let mut value = 0;
    for (index, byte) in rest.iter().take(10).enumerate() {
        value |= u64::from(byte & 0x7f) << (7 * index);
        if *byte < 0x80 {
            return Ok((value, at + index as u32 + 1));
        }
    }
    Err(if rest.len() < 10 {
        truncated(at)
    } else {
        Error::malformed(at, "a varint is longer than 10 bytes")
    })
}

#[inline(never)]
#[cold]
fn varint32(buffer: &[u8], at: u32, end: u32, what: &str) -> Result<(u32, u32)> {
    let (value, next) = long_varint(buffer, at, end)?;
    match u32::try_from(value) {
        Ok(value) if next - at <= 5 => Ok((value, next)),
        _ => Err(Error::malformed(at, format_args!("{what} is wider than 32 bits"))),
    }
}

#[cold]
pub(crate) fn truncated(at: u32) -> Error {
    Error::malformed(at, "the message is truncated in the middle of a field")
}

#[cold]
#[inline(never)]
fn too_long(from: u32, len: u32, at: u32, end: u32) -> Error {
    Error::malformed(
        from,
        format_args!("the message is truncated: a value of {len} bytes has only {} left", end - at),
    )
}
