//! Protobuf, to and from a record.

pub mod coding;
pub mod item;
pub mod owner;
pub mod read;
mod read_any;
mod read_steps;
pub mod write;
mod write_steps;
