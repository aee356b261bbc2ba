//! The spare capacity of a list, which a reader fills with no further checks.

use alloc::alloc::{Layout, alloc, handle_alloc_error};
use alloc::vec::Vec;
use core::mem::MaybeUninit;
use core::ptr::NonNull;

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

/// Lets `fill` append to `vec`, within its capacity.
#[inline(always)]
pub(crate) fn fill<T: Copy, R>(vec: &mut Vec<T>, fill: impl FnOnce(&mut Spare<'_, T>) -> R) -> R {
    let (count, result) = Spare::lend(vec.spare_capacity_mut(), fill);
    // SAFETY: by the invariant, so many more are initialised.
    unsafe { vec.set_len(vec.len() + count) };
    result
}

/// Lets `fill` overwrite `values` from the start, and returns how many it wrote.
#[inline(always)]
pub(crate) fn overwrite<T: Copy>(values: &mut [T], fill: impl FnOnce(&mut Spare<'_, T>)) -> usize {
    // SAFETY: `MaybeUninit<T>` has the layout of `T`, and a `Spare` writes only whole values.
    Spare::lend(unsafe { &mut *(&raw mut *values as *mut [MaybeUninit<T>]) }, fill).0
}

/// Gives a vector that has no capacity room for `count` elements, and says whether it did. Each short list of a message
/// is allocated here. `Vec::with_capacity` would be slower, as it is a call that works out the layout at run time.
#[inline(always)]
pub(crate) fn allocate<T>(vec: &mut Vec<T>, count: usize) -> bool {
    let Some(layout) =
        Layout::array::<T>(count).ok().filter(|layout| layout.size() > 0 && vec.capacity() == 0)
    else {
        return false;
    };
    // SAFETY: the layout has a size, and is that of a vector's `count` elements. The old vector owns nothing.
    unsafe {
        let start = NonNull::new(alloc(layout)).unwrap_or_else(|| handle_alloc_error(layout));
        core::ptr::write(vec, Vec::from_raw_parts(start.as_ptr().cast(), 0, count));
    }
    true
}

/// Appends an element, for which the vector must have room, and makes it in its place.
#[inline(always)]
pub(crate) fn push<T>(vec: &mut Vec<T>, make: impl FnOnce() -> T) {
    let place = &mut vec.spare_capacity_mut()[0];
    place.write(make());
    // SAFETY: it has just been written.
    unsafe { vec.set_len(vec.len() + 1) };
}
