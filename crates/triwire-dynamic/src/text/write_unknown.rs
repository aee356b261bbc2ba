//! Prints unknown Protobuf fields by their numbers, as protoc does.

use triwire::Result;
use triwire::protobuf::{Reader as Input, wire};
use triwire::simd::Baseline;
use triwire_schema::mapping::Form;

use super::print::Quoted;
use super::write::Writer;
use crate::protobuf::item;

/// So many levels deep, bytes that could be a message are printed as one.
const GUESSES: u32 = 10;

impl Writer<'_> {
    /// `bytes` are whole fields of a message that has this form.
    pub(super) fn unknown(&mut self, bytes: &[u8], form: Form) -> Result<()> {
        let mut input = Input::new(bytes, 0..bytes.len() as u32);
        if form == Form::MessageSet
            && input.eat_tag(item::START)
            && let Some((number, body)) = item::parts(input)?
        {
            return self.delimited(number, &bytes[body.start as usize..body.end as usize], GUESSES);
        }
        self.by_number(bytes, &mut Input::new(bytes, 0..bytes.len() as u32), GUESSES)
    }

    /// Prints well-formed fields, up to the end of their group or of `bytes`.
    fn by_number(&mut self, bytes: &[u8], input: &mut Input<'_>, guesses: u32) -> Result<()> {
        while !input.at_end() {
            let tag = input.tag()?;
            let number = tag >> 3;
            match tag & 7 {
                wire::VARINT => self.scalar(number, input.varint(Baseline)?)?,
                wire::FIXED32 => self.scalar(number, format_args!("{:#010x}", input.fixed32()?))?,
                wire::FIXED64 => self.scalar(number, format_args!("{:#018x}", input.fixed64()?))?,
                wire::LENGTH => {
                    let body = input.delimited()?;
                    self.delimited(number.into(), &bytes[body.start as usize..body.end as usize], guesses)?;
                }
                wire::START_GROUP => {
                    self.message(number, |writer| writer.by_number(bytes, input, guesses.saturating_sub(1)))?
                }
                _ => break,
            }
        }
        Ok(())
    }

    fn delimited(&mut self, number: u64, body: &[u8], guesses: u32) -> Result<()> {
        let mut input = Input::new(body, 0..body.len() as u32);
        let levels = self.levels().checked_sub(1).filter(|_| guesses > 0 && !body.is_empty());
        if levels.is_some_and(|levels| self.check_fields(input, levels.min(guesses)).is_ok()) {
            self.message(number, |writer| writer.by_number(body, &mut input, guesses - 1))
        } else {
            self.scalar(number, Quoted::Bytes(body))
        }
    }

    /// Fails unless `input` holds well-formed fields, whose groups nest at most `levels` deep.
    fn check_fields(&self, mut input: Input<'_>, levels: u32) -> Result<()> {
        while !input.at_end() {
            let (at, tag) = (input.position(), input.tag()?);
            input.skip(tag, at, levels, &self.rules.limits)?;
        }
        Ok(())
    }
}
