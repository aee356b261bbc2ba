//! A MessageSet stores each field as an *item*: a group of the field's number and its message.

use core::ops::Range;

use super::{Reader, Writer, tag, wire};
use crate::internal::simd::Baseline;

pub const START: u32 = tag(1, wire::START_GROUP);
pub const END: u32 = tag(1, wire::END_GROUP);
pub const NUMBER: u32 = tag(2, wire::VARINT);
/// The number of the field that holds an item's message.
pub const MESSAGE_FIELD: u32 = 3;
const MESSAGE: u32 = tag(MESSAGE_FIELD, wire::LENGTH);

pub struct Item {
    pub number: u64,
    /// The position of the message's length.
    pub length_at: u32,
    pub body: Range<u32>,
}

impl Item {
    /// Reads the item whose [`START`] lies just before `input`. An item that holds anything but one number and one
    /// message gives `None`, and counts as an unknown field.
    pub fn read(mut input: Reader<'_>) -> Option<Self> {
        let (mut number, mut message) = (None, None);
        loop {
            match input.tag().ok()? {
                END => break,
                NUMBER if number.is_none() => number = Some(input.varint(Baseline).ok()?),
                MESSAGE if message.is_none() => message = Some((input.position(), input.delimited().ok()?)),
                _ => return None,
            }
        }
        let (length_at, body) = message?;
        Some(Self { number: number?, length_at, body })
    }
}

/// Writes an item up to its [`MESSAGE_FIELD`].
pub fn start_item(out: &mut Writer<'_>, number: u32) {
    out.raw(&[START as u8, NUMBER as u8]);
    out.value().varint(Baseline, number.into());
}

pub fn end_item(out: &mut Writer<'_>) {
    out.raw(&[END as u8]);
}
