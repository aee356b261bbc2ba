//! The marks by which a schema describes JSON that its language cannot. Only the `plain` style heeds them.

use std::collections::HashSet;

use triwire::internal::rules::json::open::OTHERS;

use super::{Bare, Content, Count, Field, Form, Kind, Message, Presence};
use crate::model::{self, Annotation, FileId, Literal, Model};

/// Marks a message as bare. It is an attribute in a `.fbs`, and a reserved name in a `.proto`. An option
/// would need an extension of `descriptor.proto`, whose number would clash in a program with two such
/// schemas.
pub const BARE: &str = "triwire_bare";
/// As [`BARE`], on any message of a file whose types have `plain` for their own style.
pub const PLAIN: &str = "triwire_plain";
/// As [`PLAIN`], for a file whose types refuse a number that a double would round.
pub const EXACT: &str = "triwire_exact";
/// An attribute of a table's field, which gives its key.
pub const KEY: &str = "triwire_key";

pub fn files_with(model: &Model, mark: &str) -> HashSet<FileId> {
    model.messages.iter().filter(|it| has(it, mark)).map(|it| it.scope.file).collect()
}

/// The mark counts only on a message that has the fields for one of the forms.
pub fn bare(declared: &model::Message, message: &Message, first_union: usize) -> Option<Bare> {
    let is_member = |field: &Field| {
        field.oneof == Some(0)
            && field.number.is_some_and(|number| number <= triwire::internal::rules::json::choice::OBJECT)
    };
    match &message.fields[..] {
        _ if !has(declared, BARE) || message.form != Form::Table || message.well_known.is_some() => None,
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

/// The name [`OTHERS`] counts only on a map with string keys, or on a bare FlexBuffer.
pub fn find_open(messages: &mut [Message]) {
    for index in 0..messages.len() {
        let holds_members = |field: &Field| match (field.count, field.message().map(|ty| &messages[ty])) {
            (Count::Map, Some(entry)) => matches!(entry.fields[0].kind, Kind::String { .. }),
            (Count::One, Some(table)) => table.bare == Some(Bare::FlexBuffer) && field.oneof.is_none(),
            _ => false,
        };
        let Message { form, bare, fields, .. } = &messages[index];
        let is_others =
            |field: &Field| field.name == OTHERS && field.json_name(super::Style::Plain) == OTHERS;
        if *form == Form::Table
            && bare.is_none()
            && fields.iter().any(|it| is_others(it) && holds_members(it))
        {
            messages[index].bare = Some(Bare::Open);
        }
    }
}

fn has(declared: &model::Message, mark: &str) -> bool {
    declared.reserved.names.iter().any(|name| name == mark) || attribute(&declared.item, mark).is_some()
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
