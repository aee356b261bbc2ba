//! Reads a FlatBuffer, verifying each part before it is used: the inner loops.

use triwire::internal::Result;
use triwire::internal::flatbuffers::Verifier;
use triwire::internal::simd::Isa;
use triwire::{Error, call};

use super::steps::{FlatBuffersReadStep, FlatBuffersReadSteps, QuickRead, SlotKind};
use crate::compiled::CompiledPlan;
use crate::job::{Job, Rules};
use crate::protobuf::owner::Owner;
use crate::record::{Arena, Cells, Record, span};

pub(super) struct Reader<'a, I> {
    pub isa: I,
    pub verifier: Verifier<'a>,
    pub tables: &'a [FlatBuffersReadSteps],
    pub plan: &'a CompiledPlan,
    pub rules: &'a Rules,
    /// The type of the root.
    pub root: usize,
    /// The tables that may still be entered.
    pub levels: u32,
    /// The text of the mark for lost data, once one has been needed.
    pub lost: Option<u64>,
}

#[inline(always)]
pub fn root<I: Isa>(
    isa: I,
    &Job { plan, ty, rules }: &Job<'_>,
    record: &mut Record,
    len: u32,
    framed: bool,
) -> Result<()> {
    let verifier =
        Verifier { budget: record.arena.budget_left(), ..Verifier::new(&record.bytes, len, &rules.limits) };
    let at = verifier.root_table(framed, plan.message(ty).identifier)?;
    let reader = &mut Reader {
        isa,
        verifier,
        tables: plan.flatbuffers_read(),
        plan,
        rules,
        levels: rules.limits.table_levels(),
        root: ty,
        lost: None,
    };
    reader.table(&mut record.arena, ty as u32, at).map(drop)
}

impl<I: Isa> Reader<'_, I> {
    #[inline(always)]
    pub(super) fn table(&mut self, arena: &mut Arena, ty: u32, start: u32) -> Result<u64> {
        self.fields(arena, &self.tables[ty as usize], start)
    }

    #[inline(always)]
    fn fields(&mut self, arena: &mut Arena, table: &FlatBuffersReadSteps, start: u32) -> Result<u64> {
        let source = self.verifier.table(start, self.levels)?;
        let block = arena.block(&table.shape).map_err(|error| error.at(start))?;
        let mut slots = table.steps[table.wanted.clone()].iter().zip(source.fields_from(table.wanted.start));
        while let Some((step, at)) = self.leaves(&mut slots, arena.cells(block)) {
            self.levels -= 1;
            let read = match step.op {
                SlotKind::Table => call!(self.subtable(&mut *arena, step.child, at)),
                SlotKind::Vector => call!(self.vector(&mut *arena, step, at)),
                _ => {
                    let slot = table.wanted.end.min(source.slots()) - slots.len() - 1;
                    let owner =
                        Owner { plan: self.plan, rules: self.rules, ty: table.shape.ty as usize, block };
                    self.general_slot(arena, &source, (slot, at), step, owner)?;
                    self.levels += 1;
                    continue;
                }
            };
            self.levels += 1;
            read.and_then(|word| arena.insert(self.plan, &table.shape, block, &step.cell, word)).map_err(
                |error| error.at(at).in_field(&self.plan.field(&table.shape, step.cell.index).name),
            )?;
        }
        if source.slots() > table.steps.len() {
            let owner = Owner { plan: self.plan, rules: self.rules, ty: table.shape.ty as usize, block };
            self.unknown_slots(arena, owner, &source, table.steps.len())?;
        }
        // A table is complete once it is read, so its required fields are checked now, as a verifier checks them.
        if table.shape.needs_finishing(arena.get(block)) && table.presence.has_required {
            table.presence.check(self.plan, &mut self.verifier, &source)?;
        }
        arena.close(&table.shape, block, start);
        Ok(block.into())
    }

    /// Reads fields that take no more than their own word. It returns the first that it cannot read,
    /// or that is wrong, with its position.
    #[inline(always)]
    fn leaves<'t>(
        &mut self,
        slots: &mut impl Iterator<Item = (&'t FlatBuffersReadStep, Option<u32>)>,
        cells: &mut Cells,
    ) -> Option<(&'t FlatBuffersReadStep, u32)> {
        let (reader, mut present) = (self.verifier.reader, cells[0]);
        for (step, at) in slots {
            let Some(at) = at else { continue };
            let scalar = || reader.bytes(at).ok().map(|bytes| step.scalar.apply(u64::from_le_bytes(bytes)));
            let word = match step.quick {
                QuickRead::Scalar => scalar(),
                QuickRead::String => self.verifier.quick_string(self.isa, at).map(span),
                QuickRead::Small { least, values } => {
                    scalar().filter(|word| word.wrapping_sub(least.into()) < values.into())
                }
                QuickRead::Skip => continue,
                QuickRead::No => None,
            };
            let Some(word) = word.filter(|_| present & step.cell.rivals == 0) else {
                return Some((step, at));
            };
            present |= step.cell.quick_bit;
            (cells[0], cells[usize::from(step.cell.word as u8)]) = (present, word);
        }
        None
    }

    /// The table that the offset at `at` points at.
    #[inline(always)]
    pub(super) fn subtable(&mut self, arena: &mut Arena, ty: u32, at: u32) -> Result<u64> {
        self.table(arena, ty, self.verifier.reader.follow(at)?)
    }

    #[inline(always)]
    pub(super) fn vector(&mut self, arena: &mut Arena, step: &FlatBuffersReadStep, at: u32) -> Result<u64> {
        let vector = step.vector(&mut self.verifier, at, step.size)?;
        if step.element == SlotKind::Scalar && step.size == 8 {
            return Ok(arena.copy_words(&self.verifier.buffer[vector.start as usize..], vector.len)?.word());
        }
        let size =
            if step.element == SlotKind::Scalar || step.element == SlotKind::Bool { step.size } else { 8 };
        let (list, reader) = (arena.allocate_numbers(vector.len, size)?, self.verifier.reader);
        let in_element = |position: u32| {
            move |error: Error| error.at(vector.start + position * step.size).in_element(position)
        };
        match step.element {
            SlotKind::Scalar => {
                let (bytes, words) = (&self.verifier.buffer[vector.start as usize..], arena.list_mut(list));
                match step.size {
                    1 => widen::<1>(step, bytes, words),
                    2 => widen::<2>(step, bytes, words),
                    _ => widen::<4>(step, bytes, words),
                }
            }
            // Only the field's own offset can be a wide one.
            SlotKind::String => {
                for ((position, at), word) in (0..).zip(vector.positions(4)).zip(arena.list_mut(list)) {
                    *word = match self.verifier.quick_string(self.isa, at) {
                        Some(text) => span(text),
                        None => self
                            .general_string(reader.follow(at).map_err(Error::from))
                            .map_err(in_element(position))?,
                    };
                }
            }
            SlotKind::Table => {
                let table = &self.tables[step.child as usize];
                for (position, at) in (0..).zip(vector.positions(4)) {
                    let start = reader.follow(at).map_err(Error::from).map_err(in_element(position))?;
                    let block = self.fields(arena, table, start).map_err(in_element(position))?;
                    arena.set(list.start + position, block);
                }
            }
            element => {
                for (position, at) in (0..).zip(vector.positions(step.size)) {
                    let word = self.value(arena, element, step, at).map_err(in_element(position))?;
                    arena.set(list.start + position, word);
                }
            }
        }
        Ok(list.word())
    }
}

#[inline(always)]
fn widen<const N: usize>(step: &FlatBuffersReadStep, bytes: &[u8], words: &mut [u64]) {
    for (word, stored) in words.iter_mut().zip(bytes.as_chunks::<N>().0) {
        let mut wide = [0; 8];
        wide[..N].copy_from_slice(stored);
        *word = step.scalar.apply(u64::from_le_bytes(wide));
    }
}
