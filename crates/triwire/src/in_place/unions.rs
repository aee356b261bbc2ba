//! Vectors of unions in place.

use core::fmt;
use core::marker::PhantomData;
use core::ops::Range;

use super::{UnionMembers, word};

/// A vector of unions in a verified FlatBuffer.
// Invariant: `len` tags lie at `tags`, and at `values` the offsets of as many verified members.
#[derive(Clone, Copy)]
pub struct UnionVector<'a, U> {
    buffer: &'a [u8],
    tags: usize,
    values: usize,
    len: usize,
    members: PhantomData<U>,
}

impl<'a, U: UnionMembers<'a>> UnionVector<'a, U> {
    /// # Safety
    /// The two vectors must lie there, and be verified.
    pub(super) unsafe fn new(buffer: &'a [u8], tags: usize, values: usize) -> Self {
        // SAFETY: the caller's promise.
        let len = unsafe { word(buffer, values) };
        Self { buffer, tags: tags + 4, values: values + 4, len, members: PhantomData }
    }

    /// How many elements it has.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The element at `index`, if it has that many.
    pub fn get(&self, index: usize) -> Option<U> {
        let scalar = U::TYPE.tag();
        let tag =
            (index < self.len).then(|| scalar.load(&self.buffer[self.tags + index * scalar.size()..]))?;
        // SAFETY: by the invariant.
        Some(unsafe { U::read(self.buffer, tag, self.values + 4 * index) })
    }

    /// Its elements, in order.
    pub fn iter(&self) -> UnionElements<'a, U> {
        UnionElements { vector: Self { members: PhantomData, ..*self }, rest: 0..self.len }
    }
}

impl<U> Default for UnionVector<'_, U> {
    fn default() -> Self {
        Self { buffer: &[], tags: 0, values: 0, len: 0, members: PhantomData }
    }
}

impl<'a, U: UnionMembers<'a>> IntoIterator for UnionVector<'a, U> {
    type Item = U;
    type IntoIter = UnionElements<'a, U>;

    fn into_iter(self) -> UnionElements<'a, U> {
        self.iter()
    }
}

/// The iterator of a [`UnionVector`].
#[derive(Clone)]
pub struct UnionElements<'a, U> {
    vector: UnionVector<'a, U>,
    rest: Range<usize>,
}

impl<'a, U: UnionMembers<'a>> Iterator for UnionElements<'a, U> {
    type Item = U;

    fn next(&mut self) -> Option<U> {
        self.vector.get(self.rest.next()?)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.rest.size_hint()
    }
}

impl<'a, U: UnionMembers<'a>> DoubleEndedIterator for UnionElements<'a, U> {
    fn next_back(&mut self) -> Option<U> {
        self.vector.get(self.rest.next_back()?)
    }
}

impl<'a, U: UnionMembers<'a>> ExactSizeIterator for UnionElements<'a, U> {}

impl<'a, U: UnionMembers<'a> + fmt::Debug> fmt::Debug for UnionVector<'a, U> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
