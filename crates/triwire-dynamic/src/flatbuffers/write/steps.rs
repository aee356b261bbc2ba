//! The order in which a table's fields are written, and how each is.

use std::ops::Range;

use triwire::internal::flatbuffers::TableType;
use triwire_schema::mapping::{Count, Field, Form, Kind, Offset, Part, Place, Presence};

use crate::plan::{BlockShape, Omit, Plan};

pub struct FlatBuffersWriteSteps {
    pub shape: BlockShape,
    /// In the order of the bytes: widest alignment first, and the offsets together.
    pub steps: Vec<FlatBuffersWriteStep>,
    pub offsets: Range<usize>,
    pub align: usize,
    pub ty: TableType,
    /// Whether all its steps are plain, and it has one presence word and all its words in [`Cells`](crate::record::Cells).
    pub is_quick: bool,
}

#[derive(Clone, Copy)]
pub struct FlatBuffersWriteStep {
    pub omit: Omit,
    pub index: u32,
    pub word: u32,
    pub child: u32,
    /// The bytes that the field takes in the table.
    pub size: u16,
    /// The alignment of a vector's first element.
    pub vector_align: u8,
    pub op: PartKind,
    /// Whether the field is written as the low bytes of its word, exactly when it is set and not omitted.
    pub is_quick: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PartKind {
    // Inline.
    Scalar,
    /// It is stored even if it is not set.
    ScalarOrDefault,
    Struct,
    UnionTag,
    // Behind an offset.
    String,
    SharedString,
    Table,
    Strings,
    Tables,
    Scalars(u8),
    UnionTags,
    Overflow,
    Other,
}

impl FlatBuffersWriteSteps {
    pub fn new(plan: &Plan, ty: usize, store_defaults: bool) -> Self {
        let parts = plan.mapping.table_parts(ty);
        let steps: Vec<_> =
            parts.iter().map(|part| FlatBuffersWriteStep::new(plan, ty, part, store_defaults)).collect();
        let first = parts.iter().position(|part| !part.is_inline).unwrap_or(0);
        Self {
            shape: plan.layout(ty).shape,
            offsets: first..first + parts.iter().filter(|part| !part.is_inline).count(),
            align: parts.first().map_or(4, |part| part.align.max(4).into()),
            ty: parts.iter().map(|part| (part.slot, part.size)).collect(),
            is_quick: plan.layout(ty).shape.presence_words == 1 && steps.iter().all(|step| step.is_quick),
            steps,
        }
    }
}

impl FlatBuffersWriteStep {
    fn new(plan: &Plan, ty: usize, part: &Part, store_defaults: bool) -> Self {
        let (field, cell) = (&plan.message(ty).fields[part.field], plan.layout(ty).cells[part.field]);
        let op = match (part.is_tag, part.is_inline) {
            (true, true) => PartKind::UnionTag,
            (true, false) => PartKind::UnionTags,
            _ => match PartKind::of(plan, field) {
                PartKind::Scalar if store_defaults && field.presence == Presence::Implicit => {
                    PartKind::ScalarOrDefault
                }
                op => op,
            },
        };
        Self {
            omit: Omit::unless_stored(plan.message(ty), part.field),
            index: cell.index,
            word: cell.word,
            child: field.message().unwrap_or_default() as u32,
            size: part.size,
            vector_align: field.vector_align.max(plan.mapping.inline_size(&field.kind).1 as u8).max(4),
            op,
            is_quick: field.offset == Offset::Narrow
                && !matches!(op, PartKind::ScalarOrDefault | PartKind::Struct | PartKind::Overflow)
                && plan.union(field).is_none(),
        }
    }
}

impl PartKind {
    fn of(plan: &Plan, field: &Field) -> Self {
        match (&field.kind, field.count) {
            _ if field.place == Place::Overflow => Self::Overflow,
            _ if field.is_shared => Self::SharedString,
            _ if field.offset != Offset::Narrow => Self::Other,
            (Kind::Number(_), Count::One) => Self::Scalar,
            (Kind::Number(number), _) => Self::Scalars(number.scalar.size() as u8),
            (Kind::String { .. }, Count::One) => Self::String,
            (Kind::String { .. }, _) => Self::Strings,
            (Kind::Bytes(_), _) => Self::Other,
            (&Kind::Message { index, .. }, count) => match (plan.message(index), count) {
                (message, Count::One) if matches!(message.form, Form::Struct { .. }) => Self::Struct,
                (message, _) if matches!(message.form, Form::Struct { .. } | Form::Union { .. }) => {
                    Self::Other
                }
                (_, Count::One) => Self::Table,
                (message, Count::Many) if message.key.is_some() => Self::Other,
                _ => Self::Tables,
            },
        }
    }
}
