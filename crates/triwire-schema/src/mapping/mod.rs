//! How each type of a schema appears in each format, and all else that a generator needs to know of it.
//!
//! Only this module decides numbers, slots, presence, packing and JSON names: no codec and no generator asks
//! which language a schema came from, or reads its model. Users store these bytes, so a rule here never
//! changes, and none depends on the order of declaration. `docs/mapping.md` states the rules.

mod declarations;
mod graph;
mod joining;
mod json_options;
mod layout;
pub(crate) mod marks;
pub mod names;
mod protobuf;
mod roots;
mod rules;
mod selection;
mod services;

use std::ops::RangeInclusive;

use triwire::JsonStyle;
pub use triwire::internal::rules::{
    Bare, Count, Hash, IntegerEncoding, OVERFLOW_NAME, OVERFLOW_SLOT, Offset, Scalar, UNION_NONE,
    UNION_TAG_SUFFIX, WRAPPED_BYTES_NAME,
};

pub use self::declarations::{Declared, Definition, File, Options, Scope};
pub use self::graph::Graph;
pub use self::json_options::Absence;
pub use self::layout::Part;
pub use self::protobuf::protobuf_type;
pub use self::selection::{Required, Selection};
pub use self::services::{Dialect, Method, Peer, Service};
pub use crate::model::{Constant, Presence};
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Mapping {
    /// Messages, groups, the entries of maps, tables, structs and unions.
    pub messages: Vec<Message>,
    pub enums: Vec<Enum>,
    pub services: Vec<Service>,
    /// A file comes after the files that it imports, unless they include each other.
    pub files: Vec<File>,
    /// The files that were asked for, as positions in `files`.
    pub inputs: Vec<usize>,
    /// The `root_type` of the first input that has one.
    pub root_type: Option<usize>,
    /// The [`Message::own_style`] of the files that were asked for, or if they differ that of the language.
    pub own_style: Style,
    /// The format that the language was made for, which services speak unless another is asked for.
    pub own_format: Format,
}

/// A binary format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Protobuf,
    FlatBuffers,
}

/// A JSON style. Unlike the public [`JsonStyle`], it can be matched without a wildcard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Proto,
    Flatc,
    Plain,
}

impl From<JsonStyle> for Style {
    fn from(style: JsonStyle) -> Self {
        match style {
            JsonStyle::Flatc => Self::Flatc,
            JsonStyle::Plain => Self::Plain,
            _ => Self::Proto,
        }
    }
}

impl From<Style> for JsonStyle {
    fn from(style: Style) -> Self {
        match style {
            Style::Proto => Self::Proto,
            Style::Flatc => Self::Flatc,
            Style::Plain => Self::Plain,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Message {
    pub full_name: String,
    pub declared: Declared,
    pub scope: Scope,
    pub form: Form,
    /// The fields and the extensions, in the order of their numbers, which is that of their slots.
    pub fields: Vec<Field>,
    /// A union has one, which holds all of its members.
    pub oneofs: Vec<Declared>,
    /// The field by which a FlatBuffers vector of these is sorted.
    pub key: Option<usize>,
    /// What a FlatBuffer with this root carries as its file identifier.
    pub identifier: Option<[u8; 4]>,
    /// Its special JSON form, in the styles other than `flatc`.
    pub well_known: Option<WellKnown>,
    /// Its special JSON form in the `plain` style, if it is marked.
    pub bare: Option<Bare>,
    /// The style that its JSON has unless another is asked for.
    pub own_style: Style,
    /// Its JSON in the `plain` style may have no number that a double would round.
    pub is_exact: bool,
    /// The text format passes over fields of these names.
    pub reserved_names: Vec<String>,
    pub reserved_numbers: Vec<RangeInclusive<i64>>,
    /// It is set in the types that [`Mapping::select`] adds, and in no type that a schema declares.
    pub selection: Option<Selection>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Table,
    /// A table whose fields Protobuf wraps in items.
    MessageSet,
    /// A table of the key and the value.
    MapEntry,
    Struct {
        size: u32,
        align: u32,
    },
    /// One oneof of the union's members. Protobuf stores it as a message, FlatBuffers as a tag and a value.
    Union {
        tag: Scalar,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WellKnown {
    Any,
    Duration,
    FieldMask,
    Timestamp,
    Value,
    /// A wrapper, `Struct` or `ListValue`: it appears as the value of its one field.
    Transparent,
}

#[derive(Clone, Debug)]
pub struct Field {
    /// The name as in the schema. That of an extension is its full name in brackets.
    pub name: String,
    pub declared: Declared,
    /// The default as the schema declares it. What an absent number reads as is [`Number::default`].
    pub default: Option<Constant>,
    /// Its Protobuf number, unless its slot or tag has no legal one.
    pub number: Option<u32>,
    pub place: Place,
    pub kind: Kind,
    pub count: Count,
    pub presence: Presence,
    pub oneof: Option<usize>,
    /// Protobuf writes the elements as one run.
    pub packed: bool,
    /// The `flatc` style prints it if it is stored, even as its default.
    pub shows_stored_default: bool,
    /// The names by which the JSON option `hex` picks it, if it holds bytes. A map's value has those of the map.
    pub hex_names: Vec<String>,
    /// The least alignment of a vector's first element.
    pub vector_align: u8,
    /// A FlatBuffer holds equal strings of such fields once.
    pub is_shared: bool,
    pub offset: Offset,
    json_names: [String; 3],
    /// The name in the text format, where that is not `name`.
    text_name: Option<String>,
}

/// Where FlatBuffers keeps a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// A union's tag is in the slot before.
    Slot(u16),
    /// In [`OVERFLOW_SLOT`].
    Overflow,
    /// At this offset in its struct.
    Inline(u32),
    /// In its union's value, under this tag, as a word.
    Tag(u64),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Number(Number),
    String {
        /// As in proto2, the string need not be UTF-8 when it goes from Protobuf to Protobuf.
        lax: bool,
    },
    Bytes(Content),
    Message {
        /// A position in [`Mapping::messages`].
        index: usize,
        group: bool,
    },
}

/// A scalar or an enum. Its value is a *word*: a signed integer sign-extended to 64 bits, an unsigned
/// one zero-extended, a float as its bits, a bool as 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    pub scalar: Scalar,
    pub encoding: IntegerEncoding,
    /// A position in [`Mapping::enums`].
    pub enumeration: Option<usize>,
    /// The word that an absent field reads as.
    pub default: u64,
    /// The `flatc` style reads a string as its hash.
    pub hash: Option<Hash>,
}

/// What a field of bytes holds. Only the `flatc` style shows the difference, and FlatBuffers aligns the bytes by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Unsigned,
    Signed,
    /// A FlatBuffer whose root is this position in [`Mapping::messages`].
    Nested(usize),
    FlexBuffer,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub full_name: String,
    pub declared: Declared,
    pub scope: Scope,
    /// The type of its numbers, which is [`Scalar::I32`] in a `.proto`.
    pub scalar: Scalar,
    /// In the order of declaration for a `.proto`, and of their numbers for a `.fbs`. The first name of a
    /// number is the one printed.
    pub values: Vec<EnumValue>,
    /// The word of a field that declares no default: the first value in a `.proto`, and 0 in a `.fbs`.
    pub default: u64,
    pub reserved_numbers: Vec<RangeInclusive<i64>>,
    /// An undeclared number is an unknown field.
    pub closed: bool,
    pub bit_flags: bool,
    /// Whether Protobuf knows it as an enum and not as a bare integer, and so ProtoJSON prints names.
    pub named_in_proto: bool,
    /// `google.protobuf.NullValue`, which is `null` in the styles other than `flatc`.
    pub is_null: bool,
}

#[derive(Clone, Debug)]
pub struct EnumValue {
    pub declared: Declared,
    /// For bit flags the mask, not the bit's position.
    pub word: u64,
}

impl Mapping {
    /// Whether the field's value, or each of its elements, is a union.
    pub fn is_union(&self, field: &Field) -> bool {
        field.message().is_some_and(|ty| self.messages[ty].is_union())
    }

    /// The key and the value, if the field is a map.
    pub fn entry(&self, field: &Field) -> Option<&[Field; 2]> {
        self.messages[field.message().filter(|_| field.count == Count::Map)?].fields.first_chunk()
    }
}

impl Number {
    /// A number that is no enum, and has the usual encoding and a default of 0.
    pub fn plain(scalar: Scalar) -> Self {
        Self { scalar, encoding: IntegerEncoding::Varint, enumeration: None, default: 0, hash: None }
    }
}

impl EnumValue {
    pub fn name(&self) -> &str {
        &self.declared.name
    }
}

impl Message {
    pub fn is_struct(&self) -> bool {
        matches!(self.form, Form::Struct { .. })
    }

    pub fn is_union(&self) -> bool {
        matches!(self.form, Form::Union { .. })
    }

    /// Whether it is a message or a table, and so can be the root of stored data.
    pub fn is_table(&self) -> bool {
        matches!(self.form, Form::Table | Form::MessageSet)
    }
}

impl Field {
    /// The key that `style` prints.
    pub fn json_name(&self, style: Style) -> &str {
        &self.json_names[style as usize]
    }

    /// Further keys that `style` reads, unless they are another field's own.
    pub fn json_aliases(&self, style: Style) -> impl Iterator<Item = &str> {
        let aliases = [self.name.as_str(), self.json_name(Style::Proto)];
        aliases.into_iter().filter(move |_| style != Style::Flatc)
    }

    /// The name that the text format prints, and reads beside `name`. A group goes by the name of its
    /// type, and so does an extension of a MessageSet that is declared within its type.
    pub fn text_name(&self) -> &str {
        self.text_name.as_ref().unwrap_or(&self.name)
    }

    pub fn is_extension(&self) -> bool {
        self.name.starts_with('[')
    }

    /// A key that sorts the fields of a message as the schema declares them, with extensions last.
    pub fn declaration_order(&self) -> u32 {
        if self.is_extension() { u32::MAX } else { self.declared.span.start }
    }

    /// The declared default of a string or of bytes, which is empty if there is none.
    pub fn default_text(&self) -> &[u8] {
        if let Some(Constant::Text(text)) = &self.default { text } else { &[] }
    }

    pub fn is_repeated(&self) -> bool {
        self.count != Count::One
    }

    /// Whether it is repeated, and no fixed array.
    pub fn is_vector(&self) -> bool {
        matches!(self.count, Count::Many | Count::Map)
    }

    /// The position in [`Mapping::messages`] of its type, or of its elements' type.
    pub fn message(&self) -> Option<usize> {
        match self.kind {
            Kind::Message { index, .. } => Some(index),
            _ => None,
        }
    }

    /// As [`Field::message`], or the root of the FlatBuffer that is nested in the field's bytes.
    pub fn message_or_nested(&self) -> Option<usize> {
        if let Kind::Bytes(Content::Nested(root)) = self.kind { Some(root) } else { self.message() }
    }

    /// The position in [`Mapping::enums`] of its type, or of its elements' type.
    pub fn enumeration(&self) -> Option<usize> {
        if let Kind::Number(number) = self.kind { number.enumeration } else { None }
    }
}
