//! Writes the equivalent `.proto` of a `.fbs`. What only the `.fbs` can say is said in comments.

mod names;

use std::collections::HashSet;

use self::names::Names;
use super::schema::{Definition, Member, Schema};
use super::text::Text;
use super::{comments, literals};
use crate::diagnostic::{Diagnostic, Result};
use crate::mapping::{Content, Count, Field, Form, Kind, Message, Presence, Scalar, Style, lower_camel};
use crate::model::{Constant, Item};

pub fn write(schema: &Schema) -> Result<String> {
    let mut definitions: Vec<_> = schema.definitions().collect();
    definitions.sort_by_key(|&definition| schema.position(definition));
    let names = &Names::new(schema, &definitions);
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
        writer.comment("", schema.declaration(definition).0);
        match definition {
            Definition::Enum(index) => writer.enumeration(index),
            Definition::Message(index) => writer.message(index)?,
            Definition::Service(index) => writer.service(index),
        }
    }
    Ok(writer.text.finish())
}

struct Writer<'a> {
    schema: &'a Schema<'a>,
    names: &'a Names,
    text: Text,
}

impl<'a> Writer<'a> {
    fn comment(&mut self, indent: &str, item: &Item) {
        self.text.comment(&format!("{indent}//"), &self.schema.comment(item));
    }

    fn open(&mut self, definition: Definition, keyword: &str) {
        let ((item, scope), name) = (self.schema.declaration(definition), self.names.of(definition));
        let is_renamed = names::split(self.schema, definition) != (&self.names.home, name);
        let note = is_renamed.then(|| format!("{} in the .fbs", scope.full_name));
        self.text.noted(format!("{keyword} {name} {{"), note.as_slice());
        if item.deprecated {
            self.text.line("  option deprecated = true;");
        }
    }

    /// A comment: a Protobuf enum has only 32 bits, and in proto2 it drops undeclared numbers.
    fn enumeration(&mut self, index: usize) {
        let declared = &self.schema.model.enums[index];
        let kind = if declared.bit_flags { "bit flags" } else { "enum" };
        let (name, ty) = (self.enum_name(index), scalar_type(declared.underlying));
        self.text.line(format!("// The {kind} {name}, sent as {ty}:"));
        for value in &declared.values {
            self.text.comment("//   //", &self.schema.comment(&value.item));
            self.text.line(format!("//   {} = {}", value.item.name, value.number));
        }
    }

    fn enum_name(&self, index: usize) -> &'a str {
        match names::split(self.schema, Definition::Enum(index)) {
            (namespace, name) if namespace == self.names.home => name,
            _ => &self.schema.mapping.enums[index].full_name,
        }
    }

    fn message(&mut self, index: usize) -> Result<()> {
        let (message, members) = (&self.schema.mapping.messages[index], &self.schema.members[index]);
        let (names, oneof) = names::fields(message);
        let is_union = matches!(message.form, Form::Union { .. }) && !message.fields.is_empty();
        self.open(Definition::Message(index), "message");
        if is_union {
            self.text.line(format!("  oneof {oneof} {{"));
        }
        let indent = if is_union { "    " } else { "  " };
        for (position, (field, member)) in message.fields.iter().zip(members).enumerate() {
            let number = field.number.ok_or_else(|| self.without_number(message, member))?;
            let (ty, name) = (self.labelled_type(field), &names[position]);
            let line = format!("{indent}{ty} {name} = {number}{};", options(name, field, member));
            let mut notes =
                Vec::from_iter((*name != field.name).then(|| format!("{} in the .fbs", field.name)));
            notes.extend(self.notes(field));
            notes.extend((message.key == Some(position)).then(|| "key".into()));
            self.comment(indent, member.item);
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

    fn without_number(&self, message: &Message, member: &Member) -> Diagnostic {
        let (place, number) = match message.form {
            Form::Union { .. } => ("tag", member.id),
            _ => ("slot", member.id + 1),
        };
        let error = Diagnostic::unplaced(format!(
            "`{}.{}` has the {place} {}, and Protobuf has no field number {number}",
            message.full_name, member.item.name, member.id
        ));
        let error = error.help("field numbers run from 1 to 536870911, except for 19000 to 19999");
        match comments::around(member.item, &self.schema.model.sources) {
            Some(_) => error.or_at(member.item.span),
            None => error,
        }
    }

    fn service(&mut self, index: usize) {
        let methods = &self.schema.model.services[index].methods;
        let own_names: HashSet<_> = methods.iter().map(|method| &*method.item.name).collect();
        self.open(Definition::Service(index), "service");
        for method in methods {
            let ends = [(method.client_streams, method.request), (method.server_streams, method.response)];
            let [request, response] = ends.map(|(streams, ty)| {
                let ty = self.names.spell(ty.0, |name| own_names.contains(name));
                if streams { format!("stream {ty}") } else { ty }
            });
            let end = if method.item.deprecated { " { option deprecated = true; }" } else { ";" };
            self.comment("  ", &method.item);
            self.text.line(format!("  rpc {}({request}) returns ({response}){end}", method.item.name));
        }
        self.text.close();
    }
}

fn scalar_type(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "bool",
        Scalar::I8 | Scalar::I16 | Scalar::I32 => "int32",
        Scalar::U8 | Scalar::U16 | Scalar::U32 => "uint32",
        Scalar::I64 => "int64",
        Scalar::U64 => "uint64",
        Scalar::F32 => "float",
        Scalar::F64 => "double",
    }
}

/// Those of a field that is called `name`, with a space and brackets.
fn options(name: &str, field: &Field, member: &Member) -> String {
    let default = match (&field.kind, member.default) {
        (Kind::Number(number), _) if number.default != 0 => {
            Some(literals::number(number.scalar, number.default))
        }
        (_, Some(Constant::Text(text))) if !text.is_empty() => Some(literals::string(text)),
        _ => None,
    };
    let json_name = field.json_name(Style::Proto);
    let options = [
        default.map(|default| format!("default = {default}")),
        field.packed.then(|| "packed = true".into()),
        (json_name != lower_camel(name)).then(|| format!(r#"json_name = "{json_name}""#)),
        member.item.deprecated.then(|| "deprecated = true".into()),
    ];
    let options: Vec<_> = options.into_iter().flatten().collect();
    if options.is_empty() { String::new() } else { format!(" [{}]", options.join(", ")) }
}
