//! Whether the stored value of a field, or its absence, keeps its meaning.

use super::walk::{Encoding, Walk};
use super::{Pair, Version};
use crate::mapping::{
    Bare, Content, Count, Field, Form, Kind, Message, Number, Place, Presence, Scalar, Style,
    WRAPPED_BYTES_NAME, WellKnown,
};

/// `Err` says why stored data does not read the same.
pub(super) type Fit = Result<(), String>;

/// Whether a union's member now has a different type, and not just a renamed one. That changes its meaning.
pub fn is_retargeted(old: (&Version, &Field), new: (&Version, &Field)) -> bool {
    fn name<'a>((version, member): (&'a Version, &Field)) -> Option<&'a str> {
        let ty = member.message().filter(|_| matches!(member.place, Place::Tag(_)))?;
        Some(&version.message(ty).full_name)
    }
    let is_other = |(from, to)| from != to && (new.0.find(from).is_some() || old.0.find(to).is_some());
    name(old).zip(name(new)).is_some_and(is_other)
}

impl<'a> Walk<'a> {
    pub(super) fn value(&mut self, old: &'a Field, new: &'a Field) {
        let ((old_count, old_kind), (new_count, new_kind)) =
            (self.shape(self.old, old), self.shape(self.new, new));
        let fit = match self.is_wrapped_bytes(self.old, old) && self.is_wrapped_bytes(self.new, new) {
            true if old.message().is_none() || new.message().is_none() => Ok(()),
            _ => self.count(old, old_count, new_count).and_then(|()| self.kind(&old_kind, &new_kind)),
        };
        if let Err(why) = fit.and_then(|()| self.union_member(old, new)) {
            let edit = format!("{} became {}", self.old.describe(old), self.new.describe(new));
            return self.field_breaks(self.new_site(new), format_args!("{edit}: {why}"));
        }
        if self.encoding == Encoding::FlatBuffers {
            self.vector(old, new);
        }
        if old.count == Count::One && old.presence != Presence::Required {
            self.absence(old, new);
        }
        if let Some(hazard) = self.hazard(old, new) {
            self.note(self.new_site(new), hazard);
        }
    }

    /// The count and the kind that a field appears to have in the current encoding. In JSON, some types look
    /// alike.
    fn shape(&self, version: &Version, field: &Field) -> (Count, Kind) {
        let byte = |scalar| Kind::Number(Number::plain(scalar));
        match (self.encoding, field.count, &field.kind) {
            (Encoding::FlatcJson, Count::One, Kind::Bytes(Content::Unsigned)) => {
                (Count::Many, byte(Scalar::U8))
            }
            (Encoding::FlatcJson, Count::One, Kind::Bytes(Content::Signed)) => {
                (Count::Many, byte(Scalar::I8))
            }
            (Encoding::StrictJson, count, &Kind::Message { index, .. })
                if version.message(index).well_known == Some(WellKnown::Transparent) =>
            {
                match (count, &version.message(index).fields[0]) {
                    (count, inner @ Field { count: Count::One, .. }) => (count, inner.kind.clone()),
                    (Count::One, inner) => (inner.count, inner.kind.clone()),
                    _ => (count, field.kind.clone()),
                }
            }
            _ => (field.count, field.kind.clone()),
        }
    }

    /// Whether it is `repeated bytes`, or the vector of tables that FlatBuffers has for those.
    fn is_wrapped_bytes(&self, version: &Version, field: &Field) -> bool {
        let is_wrapper = |ty| match &version.message(ty).fields[..] {
            [only @ Field { place: Place::Slot(0), count: Count::One, .. }] => {
                only.kind == Kind::Bytes(Content::Unsigned)
                    && only.json_name(Style::Flatc) == WRAPPED_BYTES_NAME
            }
            _ => false,
        };
        matches!(self.encoding, Encoding::FlatBuffers | Encoding::FlatcJson)
            && field.count == Count::Many
            && (matches!(field.kind, Kind::Bytes(_)) || field.message().is_some_and(is_wrapper))
    }

    fn count(&mut self, field: &Field, old: Count, new: Count) -> Fit {
        let has_key = field.message().is_some_and(|ty| self.old.message(ty).key == Some(0));
        Err(match (old, new, self.encoding) {
            _ if old == new => return Ok(()),
            (_, Count::Exactly(len), _) => format!("exactly {len} elements must be stored"),
            (Count::One, Count::Map, _) => "stored values are no entries".into(),
            (Count::One, _, Encoding::Protobuf) => return Ok(()),
            (_, Count::One, Encoding::Protobuf) => "of several stored values, at most one is left".into(),
            (Count::One, ..) | (_, Count::One, _) => "a list is stored differently from one value".into(),
            (Count::Map, _, Encoding::StrictJson) | (_, Count::Map, Encoding::StrictJson) => {
                "a map is an object, and a list an array".into()
            }
            (_, Count::Map, _) if !has_key => "the order is lost, and so are entries with equal keys".into(),
            _ => return Ok(()),
        })
    }

    fn kind(&mut self, old: &Kind, new: &Kind) -> Fit {
        let why = match (old, new, self.encoding) {
            (Kind::Number(old), Kind::Number(new), _) => return self.number(old, new),
            (Kind::String { .. }, Kind::String { .. }, _) => return Ok(()),
            (&Kind::Bytes(old), &Kind::Bytes(new), _) => return self.bytes(old, new),
            (Kind::Message { group: old, .. }, Kind::Message { group: new, .. }, Encoding::Protobuf)
                if old != new =>
            {
                "a group has another wire type than a message, so stored values become unknown fields"
            }
            (&Kind::Message { index: old, .. }, &Kind::Message { index: new, .. }, encoding) => {
                let Some(why) = self.form_clash(Pair { old, new }) else {
                    self.follow(encoding, Pair { old, new });
                    return Ok(());
                };
                why
            }
            (&Kind::Message { index, .. }, ..) if self.old.message(index).form == Form::MapEntry => {
                "stored values are entries"
            }
            (
                Kind::String { .. } | Kind::Message { group: false, .. },
                Kind::Bytes(Content::Unsigned),
                Encoding::Protobuf,
            ) => return Ok(()),
            (Kind::Bytes(_), Kind::String { .. }, Encoding::Protobuf) => "stored bytes need not be UTF-8",
            (Kind::String { .. }, Kind::Bytes(_), Encoding::FlatBuffers)
            | (Kind::Bytes(_), Kind::String { .. }, Encoding::FlatBuffers) => {
                "they are different types, of which only a string ends in a NUL"
            }
            (Kind::String { .. }, Kind::Bytes(_), Encoding::StrictJson) => {
                "stored text would be taken for base64"
            }
            _ => "stored values are of another type",
        };
        Err(why.into())
    }

    fn bytes(&mut self, old: Content, new: Content) -> Fit {
        let shows_content = self.encoding == Encoding::FlatcJson;
        let why = match (old, new) {
            (Content::Nested(old), Content::Nested(new)) => {
                let inside = if shows_content { self.encoding } else { Encoding::FlatBuffers };
                self.follow(inside, Pair { old, new });
                return Ok(());
            }
            _ if old == new => return Ok(()),
            (Content::Nested(_) | Content::FlexBuffer, Content::Unsigned) if !shows_content => return Ok(()),
            (_, Content::Nested(_) | Content::FlexBuffer) => "the stored bytes hold something else",
            _ => "bytes over 127 change their value",
        };
        Err(why.into())
    }

    /// Why one type cannot read the other, whatever their fields.
    pub(super) fn form_clash(&self, pair: Pair) -> Option<&'static str> {
        let (old, new) = (self.old.message(pair.old), self.new.message(pair.new));
        let differ_in = |test: fn(Form) -> bool| test(old.form) != test(new.form);
        let has_same_special_form = match (old.well_known, new.well_known) {
            (Some(_), Some(_)) => old.full_name == new.full_name,
            (old, new) => old == new,
        };
        match self.encoding {
            Encoding::Protobuf if differ_in(|form| form == Form::MessageSet) => {
                Some("a MessageSet wraps its fields in items")
            }
            Encoding::FlatBuffers | Encoding::FlatcJson
                if differ_in(|form| matches!(form, Form::Union { .. })) =>
            {
                Some("a union is stored as a tag beside a value")
            }
            Encoding::FlatBuffers if differ_in(|form| matches!(form, Form::Struct { .. })) => {
                Some("a struct is stored inline, and a table behind an offset")
            }
            Encoding::StrictJson if !has_same_special_form => Some("a well-known type has a form of its own"),
            Encoding::StrictJson if self.change.style == Style::Plain => bare_clash(old, new),
            _ => None,
        }
    }

    fn union_member(&self, old: &Field, new: &Field) -> Fit {
        match is_retargeted((self.old, old), (self.new, new)) {
            true => Err("stored values of one type would be taken for the other".into()),
            false => Ok(()),
        }
    }

    /// Checks that a singular field which stored data leaves out still reads as the same value.
    fn absence(&mut self, old: &'a Field, new: &'a Field) {
        let (old_text, new_text) = (old.default_text(), new.default_text());
        let changed = match (&old.kind, &new.kind) {
            (Kind::Number(number), _) if new.count != Count::One => {
                let is_lost = old.presence == Presence::Implicit && number.default != 0;
                is_lost.then(|| [self.old.describe_default(number), "an empty list".into()])
            }
            (Kind::Number(old), Kind::Number(new)) => (!self.is_same_default(old, new))
                .then(|| [self.old.describe_default(old), self.new.describe_default(new)]),
            (Kind::Number(number), Kind::Message { .. }) if number.default != 0 => {
                Some([self.old.describe_default(number), "none".into()])
            }
            (Kind::Message { .. }, Kind::Number(number)) if number.default != 0 => {
                Some(["none".into(), self.new.describe_default(number)])
            }
            _ => (old_text != new_text)
                .then(|| [old_text, new_text].map(|it| format!("\"{}\"", it.escape_ascii()))),
        };
        if let Some([from, to]) = changed {
            let reason =
                format_args!("the default {from} became {to}: records that leave it out change meaning");
            self.field_breaks(self.new_site(new), reason);
        }
    }

    fn hazard(&self, old: &Field, new: &Field) -> Option<&'static str> {
        let forms = [self.old.message(self.pair.old).form, self.new.message(self.pair.new).form];
        let is_plain = forms == [Form::Table; 2] && [old.count, new.count] == [Count::One; 2];
        match (&old.kind, &new.kind, old.presence, new.presence) {
            _ if (old.count, new.count) == (Count::Many, Count::Map) => {
                Some("it is now a map, which keeps only the last of the elements that have one key")
            }
            (Kind::String { lax: true }, Kind::String { lax: false }, ..) => {
                Some("it must now be UTF-8, which stored Protobuf was not checked for")
            }
            (
                Kind::Number(Number { hash: Some(old), .. }),
                Kind::Number(Number { hash: Some(new), .. }),
                ..,
            ) if old != new => {
                Some("its hash function changed, so stored hashes no longer match their strings")
            }
            (.., Presence::Implicit, Presence::Explicit) if is_plain => {
                Some("it now has presence: a zero or empty value was never stored, and reads as not set")
            }
            (.., Presence::Explicit, Presence::Implicit) if is_plain => {
                Some("it no longer has presence: not set now reads the same as zero or empty")
            }
            _ => None,
        }
    }
}

/// Why the `plain` style cannot read one message as the other: their marks differ, or a choice lost a member.
fn bare_clash(old: &Message, new: &Message) -> Option<&'static str> {
    let is_kept = |member: &Field| new.fields.iter().any(|field| field.number == member.number);
    match old.bare {
        None if new.bare == Some(Bare::Open) => None,
        form if form != new.bare => Some("a bare message is stored as the value of its field"),
        Some(Bare::Choice) if !old.fields.iter().all(is_kept) => Some("a kind of value has lost its member"),
        _ => None,
    }
}
