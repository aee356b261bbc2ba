//! What the Protobuf reader's inner loop does for each tag.

use triwire::internal::protobuf::{tag, wire};
use triwire_schema::mapping::{Count, Field, Kind, Number};

use super::coding::Coding;
use crate::plan::{BlockShape, Cell, Plan};

/// Fields with higher numbers are rare, and would make the tables large.
const MOST_STEPS: u32 = 512;
/// The numbers whose tags take one byte.
const SHORT: usize = 16;
/// The numbers whose tags take at most two.
const TWO_BYTES: usize = SHORT << 7;

pub struct ProtobufReadSteps {
    pub(super) shape: BlockShape,
    /// Indexed by a tag's first byte.
    pub(super) ops: [ReadOp; 256],
    /// These two are indexed by field number.
    short: [ProtobufReadStep; SHORT],
    long: Vec<ProtobufReadStep>,
    pub(super) skipped: Option<Box<Skipped>>,
}

/// The fields that a selection may pass over. It gives the *form* of a tag's value, which is the bit of its wire type,
/// or 0 if the field must be read.
pub struct Skipped {
    /// By a tag of one byte.
    short: [u8; SHORT << 3],
    /// The forms that a field of each number may have.
    by_number: [u8; TWO_BYTES],
}

#[derive(Clone, Copy)]
pub struct ProtobufReadStep {
    pub bit: u64,
    /// The presence bits that setting the field leaves alone.
    pub keep: u64,
    pub child: u32,
    /// The tag as a varint, followed by a zero if it takes one byte.
    pub tag: [u8; 2],
    pub word: u8,
    /// For [`ReadOp::Small`], the least valid value and how many there are from it.
    pub least: u8,
    pub values: u8,
    pub op: ReadOp,
    pub coding: Coding,
}

#[derive(Clone, Copy)]
pub enum ReadOp {
    Other,
    Varint64,
    Int32,
    Uint32,
    Sint32,
    Sint64,
    /// A bool, an enum or a narrow integer, as long as its value is a valid one of one byte.
    Small,
    Fixed32,
    Fixed64,
    Bytes,
    String,
    Message,
    Packed,
    Strings,
    Messages,
}

impl ProtobufReadSteps {
    pub fn new(plan: &Plan, ty: usize) -> Self {
        let (mut ops, mut short, mut long) =
            ([ReadOp::Other; 256], [ProtobufReadStep::OTHER; SHORT], Vec::new());
        for (number, step) in
            plan.fields(ty).filter_map(|(field, cell)| ProtobufReadStep::new(plan, field, cell))
        {
            if number < SHORT {
                (ops[usize::from(step.tag[0])], short[number]) = (step.op, step);
            } else {
                long.resize(number, ProtobufReadStep::OTHER);
                long.push(step);
            }
        }
        let skipped = plan.is_selection(ty).then(|| Box::new(Skipped::new(plan, ty)));
        Self { shape: plan.layout(ty).shape, ops, short, long, skipped }
    }

    #[inline(always)]
    pub(super) fn short(&self, tag: u8) -> &ProtobufReadStep {
        &self.short[usize::from(tag >> 3) % SHORT]
    }

    #[inline(always)]
    pub(super) fn long(&self, tag: [u8; 2]) -> &ProtobufReadStep {
        self.long
            .get(usize::from(tag[0] & 0x7f) >> 3 | usize::from(tag[1]) << 4)
            .filter(|step| step.tag == tag)
            .unwrap_or(&ProtobufReadStep::OTHER)
    }
}

impl ProtobufReadStep {
    const OTHER: Self = Self {
        bit: 0,
        keep: 0,
        child: 0,
        tag: [0; 2],
        word: 0,
        least: 0,
        values: 0,
        op: ReadOp::Other,
        coding: Coding::Bool,
    };

    /// The field's number and its step, if it can have one.
    fn new(plan: &Plan, field: &Field, cell: Cell) -> Option<(usize, Self)> {
        let number = field.number.filter(|&number| number < MOST_STEPS && cell.quick_bit != 0)?;
        let tag = tag(number, field.wire_type());
        let mut step = Self {
            bit: cell.quick_bit,
            keep: !cell.rivals,
            child: field.message().unwrap_or_default() as u32,
            tag: [tag as u8 & 0x7f | u8::from(tag >= 0x80) << 7, (tag >> 7) as u8],
            word: cell.word as u8,
            ..Self::OTHER
        };
        step.op = match (&field.kind, field.count) {
            (Kind::Number(number), Count::One) => step.number(plan, field, number)?,
            (Kind::Number(number), _) if field.packed && plan.closed_enum(field).is_none() => {
                step.coding = Coding::of(number);
                ReadOp::Packed
            }
            (Kind::Bytes(_), Count::One) => ReadOp::Bytes,
            (Kind::String { .. }, Count::One) => ReadOp::String,
            (Kind::String { .. }, _) => ReadOp::Strings,
            // The inner loop knows of only one presence word.
            (&Kind::Message { index, .. }, _) if plan.layout(index).shape.presence_words > 1 => return None,
            (Kind::Message { group: false, .. }, Count::One) => ReadOp::Message,
            (&Kind::Message { group: false, index }, _) if !plan.has_closed_values(index) => ReadOp::Messages,
            _ => return None,
        };
        Some((number as usize, step))
    }

    fn number(&mut self, plan: &Plan, field: &Field, number: &Number) -> Option<ReadOp> {
        let coding = Coding::of(number);
        if plan.closed_enum(field).is_some() || coding == Coding::Bool || matches!(coding, Coding::Narrow(_))
        {
            let ordinary = plan.ordinary_values(field, 0x7f);
            (self.least, self.values) = (ordinary.start as u8, (ordinary.end - ordinary.start) as u8);
            return Some(ReadOp::Small);
        }
        Some(match coding {
            Coding::Varint64 => ReadOp::Varint64,
            Coding::Int32 => ReadOp::Int32,
            Coding::Uint32 => ReadOp::Uint32,
            Coding::Sint32 => ReadOp::Sint32,
            Coding::Sint64 => ReadOp::Sint64,
            Coding::Fixed32 => ReadOp::Fixed32,
            Coding::Fixed64 => ReadOp::Fixed64,
            _ => return None,
        })
    }
}

impl Skipped {
    pub const VARINT: u8 = 1 << wire::VARINT;
    pub const LENGTH: u8 = 1 << wire::LENGTH;
    pub const FIXED64: u8 = 1 << wire::FIXED64;
    const FIXED32: u8 = 1 << wire::FIXED32;

    /// It has all numbers but 0, those of the fields, and those that would replace a field in its oneof.
    fn new(plan: &Plan, ty: usize) -> Self {
        let has_rivals =
            |field: &&Field| field.oneof.is_some_and(|oneof| !plan.layout(ty).oneofs[oneof].is_empty());
        let needed = plan.message(ty).fields.iter().chain(plan.left_out(ty).iter().filter(has_rivals));
        let mut by_number = [Self::VARINT | Self::LENGTH | Self::FIXED64 | Self::FIXED32; TWO_BYTES];
        for number in needed.filter_map(|field| field.number).chain([0]) {
            by_number.get_mut(number as usize).into_iter().for_each(|forms| *forms = 0);
        }
        Self { short: std::array::from_fn(|tag| by_number[tag >> 3] & 1 << (tag & 7)), by_number }
    }

    #[inline(always)]
    pub fn short(&self, tag: u8) -> u8 {
        self.short[usize::from(tag & 0x7f)]
    }

    #[inline(always)]
    pub fn long(&self, tag: [u8; 2]) -> u8 {
        let number = usize::from(tag[0] & 0x7f) >> 3 | usize::from(tag[1]) << 4;
        self.by_number.get(number).map_or(0, |forms| forms & 1 << (tag[0] & 7))
    }
}
