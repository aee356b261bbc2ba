//! The runtime against independent truth: std, serde_json, naive twins and the formats' own examples.
//!
//! One binary holds them all, so that it is linked once. Every random test has a fixed seed.

#[macro_use]
mod support;

mod errors;
#[cfg(not(target_family = "wasm"))]
mod fence;
mod flatbuffers;
mod flexbuffers;
mod flexbuffers_official;
#[cfg(feature = "std")]
mod framings;
mod json_gaps;
mod json_numbers;
mod json_quick;
mod json_text;
mod kernels;
mod lengths;
mod output;
#[cfg(not(target_family = "wasm"))]
mod page_edges;
mod protobuf;
#[cfg(feature = "std")]
mod stream;
mod string;
mod vtables;
mod well_known;
#[cfg(feature = "std")]
mod well_known_helpers;
