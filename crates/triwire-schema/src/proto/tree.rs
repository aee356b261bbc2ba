//! One file as it was written, with its names still unresolved.
//!
//! The lists are flat and in the order of declaration, as the model's are. A `parent` is a position
//! in [`File::messages`], where a message comes before all that it holds.

use super::edition::UNSTABLE;
use crate::model::{Annotation, ImportKind, IntegerEncoding, Item, Literal, Scalar, Span, Type, Visibility};

#[derive(Default)]
pub struct File {
    pub edition: u32,
    /// Its text was made from a descriptor.
    pub is_restored: bool,
    pub package: Option<Name>,
    pub imports: Vec<Import>,
    pub options: Vec<Annotation>,
    pub messages: Vec<Message>,
    pub enums: Vec<Enum>,
    pub extends: Vec<Extend>,
    pub services: Vec<Service>,
}

#[derive(Clone)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

pub struct Import {
    pub path: Name,
    pub kind: ImportKind,
}

#[derive(Default)]
pub struct Message {
    pub item: Item,
    pub parent: Option<usize>,
    pub visibility: Visibility,
    pub is_map_entry: bool,
    pub fields: Vec<Field>,
    pub oneofs: Vec<Item>,
    pub extension_ranges: Vec<(Range, Vec<Annotation>)>,
    pub reserved: Reserved,
}

#[derive(Default)]
pub struct Reserved {
    pub numbers: Vec<Range>,
    pub names: Vec<Name>,
}

#[derive(Clone, Copy)]
pub struct Range {
    pub start: i64,
    /// Inclusive. `None` stands for `max`.
    pub end: Option<i64>,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub struct Number {
    pub value: i64,
    pub span: Span,
}

pub struct Field {
    pub item: Item,
    pub label: Option<Label>,
    pub ty: FieldType,
    pub number: Number,
    pub default: Option<DefaultValue>,
    pub oneof: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Label {
    Optional,
    Required,
    Repeated,
}

pub enum FieldType {
    Primitive(&'static Primitive),
    Named(Name),
    /// With the position of its message.
    Group(usize),
    /// With the position of its entry, and whether the key or the value is a string.
    Map {
        entry: usize,
        holds_string: bool,
    },
}

pub struct DefaultValue {
    pub literal: Literal,
    pub span: Span,
}

pub struct Primitive {
    pub keyword: &'static str,
    /// In a descriptor.
    pub number: i32,
    pub ty: Type,
    pub integers: IntegerEncoding,
}

impl Primitive {
    /// Edition UNSTABLE gives the plain names to the fixed-width integers.
    pub fn keyword_in(&self, edition: u32) -> &'static str {
        match self.keyword {
            keyword if edition != UNSTABLE => keyword,
            "int32" => "varint32",
            "int64" => "varint64",
            "uint32" => "uvarint32",
            "uint64" => "uvarint64",
            "sint32" => "zigzag32",
            "sint64" => "zigzag64",
            "sfixed32" => "int32",
            "sfixed64" => "int64",
            "fixed32" => "uint32",
            "fixed64" => "uint64",
            keyword => keyword,
        }
    }
}

pub static PRIMITIVES: [Primitive; 15] = {
    use IntegerEncoding::{Fixed, Varint, ZigZag};
    const fn scalar(
        keyword: &'static str,
        number: i32,
        scalar: Scalar,
        integers: IntegerEncoding,
    ) -> Primitive {
        Primitive { keyword, number, ty: Type::Scalar(scalar), integers }
    }
    [
        scalar("bool", 8, Scalar::Bool, Varint),
        scalar("int32", 5, Scalar::I32, Varint),
        scalar("int64", 3, Scalar::I64, Varint),
        scalar("uint32", 13, Scalar::U32, Varint),
        scalar("uint64", 4, Scalar::U64, Varint),
        scalar("sint32", 17, Scalar::I32, ZigZag),
        scalar("sint64", 18, Scalar::I64, ZigZag),
        scalar("fixed32", 7, Scalar::U32, Fixed),
        scalar("fixed64", 6, Scalar::U64, Fixed),
        scalar("sfixed32", 15, Scalar::I32, Fixed),
        scalar("sfixed64", 16, Scalar::I64, Fixed),
        scalar("float", 2, Scalar::F32, Varint),
        scalar("double", 1, Scalar::F64, Varint),
        Primitive { keyword: "string", number: 9, ty: Type::String, integers: Varint },
        Primitive { keyword: "bytes", number: 12, ty: Type::Bytes, integers: Varint },
    ]
};

#[derive(Default)]
pub struct Enum {
    pub item: Item,
    pub parent: Option<usize>,
    pub visibility: Visibility,
    pub values: Vec<(Item, Number)>,
    pub reserved: Reserved,
}

pub struct Extend {
    pub parent: Option<usize>,
    pub extendee: Name,
    pub fields: Vec<Field>,
}

pub struct Service {
    pub item: Item,
    pub methods: Vec<Method>,
}

pub struct Method {
    pub item: Item,
    pub request: Payload,
    pub response: Payload,
}

pub struct Payload {
    pub message: Name,
    pub streams: bool,
}
