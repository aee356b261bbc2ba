//! What generated code says of its types and fields, as constants.

use super::protobuf::{CheckMap, check_map};
use super::visit::Message;
use crate::JsonStyle;
use crate::internal::protobuf::Tag;
use crate::internal::rules::{Bare, Count, Hash, IntegerEncoding, OVERFLOW_SLOT, Offset, Scalar};

/// A message, a table, a struct or a union.
pub struct Type {
    /// The static that this is a [copy](Type::copy) of.
    original: Option<&'static Type>,
    pub(crate) name: &'static str,
    /// The fields, in the order of their numbers.
    pub(crate) fields: &'static [Field],
    pub(crate) form: Form,
    pub(crate) style: JsonStyle,
    pub(crate) is_exact: bool,
    pub(crate) is_rare: bool,
    pub(crate) is_heavy: bool,
    pub(crate) is_within_heavy: bool,
    pub(crate) is_fixed: bool,
    pub(crate) is_flat: bool,
    pub(crate) shares_strings: bool,
    pub(crate) identifier: Option<[u8; 4]>,
    /// The bits of the required fields among the first 64.
    pub(crate) required: u64,
    pub(crate) has_required: bool,
    pub(crate) has_overflow: bool,
    pub(crate) has_groups: bool,
    /// Set if the values of one of its maps may lack a required field.
    pub(crate) check_map: Option<CheckMap>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form {
    Table,
    MessageSet,
    MapEntry,
    Struct,
    Union(Scalar),
    // The well-known types that have a JSON form of their own.
    Any,
    Duration,
    FieldMask,
    Timestamp,
    Value,
    /// In JSON, the message appears as the value of its one field.
    Transparent,
    /// A table that the `plain` style shows as the value of one field.
    Bare(Bare),
}

impl Type {
    pub const fn new(name: &'static str, fields: &'static [Field]) -> Self {
        let (form, style) = (Form::Table, JsonStyle::Proto);
        let (mut required, mut has_required, mut has_overflow, mut at) = (0, false, false, 0);
        let (mut has_groups, mut has_checked_map) = (false, false);
        while at < fields.len() {
            let field = &fields[at];
            required |= if at < 64 { (field.required as u64) << at } else { 0 };
            has_required |= field.required;
            has_overflow |= field.overflows;
            has_groups |= field.group;
            has_checked_map |= matches!(field.count, Count::Map) && field.child.is_some();
            at += 1;
        }
        Self {
            original: None,
            name,
            fields,
            form,
            style,
            is_exact: false,
            is_rare: false,
            is_heavy: false,
            is_within_heavy: false,
            is_fixed: false,
            is_flat: false,
            shares_strings: false,
            identifier: None,
            required,
            has_required,
            has_overflow,
            has_groups,
            check_map: if has_checked_map { Some(check_map) } else { None },
        }
    }

    /// Makes a constant copy, for the reason that [`Field::copies`] gives.
    pub const fn copy(&'static self) -> Self {
        Self { original: Some(self), ..*self }
    }

    /// Returns the static original. Code that is not inlined gets that, so that no copy has to be stored.
    #[inline(always)]
    pub(crate) const fn shared(&'static self) -> &'static Self {
        if let Some(original) = self.original { original } else { self }
    }

    pub const fn form(self, form: Form) -> Self {
        Self { form, ..self }
    }

    /// Marks a type whose JSON is in the `flatc` style unless another is asked for.
    pub const fn flatc(self) -> Self {
        Self { style: JsonStyle::Flatc, ..self }
    }

    /// As [`Type::flatc`], for the `plain` style.
    pub const fn plain(self) -> Self {
        Self { style: JsonStyle::Plain, ..self }
    }

    /// Marks a type whose `plain` JSON may have no number that a double would round.
    pub const fn exact(self) -> Self {
        Self { is_exact: true, ..self }
    }

    /// Marks a type that is only ever one of many members of a union or a oneof. The size of its code matters more than
    /// its speed.
    pub const fn rare(self) -> Self {
        Self { is_rare: true, ..self }
    }

    /// Marks a type that has so many fields, with the types within it, that the size of their code matters.
    pub const fn heavy(self) -> Self {
        Self { is_heavy: true, ..self.within_heavy() }
    }

    /// Marks a type that a [heavy](Type::heavy) type holds, directly or not.
    pub const fn within_heavy(self) -> Self {
        Self { is_within_heavy: true, ..self }
    }

    /// Marks a type that has only numbers of a fixed width, which writing merely copies.
    pub const fn fixed(self) -> Self {
        Self { is_fixed: true, ..self }
    }

    /// Marks a type that has only single numbers, with legal field numbers, which take under 128 bytes as Protobuf.
    pub const fn flat(self) -> Self {
        Self { is_flat: true, ..self }
    }

    /// Marks a type that has a [`Field::shared_string`], or holds a type that does.
    pub const fn shares_strings(self) -> Self {
        Self { shares_strings: true, ..self }
    }

    pub const fn identifier(self, identifier: [u8; 4]) -> Self {
        Self { identifier: Some(identifier), ..self }
    }

    /// Whether the fields that were `seen` are sure to include the required ones.
    #[inline(always)]
    pub(crate) fn is_satisfied_by(&self, seen: &[u64]) -> bool {
        !self.has_required || self.fields.len() <= 64 && !seen[0] & self.required == 0
    }

    pub(crate) const fn is_union(&self) -> bool {
        matches!(self.form, Form::Union(_))
    }

    /// Whether it is one of the well-known types that wrap a single value.
    #[cfg(feature = "serde")]
    pub(crate) const fn is_wrapper(&self) -> bool {
        matches!((self.form, self.fields), (Form::Transparent, [Field { count: Count::One, .. }]))
    }

    /// Whether the type has few fields. In a larger type, most fields are usually absent.
    pub(crate) const fn is_small(&self) -> bool {
        self.fields.len() <= 16
    }

    pub(crate) fn by_number(&self, number: u64) -> Option<&'static Field> {
        let mut fields = self.fields.iter();
        match self.fields.binary_search_by_key(&number, |field| field.number.into()) {
            Ok(index) => fields.nth(index),
            // A field that has no legal number is not in sorted order, so a binary search may miss others.
            Err(_) if self.style != JsonStyle::Proto => {
                fields.find(|field| u64::from(field.number) == number)
            }
            Err(_) => None,
        }
        .filter(|_| number != 0)
    }

    /// The member of a union that has this tag.
    pub(crate) fn by_tag(&self, tag: u64) -> Option<&'static Field> {
        // Most unions number their members from 1, with no gaps.
        if let Some(field) = self.fields.get((tag as usize).wrapping_sub(1)).filter(|field| field.word == tag)
        {
            return Some(field);
        }
        let found = self
            .fields
            .binary_search_by_key(&self.tag().integer(tag), |field| self.tag().integer(field.word));
        self.fields.get(found.ok()?)
    }

    /// The type of a union's tag.
    pub(crate) const fn tag(&self) -> Scalar {
        if let Form::Union(tag) = self.form { tag } else { Scalar::U8 }
    }
}

#[derive(Clone, Copy)]
pub struct Field {
    pub(crate) name: &'static str,
    /// Its key in each style, unless its name gives them all.
    keys: Option<&'static [&'static str; 3]>,
    /// The type of its messages, where a codec has to look into them without knowing it.
    pub(crate) child: Option<fn() -> &'static Type>,
    /// The static that this is a [copy](Field::copies) of.
    original: Option<&'static Field>,
    /// The field's tag, with wire type 0.
    pub(crate) tag: Tag,
    /// A number's default, or a union member's tag, as a word.
    pub(crate) word: u64,
    /// Its position among the fields of its type.
    pub(crate) index: u32,
    /// The Protobuf number, or 0 if the field has no legal one.
    pub(crate) number: u32,
    /// The bit that stands for its oneof among those of the fields, or 0.
    pub(crate) oneof: u32,
    pub(crate) slot: u16,
    pub(crate) count: Count,
    pub(crate) offset: Offset,
    pub(crate) hash: Option<Hash>,
    /// For a map that has a [`Field::child`], the type of its keys unless they are strings.
    pub(crate) number_keys: Option<(Scalar, IntegerEncoding)>,
    /// The least alignment of a vector's first element.
    pub(crate) align: u8,
    is_camel: bool,
    pub(crate) required: bool,
    pub(crate) packed: bool,
    pub(crate) group: bool,
    pub(crate) is_key: bool,
    pub(crate) is_shared_string: bool,
    pub(crate) overflows: bool,
    /// Such a field accepts a number that its closed enum lacks, because the map decides what becomes of the whole
    /// entry.
    pub(crate) is_map_value: bool,
}

impl Field {
    /// A field in the slot before its number.
    pub const fn new(index: u32, name: &'static str, number: u32) -> Self {
        Self {
            name,
            keys: None,
            child: None,
            original: None,
            tag: Tag::new(number, 0),
            word: 0,
            index,
            number,
            oneof: 0,
            slot: number.wrapping_sub(1) as u16,
            count: Count::One,
            offset: Offset::Narrow,
            hash: None,
            number_keys: None,
            align: 4,
            is_camel: false,
            required: false,
            packed: false,
            group: false,
            is_key: false,
            is_shared_string: false,
            overflows: false,
            is_map_value: false,
        }
    }

    /// Makes constant copies of the fields, for the visitors. They need constants because the compiler cannot look into
    /// a static of another module. All other code uses the statics, because a constant is stored again in each module
    /// that takes its address.
    pub const fn copies<const N: usize>(originals: &'static [Self; N]) -> [Self; N] {
        let (mut copies, mut at) = (*originals, 0);
        while at < N {
            copies[at].original = Some(&originals[at]);
            at += 1;
        }
        copies
    }

    /// Returns the static original. Code that is not inlined gets that, so that no [copy](Field::copies) has to be
    /// stored.
    #[inline(always)]
    pub(crate) fn shared(&'static self) -> &'static Self {
        self.original.unwrap_or(self)
    }

    pub const fn slot(self, slot: u16) -> Self {
        Self { slot, ..self }
    }

    /// Marks a field that FlatBuffers keeps as Protobuf, in the overflow slot.
    pub const fn overflow(self) -> Self {
        Self { slot: OVERFLOW_SLOT, overflows: true, ..self }
    }

    /// Its keys in the `proto`, `flatc` and `plain` styles.
    pub const fn json(self, keys: &'static [&'static str; 3]) -> Self {
        Self { keys: Some(keys), ..self }
    }

    /// Its key in the `proto` style is the [`camel_key`] of its name. So a program without JSON holds no keys.
    pub const fn camel(self) -> Self {
        Self { is_camel: true, ..self }
    }

    pub const fn default(self, word: u64) -> Self {
        Self { word, ..self }
    }

    /// Marks the member of a union that has this tag.
    pub const fn tag(self, word: u64) -> Self {
        Self { word, ..self }
    }

    pub const fn oneof(self, bit: u32) -> Self {
        Self { oneof: bit, ..self }
    }

    pub const fn required(self) -> Self {
        Self { required: true, ..self }
    }

    pub const fn repeated(self) -> Self {
        Self { count: Count::Many, ..self }
    }

    pub const fn map(self) -> Self {
        Self { count: Count::Map, ..self }
    }

    pub const fn number_keys(self, scalar: Scalar, encoding: IntegerEncoding) -> Self {
        Self { number_keys: Some((scalar, encoding)), ..self }
    }

    pub const fn packed(self) -> Self {
        Self { packed: true, ..self }
    }

    pub const fn group(self) -> Self {
        Self { group: true, ..self }
    }

    pub const fn key(self) -> Self {
        Self { is_key: true, ..self }
    }

    /// A FlatBuffer holds equal strings of such fields once.
    pub const fn shared_string(self) -> Self {
        Self { is_shared_string: true, ..self }
    }

    /// It holds messages of type `M`, or for a map has them as values.
    pub const fn of<M: Message>(self) -> Self {
        Self { child: Some(|| M::TYPE), ..self }
    }

    pub const fn align(self, align: u8) -> Self {
        Self { align: if align > 4 { align } else { 4 }, ..self }
    }

    pub const fn offset64(self) -> Self {
        Self { offset: Offset::Wide, ..self }
    }

    pub const fn vector64(self) -> Self {
        Self { offset: Offset::WideWithLength, ..self }
    }

    pub const fn fnv1(self) -> Self {
        Self { hash: Some(Hash::Fnv1), ..self }
    }

    pub const fn fnv1a(self) -> Self {
        Self { hash: Some(Hash::Fnv1a), ..self }
    }

    pub(crate) const fn map_value(self) -> Self {
        Self { is_map_value: true, ..self }
    }

    #[inline(always)]
    pub(crate) fn is_repeated(&self) -> bool {
        self.count != Count::One
    }

    /// Whether Protobuf and the `proto` style require the field. They never require a vector, as they cannot tell an
    /// empty one from none.
    pub(crate) fn is_demanded(&self) -> bool {
        self.required && self.count == Count::One
    }

    /// The key that a style prints, which may be made in `room`.
    #[inline]
    pub(crate) const fn json_key<'r>(&self, style: JsonStyle, room: &'r mut KeyRoom) -> &'r str {
        match (self.is_camel, style) {
            (true, JsonStyle::Proto) => camel_key(self.name, room).expect("it fitted when it was generated"),
            _ => self.json_name(style),
        }
    }

    /// Whether `key` is the key that `style` prints.
    pub(crate) fn has_key(&self, style: JsonStyle, key: &[u8]) -> bool {
        match (self.is_camel, style) {
            (true, JsonStyle::Proto) => {
                key.len() < self.name.len()
                    && key.first() == self.name.as_bytes().first()
                    && self.json_key(style, &mut [0; _]).as_bytes() == key
            }
            _ => self.json_name(style).as_bytes() == key,
        }
    }

    /// The key of a style other than `proto`, which needs no room.
    #[inline(always)]
    pub(crate) const fn json_name(&self, style: JsonStyle) -> &'static str {
        match self.keys {
            Some(keys) => keys[style as usize],
            None => self.name,
        }
    }

    #[inline(always)]
    pub(crate) const fn has_one_key(&self) -> bool {
        self.keys.is_none() && !self.is_camel
    }
}

pub type KeyRoom = [u8; 64];

/// `name` in lowerCamel, if that fits in `room` and starts with the same letter, which a search for a key relies on.
pub const fn camel_key<'r>(name: &str, room: &'r mut KeyRoom) -> Option<&'r str> {
    if matches!(name.as_bytes(), [b'_', ..]) {
        None
    } else {
        crate::internal::rules::lower_camel_in(name, room)
    }
}

/// A field with no attributes. It stands in for the description of a list's elements and of a union's members.
pub(crate) const ELEMENT: &Field = &Field::new(0, "", 0);
