//! Writes the messages that the `plain` style shows as the bare value of one field.

use triwire::call;
use triwire::internal::Result;
use triwire::internal::rules::json::{choice, open};
use triwire::internal::simd::Isa;
use triwire_schema::mapping::{Bare, Content};

use super::Writer;
use crate::record::{Block, View};

impl<I: Isa> Writer<'_, I> {
    pub(super) fn bare(&mut self, record: &View<'_>, form: Bare, ty: usize, block: Block) -> Result<()> {
        let (plan, start) = (self.plan, self.out.open());
        if form == Bare::Open {
            call!(self.object(record, ty as u32, block))?;
            return open::spread(&mut self.out, start, &self.rules.limits);
        }
        self.descend()?;
        match (form, record.fields(plan, ty, block).next()) {
            (Bare::Collection, held) => {
                self.general_value(record, &plan.message(ty).fields[0], held.map_or(0, |(.., word)| word))?
            }
            (_, None) => self.out.value().null(),
            (Bare::Choice, Some((_, field, word))) => {
                self.general_element(record, field, word)?;
                choice::finish(&mut self.out, start, field.number.unwrap_or(0));
            }
            (_, Some((_, field, word))) if self.rules.json.is_hex(field) => {
                self.general_element(record, field, word)?
            }
            (_, Some((.., word))) => self.flatc_bytes(record, Content::FlexBuffer, word)?,
        }
        self.levels += 1;
        Ok(())
    }
}
