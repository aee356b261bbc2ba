//! Writes JSON: the inner loops, for the values that need no look at the mapping.

mod bare;
mod general;
pub mod steps;
mod well_known;

use triwire::internal::Result;
use triwire::internal::json::layout::indent;
use triwire::internal::json::{Fragment, Value, Writer as Output};
use triwire::internal::simd::{Baseline, Isa};
use triwire::{Error, JsonStyle, call};
use triwire_schema::mapping::{Absence, Field, Form, Kind, Style};

use self::steps::{ExtraMembers, JsonWriteOp, JsonWriteStep, JsonWriteTable, JsonWriteTables};
use super::special_form;
use crate::compiled::CompiledPlan;
use crate::job::{Job, Rules};
use crate::record::{Block, ROOT, View};

struct Writer<'a, I> {
    isa: I,
    out: Output<'a>,
    tables: &'a JsonWriteTables,
    plan: &'a CompiledPlan,
    rules: &'a Rules,
    /// The levels of messages that may still be entered.
    levels: u32,
    /// The work that the messages inside bytes have caused, and its bound.
    spent: u64,
    budget: u64,
}

#[inline(always)]
pub fn root<I: Isa>(
    isa: I,
    job: &Job<'_>,
    record: &View<'_>,
    out: &mut Vec<u8>,
    as_line: bool,
) -> Result<()> {
    message(isa, job, (record, ROOT), out, as_line)
}

/// As [`root`], for any message of the record.
#[inline(always)]
pub fn message<I: Isa>(
    isa: I,
    job @ &Job { plan, ty, rules }: &Job<'_>,
    (record, block): (&View<'_>, Block),
    out: &mut Vec<u8>,
    as_line: bool,
) -> Result<()> {
    let writer = &mut Writer::new(isa, job, record, out);
    match special_form(plan, ty, rules.style) {
        Some(_) => writer.general_message(record, ty, block)?,
        None => writer.object(record, ty as u32, block)?,
    }
    if rules.json.pretty {
        indent(&mut writer.out.out, &rules.limits)?;
    }
    writer.out.finish(&rules.limits)?;
    writer.out.out.put_first(*b"\n", as_line.into());
    writer.out.out.commit();
    Ok(())
}

/// The value of a singular field alone, or one element of a repeated one.
pub fn element(job: &Job<'_>, record: &View<'_>, field: &Field, word: u64) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    let mut writer = Writer::new(Baseline, job, record, &mut out);
    writer.general_element(record, field, word)?;
    writer.out.finish(&job.rules.limits)?;
    Ok(out)
}

impl<'a, I: Isa> Writer<'a, I> {
    #[inline(always)]
    fn new(isa: I, &Job { plan, rules, .. }: &Job<'a>, record: &View<'_>, out: &'a mut Vec<u8>) -> Self {
        let (tables, budget) = (plan.json_write(rules), rules.limits.budget(record.bytes.len() as u32));
        Self { isa, out: Output::new(out), tables, plan, rules, levels: rules.levels, spent: 0, budget }
    }

    #[inline(always)]
    fn context(&self) -> LeafContext<'a> {
        LeafContext { tables: self.tables, rules: self.rules, written: self.out.out.len() }
    }

    /// Names, escapes and shared data make output that the size of the record does not bound.
    #[inline(always)]
    fn check_size(&self) -> Result<()> {
        self.rules.limits.check_size(self.out.out.len()).map(drop)
    }

    #[inline(always)]
    fn object(&mut self, record: &View<'_>, ty: u32, block: Block) -> Result<()> {
        let start = self.out.open();
        self.content(record, ty, block)?;
        self.out.close(start, b"{}");
        Ok(())
    }

    /// The members of an object, one level down.
    #[inline(always)]
    fn content(&mut self, record: &View<'_>, ty: u32, block: Block) -> Result<()> {
        self.descend()?;
        self.members(record, &self.tables.messages[ty as usize], block)?;
        self.levels += 1;
        Ok(())
    }

    #[inline(always)]
    fn members(&mut self, record: &View<'_>, table: &JsonWriteTable, block: Block) -> Result<()> {
        self.check_size()?;
        for (index, step) in record.present(&table.shape, block).steps(&table.steps) {
            let word = record.words[block as usize + step.word as usize];
            self.member(record, (table, index), step, word)?;
        }
        match &table.extra_members {
            None => Ok(()),
            Some(extra) => call!(self.extra_members(record, table, &**extra, block)),
        }
    }

    /// Writes a field with its key, unless the step leaves its value out.
    #[inline(always)]
    fn member(
        &mut self,
        record: &View<'_>,
        (table, index): (&JsonWriteTable, usize),
        step: &JsonWriteStep,
        word: u64,
    ) -> Result<()> {
        if step.omit.omits(word) {
            return Ok(());
        }
        let (context, value) = (self.context(), self.out.member(&step.key));
        let Err(value) = leaf(self.isa, value, context, record, (step.op, step.child), word) else {
            return Ok(());
        };
        if step.op == JsonWriteOp::Union
            && record.member(self.plan, step.child as usize, word as Block).is_none()
        {
            return Ok(());
        }
        value.open();
        let written = match step.op {
            JsonWriteOp::Message | JsonWriteOp::Union => {
                call!(self.object(record, step.child, word as Block))
            }
            JsonWriteOp::Messages => call!(self.objects(record, step.child, record.list(word))),
            JsonWriteOp::List => call!(self.list(record, (table, index), step, word)),
            JsonWriteOp::General => {
                self.general_member(record, self.plan.field(&table.shape, index as u32), word)
            }
            _ => self.general_element(record, self.plan.field(&table.shape, index as u32), word),
        };
        written.map_err(|error| self.in_field(error, table, index))
    }

    #[inline(always)]
    fn extra_members(
        &mut self,
        record: &View<'_>,
        table: &JsonWriteTable,
        extra: &ExtraMembers,
        block: Block,
    ) -> Result<()> {
        let ty = table.shape.ty as usize;
        for ((step, absence), (field, cell)) in extra.all_fields.iter().zip(self.plan.fields(ty)) {
            let default = if let Kind::Number(number) = field.kind
                && !field.is_repeated()
            {
                number.default
            } else {
                0
            };
            match record.field(block, cell).or((*absence == Some(Absence::Default)).then_some(default)) {
                Some(word) if *absence != Some(Absence::NoMember) || self.has_member(record, field, word) => {
                    self.member(record, (table, cell.index as usize), step, word)?
                }
                _ => self.absent(field, *absence),
            }
        }
        if extra.has_overflow { self.overflow(record, ty, block) } else { Ok(()) }
    }

    #[cold]
    #[inline(never)]
    fn in_field(&self, error: Error, table: &JsonWriteTable, index: usize) -> Error {
        error.in_field(&self.plan.field(&table.shape, index as u32).name)
    }

    /// Adds the message in `block` to the path: by its key if it is a map's entry, and otherwise by its position.
    #[cold]
    #[inline(never)]
    fn in_element(
        &self,
        error: Error,
        record: &View<'_>,
        table: &JsonWriteTable,
        position: usize,
        block: u64,
    ) -> Error {
        match table.shape.ty as usize {
            ty if self.plan.message(ty).form == Form::MapEntry => {
                error.in_element(record.show_key(self.plan, ty, block))
            }
            _ => error.in_element(position),
        }
    }

    #[inline(always)]
    fn descend(&mut self) -> Result<()> {
        self.levels = self.levels.checked_sub(1).ok_or_else(|| self.rules.limits.too_deep())?;
        Ok(())
    }

    #[inline(always)]
    fn objects(&mut self, record: &View<'_>, ty: u32, blocks: &[u64]) -> Result<()> {
        let (table, list) = (&self.tables.messages[ty as usize], self.out.open());
        if !blocks.is_empty() {
            self.descend().map_err(|error| self.in_element(error, record, table, 0, blocks[0]))?;
            for (position, &block) in blocks.iter().enumerate() {
                let start = self.out.element().open();
                self.members(record, table, block as Block)
                    .map_err(|error| self.in_element(error, record, table, position, block))?;
                self.out.close(start, b"{}");
            }
            self.levels += 1;
        }
        self.out.close(list, b"[]");
        Ok(())
    }

    #[inline(always)]
    fn list(
        &mut self,
        record: &View<'_>,
        (table, index): (&JsonWriteTable, usize),
        step: &JsonWriteStep,
        word: u64,
    ) -> Result<()> {
        self.check_size()?;
        if step.element == JsonWriteOp::F64 {
            self.out.floats(self.isa, record.list(word), f64::from_bits, float_style(self.rules));
            return Ok(());
        }
        let (start, op) = (self.out.open(), (step.element, step.child));
        for &element in record.list(word) {
            let context = self.context();
            if let Err(value) = leaf(self.isa, self.out.element(), context, record, op, element) {
                value.open();
                self.general_element(record, self.plan.field(&table.shape, index as u32), element)?;
            }
        }
        self.out.close(start, b"[]");
        Ok(())
    }
}

/// A style that names the floats that are not finite as the rules do.
#[inline(always)]
fn float_style(rules: &Rules) -> JsonStyle {
    if rules.style == Style::Flatc { JsonStyle::Flatc } else { JsonStyle::Proto }
}

/// What [`leaf`] needs of the writer whose output it has borrowed.
struct LeafContext<'a> {
    tables: &'a JsonWriteTables,
    rules: &'a Rules,
    written: usize,
}

/// Writes a value that has no parts, or else hands its place back.
#[inline(always)]
fn leaf<'o, 'a, I: Isa>(
    isa: I,
    value: Value<'o, 'a>,
    LeafContext { tables, rules, written }: LeafContext<'_>,
    record: &View<'_>,
    (op, child): (JsonWriteOp, u32),
    word: u64,
) -> std::result::Result<(), Value<'o, 'a>> {
    let name = || -> Option<&Fragment> { tables.enums[child as usize].get(usize::try_from(word).ok()?) };
    match op {
        JsonWriteOp::Narrow => value.narrow(isa, word, true),
        JsonWriteOp::Signed => value.signed(isa, word as i64),
        JsonWriteOp::Unsigned => value.unsigned(isa, word),
        JsonWriteOp::QuotedSigned | JsonWriteOp::QuotedUnsigned => {
            value.quoted(isa, word, op == JsonWriteOp::QuotedSigned)
        }
        JsonWriteOp::Bool => value.bool(word != 0),
        JsonWriteOp::F32 => value.float(isa, f32::from_bits(word as u32), float_style(rules)),
        JsonWriteOp::F64 => value.float(isa, f64::from_bits(word), float_style(rules)),
        JsonWriteOp::String if written > rules.limits.size() => return Err(value),
        JsonWriteOp::String => value.string(isa, record.text(word)),
        JsonWriteOp::Enum => match name() {
            Some(name) => value.fragment(name),
            None => return Err(value),
        },
        JsonWriteOp::Message
        | JsonWriteOp::Union
        | JsonWriteOp::Messages
        | JsonWriteOp::List
        | JsonWriteOp::General => {
            return Err(value);
        }
    }
    Ok(())
}
