//! How vectors grow.

use alloc::vec::Vec;

/// A vector doubles up to this many bytes. Beyond them, doubling could reserve twice what a limit allows.
const LARGE: usize = 32 << 20;

/// How many elements a full vector of `len` grows by, when it needs room for `more`.
#[inline(always)]
pub fn step<T>(len: usize, more: usize) -> usize {
    more.max(if len.saturating_mul(size_of::<T>()) < LARGE { len } else { len / 4 })
}

/// As [`Vec::reserve`], by a [`step`].
#[inline(always)]
pub fn reserve<T>(vec: &mut Vec<T>, more: usize) {
    if vec.capacity() - vec.len() < more {
        vec.reserve_exact(step::<T>(vec.len(), more));
    }
}
