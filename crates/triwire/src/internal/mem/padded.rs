//! Input that is known to be followed by padding.
//!
//! A reader must test for the end of its message anyway. Here that one test also proves that a whole
//! field can be loaded, where a plain slice would take a second.

use core::marker::PhantomData;

use crate::internal::mem::window::{PADDING, Window};

/// Invariant: `len + PADDING` bytes from `start` are borrowed for `'a`.
#[derive(Clone, Copy)]
pub struct Padded<'a> {
    start: *const u8,
    len: usize,
    bytes: PhantomData<&'a [u8]>,
}

impl<'a> Padded<'a> {
    /// Takes all of `buffer` but its last [`PADDING`] bytes, which serve as the padding.
    #[inline(always)]
    pub fn new(buffer: &'a [u8]) -> Self {
        let len = buffer.len().checked_sub(PADDING).expect("the buffer is padded");
        Self { start: buffer.as_ptr(), len, bytes: PhantomData }
    }

    /// The position of its end.
    #[inline(always)]
    pub fn end(self) -> usize {
        self.len
    }

    /// Returns the part that ends at `end`, or `None` if this one ends sooner. Positions stay the same.
    #[inline(always)]
    pub fn before(self, end: usize) -> Option<Self> {
        (end <= self.len).then_some(Self { len: end, ..self })
    }

    /// The bytes from `at`, if that is before the end. They may reach past it.
    #[inline(always)]
    pub fn ahead(self, at: usize) -> Option<&'a [u8; PADDING]> {
        // SAFETY: `at < len`, so the array ends within the borrowed bytes.
        (at < self.len).then(|| unsafe { &*self.start.add(at).cast() })
    }

    /// `len` bytes at `start`, if they end within it.
    #[inline(always)]
    pub fn window(self, start: u32, len: u32) -> Option<Window<'a>> {
        if u64::from(start) + u64::from(len) > self.len as u64 {
            return None;
        }
        // SAFETY: they end at or before `len`, and so the slice ends within the borrowed bytes.
        let all =
            unsafe { core::slice::from_raw_parts(self.start.add(start as usize), len as usize + PADDING) };
        Some(Window::first(all, len as usize))
    }
}
