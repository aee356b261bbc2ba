//! Lists that a reader is filling.

use alloc::vec::Vec;

use super::number::Number;
use super::stack::{self, aside};
use super::visit::Mode;
use crate::in_place::extend_from_stored;
use crate::internal::mem::growth;
use crate::internal::mem::spare::{self, Spare};

pub trait Filling<T> {
    /// How many elements it has so far.
    fn count(&self) -> usize;

    fn spare(&self) -> usize;

    /// How many elements of an earlier message are still there, after the new ones.
    #[inline(always)]
    fn leftovers(&self) -> usize {
        0
    }

    /// Makes room for `more` elements, if `may_take` allows the bytes that this allocates.
    fn grow(&mut self, more: usize, may_take: impl FnOnce(u64) -> bool) -> bool;

    /// Adds an element, for which there must be room. Returns it, and whether it still holds an earlier value.
    fn next(&mut self) -> (&mut T, Mode);

    /// As [`Filling::next`], for a value that has no allocations to reuse.
    fn push(&mut self, value: T);

    /// Lets `fill` append numbers, within the room that the list has.
    fn fill<R>(&mut self, fill: impl FnOnce(&mut Spare<'_, T>) -> R) -> R
    where
        T: Number;

    /// Appends the numbers whose stored form is `bytes`, for which it has room.
    fn extend(&mut self, bytes: &[u8])
    where
        T: Number;

    fn close(self);
}

/// The elements after `count` are left from an earlier message, and their allocations are reused.
pub struct Overwriting<'v, T> {
    vec: &'v mut Vec<T>,
    count: usize,
}

impl<'v, T> Overwriting<'v, T> {
    /// Starts to append to `vec` when merging, and otherwise to replace its elements.
    #[inline(always)]
    pub fn new(vec: &'v mut Vec<T>, mode: Mode) -> Self {
        let count = if mode == Mode::Merge { vec.len() } else { 0 };
        Self::after(vec, count)
    }

    /// Begins to replace the elements after the first `count`, which it must have.
    #[inline(always)]
    pub fn after(vec: &'v mut Vec<T>, count: usize) -> Self {
        if !core::mem::needs_drop::<T>() {
            vec.truncate(count);
        }
        Self { vec, count }
    }

    /// Takes back the latest element.
    #[inline(always)]
    pub fn undo(&mut self) {
        self.count -= 1;
    }
}

impl<T: Default> Filling<T> for Overwriting<'_, T> {
    #[inline(always)]
    fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    fn spare(&self) -> usize {
        self.vec.capacity() - self.count
    }

    #[inline(always)]
    fn leftovers(&self) -> usize {
        if core::mem::needs_drop::<T>() { self.vec.len() - self.count } else { 0 }
    }

    #[inline(always)]
    fn grow(&mut self, more: usize, may_take: impl FnOnce(u64) -> bool) -> bool {
        #[inline(never)]
        fn enlarge<T>(vec: &mut Vec<T>, capacity: usize) {
            vec.reserve_exact(capacity - vec.len());
        }
        let more = if self.count == 0 { more } else { growth::step(self.count, size_of::<T>(), more) };
        if !may_take(more as u64 * size_of::<T>() as u64) {
            return false;
        }
        if !spare::allocate(self.vec, more) {
            enlarge(self.vec, self.count + more);
        }
        true
    }

    #[inline(always)]
    fn next(&mut self) -> (&mut T, Mode) {
        let is_new = self.count >= self.vec.len();
        if is_new {
            aside::<T, _>(
                #[inline(always)]
                || {
                    spare::push(
                        self.vec,
                        #[inline(always)]
                        || T::default(),
                    )
                },
            );
        }
        self.count += 1;
        (&mut self.vec[self.count - 1], if is_new { Mode::Fresh } else { Mode::Reuse })
    }

    #[inline(always)]
    fn push(&mut self, value: T) {
        spare::push(self.vec, || value);
        self.count += 1;
    }

    #[inline(always)]
    fn fill<R>(&mut self, fill: impl FnOnce(&mut Spare<'_, T>) -> R) -> R
    where
        T: Number,
    {
        let result = spare::fill(self.vec, fill);
        self.count = self.vec.len();
        result
    }

    #[inline(always)]
    fn extend(&mut self, bytes: &[u8])
    where
        T: Number,
    {
        extend_from_stored(self.vec, bytes);
        self.count = self.vec.len();
    }

    #[inline(always)]
    fn close(self) {
        if !core::mem::needs_drop::<T>() {
            self.vec.truncate(self.count);
        } else if self.count < self.vec.len() {
            stack::dropping(self.vec, self.count, Vec::truncate);
        }
    }
}
