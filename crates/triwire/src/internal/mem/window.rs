//! Bytes together with what follows them, so that a short string takes one wide load.

use core::ops::Range;

use crate::internal::simd::{BLOCK, Isa};

/// Input that is followed by this many bytes can always take the quickest paths.
pub const PADDING: usize = 2 * BLOCK;

/// The first `len` bytes of a slice. Kernels may load the rest, but it never affects a result.
#[derive(Clone, Copy)]
pub struct Window<'a> {
    all: &'a [u8],
    len: usize,
}

impl<'a> Window<'a> {
    /// `range` of `buffer`, which must hold it.
    #[inline(always)]
    pub fn new(buffer: &'a [u8], range: Range<u32>) -> Self {
        Self { all: &buffer[range.start as usize..], len: range.end.wrapping_sub(range.start) as usize }
    }

    /// A window on the first `len` bytes of `all`.
    #[inline(always)]
    pub(crate) fn first(all: &'a [u8], len: usize) -> Self {
        Self { all, len }
    }

    /// A window on the `len` bytes at `start`, if [`PADDING`] more bytes follow them. This lets the compiler drop the
    /// bounds checks from later uses of the window.
    #[inline(always)]
    pub fn padded(buffer: &'a [u8], start: u32, len: u32) -> Option<Self> {
        let (start, len) = (start as usize, len as usize);
        Some(Self { all: buffer.get(start..start.checked_add(len)?.checked_add(PADDING)?)?, len })
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    #[inline(always)]
    pub fn bytes(self) -> &'a [u8] {
        &self.all[..self.len]
    }

    #[inline(always)]
    pub fn skip(self, count: usize) -> Self {
        Self { all: &self.all[count..], len: self.len - count }
    }

    /// The first block. What it holds past the window's end is unspecified.
    #[inline(always)]
    pub fn head<I: Isa>(self, isa: I) -> I::Block {
        match self.all.first_chunk::<BLOCK>() {
            Some(block) => isa.load(block),
            None => isa.load_short(self.all),
        }
    }

    /// Whether the bytes are valid UTF-8.
    #[inline(always)]
    pub fn is_utf8<I: Isa>(self, isa: I) -> bool {
        if self.len < BLOCK {
            let head = self.head(isa);
            return isa.high_bits(head) & low_bits(self.len) == 0 || isa.is_short_utf8(head, self.len);
        }
        if let Some((first, second)) = self.all.split_first_chunk::<BLOCK>()
            && let Some(second) = second.first_chunk::<BLOCK>()
            && self.len < 2 * BLOCK
            && isa.high_bits(isa.load(first)) | isa.high_bits(isa.load(second)) & low_bits(self.len - BLOCK)
                == 0
        {
            return true;
        }
        isa.is_utf8(self)
    }
}

impl<'a> From<&'a [u8]> for Window<'a> {
    #[inline(always)]
    fn from(bytes: &'a [u8]) -> Self {
        Self { all: bytes, len: bytes.len() }
    }
}

impl<'a> From<&'a str> for Window<'a> {
    #[inline(always)]
    fn from(text: &'a str) -> Self {
        text.as_bytes().into()
    }
}

/// A mask of the first `count` bytes of a block, for `count` up to [`BLOCK`].
#[inline(always)]
pub const fn low_bits(count: usize) -> u32 {
    ((1u64 << count) - 1) as u32
}

/// The `N` bytes at `at`. Positions are 32 bits wide, so on 64-bit targets this is one comparison.
#[inline(always)]
pub fn chunk<const N: usize>(bytes: &[u8], at: u32) -> Option<&[u8; N]> {
    bytes.get(at as usize..(at as usize).checked_add(N)?)?.first_chunk()
}
