//! Reads input that has no padding, without copying all of it.
//!
//! Only the last few bytes are copied, into a [`Tail`] that has zeros after them. A load near the end of the input
//! reads from that copy, so no field needs a slow path for lying there.

use alloc::string::String;
use alloc::vec::Vec;
use core::hint::{assert_unchecked, select_unpredictable};
use core::marker::PhantomData;

use crate::internal::mem::window::{Window, low_bits};
use crate::internal::simd::{BLOCK, Cpu, Isa, pad};
use crate::{Error, Result, dispatch};

/// This many bytes can be loaded from any position. That is enough for a tag, a length and a block.
pub const AHEAD: usize = 48;

/// A position past the end of any input, and far from overflowing.
pub const BEYOND: usize = 3 << 30;

/// Where an [`Input`] keeps its last bytes.
pub type Tail = [[u8; AHEAD]; 2];

/// Invariant: a [`Tail`] is borrowed at `tail + tail_start`, and starts with the bytes from `tail_start`,
/// of which there are at most [`AHEAD`]. The input is under 2 GiB.
pub struct Input<'a, 't> {
    bytes: &'a [u8],
    start: *const u8,
    tail_start: usize,
    tail: *const u8,
    borrowed: PhantomData<&'t Tail>,
}

/// The input up to the end of one message. Positions count from the start of the whole input.
///
/// Invariant: `end` is within the input.
#[derive(Clone, Copy)]
pub struct Part<'a, 'i> {
    input: &'i Input<'a, 'i>,
    end: usize,
}

/// A position in a [`Part`], with the next `N` bytes at hand.
///
/// Invariant: if `at` is before the part's end, `bytes` start with the input from there, as far as that
/// goes. `at` is small enough that no sum wraps.
#[derive(Clone, Copy)]
pub struct Spot<'a, 'i, const N: usize> {
    part: Part<'a, 'i>,
    at: usize,
    bytes: &'i [u8; N],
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
        assert!(bytes.len() <= i32::MAX as usize);
        let tail_start = bytes.len().saturating_sub(AHEAD);
        match (bytes.last_chunk(), bytes.len()) {
            (Some(last), _) => tail[0] = *last,
            // Three moves that may overlap need no branch on the length.
            (None, len @ 16..) => {
                for at in [0, 16.min(len - 16), len - 16] {
                    // SAFETY: the tail has more than `len` bytes, and each move ends within those.
                    unsafe {
                        tail.as_mut_ptr()
                            .cast::<u8>()
                            .add(at)
                            .copy_from_nonoverlapping(bytes.as_ptr().add(at), 16)
                    };
                }
            }
            _ => tail[0][..BLOCK].copy_from_slice(&pad(bytes)),
        }
        Self {
            bytes,
            start: bytes.as_ptr(),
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
        // SAFETY: by the invariants. Knowing it, the compiler drops the checks from sums of positions.
        unsafe { assert_unchecked(self.end <= i32::MAX as usize) };
        self.end
    }

    /// The whole input.
    #[inline(always)]
    pub fn buffer(self) -> &'a [u8] {
        self.input.bytes
    }

    /// Returns the part that ends at `end`, or `None` if this part ends sooner.
    #[inline(always)]
    pub fn before(self, end: usize) -> Option<Self> {
        (end <= self.end).then_some(Self { end, ..self })
    }

    /// The bytes at `at`, if that is before the end. They may reach past it.
    #[inline(always)]
    pub fn ahead(self, at: usize) -> Option<Spot<'a, 'i, AHEAD>> {
        // SAFETY: `at` is within the input.
        (at < self.end()).then(|| Spot { part: self, at, bytes: unsafe { self.load(at) } })
    }

    /// Returns a spot at the end of the part, whose bytes are all zeros.
    #[inline(always)]
    pub fn at_end<const N: usize>(self) -> Spot<'a, 'i, N> {
        Spot { part: self, at: self.end, bytes: &[0; N] }
    }

    /// # Safety
    /// `at` must be at most the length of the input.
    #[inline(always)]
    unsafe fn load(self, at: usize) -> &'i [u8; AHEAD] {
        // SAFETY: `AHEAD` bytes of the input follow a position before `tail_start`. Any other is at most
        // that far into the tail, which has twice as many. Volatile loads keep the compiler from giving
        // these three registers for good, which costs more than loading them.
        unsafe {
            let (tail_start, tail, bytes) =
                (&raw const self.input.tail_start, &raw const self.input.tail, &raw const self.input.start);
            let start = select_unpredictable(
                at < tail_start.read_volatile(),
                bytes.read_volatile(),
                tail.read_volatile(),
            )
            .wrapping_add(at);
            assert_unchecked(!start.is_null());
            &*start.cast()
        }
    }

    /// The `len` bytes at `start`, if they end within the part.
    #[inline(always)]
    fn bytes(self, start: usize, len: usize) -> Option<&'a [u8]> {
        let end = start.checked_add(len).filter(|&end| end <= self.end())?;
        // SAFETY: the range is within the input.
        Some(unsafe { self.input.bytes.get_unchecked(start..end) })
    }

    /// The `len` bytes at `start`, if they are within the part and valid UTF-8.
    #[inline(always)]
    pub fn text<I: Isa>(self, isa: I, start: usize, len: usize) -> Option<Text<'a, 'i>> {
        // SAFETY: once the bytes are found, `start` is within the input, and the block starts with them.
        unsafe { Text::check(isa, self.bytes(start, len)?, self.load(start).first_chunk()?) }
    }
}

impl<'a, 'i, const N: usize> Spot<'a, 'i, N> {
    #[inline(always)]
    pub fn part(self) -> Part<'a, 'i> {
        self.part
    }

    #[inline(always)]
    pub fn at(self) -> usize {
        self.at
    }

    /// The first `M` bytes. They may reach past the end.
    #[inline(always)]
    pub fn first<const M: usize>(self) -> &'i [u8; M] {
        self.bytes.first_chunk().expect("so many are at hand")
    }

    /// The spot `count` bytes on.
    #[inline(always)]
    pub fn skip<const M: usize>(self, count: usize) -> Spot<'a, 'i, M> {
        let bytes = self.bytes[count..].first_chunk().expect("so many are at hand");
        Spot { part: self.part, at: self.at + count, bytes }
    }

    /// The first `len` bytes, if they are within the part, shorter than a block and ASCII.
    #[inline(always)]
    pub fn short_ascii<I: Isa>(self, isa: I, len: usize) -> Option<Text<'a, 'i>> {
        let ascii = (isa.high_bits(isa.load(self.first())) | 1 << (BLOCK - 1)).trailing_zeros();
        if len > ascii as usize || self.at + len > self.part.end() {
            return None;
        }
        // SAFETY: they are within the input, and valid.
        let text =
            unsafe { str::from_utf8_unchecked(self.part.input.bytes.get_unchecked(self.at..self.at + len)) };
        Some(Text { text, head: self.first() })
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

    /// The content of the JSON string that `head` starts within, if it ends there, has no escape and is UTF-8.
    #[inline(always)]
    pub fn until_quote<I: Isa>(isa: I, head: &'a [u8; BLOCK]) -> Option<Self> {
        let block = isa.load(head);
        // The next field waits for this length, and a search for the quote alone gives it sooner.
        let len = isa.equal(block, isa.load(&[b'"'; BLOCK])).trailing_zeros() as usize;
        if len == BLOCK
            || isa.json_specials(block) & low_bits(len) != 0
            || isa.high_bits(block) & low_bits(len) != 0 && !isa.is_short_utf8(block, len)
        {
            return None;
        }
        // SAFETY: they have just been found valid.
        Some(Self { text: unsafe { str::from_utf8_unchecked(&head[..len]) }, head })
    }

    /// As [`Text::until_quote`], for a string of any length. The search for its end also finds out whether it is ASCII.
    #[inline(always)]
    pub fn until_far_quote<I: Isa>(isa: I, bytes: &'a [u8]) -> Option<Self> {
        let (mut len, mut high) = (0, 0);
        loop {
            let pair = bytes.get(len..)?.first_chunk::<{ 2 * BLOCK }>()?.as_chunks().0;
            let (first, second) = (isa.load(&pair[0]), isa.load(&pair[1]));
            let specials =
                u64::from(isa.json_specials(first)) | u64::from(isa.json_specials(second)) << BLOCK;
            let high_bits = u64::from(isa.high_bits(first)) | u64::from(isa.high_bits(second)) << BLOCK;
            high |= high_bits & !specials & specials.wrapping_sub(1);
            len += specials.trailing_zeros() as usize;
            if specials != 0 {
                break;
            }
        }
        if bytes.get(len) != Some(&b'"') || high != 0 && !isa.is_utf8(Window::first(bytes, len)) {
            return None;
        }
        // SAFETY: they have just been found valid.
        Some(Self { text: unsafe { str::from_utf8_unchecked(&bytes[..len]) }, head: bytes.first_chunk()? })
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
