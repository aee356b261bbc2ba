//! Vectors in place.

use alloc::borrow::Cow;
use core::cmp::Ordering;
use core::fmt;
use core::iter::FusedIterator;
use core::marker::PhantomData;

use super::castable::{Castable, cast};
use super::{Checker, InPlace, Inline, Stored, number, value};
use crate::Result;

/// A vector of a verified FlatBuffer. Its elements are read when they are asked for.
// Invariant: `len` verified elements, or their offsets, lie at `start`.
pub struct Vector<'a, T> {
    buffer: &'a [u8],
    start: usize,
    len: usize,
    elements: PhantomData<T>,
}

/// What a [`Vector`] can hold. It serves as a bound, and is not to be implemented.
pub trait Element<'a>: InPlace<'a> {}

impl<'a, T: InPlace<'a>> Element<'a> for T {}

/// A table or a struct that has a `key`. Only generated code implements it.
pub trait Keyed {
    /// What [`Vector::lookup`] takes.
    type Key: ?Sized;

    #[doc(hidden)]
    fn compare_key(&self, key: &Self::Key) -> Ordering;
}

impl<T> Vector<'_, T> {
    /// How many elements it has.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }
}

impl<'a, T: Element<'a>> Vector<'a, T> {
    const STRIDE: usize = match T::INLINE {
        Some(size) => size,
        None => 4,
    };

    /// The element at `index`, if it has that many.
    #[inline]
    pub fn get(&self, index: usize) -> Option<T> {
        // SAFETY: by the invariant.
        (index < self.len).then(|| unsafe { value(self.buffer, self.start + index * Self::STRIDE) })
    }

    /// Its elements, in order.
    #[inline]
    pub fn iter(&self) -> Elements<'a, T> {
        Elements(*self)
    }

    /// An element that has `key`, by binary search. It may miss it if the writer did not sort the vector.
    pub fn lookup(&self, key: &T::Key) -> Option<T>
    where
        T: Keyed,
    {
        let mut range = 0..self.len;
        while !range.is_empty() {
            let middle = range.start.midpoint(range.end);
            let element = self.get(middle)?;
            match element.compare_key(key) {
                Ordering::Less => range.start = middle + 1,
                Ordering::Equal => return Some(element),
                Ordering::Greater => range.end = middle,
            }
        }
        None
    }
}

impl<'a, T: Castable> Vector<'a, T> {
    /// Its elements, borrowed from the buffer. This takes no time, except that bools are looked at.
    ///
    /// It is `None` if Rust cannot read them where they lie: if the buffer is not aligned in memory for `T`, if the
    /// target is big-endian, or if a bool is stored as neither 0 nor 1.
    #[inline]
    pub fn as_slice(&self) -> Option<&'a [T]> {
        cast(self.as_bytes())
    }

    /// As [`Vector::as_slice`], with a copy where that gives `None`.
    #[inline]
    pub fn to_slice(&self) -> Cow<'a, [T]> {
        self.as_slice().map_or_else(|| self.iter().collect(), Cow::Borrowed)
    }
}

impl<'a, T: Inline> Vector<'a, T> {
    /// Its elements as they are stored: little-endian, and with the padding of structs.
    #[inline]
    pub fn as_bytes(&self) -> &'a [u8] {
        &self.buffer[self.start..][..self.len * T::SIZE]
    }

    /// Where the element at `index` is stored, so that it can be changed.
    pub fn locate(&self, index: usize) -> Option<Stored<T>> {
        (index < self.len).then(|| Stored::new(self.buffer, self.start + index * T::SIZE))
    }
}

// SAFETY: `check` finds the length, and verifies as many elements.
unsafe impl<'a, T: InPlace<'a>> InPlace<'a> for Vector<'a, T> {
    #[inline(always)]
    fn check(checker: &mut Checker<'a, '_>, at: usize, levels: u32, is_long: bool) -> Result<()> {
        match T::INLINE {
            Some(size) => checker.vector(at, size, is_long).map(drop),
            None => checker.pointees::<T>(at, levels, is_long),
        }
    }

    #[inline(always)]
    unsafe fn read(buffer: &'a [u8], at: usize, is_long: bool) -> Self {
        // SAFETY: the caller's promise.
        let len = unsafe { number(buffer, at, is_long) };
        Self { buffer, start: at + if is_long { 8 } else { 4 }, len, elements: PhantomData }
    }
}

impl<T> Clone for Vector<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Vector<'_, T> {}

impl<T> Default for Vector<'_, T> {
    #[inline]
    fn default() -> Self {
        Self { buffer: &[], start: 0, len: 0, elements: PhantomData }
    }
}

impl<'a, T: InPlace<'a> + fmt::Debug> fmt::Debug for Vector<'a, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self).finish()
    }
}

impl<'a, T: InPlace<'a>> IntoIterator for Vector<'a, T> {
    type Item = T;
    type IntoIter = Elements<'a, T>;

    #[inline]
    fn into_iter(self) -> Elements<'a, T> {
        self.iter()
    }
}

impl<'a, T: InPlace<'a>> IntoIterator for &Vector<'a, T> {
    type Item = T;
    type IntoIter = Elements<'a, T>;

    #[inline]
    fn into_iter(self) -> Elements<'a, T> {
        self.iter()
    }
}

/// The iterator of a [`Vector`].
#[derive(Clone)]
pub struct Elements<'a, T>(Vector<'a, T>);

impl<'a, T: InPlace<'a>> Iterator for Elements<'a, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        let first = self.0.get(0)?;
        (self.0.start, self.0.len) = (self.0.start + Vector::<T>::STRIDE, self.0.len - 1);
        Some(first)
    }

    #[inline]
    fn nth(&mut self, skipped: usize) -> Option<T> {
        let skipped = skipped.min(self.0.len);
        (self.0.start, self.0.len) = (self.0.start + skipped * Vector::<T>::STRIDE, self.0.len - skipped);
        self.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len, Some(self.0.len))
    }
}

impl<'a, T: InPlace<'a>> DoubleEndedIterator for Elements<'a, T> {
    #[inline]
    fn next_back(&mut self) -> Option<T> {
        let last = self.0.get(self.0.len.checked_sub(1)?);
        self.0.len -= 1;
        last
    }
}

impl<'a, T: InPlace<'a>> ExactSizeIterator for Elements<'a, T> {}

impl<'a, T: InPlace<'a>> FusedIterator for Elements<'a, T> {}
