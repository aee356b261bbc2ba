//! Writes the inferred types as a `.proto` or a `.fbs`.

use std::collections::{BTreeSet, HashSet};

use triwire::internal::rules::lower_camel;

use super::draft::{Count, Field, Message, Scalar, Type};
use super::{Language, Rounding, names};
use crate::export::text::Text;
use crate::mapping::Bare;
use crate::mapping::marks::{BARE, EXACT, KEY, PLAIN};

/// The first message is the root.
pub fn schema(messages: &[Message], language: Language, rounding: Rounding) -> String {
    let (mut body, mut attributes) = (Text::default(), BTreeSet::new());
    for (index, message) in messages.iter().enumerate() {
        body.paragraph();
        let names = names::of_fields(message, language);
        let is_bare = message.bare.is_some_and(|form| form != Bare::Open);
        let marks =
            [(PLAIN, index == 0), (EXACT, index == 0 && rounding == Rounding::Refused), (BARE, is_bare)];
        let marks: Vec<_> = marks.into_iter().filter_map(|(mark, applies)| applies.then_some(mark)).collect();
        let has_keys = message.fields.iter().zip(&names).any(|(field, name)| field.key != *name);
        attributes.extend(marks.iter().copied().chain(has_keys.then_some(KEY)));
        match language {
            Language::Proto => proto_message(&mut body, messages, message, &names, &marks),
            Language::Fbs => table(&mut body, messages, message, &names, &marks),
        }
    }
    let mut head = Text::default();
    head.line("// Inferred by triwire. The marks that start with `triwire_` say how its JSON looks.");
    head.paragraph();
    match language {
        Language::Proto => {
            head.line(r#"syntax = "proto3";"#);
            if messages.iter().flat_map(|message| &message.fields).any(|field| field.ty == Type::Timestamp) {
                head.paragraph();
                head.line(r#"import "google/protobuf/timestamp.proto";"#);
            }
        }
        Language::Fbs => {
            attributes.iter().for_each(|name| head.line(format!(r#"attribute "{name}";"#)));
            body.paragraph();
            body.line(format!("root_type {};", names::ROOT));
        }
    }
    head.finish() + &body.finish()
}

fn proto_message(text: &mut Text, messages: &[Message], message: &Message, names: &[String], marks: &[&str]) {
    text.comment("//", explanation(message));
    text.line(format!("message {} {{", message.name));
    if !marks.is_empty() {
        text.line(format!(r#"  reserved "{}";"#, marks.join(r#"", ""#)));
    }
    let is_choice = message.bare == Some(Bare::Choice);
    if is_choice {
        text.line("  oneof kind {");
    }
    let keys: HashSet<_> = message.fields.iter().map(|field| &field.key).collect();
    for (field, name) in message.fields.iter().zip(names) {
        let ty = match field.ty {
            Type::Scalar(scalar) => format!("{scalar:?}").to_lowercase(),
            Type::Message(index) => messages[index].name.clone(),
            Type::FlexBuffer => "bytes".into(),
            Type::Timestamp => "google.protobuf.Timestamp".into(),
        };
        let ty = match (field.count, field.ty) {
            (Count::List, _) => format!("repeated {ty}"),
            (Count::Map { has_integer_keys: true }, _) => format!("map<int64, {ty}>"),
            (Count::Map { .. }, _) => format!("map<string, {ty}>"),
            _ if is_choice => format!("  {ty}"),
            // Otherwise a zero would not come back.
            (_, Type::Scalar(_)) => format!("optional {ty}"),
            _ => ty,
        };
        // protoc would give `a_b` the JSON name `aB`, which may be another's key.
        let default = lower_camel(name);
        let needs_key = field.key != *name || default != *name && keys.contains(&default);
        let option = if needs_key { format!(" [json_name = {}]", quoted(&field.key)) } else { String::new() };
        text.comment("  //", &field.docs);
        text.line(format!("  {ty} {name} = {}{option};", field.number));
    }
    if is_choice {
        text.line("  }");
    }
    text.close();
}

fn table(text: &mut Text, messages: &[Message], message: &Message, names: &[String], marks: &[&str]) {
    text.comment("///", explanation(message));
    let mark = if marks.is_empty() { String::new() } else { format!(" ({})", marks.join(", ")) };
    text.line(format!("table {}{mark} {{", message.name));
    for (field, name) in message.fields.iter().zip(names) {
        let key =
            if field.key != *name { format!(" ({KEY}: {})", quoted(&field.key)) } else { String::new() };
        text.comment("  ///", &field.docs);
        text.line(format!("  {name}:{}{key};", fbs_type(messages, field)));
    }
    text.close();
}

fn fbs_type(messages: &[Message], field: &Field) -> String {
    let name = match field.ty {
        Type::Scalar(Scalar::Bool) => "bool",
        Type::Scalar(Scalar::Int32 | Scalar::Sint32) => "int",
        Type::Scalar(Scalar::Int64 | Scalar::Sint64) => "long",
        Type::Scalar(Scalar::Uint64) => "ulong",
        Type::Scalar(Scalar::Double) => "double",
        Type::Scalar(Scalar::String) | Type::Timestamp => "string",
        Type::Message(index) => &messages[index].name,
        Type::FlexBuffer => "[ubyte] (flexbuffer)",
    };
    match (field.count, field.ty) {
        (Count::List, _) => format!("[{name}]"),
        // Otherwise a zero would not come back.
        (_, Type::Scalar(scalar)) if scalar != Scalar::String => format!("{name} = null"),
        _ => name.into(),
    }
}

fn explanation(message: &Message) -> &'static str {
    match message.bare {
        None | Some(Bare::Open) => "",
        Some(Bare::Collection) if message.fields[0].count == Count::List => "In JSON, a bare array.",
        Some(Bare::Collection) => "In JSON, a bare object of the entries.",
        Some(Bare::Choice) => "In JSON, the bare value of the member that is set, or null.",
        Some(Bare::FlexBuffer) => "In JSON, any bare value.",
    }
}

/// Quotes a key. Control characters need no escapes, since a key that has one never becomes a field.
fn quoted(key: &str) -> String {
    format!("\"{}\"", key.replace('\\', r"\\").replace('"', "\\\""))
}
