//! Writes the equivalent `.proto` of a `.fbs`. What only the `.fbs` can say is said in comments.

mod names;

use std::collections::HashSet;

use triwire::internal::rules::lower_camel;

use self::names::Names;
use super::original::Original;
use super::text::Text;
use super::{comments, literals};
use crate::diagnostic::{Diagnostic, Result};
use crate::mapping::{
    Content, Count, Declared, Definition, Field, Form, IntegerEncoding, Kind, Message, Place, Presence,
    Scalar, Style, protobuf_type,
};

pub fn write(schema: &Original) -> Result<String> {
    let definitions = schema.definitions();
    let names = &Names::new(schema.mapping, &definitions);
    let mut text = Text::default();
    text.line(format!("// The Protobuf of {}, as triwire reads and writes it.", schema.input_names()));
    text.paragraph();
    text.line(r#"syntax = "proto2";"#);
    if !names.package.is_empty() {
        text.paragraph();
        text.line(format!("package {};", names.package));
    }
    let mut writer = Writer { schema, names, text };
    for definition in definitions {
        writer.text.paragraph();
        writer.comment("", schema.mapping.declared(definition));
        match definition {
            Definition::Enum(index) => writer.enumeration(index),
            Definition::Message(index) => writer.message(index)?,
            Definition::Service(index) => writer.service(index),
        }
    }
    Ok(writer.text.finish())
}

struct Writer<'a> {
    schema: &'a Original<'a>,
    names: &'a Names,
    text: Text,
}

impl<'a> Writer<'a> {
    fn comment(&mut self, indent: &str, item: &Declared) {
        self.text.comment(&format!("{indent}//"), &self.schema.comment(item));
    }

    fn open(&mut self, definition: Definition, keyword: &str) {
        let (mapping, name) = (self.schema.mapping, self.names.of(definition));
        let is_renamed = mapping.split_name(definition) != (&self.names.home, name);
        let note = is_renamed.then(|| format!("{} in the .fbs", mapping.full_name(definition)));
        self.text.noted(format!("{keyword} {name} {{"), note.as_slice());
        if mapping.declared(definition).deprecated {
            self.text.line("  option deprecated = true;");
        }
    }

    /// An enum becomes a comment, because a Protobuf enum has only 32 bits, and in proto2 drops undeclared numbers.
    fn enumeration(&mut self, index: usize) {
        let declared = &self.schema.mapping.enums[index];
        let kind = if declared.bit_flags { "bit flags" } else { "enum" };
        let (name, ty) = (self.enum_name(index), scalar_type(declared.scalar));
        self.text.line(format!("// The {kind} {name}, sent as {ty}:"));
        for value in &declared.values {
            self.text.comment("//   //", &self.schema.comment(&value.declared));
            self.text.line(format!("//   {} = {}", value.name(), declared.scalar.integer(value.word)));
        }
    }

    fn enum_name(&self, index: usize) -> &'a str {
        match self.schema.mapping.split_name(Definition::Enum(index)) {
            (namespace, name) if namespace == self.names.home => name,
            _ => &self.schema.mapping.enums[index].full_name,
        }
    }

    fn message(&mut self, index: usize) -> Result<()> {
        let message = &self.schema.mapping.messages[index];
        let (names, oneof) = names::fields(message);
        let is_union = message.is_union() && !message.fields.is_empty();
        self.open(Definition::Message(index), "message");
        if is_union {
            self.text.line(format!("  oneof {oneof} {{"));
        }
        let indent = if is_union { "    " } else { "  " };
        for (position, field) in message.fields.iter().enumerate() {
            let number = field.number.ok_or_else(|| self.without_number(message, position))?;
            let (ty, name) = (self.labelled_type(field), &names[position]);
            let line = format!("{indent}{ty} {name} = {number}{};", options(name, field));
            let mut notes =
                Vec::from_iter((*name != field.name).then(|| format!("{} in the .fbs", field.name)));
            notes.extend(self.notes(field));
            notes.extend((message.key == Some(position)).then(|| "key".into()));
            self.comment(indent, &field.declared);
            self.text.noted(line, &notes);
        }
        if is_union {
            self.text.line("  }");
        }
        self.text.close();
        Ok(())
    }

    fn labelled_type(&self, field: &Field) -> String {
        let label = match field.presence {
            _ if field.oneof.is_some() => "",
            _ if field.is_repeated() => "repeated ",
            Presence::Required => "required ",
            Presence::Explicit | Presence::Implicit => "optional ",
        };
        let ty = match field.kind {
            Kind::Number(number) => scalar_type(number.scalar).into(),
            Kind::String { .. } => "string".into(),
            Kind::Bytes(_) => "bytes".into(),
            Kind::Message { index, .. } => self.names.spell(index, |_| false),
        };
        format!("{label}{ty}")
    }

    fn notes(&self, field: &Field) -> impl Iterator<Item = String> + use<> {
        let content = match field.kind {
            Kind::Number(number) => match number.enumeration {
                Some(index) => {
                    let default =
                        self.schema.value_name(index, number.default).filter(|_| number.default != 0);
                    let default = default.map_or(String::new(), |name| format!(", default {name}"));
                    Some(format!("{}{default}", self.enum_name(index)))
                }
                None if number.scalar.size() < 4 => {
                    number.scalar.range().map(|range| format!("{} to {}", range.start(), range.end()))
                }
                None => None,
            },
            Kind::Bytes(Content::Nested(root)) => {
                Some(format!("a FlatBuffer of {}", self.schema.mapping.messages[root].full_name))
            }
            Kind::Bytes(Content::FlexBuffer) => Some("a FlexBuffer".into()),
            Kind::Bytes(Content::Signed) => Some("signed".into()),
            _ => None,
        };
        let length = if let Count::Exactly(length) = field.count { Some(length) } else { None };
        content.into_iter().chain(length.map(|length| format!("exactly {length}")))
    }

    fn without_number(&self, message: &Message, position: usize) -> Diagnostic {
        let field = &message.fields[position];
        let (place, id, number) = match (field.place, message.form) {
            (Place::Tag(word), Form::Union { tag }) => ("tag", tag.integer(word), tag.integer(word)),
            (Place::Slot(slot), _) => ("slot", slot.into(), i128::from(slot) + 1),
            _ => ("slot", position as i128, position as i128 + 1),
        };
        let error = Diagnostic::unplaced(format!(
            "`{}.{}` has the {place} {id}, and Protobuf has no field number {number}",
            message.full_name, field.name
        ));
        let error = error.help("field numbers run from 1 to 536870911, except for 19000 to 19999");
        match comments::around(&field.declared, self.schema.sources) {
            Some(_) => error.or_at(field.declared.span),
            None => error,
        }
    }

    fn service(&mut self, index: usize) {
        let methods = &self.schema.mapping.services[index].methods;
        let own_names: HashSet<_> = methods.iter().map(|method| &*method.declared.name).collect();
        self.open(Definition::Service(index), "service");
        for method in methods {
            let sides = [(method.client_streams, method.request), (method.server_streams, method.response)];
            let [request, response] = sides.map(|(streams, ty)| {
                let ty = self.names.spell(ty, |name| own_names.contains(name));
                if streams { format!("stream {ty}") } else { ty }
            });
            let end = if method.declared.deprecated { " { option deprecated = true; }" } else { ";" };
            self.comment("  ", &method.declared);
            self.text.line(format!("  rpc {}({request}) returns ({response}){end}", method.declared.name));
        }
        self.text.close();
    }
}

fn scalar_type(scalar: Scalar) -> &'static str {
    protobuf_type(scalar, IntegerEncoding::Varint)
}

/// The options of a field that is called `name`, in brackets and after a space.
fn options(name: &str, field: &Field) -> String {
    let default = match (&field.kind, field.default_text()) {
        (Kind::Number(number), _) if number.default != 0 => {
            Some(literals::number(number.scalar, number.default))
        }
        (_, text) if !text.is_empty() => Some(literals::string(text)),
        _ => None,
    };
    let json_name = field.json_name(Style::Proto);
    let options = [
        default.map(|default| format!("default = {default}")),
        field.packed.then(|| "packed = true".into()),
        (json_name != lower_camel(name)).then(|| format!(r#"json_name = "{json_name}""#)),
        field.declared.deprecated.then(|| "deprecated = true".into()),
    ];
    let options: Vec<_> = options.into_iter().flatten().collect();
    if options.is_empty() { String::new() } else { format!(" [{}]", options.join(", ")) }
}
