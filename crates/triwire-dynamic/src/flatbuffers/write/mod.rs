//! Writes a FlatBuffer: each table's inline fields, and then what its offsets point at.

mod general;
pub mod steps;

use triwire::call;
use triwire::internal::Result;
use triwire::internal::flatbuffers::{Builder, SharedStrings};
use triwire::internal::simd::Isa;

use self::steps::{FlatBuffersWriteStep, FlatBuffersWriteSteps, PartKind};
use crate::compiled::CompiledPlan;
use crate::job::{Job, Rules};
use crate::record::{Block, ROOT, View};

/// The size prefix does not count towards the limit on size.
const SIZE_PREFIX: usize = 4;

struct Writer<'a, I> {
    isa: I,
    builder: Builder<'a>,
    tables: &'a [FlatBuffersWriteSteps],
    plan: &'a CompiledPlan,
    rules: &'a Rules,
    /// The tables that may still be entered.
    levels: u32,
    /// The work that verifying nested FlatBuffers may still take.
    budget: u64,
    shared: Option<Box<SharedStrings>>,
}

#[inline(always)]
pub fn root<I: Isa>(
    isa: I,
    &Job { plan, ty, rules }: &Job<'_>,
    record: &View<'_>,
    out: &mut Vec<u8>,
    framed: bool,
) -> Result<()> {
    let tables = plan.flatbuffers_write(rules.store_defaults);
    let writer = &mut Writer {
        isa,
        builder: Builder::new(out, &rules.limits),
        tables,
        plan,
        rules,
        levels: rules.limits.table_levels(),
        budget: rules.limits.budget(record.bytes.len() as u32),
        shared: None,
    };
    let gap = writer.builder.start(framed, plan.message(ty).identifier.filter(|_| !rules.is_nested));
    writer.table(record, ty as u32, ROOT, gap)?;
    if let Some(shared) = &writer.shared {
        writer.builder.align(0, 4);
        shared.write(&mut writer.builder)?;
    }
    writer.builder.finish()
}

impl<'a, I: Isa> Writer<'a, I> {
    #[inline(always)]
    fn table(&mut self, record: &View<'_>, ty: u32, block: Block, gap: usize) -> Result<()> {
        self.descend()?;
        self.fields(record, &self.tables[ty as usize], block, gap)?;
        self.levels += 1;
        Ok(())
    }

    #[inline(always)]
    fn fields(
        &mut self,
        record: &View<'_>,
        table: &'a FlatBuffersWriteSteps,
        block: Block,
        gap: usize,
    ) -> Result<()> {
        self.rules.limits.check_size(self.builder.out.len().saturating_sub(SIZE_PREFIX))?;
        if !table.is_quick {
            return call!(self.general_table(record, table, block, gap));
        }
        let (cells, start) = (record.cells(block), self.builder.start_table(gap, table.align));
        let (mut stored, mut bit, mut gap) = (0, 1u64, start + 4);
        // Whether a field is stored is hard to predict, so each is written and then kept or not.
        for step in &table.steps {
            let word = cells[usize::from(step.word as u8)];
            let keep = (cells[0] >> (step.index % 64) & u64::from(!step.omit.omits(word))).wrapping_neg();
            self.builder.out.put_first(word.to_le_bytes(), usize::from(step.size) & keep as usize);
            (stored, bit) = (stored | bit & keep, bit << 1);
        }
        self.builder.end_table(start, &table.ty, stored);
        // Fields are written widest first, so each stored field before the first offset takes eight bytes.
        gap += 8 * (stored & !(!0 << table.offsets.start)).count_ones() as usize;
        stored >>= table.offsets.start;
        for step in &table.steps[table.offsets.clone()] {
            if stored & 1 == 1 {
                let word = cells[usize::from(step.word as u8)];
                match step.op {
                    PartKind::String => self.builder.string(self.isa, gap, record.text(word)),
                    _ => call!(self.pointee(record, step, (table.shape.ty, block), gap))?,
                }
                gap += 4;
            }
            stored >>= 1;
        }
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
        step: &FlatBuffersWriteStep,
        (ty, block): (u32, Block),
        gap: usize,
    ) -> Result<()> {
        let (isa, plan, word) = (self.isa, self.plan, record.words[block as usize + step.word as usize]);
        let field = || &plan.message(ty as usize).fields[step.index as usize];
        match step.op {
            PartKind::String => self.builder.string(isa, gap, record.text(word)),
            PartKind::SharedString => self.shared_string(gap, record.text(word).bytes()),
            PartKind::Table => self
                .table(record, step.child, word as Block, gap)
                .map_err(|error| error.in_field(&field().name))?,
            PartKind::Scalars(size) => {
                self.builder.start_vector(gap, record.list(word).len(), step.vector_align.into());
                self.scalars(record.list(word), size.into());
            }
            PartKind::Strings => {
                let first = self.offsets(gap, record.list(word).len(), step);
                for (position, &text) in record.list(word).iter().enumerate() {
                    self.builder.string(isa, first + 4 * position, record.text(text));
                }
            }
            PartKind::Tables => {
                let (blocks, table) = (record.list(word), &self.tables[step.child as usize]);
                let first = self.offsets(gap, blocks.len(), step);
                if !blocks.is_empty() {
                    self.descend().map_err(|error| record.in_field(error, plan, field(), blocks, 0))?;
                    for (position, &element) in blocks.iter().enumerate() {
                        self.fields(record, table, element as Block, first + 4 * position)
                            .map_err(|error| record.in_field(error, plan, field(), blocks, position))?;
                    }
                    self.levels += 1;
                }
            }
            PartKind::Overflow => self.overflow(record, ty as usize, block, gap)?,
            _ => self
                .general_field(record, step, field(), word, gap)
                .map_err(|error| error.in_field(&field().name))?,
        }
        Ok(())
    }

    /// Begins a vector of offsets, and returns its first gap.
    #[inline(always)]
    fn offsets(&mut self, gap: usize, len: usize, step: &FlatBuffersWriteStep) -> usize {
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
