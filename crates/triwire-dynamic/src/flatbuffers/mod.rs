//! FlatBuffers, to and from a record.

pub mod extent;
pub mod read;
mod read_any;
pub mod steps;
pub mod verify;
pub mod write;
