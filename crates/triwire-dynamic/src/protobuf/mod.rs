//! Protobuf, to and from a record.

mod coding;
pub mod read;
mod read_any;
mod read_steps;
pub mod write;
mod write_steps;

use triwire::protobuf::{tag, wire};

/// The tags within a MessageSet, whose every field is an item of a number and a message.
mod item {
    use super::{tag, wire};

    pub const START: u32 = tag(1, wire::START_GROUP);
    pub const END: u32 = tag(1, wire::END_GROUP);
    pub const NUMBER: u32 = tag(2, wire::VARINT);
    pub const MESSAGE: u32 = tag(3, wire::LENGTH);
}
