//! The values of options, and their encoding.
//!
//! protoc parses the options that it has gathered and writes them again. So the bytes are those of
//! a finished message: in number order, merged, packed as declared, and without implicit zeros.

use std::collections::{BTreeMap, HashMap};

use crate::model::{MessageId, Span};
use crate::proto::wire::{Encoder, Number};

/// The fields of one message.
#[derive(Default)]
pub struct Values {
    /// `None` for a standard one.
    pub message: Option<MessageId>,
    pub entries: BTreeMap<u32, Entry>,
    /// The number of the member that each oneof holds.
    pub chosen: HashMap<usize, u32>,
}

pub struct Entry {
    pub layout: Layout,
    pub values: Vec<Value>,
    /// Where it is first set.
    pub span: Span,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Layout {
    pub framing: Framing,
    /// Zero is the same as absence.
    pub implicit: bool,
    pub oneof: Option<usize>,
    pub source_only: bool,
    /// It is one of the `Options` messages of `descriptor.proto`.
    pub holds_options: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Framing {
    #[default]
    Plain,
    Packed,
    Group,
    /// An item of a MessageSet.
    Item,
}

pub enum Value {
    Number(Number),
    Bytes(Vec<u8>),
    Message(Values),
}

impl Value {
    pub fn is_zero(&self) -> bool {
        match self {
            Self::Number(number) => number.is_zero(),
            Self::Bytes(bytes) => bytes.is_empty(),
            Self::Message(_) => false,
        }
    }
}

impl Entry {
    fn is_stripped(&self) -> bool {
        match &self.values[..] {
            _ if self.layout.source_only => true,
            [Value::Message(Values { entries, .. })] if self.layout.holds_options => {
                !entries.is_empty() && entries.values().all(Self::is_stripped)
            }
            _ => false,
        }
    }
}

impl Values {
    pub fn of(message: MessageId) -> Self {
        Self { message: Some(message), ..Self::default() }
    }

    pub fn entry(&mut self, number: u32, layout: Layout, span: Span) -> &mut Vec<Value> {
        let entry = self.entries.entry(number).or_insert(Entry { layout, values: Vec::new(), span });
        if layout.oneof.is_some_and(|oneof| self.chosen.insert(oneof, number) != Some(number)) {
            entry.values.clear();
        }
        &mut entry.values
    }

    /// With `strip`, what is only for the source is left out.
    pub fn write(&self, out: &mut Encoder, strip: bool) {
        for (&number, entry @ Entry { layout, values, .. }) in &self.entries {
            let is_replaced = layout.oneof.is_some_and(|oneof| self.chosen[&oneof] != number);
            if is_replaced
                || strip && entry.is_stripped()
                || layout.implicit && values.iter().all(Value::is_zero)
            {
                continue;
            }
            if layout.framing == Framing::Packed {
                let number_in = |value: &Value| if let Value::Number(it) = value { Some(*it) } else { None };
                out.packed(number, values.iter().filter_map(number_in));
                continue;
            }
            for value in values {
                match (value, layout.framing) {
                    (Value::Number(value), _) => out.number(number, *value),
                    (Value::Bytes(bytes), _) => out.bytes(number, bytes),
                    // protoc strips nothing from within a group.
                    (Value::Message(fields), Framing::Group) => {
                        out.group(number, |out| fields.write(out, false))
                    }
                    (Value::Message(fields), Framing::Item) => out.group(1, |out| {
                        out.integer(2, number);
                        out.message(3, |out| fields.write(out, strip));
                    }),
                    (Value::Message(fields), _) => out.message(number, |out| fields.write(out, strip)),
                }
            }
        }
    }
}
