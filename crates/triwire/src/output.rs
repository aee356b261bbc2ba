//! The end of a `Vec`, written with fixed-width stores.
//!
//! A writer stores a whole word or block and keeps only its first bytes, which spares it a call to
//! `memcpy` and a branch on the length. The rest lands in the vector's spare capacity.

use alloc::vec::Vec;

use crate::simd::{BLOCK, Isa};
use crate::window::Window;

/// The widest single store.
const SLACK: usize = 64;

/// Appends to a vector, which stays as it was unless [`Output::commit`] is called.
///
/// Invariant: `start` is the end of `vec`'s elements, the `len` bytes from there are initialised
/// and within its capacity, and so are `room + SLACK` bytes within its capacity.
pub struct Output<'a> {
    start: *mut u8,
    len: usize,
    room: usize,
    /// At most `len`.
    committed: usize,
    vec: &'a mut Vec<u8>,
}

impl<'a> Output<'a> {
    #[inline(always)]
    pub fn new(vec: &'a mut Vec<u8>) -> Self {
        vec.reserve(SLACK);
        let spare = vec.spare_capacity_mut();
        Self { start: spare.as_mut_ptr().cast(), len: 0, room: spare.len() - SLACK, committed: 0, vec }
    }

    /// Lets what was written so far become part of the vector when this is dropped.
    #[inline(always)]
    pub fn commit(&mut self) {
        self.committed = self.len;
    }

    /// How much was written here, not counting what the vector held before.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline(always)]
    pub fn written(&mut self) -> &mut [u8] {
        // SAFETY: the bytes are initialised by the invariant, and `self` borrows the vector.
        unsafe { core::slice::from_raw_parts_mut(self.start, self.len) }
    }

    /// Overwrites bytes that were written before.
    #[inline(always)]
    pub fn patch<const N: usize>(&mut self, at: usize, bytes: [u8; N]) {
        self.written()[at..at + N].copy_from_slice(&bytes);
    }

    /// Appends the first `keep` of `bytes`.
    #[inline(always)]
    pub fn put_first<const N: usize>(&mut self, bytes: [u8; N], keep: usize) {
        const { assert!(N <= SLACK) };
        assert!(keep <= N);
        if self.len > self.room {
            self.grow(0);
        }
        // SAFETY: `len <= room`, so `SLACK` bytes from `len` are within the capacity.
        unsafe { self.start.add(self.len).cast::<[u8; N]>().write(bytes) };
        self.len += keep;
    }

    #[inline(always)]
    pub fn put<const N: usize>(&mut self, bytes: [u8; N]) {
        self.put_first(bytes, N);
    }

    #[inline(always)]
    pub fn put_byte(&mut self, byte: u8) {
        self.put([byte]);
    }

    #[inline(always)]
    pub fn put_window<I: Isa>(&mut self, isa: I, bytes: Window<'_>) {
        if bytes.len() <= BLOCK {
            self.put_first(isa.to_bytes(bytes.head(isa)), bytes.len());
        } else if bytes.len() <= 2 * BLOCK {
            self.put(isa.to_bytes(bytes.head(isa)));
            self.put_first(isa.to_bytes(bytes.skip(BLOCK).head(isa)), bytes.len() - BLOCK);
        } else {
            self.put_slice(bytes.bytes());
        }
    }

    #[inline]
    pub fn put_slice(&mut self, bytes: &[u8]) {
        let at = self.claim(bytes.len());
        // SAFETY: `claim` gave room for them, which `bytes` cannot borrow while `self` does.
        unsafe { at.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) }
    }

    /// Appends `N` bytes for each item, with one check of the capacity.
    #[inline(always)]
    pub fn put_each<T, const N: usize>(&mut self, items: &[T], bytes: impl Fn(&T) -> [u8; N]) {
        let size = items.len().checked_mul(N).expect("capacity overflow");
        self.reserve(size);
        for (index, item) in items.iter().enumerate() {
            // SAFETY: `size` bytes from `len` are within the capacity.
            unsafe { self.start.add(self.len).cast::<[u8; N]>().add(index).write(bytes(item)) }
        }
        self.len += size;
    }

    /// Appends `count` zeros and lends them out.
    #[inline]
    pub fn put_zeros(&mut self, count: usize) -> &mut [u8] {
        let at = self.claim(count);
        // SAFETY: `claim` gave room for them, and they are initialised before they are lent.
        unsafe {
            at.write_bytes(0, count);
            core::slice::from_raw_parts_mut(at, count)
        }
    }

    /// Counts `count` more bytes as written, which the caller must at once make true.
    #[inline(always)]
    fn claim(&mut self, count: usize) -> *mut u8 {
        self.reserve(count);
        self.len += count;
        self.start.wrapping_add(self.len - count)
    }

    #[inline(always)]
    fn reserve(&mut self, count: usize) {
        if count > self.room + SLACK - self.len {
            self.grow(count);
        }
    }

    /// Afterwards `len + count <= room`.
    #[cold]
    #[inline(never)]
    fn grow(&mut self, count: usize) {
        // `len` is not part of the vector's length, but a vector that grows keeps only that much.
        struct Restore<'a>(&'a mut Vec<u8>, usize);
        impl Drop for Restore<'_> {
            fn drop(&mut self) {
                self.0.truncate(self.1);
            }
        }
        let before = self.vec.len();
        let vec = Restore(self.vec, before);
        // SAFETY: by the invariant, that many bytes after the elements are initialised.
        unsafe { vec.0.set_len(before + self.len) };
        vec.0.reserve(count.saturating_add(SLACK));
        drop(vec);
        let spare = self.vec.spare_capacity_mut();
        (self.start, self.room) = (spare.as_mut_ptr().cast(), spare.len() - SLACK);
    }
}

impl Drop for Output<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: by the invariant, that many bytes after the elements are initialised.
        unsafe { self.vec.set_len(self.vec.len() + self.committed) }
    }
}

impl core::fmt::Write for Output<'_> {
    fn write_str(&mut self, text: &str) -> core::fmt::Result {
        self.put_slice(text.as_bytes());
        Ok(())
    }
}
