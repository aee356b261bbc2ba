//! Writes the rarer parts of a FlatBuffer from the mapping itself: structs, unions, bytes, sorted
//! vectors, wide offsets, and the fields that are kept as Protobuf.

use std::borrow::Cow;

use smallvec::SmallVec;
use triwire::internal::Result;
use triwire::internal::simd::{Baseline, Isa};
use triwire::{Error, call};
use triwire_schema::mapping::{Content, Count, Field, Form, Kind, Offset, Place};

use super::Writer;
use super::steps::{FlatBuffersWriteStep, FlatBuffersWriteSteps, PartKind};
use crate::flatbuffers::verify;
use crate::job::Job;
use crate::plan::{Cell, Plan};
use crate::protobuf::write::{overflow, overflow_fields};
use crate::record::{Block, Span, View};

fn is_stored(plan: &Plan, record: &View<'_>, step: &FlatBuffersWriteStep, ty: usize, block: Block) -> bool {
    if step.op == PartKind::Overflow {
        return overflow_fields(plan, ty, record, block).next().is_some();
    }
    let Some(word) = record.field(block, Cell { index: step.index, word: step.word, ..Cell::default() })
    else {
        return false;
    };
    if step.is_quick {
        return !step.omit.omits(word);
    }
    let field = &plan.message(ty).fields[step.index as usize];
    match plan.union(field) {
        Some((union, _)) if !field.is_repeated() => record.member(plan, union, word as Block).is_some(),
        _ => !step.omit.omits(word),
    }
}

fn union_tag(plan: &Plan, record: &View<'_>, union: usize, word: u64) -> u64 {
    match record.member(plan, union, word as Block) {
        Some((_, &Field { place: Place::Tag(tag), .. }, _)) => tag,
        _ => 0,
    }
}

/// Fills the zeros at the start of `bytes` with a scalar or a struct.
fn fill(plan: &Plan, record: &View<'_>, kind: &Kind, word: u64, bytes: &mut [u8]) {
    let &Kind::Message { index: ty, .. } = kind else {
        let size = plan.mapping.inline_size(kind).0 as usize;
        return bytes[..size].copy_from_slice(&word.to_le_bytes()[..size]);
    };
    for (_, field, word) in record.fields(plan, ty, word as Block) {
        let Place::Inline(offset) = field.place else { continue };
        let elements = if field.is_repeated() { record.list(word) } else { std::slice::from_ref(&word) };
        let places = bytes[offset as usize..].chunks_mut(plan.mapping.inline_size(&field.kind).0 as usize);
        for (&element, bytes) in elements.iter().zip(places) {
            fill(plan, record, &field.kind, element, bytes);
        }
    }
}

impl<'a, I: Isa> Writer<'a, I> {
    /// Writes a table of any width, with any kind of field.
    #[inline(always)]
    pub(super) fn general_table(
        &mut self,
        record: &View<'_>,
        table: &'a FlatBuffersWriteSteps,
        block: Block,
        gap: usize,
    ) -> Result<()> {
        let (ty, start) = (table.shape.ty, self.builder.start_table(gap, table.align));
        let (mut stored, mut gap) = (SmallVec::<[u64; 4]>::from_elem(0, table.steps.len().div_ceil(64)), 0);
        for (position, step) in table.steps.iter().enumerate() {
            if position == table.offsets.start {
                gap = self.builder.out.len();
            }
            if is_stored(self.plan, record, step, ty as usize, block) {
                self.inline(record, step, record.words[block as usize + step.word as usize]);
            } else if step.op == PartKind::ScalarOrDefault
                && let Kind::Number(number) = self.plan.field(&table.shape, step.index).kind
            {
                self.inline(record, step, number.default);
            } else {
                continue;
            }
            stored[position / 64] |= 1 << (position % 64);
        }
        self.builder.end_wide_table(start, &table.ty, &stored);
        for position in
            table.offsets.clone().filter(|position| stored[position / 64] >> (position % 64) & 1 == 1)
        {
            call!(self.pointee(record, &table.steps[position], (ty, block), gap))?;
            gap += usize::from(table.steps[position].size);
        }
        Ok(())
    }

    /// Writes the inline part of a stored field.
    fn inline(&mut self, record: &View<'_>, step: &FlatBuffersWriteStep, word: u64) {
        if step.is_quick || step.op == PartKind::ScalarOrDefault {
            return self.builder.out.put_first(word.to_le_bytes(), step.size.into());
        }
        let (bytes, child) = (self.builder.out.put_zeros(step.size.into()), step.child as usize);
        match step.op {
            PartKind::Struct => {
                fill(self.plan, record, &Kind::Message { index: child, group: false }, word, bytes)
            }
            PartKind::UnionTag => bytes.copy_from_slice(
                &union_tag(self.plan, record, child, word).to_le_bytes()[..step.size.into()],
            ),
            _ => {}
        }
    }

    #[inline(never)]
    pub(super) fn shared_string(&mut self, gap: usize, text: &[u8]) {
        self.builder.align(0, 4);
        self.shared.get_or_insert_default().add(&mut self.builder, gap, text);
    }

    #[inline(never)]
    pub(super) fn overflow(&mut self, record: &View<'_>, ty: usize, block: Block, gap: usize) -> Result<()> {
        let rules = self.rules.nested(self.rules.limits.levels_within(self.levels), self.rules.budget);
        let bytes = overflow(self.isa, &Job { plan: self.plan, ty, rules: &rules }, record, block)?;
        self.builder.start_vector(gap, bytes.len(), 4);
        self.builder.out.put_slice(&bytes);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn general_field(
        &mut self,
        record: &View<'_>,
        step: &FlatBuffersWriteStep,
        field: &Field,
        word: u64,
        gap: usize,
    ) -> Result<()> {
        let plan = self.plan;
        if !field.is_repeated() {
            return self.behind_offset(record, field, word, gap);
        }
        let mut elements = Cow::Borrowed(record.list(word));
        if let Some(ty) = field.message().filter(|_| field.count == Count::Many) {
            let compare = |a: &u64, b: &u64| record.compare_keys(plan, ty, *a, *b);
            if !elements.is_sorted_by(|a, b| compare(a, b).is_le()) {
                elements.to_mut().sort_by(compare);
            }
        }
        if let Some((union, tag)) = plan.union(field).filter(|_| step.op == PartKind::UnionTags) {
            let tags: Vec<_> =
                elements.iter().map(|&element| union_tag(plan, record, union, element)).collect();
            self.builder.start_vector(gap, tags.len(), tag.size().max(4));
            self.scalars(&tags, tag.size());
            return Ok(());
        }
        self.start_vector(field, gap, elements.len(), step.vector_align.into());
        let size = plan.mapping.inline_size(&field.kind).0 as usize;
        match field.kind {
            Kind::Number(_) => self.scalars(&elements, size),
            Kind::Message { index, .. } if matches!(plan.message(index).form, Form::Struct { .. }) => {
                for &element in elements.iter() {
                    fill(plan, record, &field.kind, element, self.builder.out.put_zeros(size));
                    // A struct may be mostly padding, which no budget of the reader's counted.
                    self.rules.limits.check_size(self.builder.out.len())?;
                }
            }
            _ => {
                let first = self.builder.gaps(elements.len());
                for (position, &element) in elements.iter().enumerate() {
                    self.behind_offset(record, field, element, first + 4 * position).map_err(|error| {
                        // An error names the place that the element had before it was sorted.
                        let given = record.list(word).iter().position(|&given| given == element);
                        error.in_element(
                            given.filter(|_| matches!(elements, Cow::Owned(_))).unwrap_or(position),
                        )
                    })?;
                }
            }
        }
        Ok(())
    }

    fn start_vector(&mut self, field: &Field, gap: usize, len: usize, align: usize) {
        match field.offset {
            Offset::WideWithLength => self.builder.start_vector64(gap, len, align),
            _ => self.builder.start_vector(gap, len, align),
        }
    }

    /// Writes the value of `field`, or one of its elements, for the offset in `gap`.
    fn behind_offset(&mut self, record: &View<'_>, field: &Field, word: u64, mut gap: usize) -> Result<()> {
        let Some(ty) = field.message() else {
            let text = record.text(word);
            if matches!(field.kind, Kind::String { .. }) {
                self.builder.string(Baseline, gap, text);
                return Ok(());
            }
            // The other formats carry any bytes here, which a reader of this buffer would refuse.
            if let (Kind::Bytes(Content::Nested(root)), false) = (&field.kind, self.rules.is_nested) {
                let (root, bytes) = ((self.plan, *root as u32), (record.bytes, Span::of(word)));
                verify::nested(root, bytes, &self.rules.limits, self.levels, &mut self.budget)
                    .map_err(Error::unplaced)?;
            }
            if field.kind == Kind::Bytes(Content::FlexBuffer) {
                triwire::internal::flexbuffers::verify(text.bytes(), &mut self.budget, &self.rules.limits)
                    .map_err(Error::unplaced)?;
            }
            if field.is_repeated() {
                gap = self.builder.bytes_wrapper(gap, self.levels)?;
            }
            self.start_vector(field, gap, text.len(), field.vector_align.max(4).into());
            self.builder.out.put_window(Baseline, text);
            return Ok(());
        };
        match self.plan.message(ty).form {
            // NONE, which only a vector can hold, keeps the offset 0.
            Form::Union { .. } => match record.member(self.plan, ty, word as Block) {
                Some((_, member, word)) => self.behind_offset(record, member, word, gap),
                None => Ok(()),
            },
            Form::Struct { size, align } => {
                let zeros = self.builder.union_struct(gap, size as usize, align as usize);
                fill(self.plan, record, &field.kind, word, zeros);
                self.rules.limits.check_size(self.builder.out.len()).map(drop)
            }
            _ => call!(self.table(record, ty as u32, word as Block, gap)),
        }
    }
}
