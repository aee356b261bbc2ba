//! The Protobuf types and wire types of fields.

use triwire::internal::protobuf::wire;

use super::{Field, IntegerEncoding, Kind, Scalar};
use crate::proto::ranges::{IMPLEMENTATION_NUMBERS, MAX_FIELD_NUMBER};

impl Kind {
    /// The wire type of a single value, or of an element that is not packed.
    #[inline]
    pub fn wire_type(&self) -> u32 {
        match self {
            Self::Number(number) => number.scalar.wire_type(number.encoding),
            Self::Message { group: true, .. } => wire::START_GROUP,
            _ => wire::LENGTH,
        }
    }

    /// How many bytes a value takes after its tag, if all values take the same.
    pub fn fixed_width(&self) -> Option<u32> {
        match self.wire_type() {
            wire::FIXED32 => Some(4),
            wire::FIXED64 => Some(8),
            _ => None,
        }
    }
}

impl Field {
    /// The wire type that the field is written with.
    #[inline]
    pub fn wire_type(&self) -> u32 {
        if self.packed { wire::LENGTH } else { self.kind.wire_type() }
    }

    /// The field's number, if a tag can hold it. Only an item of a MessageSet can have a higher one.
    pub fn number_in_tag(&self) -> Option<u32> {
        self.number.filter(|&number| i64::from(number) <= MAX_FIELD_NUMBER)
    }
}

/// `number`, if a `.proto` could give it to a field.
pub(super) fn legal_number(number: i128) -> Option<u32> {
    let number = i64::try_from(number).ok()?;
    let is_legal = (1..=MAX_FIELD_NUMBER).contains(&number) && !IMPLEMENTATION_NUMBERS.contains(&number);
    is_legal.then_some(number as u32)
}

/// A number's type as a `.proto` spells it. Integers of 8 and 16 bits are widened to 32.
pub fn protobuf_type(scalar: Scalar, encoding: IntegerEncoding) -> &'static str {
    let [narrow, wide] = match (scalar, encoding) {
        (Scalar::Bool, _) => return "bool",
        (Scalar::F32 | Scalar::F64, _) => ["float", "double"],
        (_, IntegerEncoding::ZigZag) => ["sint32", "sint64"],
        (_, IntegerEncoding::Fixed) if scalar.is_signed() => ["sfixed32", "sfixed64"],
        (_, IntegerEncoding::Fixed) => ["fixed32", "fixed64"],
        _ if scalar.is_signed() => ["int32", "int64"],
        _ => ["uint32", "uint64"],
    };
    if scalar.size() == 8 { wide } else { narrow }
}
