//! The descriptions by which the runtime reads and writes JSON. `packages/node/src/json/shapes.ts` defines them.

use triwire_schema::mapping::{Bare, Count, Field, Form, Kind, Message, Presence, Style, WellKnown};

use super::objects::is_filled;
use super::spelling::{property, quoted, scalar_name};
use super::{Generator, has_codecs};
use crate::code::{Code, put};

impl Generator<'_> {
    /// The default style of a type. `JSON.parse` cannot read flatc's dialect, so a `.fbs` gets `plain`.
    pub(super) fn json_style(&self, ty: usize) -> &'static str {
        if self.mapping.messages[ty].own_style == Style::Proto { "proto" } else { "plain" }
    }

    pub(super) fn enum_shape(&self, code: &mut Code, index: usize) {
        let (declared, id) = (&self.mapping.enums[index], &self.names.enums[index]);
        let (name, integer) = (&declared.full_name, scalar_name(declared.scalar));
        let traits = [
            ("closed", declared.closed),
            ("flags", declared.bit_flags),
            ("unnamed", !declared.named_in_proto),
            ("isNull", declared.is_null),
        ];
        let traits: String = traits.iter().filter(|it| it.1).map(|it| format!(", {}: true", it.0)).collect();
        put!(code, "const shape${id} = {{ name: {name:?}, values: {id}, integer: {integer:?}{traits} }};");
    }

    pub(super) fn shape(&self, code: &mut Code, ty: usize) {
        let (message, id) = (&self.mapping.messages[ty], self.id(ty));
        if message.form == Form::MapEntry {
            return;
        }
        put!(
            code,
            "\nconst shape${id} = {{\nname: {:?},\nmake: new${id},\ncost: {},\nproperties: properties${id},",
            message.full_name,
            self.costs[ty].object
        );
        if self.costs[ty].empties != 0 {
            put!(code, "empties: {},", self.costs[ty].empties);
        }
        if let Some(form) = form(message) {
            put!(code, "form: {form:?},");
        }
        if message.is_exact {
            put!(code, "exact: true,");
        }
        match message.bare {
            Some(Bare::Open) => put!(code, "bare: \"open\","),
            Some(Bare::Collection) => put!(code, "bare: \"collection\","),
            Some(Bare::Choice) => put!(code, "bare: \"choice\","),
            Some(Bare::FlexBuffer) => put!(code, "bare: \"flexBuffer\","),
            None if message.is_union() => put!(code, "tags: tags${id},"),
            None => {}
        }
        put!(code, "fields: () => [");
        for field in &message.fields {
            put!(code, "{{ {} }},", self.field_shape(message, field).join(", "));
        }
        put!(code, "],");
        if message.well_known == Some(WellKnown::Any) {
            put!(code, "types: () => [");
            for (_, names) in
                self.mapping.messages.iter().zip(&self.names.types).filter(|it| has_codecs(it.0))
            {
                put!(code, "[shape${}, {}],", names.value, names.protobuf);
            }
            put!(code, "],");
        }
        put!(code, "}};");
    }

    fn field_shape(&self, message: &Message, field: &Field) -> Vec<String> {
        let (name, json) = (property(field), field.json_name(Style::Proto));
        let mut parts = vec![format!("name: {}", quoted(name))];
        parts.extend((json != name).then(|| format!("json: {}", quoted(json))));
        parts.extend(
            (field.name != name && field.name != json).then(|| format!("alias: {}", quoted(&field.name))),
        );
        match self.mapping.entry(field) {
            Some([key, value]) => {
                parts.push(format!(
                    "type: {}, key: {}",
                    self.json_type(&value.kind),
                    self.json_type(&key.kind)
                ));
            }
            _ => parts.push(format!("type: {}", self.json_type(&field.kind))),
        }
        match field.count {
            Count::Many => parts.push("list: true".into()),
            Count::Exactly(len) => parts.push(format!("list: {len}")),
            Count::One if is_filled(message, field) && field.message().is_none() => {
                parts.push(format!("unset: {}", self.absent_value(field)));
            }
            _ => {}
        }
        let is_exception = (field.is_vector() || field.presence == Presence::Implicit)
            && self.mapping.absence(message, field, Style::Proto).is_none();
        parts.extend(is_exception.then(|| "noDefault: true".into()));
        parts.extend(
            (field.presence == Presence::Required && !message.is_struct()).then(|| "required: true".into()),
        );
        parts.extend(field.oneof.map(|oneof| format!("oneof: {}", quoted(&message.oneofs[oneof].name))));
        parts.extend(
            field.number.filter(|_| message.bare == Some(Bare::Choice)).map(|it| format!("number: {it}")),
        );
        parts
    }

    fn json_type(&self, kind: &Kind) -> String {
        match *kind {
            Kind::Number(number) => match number.enumeration {
                Some(index) => format!("shape${}", self.names.enums[index]),
                None => quoted(scalar_name(number.scalar)),
            },
            Kind::String { .. } => quoted("string"),
            Kind::Bytes(_) => quoted("bytes"),
            Kind::Message { index, .. } => format!("shape${}", self.id(index)),
        }
    }
}

fn form(message: &Message) -> Option<&'static str> {
    Some(match message.well_known {
        Some(WellKnown::Any) => "any",
        Some(WellKnown::Duration) => "duration",
        Some(WellKnown::FieldMask) => "fieldMask",
        Some(WellKnown::Timestamp) => "timestamp",
        Some(WellKnown::Value) => "value",
        Some(WellKnown::Transparent) => "transparent",
        None if message.is_struct() => "struct",
        None => return None,
    })
}
