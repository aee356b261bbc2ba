//! A file as written, before names are resolved.

use crate::model::{Annotation, Count, Item, Span};

#[derive(Default)]
pub(super) struct File {
    pub includes: Vec<Name>,
    pub declarations: Vec<Declaration>,
    pub identifier: Option<[u8; 4]>,
    pub extension: Option<String>,
    pub data: Option<Span>,
    /// Each `native_include` and `attribute`, for which the model has no field of its own.
    pub options: Vec<Annotation>,
}

/// A name, perhaps with dots, or the contents of a string.
#[derive(Clone)]
pub(super) struct Name {
    pub text: String,
    pub span: Span,
}

pub(super) enum Declaration {
    /// Holds until the next one, or the end of the file.
    Namespace(String),
    Attribute(String),
    RootType(Name),
    Message(Message),
    Enum(Enum),
    Union(Enum),
    Service(Service),
}

pub(super) struct Message {
    pub item: Item,
    pub is_struct: bool,
    pub fields: Vec<Field>,
}

pub(super) struct Field {
    pub item: Item,
    pub ty: Name,
    pub count: Count,
    pub default: Option<Value>,
}

pub(super) struct Value {
    pub kind: ValueKind,
    /// The functions applied to it, outermost first, as in `cos(rad(60))`.
    pub functions: Vec<fn(f64) -> f64>,
    pub span: Span,
}

pub(super) enum ValueKind {
    /// A number or a name.
    Bare(String),
    Quoted(String),
    EmptyVector,
}

/// An enum or a union.
pub(super) struct Enum {
    pub item: Item,
    pub underlying: Option<Name>,
    pub members: Vec<Member>,
}

pub(super) struct Member {
    /// In a union, its name may still have dots.
    pub item: Item,
    /// In a union, the type for which the name is an alias.
    pub ty: Option<Name>,
    pub number: Option<(i128, Span)>,
}

pub(super) struct Service {
    pub item: Item,
    pub methods: Vec<Method>,
}

pub(super) struct Method {
    pub item: Item,
    pub request: Name,
    pub response: Name,
}
