//! Input that has no padding, and is not copied to get any.
//!
//! Only its last block is. A load from that near the end comes from the copy, which has zeros after
//! it, so no field needs a slow path for lying there.

use alloc::string::String;
use alloc::vec::Vec;
use core::hint::select_unpredictable;
use core::marker::PhantomData;

use crate::simd::{BLOCK, Cpu, Isa, pad};
use crate::window::{Window, low_bits};
use crate::{Error, Result, dispatch};

/// Where an [`Input`] keeps its last block.
pub type Tail = [[u8; BLOCK]; 2];

/// Invariant: a [`Tail`] is borrowed at `tail + tail_start`, and starts with the bytes from `tail_start`,
/// of which there are at most a block.
pub struct Input<'a, 't> {
    bytes: &'a [u8],
    tail_start: usize,
    tail: *const u8,
    borrowed: PhantomData<&'t Tail>,
}

/// The input up to some end. Positions count from the start of the whole.
///
/// Invariant: `end` is within the input.
#[derive(Clone, Copy)]
pub struct Part<'a, 'i> {
    input: &'i Input<'a, 'i>,
    end: usize,
}

/// Valid UTF-8, and a block that starts with as much of it as fits.
#[derive(Clone, Copy)]
pub struct Text<'a, 'b> {
    text: &'a str,
    head: &'b [u8; BLOCK],
}

impl<'a, 't> Input<'a, 't> {
    #[inline(always)]
    pub fn new(bytes: &'a [u8], tail: &'t mut Tail) -> Self {
        tail[0] = match bytes.last_chunk() {
            Some(last) => *last,
            None => pad(bytes),
        };
        let tail_start = bytes.len().saturating_sub(BLOCK);
        Self {
            bytes,
            tail_start,
            tail: tail.as_ptr().cast::<u8>().wrapping_sub(tail_start),
            borrowed: PhantomData,
        }
    }

    #[inline(always)]
    pub fn whole(&self) -> Part<'a, '_> {
        Part { input: self, end: self.bytes.len() }
    }
}

impl<'a, 'i> Part<'a, 'i> {
    #[inline(always)]
    pub fn end(self) -> usize {
        self.end
    }

    /// The whole input.
    #[inline(always)]
    pub fn buffer(self) -> &'a [u8] {
        self.input.bytes
    }

    /// The part before `end`, if it reaches that far.
    #[inline(always)]
    pub fn before(self, end: usize) -> Option<Self> {
        (end <= self.end).then_some(Self { end, ..self })
    }

    /// The block at `at`, if that is before the end. It may reach past it.
    #[inline(always)]
    pub fn ahead(self, at: usize) -> Option<&'i [u8; BLOCK]> {
        // SAFETY: `at` is within the input.
        (at < self.end).then(|| unsafe { self.block(at) })
    }

    /// # Safety
    /// `at` must be at most the length of the input.
    #[inline(always)]
    unsafe fn block(self, at: usize) -> &'i [u8; BLOCK] {
        let base =
            select_unpredictable(at < self.input.tail_start, self.input.bytes.as_ptr(), self.input.tail);
        // SAFETY: a whole block of the input follows a position before `tail_start`. Any other is at
        // most a block into the tail, which has two.
        unsafe { &*base.wrapping_add(at).cast() }
    }

    /// The `len` bytes at `start`, if they end within the part, and the block that starts with them.
    #[inline(always)]
    pub fn bytes(self, start: usize, len: usize) -> Option<(&'a [u8], &'i [u8; BLOCK])> {
        let end = start.checked_add(len).filter(|&end| end <= self.end)?;
        // SAFETY: the range is within the input.
        Some(unsafe { (self.input.bytes.get_unchecked(start..end), self.block(start)) })
    }

    /// The `len` bytes at `start`, if they are within the part, shorter than a block and ASCII.
    #[inline(always)]
    pub fn short_ascii<I: Isa>(self, isa: I, start: usize, len: usize) -> Option<Text<'a, 'i>> {
        let (bytes, head) = self.bytes(start, len).filter(|_| len < BLOCK)?;
        if isa.high_bits(isa.load(head)) & low_bits(len) != 0 {
            return None;
        }
        // SAFETY: `head` starts with the bytes, and they are ASCII.
        Some(Text { text: unsafe { str::from_utf8_unchecked(bytes) }, head })
    }

    /// The `len` bytes at `start`, if they are within the part and valid UTF-8.
    #[inline(always)]
    pub fn text<I: Isa>(self, isa: I, start: usize, len: usize) -> Option<Text<'a, 'i>> {
        let (bytes, head) = self.bytes(start, len)?;
        // SAFETY: `head` starts with the bytes.
        unsafe { Text::check(isa, bytes, head) }
    }
}

impl<'a, 'b> Text<'a, 'b> {
    /// # Safety
    /// `head` must start with as many of `bytes` as fit.
    #[inline(always)]
    unsafe fn check<I: Isa>(isa: I, bytes: &'a [u8], head: &'b [u8; BLOCK]) -> Option<Self> {
        let is_valid = match bytes.last_chunk() {
            None => Window::first(head, bytes.len()).is_utf8(isa),
            Some(last)
                if bytes.len() <= 2 * BLOCK
                    && isa.high_bits(isa.load(head)) | isa.high_bits(isa.load(last)) == 0 =>
            {
                true
            }
            Some(_) => isa.is_utf8(bytes.into()),
        };
        // SAFETY: they have just been found valid.
        is_valid.then(|| Self { text: unsafe { str::from_utf8_unchecked(bytes) }, head })
    }

    #[inline(always)]
    pub fn as_str(self) -> &'a str {
        self.text
    }

    #[inline(always)]
    pub fn head(self) -> &'b [u8; BLOCK] {
        self.head
    }
}

impl<'a> Text<'a, 'a> {
    /// The first `len` of `padded`, if they are valid UTF-8 and `padded` holds a block.
    #[inline(always)]
    pub fn at_start<I: Isa>(isa: I, padded: &'a [u8], len: usize) -> Option<Self> {
        // SAFETY: both start at the same place.
        unsafe { Self::check(isa, padded.get(..len)?, padded.first_chunk()?) }
    }

    /// The content of the JSON string that `head` starts within, if it ends there and is plain ASCII.
    #[inline(always)]
    pub fn until_quote<I: Isa>(isa: I, head: &'a [u8; BLOCK]) -> Option<Self> {
        let block = isa.load(head);
        let len = (isa.json_specials(block) | isa.high_bits(block)).trailing_zeros() as usize;
        // SAFETY: no byte before `len` has its high bit set.
        (head.get(len) == Some(&b'"'))
            .then(|| Self { text: unsafe { str::from_utf8_unchecked(&head[..len]) }, head })
    }
}

/// As `String::from_utf8`, with the widest kernel.
pub fn into_string(text: Vec<u8>) -> Result<String> {
    if !dispatch!(padded Cpu::detect(), |isa| isa.is_utf8(text.as_slice().into())) {
        return Err(Error::not_utf8(0, &text));
    }
    // SAFETY: it has just been found valid.
    Ok(unsafe { String::from_utf8_unchecked(text) })
}
