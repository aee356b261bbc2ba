//! The constants that describe a type and its fields to the runtime.

use std::fmt::Write;

use triwire_schema::mapping::{Count, Form, Hash, Kind, Offset, Place, Presence, Style};

use super::catalog::RustType;
use super::message::{RustField, RustMessage};
use super::tuning::{self, Weight};
use super::types::{Flavour, Spelling, word};
use crate::code::{Code, put};

pub fn write(code: &mut Code, spelling: Spelling, message: &RustMessage) {
    if !message.fields.is_empty() {
        put!(code, "static SHARED: [tw::Field; {}] = [", message.fields.len());
        for field in &message.fields {
            code.verbatim(&(describe(spelling, message, field) + ","));
        }
        code.lines("];\nconst FIELDS: &[tw::Field] = &tw::Field::copies(&SHARED);");
    }
    let fields = if message.fields.is_empty() { "&[]" } else { "&SHARED" };
    let mapped = message.mapped;
    let form = match (mapped.form, mapped.well_known) {
        (Form::Struct { .. }, _) => Some("Struct".into()),
        (Form::Union { tag }, _) => Some(format!("Union(tw::Scalar::{tag:?})")),
        (Form::MessageSet, _) => Some("MessageSet".into()),
        (_, Some(form)) => Some(format!("{form:?}")),
        (_, None) => mapped.bare.map(|form| format!("Bare(tw::Bare::{form:?})")),
    };
    let weight = spelling.generator.tuning.weights[message.index];
    let marks = [
        form.map(|form| format!(".form(tw::Form::{form})")),
        (mapped.own_style == Style::Flatc).then(|| ".flatc()".into()),
        (mapped.own_style == Style::Plain).then(|| ".plain()".into()),
        spelling.generator.tuning.is_rare[message.index].then(|| ".rare()".into()),
        (weight == Weight::Heavy).then(|| ".heavy()".into()),
        (weight == Weight::WithinHeavy).then(|| ".within_heavy()".into()),
        tuning::is_fixed(mapped).then(|| ".fixed()".into()),
        tuning::is_flat(mapped).then(|| ".flat()".into()),
        spelling.generator.graph.has_shared(message.index).then(|| ".shares_strings()".into()),
        mapped.is_exact.then(|| ".exact()".into()),
        mapped
            .identifier
            .filter(|_| message.is_table())
            .map(|bytes| format!(".identifier(*b\"{}\")", bytes.escape_ascii())),
    ];
    let marks: String = marks.into_iter().flatten().collect();
    put!(code, "static SHARED_TYPE: tw::Type = tw::Type::new({:?}, {fields}){marks};", mapped.full_name);
    code.lines("const TYPE: &tw::Type = &SHARED_TYPE.copy();\n");
}

fn describe(spelling: Spelling, message: &RustMessage, field: &RustField) -> String {
    let (generator, mapped, number) = (spelling.generator, field.mapped, field.mapped.number.unwrap_or(0));
    let mut text = format!("tw::Field::new({}, {:?}, {number})", field.index, mapped.name);
    let mut mark = |applies: bool, mark: std::fmt::Arguments| {
        if applies {
            write!(text, ".{mark}").expect("a string takes any text");
        }
    };
    match (mapped.place, message.mapped.form) {
        (Place::Slot(slot), _) => mark(u32::from(slot) + 1 != number, format_args!("slot({slot})")),
        (Place::Overflow, _) => mark(true, format_args!("overflow()")),
        (Place::Tag(tag), Form::Union { tag: scalar }) => {
            mark(true, format_args!("tag({})", word(scalar, tag)))
        }
        _ => {}
    }
    mark(mapped.presence == Presence::Required, format_args!("required()"));
    mark(mapped.count == Count::Many, format_args!("repeated()"));
    mark(mapped.count == Count::Map, format_args!("map()"));
    mark(mapped.packed, format_args!("packed()"));
    mark(matches!(mapped.kind, Kind::Message { group: true, .. }), format_args!("group()"));
    mark(message.mapped.key == Some(field.index), format_args!("key()"));
    mark(mapped.is_shared, format_args!("shared_string()"));
    mark(mapped.vector_align > 4, format_args!("align({})", mapped.vector_align));
    mark(mapped.offset == Offset::Wide, format_args!("offset64()"));
    mark(mapped.offset == Offset::WideWithLength, format_args!("vector64()"));
    if let Some(oneof) = mapped.oneof {
        mark(true, format_args!("oneof({})", message.fields.len() + oneof));
    }
    if let Kind::Number(number) = mapped.kind {
        mark(
            number.default != 0 && !mapped.is_repeated(),
            format_args!("default({})", word(number.scalar, number.default)),
        );
        mark(number.hash == Some(Hash::Fnv1), format_args!("fnv1()"));
        mark(number.hash == Some(Hash::Fnv1a), format_args!("fnv1a()"));
    }
    if let Some(child) = generator.mapping.entry(mapped).map_or(mapped, |[_, value]| value).message() {
        let is_looked_into = generator.graph.has_required(child) || generator.mapping.is_union(mapped);
        mark(
            is_looked_into,
            format_args!("of::<{}>()", spelling.ty(RustType::Message(child), Flavour::Owned)),
        );
        if let Some(Kind::Number(key)) = generator.mapping.entry(mapped).map(|[key, _]| &key.kind) {
            let (scalar, encoding) = (key.scalar, key.encoding);
            mark(
                is_looked_into,
                format_args!("number_keys(tw::Scalar::{scalar:?}, tw::IntegerEncoding::{encoding:?})"),
            );
        }
    }
    let keys = [Style::Proto, Style::Flatc, Style::Plain].map(|style| mapped.json_name(style));
    let (name, room) = (mapped.name.as_str(), &mut [0; _]);
    // serde takes each key as a string, which is best made now.
    let is_camel = !generator.config.serde
        && triwire::internal::camel_key(name, room).is_some_and(|camel| keys == [camel, name, name]);
    if keys != [name; 3] {
        mark(is_camel, format_args!("camel()"));
        mark(!is_camel, format_args!("json(&{keys:?})"));
    }
    text
}
