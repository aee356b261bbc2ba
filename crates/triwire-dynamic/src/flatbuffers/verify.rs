//! Verifies a FlatBuffer and builds nothing, as a program does that will read it in place.

use triwire::internal::Result;
use triwire::internal::flatbuffers::{Table, Vector, Verifier};
use triwire::internal::flexbuffers;
use triwire::internal::simd::{Baseline, Isa};
use triwire::{Limits, call};

use super::steps::{self, FlatBuffersReadStep, FlatBuffersReadSteps, QuickRead, SlotKind};
use crate::compiled::CompiledPlan;
use crate::record::Span;

struct SchemaVerifier<'a, I> {
    isa: I,
    verifier: Verifier<'a>,
    tables: &'a [FlatBuffersReadSteps],
    plan: &'a CompiledPlan,
}

#[inline(always)]
pub fn root<I: Isa>(isa: I, plan: &CompiledPlan, ty: usize, bytes: &[u8], limits: &Limits) -> Result<()> {
    let verifier = Verifier::whole(bytes, false, limits)?;
    let at = verifier.root_table(false, plan.message(ty).identifier)?;
    let walker = &mut SchemaVerifier { isa, verifier, tables: plan.flatbuffers_read(), plan };
    walker.table(ty as u32, at, limits.table_levels())
}

/// Verifies the FlatBuffer of type `ty` in the range `bytes` of `buffer`. It has the `levels` and the
/// `budget` that the one around it has left, so nesting buys no more of either.
#[inline(never)]
pub fn nested(
    (plan, ty): (&CompiledPlan, u32),
    (buffer, bytes): (&[u8], Span),
    limits: &Limits,
    levels: u32,
    budget: &mut u64,
) -> Result<()> {
    let nested = Verifier::nested(&buffer[bytes.start as usize..], bytes.len as usize, limits, *budget);
    let verified = nested.and_then(|nested| {
        let Some((verifier, root)) = nested else { return Ok(()) };
        let walker = &mut SchemaVerifier { isa: Baseline, verifier, tables: plan.flatbuffers_read(), plan };
        let verified = call!(walker.table(ty, root, levels));
        *budget = walker.verifier.budget;
        verified
    });
    verified.map_err(|error| error.within(bytes.start.into(), (1, 1)))
}

/// Verifies the FlatBuffer in the bytes that the offset at `at` points at.
#[inline(never)]
pub fn nested_field(
    plan: &CompiledPlan,
    outer: &mut Verifier<'_>,
    step: &FlatBuffersReadStep,
    at: u32,
    levels: u32,
) -> Result<()> {
    let bytes = step
        .vector_in_place(&outer.reader, at, 1)
        .map(|bytes| Span { start: bytes.start, len: bytes.len })?;
    nested((plan, step.child), (outer.buffer, bytes), outer.limits, levels, &mut outer.budget)
}

/// As [`nested_field`], for a FlexBuffer.
#[inline(never)]
pub fn flexbuffer_field(outer: &mut Verifier<'_>, step: &FlatBuffersReadStep, at: u32) -> Result<()> {
    let Vector { start, len } = step.vector_in_place(&outer.reader, at, 1)?;
    let bytes = &outer.buffer[start as usize..][..len as usize];
    flexbuffers::verify(bytes, &mut outer.budget, outer.limits)
        .map_err(|error| error.within(start.into(), (1, 1)))
}

impl<I: Isa> SchemaVerifier<'_, I> {
    #[inline(always)]
    fn table(&mut self, ty: u32, start: u32, levels: u32) -> Result<()> {
        self.fields(&self.tables[ty as usize], start, levels)
    }

    #[inline(always)]
    fn fields(&mut self, table: &FlatBuffersReadSteps, start: u32, levels: u32) -> Result<()> {
        let (source, reader) = (self.verifier.table(start, levels)?, self.verifier.reader);
        let (mut slots, mut present) = (table.steps.iter().zip(source.fields()), 0);
        while let Some((step, at)) = slots.next() {
            let Some(at) = at else { continue };
            let slot = || table.steps.len().min(source.slots()) - slots.len() - 1;
            let verified = match (step.quick, step.op) {
                (QuickRead::Scalar | QuickRead::Small { .. }, _) if reader.slice(at, step.size).is_ok() => {
                    Ok(())
                }
                (QuickRead::String, _) if self.verifier.is_string(self.isa, at) => Ok(()),
                // The overflow slot is checked with the rules on presence, and a tag with its value.
                (_, SlotKind::Gap | SlotKind::Overflow) => continue,
                (_, SlotKind::UnionTag) if source.field(slot() + 1).is_some() => continue,
                (_, SlotKind::Vector) => call!(self.vector(step, at, levels - 1)),
                (_, SlotKind::Closed | SlotKind::Union | SlotKind::UnionTag) => {
                    self.general_slot(&source, (slot(), at), step, table, levels - 1)
                }
                (_, op) => call!(self.value(op, step, at, levels - 1)),
            };
            verified.map_err(|error| error.in_field(&self.plan.field(&table.shape, step.cell.index).name))?;
            present |= step.cell.quick_bit;
        }
        if table.presence.are_met_by(present) {
            Ok(())
        } else {
            table.presence.check(self.plan, &mut self.verifier, &source)
        }
    }

    #[inline(always)]
    fn value(&mut self, op: SlotKind, step: &FlatBuffersReadStep, at: u32, levels: u32) -> Result<()> {
        let reader = self.verifier.reader;
        match op {
            SlotKind::String => self.verifier.string_in_place(self.isa, step.follow(&reader, at)?).map(drop),
            SlotKind::Table => self.table(step.child, reader.follow(at)?, levels),
            SlotKind::Vector => call!(self.vector(step, at, levels)),
            SlotKind::Nested => nested_field(self.plan, &mut self.verifier, step, at, levels),
            SlotKind::FlexBuffer => flexbuffer_field(&mut self.verifier, step, at),
            SlotKind::Bytes => step.vector_in_place(&reader, at, 1).map(drop),
            _ => Ok(reader.slice(at, step.size).map(drop)?),
        }
    }

    #[inline(always)]
    fn vector(&mut self, step: &FlatBuffersReadStep, at: u32, levels: u32) -> Result<()> {
        let vector = step.vector_in_place(&self.verifier.reader, at, step.size)?;
        if !matches!(step.element, SlotKind::String | SlotKind::Table | SlotKind::WrappedBytes) {
            return Ok(());
        }
        for (position, at) in vector.positions(4).enumerate() {
            self.element(step.element, step, at, levels).map_err(|error| error.in_element(position))?;
        }
        Ok(())
    }

    /// What the offset at `at`, in a vector or a union, points at.
    #[inline(always)]
    fn element(&mut self, op: SlotKind, step: &FlatBuffersReadStep, at: u32, levels: u32) -> Result<()> {
        let target = self.verifier.reader.follow(at)?;
        match op {
            SlotKind::String => self.verifier.string_in_place(self.isa, target).map(drop),
            SlotKind::Table => self.table(step.child, target, levels),
            SlotKind::Struct => Ok(self.verifier.reader.slice(target, step.size).map(drop)?),
            _ => match self.verifier.table(target, levels)?.field(0) {
                Some(at) => step.vector_in_place(&self.verifier.reader, at, 1).map(drop),
                None => Ok(()),
            },
        }
    }

    #[inline(never)]
    fn general_slot(
        &mut self,
        source: &Table<'_>,
        value: (usize, u32),
        step: &FlatBuffersReadStep,
        table: &FlatBuffersReadSteps,
        levels: u32,
    ) -> Result<()> {
        let field = self.plan.field(&table.shape, step.cell.index);
        let Some((union, scalar)) = self.plan.union(field) else {
            let op = if field.is_repeated() { SlotKind::Vector } else { SlotKind::Scalar };
            return call!(self.value(op, step, value.1, levels));
        };
        if step.op == SlotKind::UnionTag {
            return self.verifier.reader.lone_tag(scalar, value.1, field.is_repeated()).map(drop);
        }
        let values = steps::union_values(&mut self.verifier, source, value, (scalar, field.is_repeated()))?;
        for (position, tagged) in values.enumerate() {
            let (tag, at) = tagged?;
            if let Some(index) = steps::member(self.plan, union, scalar, tag) {
                let step = &self.tables[union].steps[index];
                call!(self.element(step.op, step, at, levels))
                    .map_err(|error| if field.is_repeated() { error.in_element(position) } else { error })?;
            }
        }
        Ok(())
    }
}
