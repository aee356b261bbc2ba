//! All that is shared with generated code and with triwire's other crates. Any of it may change in any release.

pub mod flatbuffers;
pub mod flexbuffers;
pub mod framing;
mod generated;
pub mod json;
mod macros;
pub mod mem;
pub mod protobuf;
pub mod rules;
#[allow(unsafe_code)]
pub mod simd;

pub use generated::*;

pub use crate::error::Excerpt;
