//! The well-known types of Protobuf that have a JSON form of their own, and `Empty`.
//!
//! Generated code uses these for the types of `google.protobuf`, so crates share them.

mod any;
mod field_mask;
mod generated;
mod json_value;
mod time;
#[cfg(any(feature = "chrono", feature = "time", feature = "jiff"))]
mod time_crates;

pub use generated::google::protobuf::*;

pub use crate::typed::json::AnyType;
