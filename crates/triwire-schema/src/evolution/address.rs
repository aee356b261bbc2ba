//! Where an encoding keeps a field, and which field a reader takes for what it finds there.

use std::collections::HashMap;
use std::fmt;

use super::Version;
use super::walk::{Encoding, Walk};
use crate::mapping::{Field, Form, OVERFLOW_NAME, OVERFLOW_SLOT, Place, Style};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Address<'a> {
    Number(u32),
    Slot(u16),
    /// A number within [`OVERFLOW_SLOT`].
    Overflow(u32),
    Offset(u32),
    Tag(u64),
    Key(&'a str),
}

/// The field of the new type, by its position, that reads an address.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reader {
    Value(usize),
    /// The field reads the address as its union's tag, or as the slot of all fields above 1023.
    ExtraSlot(usize),
}

impl<'a> Address<'a> {
    /// `None` if the encoding cannot hold the field.
    pub fn of(field: &'a Field, encoding: Encoding, style: Style) -> Option<Self> {
        match (encoding, field.place) {
            (Encoding::Protobuf, _) => field.number.map(Self::Number),
            (Encoding::FlatBuffers | Encoding::FlatcJson, Place::Overflow) => {
                field.number.map(Self::Overflow)
            }
            (Encoding::FlatBuffers, Place::Slot(slot)) => Some(Self::Slot(slot)),
            (Encoding::FlatBuffers, Place::Inline(offset)) => Some(Self::Offset(offset)),
            (Encoding::FlatBuffers, Place::Tag(tag)) => Some(Self::Tag(tag)),
            (Encoding::FlatcJson | Encoding::StrictJson, _) => Some(Self::Key(field.json_name(style))),
        }
    }

    /// The slot that a field uses beside its own address: that of its union's tag, or the overflow slot.
    pub fn extra_slot(version: &Version, field: &Field) -> Option<Self> {
        match (field.place, field.message().map(|ty| version.message(ty).form)) {
            (Place::Overflow, _) => Some(Self::Slot(OVERFLOW_SLOT)),
            (Place::Slot(slot), Some(Form::Union { .. })) => Some(Self::Slot(slot - 1)),
            _ => None,
        }
    }
}

impl fmt::Display for Address<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "number {number}"),
            Self::Slot(slot) => write!(f, "slot {slot}"),
            Self::Overflow(number) => write!(f, "number {number} within slot {OVERFLOW_SLOT}"),
            Self::Offset(offset) => write!(f, "offset {offset}"),
            Self::Tag(tag) => write!(f, "tag {tag}"),
            Self::Key(key) => write!(f, "key {key:?}"),
        }
    }
}

impl Reader {
    pub fn field(self) -> usize {
        let (Self::Value(index) | Self::ExtraSlot(index)) = self;
        index
    }
}

impl<'a> Walk<'a> {
    pub(super) fn address(&self, field: &'a Field) -> Option<Address<'a>> {
        Address::of(field, self.encoding, self.change.style)
    }

    /// For each address, the field of the current new type that reads it.
    pub(super) fn readers(&self) -> HashMap<Address<'a>, Reader> {
        let (mut readers, fields) = (HashMap::new(), &self.new.message(self.pair.new).fields);
        for (index, field) in fields.iter().enumerate() {
            readers.extend(self.address(field).map(|address| (address, Reader::Value(index))));
            if self.encoding == Encoding::FlatBuffers {
                readers.extend(
                    Address::extra_slot(self.new, field).map(|slot| (slot, Reader::ExtraSlot(index))),
                );
            }
        }
        for (index, field) in fields.iter().enumerate().filter(|_| self.encoding.is_json()) {
            for alias in field.json_aliases(self.change.style) {
                readers.entry(Address::Key(alias)).or_insert(Reader::Value(index));
            }
        }
        readers
    }
}

/// Whether the field lies in the overflow slot, or is that slot's field in an exported schema.
pub(super) fn is_overflow(field: &Field) -> bool {
    field.place == Place::Overflow || field.name == OVERFLOW_NAME
}
