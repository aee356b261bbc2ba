//! All that is shared with generated code and with triwire's other crates. Any of it may change in any release.

#[cfg(feature = "std")]
pub mod compression;
pub mod flatbuffers;
pub mod flexbuffers;
#[cfg(feature = "std")]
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
