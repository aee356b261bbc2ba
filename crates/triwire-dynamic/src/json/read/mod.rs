//! Reads JSON: the inner loop, which expects the keys in order and the values in their usual form.

mod any;
mod bare;
mod flatc;
mod open;
mod steps;
mod unset;
mod well_known;

use triwire::json::Reader as Input;
use triwire::simd::Isa;
use triwire::{Ends, Error, ErrorKind, Result, call};
use triwire_schema::mapping::Style;

use self::flatc::{Overflow, PendingUnion};
pub use self::steps::Tables;
use self::steps::{Op, Step, Table};
use self::unset::Unset;
use crate::codec::{Job, Rules};
use crate::plan::Plan;
use crate::record::{Arena, Block, Cells, Record, span};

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
    /// Those of the values of unions that come before their tags.
    ends: Ends,
    overflows: Vec<Overflow>,
    unset: Unset,
}

/// How far an object has got.
struct Progress {
    /// The position of the field that is expected next.
    next: usize,
    /// Whether its `{` is still to come.
    is_first: bool,
}

/// Up to so many absent fields are passed over by trying the keys after them.
const LOOKAHEAD: usize = 4;

#[inline(always)]
pub fn root<I: Isa>(isa: I, job: &Job<'_>, record: &mut Record, len: u32) -> Result<()> {
    let Job { plan, ty, rules } = *job;
    let tables = plan.json_read[rules.style as usize].get_or_init(|| Tables::new(plan, rules.style));
    let input = Input::new(isa, &record.bytes, len, rules.style == Style::Flatc)
        .map_err(|error| any::bad_text(job, &record.bytes, error))?
        .exact(plan.message(ty).is_exact && rules.style == Style::Plain);
    let reader = &mut Reader {
        isa,
        input,
        tables,
        plan,
        rules,
        levels: rules.levels,
        unions: Vec::new(),
        ends: Ends::default(),
        overflows: Vec::new(),
        unset: Unset::default(),
    };
    match super::special(plan, ty, rules.style) {
        Some(_) => reader.any_message(&mut record.arena, ty)?,
        None => reader.object(&mut record.arena, ty as u32)?,
    };
    reader.input.end()?;
    let overflows = std::mem::take(&mut reader.overflows);
    if overflows.is_empty() { Ok(()) } else { flatc::read_overflows(isa, job, record, overflows) }
}

impl<I: Isa> Reader<'_, I> {
    #[inline(always)]
    fn object(&mut self, arena: &mut Arena, ty: u32) -> Result<u64> {
        self.members(arena, &self.tables.messages[ty as usize])
    }

    #[inline(always)]
    fn members(&mut self, arena: &mut Arena, table: &Table) -> Result<u64> {
        let start = self.input.position();
        let block = self.enter(arena, table)?;
        let mut progress = Progress { next: 0, is_first: true };
        loop {
            let (mut input, cells) = (self.input, arena.cells(block));
            let keyed = leaves(self.isa, &mut input, (self.tables, table), &mut progress, cells);
            self.input.seek(input.position());
            match keyed {
                Some(step)
                    if matches!(step.op, Op::Message | Op::List)
                        && matches!(input.quick_peek(), b'[' | b'{') =>
                {
                    let read = match (step.op, step.element) {
                        (Op::Message, _) => call!(self.object(&mut *arena, step.child)),
                        (_, Op::Message) => call!(self.objects(&mut *arena, step.child)),
                        _ => call!(self.list(&mut *arena, table, step)),
                    };
                    let read =
                        read.and_then(|word| arena.insert(self.plan, &table.frame, block, &step.cell, word));
                    read.or_else(|error| self.forgive_field(error.at(input.position()), table, step))?;
                }
                Some(step) => call!(self.field(&mut *arena, table, step, block))?,
                None if !progress.is_first && self.input.eat(b'}') => break,
                None if call!(self.next_member(&mut *arena, table, &mut progress, block))? => {}
                None => break,
            }
        }
        if table.has_unions {
            self.end_unions(table, block)?;
        }
        self.levels += 1;
        arena.close(&table.frame, block, start);
        Ok(block.into())
    }

    /// Reads a member whose key is not the expected text, unless the object ends here.
    #[inline(always)]
    fn next_member(
        &mut self,
        arena: &mut Arena,
        table: &Table,
        progress: &mut Progress,
        block: Block,
    ) -> Result<bool> {
        let separator = if std::mem::take(&mut progress.is_first) { b'{' } else { b',' };
        if !self.input.next_member(separator)? {
            return Ok(false);
        }
        if let Some(step) = self.key(arena, table, block)? {
            let index = step.cell.index as usize;
            // The inner loop never goes back to before a field that was left unset, so it need not look for one.
            if index >= progress.next || !self.follows_unset(table, step, block)? {
                progress.next = index + 1;
            }
            self.field(arena, table, step, block)?;
        }
        Ok(true)
    }

    /// Reads the value after the key of a field, in any form.
    #[inline(always)]
    fn field(&mut self, arena: &mut Arena, table: &Table, step: &Step, block: Block) -> Result<()> {
        if self.input.peek() == b'n' && !step.holds_null && self.input.eat_null() {
            return self.leave_unset(arena, table, step, block);
        }
        let at = self.input.position();
        let read = match step.op {
            Op::Union => return self.union_part(arena, table, step, block, false),
            Op::List => self.any_value(arena, table, step),
            op => self.value(arena, op, table, step),
        };
        let read = read.and_then(|word| arena.insert(self.plan, &table.frame, block, &step.cell, word));
        read.or_else(|error| {
            self.forgive_field(error.at(at), table, step)?;
            self.leave_unset(arena, table, step, block)
        })
    }

    #[cold]
    #[inline(never)]
    fn forgive_field(&self, error: Error, table: &Table, step: &Step) -> Result<()> {
        self.forgive(error.in_field(&self.plan.field(&table.frame, step.cell.index).name))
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
    fn key<'t>(&mut self, arena: &mut Arena, table: &'t Table, block: Block) -> Result<Option<&'t Step>> {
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
    fn objects(&mut self, arena: &mut Arena, ty: u32) -> Result<u64> {
        let (table, list) = (&self.tables.messages[ty as usize], arena.start_list());
        let mut goes_on = self.input.next_element(b'[')?;
        while goes_on {
            let position = arena.count(list);
            let block = self.members(arena, table).map_err(|error| error.in_element(position))?;
            arena.push(block);
            goes_on = self.input.next_element(b',')?;
        }
        Ok(arena.end_list(list)?.word())
    }

    #[inline(always)]
    fn list(&mut self, arena: &mut Arena, table: &Table, step: &Step) -> Result<u64> {
        let (list, mut separator) = (arena.start_list(), b'[');
        while self.input.next_element(separator)? {
            separator = b',';
            let (mut input, mut end) = (self.input, None);
            while let Some(word) = leaf(self.isa, &mut input, self.tables, step.element, step) {
                arena.push(word);
                end = Some(input.position());
                if !input.quick_eat(b',') {
                    break;
                }
                input.quick_space(self.isa);
            }
            // A value that fails leaves the elements of its own lists on top of this one's.
            let position = arena.count(list);
            match end {
                Some(end) => self.input.seek(end),
                None => match self.value(arena, step.element, table, step) {
                    Ok(word) => arena.push(word),
                    Err(error) => self.forgive(error.in_element(position))?,
                },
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
                leaf(isa, input, self.tables, Op::Enum, step).map_or_else(|| self.any_enum(field(), step), Ok)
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

/// Reads members in their order, as long as their values take no more than a word. If it stops after
/// a key, it returns that field's step.
#[inline(always)]
fn leaves<'t, I: Isa>(
    isa: I,
    input: &mut Input<'_>,
    (tables, table): (&Tables, &'t Table),
    progress: &mut Progress,
    cells: &mut Cells,
) -> Option<&'t Step> {
    if progress.is_first && input.quick_peek() != b'{' {
        return None;
    }
    let (mut present, mut absent) = (cells[0], 0);
    for step in table.steps.get(progress.next..)? {
        if !input.quick_key(isa, &step.key, progress.is_first)
            && !input.quick_spaced_key(isa, &step.key, progress.is_first)
        {
            absent += 1;
            if absent > LOOKAHEAD || !matches!(input.quick_peek(), b',' | b'{') {
                break;
            }
            continue;
        }
        *progress = Progress { next: step.cell.index as usize + 1, is_first: false };
        if present & step.cell.rivals != 0 {
            return Some(step);
        }
        let word = loop {
            match leaf(isa, input, tables, step.quick, step) {
                Some(word) => break word,
                None if input.quick_eat(b' ') => {}
                None => return Some(step),
            }
        };
        present |= step.cell.quick_bit;
        (cells[0], cells[usize::from(step.cell.word as u8)]) = (present, word);
    }
    None
}

#[inline(always)]
fn leaf<I: Isa>(isa: I, input: &mut Input<'_>, tables: &Tables, op: Op, step: &Step) -> Option<u64> {
    match op {
        Op::Integer => input.quick_integer(isa, step.min, step.max),
        Op::Bool => input.quick_bool().map(u64::from),
        Op::F32 => input.quick_float(isa).map(|value: f32| value.to_bits().into()),
        Op::F64 => input.quick_float(isa).map(f64::to_bits),
        Op::String => input.quick_string(isa).map(span),
        Op::Enum => {
            for (names, words) in &tables.enums[step.child as usize].groups {
                if let Some(position) = input.quick_choice(isa, names) {
                    return Some(words[position]);
                }
            }
            None
        }
        Op::Message | Op::List | Op::Map | Op::Union | Op::Other => None,
    }
}
