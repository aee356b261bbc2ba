//! How the Protobuf writer's inner loop writes each field.

use triwire::internal::protobuf::Tag;
use triwire_schema::mapping::{Field, Form, Kind};

use super::coding::Coding;
use crate::plan::{BlockShape, Omit, Plan};

pub struct ProtobufWriteSteps {
    pub(super) shape: BlockShape,
    /// A step for each field, in order, and a last one for the unknown fields.
    pub(super) steps: Vec<ProtobufWriteStep>,
}

#[derive(Clone, Copy)]
pub struct ProtobufWriteStep {
    pub tag: Tag,
    pub omit: Omit,
    pub word: u32,
    pub child: u32,
    pub op: WriteOp,
}

#[derive(Clone, Copy)]
pub enum WriteOp {
    Varint,
    /// A bool or an enum.
    Small,
    ZigZag,
    Fixed32,
    Fixed64,
    Bytes,
    Message,
    Packed(Coding),
    Strings,
    Messages,
    Unknown,
    Other,
}

impl ProtobufWriteSteps {
    pub fn new(plan: &Plan, ty: usize) -> Self {
        let (message, layout) = (plan.message(ty), plan.layout(ty));
        let steps = plan.fields(ty).map(|(field, cell)| ProtobufWriteStep {
            tag: Tag::new(field.number.unwrap_or_default(), field.wire_type()),
            // The official encoders write both parts of a map's entry, whatever they hold.
            omit: if message.form == Form::MapEntry { Omit::NEVER } else { Omit::unless_set(field) },
            word: cell.word,
            child: field.message().unwrap_or_default() as u32,
            op: if message.form == Form::MessageSet || field.number.is_none() {
                WriteOp::Other
            } else {
                WriteOp::of(field)
            },
        });
        let unknown = ProtobufWriteStep {
            tag: Tag::new(0, 0),
            omit: Omit::NEVER,
            word: layout.unknown.word,
            child: 0,
            op: WriteOp::Unknown,
        };
        Self { shape: layout.shape, steps: steps.chain([unknown]).collect() }
    }
}

impl WriteOp {
    fn of(field: &Field) -> Self {
        match (&field.kind, field.is_repeated()) {
            (Kind::Number(number), true) if field.packed => Self::Packed(Coding::of(number)),
            (Kind::Number(number), false) => match Coding::of(number) {
                Coding::Fixed32 | Coding::Sfixed32 => Self::Fixed32,
                Coding::Fixed64 => Self::Fixed64,
                Coding::Sint32 | Coding::Sint64 => Self::ZigZag,
                coding if coding == Coding::Bool || number.enumeration.is_some() => Self::Small,
                _ => Self::Varint,
            },
            (Kind::String { .. } | Kind::Bytes(_), false) => Self::Bytes,
            (Kind::String { .. } | Kind::Bytes(_), true) => Self::Strings,
            (Kind::Message { group: false, .. }, false) => Self::Message,
            (Kind::Message { group: false, .. }, true) => Self::Messages,
            _ => Self::Other,
        }
    }
}
