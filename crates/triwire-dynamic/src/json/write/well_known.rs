//! Writes the special JSON forms of the well-known types.

use triwire::internal::Result;
use triwire::internal::rules::json::well_known::{
    ANY_TYPE, ANY_VALUE, format_duration, format_field_mask, format_timestamp,
};
use triwire::internal::simd::{Baseline, Isa};
use triwire::{Error, call};
use triwire_schema::mapping::{Kind, Scalar, WellKnown};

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
        let time = |format: fn(i64, i32) -> Option<String>| {
            let (seconds, nanos, name) = (part(0) as i64, part(1) as i32, &plan.message(ty).full_name);
            format(seconds, nanos).ok_or_else(|| {
                Error::invalid(format_args!("{seconds} s and {nanos} ns are out of range for a {name}"))
            })
        };
        self.descend()?;
        match form {
            WellKnown::Timestamp => self.text(&time(format_timestamp)?),
            WellKnown::Duration => self.text(&time(format_duration)?),
            WellKnown::FieldMask => self.text(&format_field_mask(
                record.list(part(0)).iter().map(|&path| record.text(path).bytes()),
            )?),
            WellKnown::Transparent => self.general_value(record, &plan.message(ty).fields[0], part(0))?,
            WellKnown::Value => match record.member(plan, ty, block) {
                None => return Err(Error::invalid("a Value that holds nothing has no JSON form")),
                Some((_, field, word)) => {
                    if matches!(field.kind, Kind::Number(number) if number.scalar == Scalar::F64)
                        && !f64::from_bits(word).is_finite()
                    {
                        return Err(Error::invalid("a Value that is NaN or infinite has no JSON form"));
                    }
                    self.general_element(record, field, word)?;
                }
            },
            WellKnown::Any => self.any(record, part(0), part(1))?,
        }
        self.levels += 1;
        Ok(())
    }

    fn any(&mut self, record: &View<'_>, url: u64, content: u64) -> Result<()> {
        let start = self.out.open();
        if !record.text(url).is_empty() || !record.text(content).is_empty() {
            let ty = any_type(self.plan, record.text(url).bytes())?;
            self.out.key(ANY_TYPE);
            self.out.value().string(Baseline, record.text(url));
            self.inside(record, content, ty, Format::Protobuf, |writer, inner| {
                match special_form(writer.plan, ty, writer.rules.style) {
                    Some(_) => {
                        writer.out.key(ANY_VALUE);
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
