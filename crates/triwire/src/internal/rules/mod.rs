//! The rules that the schema compilers, generated code and the run-time engine have in common.

mod camel;
pub mod flatbuffers;
mod hash;
pub mod json;
mod mapping;
pub mod protobuf;
mod scalar;
pub mod spelling;

pub use camel::{lower_camel, lower_camel_in};
pub use hash::Hash;
pub use mapping::*;
pub use scalar::{IntegerEncoding, Scalar};
