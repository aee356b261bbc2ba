//! Writes the inferred types as a `.proto` or a `.fbs`.

use std::collections::HashSet;

use super::draft::{Count, Field, Message, Scalar, Type};
use super::{Language, names};
use crate::export::text::Text;
use crate::mapping::marks::{BARE, KEY};
use crate::mapping::{Bare, lower_camel};

pub fn schema(messages: &[Message], language: Language) -> String {
    let mut body = Text::default();
    let mut has_keys = false;
    for message in messages {
        body.paragraph();
        let names = names::of_fields(&message.fields, language);
        has_keys |= message.fields.iter().zip(&names).any(|(field, name)| field.key != *name);
        match language {
            Language::Proto => proto_message(&mut body, messages, message, &names),
            Language::Fbs => table(&mut body, messages, message, &names),
        }
    }
    let mut head = Text::default();
    head.line("// Inferred by triwire. The JSON that it describes is in the `plain` style.");
    let has_bare = messages.iter().any(|message| message.bare.is_some());
    let has_value = messages.iter().flat_map(|message| &message.fields).any(|field| field.ty == Type::Value);
    let paragraphs = match language {
        Language::Proto => [
            Some(r#"syntax = "proto3";"#.to_owned()),
            has_value.then(|| r#"import "google/protobuf/struct.proto";"#.into()),
        ],
        Language::Fbs => {
            body.paragraph();
            body.line(format!("root_type {};", names::ROOT));
            [(has_bare, BARE), (has_keys, KEY)]
                .map(|(is_used, name)| is_used.then(|| format!(r#"attribute "{name}";"#)))
        }
    };
    for line in paragraphs.into_iter().flatten() {
        head.paragraph();
        head.line(line);
    }
    head.finish() + &body.finish()
}

fn proto_message(text: &mut Text, messages: &[Message], message: &Message, names: &[String]) {
    text.comment("//", explanation(message));
    text.line(format!("message {} {{", message.name));
    if message.bare.is_some() {
        text.line(format!(r#"  reserved "{BARE}";"#));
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
            Type::Value | Type::FlexBuffer => "google.protobuf.Value".into(),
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

fn table(text: &mut Text, messages: &[Message], message: &Message, names: &[String]) {
    text.comment("///", explanation(message));
    let mark = if message.bare.is_some() { format!(" ({BARE})") } else { String::new() };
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
        Type::Scalar(Scalar::String) => "string",
        Type::Message(index) => &messages[index].name,
        Type::Value | Type::FlexBuffer => "[ubyte] (flexbuffer)",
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
        None => "",
        Some(Bare::Collection) if message.fields[0].count == Count::List => "In JSON, a bare array.",
        Some(Bare::Collection) => "In JSON, a bare object of the entries.",
        Some(Bare::Choice) => "In JSON, the bare value of the member that is set, or null.",
        Some(Bare::FlexBuffer) => "In JSON, any bare value.",
    }
}

/// No key of a field has a control character.
fn quoted(key: &str) -> String {
    format!("\"{}\"", key.replace('\\', r"\\").replace('"', "\\\""))
}
