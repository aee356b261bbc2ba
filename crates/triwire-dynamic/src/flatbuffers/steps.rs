//! What lies in each slot of a table, for the reader and for the verifier.

use std::ops::Range;

use triwire::internal::Result;
use triwire::internal::flatbuffers::{Reader, Table, Vector, Verifier};
use triwire_schema::mapping::{Content, Count, Field, Form, Kind, OVERFLOW_SLOT, Offset, Place, Scalar};

use super::presence::PresenceRules;
use crate::plan::{BlockShape, Cell, Plan};

pub struct FlatBuffersReadSteps {
    pub shape: BlockShape,
    /// Indexed by slot for a table, and by the field's position for a struct or a union.
    pub steps: Vec<FlatBuffersReadStep>,
    /// The steps before and after these are all skipped, as most are in a selection.
    pub(super) wanted: Range<usize>,
    /// The size of a struct, and 0 for any other type.
    pub size: u32,
    pub presence: PresenceRules,
}

#[derive(Clone, Copy)]
pub struct FlatBuffersReadStep {
    pub cell: Cell,
    pub scalar: Widening,
    /// The inline size of the value, or of each element.
    pub size: u32,
    pub child: u32,
    pub op: SlotKind,
    /// What a vector or an array holds, or what [`SlotKind::Closed`] reads.
    pub element: SlotKind,
    pub offset: Offset,
    pub quick: QuickRead,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SlotKind {
    Scalar,
    Bool,
    String,
    Bytes,
    /// Bytes that hold a FlatBuffer.
    Nested,
    FlexBuffer,
    /// A table around bytes.
    WrappedBytes,
    Table,
    Struct,
    Vector,
    /// A closed enum, a vector of them, or a map that has them as values.
    Closed,
    Union,
    UnionTag,
    Overflow,
    /// No field has this slot.
    Gap,
}

/// How the reader's inner loop takes a field.
#[derive(Clone, Copy)]
pub enum QuickRead {
    No,
    Scalar,
    /// A bool or a closed enum, while its value is at least `least` and one of so many `values`.
    Small {
        least: u8,
        values: u8,
    },
    String,
    /// The slot is not among those of a selection.
    Skip,
}

/// Turns the low bytes of a word into the value of a scalar.
#[derive(Clone, Copy, Default)]
pub struct Widening {
    mask: u64,
    sign: u64,
}

impl Widening {
    pub fn of(scalar: Scalar) -> Self {
        let mask = u64::MAX >> (64 - 8 * scalar.size());
        Self { mask, sign: if scalar.is_signed() { mask / 2 + 1 } else { 0 } }
    }

    /// The scalar at `at`.
    #[inline(always)]
    pub fn read(self, reader: &Reader<'_>, at: u32) -> Result<u64> {
        let word = match reader.bytes(at) {
            Ok(bytes) => u64::from_le_bytes(bytes),
            Err(_) => reader
                .slice(at, self.mask.count_ones() / 8)?
                .iter()
                .rfold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        Ok(self.apply(word))
    }

    #[inline(always)]
    pub fn apply(self, word: u64) -> u64 {
        (word & self.mask ^ self.sign).wrapping_sub(self.sign)
    }
}

impl FlatBuffersReadSteps {
    pub fn new(plan: &Plan, ty: usize) -> Self {
        let mut steps = Vec::new();
        for (field, cell) in plan.fields(ty) {
            let step = FlatBuffersReadStep::new(plan, ty, field, cell);
            let quick = if plan.is_selection(ty) { QuickRead::Skip } else { QuickRead::No };
            let gap = FlatBuffersReadStep { op: SlotKind::Gap, quick, ..step };
            match field.place {
                Place::Slot(slot) => {
                    steps.resize(slot.into(), gap);
                    if let Some(tag) = steps.last_mut().filter(|_| step.op == SlotKind::Union) {
                        (tag.op, tag.quick) = (SlotKind::UnionTag, QuickRead::No);
                    }
                    steps.push(step);
                }
                Place::Overflow => {
                    steps.resize(OVERFLOW_SLOT.into(), gap);
                    steps.push(FlatBuffersReadStep {
                        op: SlotKind::Overflow,
                        offset: Offset::Narrow,
                        quick: QuickRead::No,
                        ..step
                    });
                    break;
                }
                Place::Inline(_) | Place::Tag(_) => steps.push(step),
            }
        }
        let size = if let Form::Struct { size, .. } = plan.message(ty).form { size } else { 0 };
        let is_wanted = |step: &FlatBuffersReadStep| !matches!(step.quick, QuickRead::Skip);
        let wanted = steps.iter().position(is_wanted).unwrap_or(0)
            ..steps.iter().rposition(is_wanted).map_or(0, |last| last + 1);
        Self { shape: plan.layout(ty).shape, steps, wanted, size, presence: PresenceRules::new(plan, ty) }
    }
}

impl FlatBuffersReadStep {
    fn new(plan: &Plan, ty: usize, field: &Field, cell: Cell) -> Self {
        let element = match field.kind {
            Kind::Number(number) => {
                if number.scalar == Scalar::Bool {
                    SlotKind::Bool
                } else {
                    SlotKind::Scalar
                }
            }
            Kind::String { .. } => SlotKind::String,
            Kind::Bytes(Content::Nested(_)) => SlotKind::Nested,
            Kind::Bytes(Content::FlexBuffer) => SlotKind::FlexBuffer,
            Kind::Bytes(_) => {
                if field.is_repeated() {
                    SlotKind::WrappedBytes
                } else {
                    SlotKind::Bytes
                }
            }
            Kind::Message { index, .. } => match plan.message(index).form {
                Form::Struct { .. } => SlotKind::Struct,
                Form::Union { .. } => SlotKind::Union,
                _ => SlotKind::Table,
            },
        };
        // An entry's value is judged by its map.
        let is_closed = match field.message().filter(|_| field.count == Count::Map) {
            Some(entry) => plan.has_closed_values(entry),
            None => plan.closed_enum(field).is_some() && plan.message(ty).form != Form::MapEntry,
        };
        Self {
            cell,
            scalar: if let Kind::Number(number) = field.kind {
                Widening::of(number.scalar)
            } else {
                Widening::default()
            },
            size: plan.mapping.inline_size(&field.kind).0,
            child: match field.kind {
                Kind::Bytes(Content::Nested(root)) => root as u32,
                _ => field.message().unwrap_or_default() as u32,
            },
            op: match element {
                _ if is_closed => SlotKind::Closed,
                SlotKind::Union => SlotKind::Union,
                _ if field.is_vector() => SlotKind::Vector,
                _ => element,
            },
            element,
            offset: field.offset,
            quick: match element {
                _ if field.is_repeated() || cell.quick_bit == 0 || field.offset != Offset::Narrow => {
                    QuickRead::No
                }
                SlotKind::Scalar if !is_closed => QuickRead::Scalar,
                SlotKind::Scalar | SlotKind::Bool => {
                    let ordinary = plan.ordinary_values(field, 0x7f);
                    QuickRead::Small {
                        least: ordinary.start as u8,
                        values: (ordinary.end - ordinary.start) as u8,
                    }
                }
                SlotKind::String => QuickRead::String,
                _ => QuickRead::No,
            },
        }
    }

    /// Where the field's own offset, at `at`, points.
    #[inline(always)]
    pub fn follow(&self, reader: &Reader<'_>, at: u32) -> Result<u32> {
        Ok(reader.follow_field(self.offset, at)?)
    }

    /// The vector that the field's offset, at `at`, points at.
    #[inline(always)]
    pub fn vector_in_place(&self, reader: &Reader<'_>, at: u32, size: u32) -> Result<Vector> {
        Ok(reader.vector_field(self.offset, at, size)?)
    }

    /// As [`FlatBuffersReadStep::vector_in_place`], for one whose elements are going to be copied.
    #[inline(always)]
    pub fn vector(&self, verifier: &mut Verifier<'_>, at: u32, size: u32) -> Result<Vector> {
        let vector = self.vector_in_place(&verifier.reader, at, size)?;
        verifier.charge(at, 4 + u64::from(vector.len) * u64::from(size)).map(|()| vector)
    }
}

/// A union's tag as a word, and the position of the offset of its value.
pub type Tagged = (u64, u32);

/// The tags and values of the union, or the vector of them, whose value is at `at` in `slot`.
pub fn union_values<'a>(
    verifier: &mut Verifier<'a>,
    source: &Table<'_>,
    (slot, at): (usize, u32),
    (tag, is_vector): (Scalar, bool),
) -> Result<impl Iterator<Item = Result<Tagged>> + use<'a>> {
    let (reader, size) = (verifier.reader, tag.size() as u32);
    let (tags, values) = match (source.field(slot - 1), is_vector) {
        (None, false) => (Vector { start: 0, len: 0 }, Vector { start: 0, len: 0 }),
        (Some(tag), false) => (Vector { start: tag, len: 1 }, Vector { start: at, len: 1 }),
        (tags, true) => verifier.union_vectors(tags, at, size)?,
    };
    let positions = tags.positions(size).zip(values.positions(4));
    Ok(positions.map(move |(tag_at, value_at)| Ok((Widening::of(tag).read(&reader, tag_at)?, value_at))))
}

/// The position among a union's fields of the member that has `tag`.
pub fn member(plan: &Plan, union: usize, scalar: Scalar, tag: u64) -> Option<usize> {
    let tag_of = |field: &Field| if let Place::Tag(tag) = field.place { scalar.integer(tag) } else { 0 };
    plan.message(union).fields.binary_search_by_key(&scalar.integer(tag), tag_of).ok()
}
