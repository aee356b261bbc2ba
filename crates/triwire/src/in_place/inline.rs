//! Values that lie inline: scalars, enums, structs and their arrays. Any bytes are a valid one.

use alloc::vec::Vec;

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
pub trait Byte: Number + 'static {
    fn to_unsigned(bytes: &[Self]) -> &[u8];

    fn from_unsigned(bytes: &[u8]) -> &[Self];

    /// Replaces the content of `vec`.
    #[inline]
    fn assign(vec: &mut Vec<Self>, bytes: &[u8]) {
        vec.clear();
        vec.reserve_exact(bytes.len());
        vec.extend_from_slice(Self::from_unsigned(bytes));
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
