//! The fields of a MessageSet, each of which is an item of a number and a message.

use std::ops::Range;

use triwire::internal::Result;
use triwire::internal::protobuf::{Reader as Input, tag, wire};
use triwire::internal::simd::Baseline;

pub const START: u32 = tag(1, wire::START_GROUP);
pub const END: u32 = tag(1, wire::END_GROUP);
pub const NUMBER: u32 = tag(2, wire::VARINT);
pub const MESSAGE: u32 = tag(3, wire::LENGTH);

/// The number and the message of a well-formed item that has just started, unless it holds anything else.
pub fn parts(mut input: Input<'_>) -> Result<Option<(u64, Range<u32>)>> {
    let (mut number, mut body) = (None, None);
    loop {
        match input.tag()? {
            END => return Ok(number.zip(body)),
            NUMBER if number.is_none() => number = Some(input.varint(Baseline)?),
            MESSAGE if body.is_none() => body = Some(input.delimited()?),
            _ => return Ok(None),
        }
    }
}
