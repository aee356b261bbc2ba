//! The codecs of generated types.
//!
//! A generated type only lists its fields to a visitor ([`visit`]), each with its [kind](kinds) and its
//! [description](describe). Every codec is such a visitor. It is inlined into that list, where all that
//! it asks of the description is constant, and so what is left is the code for just those fields.

pub mod describe;
pub mod dismantle;
pub mod entry;
pub mod filling;
pub mod flatbuffers;
pub mod foreign;
pub mod json;
pub mod key;
pub mod kinds;
pub mod mask;
pub mod number;
pub mod own;
pub mod owned_bytes;
pub mod protobuf;
#[cfg(feature = "serde")]
pub mod serde;
mod stack;
pub mod visit;
