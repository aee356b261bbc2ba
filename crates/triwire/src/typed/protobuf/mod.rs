//! Protobuf, for owned types and for views.

mod arrays;
mod context;
mod flat;
mod inner;
mod interpreter;
#[allow(unsafe_code)]
mod leaves;
mod lists;
mod message;
mod numbers;
mod packed;
mod read;
mod read_kinds;
mod required;
mod sequence;
mod shared_list;
mod unusual;
mod write;
mod write_kinds;

pub use leaves::{Leaf, Leaves};
pub use read::{Decode, Home, Read, ViewReader};
pub(crate) use read::{read_nested, read_overflow, read_root};
pub use write::{Encode, ViewWriter, Write};
pub(crate) use write::{Unknown, overflow_bytes, to_bytes, write_field, write_root};

use super::describe::Field;
use super::kinds::encoding;
use super::number::Number;
use crate::internal::protobuf::{tag, wire};
use crate::internal::rules::{IntegerEncoding, Scalar};

/// As `dispatch!`, for the code of a generated type. A second copy of that gains about a tenth at best, so it is made
/// only if it `pays`.
macro_rules! for_type {
    ($pays:expr, $cpu:expr, |$isa:ident| $body:expr) => {
        if const { $pays } {
            crate::dispatch!(padded $cpu, |$isa| $body)
        } else {
            let $isa = crate::internal::simd::Baseline;
            $body
        }
    };
}

/// As `dispatch!`, for a kernel that is called from code for the instruction set `I`, which may be the best already.
macro_rules! for_kernel {
    ($cpu:expr, |$isa:ident: $I:ty| $body:expr) => {
        if const { <$I>::INLINES } { $body } else { crate::dispatch!(padded $cpu, |$isa| $body) }
    };
}

use {for_kernel, for_type};

/// The tags within a MessageSet, whose every field is an item of a number and a message.
mod item {
    use super::{tag, wire};

    pub const START: u32 = tag(1, wire::START_GROUP);
    pub const END: u32 = tag(1, wire::END_GROUP);
    pub const NUMBER: u32 = tag(2, wire::VARINT);
    pub const MESSAGE: u32 = tag(3, wire::LENGTH);
}

const fn number_wire_type(scalar: Scalar, encoding: u8) -> u32 {
    scalar.wire_type(if encoding == encoding::FIXED {
        IntegerEncoding::Fixed
    } else {
        IntegerEncoding::Varint
    })
}

/// Whether its values mostly take one byte.
const fn is_small<N: Number>() -> bool {
    N::ENUM.is_some() || N::SCALAR.size() == 1
}

#[inline(always)]
fn message_wire_type(field: &Field) -> u32 {
    if field.group { wire::START_GROUP } else { wire::LENGTH }
}
