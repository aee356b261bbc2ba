//! Which fields the JSON options `defaults` and `hex` act on.

use super::{Bare, Count, Field, Format, Kind, Mapping, Message, Place, Presence, Style};

/// What the option `defaults` prints for a field that is not set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Absence {
    /// Its default, which for all but a number is empty.
    Default,
    Null,
    /// A union's tag of `NONE`.
    NoMember,
}

impl Mapping {
    /// `None` if `style` leaves the field out all the same. The `flatc` style follows `--defaults-json`, and the
    /// others ProtoJSON's option to print the fields without presence.
    pub fn absence(&self, message: &Message, field: &Field, style: Style) -> Option<Absence> {
        let is_implicit = field.presence == Presence::Implicit;
        match (style, &field.kind) {
            _ if message.is_union() => None,
            _ if field.declared.deprecated && self.own_format == Format::FlatBuffers => None,
            (Style::Flatc, _) if field.is_repeated() || field.place == Place::Overflow => None,
            (Style::Flatc, Kind::Number(_)) if is_implicit => Some(Absence::Default),
            (Style::Flatc, Kind::Number(_)) => Some(Absence::Null),
            (Style::Flatc, _) => self.is_union(field).then_some(Absence::NoMember),
            // A default would replace the member that an open message keeps under the same key.
            (Style::Plain, _) if message.bare == Some(Bare::Open) => None,
            _ if field.is_extension() => None,
            _ => (field.is_vector() || is_implicit && field.message().is_none()).then_some(Absence::Default),
        }
    }

    /// All the names that the option `hex` takes, some of them more than once.
    pub fn hex_names(&self) -> impl Iterator<Item = &str> + Clone {
        let fields = self.messages.iter().flat_map(|message| &message.fields);
        fields.flat_map(|field| &field.hex_names).map(String::as_str)
    }
}

/// Fills in each [`Field::hex_names`].
pub(super) fn name_bytes(messages: &mut [Message]) {
    let mut maps = Vec::new();
    for field in messages.iter_mut().flat_map(|message| &mut message.fields) {
        let names = || {
            [&field.name, field.json_name(Style::Proto), field.json_name(Style::Plain)]
                .map(String::from)
                .into()
        };
        match field.kind {
            Kind::Bytes(_) => field.hex_names = names(),
            Kind::Message { index, .. } if field.count == Count::Map => maps.push((index, names())),
            _ => {}
        }
    }
    for (entry, names) in maps {
        let value = &mut messages[entry].fields[1];
        if let Kind::Bytes(_) = value.kind {
            value.hex_names = names;
        }
    }
}
