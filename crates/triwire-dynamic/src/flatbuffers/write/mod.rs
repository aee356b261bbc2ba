//! Writes a FlatBuffer: each table's inline fields, and then what its offsets point at.

mod any;
mod steps;

use triwire::flatbuffers::{Builder, Shape};
use triwire::simd::Isa;
use triwire::{Result, call};

use self::any::is_specially_stored;
pub use self::steps::Table;
use self::steps::{Op, Step};
use crate::codec::{Job, Rules};
use crate::plan::Plan;
use crate::record::{Block, ROOT, View};

struct Writer<'a, I> {
    isa: I,
    builder: Builder<'a>,
    tables: &'a [Table],
    plan: &'a Plan,
    rules: &'a Rules,
    /// The tables that may still be entered.
    levels: u32,
}

#[inline(always)]
pub fn root<I: Isa>(
    isa: I,
    &Job { plan, ty, rules }: &Job<'_>,
    record: &View<'_>,
    out: &mut Vec<u8>,
    framed: bool,
) -> Result<()> {
    let tables = plan.flatbuffers_write.get_or_init(|| plan.tables(|ty| Table::new(plan, ty)));
    let writer = &mut Writer {
        isa,
        builder: Builder::new(out),
        tables,
        plan,
        rules,
        levels: rules.limits.table_levels(),
    };
    let gap = writer.builder.start(framed, plan.message(ty).identifier.filter(|_| !rules.is_nested));
    call!(writer.table(record, ty as u32, ROOT, gap))?;
    writer.builder.finish(&rules.limits)
}

#[inline(always)]
fn is_stored(plan: &Plan, record: &View<'_>, step: &Step, owner: (u32, Block), words: &[u64]) -> bool {
    let (is_set, word) =
        (words[step.index as usize / 64] >> (step.index % 64) & 1 == 1, words[step.word as usize]);
    if step.is_plain {
        is_set & !step.omit.omits(word)
    } else {
        is_specially_stored(plan, record, step, owner, is_set.then_some(word))
    }
}

impl<I: Isa> Writer<'_, I> {
    #[inline(always)]
    fn table(&mut self, record: &View<'_>, ty: u32, block: Block, gap: usize) -> Result<()> {
        let (plan, table) = (self.plan, &self.tables[ty as usize]);
        self.descend()?;
        let words = record.block(&table.frame, block);
        let is_stored = |step: &Step| is_stored(plan, record, step, (ty, block), words);
        let start = self.builder.start_table(gap, table.align);
        let (mut shape, mut gap) = (Shape { kind: ty, stored: 0 }, 0);
        for (position, step) in table.steps.iter().enumerate() {
            if position % 64 == 0 && position > 0 {
                shape = Shape { kind: self.builder.fold_shape(shape), stored: 0 };
            }
            if position == table.offsets.start {
                gap = self.builder.out.len();
            }
            let (stored, word) = (is_stored(step), words[step.word as usize]);
            shape.stored = shape.stored << 1 | u64::from(stored);
            if step.is_plain {
                self.builder.out.put_first(word.to_le_bytes(), usize::from(step.size) * usize::from(stored));
            } else if stored {
                self.special_inline(record, step, word);
            }
        }
        self.builder.end_table(start, shape, || {
            table.steps.iter().filter(|step| is_stored(step)).map(|step| (step.slot, step.size))
        });
        for step in &table.steps[table.offsets.clone()] {
            if is_stored(step) {
                self.pointee(record, step, (ty, block), words[step.word as usize], gap)?;
                gap += usize::from(step.size);
            }
        }
        self.levels += 1;
        Ok(())
    }

    #[inline(always)]
    fn descend(&mut self) -> Result<()> {
        self.levels = self.levels.checked_sub(1).ok_or_else(|| self.rules.limits.too_many_tables())?;
        Ok(())
    }

    /// Writes what the offset in `gap` points at.
    #[inline(always)]
    fn pointee(
        &mut self,
        record: &View<'_>,
        step: &Step,
        (ty, block): (u32, Block),
        word: u64,
        gap: usize,
    ) -> Result<()> {
        let (isa, plan) = (self.isa, self.plan);
        let field = || &plan.message(ty as usize).fields[step.index as usize];
        match step.op {
            Op::String => self.builder.string(isa, gap, record.text(word)),
            Op::Table => call!(self.table(record, step.child, word as Block, gap))
                .map_err(|error| error.in_field(&field().name))?,
            Op::Scalars(size) => {
                self.builder.start_vector(gap, record.list(word).len(), step.vector_align.into());
                self.scalars(record.list(word), size.into());
            }
            Op::Strings => {
                let first = self.offsets(gap, record.list(word).len(), step);
                for (position, &text) in record.list(word).iter().enumerate() {
                    self.builder.string(isa, first + 4 * position, record.text(text));
                }
            }
            Op::Tables => {
                let first = self.offsets(gap, record.list(word).len(), step);
                for (position, &element) in record.list(word).iter().enumerate() {
                    call!(self.table(record, step.child, element as Block, first + 4 * position)).map_err(
                        |error| {
                            record.in_element(error, plan, field(), position, element).in_field(&field().name)
                        },
                    )?;
                }
            }
            Op::Overflow => self.overflow(record, ty as usize, block, gap)?,
            _ => self
                .any_field(record, step, field(), word, gap)
                .map_err(|error| error.in_field(&field().name))?,
        }
        Ok(())
    }

    /// Begins a vector of offsets, and returns its first gap.
    #[inline(always)]
    fn offsets(&mut self, gap: usize, len: usize, step: &Step) -> usize {
        self.builder.start_vector(gap, len, step.vector_align.into());
        self.builder.gaps(len)
    }

    #[inline(always)]
    fn scalars(&mut self, words: &[u64], size: usize) {
        match size {
            1 => self.builder.out.put_each(words, |&word| [word as u8]),
            2 => self.builder.out.put_each(words, |&word| (word as u16).to_le_bytes()),
            4 => self.builder.out.put_each(words, |&word| (word as u32).to_le_bytes()),
            _ => self.builder.out.put_each(words, |word| word.to_le_bytes()),
        }
    }
}
