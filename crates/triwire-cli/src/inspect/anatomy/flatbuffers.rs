//! Walks a FlatBuffer by its schema. Its parts lie in no order, so the walk goes on beside one that is damaged.

use std::ops::Range;

use triwire::Error;
use triwire::internal::Result;
use triwire::internal::flatbuffers::{Table, Vector};
use triwire::internal::simd::Baseline;
use triwire_schema::mapping::{Count, Field, Offset, Place, Scalar, UNION_NONE};

use super::describe::{counted, listed, lossy};
use super::piece::{Part, PathPart, Piece};
use super::ty::Type;
use super::walker::Walker;
use triwire_dynamic::inspection::{self, FlatBuffersReadStep, SlotKind, Widening};

/// A field of a table, a struct or a union, with how it is read.
#[derive(Clone, Copy)]
struct Member<'s> {
    owner: Type<'s>,
    field: &'s Field,
    step: &'s FlatBuffersReadStep,
    /// The levels of tables that are left below its owner.
    levels: u32,
}

impl<'s> Member<'s> {
    /// `position` is a table's slot, or else the field's own.
    fn new(owner: Type<'s>, position: usize, levels: u32) -> Option<Self> {
        let step = owner.plan.flatbuffers_read()[owner.index]
            .steps
            .get(position)
            .filter(|step| step.op != SlotKind::Gap)?;
        Some(Self { owner, field: &owner.message().fields[step.cell.index as usize], step, levels })
    }

    fn child(self) -> Type<'s> {
        self.owner.other(self.step.child as usize)
    }

    fn path(self) -> PathPart<'s> {
        self.owner.step(self.field)
    }
}

/// Walks all of `items`, whatever goes wrong, and returns the first error.
pub fn each<T>(items: impl IntoIterator<Item = T>, walk: impl FnMut(T) -> Result<()>) -> Result<()> {
    let mut outcome = Ok(());
    items.into_iter().map(walk).for_each(|next| {
        if outcome.is_ok() {
            outcome = next;
        }
    });
    outcome
}

impl<'a> Walker<'a> {
    /// The whole buffer, in which the offset of the root is at `at`.
    pub(super) fn flatbuffer(&mut self, at: u32, ty: Option<Type<'_>>) -> Result<()> {
        let outcome = self.root(at, |walker, root| {
            walker.verifier.root(at, ty.and_then(|ty| ty.message().identifier))?;
            match ty {
                Some(ty) => walker.table(ty, root, walker.limits.table_levels()),
                None => walker.guess_root(root),
            }
        });
        if outcome.is_err() {
            self.salvage_strings();
        }
        self.sweep(self.all(), padding_or_unread);
        outcome
    }

    fn root(&mut self, at: u32, walk: impl FnOnce(&mut Self, u32) -> Result<()>) -> Result<()> {
        let root = self.verifier.reader.follow(at)?;
        let shown = self.in_input(root);
        self.put(Piece::new(at..at + 4, Part::Header, &|| format!("root offset, to {shown}")));
        let outcome = self.check_target(at, root).and_then(|()| walk(self, root));
        // Nothing says whether there is an identifier, so it is looked for last.
        if let Ok(name) = self.verifier.reader.slice(at + 4, 4)
            && name.iter().all(|byte| (b' '..=b'~').contains(byte))
        {
            self.put(Piece::new(at + 4..at + 8, Part::Header, &|| format!("identifier \"{}\"", lossy(name))));
        }
        outcome
    }

    /// Shows the start and the vtable of a table, unless it is shared and was shown before.
    pub(super) fn open_table(&mut self, at: u32, name: &str, levels: u32) -> Result<Option<Table<'a>>> {
        if self.is_claimed(at) {
            return Ok(None);
        }
        let table = self.verifier.table(at, levels)?;
        let (vtable, size) = self.vtable(&table)?;
        let shown = self.in_input(vtable);
        self.put(Piece::new(at..at + 4, Part::Start, &|| format!("{name}, with its vtable at {shown}")));
        let offset = |field: Option<u32>| field.map_or("-".into(), |field| format!("+{}", field - at));
        let slots = || match table.slots() {
            0 => format!("for {size} bytes, no slots"),
            _ => format!("for {size} bytes, slots at {}", listed(table.fields().map(offset))),
        };
        self.put(Piece::new(vtable..vtable + 4 + 2 * table.slots() as u32, Part::Vtable, &slots));
        Ok(Some(table))
    }

    /// Where the vtable lies, and the size that it gives for the table.
    pub(super) fn vtable(&self, table: &Table<'_>) -> Result<(u32, u32)> {
        let reader = self.verifier.reader;
        let vtable = table.at.wrapping_sub(u32::from_le_bytes(reader.bytes(table.at)?));
        Ok((vtable, u16::from_le_bytes(reader.bytes(vtable + 2)?).into()))
    }

    /// Each stored slot, and its bytes up to the next one or to the table's end.
    pub(super) fn extents(&mut self, table: &Table<'_>) -> Result<Vec<(usize, Range<u32>)>> {
        let end = table.at + self.vtable(table)?.1;
        let mut edges: Vec<_> = table.fields().flatten().chain([end]).collect();
        self.charge_guesses(table.at, edges.len())?;
        edges.sort_unstable();
        let extent = |at: u32| {
            let next = edges.get(edges.partition_point(|&edge| edge <= at)).map_or(at, |&next| next);
            at.min(self.all().end)..next.min(self.all().end)
        };
        Ok(table.fields().enumerate().filter_map(|(slot, at)| Some((slot, extent(at?)))).collect())
    }

    /// Shows the offset at `at`, and returns where it points.
    fn follow(&mut self, at: u32, width: Offset) -> Result<u32> {
        let (target, size) = match width {
            Offset::Narrow => (self.verifier.reader.follow(at)?, 4),
            _ => (self.verifier.reader.follow64(at)?, 8),
        };
        self.offset(at..at + size, target, false)
    }

    pub(super) fn offset(&mut self, range: Range<u32>, target: u32, is_guess: bool) -> Result<u32> {
        let (at, shown) = (range.start, self.in_input(target));
        self.put(Piece::new(range, Part::Offset, &|| format!("to {shown}")).guessed(is_guess));
        self.check_target(at, target).map(|()| target)
    }

    /// The offset is at fault, as what it points at has no place that could be shown.
    fn check_target(&self, at: u32, target: u32) -> Result<()> {
        const CAUSE: &str = "an offset points past the end of the buffer, which is truncated or damaged";
        if target < self.all().end { Ok(()) } else { Err(Error::malformed(at, CAUSE)) }
    }

    fn table(&mut self, ty: Type<'_>, at: u32, levels: u32) -> Result<()> {
        let Some(table) = self.open_table(at, ty.short_name(), levels)? else { return Ok(()) };
        let member = |slot| Member::new(ty, slot, levels - 1);
        let stored = || table.fields().enumerate().filter_map(|(slot, at)| Some((slot, at?)));
        let outcome = each(stored(), |(slot, at)| match member(slot) {
            Some(member) if member.step.op == SlotKind::Overflow => self.overflow(member, at),
            Some(member) => self.inside(member.path(), |walker| walker.slot(member, &table, slot, at)),
            None => Ok(()),
        });
        if stored().any(|(slot, _)| member(slot).is_none()) {
            for (slot, range) in self.extents(&table)?.into_iter().filter(|(slot, _)| member(*slot).is_none())
            {
                self.inside(PathPart::Number(slot as u32), |walker| walker.guess_inline(range))?;
            }
        }
        outcome
    }

    fn slot(&mut self, member: Member<'_>, table: &Table<'_>, slot: usize, at: u32) -> Result<()> {
        let (step, is_vector) = (member.step, member.field.is_vector());
        match member.owner.plan.union(member.field) {
            Some((_, tag)) if step.op == SlotKind::UnionTag => self.union_tags(member, tag, at),
            Some((_, tag)) => self.union_values(member, tag, table, (slot, at)),
            None if is_vector => {
                let vector = self.open_vector(at, step.offset, step.size)?;
                self.elements(vector, step.size, |walker, at| walker.value(member, at, Offset::Narrow))
            }
            None => self.value(member, at, step.offset),
        }
    }

    /// One value or element, which lies at `at` or has its offset there.
    fn value(&mut self, member: Member<'_>, at: u32, width: Offset) -> Result<()> {
        let Member { owner, field, step, levels } = member;
        match step.element {
            SlotKind::Scalar | SlotKind::Bool => {
                let word = step.scalar.read(&self.verifier.reader, at)?;
                self.put(Piece::new(at..at + step.size, Part::Value, &|| owner.show(field, word)));
                Ok(())
            }
            SlotKind::Struct => self.target(member, at),
            SlotKind::String | SlotKind::Table => {
                self.follow(at, width).and_then(|target| self.target(member, target))
            }
            SlotKind::WrappedBytes => {
                let wrapper =
                    self.follow(at, width).and_then(|target| self.open_table(target, "bytes", levels))?;
                let bytes = wrapper.and_then(|wrapper| wrapper.field(0));
                bytes.map_or(Ok(()), |at| self.byte_vector(member, at, Offset::Narrow))
            }
            _ => self.byte_vector(member, at, width),
        }
    }

    /// The struct, the table or the string at `at`.
    fn target(&mut self, member: Member<'_>, at: u32) -> Result<()> {
        match member.step.element {
            SlotKind::Struct => {
                self.verifier.reader.slice(at, member.step.size)?;
                self.verifier.charge(at, member.step.size.into())?;
                self.structure(member.child(), at)
            }
            SlotKind::Table => self.table(member.child(), at, member.levels),
            _ if self.is_claimed(at) => Ok(()),
            _ => self.verifier.string(Baseline, at).map(|range| self.string(range, false)),
        }
    }

    /// Shows the string in `range`, with the length before it and the NUL after it.
    pub(super) fn string(&mut self, range: Range<u32>, is_guess: bool) {
        let (text, Range { start, end }) = (self.slice(&range), range);
        self.put(Piece::new(start - 4..start, Part::Length, &|| counted(text.len(), "byte")));
        self.put(Piece::new(start..end + 1, Part::Text, &|| lossy(text)).guessed(is_guess));
    }

    fn structure(&mut self, ty: Type<'_>, start: u32) -> Result<()> {
        each((0..).map_while(|position| Member::new(ty, position, 0)), |member| {
            let Place::Inline(offset) = member.field.place else { return Ok(()) };
            let one = |walker: &mut Self, at| match member.step.element {
                SlotKind::Struct => walker.structure(member.child(), at),
                _ => walker.value(member, at, Offset::Narrow),
            };
            self.inside(member.path(), |walker| match member.field.count {
                Count::Exactly(len) => {
                    walker.elements(Vector { start: start + offset, len: len.into() }, member.step.size, one)
                }
                _ => one(walker, start + offset),
            })
        })
    }

    /// Shows the offset at `at` and the length of its vector. One that was shown before comes back empty.
    fn open_vector(&mut self, at: u32, width: Offset, size: u32) -> Result<Vector> {
        let target = self.follow(at, width)?;
        if self.is_claimed(target) {
            return Ok(Vector { start: target, len: 0 });
        }
        let vector = match width {
            Offset::WideWithLength => self.verifier.vector64(target, size)?,
            _ => self.verifier.vector(target, size)?,
        };
        self.put(Piece::new(target..vector.start, Part::Length, &|| counted(vector.len as usize, "element")));
        Ok(vector)
    }

    pub(super) fn elements(
        &mut self,
        vector: Vector,
        size: u32,
        mut walk: impl FnMut(&mut Self, u32) -> Result<()>,
    ) -> Result<()> {
        each((0..).zip(vector.positions(size)), |(index, at)| match self.is_claimed(at) {
            true => Ok(()),
            false => self.inside(PathPart::Index(index), |walker| walk(walker, at)),
        })
    }

    fn byte_vector(&mut self, member: Member<'_>, at: u32, width: Offset) -> Result<()> {
        let Vector { start, len } = self.open_vector(at, width, 1)?;
        let range = start..start + len;
        match member.step.element {
            _ if len == 0 => Ok(()),
            SlotKind::Nested => {
                self.root(start, |walker, root| walker.table(member.child(), root, member.levels))
            }
            SlotKind::FlexBuffer => self.flexbuffer(range, false),
            _ => {
                self.put(Piece::new(range, Part::Bytes, &|| counted(len as usize, "byte")));
                Ok(())
            }
        }
    }

    /// The slot that holds, as Protobuf, the fields whose numbers are too high for slots of their own.
    fn overflow(&mut self, member: Member<'_>, at: u32) -> Result<()> {
        let Vector { start, len } = self.open_vector(at, Offset::Narrow, 1)?;
        let levels = self.limits.levels_within(member.levels + 1);
        if len == 0 { Ok(()) } else { self.protobuf(start..start + len, Some(member.owner), levels) }
    }

    fn union_tags(&mut self, union: Member<'_>, scalar: Scalar, at: u32) -> Result<()> {
        let size = scalar.size() as u32;
        let one = |walker: &mut Self, at| {
            let tag = Widening::of(scalar).read(&walker.verifier.reader, at)?;
            let unnamed = if tag == 0 { UNION_NONE } else { "unknown" };
            let name = chosen(union, scalar, tag).map_or(unnamed, |member| &member.field.name);
            walker.put(Piece::new(at..at + size, Part::Value, &|| {
                format!("type {name} ({})", scalar.integer(tag))
            }));
            Ok(())
        };
        match union.field.is_vector() {
            true => {
                self.open_vector(at, Offset::Narrow, size).and_then(|tags| self.elements(tags, size, one))
            }
            false => one(self, at),
        }
    }

    fn union_values(
        &mut self,
        union: Member<'_>,
        scalar: Scalar,
        table: &Table<'_>,
        slot: (usize, u32),
    ) -> Result<()> {
        let is_vector = union.field.is_vector();
        if is_vector && self.open_vector(slot.1, Offset::Narrow, 4)?.len == 0 {
            return Ok(());
        }
        let values = inspection::union_values(&mut self.verifier, table, slot, (scalar, is_vector))?;
        each((0..).zip(values), |(index, tagged)| {
            let (tag, at) = tagged?;
            let Some(member) = chosen(union, scalar, tag).filter(|_| !self.is_claimed(at)) else {
                return Ok(());
            };
            self.inside_element(is_vector.then_some(index), |walker| {
                let target = walker.follow(at, Offset::Narrow)?;
                walker.inside(member.path(), |walker| walker.target(member, target))
            })
        })
    }
}

/// The member of a union that has `tag`.
fn chosen(union: Member<'_>, scalar: Scalar, tag: u64) -> Option<Member<'_>> {
    let ty = union.child();
    Member::new(ty, inspection::member(ty.plan, ty.index, scalar, tag)?, union.levels)
}

fn padding_or_unread(bytes: &[u8]) -> Part {
    if bytes.iter().all(|&byte| byte == 0) { Part::Padding } else { Part::Unread }
}
