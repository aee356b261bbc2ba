//! The runtime of triwire: Protobuf, FlatBuffers and JSON from one schema.
//!
//! This crate holds what every codec shares: [`Error`], [`Limits`] and [`JsonStyle`], and in hidden
//! modules the readers and writers of the three formats. To load a schema and convert messages,
//! see `triwire-dynamic`.
//!
//! The hidden modules are no stable interface. They serve triwire's own crates, which pin this
//! one's exact version.

#![no_std]
#![deny(unsafe_code)]

extern crate alloc;

mod error;
mod limits;

#[doc(hidden)]
pub mod flatbuffers;
#[doc(hidden)]
pub mod flexbuffers;
#[doc(hidden)]
pub mod json;
#[doc(hidden)]
#[allow(unsafe_code)]
pub mod output;
#[doc(hidden)]
#[allow(unsafe_code)]
pub mod padded;
#[doc(hidden)]
pub mod protobuf;
#[doc(hidden)]
#[allow(unsafe_code)]
pub mod simd;
#[doc(hidden)]
pub mod well_known;
#[doc(hidden)]
pub mod window;

pub use error::{Error, ErrorKind};
#[doc(hidden)]
pub use error::{Excerpt, Result};
pub use json::JsonStyle;
pub use limits::Limits;

/// Marks the branch that calls it as the rare one.
#[cold]
#[inline(always)]
fn unlikely() {}
