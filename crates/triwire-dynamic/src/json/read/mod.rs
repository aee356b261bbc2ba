//! Reads JSON into a record, by the runtime's [walk](triwire::internal::json::walk).

mod bare;
mod fields;
mod flatc;
mod general;
mod open;
mod sieve;
pub mod steps;
mod well_known;

use std::ops::{Deref, DerefMut};

use triwire::internal::Result;
use triwire::internal::json::Reader as Input;
use triwire::internal::json::walk::{self, Elements, Gaps, Walk};
use triwire::internal::simd::Isa;
use triwire::{Error, ErrorKind, call};
use triwire_schema::mapping::Style;

use self::fields::Object;
use self::flatc::Overflow;
use self::steps::{JsonReadOp, JsonReadStep, JsonReadTable, JsonReadTables};
use crate::compiled::CompiledPlan;
use crate::job::{Job, Rules};
use crate::record::{Arena, Block, Record, span};

struct Reader<'a, I> {
    isa: I,
    walk: Walk<'a>,
    tables: &'a JsonReadTables,
    plan: &'a CompiledPlan,
    rules: &'a Rules,
    overflows: Vec<Overflow>,
    /// Where the latest unknown enum value ends.
    unknown_at: u32,
}

impl<'a, I> Deref for Reader<'a, I> {
    type Target = Walk<'a>;

    #[inline(always)]
    fn deref(&self) -> &Walk<'a> {
        &self.walk
    }
}

impl<'a, I> DerefMut for Reader<'a, I> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Walk<'a> {
        &mut self.walk
    }
}

#[inline(always)]
pub fn root<I: Isa>(isa: I, job: &Job<'_>, record: &mut Record, len: u32) -> Result<()> {
    let Job { plan, ty, rules } = *job;
    let tables = plan.json_read(rules.style);
    let input = Input::new(isa, &record.bytes, len, rules.style == Style::Flatc)
        .map_err(|error| general::bad_text(job, &record.bytes, error))?
        .plain(rules.style == Style::Plain, plan.message(ty).is_exact);
    let gaps = Gaps::get(len as usize);
    let walk = Walk::new(input, &gaps, &rules.limits, rules.levels, !rules.reject_unknown);
    let reader = &mut Reader { isa, walk, tables, plan, rules, overflows: Vec::new(), unknown_at: 0 };
    match super::special_form(plan, ty, rules.style) {
        Some(_) => reader.general_message(&mut record.arena, ty)?,
        None if tables.messages[ty].is_selection => call!(reader.selection(&mut record.arena, ty as u32))?,
        None => reader.object_inline(&mut record.arena, &tables.messages[ty])?,
    };
    reader.input.end()?;
    let overflows = std::mem::take(&mut reader.overflows);
    if overflows.is_empty() { Ok(()) } else { flatc::read_overflows(isa, job, record, overflows) }
}

impl<I: Isa> Reader<'_, I> {
    #[inline(always)]
    fn object(&mut self, arena: &mut Arena, ty: u32) -> Result<u64> {
        let (start, table) = (self.input.position(), &self.tables.messages[ty as usize]);
        let block = self.enter(arena, table)?;
        walk::object(self.isa, self, Object { arena, table, block })?;
        Ok(self.leave(arena, table, block, start))
    }

    /// The same, with its loop inlined.
    #[inline(always)]
    fn object_inline(&mut self, arena: &mut Arena, table: &JsonReadTable) -> Result<u64> {
        let (start, block) = (self.input.position(), self.enter(arena, table)?);
        walk::object_inline(self.isa, self, Object { arena, table, block })?;
        Ok(self.leave(arena, table, block, start))
    }

    /// Goes one level down, into a new block.
    #[inline(always)]
    fn enter(&mut self, arena: &mut Arena, table: &JsonReadTable) -> Result<Block> {
        self.descend()?;
        arena.block(&table.shape).map_err(|error| error.at(self.input.position()))
    }

    /// Comes back from the block of the message at `start`, and returns its word.
    #[inline(always)]
    fn leave(&mut self, arena: &mut Arena, table: &JsonReadTable, block: Block, start: u32) -> u64 {
        self.levels += 1;
        arena.close(&table.shape, block, start);
        block.into()
    }

    #[inline(always)]
    fn objects(&mut self, arena: &mut Arena, ty: u32) -> Result<u64> {
        let (table, list) = (&self.tables.messages[ty as usize], arena.start_list());
        walk::array(self.isa, self, &mut Objects { arena, table, list })?;
        Ok(arena.end_list(list)?.word())
    }

    #[inline(always)]
    fn list(&mut self, arena: &mut Arena, table: &JsonReadTable, step: &JsonReadStep) -> Result<u64> {
        let list = arena.start_list();
        walk::array(self.isa, self, &mut Values { arena, table, step, list })?;
        Ok(arena.end_list(list)?.word())
    }

    #[inline(always)]
    fn value(
        &mut self,
        arena: &mut Arena,
        op: JsonReadOp,
        table: &JsonReadTable,
        step: &JsonReadStep,
    ) -> Result<u64> {
        let (isa, input) = (self.isa, &mut self.walk.input);
        let field = || self.plan.field(&table.shape, step.cell.index);
        match op {
            JsonReadOp::Integer => {
                input.integer(isa, step.min, step.max).or_else(|error| self.enum_as_integer(field(), error))
            }
            JsonReadOp::Bool => input.bool().map(u64::from),
            JsonReadOp::F32 => input.float(isa).map(|value: f32| value.to_bits().into()),
            JsonReadOp::F64 => input.float(isa).map(f64::to_bits),
            JsonReadOp::String => input.string(isa, &mut arena.made).map(|text| arena.text(text)),
            JsonReadOp::Enum => leaf(isa, input, self.tables, JsonReadOp::Enum, step)
                .map_or_else(|| self.general_enum(field(), step), Ok),
            JsonReadOp::Message => call!(self.object(&mut *arena, step.child)),
            JsonReadOp::Selection => call!(self.selection(&mut *arena, step.child)),
            JsonReadOp::Map => self.map(arena, step.child as usize),
            JsonReadOp::Entries => self.entries(arena, step.child as usize),
            JsonReadOp::List | JsonReadOp::UnionObject | JsonReadOp::TaggedUnion | JsonReadOp::General => {
                self.general_element(arena, field())
            }
        }
    }

    /// Drops the error for an unknown enum value, if unknown data is ignored. The reader has passed the value by
    /// then, so the nearest object or array can leave it out and go on.
    #[cold]
    fn ignore_if_unknown(&self, error: Error) -> Result<()> {
        if error.kind() == ErrorKind::UnknownField { self.rules.drop_unknown(|| error) } else { Err(error) }
    }
}

/// A list of messages that are objects.
struct Objects<'r> {
    arena: &'r mut Arena,
    table: &'r JsonReadTable,
    list: u32,
}

impl<'a, J: Isa> Elements<Reader<'a, J>> for Objects<'_> {
    #[inline(always)]
    fn general<I: Isa>(&mut self, _: I, r: &mut Reader<'a, J>) -> Result<()> {
        let position = self.arena.count(self.list);
        let word = r.object_inline(self.arena, self.table).map_err(|error| error.in_element(position))?;
        self.arena.push(word);
        Ok(())
    }
}

/// Any other list.
struct Values<'r> {
    arena: &'r mut Arena,
    table: &'r JsonReadTable,
    step: &'r JsonReadStep,
    list: u32,
}

impl<'a, J: Isa> Elements<Reader<'a, J>> for Values<'_> {
    #[inline(always)]
    fn quick<I: Isa>(&mut self, isa: I, r: &mut Reader<'a, J>, input: &mut Input<'_>) -> bool {
        let Some(word) = leaf(isa, input, r.tables, self.step.element, self.step) else { return false };
        self.arena.push(word);
        true
    }

    #[inline(always)]
    fn general<I: Isa>(&mut self, _: I, r: &mut Reader<'a, J>) -> Result<()> {
        // A value that fails leaves the elements of its own lists on top of this one's.
        let position = self.arena.count(self.list);
        match r.value(self.arena, self.step.element, self.table, self.step) {
            Ok(word) => self.arena.push(word),
            Err(error) => r.ignore_if_unknown(error.in_element(position))?,
        }
        Ok(())
    }
}

/// Reads a value in its usual form.
#[inline(always)]
fn leaf<I: Isa>(
    isa: I,
    input: &mut Input<'_>,
    tables: &JsonReadTables,
    op: JsonReadOp,
    step: &JsonReadStep,
) -> Option<u64> {
    match op {
        JsonReadOp::Integer => input.quick_integer(isa, step.min, step.max),
        JsonReadOp::Bool => input.quick_bool().map(u64::from),
        JsonReadOp::F32 => input.quick_float(isa).map(|value: f32| value.to_bits().into()),
        JsonReadOp::F64 => input.quick_float(isa).map(f64::to_bits),
        JsonReadOp::String => input.quick_string(isa).map(span),
        JsonReadOp::Enum => {
            for (names, words) in &tables.enums[step.child as usize].groups {
                if let Some(position) = input.quick_choice(isa, names) {
                    return Some(words[position]);
                }
            }
            None
        }
        JsonReadOp::Message
        | JsonReadOp::Selection
        | JsonReadOp::List
        | JsonReadOp::Map
        | JsonReadOp::Entries
        | JsonReadOp::UnionObject
        | JsonReadOp::TaggedUnion
        | JsonReadOp::General => None,
    }
}
