//! How vectors grow.

use alloc::vec::Vec;

/// A vector doubles up to this many bytes. Beyond them, doubling could reserve twice what a limit allows.
const LARGE: usize = 32 << 20;

/// How many elements a full vector of `len` grows by, when it needs room for `more`.
#[inline(always)]
pub fn step(len: usize, element_size: usize, more: usize) -> usize {
    more.max(if len.saturating_mul(element_size) < LARGE { len } else { len / 4 })
}

/// As [`Vec::reserve`], by a [`step`].
#[inline(always)]
pub fn reserve<T>(vec: &mut Vec<T>, more: usize) {
    if vec.capacity() - vec.len() < more {
        vec.reserve_exact(step(vec.len(), size_of::<T>(), more));
    }
}
