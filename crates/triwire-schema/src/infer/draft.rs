//! The messages of the schema to be, before their fields have names.

use crate::mapping::Bare;

pub struct Message {
    pub name: String,
    pub bare: Option<Bare>,
    pub fields: Vec<Field>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Field {
    pub key: String,
    pub number: u32,
    pub count: Count,
    pub ty: Type,
    pub docs: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Count {
    One,
    List,
    Map { has_integer_keys: bool },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Type {
    Scalar(Scalar),
    /// The bytes of a FlexBuffer, which only a `.fbs` has.
    FlexBuffer,
    /// `google.protobuf.Timestamp`, which only a `.proto` has.
    Timestamp,
    /// A position among the messages.
    Message(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    Int32,
    Sint32,
    Int64,
    Sint64,
    Uint64,
    Double,
    String,
}
