//! Writes the special JSON forms of the well-known types.

use triwire::call;
use triwire::internal::Result;
use triwire::internal::rules::json::any::{TYPE_KEY, VALUE_KEY};
use triwire::internal::rules::json::well_known as rules;
use triwire::internal::simd::{Baseline, Isa};
use triwire_schema::mapping::WellKnown;

use super::Writer;
use crate::Format;
use crate::json::{any_type, special_form};
use crate::record::{Block, ROOT, View};

impl<I: Isa> Writer<'_, I> {
    pub(super) fn well_known(
        &mut self,
        record: &View<'_>,
        form: WellKnown,
        ty: usize,
        block: Block,
    ) -> Result<()> {
        let plan = self.plan;
        // The default of each of these fields is the word 0.
        let part = |index: usize| record.field(block, plan.layout(ty).cells[index]).unwrap_or(0);
        self.descend()?;
        match form {
            WellKnown::Timestamp => rules::write_timestamp(&mut self.out, part(0) as i64, part(1) as i32)?,
            WellKnown::Duration => rules::write_duration(&mut self.out, part(0) as i64, part(1) as i32)?,
            WellKnown::FieldMask => {
                let paths = record.list(part(0)).iter().map(|&path| record.text(path).bytes());
                rules::write_field_mask(&mut self.out, paths)?
            }
            WellKnown::Transparent => self.general_value(record, &plan.message(ty).fields[0], part(0))?,
            WellKnown::Value => {
                let (index, field, word) = record.member(plan, ty, block).ok_or_else(rules::empty_value)?;
                if index == rules::VALUE_NUMBER {
                    rules::check_value_number(f64::from_bits(word))?;
                }
                // Its null stays one where enums are numbers.
                match index {
                    rules::VALUE_NULL => self.out.value().null(),
                    _ => self.general_element(record, field, word)?,
                }
            }
            WellKnown::Any => self.any(record, part(0), part(1))?,
        }
        self.levels += 1;
        Ok(())
    }

    fn any(&mut self, record: &View<'_>, url: u64, content: u64) -> Result<()> {
        let start = self.out.open();
        if !record.text(url).is_empty() || !record.text(content).is_empty() {
            let ty = any_type(self.plan, record.text(url).bytes())?;
            self.out.key(TYPE_KEY);
            self.out.value().string(Baseline, record.text(url));
            self.inside(record, content, ty, Format::Protobuf, |writer, inner| {
                match special_form(writer.plan, ty, writer.rules.style) {
                    Some(_) => {
                        writer.out.key(VALUE_KEY);
                        writer.general_message(inner, ty, ROOT)
                    }
                    None => call!(writer.content(inner, ty as u32, ROOT)),
                }
            })?;
        }
        self.out.close(start, b"{}");
        Ok(())
    }
}
