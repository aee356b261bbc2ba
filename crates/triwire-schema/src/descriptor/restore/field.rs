//! Fields, extensions, maps and groups.

use std::ops::Range;

use triwire::internal::rules::lower_camel;

use super::options::standard_options;
use super::scope::Scope;
use super::{Named, Printer, invalid, name_of, quoted, reference};
use crate::descriptor::spelling::escaped;
use crate::diagnostic::Result;
use crate::proto::edition::{PROTO2, PROTO3};
use crate::proto::numbers::{field, label, message, ty};
use crate::proto::wire::Record;
use crate::proto::{PRIMITIVES, Target, names};

/// A field or an extension.
pub struct Member<'a> {
    pub record: Record<'a>,
    /// The number of the descriptor's list that holds it. `index` is its position in that list.
    pub list: u32,
    pub index: usize,
    /// For a map or a group, the position of its message in the scope.
    pub implied: Option<usize>,
}

impl Printer<'_> {
    pub(super) fn extension(&mut self, scope: &Scope, member: &Member) -> Result<()> {
        let it = &member.record;
        if it.has(field::ONEOF) || it.flag(field::PROTO3_OPTIONAL) && self.edition != PROTO3 {
            return Err(invalid(format!(
                "the extension `{}` is described as a member of a oneof",
                name_of(it)?
            )));
        }
        self.line(&format!("extend {} {{", reference(it.string(field::EXTENDEE).unwrap_or_default())?));
        self.member(scope, member)?;
        self.line("}");
        Ok(())
    }

    pub(super) fn field(&mut self, scope: &Scope, member: &Member) -> Result<()> {
        if member.record.has(field::EXTENDEE) {
            return Err(invalid(format!(
                "`{}` has an extendee, but is no extension",
                name_of(&member.record)?
            )));
        }
        self.member(scope, member)
    }

    fn member(&mut self, scope: &Scope, member: &Member) -> Result<()> {
        let (it, implied) = (&member.record, member.implied.map(|index| (index, &scope.messages[index])));
        if it.integer(field::TYPE) == Some(ty::GROUP) {
            return self.group(scope, member, implied);
        }
        self.at(member.list, member.index, Self::comment);
        let name = match implied {
            Some((_, entry)) => self.map(it, entry)?,
            None => {
                let (ty, named) = type_of(it, self.edition)?;
                self.put(&format!("{}{ty} ", self.label(it)));
                let name = self.put(name_of(it)?);
                self.out.named_types.extend(named.map(|named| (name.clone(), named)));
                name
            }
        };
        self.number_and_options(member, name)?;
        self.line(";");
        Ok(())
    }

    fn label(&self, it: &Record) -> &'static str {
        match it.integer(field::LABEL) {
            Some(label::REPEATED) => "repeated ",
            Some(label::REQUIRED) => "required ",
            _ if it.flag(field::PROTO3_OPTIONAL) => "optional ",
            _ if self.edition == PROTO2 && oneof_of(it).is_none() => "optional ",
            _ => "",
        }
    }

    fn group(&mut self, scope: &Scope, member: &Member, body: Option<(usize, &Record)>) -> Result<()> {
        let (it, own_name) = (&member.record, name_of(&member.record)?);
        let is_named_alike =
            |body: &Record| name_of(body).is_ok_and(|it| it.to_ascii_lowercase() == own_name);
        let Some((index, body)) = body.filter(|it| is_named_alike(it.1) && !it.1.has(message::VISIBILITY))
        else {
            return Err(invalid(format!("the group `{own_name}` has no message of its name beside it")));
        };
        self.at(scope.messages_field, index, Self::comment);
        self.put(&format!("{}group ", self.label(it)));
        let name = self.put(name_of(body)?);
        self.number_and_options(member, name.clone())?;
        self.line(" {");
        self.at(scope.messages_field, index, |printer| printer.message_body(body, name, scope.full_name))
    }

    /// `map<key, value> name`. Returns where the name stands.
    fn map(&mut self, it: &Record, entry: &Record) -> Result<Range<usize>> {
        for (before, part) in ["map<", ", "].into_iter().zip(entry.messages(message::FIELD)) {
            let part = part?;
            let (ty, named) = type_of(&part, self.edition)?;
            self.put(before);
            let place = self.put(ty);
            self.out.named_types.extend(named.map(|named| (place.clone(), named)));
            self.options(&part, field::OPTIONS, Target::Field, place)?;
        }
        self.put("> ");
        let name = self.put(name_of(it)?);
        self.options(entry, message::OPTIONS, Target::Message, name.clone())?;
        Ok(name)
    }

    fn number_and_options(&mut self, member: &Member, name: Range<usize>) -> Result<()> {
        let it = &member.record;
        self.put(&format!(" = {}", it.integer(field::NUMBER).unwrap_or(0)));
        let mut options = self.options(it, field::OPTIONS, Target::Field, name)?;
        if let Some(default) = it.string(field::DEFAULT) {
            options.push(format!("default = {}", default_value(it, default)));
        }
        // Every field has a JSON name. Only source info tells whether the usual one was written out.
        let is_written = self.at(member.list, member.index, |printer| {
            printer.locations.contains_key(&[&printer.path[..], &[field::JSON_NAME as i32]].concat())
        });
        let usual = lower_camel(name_of(it)?);
        if let Some(name) = it.string(field::JSON_NAME).filter(|&name| is_written || name != usual.as_bytes())
        {
            options.push(format!("json_name = {}", quoted(name)));
        }
        self.option_list(&options);
        Ok(())
    }
}

/// The position of its oneof, unless that only stands for a proto3 `optional`.
pub fn oneof_of(it: &Record) -> Option<usize> {
    it.integer(field::ONEOF).filter(|_| !it.flag(field::PROTO3_OPTIONAL)).map(|index| index as usize)
}

fn type_of<'a>(it: &Record<'a>, edition: u32) -> Result<(&'a str, Option<Named>)> {
    let (number, name) = (it.integer(field::TYPE), it.string(field::TYPE_NAME).filter(|it| !it.is_empty()));
    let primitive = PRIMITIVES.iter().find(|primitive| Some(primitive.number) == number);
    match (number, name, primitive) {
        (_, None, Some(primitive)) => Ok((primitive.keyword_in(edition), None)),
        (Some(ty::MESSAGE), Some(name), _) => Ok((reference(name)?, Some(Named::Message))),
        (Some(ty::ENUM), Some(name), _) => Ok((reference(name)?, Some(Named::Enum))),
        (None, Some(name), _) => Ok((reference(name)?, Some(Named::Either))),
        _ => Err(invalid(format!("the field `{}` has no valid type", name_of(it)?))),
    }
}

/// Whether `entry` holds exactly what the text of `map` would imply.
pub fn is_entry_of(entry: &Record, map: &Record) -> Result<bool> {
    let mut features = standard_options(map, field::OPTIONS, Target::Field)?;
    features.retain(|option| option.starts_with("features "));
    let parts = entry.messages(message::FIELD).collect::<Result<Vec<_>>>()?;
    let extras = [field::EXTENDEE, field::DEFAULT, field::ONEOF, field::PROTO3_OPTIONAL];
    for (part, (name, number)) in parts.iter().zip([("key", 1), ("value", 2)]) {
        let options = standard_options(part, field::OPTIONS, Target::Field)?;
        if name_of(part)? != name
            || part.integer(field::NUMBER) != Some(number)
            || part.integer(field::LABEL).is_some_and(|it| it != label::OPTIONAL)
            || extras.iter().any(|&extra| part.has(extra))
            || !options.is_empty() && options != features
        {
            return Ok(false);
        }
    }
    let mut others = (message::MESSAGE..=message::VISIBILITY).filter(|&field| field != message::OPTIONS);
    Ok(parts.len() == 2
        && !others.any(|field| entry.has(field))
        && standard_options(entry, message::OPTIONS, Target::Message)?.len() == 1
        && name_of(entry)? == names::map_entry(name_of(map)?)
        && map.integer(field::LABEL) == Some(label::REPEATED)
        && map.integer(field::TYPE).is_none_or(|it| it == ty::MESSAGE)
        && !map.has(field::ONEOF))
}

fn default_value(it: &Record, default: &[u8]) -> String {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_+-.".contains(byte);
    match it.integer(field::TYPE) {
        Some(ty::STRING) => quoted(default),
        Some(ty::BYTES) => format!("\"{}\"", with_own_escapes(default)),
        _ if default.iter().all(is_plain) => escaped(default),
        // Anything else is quoted, so that the compiler refuses it and says what the field takes.
        _ => quoted(default),
    }
}

/// Spells the default of a `bytes` field, which a descriptor holds escaped, though perhaps not fully.
fn with_own_escapes(default: &[u8]) -> String {
    let (mut text, mut rest) = (String::new(), default);
    while let Some((&byte, after)) = rest.split_first() {
        rest = match (byte, after) {
            (b'\\', &[next, ref after @ ..]) if next.is_ascii_graphic() => {
                text.extend(['\\', next.into()]);
                after
            }
            // A stray backslash stays an invalid escape, and the space keeps it from escaping the closing
            // quote.
            (b'\\', _) => {
                text.push_str("\\ ");
                after
            }
            _ => {
                text.push_str(&escaped(&[byte]));
                after
            }
        };
    }
    text
}
