//! Finds tables, fields and vectors in place, checking the bounds of each step.
//!
//! Tables, vectors and strings must lie on four bytes and vtables on two, as every writer puts them.
//! Wider values may lie anywhere: cutting a size prefix off, or adding one, moves them by four.

use core::ops::Range;

use crate::window::chunk;
use crate::{Error, Result};

/// A FlatBuffer in the first `len` bytes of `buffer`. Wide loads may reach into the rest.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    buffer: &'a [u8],
    len: u32,
}

/// A table whose vtable lies within the buffer.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    pub at: u32,
    slots: &'a [[u8; 2]],
}

/// A vector whose elements lie within the buffer.
#[derive(Clone, Copy)]
pub struct Vector {
    pub start: u32,
    pub len: u32,
}

impl<'a> Reader<'a> {
    /// `len` is below 2 GiB, so adding an offset to a position cannot overflow.
    #[inline(always)]
    pub fn new(buffer: &'a [u8], len: u32) -> Self {
        assert!(len <= i32::MAX as u32);
        Self { buffer, len }
    }

    #[inline(always)]
    pub fn buffer(&self) -> &'a [u8] {
        self.buffer
    }

    #[inline(always)]
    pub fn bytes<const N: usize>(&self, at: u32) -> Result<[u8; N]> {
        match chunk(self.buffer, at) {
            Some(bytes) if u64::from(at) + N as u64 <= self.len.into() => Ok(*bytes),
            _ => Err(self.outside(at, "a value")),
        }
    }

    /// The scalar of `size` bytes at `at`, in the low bytes of a word whose others are unspecified.
    #[inline(always)]
    pub fn word(&self, at: u32, size: u32) -> Result<u64> {
        let range = self.range(at, size.into(), "a value")?;
        Ok(u64::from_le_bytes(
            chunk(self.buffer, at).copied().unwrap_or_else(|| last_word(self.buffer, range)),
        ))
    }

    #[inline(always)]
    pub fn range(&self, at: u32, size: u64, what: &'static str) -> Result<Range<u32>> {
        if u64::from(at) + size <= self.len.into() {
            Ok(at..at + size as u32)
        } else {
            Err(self.outside(at, what))
        }
    }

    /// Where the offset that is stored at `at` points.
    #[inline(always)]
    pub fn follow(&self, at: u32) -> Result<u32> {
        self.target(at, u32::from_le_bytes(self.bytes(at)?).into())
    }

    /// As [`Reader::follow`], for `offset64` and `vector64`.
    pub fn follow64(&self, at: u32) -> Result<u32> {
        self.target(at, u64::from_le_bytes(self.bytes(at)?))
    }

    #[inline(always)]
    fn target(&self, at: u32, offset: u64) -> Result<u32> {
        if offset.wrapping_sub(1) < self.len.into() {
            Ok(at + offset as u32)
        } else {
            Err(self.bad_offset(at, offset))
        }
    }

    #[inline(always)]
    pub fn table(&self, at: u32) -> Result<Table<'a>> {
        let back = i32::from_le_bytes(self.header(at, "a table")?);
        let vtable = (i64::from(at) - i64::from(back)) as u64;
        if vtable.is_multiple_of(2) && vtable < self.len.into() {
            let vtable = vtable as u32;
            let size = u32::from(chunk(self.buffer, vtable).map_or(0, |size| u16::from_le_bytes(*size)));
            if size % 2 == 0
                && vtable + size <= self.len
                && let Some(slots) = self.buffer.get(vtable as usize + 4..vtable as usize + size as usize)
            {
                return Ok(Table { at, slots: slots.as_chunks().0 });
            }
        }
        Err(Error::malformed(
            at,
            "the table's vtable is damaged, or lies outside a buffer that may be truncated",
        ))
    }

    /// The vector at `at`, whose elements have `size` bytes.
    #[inline(always)]
    pub fn vector(&self, at: u32, size: u32) -> Result<Vector> {
        let len = u32::from_le_bytes(self.header(at, "a vector")?);
        self.range(at, 4 + u64::from(len) * u64::from(size), "a vector")?;
        Ok(Vector { start: at + 4, len })
    }

    /// As [`Reader::vector`], for `vector64`.
    pub fn vector64(&self, at: u32, size: u32) -> Result<Vector> {
        let len = u32::try_from(u64::from_le_bytes(self.header(at, "a vector")?)).unwrap_or(u32::MAX);
        self.range(at, 8 + u64::from(len) * u64::from(size), "a vector")?;
        Ok(Vector { start: at + 8, len })
    }

    /// The bytes of the string at `at`, which are followed by a NUL but may not be UTF-8.
    #[inline(always)]
    pub fn string(&self, at: u32) -> Result<Range<u32>> {
        let len = u32::from_le_bytes(self.header(at, "a string")?);
        let end = self.range(at, 5 + u64::from(len), "a string")?.end - 1;
        match chunk(self.buffer, end) {
            Some([0]) => Ok(at + 4..end),
            _ => Err(Error::malformed(end, "a string does not end in a NUL")),
        }
    }

    #[inline(always)]
    fn header<const N: usize>(&self, at: u32, what: &'static str) -> Result<[u8; N]> {
        match chunk(self.buffer, at) {
            Some(bytes) if at.is_multiple_of(4) && u64::from(at) + N as u64 <= self.len.into() => Ok(*bytes),
            _ => Err(bad_header(at, self.len, what)),
        }
    }

    #[inline(always)]
    fn outside(&self, at: u32, what: &'static str) -> Error {
        outside(at, self.len, what)
    }

    #[inline(always)]
    fn bad_offset(&self, at: u32, offset: u64) -> Error {
        if offset == 0 { Error::malformed(at, "an offset is 0") } else { outside(at, self.len, "an offset") }
    }
}

impl Table<'_> {
    /// Where the field in `slot` is stored, if it is. The position is not checked yet.
    #[inline(always)]
    pub fn field(&self, slot: usize) -> Option<u32> {
        let offset = u16::from_le_bytes(*self.slots.get(slot)?);
        (offset != 0).then(|| self.at + u32::from(offset))
    }

    /// How many slots the vtable has.
    #[inline(always)]
    pub fn slots(&self) -> usize {
        self.slots.len()
    }
}

impl Vector {
    /// Where each element of `size` bytes lies.
    #[inline(always)]
    pub fn positions(self, size: u32) -> impl Iterator<Item = u32> {
        (0..self.len).map(move |index| self.start + index * size)
    }
}

#[cold]
fn last_word(buffer: &[u8], range: Range<u32>) -> [u8; 8] {
    let mut word = [0; 8];
    word[..range.len()].copy_from_slice(&buffer[range.start as usize..range.end as usize]);
    word
}

#[cold]
#[inline(never)]
fn bad_header(at: u32, len: u32, what: &str) -> Error {
    match at % 4 {
        0 => outside(at, len, what),
        _ => Error::malformed(at, format_args!("{what} is not aligned to 4 bytes")),
    }
}

#[cold]
#[inline(never)]
fn outside(at: u32, len: u32, what: &str) -> Error {
    Error::malformed(
        at,
        format_args!("{what} reaches past the end of the {len} bytes: the buffer is truncated or damaged"),
    )
}
