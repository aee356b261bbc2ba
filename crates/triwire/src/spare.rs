//! The spare capacity of a list, written several elements at a time.

use alloc::vec::Vec;
use core::mem::MaybeUninit;

/// Invariant: the first `len` places are initialised.
pub struct Spare<'s, T> {
    places: &'s mut [MaybeUninit<T>],
    len: usize,
}

impl<T: Copy> Spare<'_, T> {
    /// Lends `places` to `fill`, and returns how many of the first it has initialised.
    #[inline(always)]
    pub(crate) fn lend<R>(
        places: &mut [MaybeUninit<T>],
        fill: impl FnOnce(&mut Spare<'_, T>) -> R,
    ) -> (usize, R) {
        let mut spare = Spare { places, len: 0 };
        let result = fill(&mut spare);
        (spare.len, result)
    }

    /// Appends the first `keep` of `values`. It needs room for all, so that no branch depends on `keep`.
    #[inline(always)]
    pub(crate) fn put_first<const N: usize>(&mut self, values: [T; N], keep: usize) {
        let places = self.places[self.len..].first_chunk_mut::<N>().expect("room was made for a whole group");
        // SAFETY: `MaybeUninit<T>` has the layout of `T`.
        unsafe { places.as_mut_ptr().cast::<[T; N]>().write(values) };
        self.len += keep.min(N);
    }
}

/// Has `fill` append to `vec`, within its capacity.
#[inline(always)]
pub(crate) fn fill<T: Copy, R>(vec: &mut Vec<T>, fill: impl FnOnce(&mut Spare<'_, T>) -> R) -> R {
    let (count, result) = Spare::lend(vec.spare_capacity_mut(), fill);
    // SAFETY: by the invariant, so many more are initialised.
    unsafe { vec.set_len(vec.len() + count) };
    result
}

/// Has `fill` write over the first of `values`, and returns how many it has kept.
#[inline(always)]
pub(crate) fn overwrite<T: Copy>(values: &mut [T], fill: impl FnOnce(&mut Spare<'_, T>)) -> usize {
    // SAFETY: `MaybeUninit<T>` has the layout of `T`, and a `Spare` writes only whole values.
    Spare::lend(unsafe { &mut *(&raw mut *values as *mut [MaybeUninit<T>]) }, fill).0
}
