//! The sizes and places of fields in a FlatBuffer, and the order in which those of a table are written.
//!
//! Readers do not depend on the order. It is decided here so that every writer gives the same bytes.

use std::cmp::Reverse;

use super::{Field, Form, Kind, Mapping, OVERFLOW_SLOT, Offset, Place};

/// What one slot of a table holds.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// The position of its field. For the overflow slot, that of the first field in it.
    pub field: usize,
    /// It is the tag of that field, a union, and not its value.
    pub is_tag: bool,
    /// It is a scalar or a struct, and not an offset.
    pub is_inline: bool,
    pub slot: u16,
    pub size: u16,
    pub align: u8,
}

impl Field {
    /// Where a member of a struct starts in it. This is 0 for any other field.
    pub fn struct_offset(&self) -> u32 {
        if let Place::Inline(offset) = self.place { offset } else { 0 }
    }

    /// The tag of a union's member, as a word. This is 0 for any other field.
    pub fn union_tag(&self) -> u64 {
        if let Place::Tag(tag) = self.place { tag } else { 0 }
    }

    /// How many bytes the length of the field's vector takes.
    pub fn length_size(&self) -> u32 {
        if self.offset == Offset::WideWithLength { 8 } else { 4 }
    }
}

impl Mapping {
    /// How many bytes a field takes in its table: those of its value, or of the offset to it.
    pub fn slot_size(&self, field: &Field) -> u32 {
        match field.offset {
            Offset::Narrow if field.is_vector() => 4,
            Offset::Narrow => self.inline_size(&field.kind).0,
            _ => 8,
        }
    }

    /// The type of the elements of a map, or of a vector that is sorted by a key.
    pub fn keyed_element(&self, field: &Field) -> Option<usize> {
        field.message().filter(|&ty| field.is_vector() && self.messages[ty].key.is_some())
    }

    /// The size and the alignment of a value or an element where it is stored inline. For all that
    /// lies elsewhere, they are those of an offset.
    pub fn inline_size(&self, kind: &Kind) -> (u32, u32) {
        self.size_if_inline(kind).unwrap_or((4, 4))
    }

    /// Whether a value that is read in place points into its buffer: it is neither a scalar nor a struct.
    pub fn borrows(&self, kind: &Kind) -> bool {
        self.size_if_inline(kind).is_none()
    }

    fn size_if_inline(&self, kind: &Kind) -> Option<(u32, u32)> {
        match *kind {
            Kind::Number(number) => Some((number.scalar.size() as u32, number.scalar.size() as u32)),
            Kind::Message { index, .. } => match self.messages[index].form {
                Form::Struct { size, align } => Some((size, align)),
                _ => None,
            },
            _ => None,
        }
    }

    /// The parts of a table, widest alignment first so that none needs padding, and the offsets together.
    pub fn table_parts(&self, ty: usize) -> Vec<Part> {
        let mut parts = Vec::new();
        for (index, field) in self.messages[ty].fields.iter().enumerate() {
            let part = |slot, is_tag, inline: Option<(u32, u32)>| {
                let offset = if field.offset == Offset::Narrow || is_tag { 4 } else { 8 };
                let (size, align) = inline.unwrap_or((offset, offset));
                Part {
                    field: index,
                    is_tag,
                    is_inline: inline.is_some(),
                    slot,
                    size: size as u16,
                    align: align as u8,
                }
            };
            let single = |size| Some(size).filter(|_| !field.is_vector());
            match field.place {
                Place::Slot(slot) => {
                    if let Some(size) = self.tag_size(field) {
                        parts.push(part(slot - 1, true, single((size, size))));
                    }
                    parts.push(part(slot, false, self.size_if_inline(&field.kind).and_then(single)));
                }
                Place::Overflow => {
                    parts.push(part(OVERFLOW_SLOT, false, None));
                    break;
                }
                Place::Inline(_) | Place::Tag(_) => {}
            }
        }
        // The offsets stay together: 64-bit ones come last in their alignment, and 32-bit ones first in
        // theirs.
        parts.sort_by_key(|part| (Reverse(part.align), part.is_inline == (part.align < 8)));
        parts
    }

    fn tag_size(&self, field: &Field) -> Option<u32> {
        if let Form::Union { tag } = self.messages[field.message()?].form {
            Some(tag.size() as u32)
        } else {
            None
        }
    }
}
