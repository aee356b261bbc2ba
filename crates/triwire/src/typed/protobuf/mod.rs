//! Protobuf, for owned types and for views.

mod arrays;
mod context;
mod flat;
mod foreign;
mod general;
mod interpreter;
#[allow(unsafe_code)]
mod leaves;
mod lists;
mod measure;
mod merge;
mod message;
mod numbers;
mod packed;
mod read;
mod read_kinds;
mod required;
mod required_in_maps;
mod sequence;
mod shared_list;
mod unknown_within;
mod write;
mod write_kinds;

pub use leaves::{Leaf, Leaves};
pub(crate) use measure::encoded_len;
pub(crate) use merge::merge;
pub use read::{Decode, Read, UnknownPlace, ViewReader};
pub(crate) use read::{read_nested, read_overflow, read_root};
pub(crate) use required_in_maps::{CheckMap, check_map};
pub use write::{Encode, ViewWriter, Write};
pub(crate) use write::{Unknown, overflow_bytes, to_bytes, write_field, write_root};

use super::describe::Field;
use super::kinds::encoding;
use super::number::Number;
use crate::internal::protobuf::wire;
use crate::internal::rules::Scalar;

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

/// As `dispatch!`, for a kernel that is called from code for the instruction set `I`. If `I` is the best already, there
/// is no choice to make.
macro_rules! for_kernel {
    ($cpu:expr, |$isa:ident: $I:ty| $body:expr) => {
        if const { <$I>::INLINES } { $body } else { crate::dispatch!(padded $cpu, |$isa| $body) }
    };
}

use {for_kernel, for_type};

const fn number_wire_type(scalar: Scalar, encoding: u8) -> u32 {
    scalar.wire_type(encoding::of(encoding))
}

/// Whether the values of `N` mostly take one byte.
const fn is_small<N: Number>() -> bool {
    N::ENUM.is_some() || N::SCALAR.size() == 1
}

#[inline(always)]
fn message_wire_type(field: &Field) -> u32 {
    if field.group { wire::START_GROUP } else { wire::LENGTH }
}
