//! The types of numbers.

use core::ops::RangeInclusive;

use crate::internal::protobuf::wire;

/// Codecs handle a scalar as a *word*: a signed integer sign-extended to 64 bits, an unsigned one zero-extended, a
/// float as its bits, a bool as 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Scalar {
    /// Its size in bytes.
    #[inline(always)]
    pub const fn size(self) -> usize {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    #[inline(always)]
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    #[inline(always)]
    pub const fn min(self) -> i64 {
        if self.is_signed() { i64::MIN >> (64 - 8 * self.size()) } else { 0 }
    }

    #[inline(always)]
    pub const fn max(self) -> u64 {
        u64::MAX >> (64 - 8 * self.size() + self.is_signed() as usize)
    }

    /// The values of an integer type.
    #[inline]
    pub fn range(self) -> Option<RangeInclusive<i128>> {
        let is_integer = !matches!(self, Self::Bool | Self::F32 | Self::F64);
        is_integer.then(|| self.min().into()..=self.max().into())
    }

    /// The value of an integer's word.
    #[inline(always)]
    pub fn integer(self, word: u64) -> i128 {
        if self.is_signed() { (word as i64).into() } else { word.into() }
    }

    /// The word for the value that `bytes` start with.
    #[inline(always)]
    pub fn load(self, bytes: &[u8]) -> u64 {
        let (mut word, unused) = ([0; 8], 64 - 8 * self.size());
        word[..self.size()].copy_from_slice(&bytes[..self.size()]);
        let word = u64::from_le_bytes(word);
        if self.is_signed() { ((word << unused) as i64 >> unused) as u64 } else { word }
    }

    /// Protobuf's wire type for a single value.
    #[inline(always)]
    pub const fn wire_type(self, encoding: IntegerEncoding) -> u32 {
        match (self, encoding) {
            (Self::F32, _) | (Self::I32 | Self::U32, IntegerEncoding::Fixed) => wire::FIXED32,
            (Self::F64, _) | (_, IntegerEncoding::Fixed) => wire::FIXED64,
            _ => wire::VARINT,
        }
    }
}

/// How Protobuf writes an integer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum IntegerEncoding {
    #[default]
    Varint,
    /// `sint32` and `sint64`.
    ZigZag,
    /// `fixed32`, `sfixed32`, `fixed64` and `sfixed64`.
    Fixed,
}
