//! Prints unknown Protobuf fields by their numbers, as protoc does.

use std::ops::Range;

use triwire::internal::Result;
use triwire::internal::protobuf::message_set::{self, Item};
use triwire::internal::protobuf::{Reader as Input, wire};
use triwire::internal::simd::Baseline;
use triwire_schema::mapping::Form;

use super::print::{Hex, Label, Quoted};
use super::write::Writer;
use crate::record::Span;

/// Down to this depth, bytes that could be a message are printed as one.
const GUESSES: u32 = 10;

impl Writer<'_> {
    /// `fields` are whole ones of a message that has this form.
    pub(super) fn unknown(&mut self, fields: Span, form: Form) -> Result<()> {
        let mut input = Input::new(self.record.bytes, fields.start..fields.start + fields.len);
        let mut content = input;
        if form == Form::MessageSet
            && content.eat_tag(message_set::START)
            && let Some(Item { number, body, .. }) = Item::read(content)
        {
            return self.delimited(Label(number), body, GUESSES);
        }
        self.by_number(&mut input, GUESSES)
    }

    /// Prints well-formed fields, up to the end of their group or of `input`.
    fn by_number(&mut self, input: &mut Input<'_>, guesses: u32) -> Result<()> {
        while !input.at_end() {
            let tag = input.tag()?;
            let number = Label((tag >> 3).into());
            match tag & 7 {
                wire::VARINT => self.scalar(number, input.varint(Baseline)?)?,
                wire::FIXED32 => self.scalar(number, Hex(input.fixed32()?.to_be_bytes()))?,
                wire::FIXED64 => self.scalar(number, Hex(input.fixed64()?.to_be_bytes()))?,
                wire::LENGTH => self.delimited(number, input.delimited()?, guesses)?,
                wire::START_GROUP => {
                    self.message(number, |writer| writer.by_number(input, guesses.saturating_sub(1)))?
                }
                _ => break,
            }
        }
        Ok(())
    }

    fn delimited(&mut self, number: Label, range: Range<u32>, guesses: u32) -> Result<()> {
        let body = &self.record.bytes[range.start as usize..range.end as usize];
        let levels = self.levels().checked_sub(1).filter(|_| guesses > 0 && !body.is_empty());
        if levels.and_then(|levels| after_fields(body, None, levels.min(guesses))).is_some() {
            let mut input = Input::new(self.record.bytes, range);
            self.message(number, |writer| writer.by_number(&mut input, guesses - 1))
        } else {
            self.scalar(number, Quoted::Bytes(body))
        }
    }
}

/// Passes over well-formed fields whose groups nest at most `levels` deep, up to the tag `end` if there is one.
///
/// Most guesses fail, so this makes none of the errors that [`Input::skip`] would.
fn after_fields(mut bytes: &[u8], end: Option<u32>, levels: u32) -> Option<&[u8]> {
    while end.is_some() || !bytes.is_empty() {
        let tag = short_varint(&mut bytes).filter(|tag| tag >> 3 != 0)?;
        bytes = match tag & 7 {
            wire::VARINT => &bytes[bytes.iter().take(10).position(|&byte| byte < 0x80)? + 1..],
            wire::FIXED32 => bytes.get(4..)?,
            wire::FIXED64 => bytes.get(8..)?,
            wire::LENGTH => short_varint(&mut bytes).and_then(|len| bytes.get(len as usize..))?,
            wire::START_GROUP => after_fields(bytes, Some(tag + 1), levels.checked_sub(1)?)?,
            _ => return (end == Some(tag)).then_some(bytes),
        };
    }
    Some(bytes)
}

/// A tag or a length.
#[inline(always)]
fn short_varint(bytes: &mut &[u8]) -> Option<u32> {
    let mut value = 0;
    for index in 0..5 {
        let &byte = bytes.split_off_first()?;
        value |= u64::from(byte & 0x7f) << (7 * index);
        if byte < 0x80 {
            return value.try_into().ok();
        }
    }
    None
}
