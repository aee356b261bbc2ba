//! Values that lie inline: scalars, enums, structs and their arrays. Any bytes are a valid one.

use alloc::vec::Vec;
use core::any::TypeId;
use core::mem::MaybeUninit;

use crate::internal::mem::output::copy;
use crate::typed::number::Number;

pub trait Inline: Copy {
    const SIZE: usize;
    const ALIGN: usize;

    /// The value that `bytes` start with.
    fn load(bytes: &[u8]) -> Self;

    /// Writes it at the start of `bytes`, and leaves its padding as it is.
    fn store(&self, bytes: &mut [u8]);
}

/// The member at `offset` of the struct in `bytes`.
#[inline(always)]
pub fn load<T: Inline>(bytes: &[u8], offset: usize) -> T {
    T::load(&bytes[offset..])
}

impl<N: Number> Inline for N {
    const SIZE: usize = N::SCALAR.size();
    const ALIGN: usize = Self::SIZE;

    #[inline(always)]
    fn load(bytes: &[u8]) -> Self {
        N::from_word(N::SCALAR.load(bytes))
    }

    #[inline(always)]
    fn store(&self, bytes: &mut [u8]) {
        bytes[..Self::SIZE].copy_from_slice(&self.to_word().to_le_bytes()[..Self::SIZE]);
    }
}

impl<T: Inline, const N: usize> Inline for [T; N] {
    const SIZE: usize = N * T::SIZE;
    const ALIGN: usize = T::ALIGN;

    #[inline]
    fn load(bytes: &[u8]) -> Self {
        core::array::from_fn(|position| load(bytes, position * T::SIZE))
    }

    #[inline]
    fn store(&self, bytes: &mut [u8]) {
        self.iter().zip(bytes.chunks_exact_mut(T::SIZE)).for_each(|(element, bytes)| element.store(bytes));
    }
}

/// `u8` or `i8`.
pub trait Byte: Number {
    fn to_unsigned(bytes: &[Self]) -> &[u8];

    fn from_unsigned(bytes: &[u8]) -> &[Self];

    /// Replaces the content of `vec`.
    #[inline]
    fn assign(vec: &mut Vec<Self>, bytes: &[u8]) {
        if vec.capacity() < bytes.len() {
            *vec = Self::from_unsigned(bytes).to_vec();
        } else {
            vec.clear();
            vec.extend_from_slice(Self::from_unsigned(bytes));
        }
    }
}

impl Byte for u8 {
    #[inline(always)]
    fn to_unsigned(bytes: &[u8]) -> &[u8] {
        bytes
    }

    #[inline(always)]
    fn from_unsigned(bytes: &[u8]) -> &[u8] {
        bytes
    }
}

impl Byte for i8 {
    #[inline(always)]
    fn to_unsigned(bytes: &[i8]) -> &[u8] {
        // SAFETY: both types are one byte, and take any bits.
        unsafe { core::slice::from_raw_parts(bytes.as_ptr().cast(), bytes.len()) }
    }

    #[inline(always)]
    fn from_unsigned(bytes: &[u8]) -> &[i8] {
        // SAFETY: as above.
        unsafe { core::slice::from_raw_parts(bytes.as_ptr().cast(), bytes.len()) }
    }
}

/// Whether `N` is a number that lies in memory as the formats store it, and for which any bytes are valid.
#[inline(always)]
fn is_plain<N: 'static>() -> bool {
    let id = TypeId::of::<N>();
    macro_rules! any_of {
        ($($ty:ty),*) => { $(id == TypeId::of::<$ty>())||* };
    }
    cfg!(target_endian = "little") && any_of!(i16, u16, i32, u32, i64, u64, f32, f64)
}

/// The stored form of `values`, if that is how they lie in memory.
#[inline(always)]
pub(crate) fn as_stored<N: 'static>(values: &[N]) -> Option<&[u8]> {
    // SAFETY: a plain number has no padding.
    is_plain::<N>()
        .then(|| unsafe { core::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) })
}

/// Fills `places` with the numbers that `bytes` start with.
#[inline(always)]
pub(crate) fn load_all<N: Number>(bytes: &[u8], places: &mut [MaybeUninit<N>]) {
    let bytes = &bytes[..places.len() * N::SCALAR.size()];
    if is_plain::<N>() {
        // SAFETY: a plain number has its scalar's size, so the places take just so many bytes.
        return unsafe { copy(bytes, places.as_mut_ptr().cast()) };
    }
    for (position, place) in places.iter_mut().enumerate() {
        place.write(N::load(&bytes[position * N::SCALAR.size()..]));
    }
}

/// Appends the numbers in `bytes`, for which `vec` must have room.
#[inline(always)]
pub(crate) fn extend_from_stored<N: Number>(vec: &mut Vec<N>, bytes: &[u8]) {
    let count = bytes.len() / N::SCALAR.size();
    load_all(bytes, &mut vec.spare_capacity_mut()[..count]);
    // SAFETY: so many more have just been initialised.
    unsafe { vec.set_len(vec.len() + count) }
}
