//! The marks by which a schema describes JSON that its language cannot. Only the `plain` style heeds them.

use super::{Content, Form, Kind, Message, Presence};
use crate::model::{self, Annotation, Literal};

/// An attribute of a table, or a name that a message reserves. An option would need an extension of
/// `descriptor.proto`, whose number clashes as soon as a program has two such schemas.
pub const BARE: &str = "triwire_bare";
/// An attribute of a table's field, which gives its key.
pub const KEY: &str = "triwire_key";

/// How a message appears as the bare value of one field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bare {
    /// Its one field is a list or a map.
    Collection,
    /// It is one oneof, numbered as in [`triwire::json::choice`]. With no member set, it is `null`.
    Choice,
    /// Its one field is a FlexBuffer.
    FlexBuffer,
}

/// The mark counts only on a message that has the fields for one of the forms.
pub fn bare(declared: &model::Message, message: &Message, first_union: usize) -> Option<Bare> {
    let is_marked =
        declared.reserved.names.iter().any(|name| name == BARE) || attribute(&declared.item, BARE).is_some();
    let is_member = |field: &super::Field| {
        field.oneof == Some(0) && field.number.is_some_and(|number| number <= triwire::json::choice::OBJECT)
    };
    match &message.fields[..] {
        _ if !is_marked || message.form != Form::Table || message.well_known.is_some() => None,
        [only]
            if only.presence == Presence::Required || only.message().is_some_and(|ty| ty >= first_union) =>
        {
            None
        }
        [only] if only.is_vector() => Some(Bare::Collection),
        [only] if only.kind == Kind::Bytes(Content::FlexBuffer) => Some(Bare::FlexBuffer),
        members @ [_, ..] if members.iter().all(is_member) => Some(Bare::Choice),
        _ => None,
    }
}

pub fn key(declared: &model::Field) -> Option<String> {
    match &attribute(&declared.item, KEY)?.value {
        Some(Literal::Text(text)) => String::from_utf8(text.clone()).ok(),
        _ => None,
    }
}

fn attribute<'a>(item: &'a model::Item, name: &str) -> Option<&'a Annotation> {
    item.options.iter().find(|it| matches!(&it.name[..], [part] if part.name == name && !part.is_extension))
}
