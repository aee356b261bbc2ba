//! The end of a `Vec`, written with fixed-width stores.
//!
//! A writer stores a whole word or block and keeps only its first bytes, which spares it a call to
//! `memcpy` and a branch on the length. The rest lands in the vector's spare capacity.

use alloc::vec::Vec;
use core::mem::MaybeUninit;

use crate::internal::mem::growth;
use crate::internal::mem::window::{PADDING, Window};
use crate::internal::simd::{BLOCK, Isa, prefetch_pages_after};

/// One check of the capacity makes room for this many bytes.
const ROOM: usize = 160;

/// No slice or vector has so many bytes, so a length can be added to it without overflow.
const TOO_LONG: usize = isize::MAX as usize + 1;

/// Appends to a vector, which stays as it was unless [`Output::commit`] is called.
///
/// Invariant: `start` lies `before` bytes into `vec`, and the `len` bytes from there are initialised.
/// They are within its capacity, which ends `limit + ROOM` bytes after `start`.
///
/// Only `room_by_call` lets the address of this struct escape. Everywhere else, the compiler can keep its fields in
/// registers.
pub struct Output<'a> {
    start: *mut u8,
    len: usize,
    limit: usize,
    before: usize,
    vec: &'a mut Vec<u8>,
}

/// `ROOM` bytes at the end of an [`Output`], for the few stores that make up a field. Once these
/// are inlined, the compiler proves that they fit and drops their checks.
///
/// Invariant: the first `used` of the bytes at `start` are initialised.
#[must_use = "what is written counts only once `done` is called"]
pub struct Room<'o, 'a> {
    start: *mut u8,
    /// The length of the output, which ends at `start`.
    position: usize,
    used: usize,
    out: &'o mut Output<'a>,
}

/// Zeros at the end of an [`Output`], to be written in any order.
#[must_use = "what is written counts only once `keep` is called"]
pub struct Zeros<'o> {
    pub bytes: &'o mut [u8],
    /// How many zeros were lent out.
    count: usize,
    start: usize,
    len: &'o mut usize,
}

/// How [`Output::fill_each`] writes a `T`.
pub(crate) trait Filler<T> {
    const SIZE: usize;

    fn fill(item: &T, zeros: &mut [u8]);
}

impl Zeros<'_> {
    /// Appends the first `count`.
    #[inline(always)]
    pub fn keep(self, count: usize) {
        assert!(count <= self.count);
        *self.len = self.start + count;
    }
}

impl<'a> Output<'a> {
    #[inline(always)]
    pub fn new(vec: &'a mut Vec<u8>) -> Self {
        reserve(vec, ROOM);
        let before = vec.len();
        let (start, limit) = bounds(vec, before);
        Self { start, len: 0, limit, before, vec }
    }

    /// Makes what was written so far part of the vector.
    #[inline(always)]
    pub fn commit(&mut self) {
        // SAFETY: by the invariant, that many bytes are initialised.
        unsafe { self.vec.set_len(self.before + self.len) }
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
    fn end(&self) -> *mut u8 {
        // SAFETY: by the invariant, it is within the vector.
        unsafe { self.start.add(self.len) }
    }

    #[inline(always)]
    pub fn written(&mut self) -> &mut [u8] {
        // SAFETY: the bytes are initialised by the invariant, and `self` borrows the vector.
        unsafe { core::slice::from_raw_parts_mut(self.start, self.len) }
    }

    /// Keeps no more than the first `len` bytes.
    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// Overwrites bytes that were written before.
    #[inline(always)]
    pub fn patch<const N: usize>(&mut self, at: usize, bytes: [u8; N]) {
        debug_assert!(at + N <= self.len);
        // This one comparison is enough for memory safety.
        if N > ROOM || at > self.limit {
            return patch_near_end(self.written(), at, bytes);
        }
        // SAFETY: the capacity ends `ROOM` bytes after `limit`.
        unsafe { self.start.add(at).cast::<[u8; N]>().write(bytes) }
    }

    #[inline(always)]
    pub fn room(&mut self) -> Room<'_, 'a> {
        if self.len > self.limit {
            self.grow(0);
        }
        Room { start: self.end(), position: self.len, used: 0, out: self }
    }

    /// As [`Output::room`], but grows by a call. That takes less code, and costs nothing where the output is not in
    /// registers anyway.
    #[inline(always)]
    pub(crate) fn room_by_call(&mut self) -> Room<'_, 'a> {
        #[cold]
        #[inline(never)]
        fn grow(out: &mut Output<'_>) {
            out.grow(0);
        }
        if self.len > self.limit {
            grow(self);
        }
        Room { start: self.end(), position: self.len, used: 0, out: self }
    }

    /// Appends the first `keep` of `bytes`.
    #[inline(always)]
    pub fn put_first<const N: usize>(&mut self, bytes: [u8; N], keep: usize) {
        self.room().put_first(bytes, keep).done();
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
        self.room().put_window(isa, bytes).done();
    }

    #[inline(always)]
    pub fn put_slice(&mut self, bytes: &[u8]) {
        // SAFETY: `claim` gives room for them, which `bytes` cannot borrow while `self` does.
        unsafe { copy(bytes, self.claim(bytes.len())) }
    }

    /// Appends `N` bytes for each item, with one check of the capacity.
    #[inline(always)]
    pub fn put_each<T, const N: usize>(&mut self, items: &[T], bytes: impl Fn(&T) -> [u8; N]) {
        let size = items.len().checked_mul(N).expect("capacity overflow");
        self.reserve(size);
        let to = self.end().cast::<[u8; N]>();
        for (index, item) in items.iter().enumerate() {
            // SAFETY: `size` bytes from `end` are within the capacity.
            unsafe { to.add(index).write(bytes(item)) }
        }
        self.len += size;
    }

    /// As [`Output::put_each`], but `F` writes each item over zeros. The compiler drops the zeros that `F` is sure to
    /// overwrite.
    #[inline(always)]
    pub(crate) fn fill_each<T, F: Filler<T> + ?Sized>(&mut self, items: &[T]) {
        // This is a function because the compiler knows that two slices do not overlap only if they are arguments. It
        // can then move many bytes at once.
        #[inline(never)]
        fn each<T, F: Filler<T> + ?Sized>(items: &[T], room: &mut [MaybeUninit<u8>]) {
            for (index, item) in items.iter().enumerate() {
                // For small items, this would keep the compiler from moving several at once.
                if size_of::<T>() >= BLOCK {
                    prefetch_pages_after::<2, T>(item, size_of::<T>());
                }
                // SAFETY: `room` has a part for each item, which is initialised first.
                let bytes = unsafe {
                    let part = room.as_mut_ptr().cast::<u8>().add(index * F::SIZE);
                    part.write_bytes(0, F::SIZE);
                    core::slice::from_raw_parts_mut(part, F::SIZE)
                };
                F::fill(item, bytes);
            }
        }
        let total = items.len().checked_mul(F::SIZE).expect("capacity overflow");
        self.reserve(total);
        // SAFETY: `total` bytes from `end` are within the capacity.
        each::<T, F>(items, unsafe { core::slice::from_raw_parts_mut(self.end().cast(), total) });
        self.len += total;
    }

    /// Appends `count` zeros and lends them out.
    #[inline(always)]
    pub fn put_zeros(&mut self, count: usize) -> &mut [u8] {
        if count <= 2 * BLOCK {
            self.put_first([0; 2 * BLOCK], count);
        } else {
            // SAFETY: `claim` gives room for them.
            unsafe { self.claim(count).write_bytes(0, count) }
        }
        // SAFETY: these are the bytes that were just written.
        unsafe { core::slice::from_raw_parts_mut(self.end().sub(count), count) }
    }

    /// Lends out `count` zeros, of which any number can then be appended.
    #[inline(always)]
    pub fn zeros(&mut self, count: usize) -> Zeros<'_> {
        self.reserve(count);
        let (end, start) = (self.end(), self.len);
        // SAFETY: there is room for them, and they are initialised before they are lent.
        let bytes = unsafe {
            end.write_bytes(0, count);
            core::slice::from_raw_parts_mut(end, count)
        };
        Zeros { bytes, count, start, len: &mut self.len }
    }

    /// Counts `count` more bytes as written. The caller must initialise them at once.
    #[inline(always)]
    fn claim(&mut self, count: usize) -> *mut u8 {
        self.reserve(count);
        let claimed = self.end();
        self.len += count;
        claimed
    }

    #[inline(always)]
    fn reserve(&mut self, count: usize) {
        if self.len + count.min(TOO_LONG).saturating_sub(ROOM) > self.limit {
            self.grow(count);
        }
    }

    /// Afterwards there is room for `count` bytes and `ROOM` more.
    #[inline(always)]
    fn grow(&mut self, count: usize) {
        // SAFETY: by the invariant, that many bytes are initialised.
        (self.start, self.limit) = unsafe { grow(self.vec, self.before, self.len, count) };
    }
}

/// As [`growth::reserve`], with no more than its test inlined.
#[inline(always)]
fn reserve(vec: &mut Vec<u8>, more: usize) {
    #[cold]
    #[inline(never)]
    fn enlarge(vec: &mut Vec<u8>, more: usize) {
        match vec.capacity() {
            // A fresh vector, as in each `to_protobuf`, takes the shortest way to the allocator.
            0 => *vec = Vec::with_capacity(more),
            _ => growth::reserve(vec, more),
        }
    }
    if more > vec.capacity() - vec.len() {
        enlarge(vec, more);
    }
}

/// # Safety
/// `before + len` bytes of `vec` must be initialised.
#[cold]
#[inline(never)]
unsafe fn grow(vec: &mut Vec<u8>, before: usize, len: usize, count: usize) -> (*mut u8, usize) {
    // A vector that grows keeps only its elements, so its length must include the new bytes while it grows. This puts
    // the old length back.
    struct Restore<'a>(usize, &'a mut Vec<u8>);
    impl Drop for Restore<'_> {
        fn drop(&mut self) {
            // SAFETY: it had that length before. Unlike `truncate`, this is sure to leave the rest as it is.
            unsafe { self.1.set_len(self.0) }
        }
    }
    let restore = Restore(vec.len(), vec);
    // SAFETY: the caller's promise.
    unsafe { restore.1.set_len(before + len) };
    reserve(restore.1, count.saturating_add(ROOM));
    drop(restore);
    bounds(vec, before)
}

#[cold]
#[inline(never)]
fn patch_near_end<const N: usize>(written: &mut [u8], at: usize, bytes: [u8; N]) {
    written[at..][..N].copy_from_slice(&bytes);
}

/// Replaces the content of `vec` with `bytes` and then `N` zeros.
#[inline(always)]
pub fn copy_padded<const N: usize>(bytes: &[u8], vec: &mut Vec<u8>) {
    assert!(N < TOO_LONG, "capacity overflow");
    vec.clear();
    reserve(vec, bytes.len() + N);
    // SAFETY: the sum is exact, so the vector has the capacity, and all of its new length is written first.
    unsafe {
        copy(bytes, vec.as_mut_ptr());
        vec.as_mut_ptr().add(bytes.len()).write_bytes(0, N);
        vec.set_len(bytes.len() + N);
    }
}

/// Lends a copy of `bytes` that is followed by [`PADDING`] zeros. A short one is made in `stack`.
#[inline(always)]
pub(crate) fn pad<'a>(bytes: &[u8], stack: &'a mut [MaybeUninit<u8>], heap: &'a mut Vec<u8>) -> &'a [u8] {
    let Some(stack) = stack.get_mut(..bytes.len() + PADDING) else {
        copy_padded::<PADDING>(bytes, heap);
        return heap;
    };
    let start = stack.as_mut_ptr().cast::<u8>();
    // SAFETY: `stack` has just that length, and all of it is written first.
    unsafe {
        copy(bytes, start);
        start.add(bytes.len()).write_bytes(0, PADDING);
        core::slice::from_raw_parts(start, stack.len())
    }
}

/// # Safety
/// `to` must be valid for writing as many bytes as `bytes` has, and must not overlap them.
#[inline(always)]
pub(crate) unsafe fn copy(bytes: &[u8], to: *mut u8) {
    let (from, len) = (bytes.as_ptr(), bytes.len());
    // SAFETY: in each case no move starts after `len` less its width, and together they cover every byte.
    unsafe {
        // `memcpy` would branch on a length that is hard to predict.
        let four = |width: usize| {
            for at in [0, width.min(len - width), (2 * width).min(len - width), len - width] {
                to.add(at).copy_from_nonoverlapping(from.add(at), width);
            }
        };
        match len {
            BLOCK..=128 => four(BLOCK),
            8..BLOCK => four(8),
            2..8 => four(2),
            1 => to.write(*from),
            0 => {}
            _ => to.copy_from_nonoverlapping(from, len),
        }
    }
}

/// Computes `start` and `limit` for a vector that has room for `ROOM` bytes after its first `before`.
#[inline(always)]
fn bounds(vec: &mut Vec<u8>, before: usize) -> (*mut u8, usize) {
    (vec.as_mut_ptr().wrapping_add(before), vec.capacity() - before - ROOM)
}

impl<'o, 'a> Room<'o, 'a> {
    /// Appends the first `keep` of `bytes`.
    #[inline(always)]
    pub fn put_first<const N: usize>(mut self, bytes: [u8; N], keep: usize) -> Self {
        assert!(keep <= N && self.used + N <= ROOM);
        // SAFETY: the store ends within the room, which is within the capacity.
        unsafe { self.start.add(self.used).cast::<[u8; N]>().write(bytes) };
        self.used += keep;
        self
    }

    #[inline(always)]
    pub fn put<const N: usize>(self, bytes: [u8; N]) -> Self {
        self.put_first(bytes, N)
    }

    /// Appends the first `keep` of `bytes`, with `byte` in place of the one at `at`.
    #[inline(always)]
    pub fn put_changed<const N: usize>(self, bytes: [u8; N], keep: usize, (at, byte): (usize, u8)) -> Self {
        assert!(at < N);
        let (place, room) = (self.start.wrapping_add(self.used + at), self.put_first(bytes, keep));
        // SAFETY: `put_first` has just stored there.
        unsafe { place.write(byte) };
        room
    }

    /// Appends any number of bytes, and uses up at most two blocks of the room.
    #[inline(always)]
    pub fn put_window<I: Isa>(self, isa: I, bytes: Window<'_>) -> Self {
        if bytes.len() <= BLOCK {
            self.put_first(isa.to_bytes(bytes.head(isa)), bytes.len())
        } else if bytes.len() <= 2 * BLOCK {
            let room = self.put(isa.to_bytes(bytes.head(isa)));
            room.put_first(isa.to_bytes(bytes.skip(BLOCK).head(isa)), bytes.len() - BLOCK)
        } else {
            let out = self.done();
            out.put_slice(bytes.bytes());
            out.room()
        }
    }

    /// Appends up to four blocks, with moves that stay within `bytes`.
    #[inline(always)]
    pub fn put_blocks(mut self, bytes: &[u8]) -> Self {
        assert!(bytes.len() <= 4 * BLOCK && self.used + 4 * BLOCK <= ROOM);
        // SAFETY: they end within the room, which `bytes` cannot borrow.
        unsafe { copy(bytes, self.start.add(self.used)) };
        self.used += bytes.len();
        self
    }

    /// Overwrites the byte at `at` with the count of the bytes after it.
    #[inline(always)]
    pub(crate) fn put_length_at(self, at: usize) -> Self {
        assert!(at < self.used);
        // SAFETY: it is among those that are used.
        unsafe { self.start.add(at).write((self.used - at - 1) as u8) };
        self
    }

    /// Where the next byte goes, counted as [`Output::len`] does.
    #[inline(always)]
    pub fn position(&self) -> usize {
        self.position + self.used
    }

    #[inline(always)]
    pub fn done(self) -> &'o mut Output<'a> {
        self.out.len = self.position();
        self.out
    }
}
