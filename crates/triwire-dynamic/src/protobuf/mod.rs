//! Protobuf, to and from a record.

pub mod coding;
pub mod owner;
pub mod read;
mod read_general;
pub mod read_steps;
pub mod write;
pub mod write_steps;
