//! What a schema says, in terms that serve both languages.
//!
//! Names are resolved and inherited features applied, but nothing here is derived for another
//! format: that is the work of `mapping`.

use std::collections::{HashMap, HashSet};
use std::ops::{Index, IndexMut, RangeInclusive};

pub use triwire::internal::rules::{Hash, IntegerEncoding, Scalar};

pub use crate::source::{SourceId, Sources, Span};

/// Every definition of a set of files and of all that they import, in the order of declaration.
#[derive(Debug, Default)]
pub struct Model {
    /// A file comes after the files that it imports, unless they include each other.
    pub files: Vec<File>,
    /// The files that were asked for, as opposed to imported.
    pub inputs: Vec<FileId>,
    pub messages: Vec<Message>,
    pub enums: Vec<Enum>,
    pub unions: Vec<Union>,
    pub extensions: Vec<Extension>,
    pub services: Vec<Service>,
    /// The text that spans point into.
    pub sources: Sources,
    pub(crate) details: Details,
    /// The namespace in force at the end of each `.fbs`. A binary schema does not record it.
    pub(crate) last_namespaces: HashMap<FileId, String>,
}

impl Model {
    /// The name of a field's type, if the two are declared as a proto2 `group` in `owner` would declare them.
    pub(crate) fn group_name(&self, owner: MessageId, field: &Field) -> Option<&str> {
        let Type::Message(id) = field.ty else { return None };
        let (name, is_beside) = (self[id].item.name.as_str(), self[id].scope.parent == Some(owner));
        (field.features.delimited && is_beside && name.to_ascii_lowercase() == field.item.name)
            .then_some(name)
    }

    /// The inputs, to look files up in: a descriptor set may have many thousands.
    pub fn input_set(&self) -> HashSet<FileId> {
        self.inputs.iter().copied().collect()
    }
}

macro_rules! ids {
    ($($id:ident => $list:ident: $item:ty,)*) => {$(
        #[doc = concat!("A position in [`Model::", stringify!($list), "`].")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub usize);

        impl Index<$id> for Model {
            type Output = $item;
            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0]
            }
        }

        impl IndexMut<$id> for Model {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$list[id.0]
            }
        }
    )*};
}

ids! {
    FileId => files: File,
    MessageId => messages: Message,
    EnumId => enums: Enum,
    UnionId => unions: Union,
}

#[derive(Debug)]
pub struct File {
    /// The path by which other files import this one.
    pub name: String,
    pub syntax: Syntax,
    /// Empty in a `.fbs`, where each definition has a namespace of its own.
    pub package: String,
    pub imports: Vec<Import>,
    pub root_type: Option<MessageId>,
    pub file_identifier: Option<[u8; 4]>,
    pub file_extension: Option<String>,
    /// The JSON object that a `.fbs` may end in.
    pub data: Option<Span>,
    pub options: Vec<Annotation>,
    pub source: SourceId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// With its edition's number: 998 is proto2, 999 is proto3, 1000 is 2023 and 1001 is 2024.
    Proto(u32),
    Fbs,
}

#[derive(Debug)]
pub struct Import {
    pub file: FileId,
    pub kind: ImportKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImportKind {
    Plain,
    /// Its definitions pass on to the importer's importers, as with every `include`.
    Public,
    Weak,
    OptionsOnly,
}

/// What every declaration has.
#[derive(Clone, Debug, Default)]
pub struct Item {
    pub name: String,
    /// The comment above it, without the comment marks.
    pub docs: String,
    pub options: Vec<Annotation>,
    pub deprecated: bool,
    /// A method that ends in braces, which a descriptor records even when they hold no option.
    pub has_option_block: bool,
    /// Where its name stands.
    pub span: Span,
    pub spelling: Spelling,
}

/// How a declaration of a `.fbs` is written, where only a binary schema records that.
#[derive(Clone, Debug, Default)]
pub struct Spelling {
    /// Each line of its comment, with all the space after the `///`.
    pub doc_lines: Vec<String>,
    /// The default of a float, not rounded to 32 bits.
    pub real_default: f64,
    /// A union names the type of its tag.
    pub has_underlying: bool,
}

/// Where a type, an extension or a service is declared.
#[derive(Clone, Debug)]
pub struct Scope {
    pub file: FileId,
    pub parent: Option<MessageId>,
    /// Package or namespace, enclosing messages and own name, joined by dots.
    pub full_name: String,
    pub visibility: Visibility,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Unstated,
    Local,
    Export,
}

/// A message, a group, a table or a struct.
#[derive(Debug)]
pub struct Message {
    pub item: Item,
    pub scope: Scope,
    pub form: Form,
    /// A union is one field: its `_type` companion is implied.
    pub fields: Vec<Field>,
    /// Those that the schema declares; a proto3 `optional` makes none.
    pub oneofs: Vec<Item>,
    pub extension_ranges: Vec<ExtensionRange>,
    pub reserved: Reserved,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A message, a group or a table.
    Table,
    Struct {
        force_align: Option<u8>,
    },
    /// Implied by a map field: `key = 1` and `value = 2`.
    MapEntry,
    MessageSet,
}

#[derive(Debug)]
pub struct ExtensionRange {
    pub numbers: RangeInclusive<u32>,
    pub options: Vec<Annotation>,
    pub span: Span,
}

#[derive(Debug, Default)]
pub struct Reserved {
    pub numbers: Vec<RangeInclusive<i64>>,
    pub names: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub item: Item,
    /// The field number in a `.proto`. In a `.fbs`, the slot (for a union, that of its value) or
    /// the position in a struct, from 0.
    pub id: u32,
    /// For a repeated field, the type of its elements.
    pub ty: Type,
    pub count: Count,
    pub presence: Presence,
    /// As declared, already converted to the field's type.
    pub default: Option<Constant>,
    /// A position in [`Message::oneofs`].
    pub oneof: Option<usize>,
    /// Only when the schema gives one.
    pub json_name: Option<String>,
    pub features: Features,
    pub attributes: Attributes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Scalar(Scalar),
    String,
    /// Protobuf's `bytes`. A `[ubyte]` is a repeated [`Scalar::U8`].
    Bytes,
    Enum(EnumId),
    Message(MessageId),
    Union(UnionId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    One,
    /// A repeated field, a map or a vector.
    Many,
    /// A fixed array in a struct.
    Exactly(u16),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// Absence means the default: a plain proto3 or `.fbs` scalar, a proto3 string, a `repeated`
    /// field, a member of a struct.
    Implicit,
    /// Absence can be told from every value: `optional`, `= null`, a oneof member, a message, and
    /// a `.fbs` string, vector, table, struct or union.
    Explicit,
    /// Also a `.fbs` string that is a `key`.
    Required,
}

/// How a `.proto` field is encoded, once syntax, edition and options are applied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features {
    pub integers: IntegerEncoding,
    pub packed: bool,
    /// Written as a group.
    pub delimited: bool,
    /// A string may hold any bytes, as in proto2.
    pub lax_utf8: bool,
    /// Declared `optional` in proto3.
    pub proto3_optional: bool,
}

/// The attributes of a `.fbs` field that bear on its bytes or its JSON.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    pub key: bool,
    pub hash: Option<Hash>,
    pub force_align: Option<u8>,
    pub nested_flatbuffer: Option<MessageId>,
    pub flexbuffer: bool,
    /// Also set by `vector64`.
    pub offset64: bool,
    pub vector64: bool,
    pub shared: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Bool(bool),
    /// Also the number of an enum value, or a set of bit flags.
    Integer(i128),
    /// For a 32-bit field, already rounded to 32 bits.
    Float(f64),
    /// A string or bytes.
    Text(Vec<u8>),
    EmptyVector,
}

/// An option or an attribute, as written.
#[derive(Clone, Debug)]
pub struct Annotation {
    /// `(a.b).c` has two parts. An attribute has one.
    pub name: Vec<NamePart>,
    pub value: Option<Literal>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamePart {
    pub name: String,
    pub is_extension: bool,
}

#[derive(Clone, Debug)]
pub enum Literal {
    /// In a `.proto`, also `-inf`, `-nan` and the integer `-0`, whose meaning depends on their type.
    Identifier(String),
    Integer(i128),
    Float(f64),
    Text(Vec<u8>),
    List(Vec<Literal>),
    /// A message in text format.
    Aggregate(Vec<Annotation>),
}

#[derive(Debug)]
pub struct Enum {
    pub item: Item,
    pub scope: Scope,
    /// [`Scalar::I32`] in a `.proto`.
    pub underlying: Scalar,
    /// An undeclared number is an unknown field. Never so in a `.fbs`.
    pub closed: bool,
    pub bit_flags: bool,
    pub values: Vec<EnumValue>,
    pub reserved: Reserved,
}

#[derive(Debug)]
pub struct EnumValue {
    pub item: Item,
    /// For bit flags the mask, not the bit's position.
    pub number: i128,
}

#[derive(Debug)]
pub struct Union {
    pub item: Item,
    pub scope: Scope,
    /// The type of its tag: [`Scalar::U8`] unless the schema names another.
    pub underlying: Scalar,
    /// Without `NONE`.
    pub members: Vec<UnionMember>,
}

#[derive(Debug)]
pub struct UnionMember {
    /// Named as flatc names it: by its alias, or by its type as written, with `_` for each dot.
    pub item: Item,
    pub tag: i128,
    /// A table, a struct or a string.
    pub ty: Type,
}

#[derive(Debug)]
pub struct Extension {
    pub scope: Scope,
    pub extends: MessageId,
    pub field: Field,
}

#[derive(Debug)]
pub struct Service {
    pub item: Item,
    pub scope: Scope,
    pub methods: Vec<Method>,
}

#[derive(Debug)]
pub struct Method {
    pub item: Item,
    pub request: MessageId,
    pub response: MessageId,
    pub client_streams: bool,
    pub server_streams: bool,
}

/// What only a descriptor needs to know. A declaration goes by the span of its name.
#[derive(Debug, Default)]
pub(crate) struct Details {
    /// Each declaration's options, encoded. A file's span is the empty one at its start.
    pub options: HashMap<(Target, Span), Vec<u8>>,
    /// Which of its enum's values a field names as its default: aliases share a number.
    pub enum_defaults: HashMap<Span, usize>,
    /// Extensions whose number one in an earlier file has taken. protoc reads data by the earlier.
    pub shadowed_extensions: Vec<Extension>,
}

/// What an option is set on, numbered as the `targets` option does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    File = 1,
    ExtensionRange,
    Message,
    Field,
    Oneof,
    Enum,
    EnumValue,
    Service,
    Method,
}
