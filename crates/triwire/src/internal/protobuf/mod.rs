//! The Protobuf wire format.

pub mod message_set;
mod reader;
pub(crate) mod varints;
mod writer;

pub(crate) use reader::truncated;
pub use reader::{Reader, leading_length};
pub use varints::GROUP;
pub(crate) use writer::compact_varint;
pub use writer::{Mark, Tag, Value, Writer};

/// The bit of each byte of a varint that says that another follows.
const CONTINUES: u64 = 0x8080_8080_8080_8080;

/// The low three bits of a tag: how the value that follows is framed.
pub mod wire {
    pub const VARINT: u32 = 0;
    pub const FIXED64: u32 = 1;
    pub const LENGTH: u32 = 2;
    pub const START_GROUP: u32 = 3;
    pub const END_GROUP: u32 = 4;
    pub const FIXED32: u32 = 5;
}

#[inline(always)]
pub const fn tag(number: u32, wire_type: u32) -> u32 {
    number << 3 | wire_type
}

/// This serves 32-bit values too, once they are sign-extended.
#[inline(always)]
pub const fn zigzag(value: i64) -> u64 {
    (value << 1 ^ value >> 63) as u64
}

#[inline(always)]
pub const fn unzigzag(value: u64) -> i64 {
    (value >> 1) as i64 ^ -((value & 1) as i64)
}
