//! Reads any slot of a FlatBuffer, and says what is wrong with it: structs, unions, closed enums,
//! the fields that are kept as Protobuf, unknown slots, and whatever the inner loop left.

use triwire::internal::Result;
use triwire::internal::flatbuffers::Table;
use triwire::internal::simd::{Baseline, Isa};
use triwire::{Error, call};
use triwire_schema::mapping::{Count, Field, Place, Presence, Scalar};

use super::read::Reader;
use super::steps::{self, FlatBuffersReadStep, SlotKind, Tagged};
use super::verify::{flexbuffer_field, nested_field};
use crate::protobuf;
use crate::protobuf::owner::Owner;
use crate::record::{Arena, ROOT, Span, span};
use crate::unknown::LOST;

impl<I: Isa> Reader<'_, I> {
    /// The value that lies inline at `at`, or that an offset there points at.
    #[inline(always)]
    pub(super) fn value(
        &mut self,
        arena: &mut Arena,
        op: SlotKind,
        step: &FlatBuffersReadStep,
        at: u32,
    ) -> Result<u64> {
        let reader = self.verifier.reader;
        match op {
            SlotKind::Scalar => step.scalar.read(&reader, at),
            SlotKind::Bool => Ok((reader.bytes(at)? != [0]).into()),
            SlotKind::String => self.general_string(step.follow(&reader, at)),
            SlotKind::Table => call!(self.subtable(&mut *arena, step.child, at)),
            SlotKind::Vector => call!(self.vector(&mut *arena, step, at)),
            _ => self.general_value(arena, op, step, at),
        }
    }

    #[inline(never)]
    fn general_value(
        &mut self,
        arena: &mut Arena,
        op: SlotKind,
        step: &FlatBuffersReadStep,
        at: u32,
    ) -> Result<u64> {
        let at = match op {
            SlotKind::Struct => return self.structure(arena, step.child, at),
            // Verifying the outermost nested buffer covers those inside it, so they are not verified again.
            SlotKind::Nested if !self.rules.is_nested => {
                nested_field(self.plan, &mut self.verifier, step, at, self.levels).map(|()| at)?
            }
            SlotKind::FlexBuffer => flexbuffer_field(&mut self.verifier, step, at).map(|()| at)?,
            SlotKind::WrappedBytes => {
                let wrapper = self.verifier.table(self.verifier.reader.follow(at)?, self.levels)?;
                if let Some((slot, at)) = first_stored(&wrapper, 1) {
                    let root = Owner { plan: self.plan, rules: self.rules, ty: self.root, block: ROOT };
                    self.lose(arena, root, || unknown_slot(slot, "bytes").at(at))?;
                }
                let Some(at) = wrapper.field(0) else { return Ok(0) };
                at
            }
            _ => at,
        };
        step.vector(&mut self.verifier, at, 1).map(|bytes| Span { start: bytes.start, len: bytes.len }.word())
    }

    /// The string at `at`, unless finding it has failed.
    #[inline(never)]
    pub(super) fn general_string(&mut self, at: Result<u32>) -> Result<u64> {
        self.verifier.string(Baseline, at?).map(span)
    }

    fn structure(&mut self, arena: &mut Arena, ty: u32, start: u32) -> Result<u64> {
        let (plan, table) = (self.plan, &self.tables[ty as usize]);
        self.verifier.reader.slice(start, table.size)?;
        let block = arena.block(&table.shape)?;
        for (step, field) in table.steps.iter().zip(&plan.message(ty as usize).fields) {
            let at = start + if let Place::Inline(offset) = field.place { offset } else { 0 };
            let word = match field.count {
                Count::Exactly(len) => {
                    let list = arena.allocate(len.into())?;
                    for position in 0..list.len {
                        let element = self.member(arena, step, at + position * step.size)?;
                        arena.set(list.start + position, element);
                    }
                    list.word()
                }
                _ => self.member(arena, step, at)?,
            };
            arena.insert(plan, &table.shape, block, &step.cell, word)?;
        }
        Ok(block.into())
    }

    #[inline(always)]
    fn member(&mut self, arena: &mut Arena, step: &FlatBuffersReadStep, at: u32) -> Result<u64> {
        match step.element {
            SlotKind::Struct => self.structure(arena, step.child, at),
            SlotKind::Bool => self.value(arena, SlotKind::Bool, step, at),
            _ => self.value(arena, SlotKind::Scalar, step, at),
        }
    }

    /// Reads any slot, also one that sets no field or several.
    #[inline(never)]
    pub(super) fn general_slot(
        &mut self,
        arena: &mut Arena,
        source: &Table<'_>,
        (slot, at): (usize, u32),
        step: &FlatBuffersReadStep,
        owner: Owner<'_>,
    ) -> Result<()> {
        let (plan, shape) = (self.plan, &owner.layout().shape);
        let field = plan.field(shape, step.cell.index);
        let word = match (step.op, plan.union(field)) {
            (SlotKind::Gap, _) => {
                return self
                    .lose(arena, owner, || unknown_slot(slot, &plan.message(owner.ty).full_name).at(at));
            }
            (SlotKind::Overflow, _) => {
                let presence = &self.tables[owner.ty].presence;
                if !presence.is_empty() {
                    presence.check(plan, &mut self.verifier, source)?;
                }
                let bytes = step.vector(&mut self.verifier, at, 1)?;
                let levels = self.rules.limits.levels_within(self.levels);
                let mut reader =
                    protobuf::read::Reader::new(self.isa, plan, self.rules, self.verifier.buffer, levels);
                return reader.overflow(arena, owner.ty, bytes.start..bytes.start + bytes.len, owner.block);
            }
            (SlotKind::UnionTag, _) if source.field(slot + 1).is_some() => return Ok(()),
            (SlotKind::UnionTag, Some(union)) => {
                let tag = self.verifier.reader.lone_tag(union.1, at, field.is_repeated());
                tag.and_then(|tag| self.known_member(arena, owner, union, (tag, at))).map(|_| None)
            }
            (_, Some(union)) => self.union(arena, owner, (source, slot, at), field, union),
            (SlotKind::Closed, _) => self.closed(arena, owner, field, step, at),
            (op, _) => self.value(arena, op, step, at).map(Some),
        };
        let set = word.and_then(|word| {
            word.map_or(Ok(()), |word| arena.insert(plan, shape, owner.block, &step.cell, word))
        });
        set.map_err(|error| error.at(at).in_field(&field.name))
    }

    /// Reads what may hold numbers that a closed enum lacks, and leaves those out.
    fn closed(
        &mut self,
        arena: &mut Arena,
        owner: Owner<'_>,
        field: &Field,
        step: &FlatBuffersReadStep,
        at: u32,
    ) -> Result<Option<u64>> {
        if !field.is_repeated() {
            let word = self.value(arena, SlotKind::Scalar, step, at)?;
            return Ok(owner.accepts(arena, field, word)?.then_some(word));
        }
        let list = Span::of(call!(self.vector(&mut *arena, step, at))?);
        let bytes = self.verifier.buffer;
        let kept = match field.count {
            Count::Map => arena.retain(list, |arena, entry| owner.accepts_entry(arena, field, entry, bytes)),
            _ => owner.accepted(arena, field, list),
        };
        Ok(Some(kept?.word()))
    }

    fn union(
        &mut self,
        arena: &mut Arena,
        owner: Owner<'_>,
        (source, slot, at): (&Table<'_>, usize, u32),
        field: &Field,
        union: (usize, Scalar),
    ) -> Result<Option<u64>> {
        let mut values =
            steps::union_values(&mut self.verifier, source, (slot, at), (union.1, field.is_repeated()))?;
        if !field.is_repeated() {
            let Some(tagged) = values.next().transpose()? else { return Ok(None) };
            return match self.union_value(arena, owner, union, tagged)? {
                // A member from a newer schema satisfies a required union.
                None if tagged.0 != 0 && field.presence == Presence::Required => {
                    let block = arena.block(&self.tables[union.0].shape)?;
                    self.mark(arena, Owner { ty: union.0, block, ..owner }).map(|()| Some(block.into()))
                }
                word => Ok(word),
            };
        }
        let list = arena.start_list();
        for (position, tagged) in values.enumerate() {
            let word = tagged
                .and_then(|tagged| self.union_value(arena, owner, union, tagged))
                .map_err(|error| error.in_element(position))?;
            let word = word.map_or_else(|| arena.block(&self.tables[union.0].shape).map(u64::from), Ok)?;
            arena.push(word);
        }
        Ok(Some(arena.end_list(list)?.word()))
    }

    fn union_value(
        &mut self,
        arena: &mut Arena,
        owner: Owner<'_>,
        union: (usize, Scalar),
        (tag, at): Tagged,
    ) -> Result<Option<u64>> {
        let Some(index) = self.known_member(arena, owner, union, (tag, at))? else { return Ok(None) };
        let table = &self.tables[union.0];
        let (step, target) = (&table.steps[index], self.verifier.reader.follow(at)?);
        let word = match step.op {
            SlotKind::Struct => self.structure(arena, step.child, target)?,
            SlotKind::String => self.general_string(Ok(target))?,
            _ => call!(self.table(&mut *arena, step.child, target))?,
        };
        let block = arena.block(&table.shape)?;
        arena.replace(self.plan.layout(union.0), block, step.cell, None, word);
        Ok(Some(block.into()))
    }

    fn known_member(
        &mut self,
        arena: &mut Arena,
        owner: Owner<'_>,
        (union, scalar): (usize, Scalar),
        (tag, at): Tagged,
    ) -> Result<Option<usize>> {
        let member = steps::member(self.plan, union, scalar, tag);
        if member.is_none() && tag != 0 && !self.plan.is_selection(union) {
            let (tag, name) = (scalar.integer(tag), &self.plan.message(union).full_name);
            self.lose(arena, owner, || {
                Error::unknown(format_args!("unknown union tag {tag}: `{name}` has no such member")).at(at)
            })?;
        }
        Ok(member)
    }

    /// For a table that has slots from `first` on, beyond those of its type.
    #[inline(never)]
    pub(super) fn unknown_slots(
        &mut self,
        arena: &mut Arena,
        owner: Owner<'_>,
        source: &Table<'_>,
        first: usize,
    ) -> Result<()> {
        if self.plan.is_selection(owner.ty) {
            return Ok(());
        }
        let Some((slot, at)) = first_stored(source, first) else { return Ok(()) };
        let name = &self.plan.message(owner.ty).full_name;
        self.lose(arena, owner, || unknown_slot(slot, name).at(at))
    }

    /// Without its type, what a slot holds cannot be copied. So it is refused, or leaves a mark.
    fn lose(&mut self, arena: &mut Arena, owner: Owner<'_>, error: impl FnOnce() -> Error) -> Result<()> {
        self.rules.drop_unknown(error)?;
        self.mark(arena, owner)
    }

    fn mark(&mut self, arena: &mut Arena, owner: Owner<'_>) -> Result<()> {
        if !self.rules.keep_unknown {
            return Ok(());
        }
        let (lost, layout) = (*self.lost.get_or_insert_with(|| arena.make(LOST)), owner.layout());
        let unknown = Span::of(arena.field(owner.block, layout.unknown).unwrap_or(0));
        if arena.list_mut(unknown).last() == Some(&lost) {
            return Ok(());
        }
        arena.add_unknown(layout, owner.block, lost)
    }
}

/// The first slot from `first` on that is stored, with its position.
fn first_stored(source: &Table<'_>, first: usize) -> Option<(usize, u32)> {
    (first..source.slots()).find_map(|slot| Some((slot, source.field(slot)?)))
}

fn unknown_slot(slot: usize, owner: &str) -> Error {
    Error::unknown(format_args!("unknown slot {slot}: `{owner}` has no field there"))
}
