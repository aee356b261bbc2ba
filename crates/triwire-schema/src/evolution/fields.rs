//! Whether each stored field of a message reaches the field that it was meant for.

use std::collections::{HashMap, HashSet};

use super::address::{Address, Reader, is_overflow};
use super::roots::short_name;
use super::version::Site;
use super::walk::{Encoding, Walk};
use super::{Format, Pair, Version};
use crate::mapping::{self, Count, Field, Form, Message, OVERFLOW_NAME, Place, Presence, Style};

/// The schemas alone cannot tell a renamed field from a new one that reuses a number.
pub(super) const UNLESS_RENAMED: &str = "unless this is only a new name, stored values get another meaning";

/// For each field of `old`, the position in `new` of the one that means the same: the field of its
/// name, or else one with a new name that has taken its number.
pub fn counterparts(old: &Message, new: &Message) -> Vec<Option<usize>> {
    fn number(field: &Field) -> Option<Address<'_>> {
        let address = |encoding| Address::of(field, encoding, Style::Plain);
        // An exported schema's overflow field has a Protobuf number only by accident, so it goes by its slot.
        let protobuf = address(Encoding::Protobuf).filter(|_| field.name != OVERFLOW_NAME);
        protobuf.or_else(|| address(Encoding::FlatBuffers))
    }
    let old_names: HashSet<_> = old.fields.iter().map(|field| &field.name).collect();
    let by_name: HashMap<_, _> = new.fields.iter().map(|field| &field.name).zip(0..).collect();
    let renamed = new.fields.iter().zip(0..).filter(|(field, _)| !old_names.contains(&field.name));
    let by_number: HashMap<_, _> = renamed.map(|(field, index)| (number(field), index)).collect();
    let find = |field: &Field| by_name.get(&field.name).or_else(|| by_number.get(&number(field))).copied();
    old.fields.iter().map(find).collect()
}

/// Whether a field that the new type lacks was removed, and its values are meant to go with it. That is
/// not so of a union's member, a map's key or value, or the field of a type that is still there.
pub fn may_drop_fields(old: &Version, new: &Version, types: Pair) -> bool {
    let message = old.message(types.old);
    !matches!(message.form, Form::Union { .. } | Form::MapEntry)
        && new.find(&message.full_name).is_none_or(|namesake| namesake == types.new)
}

impl<'a> Walk<'a> {
    /// Compares the fields of the current pair of types.
    pub(super) fn message(&mut self) {
        let (old, new) = (self.old.message(self.pair.old), self.new.message(self.pair.new));
        let counterparts = counterparts(old, new);
        let mut origins = vec![None; new.fields.len()];
        for (field, &counterpart) in old.fields.iter().zip(&counterparts) {
            counterpart.inspect(|&index| origins[index] = Some(field));
        }
        if self.encoding == Encoding::FlatBuffers {
            self.layout(&origins);
        }
        let readers = self.readers();
        for (field, counterpart) in old.fields.iter().zip(counterparts) {
            let Some(address) = self.address(field) else { continue };
            match (counterpart, readers.get(&address).copied()) {
                (Some(index), Some(Reader::Value(reader))) if index == reader => {
                    self.kept(field, &new.fields[index], address)
                }
                (Some(index), reader) => self.moved(&new.fields[index], address, reader),
                (None, _) => self.removed(field, address, &readers),
            }
        }
        for (field, &origin) in new.fields.iter().zip(&origins) {
            self.required_field(field, origin);
        }
        self.oneofs(&origins);
    }

    fn kept(&mut self, old: &'a Field, new: &'a Field, address: Address<'_>) {
        let outer = self.encoding;
        if matches!(address, Address::Overflow(_)) {
            self.encoding = Encoding::Protobuf;
        }
        self.value(old, new);
        if self.encoding == Encoding::Protobuf {
            self.reuse(old, new, address);
        }
        self.encoding = outer;
    }

    /// Notes a number that may now stand for something else. A name that only an export changed does not
    /// count.
    fn reuse(&mut self, old: &Field, new: &Field, address: Address<'_>) {
        let is_export = self.old.mapping.own_format != self.new.mapping.own_format;
        let is_other = |(old, new)| {
            let (from, to) = (self.old.message(old), self.new.message(new));
            let is_moved = short_name(from) == short_name(to) && self.new.find(&from.full_name).is_none();
            from.full_name != to.full_name && !is_moved && from.form != Form::MapEntry
        };
        let earlier = if old.name != new.name
            && !(is_export && old.json_name(Style::Flatc) == new.json_name(Style::Flatc))
        {
            format!("`{}`", old.name)
        } else if !is_export && old.message().zip(new.message()).is_some_and(is_other) {
            format!("of the type {}, and is now {}", self.old.describe(old), self.new.describe(new))
        } else {
            return;
        };
        let place = match (self.old.mapping.own_format, old.place) {
            (mapping::Format::FlatBuffers, Place::Slot(slot)) => Address::Slot(slot),
            _ => address,
        };
        self.note(self.new_site(new), format_args!("{place} was {earlier}: {UNLESS_RENAMED}"));
    }

    fn moved(&mut self, field: &'a Field, from: Address<'_>, reader: Option<Reader>) {
        let to = self.address(field).map_or("one that Protobuf cannot hold".into(), |to| to.to_string());
        let fate = match reader {
            Some(reader) => format!("stored values would be read as {}", self.describe_reader(reader)),
            None if self.format == Format::Json && !self.change.ignore_unknown => {
                "records that have it fail to read".into()
            }
            None => "stored values would be lost".into(),
        };
        self.field_breaks(self.new_site(field), format_args!("{from} became {to}: {fate}"));
    }

    fn removed(&mut self, field: &'a Field, address: Address<'a>, readers: &HashMap<Address<'a>, Reader>) {
        let (site, new) = (self.old.field_site(self.pair.old, field), self.new.message(self.pair.new));
        let aside = Address::extra_slot(self.old, field).filter(|_| self.encoding == Encoding::FlatBuffers);
        let taken = [Some(address), aside].into_iter().flatten().find_map(|address| {
            let reader = *readers.get(&address)?;
            let stays_packed = is_overflow(field) && is_overflow(&new.fields[reader.field()]);
            (!stays_packed || matches!(address, Address::Overflow(_))).then_some((address, reader))
        });
        if let Some((address, reader)) = taken {
            let reader = self.describe_reader(reader);
            self.field_breaks(site, format_args!("it is gone, and its {address} would be read as {reader}"));
        } else if self.reader_is_older {
            // The field is an addition, which an older reader passes over.
        } else if self.old.message(self.pair.old).is_union() {
            self.field_breaks(site, "the member is gone, so a union that holds it loses its value");
        } else if !may_drop_fields(self.old, self.new, self.pair) {
            self.field_breaks(site, "no field reads it, so stored values would be lost");
        } else if self.format == Format::Json && !self.change.ignore_unknown {
            self.field_breaks(site, "it is gone, so records that have it fail without --ignore-unknown");
        } else if self.encoding == Encoding::Protobuf {
            let reserved = &self.new.reserved[self.pair.new];
            let advice = match field.number.is_some_and(|number| reserved.contains(number.into())) {
                true => "",
                false => {
                    "; reserve its number or keep it as deprecated, so that no other field takes its place"
                }
            };
            self.note(site, format_args!("it is gone, and binary readers skip its stored values{advice}"));
        }
    }

    /// Reports a required field of the new type that stored data may lack.
    fn required_field(&mut self, field: &'a Field, origin: Option<&Field>) {
        let (old, new) = (self.old.message(self.pair.old), self.new.message(self.pair.new));
        let is_always_stored = origin.is_some_and(|origin| {
            origin.presence == Presence::Required || old.form == Form::MapEntry && origin.number == Some(1)
        });
        let reads_absent_as_empty = field.count == Count::Many
            && (self.encoding == Encoding::Protobuf
                || self.encoding.is_json() && self.change.style == Style::Proto);
        if field.presence == Presence::Required && !is_always_stored && !reads_absent_as_empty {
            let reason = match origin {
                Some(_) => "it is now required, so records that lack it fail to read",
                None => "it is new and required, so no stored record can be read",
            };
            self.field_breaks(self.new_site(field), reason);
        }
        if self.encoding == Encoding::FlatcJson && new.is_struct() && !(old.is_struct() && origin.is_some()) {
            let reason = "a struct needs every member in this style, and stored ones lack it";
            self.field_breaks(self.new_site(field), reason);
        }
        if let Some(number) = field.number
            && self.old.reserved[self.pair.old].contains(number.into())
        {
            let reason =
                format_args!("number {number} was reserved, so older data may hold another field there");
            self.note(self.new_site(field), reason);
        }
    }

    /// Fields that could be stored together must not come to exclude each other.
    fn oneofs(&mut self, origins: &[Option<&Field>]) {
        let (new, mut first_members) = (self.new.message(self.pair.new), HashMap::new());
        for (field, origin) in new.fields.iter().zip(origins) {
            let (Some(oneof), Some(origin)) = (field.oneof, origin) else { continue };
            match first_members.get(&oneof) {
                None => drop(first_members.insert(oneof, (&field.name, origin.oneof))),
                Some(&(_, earlier)) if earlier.is_some() && earlier == origin.oneof => {}
                Some((first, _)) => {
                    let fate =
                        if self.encoding == Encoding::Protobuf { "loses one" } else { "fails to read" };
                    let reason = format_args!(
                        "it now shares a oneof with `{first}`, so a record that has both {fate}"
                    );
                    self.field_breaks(self.new_site(field), reason);
                }
            }
        }
    }

    fn describe_reader(&self, reader: Reader) -> String {
        let field = &self.new.message(self.pair.new).fields[reader.field()];
        match reader {
            Reader::Value(_) => format!("`{}`", field.name),
            Reader::ExtraSlot(_) if is_overflow(field) => "the fields above 1023".into(),
            Reader::ExtraSlot(_) => format!("the tag of `{}`", field.name),
        }
    }

    pub(super) fn new_site(&self, field: &Field) -> Site {
        self.new.field_site(self.pair.new, field)
    }
}
