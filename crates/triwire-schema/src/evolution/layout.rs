//! What only FlatBuffers depends on: sizes, alignment, offsets, keys and the file identifier.

use std::ops::Range;

use super::walk::{Encoding, Walk};
use super::{Pair, Version};
use crate::mapping::{Count, Field, Form, Offset};

impl Walk<'_> {
    pub(super) fn identifier(&mut self, root: Pair) {
        let (old, new) = (self.old.message(root.old).identifier, self.new.message(root.new).identifier);
        let Some(new) = new.filter(|_| self.encoding == Encoding::FlatBuffers && old != new) else { return };
        let (site, new) = (self.new.type_site(root.new), new.escape_ascii());
        match old {
            Some(old) => {
                let edit = format!("the file identifier \"{}\" became \"{new}\"", old.escape_ascii());
                self.breaks(site, format_args!("{edit}: stored buffers are refused"))
            }
            None => {
                let hazard = "triwire reads stored buffers without it, but a reader that checks it does not";
                self.note(site, format_args!("the file identifier \"{new}\" is new: {hazard}"))
            }
        }
    }

    /// Compares the layouts of the current structs or unions. `origins` has the old field for each new one.
    pub(super) fn layout(&mut self, origins: &[Option<&Field>]) {
        let reason = match (self.old.message(self.pair.old).form, self.new.message(self.pair.new).form) {
            (Form::Union { tag: old }, Form::Union { tag: new }) if old.size() != new.size() => {
                format!("its tag is stored in {} bits, and {} would be read", 8 * old.size(), 8 * new.size())
            }
            (Form::Struct { size: old, .. }, Form::Struct { size: new, .. }) if old != new => {
                format!(
                    "its size of {old} bytes became {new}: a struct is stored inline, so its size is fixed"
                )
            }
            (Form::Struct { align: old, .. }, Form::Struct { align: new, .. }) if old < new => {
                format!("its alignment of {old} became {new}: the official verifiers refuse stored ones")
            }
            (Form::Struct { .. }, Form::Struct { .. }) => return self.new_members(origins),
            _ => return,
        };
        self.field_breaks(self.new.type_site(self.pair.new), reason);
    }

    /// A struct may gain a member where it had padding, which is zero.
    fn new_members(&mut self, origins: &[Option<&Field>]) {
        let (old, new) = (&self.old.message(self.pair.old).fields, &self.new.message(self.pair.new).fields);
        for (member, _) in new.iter().zip(origins).filter(|(_, origin)| origin.is_none()) {
            let bytes = extent(self.new, member);
            let first = old.partition_point(|stored| extent(self.old, stored).end <= bytes.start);
            if let Some(stored) = old.get(first).filter(|stored| extent(self.old, stored).start < bytes.end) {
                let reason = format_args!("it is new, and would be read from the bytes of `{}`", stored.name);
                self.field_breaks(self.new_site(member), reason);
            }
        }
    }

    /// Compares how two vectors are stored, given that their elements match.
    pub(super) fn vector(&mut self, old: &Field, new: &Field) {
        if old.offset != new.offset {
            let (from, to) = (describe_offset(old.offset), describe_offset(new.offset));
            self.field_breaks(self.new_site(new), format_args!("{from} is stored, and {to} would be read"));
        }
        if old.vector_align < new.vector_align {
            let hazard = "which stored elements need not have";
            self.note(
                self.new_site(new),
                format_args!("it now has an alignment of {}, {hazard}", new.vector_align),
            );
        }
        if let Some(key) = key(self.new, new).filter(|_| new.count == Count::Many)
            && self::key(self.old, old).is_none_or(|earlier| earlier.place != key.place)
        {
            let reason =
                format_args!("stored elements are not sorted by the key `{}`, so lookups miss", key.name);
            self.field_breaks(self.new_site(new), reason);
        }
    }
}

/// The bytes that a member takes in its struct.
fn extent(version: &Version, member: &Field) -> Range<u32> {
    let start = member.struct_offset();
    let len = if let Count::Exactly(len) = member.count { len.into() } else { 1 };
    start..start + len * version.mapping.inline_size(&member.kind).0
}

fn key<'a>(version: &'a Version, vector: &Field) -> Option<&'a Field> {
    let element = version.message(vector.message()?);
    Some(&element.fields[element.key?])
}

fn describe_offset(offset: Offset) -> &'static str {
    match offset {
        Offset::Narrow => "an offset of 32 bits",
        Offset::Wide => "an offset of 64 bits",
        Offset::WideWithLength => "an offset and a length of 64 bits",
    }
}
