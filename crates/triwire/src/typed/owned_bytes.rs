//! The types that own the value of a field of bytes.

use alloc::vec::Vec;

use crate::in_place::Byte;

/// The input of a reader, if fields may keep parts of it.
#[cfg(feature = "bytes")]
pub type SharedInput<'a> = Option<&'a bytes::Bytes>;
/// Without the feature it is always `None`, and takes no room.
#[cfg(not(feature = "bytes"))]
pub type SharedInput<'a> = Option<(core::convert::Infallible, core::marker::PhantomData<&'a [u8]>)>;

/// `Vec<u8>`, `Vec<i8>` or `bytes::Bytes`.
pub trait OwnedBytes: Default {
    const IS_SIGNED: bool = false;

    fn bytes(&self) -> &[u8];

    fn from_vec(bytes: Vec<u8>) -> Self;

    /// Replaces its content with `bytes`, which must lie within `input` if there is one.
    fn assign(&mut self, bytes: &[u8], input: SharedInput<'_>);

    fn empty(&mut self);
}

impl<B: Byte> OwnedBytes for Vec<B> {
    const IS_SIGNED: bool = B::SCALAR.is_signed();

    #[inline(always)]
    fn bytes(&self) -> &[u8] {
        B::to_unsigned(self)
    }

    #[inline(always)]
    fn from_vec(bytes: Vec<u8>) -> Self {
        // This keeps the allocation.
        bytes.into_iter().map(|byte| B::from_word(byte.into())).collect()
    }

    #[inline(always)]
    fn assign(&mut self, bytes: &[u8], _: SharedInput<'_>) {
        B::assign(self, bytes);
    }

    #[inline(always)]
    fn empty(&mut self) {
        self.clear();
    }
}

#[cfg(feature = "bytes")]
impl OwnedBytes for bytes::Bytes {
    #[inline(always)]
    fn bytes(&self) -> &[u8] {
        self
    }

    #[inline(always)]
    fn from_vec(bytes: Vec<u8>) -> Self {
        bytes.into()
    }

    #[inline]
    fn assign(&mut self, bytes: &[u8], input: SharedInput<'_>) {
        *self = input.map_or_else(|| Self::copy_from_slice(bytes), |input| input.slice_ref(bytes));
    }

    /// `Bytes::clear` would keep the input alive.
    #[inline]
    fn empty(&mut self) {
        *self = Self::new();
    }
}
