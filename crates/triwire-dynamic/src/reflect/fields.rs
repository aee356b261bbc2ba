//! Fields, their types, and oneofs.

use triwire_schema::mapping::{
    self, Content, Count, IntegerEncoding, Number, Place, Presence, Scalar, Style,
};

use super::{Declaration, EnumType};
use crate::record::View;
use crate::{MessageType, Value};

/// A field, an extension, or a member of a union.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Field {
    pub(super) parent: MessageType,
    pub(super) index: usize,
}

/// The type of a field, or of each of its elements. The names are Protobuf's, and only a `.fbs` has integers of 8 and
/// 16 bits.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the scalars are named as in a schema")]
pub enum Kind {
    Bool,
    Int8,
    Int16,
    Int32,
    Int64,
    Uint8,
    Uint16,
    Uint32,
    Uint64,
    Sint32,
    Sint64,
    Fixed32,
    Fixed64,
    Sfixed32,
    Sfixed64,
    Float,
    Double,
    String,
    /// Also a vector of `ubyte` or `byte`, which is one value and no list.
    Bytes,
    Enum(EnumType),
    /// A message, a group, a table, a struct, a union, or the entry of a map.
    Message(MessageType),
}

impl Field {
    /// Its name, as a [path](crate::Message#paths) has it. That of an extension is its full name in brackets.
    pub fn name(&self) -> &str {
        &self.mapped().name
    }

    /// Its name after that of its type, such as `shop.Order.id`. An extension has its own scope.
    pub fn full_name(&self) -> String {
        match self.is_extension() {
            true => self.name().trim_matches(['[', ']']).into(),
            false => format!("{}.{}", self.parent.name(), self.name()),
        }
    }

    /// Its key in ProtoJSON.
    pub fn json_name(&self) -> &str {
        self.mapped().json_name(Style::Proto)
    }

    /// Its number in Protobuf. It is `None` only for a slot or a tag of a `.fbs` that has no legal one.
    pub fn number(&self) -> Option<u32> {
        self.mapped().number
    }

    /// Its slot in a FlatBuffers table, if it has one of its own. That of a union is the slot of its value.
    pub fn slot(&self) -> Option<u16> {
        if let Place::Slot(slot) = self.mapped().place { Some(slot) } else { None }
    }

    /// The type that has it, or that it extends.
    pub fn parent(&self) -> &MessageType {
        &self.parent
    }

    /// The type of its value, or of each element.
    pub fn kind(&self) -> Kind {
        match self.mapped().kind {
            mapping::Kind::Number(Number { enumeration: Some(index), .. }) => {
                Kind::Enum(EnumType { plan: self.parent.loaded(), index })
            }
            mapping::Kind::Number(number) => scalar_kind(number),
            mapping::Kind::String { .. } => Kind::String,
            mapping::Kind::Bytes(_) => Kind::Bytes,
            mapping::Kind::Message { index, .. } => Kind::Message(self.parent.plan.ty(index)),
        }
    }

    /// Whether it is a repeated field, a vector or an array, and no map.
    pub fn is_list(&self) -> bool {
        matches!(self.mapped().count, Count::Many | Count::Exactly(_))
    }

    /// Whether it is a map.
    pub fn is_map(&self) -> bool {
        self.mapped().count == Count::Map
    }

    /// The types of the keys and of the values, if it is a map.
    pub fn map_kinds(&self) -> Option<(Kind, Kind)> {
        let entry = self.parent.plan.ty(self.mapped().message().filter(|_| self.is_map())?);
        let mut kinds = entry.fields().map(|field| field.kind());
        kinds.next().zip(kinds.next())
    }

    /// The number of its elements, if it is an array in a struct.
    pub fn array_len(&self) -> Option<usize> {
        if let Count::Exactly(len) = self.mapped().count { Some(len.into()) } else { None }
    }

    /// The root of the FlatBuffer that its bytes hold, if it has the attribute `nested_flatbuffer`.
    pub fn nested_flatbuffer(&self) -> Option<MessageType> {
        let mapping::Kind::Bytes(Content::Nested(index)) = self.mapped().kind else { return None };
        Some(self.parent.plan.ty(index))
    }

    /// Whether its absence can be told from every value.
    pub fn has_presence(&self) -> bool {
        self.mapped().presence != Presence::Implicit
    }

    /// Whether a message without it is invalid.
    pub fn is_required(&self) -> bool {
        self.mapped().presence == Presence::Required
    }

    /// Whether Protobuf writes its elements as one run.
    pub fn is_packed(&self) -> bool {
        self.mapped().packed
    }

    /// Whether Protobuf writes it as a group.
    pub fn is_group(&self) -> bool {
        matches!(self.mapped().kind, mapping::Kind::Message { group: true, .. })
    }

    /// Whether it is an extension.
    pub fn is_extension(&self) -> bool {
        self.mapped().is_extension()
    }

    /// What it stands for while it is absent, whether or not the schema declares that. A message, a list and a map
    /// have no default.
    pub fn default_value(&self) -> Option<Value<'_>> {
        let (field, text) = (self.mapped(), self.mapped().default_text());
        match field.kind {
            _ if field.is_repeated() => None,
            mapping::Kind::Number(number) => Some(Value::of(
                &self.parent.plan,
                View { bytes: &[], words: &[] },
                &field.kind,
                number.default,
            )),
            mapping::Kind::String { .. } => {
                Some(str::from_utf8(text).map_or(Value::Bytes(text), Value::String))
            }
            mapping::Kind::Bytes(_) => Some(Value::Bytes(text)),
            mapping::Kind::Message { .. } => None,
        }
    }

    /// The oneof that it is a member of.
    pub fn oneof(&self) -> Option<Oneof> {
        self.mapped().oneof.map(|index| Oneof { parent: self.parent.clone(), index })
    }

    fn mapped(&self) -> &mapping::Field {
        &self.parent.mapped().fields[self.index]
    }

    pub(super) fn declaration(&self) -> Declaration<'_> {
        Declaration { declared: &self.mapped().declared, ..self.parent.declaration() }
    }
}

fn scalar_kind(Number { scalar, encoding, .. }: Number) -> Kind {
    match (scalar, encoding) {
        (Scalar::I32, IntegerEncoding::ZigZag) => Kind::Sint32,
        (Scalar::I64, IntegerEncoding::ZigZag) => Kind::Sint64,
        (Scalar::I32, IntegerEncoding::Fixed) => Kind::Sfixed32,
        (Scalar::I64, IntegerEncoding::Fixed) => Kind::Sfixed64,
        (Scalar::U32, IntegerEncoding::Fixed) => Kind::Fixed32,
        (Scalar::U64, IntegerEncoding::Fixed) => Kind::Fixed64,
        (Scalar::Bool, _) => Kind::Bool,
        (Scalar::I8, _) => Kind::Int8,
        (Scalar::I16, _) => Kind::Int16,
        (Scalar::I32, _) => Kind::Int32,
        (Scalar::I64, _) => Kind::Int64,
        (Scalar::U8, _) => Kind::Uint8,
        (Scalar::U16, _) => Kind::Uint16,
        (Scalar::U32, _) => Kind::Uint32,
        (Scalar::U64, _) => Kind::Uint64,
        (Scalar::F32, _) => Kind::Float,
        (Scalar::F64, _) => Kind::Double,
    }
}

/// Fields of which at most one is set.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Oneof {
    pub(super) parent: MessageType,
    pub(super) index: usize,
}

impl Oneof {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.declaration().declared.name
    }

    /// The type that has it.
    pub fn parent(&self) -> &MessageType {
        &self.parent
    }

    /// Its members, in the order of their numbers.
    pub fn fields(&self) -> impl Iterator<Item = Field> + use<> {
        let oneof = Some(self.index);
        self.parent.fields().filter(move |field| field.mapped().oneof == oneof)
    }

    pub(super) fn declaration(&self) -> Declaration<'_> {
        Declaration { declared: &self.parent.mapped().oneofs[self.index], ..self.parent.declaration() }
    }
}
