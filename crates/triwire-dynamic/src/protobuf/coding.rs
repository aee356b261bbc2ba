//! How a field's word relates to its value on the wire.

use triwire::internal::Result;
use triwire::internal::protobuf::{wire, zigzag};
use triwire::internal::rules::protobuf::{check_range, word_of_varint};
use triwire_schema::mapping::{IntegerEncoding, Number, Scalar};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coding {
    Varint64,
    Int32,
    Uint32,
    Sint32,
    Sint64,
    Bool,
    /// 8 or 16 bits, widened to 32.
    Narrow(Scalar),
    Fixed32,
    Sfixed32,
    Fixed64,
}

impl Coding {
    pub fn of(number: &Number) -> Self {
        match (number.scalar, number.encoding) {
            (Scalar::Bool, _) => Self::Bool,
            (Scalar::I32, IntegerEncoding::Fixed) => Self::Sfixed32,
            (scalar, encoding) if scalar.wire_type(encoding) == wire::FIXED32 => Self::Fixed32,
            (scalar, encoding) if scalar.wire_type(encoding) == wire::FIXED64 => Self::Fixed64,
            (Scalar::I32, IntegerEncoding::ZigZag) => Self::Sint32,
            (_, IntegerEncoding::ZigZag) => Self::Sint64,
            (Scalar::I32, _) => Self::Int32,
            (Scalar::U32, _) => Self::Uint32,
            (Scalar::I64 | Scalar::U64, _) => Self::Varint64,
            (narrow, _) => Self::Narrow(narrow),
        }
    }

    #[inline(always)]
    pub fn wire_type(self) -> u32 {
        match self {
            Self::Fixed32 | Self::Sfixed32 => wire::FIXED32,
            Self::Fixed64 => wire::FIXED64,
            _ => wire::VARINT,
        }
    }

    /// The bytes of one value in memory.
    #[inline(always)]
    pub fn size(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::Narrow(scalar) => scalar.size() as u32,
            Self::Varint64 | Self::Sint64 | Self::Fixed64 => 8,
            _ => 4,
        }
    }

    #[inline(always)]
    pub fn decode(self, raw: u64) -> Result<u64> {
        use IntegerEncoding::{Varint, ZigZag};
        Ok(match self {
            Self::Varint64 | Self::Fixed64 | Self::Fixed32 => raw,
            Self::Int32 | Self::Sfixed32 => word_of_varint(Scalar::I32, Varint, raw),
            Self::Uint32 => word_of_varint(Scalar::U32, Varint, raw),
            Self::Sint32 => word_of_varint(Scalar::I32, ZigZag, raw),
            Self::Sint64 => word_of_varint(Scalar::I64, ZigZag, raw),
            Self::Bool => word_of_varint(Scalar::Bool, Varint, raw),
            Self::Narrow(scalar) => return check_range(scalar, word_of_varint(scalar, Varint, raw)),
        })
    }

    /// As [`Coding::decode`], in place. Each usual coding gets a loop of its own, which vectorises.
    #[inline(always)]
    pub fn decode_all(self, words: &mut [u64]) -> Result<()> {
        match self {
            Self::Varint64 | Self::Fixed64 | Self::Fixed32 => Ok(()),
            Self::Int32 => Self::Int32.decode_each(words),
            Self::Uint32 => Self::Uint32.decode_each(words),
            Self::Sint32 => Self::Sint32.decode_each(words),
            Self::Sint64 => Self::Sint64.decode_each(words),
            _ => self.decode_each(words),
        }
    }

    #[inline(always)]
    fn decode_each(self, words: &mut [u64]) -> Result<()> {
        for word in words {
            *word = self.decode(*word)?;
        }
        Ok(())
    }

    /// The varint for `word`.
    #[inline(always)]
    pub fn encode(self, word: u64) -> u64 {
        if matches!(self, Self::Sint32 | Self::Sint64) { zigzag(word as i64) } else { word }
    }
}
