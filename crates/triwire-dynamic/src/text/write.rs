//! Writes the text format as `protoc --decode` does: a line for each value, in the order of numbers.

use std::fmt::Display;
use std::io::Write;

use triwire::{Result, growth};
use triwire_schema::mapping::{Field, Form, Kind, Number, Scalar};

use super::print::{Float, Quoted};
use crate::codec::{Job, Rules};
use crate::plan::{Omit, Plan};
use crate::record::{Block, ROOT, View};

/// Only a longer line leaves it to the vector how far to grow.
const USUAL_LINE: usize = 1024;

pub(super) struct Writer<'a> {
    out: &'a mut Vec<u8>,
    /// Where the message starts in `out`.
    start: usize,
    record: View<'a>,
    plan: &'a Plan,
    pub(super) rules: &'a Rules,
    /// The brackets that are open.
    depth: u32,
}

#[inline(never)]
pub fn root(&Job { plan, ty, rules }: &Job<'_>, record: &View<'_>, out: &mut Vec<u8>) -> Result<()> {
    let start = out.len();
    let written = Writer { out, start, record: *record, plan, rules, depth: 0 }.fields(ty, ROOT);
    written.inspect_err(|_| out.truncate(start))
}

impl Writer<'_> {
    fn fields(&mut self, ty: usize, block: Block) -> Result<()> {
        let (plan, record) = (self.plan, self.record);
        let form = plan.message(ty).form;
        for (_, field, word) in record.fields(plan, ty, block) {
            if form == Form::MapEntry || !Omit::unless_set(field).omits(word) {
                record.each(plan, field, word, |element| self.value(field, element))?;
            }
        }
        let unknown = record.field(block, plan.layout(ty).unknown).filter(|_| self.rules.keep_unknown);
        let unknown = record.list(unknown.unwrap_or(0));
        unknown.iter().try_for_each(|&fields| self.unknown(record.text(fields).bytes(), form))
    }

    fn value(&mut self, field: &Field, word: u64) -> Result<()> {
        let name = field.text_name();
        match field.kind {
            Kind::Number(number) => self.number(name, number, word),
            Kind::String { .. } => self.scalar(name, Quoted::Text(self.record.text(word).bytes())),
            Kind::Bytes(_) => self.scalar(name, Quoted::Bytes(self.record.text(word).bytes())),
            Kind::Message { index, .. } => self.message(name, |writer| writer.fields(index, word as Block)),
        }
    }

    fn number(&mut self, name: &str, number: Number, word: u64) -> Result<()> {
        let plan = self.plan;
        let enumeration = number.enumeration.filter(|&index| plan.mapping.enums[index].named_in_proto);
        match (enumeration.and_then(|index| plan.enum_name(index, word)), number.scalar) {
            (Some(value), _) => self.scalar(name, value),
            (_, Scalar::Bool) => self.scalar(name, word != 0),
            (_, Scalar::F32) => self.scalar(name, Float::Narrow(f32::from_bits(word as u32))),
            (_, Scalar::F64) => self.scalar(name, Float::Wide(f64::from_bits(word))),
            (_, integer) => self.scalar(name, integer.integer(word)),
        }
    }

    pub(super) fn scalar(&mut self, name: impl Display, value: impl Display) -> Result<()> {
        self.line(format_args!("{name}: {value}"))
    }

    pub(super) fn message(
        &mut self,
        name: impl Display,
        content: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if self.levels() == 0 {
            return Err(self.rules.limits.too_deep());
        }
        self.line(format_args!("{name} {{"))?;
        self.depth += 1;
        content(self)?;
        self.depth -= 1;
        self.line('}')
    }

    /// The levels of messages that may still be entered.
    pub(super) fn levels(&self) -> u32 {
        self.rules.levels.saturating_sub(1 + self.depth)
    }

    /// Names and indentation may be any length, so the size of the record does not bound the text.
    fn line(&mut self, text: impl Display) -> Result<()> {
        growth::reserve(self.out, USUAL_LINE);
        self.out.resize(self.out.len() + 2 * self.depth as usize, b' ');
        writeln!(self.out, "{text}").expect("a vector takes any bytes");
        self.rules.limits.check_size(self.out.len() - self.start).map(drop)
    }
}
