//! FlatBuffers, to and from a record.

pub mod extent;
mod presence;
pub mod read;
mod read_general;
pub mod steps;
pub mod verify;
pub mod write;
