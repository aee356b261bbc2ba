//! Reads JSON: the inner loop, which expects the keys in order and the values in their usual form.

mod any;
mod flatc;
mod steps;
mod well_known;

use triwire::json::Reader as Input;
use triwire::simd::Isa;
use triwire::{Error, ErrorKind, Result, call};
use triwire_schema::mapping::Style;

use self::flatc::{Overflow, PendingUnion};
pub use self::steps::Tables;
use self::steps::{Op, Step, Table};
use crate::codec::{Job, Rules};
use crate::plan::Plan;
use crate::record::{Arena, Block, Record};

struct Reader<'a, I> {
    isa: I,
    input: Input<'a>,
    tables: &'a Tables,
    plan: &'a Plan,
    rules: &'a Rules,
    /// The levels of messages that may still be entered.
    levels: u32,
    /// Those of the objects that are being read, innermost last.
    unions: Vec<PendingUnion>,
    overflows: Vec<Overflow>,
}

#[inline(always)]
pub fn root<I: Isa>(isa: I, job: &Job<'_>, record: &mut Record, len: u32) -> Result<()> {
    let Job { plan, ty, rules } = *job;
    let tables = plan.json_read[rules.style as usize].get_or_init(|| Tables::new(plan, rules.style));
    let input = Input::new(isa, &record.bytes, len, rules.style == Style::Flatc)
        .map_err(|error| any::bad_text(job, &record.bytes, error))?;
    let reader = &mut Reader {
        isa,
        input,
        tables,
        plan,
        rules,
        levels: rules.levels,
        unions: Vec::new(),
        overflows: Vec::new(),
    };
    match super::well_known(plan, ty, rules.style) {
        Some(_) => reader.any_message(&mut record.arena, ty)?,
        None => call!(reader.object(&mut record.arena, ty as u32))?,
    };
    reader.input.end()?;
    let overflows = std::mem::take(&mut reader.overflows);
    if overflows.is_empty() { Ok(()) } else { flatc::read_overflows(isa, job, record, overflows) }
}

impl<I: Isa> Reader<'_, I> {
    #[inline(always)]
    fn object(&mut self, arena: &mut Arena, ty: u32) -> Result<u64> {
        let (isa, plan, table) = (self.isa, self.plan, &self.tables.messages[ty as usize]);
        let start = self.input.position();
        let block = self.enter(arena, table)?;
        let (mut separator, mut next) = (b'{', 0);
        loop {
            let step = match table.steps.get(next) {
                Some(step) if self.input.eat_key(isa, separator, &step.key) => step,
                _ if !self.input.next_member(separator)? => break,
                _ => match self.member(arena, table, block)? {
                    Some(step) => step,
                    None => {
                        separator = b',';
                        continue;
                    }
                },
            };
            (separator, next) = (b',', step.cell.index as usize + 1);
            if self.input.peek() == b'n' && !step.holds_null && self.input.eat_null() {
                continue;
            }
            let at = self.input.position();
            let read = match step.op {
                Op::List => call!(self.list(&mut *arena, table, step)),
                Op::Union => {
                    self.union_part(arena, table, step, block, false)?;
                    continue;
                }
                op => self.value(arena, op, table, step),
            };
            if let Err(error) =
                read.and_then(|word| arena.insert(plan, &table.frame, block, &step.cell, word))
            {
                self.forgive(error.at(at).in_field(&plan.field(&table.frame, step.cell.index).name))?;
            }
        }
        if table.has_unions {
            self.end_unions(table, block)?;
        }
        self.levels += 1;
        arena.close(&table.frame, block, start);
        Ok(block.into())
    }

    /// Goes one level down, into a new block.
    #[inline(always)]
    fn enter(&mut self, arena: &mut Arena, table: &Table) -> Result<Block> {
        self.descend()?;
        arena.block(&table.frame).map_err(|error| error.at(self.input.position()))
    }

    #[inline(always)]
    fn descend(&mut self) -> Result<()> {
        self.levels = self
            .levels
            .checked_sub(1)
            .ok_or_else(|| self.rules.limits.too_deep().at(self.input.position()))?;
        Ok(())
    }

    /// Reads a key that was not the expected one. Unless it is a field's, it reads the value too.
    #[inline(always)]
    fn member<'t>(&mut self, arena: &mut Arena, table: &'t Table, block: Block) -> Result<Option<&'t Step>> {
        let (at, made) = (self.input.position(), arena.made.len());
        let text = self.input.key(self.isa, &mut arena.made)?;
        let key = text.window(self.input.buffer(), &arena.made).bytes();
        let step = table.keys.get(key).map(|&index| &table.steps[index as usize]);
        let other = step.is_none().then(|| key.to_vec());
        arena.made.truncate(made);
        if let Some(key) = other {
            self.other_member(arena, table, block, (&key, at))?;
        }
        Ok(step)
    }

    #[inline(always)]
    fn list(&mut self, arena: &mut Arena, table: &Table, step: &Step) -> Result<u64> {
        let (list, mut separator) = (arena.start_list(), b'[');
        while self.input.next_element(separator)? {
            separator = b',';
            match self.value(arena, step.element, table, step) {
                Ok(word) => arena.push(word),
                Err(error) => self.forgive(error.in_element(arena.count(list)))?,
            }
        }
        Ok(arena.end_list(list)?.word())
    }

    #[inline(always)]
    fn value(&mut self, arena: &mut Arena, op: Op, table: &Table, step: &Step) -> Result<u64> {
        let (isa, input) = (self.isa, &mut self.input);
        let field = || self.plan.field(&table.frame, step.cell.index);
        match op {
            Op::Integer => {
                input.integer(isa, step.min, step.max).or_else(|error| self.symbolic_integer(field(), error))
            }
            Op::Bool => input.bool().map(u64::from),
            Op::F32 => input.float(isa).map(|value: f32| value.to_bits().into()),
            Op::F64 => input.float(isa).map(f64::to_bits),
            Op::String => input.string(isa, &mut arena.made).map(|text| arena.text(text)),
            Op::Enum => {
                let names = &self.tables.enums[step.child as usize];
                match input.eat_one_of(isa, &names.first_names) {
                    Some(position) => Ok(names.first_words[position]),
                    None => self.any_enum(field(), step),
                }
            }
            Op::Message => call!(self.object(&mut *arena, step.child)),
            Op::Map => self.map(arena, step.child as usize),
            Op::List | Op::Union | Op::Other => self.any_element(arena, field(), step),
        }
    }

    /// An unknown enum value is an error that has taken its whole text. Where unknown data is to be
    /// ignored, the nearest object or array leaves it out and goes on.
    #[cold]
    fn forgive(&self, error: Error) -> Result<()> {
        if error.kind() == ErrorKind::UnknownField { self.rules.drop_unknown(|| error) } else { Err(error) }
    }
}
