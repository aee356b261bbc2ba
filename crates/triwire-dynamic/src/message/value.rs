//! The values that a message lends out.

use std::fmt;

use triwire_schema::mapping::{Field, Kind, Presence, Scalar};

use super::path;
use crate::compiled::CompiledPlan;
use crate::plan::{Omit, Plan, is_filled_in};
use crate::record::{Block, View};
use crate::{Error, Message, MessageType};

/// The value of a field, or of one element.
///
/// ```
/// use triwire_dynamic::{Message, Schema, Value};
///
/// let schema = Schema::from_fbs("enum State: byte { Idle, Diving } table Probe { state: State; depth: uint; }")?;
/// let mut probe = Message::new(&schema.root()?);
/// probe.set("state", 1)?;
/// probe.set("depth", 9)?;
///
/// assert!(matches!(probe.get("state")?, Some(Value::Enum(1, Some("Diving")))));
/// assert!(matches!(probe.get("depth")?, Some(Value::UInt(9))));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Value<'a> {
    /// A bool.
    Bool(bool),
    /// A signed integer of any width.
    Int(i64),
    /// An unsigned integer of any width.
    UInt(u64),
    /// A float of either width.
    Float(f64),
    /// A string.
    String(&'a str),
    /// Bytes, or a proto2 string that is not UTF-8.
    Bytes(&'a [u8]),
    /// An enum's number, with its name if it has one.
    Enum(i128, Option<&'a str>),
    /// A message, a table, a struct, or a union with at most one of its members set.
    Message(MessageRef<'a>),
    /// A repeated field, a vector or an array. A map is a list of entries with a `key` and a
    /// `value`, sorted by key.
    List(List<'a>),
}

/// A message inside a [`Message`](crate::Message).
///
/// ```
/// use triwire_dynamic::{Message, Schema, Value};
///
/// let schema = Schema::from_fbs("table Person { name: string; } table Probe { owner: Person; }")?;
/// let mut probe = Message::new(&schema.root()?);
/// probe.set("owner.name", "Ada")?;
///
/// let Some(Value::Message(owner)) = probe.get("owner")? else { panic!("it has an owner") };
/// assert!(matches!(owner.get("name")?, Some(Value::String("Ada"))));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct MessageRef<'a> {
    pub(super) plan: &'a CompiledPlan,
    pub(super) record: View<'a>,
    pub(super) ty: usize,
    /// This may be `None` for an empty message.
    pub(super) block: Option<Block>,
}

/// The elements of a repeated field.
///
/// ```
/// use triwire_dynamic::{Format, Message, Schema, Value};
///
/// let probe = Schema::from_fbs("table Probe { site: string; depths: [int]; }")?.root()?;
/// let mut message = Message::new(&probe);
/// message.decode(Format::Json, br#"{"depths": [4, 9]}"#)?;
///
/// let Some(Value::List(depths)) = message.get("depths")? else { panic!("it has depths") };
/// assert_eq!(depths.len(), 2);
/// assert!(depths.iter().all(|depth| matches!(depth, Value::Int(4 | 9))));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct List<'a> {
    plan: &'a CompiledPlan,
    record: View<'a>,
    kind: &'a Kind,
    words: &'a [u64],
}

impl<'a> Value<'a> {
    pub(super) fn of_field(plan: &'a CompiledPlan, record: View<'a>, field: &'a Field, word: u64) -> Self {
        match field.is_repeated() {
            true => Self::List(List { plan, record, kind: &field.kind, words: record.list(word) }),
            false => Self::of(plan, record, &field.kind, word),
        }
    }

    pub(crate) fn of(plan: &'a CompiledPlan, record: View<'a>, kind: &Kind, word: u64) -> Self {
        match *kind {
            Kind::Number(number) => match (number.scalar, number.enumeration) {
                (scalar, Some(enumeration)) => {
                    Self::Enum(scalar.integer(word), plan.enum_name(enumeration, word))
                }
                (Scalar::Bool, _) => Self::Bool(word != 0),
                (Scalar::F32, _) => Self::Float(f32::from_bits(word as u32).into()),
                (Scalar::F64, _) => Self::Float(f64::from_bits(word)),
                (scalar, _) if scalar.is_signed() => Self::Int(word as i64),
                _ => Self::UInt(word),
            },
            Kind::String { .. } => {
                let bytes = record.text(word).bytes();
                str::from_utf8(bytes).map_or(Self::Bytes(bytes), Self::String)
            }
            Kind::Bytes(_) => Self::Bytes(record.text(word).bytes()),
            Kind::Message { index: ty, .. } => {
                Self::Message(MessageRef { plan, record, ty, block: Some(word as Block) })
            }
        }
    }
}

impl<'a> MessageRef<'a> {
    /// Its type.
    pub fn ty(&self) -> MessageType {
        self.plan.ty(self.ty)
    }

    /// The value at `path`, or `None` if it or a message on the way to it is not set. A field that
    /// cannot tell its default from its absence, such as a proto3 number, always has a value.
    ///
    /// A path that the type does not have is an error. [`Message`](crate::Message) describes paths.
    ///
    /// ```
    /// # use triwire_dynamic::{Message, Schema, Value};
    /// let schema = Schema::from_proto(r#"syntax = "proto3"; message Probe { int32 depth = 1; optional int32 heat = 2; }"#)?;
    /// let empty = Message::new(&schema.root()?);
    ///
    /// assert!(matches!(empty.get("depth")?, Some(Value::Int(0))));
    /// assert!(empty.get("heat")?.is_none());
    /// assert!(empty.get("height").is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn get(&self, path: &str) -> Result<Option<Value<'a>>, Error> {
        let Self { plan, record, ty, mut block } = *self;
        let mut steps = path::resolve(plan, ty, path)?.into_iter().peekable();
        while let Some(step) = steps.next() {
            let word = block.and_then(|block| step.follow(plan, record, block));
            match (word, steps.peek(), &step.element) {
                (Some(word), Some(_), _) => block = Some(word as Block),
                (Some(word), None, Some(_)) => {
                    return Ok(Some(Value::of(plan, record, &step.field.kind, word)));
                }
                (word, None, None) => {
                    let default = match step.field.kind {
                        Kind::Number(number) if !step.field.is_repeated() => number.default,
                        _ => 0,
                    };
                    let word = word.or((step.field.presence == Presence::Implicit).then_some(default));
                    return Ok(word.map(|word| Value::of_field(plan, record, step.field, word)));
                }
                (None, ..) => break,
            }
        }
        Ok(None)
    }

    /// The names and values of the fields that Protobuf would write, in the order of their numbers.
    ///
    /// ```
    /// # use triwire_dynamic::{Message, Schema};
    /// let schema = Schema::from_proto(r#"syntax = "proto3"; message Probe { int32 depth = 1; optional int32 heat = 2; }"#)?;
    /// let mut probe = Message::new(&schema.root()?);
    /// probe.set("depth", 0)?;
    /// probe.set("heat", 0)?;
    ///
    /// assert_eq!(probe.fields().map(|(name, _)| name).collect::<Vec<_>>(), ["heat"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn fields(&self) -> impl Iterator<Item = (&'a str, Value<'a>)> + use<'a> {
        let Self { plan, record, ty, block } = *self;
        let fields = block.into_iter().flat_map(move |block| record.fields(plan, ty, block));
        let set = fields.filter(move |&(index, _, word)| is_written(plan, ty, index, word));
        set.map(move |(_, field, word)| (field.name.as_str(), Value::of_field(plan, record, field, word)))
    }

    /// The value that [`MessageRef::fields`] gives for the field at `index` in the mapping.
    #[doc(hidden)]
    pub fn field(&self, index: usize) -> Option<Value<'a>> {
        let Self { plan, record, ty, .. } = *self;
        let word = self.word(index).filter(|&word| is_written(plan, ty, index, word))?;
        Some(Value::of_field(plan, record, &plan.message(ty).fields[index], word))
    }

    /// Whether the field at `index` holds the very bits that the one at `other_index` of `other` holds. Both
    /// must be of one kind and count, and not messages.
    #[doc(hidden)]
    #[inline]
    pub fn has_same_bits(&self, index: usize, other: &MessageRef<'_>, other_index: usize) -> bool {
        let (a, b) = match (self.word(index), other.word(other_index)) {
            (Some(a), Some(b)) => (a, b),
            (a, b) => return a == b,
        };
        let field = &self.plan.message(self.ty).fields[index];
        let is_same_text = |a, b| self.record.text(a).bytes() == other.record.text(b).bytes();
        match (field.is_repeated().then(|| (self.record.list(a), other.record.list(b))), &field.kind) {
            (None, Kind::Number(_)) => a == b,
            (None, _) => is_same_text(a, b),
            (Some((a, b)), Kind::Number(_)) => a == b,
            (Some((a, b)), _) => a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| is_same_text(a, b)),
        }
    }

    #[inline]
    fn word(&self, index: usize) -> Option<u64> {
        self.record.field(self.block?, self.plan.layout(self.ty).cells[index])
    }
}

/// Whether Protobuf would write the field at `index`, which is set to `word`.
pub(super) fn is_written(plan: &Plan, ty: usize, index: usize, word: u64) -> bool {
    let message = plan.message(ty);
    is_filled_in(message, index) || !Omit::unless_set(&message.fields[index]).omits(word)
}

impl<'a> List<'a> {
    /// How many elements there are.
    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// The element at `index`.
    pub fn get(&self, index: usize) -> Option<Value<'a>> {
        self.words.get(index).map(|&word| Value::of(self.plan, self.record, self.kind, word))
    }

    /// The elements in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Value<'a>> + use<'a> {
        let Self { plan, record, kind, words } = *self;
        words.iter().map(move |&word| Value::of(plan, record, kind, word))
    }
}

/// One line for people to read, with no control character.
impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |position| if position == 0 { "" } else { ", " };
        match *self {
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::UInt(value) => write!(f, "{value}"),
            Self::Float(value) if f64::from(value as f32) == value => write!(f, "{:?}", value as f32),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Enum(_, Some(name)) => f.write_str(name),
            Self::Enum(number, None) => write!(f, "{number}"),
            Self::String(text) => write!(f, "{text:?}"),
            Self::Bytes(bytes) => write!(f, "\"{}\"", bytes.escape_ascii()),
            Self::List(list) => {
                f.write_str("[")?;
                list.iter()
                    .enumerate()
                    .try_for_each(|(position, it)| write!(f, "{}{it}", comma(position)))?;
                f.write_str("]")
            }
            Self::Message(message) => {
                f.write_str("{")?;
                for (position, (name, value)) in message.fields().enumerate() {
                    write!(f, "{}{name}: {value}", comma(position))?;
                }
                f.write_str("}")
            }
        }
    }
}

impl fmt::Debug for MessageRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = f.debug_struct(&self.plan.message(self.ty).full_name);
        self.fields().fold(&mut out, |out, (name, value)| out.field(name, &value)).finish()
    }
}

impl fmt::Debug for List<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl<'a> From<&'a Message> for Value<'a> {
    fn from(message: &'a Message) -> Self {
        Self::Message(message.root())
    }
}

macro_rules! conversions {
    ($($variant:ident: $($source:ty),+;)*) => {$($(
        impl<'a> From<$source> for Value<'a> {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )+)*};
}

conversions! {
    Bool: bool;
    Int: i8, i16, i32, i64;
    UInt: u8, u16, u32, u64;
    Float: f32, f64;
    String: &'a str;
    Bytes: &'a [u8];
}
