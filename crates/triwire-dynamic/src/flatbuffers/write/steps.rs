//! The order in which a table's fields are written, and how each is.

use std::cmp::Reverse;
use std::ops::Range;

use triwire_schema::mapping::{Count, Field, Form, Kind, OVERFLOW_SLOT, Offset, Place};

use crate::flatbuffers::{inline_size, is_vector};
use crate::plan::{Frame, Omit, Plan};

pub struct Table {
    pub frame: Frame,
    /// In the order of the bytes: widest alignment first, and the offsets together.
    pub steps: Vec<Step>,
    pub offsets: Range<usize>,
    pub align: usize,
    /// The slot and the size of each step.
    pub fields: Vec<(u16, u16)>,
    /// Whether all its steps are plain, and it has one presence word and all its words in [`Cells`](crate::record::Cells).
    pub is_plain: bool,
}

#[derive(Clone, Copy)]
pub struct Step {
    pub omit: Omit,
    pub index: u32,
    pub word: u32,
    pub child: u32,
    pub slot: u16,
    /// In the table.
    pub size: u16,
    pub align: u8,
    /// That of a vector's first element.
    pub vector_align: u8,
    pub op: Op,
    /// Whether the field is stored just if it is set and not omitted, as the low bytes of a word.
    pub is_plain: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Op {
    // Inline.
    Scalar,
    Struct,
    UnionTag,
    // Behind an offset.
    String,
    Table,
    Strings,
    Tables,
    Scalars(u8),
    UnionTags,
    Overflow,
    Other,
}

impl Table {
    pub fn new(plan: &Plan, ty: usize) -> Self {
        let mut steps = Vec::new();
        for (field, cell) in plan.fields(ty) {
            let (size, align) = inline_size(plan, &field.kind);
            let mut step = Step {
                omit: Omit::unless_stored(plan.message(ty), cell.index as usize),
                index: cell.index,
                word: cell.word,
                child: field.message().unwrap_or_default() as u32,
                slot: if let Place::Slot(slot) = field.place { slot } else { OVERFLOW_SLOT },
                size: size as u16,
                align: align as u8,
                vector_align: field.vector_align.max(align as u8).max(4),
                op: Op::of(plan, field),
                is_plain: field.offset == Offset::Narrow,
            };
            if !step.is_inline() {
                (step.size, step.align) = if step.is_plain { (4, 4) } else { (8, 8) };
            }
            step.is_plain &= !matches!(step.op, Op::Struct | Op::Overflow) && plan.union(field).is_none();
            if let Some((_, tag)) = plan.union(field) {
                let (op, size) =
                    if is_vector(field) { (Op::UnionTags, 4) } else { (Op::UnionTag, tag.size() as u8) };
                steps.push(Step { slot: step.slot - 1, size: size.into(), align: size, op, ..step });
            }
            match field.place {
                Place::Slot(_) => steps.push(step),
                Place::Overflow if steps.last().is_none_or(|last| last.op != Op::Overflow) => {
                    steps.push(step)
                }
                _ => {}
            }
        }
        // Wide offsets come last among the wide fields, and narrow ones first among theirs.
        steps.sort_by_key(|step| (Reverse(step.align), step.is_inline() == (step.align < 8)));
        let first = steps.iter().position(|step| !step.is_inline()).unwrap_or(0);
        Self {
            frame: plan.layout(ty).frame,
            offsets: first..first + steps.iter().filter(|step| !step.is_inline()).count(),
            align: steps.first().map_or(4, |step| step.align.max(4).into()),
            fields: steps.iter().map(|step| (step.slot, step.size)).collect(),
            is_plain: plan.layout(ty).frame.presence_words == 1 && steps.iter().all(|step| step.is_plain),
            steps,
        }
    }
}

impl Step {
    fn is_inline(&self) -> bool {
        matches!(self.op, Op::Scalar | Op::Struct | Op::UnionTag)
    }
}

impl Op {
    fn of(plan: &Plan, field: &Field) -> Self {
        match (&field.kind, field.count) {
            _ if field.place == Place::Overflow => Self::Overflow,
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
