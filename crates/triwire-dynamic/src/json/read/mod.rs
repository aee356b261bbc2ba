//! Reads JSON: the inner loop, which takes the [gaps](triwire::json::gaps) that it has learnt and the values in their
//! usual form.

mod any;
mod bare;
mod flatc;
mod open;
mod steps;
mod unset;
mod well_known;

use triwire::json::gaps::{END, Gaps, Known, Meaning, Place, Trail, UNKNOWN};
use triwire::json::{Reader as Input, Skipper};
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
    skipper: Skipper<'a>,
    /// That of the value that comes next.
    place: Place<'a>,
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
struct Progress<'a> {
    block: Block,
    trail: Trail<'a>,
    /// The quick bits of the fields that were given but left unset.
    unset: u64,
}

#[inline(always)]
pub fn root<I: Isa>(isa: I, job: &Job<'_>, record: &mut Record, len: u32) -> Result<()> {
    let Job { plan, ty, rules } = *job;
    let tables = plan.json_read[rules.style as usize].get_or_init(|| Tables::new(plan, rules.style));
    let input = Input::new(isa, &record.bytes, len, rules.style == Style::Flatc)
        .map_err(|error| any::bad_text(job, &record.bytes, error))?
        .exact(plan.message(ty).is_exact && rules.style == Style::Plain);
    let gaps = Gaps::get(len as usize);
    let reader = &mut Reader {
        isa,
        input,
        skipper: Skipper { gaps: &gaps, limits: &rules.limits },
        place: gaps.root(),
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

impl<'a, I: Isa> Reader<'a, I> {
    #[inline(always)]
    fn object(&mut self, arena: &mut Arena, ty: u32) -> Result<u64> {
        self.members(arena, &self.tables.messages[ty as usize])
    }

    #[inline(always)]
    fn members(&mut self, arena: &mut Arena, table: &Table) -> Result<u64> {
        let start = self.input.position();
        let block = self.enter(arena, table)?;
        let (place, mut progress) =
            (self.place, Progress { block, trail: Trail::new(table.owner, self.place), unset: 0 });
        loop {
            let isa = self.isa;
            let stop = self.run(table, &mut progress, arena.cells(block));
            match stop.map(|gap| (gap, gap.meaning().index)) {
                Some((gap, END)) => break gap.take(&mut self.input, &mut progress.trail),
                Some((gap, UNKNOWN)) if !self.rules.reject_unknown => {
                    call!(isa => apart Self::unknown(&mut *self, &mut progress.trail, gap))?
                }
                Some((gap, index)) if index != UNKNOWN => {
                    gap.take(&mut self.input, &mut progress.trail);
                    self.place = gap.place();
                    self.member(arena, table, &table.steps[index as usize], &mut progress)?;
                }
                _ if call!(isa => apart Self::next_member(&mut *self, &mut *arena, table, &mut progress))? => {
                }
                _ => break,
            }
        }
        self.place = place;
        if table.has_unions {
            self.end_unions(table, block)?;
        }
        self.levels += 1;
        arena.close(&table.frame, block, start);
        Ok(block.into())
    }

    /// Reads members as long as their gaps are known and their values take no more than a word. Returns the gap
    /// that it has stopped before, if that is known.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run(&mut self, table: &Table, progress: &mut Progress<'a>, cells: &mut Cells) -> Option<Known<'a>> {
        let (isa, mut input) = (self.isa, self.input);
        let (mut trail, mut present) = (progress.trail, cells[0]);
        let stop = loop {
            let Some(ahead) = input.ahead() else { break None };
            let Some(gap) = self.skipper.gaps.next(isa, ahead, trail) else { break None };
            let Some(step) = table.steps.get(gap.meaning().index as usize) else { break Some(gap) };
            if (present & step.cell.rivals) | (progress.unset & step.cell.quick_bit) != 0 {
                break Some(gap);
            }
            let mut value = input;
            value.seek(input.position() + gap.len());
            if let Some(word) = leaf(isa, &mut value, self.tables, step.quick, step) {
                present |= step.cell.quick_bit;
                cells[usize::from(step.cell.word as u8)] = word;
            } else if step.is_nullable && value.quick_null() {
                progress.unset |= step.cell.quick_bit;
            } else {
                break Some(gap);
            }
            input.seek(value.position());
            trail = gap.after(trail);
        };
        self.input.seek(input.position());
        (progress.trail, cells[0]) = (trail, present);
        stop
    }

    #[inline(always)]
    fn unknown(isa: I, this: &mut Self, trail: &mut Trail<'a>, gap: Known<'a>) -> Result<()> {
        let brackets = this.brackets();
        this.skipper.members(isa, &mut this.input, (trail, gap), brackets)
    }

    /// Reads a member whose gap is not known and learns that, unless the object ends here.
    #[inline(always)]
    fn next_member(
        isa: I,
        this: &mut Self,
        arena: &mut Arena,
        table: &Table,
        progress: &mut Progress<'a>,
    ) -> Result<bool> {
        let (gap, gaps) = (this.input.position(), this.skipper.gaps);
        if !this.input.next_member(progress.trail.separator())? {
            gaps.learn(&this.input, gap, &mut progress.trail, Meaning::new(END));
            return Ok(false);
        }
        let (at, mut unescaped) = (this.input.position(), Vec::new());
        let key = this.input.key(isa, &mut unescaped)?.window(this.input.buffer(), &unescaped).bytes();
        if let Some(&index) = table.keys.get(key) {
            this.place = gaps.learn(&this.input, gap, &mut progress.trail, Meaning::new(index));
            this.member(arena, table, &table.steps[index as usize], progress)?;
        } else if this.rules.style == Style::Flatc && this.flatc_member(arena, table, progress.block, key)? {
            gaps.pass(&mut progress.trail);
        } else {
            this.place = gaps.learn(&this.input, gap, &mut progress.trail, Meaning::new(UNKNOWN));
            this.other_member(table, progress.block, (key, at))?;
        }
        Ok(true)
    }

    /// Reads the value after the key of a field.
    #[inline(always)]
    fn member(
        &mut self,
        arena: &mut Arena,
        table: &Table,
        step: &Step,
        progress: &mut Progress<'_>,
    ) -> Result<()> {
        let (first, at, block) = (self.input.peek(), self.input.position(), progress.block);
        self.check_unset(table, step, progress)?;
        if !(matches!(step.op, Op::Message | Op::List) && matches!(first, b'[' | b'{')) {
            return call!(self.field(arena, table, step, progress));
        }
        let read = match (step.op, step.element) {
            (Op::Message, _) => call!(self.object(&mut *arena, step.child)),
            (_, Op::Message) => call!(self.objects(&mut *arena, step.child)),
            _ => call!(self.list(&mut *arena, table, step)),
        };
        let read = read.and_then(|word| arena.insert(self.plan, &table.frame, block, &step.cell, word));
        read.or_else(|error| self.forgive_field(error.at(at), table, step))
    }

    /// The same, for a value in any form.
    #[inline(always)]
    fn field(
        &mut self,
        arena: &mut Arena,
        table: &Table,
        step: &Step,
        progress: &mut Progress<'_>,
    ) -> Result<()> {
        let block = progress.block;
        if !step.holds_null && self.input.eat_null() {
            return self.leave_unset(arena, table, step, progress);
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
            self.leave_unset(arena, table, step, progress)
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

    #[inline(always)]
    fn objects(&mut self, arena: &mut Arena, ty: u32) -> Result<u64> {
        let (table, list) = (&self.tables.messages[ty as usize], arena.start_list());
        let mut goes_on = self.input.element(self.isa, b'[')?;
        while goes_on {
            let position = arena.count(list);
            let block = self.members(arena, table).map_err(|error| error.in_element(position))?;
            arena.push(block);
            goes_on = self.input.element(self.isa, b',')?;
        }
        Ok(arena.end_list(list)?.word())
    }

    #[inline(always)]
    fn list(&mut self, arena: &mut Arena, table: &Table, step: &Step) -> Result<u64> {
        let (list, mut input) = (arena.start_list(), self.input);
        let mut goes_on = input.element(self.isa, b'[')?;
        while goes_on {
            if let Some(word) = leaf(self.isa, &mut input, self.tables, step.element, step) {
                arena.push(word);
            } else {
                // A value that fails leaves the elements of its own lists on top of this one's.
                let position = arena.count(list);
                self.input.seek(input.position());
                match self.value(arena, step.element, table, step) {
                    Ok(word) => arena.push(word),
                    Err(error) => self.forgive(error.in_element(position))?,
                }
                input.seek(self.input.position());
            }
            goes_on = input.element(self.isa, b',')?;
        }
        self.input.seek(input.position());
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

/// Reads a value in its usual form.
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
