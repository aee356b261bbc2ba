//! The value of a field as one schema reads it, in terms that another schema's can be held against.

use std::fmt::{self, Write};

use triwire_dynamic::Value;
use triwire_schema::evolution::{Amount, Version};
use triwire_schema::mapping::{Content, Field, Kind, Number, Presence, Scalar};

/// At most this many characters of a value are shown.
const LONGEST_SHOWN: usize = 60;

#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub version: &'a Version,
    pub field: &'a Field,
    /// The field's value, or one element of it. `None` if it is not set.
    pub value: Option<Value<'a>>,
    is_element: bool,
}

impl<'a> Reading<'a> {
    pub fn of_field(version: &'a Version, field: &'a Field, value: Option<Value<'a>>) -> Self {
        Self { version, field, value, is_element: false }
    }

    pub fn is_list(&self) -> bool {
        self.field.is_repeated() && !self.is_element
    }

    /// A singular value is a list of one, but bytes are a list of numbers if `other` is.
    pub fn elements(self, other: &Self) -> impl ExactSizeIterator<Item = Self> + use<'a> {
        let holds_numbers = matches!(other.field.kind, Kind::Number(_));
        let len = match self.value {
            Some(Value::List(list)) => list.len(),
            Some(Value::Bytes(bytes)) if holds_numbers => bytes.len(),
            value => value.is_some().into(),
        };
        let element = move |at| match self.value {
            Some(Value::List(list)) => list.get(at),
            Some(Value::Bytes(bytes)) if holds_numbers && self.is_signed_bytes() => {
                Some((bytes[at] as i8).into())
            }
            Some(Value::Bytes(bytes)) if holds_numbers => Some(bytes[at].into()),
            value => value,
        };
        (0..len).map(move |at| Self { value: element(at), is_element: true, ..self })
    }

    /// The only field of a wrapper.
    pub fn unwrapped(self) -> Option<Self> {
        let (owner, Some(Value::Message(message))) = (self.field.message()?, self.value) else { return None };
        let [field] = &self.version.message(owner).fields[..] else { return None };
        Some(Self::of_field(self.version, field, message.fields().next().map(|(_, value)| value)))
    }

    /// The key, if this is an entry of a map.
    pub fn key(self) -> Option<String> {
        let Some(Value::Message(entry)) = self.value else { return None };
        entry.get("key").ok().map(show)
    }

    /// A number that is not set has its default.
    pub fn amount(self) -> Option<Amount> {
        Some(match (self.value, &self.field.kind) {
            (Some(Value::Bool(value)), _) => Amount::Integer(value.into()),
            (Some(Value::Int(value)), _) => Amount::Integer(value.into()),
            (Some(Value::UInt(value)), _) => Amount::Integer(value.into()),
            (Some(Value::Enum(value, _)), _) => Amount::Integer(value),
            (Some(Value::Float(value)), Kind::Number(Number { scalar: Scalar::F32, .. })) => {
                Amount::Float(value as f32)
            }
            (Some(Value::Float(value)), _) => Amount::Double(value),
            (None, Kind::Number(number)) if !self.is_list() => Amount::of(number.scalar, number.default),
            _ => return None,
        })
    }

    /// The position of its enum, and its value as a word.
    pub fn enum_word(self) -> Option<(usize, u64)> {
        match (&self.field.kind, self.amount()?) {
            (Kind::Number(number), Amount::Integer(value)) => Some((number.enumeration?, value as u64)),
            _ => None,
        }
    }

    /// A string or bytes that are not set have their default.
    pub fn bytes(self) -> Option<&'a [u8]> {
        match (self.value, &self.field.kind) {
            (Some(Value::String(text)), _) => Some(text.as_bytes()),
            (Some(Value::Bytes(bytes)), _) => Some(bytes),
            (None, Kind::String { .. } | Kind::Bytes(_)) => Some(self.field.default_text()),
            _ => None,
        }
    }

    pub fn is_signed_bytes(self) -> bool {
        self.field.kind == Kind::Bytes(Content::Signed)
    }
}

impl fmt::Display for Reading<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.enum_word().and_then(|(index, word)| {
            self.version.mapping.enums[index].values.iter().find(|value| value.word == word)
        });
        let shown = match (self.value, self.amount(), self.bytes()) {
            (None, ..) if self.is_list() => "[]".into(),
            (_, Some(amount), _) => match (name, &self.field.kind) {
                (Some(value), _) => format!("{} ({amount})", value.name()),
                (_, Kind::Number(Number { scalar: Scalar::Bool, .. })) => {
                    amount.is_kept_by(Amount::Integer(1)).to_string()
                }
                _ => amount.to_string(),
            },
            (None, _, Some(default)) => show(Some(Value::Bytes(default))),
            (value, ..) => return f.write_str(&show(value)),
        };
        match self.value.is_none() && self.field.presence != Presence::Implicit {
            true => write!(f, "not set, with the default {shown}"),
            false => f.write_str(&shown),
        }
    }
}

/// The start of a value, with no control character.
pub fn show(value: Option<Value<'_>>) -> String {
    let Some(value) = value else { return "not set".into() };
    let mut shown = Excerpt(String::new());
    if write!(shown, "{value}").is_err() {
        shown.0.push_str("...");
    }
    shown.0
}

/// Fails once it is full, which ends the walk of a large value.
struct Excerpt(String);

impl fmt::Write for Excerpt {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let mut rest = text.chars();
        self.0.extend(rest.by_ref().take(LONGEST_SHOWN - self.0.chars().count()));
        rest.next().map_or(Ok(()), |_| Err(fmt::Error))
    }
}
