//! The well-known types of Protobuf that have a JSON form of their own, and `Empty`.
//!
//! Generated code uses these for the types of `google.protobuf`, so crates share them.

mod generated;
mod helpers;

pub use generated::google::protobuf::*;

pub use crate::typed::json::AnyType;
