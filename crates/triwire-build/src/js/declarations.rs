//! The TypeScript declarations of a module.

use std::collections::BTreeSet;

use triwire_schema::mapping::{Count, Declared, Field, Form, Kind, Message, Place, Presence, Scalar};

use super::objects::is_filled;
use super::spelling::{UNKNOWN, is_64_bit, is_declared_in_object, label, literal, property};
use super::{Generator, has_codecs};
use crate::code::{Code, put};

/// The three types that stand for a message.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// What a reader gives.
    Value,
    /// What a writer takes.
    Init,
    /// What is read in place.
    Table,
}

impl Generator<'_> {
    pub(super) fn declarations(&self) -> String {
        let mut code = Code::default();
        put!(code, "import type * as tw from \"triwire\";");
        (0..self.mapping.enums.len()).for_each(|index| self.declare_enum(&mut code, index));
        for (ty, message) in self.mapping.messages.iter().enumerate() {
            if message.form == Form::MapEntry {
                continue;
            }
            self.interface(&mut code, ty, Role::Value);
            self.interface(&mut code, ty, Role::Init);
            if !message.is_struct() {
                self.interface(&mut code, ty, Role::Table);
            }
            if has_codecs(message) {
                self.declare_constants(&mut code, ty);
            }
        }
        code.finish()
    }

    fn declare_enum(&self, code: &mut Code, index: usize) {
        let (declared, name) = (&self.mapping.enums[index], &self.names.enums[index]);
        let number = |word| literal(declared.scalar, word);
        code.gap();
        comment(code, &declared.declared, None);
        put!(code, "export declare const {name}: {{");
        for value in &declared.values {
            comment(code, &value.declared, None);
            put!(code, "readonly {}: {};", label(value.name()), number(value.word));
        }
        let numbers: BTreeSet<_> =
            declared.values.iter().map(|value| declared.scalar.integer(value.word)).collect();
        let ty = match declared.closed {
            true => numbers.into_iter().map(|it| number(it as u64)).collect::<Vec<_>>().join(" | "),
            false => scalar_type(declared.scalar).into(),
        };
        put!(code, "}};\nexport type {name} = {ty};");
    }

    fn interface(&self, code: &mut Code, ty: usize, role: Role) {
        let message = &self.mapping.messages[ty];
        code.gap();
        match role {
            Role::Value => comment(code, &message.declared, None),
            Role::Init => put!(code, "/** What can be written as a {{@link {}}}. */", self.id(ty)),
            Role::Table => {
                put!(code, "/** A {{@link {}}} that is read in place in a FlatBuffer. */", self.id(ty))
            }
        }
        put!(code, "export interface {} {{", self.type_name(ty, role));
        for field in &message.fields {
            comment(code, &field.declared, field.oneof.map(|oneof| message.oneofs[oneof].name.as_str()));
            let is_required = field.presence == Presence::Required;
            let (name, ty) = (label(property(field)), self.field_type(field, role));
            let line = match role {
                Role::Init if is_required => format!("readonly {name}: {ty};"),
                // An object that leaves this field out still inherits the method of that name, so the type
                // must allow it.
                Role::Init if is_declared_in_object(&name) => {
                    format!("readonly {name}?: {ty} | null | undefined | Object[{name:?}];")
                }
                Role::Init => format!("readonly {name}?: {ty} | null | undefined;"),
                _ => {
                    let readonly = if role == Role::Table { "readonly " } else { "" };
                    match is_required || is_filled(message, field) {
                        true => format!("{readonly}{name}: {ty};"),
                        false => format!("{readonly}{name}?: {ty} | undefined;"),
                    }
                }
            };
            code.verbatim(&line);
        }
        if role != Role::Table {
            put!(
                code,
                "/** What the input had and the schema lacks. */\n{UNKNOWN}?: {} | undefined;",
                bytes_type(role)
            );
        }
        put!(code, "}}");
    }

    fn declare_constants(&self, code: &mut Code, ty: usize) {
        let (message, names) = (&self.mapping.messages[ty], &self.names.types[ty]);
        let types = format!("{}, {}", names.value, names.init);
        put!(code, "\nexport declare const {}: tw.Codec<{types}>;", names.protobuf);
        put!(code, "export declare const {}: tw.JsonCodec<{types}>;", names.json);
        if message.is_table() {
            put!(
                code,
                "export declare const {}: tw.Codec<{types}>;
                export declare const {1}: {{
                    /** The root of a FlatBuffer, whose bytes it keeps. A field is checked when it is read. */
                    open(input: Uint8Array | globalThis.ArrayBufferLike, limits?: tw.Limits): {1};
                }};",
                names.flatbuffers,
                names.table
            );
        }
        let defaults = self.declared_defaults(ty);
        if !defaults.is_empty() {
            put!(
                code,
                "/** The defaults that the schema declares for fields which are read as `undefined`. */"
            );
            put!(code, "export declare const {}: {{", names.defaults);
            for (field, _) in defaults {
                put!(code, "readonly {}: {};", label(property(field)), self.field_type(field, Role::Value));
            }
            put!(code, "}};");
        }
    }

    fn type_name(&self, ty: usize, role: Role) -> &str {
        let names = &self.names.types[ty];
        match role {
            Role::Init => &names.init,
            Role::Table if !self.mapping.messages[ty].is_struct() => &names.table,
            _ => &names.value,
        }
    }

    fn field_type(&self, field: &Field, role: Role) -> String {
        // The fields of the overflow slot are decoded whole, and not read in place.
        let role = if role == Role::Table && field.place == Place::Overflow { Role::Value } else { role };
        let element = match self.mapping.entry(field) {
            Some([key, value]) if role == Role::Table => {
                let (key, ty) = (self.element_type(&key.kind, role), self.element_type(&value.kind, role));
                let absent = if value.message().is_some() { " | undefined" } else { "" };
                format!("{{ readonly key: {key}; readonly value: {ty}{absent} }}")
            }
            Some([_, value]) => self.element_type(&value.kind, role),
            _ => self.element_type(&field.kind, role),
        };
        match (role, field.count, self.mapping.keyed_element(field)) {
            (_, Count::One, _) => element,
            (Role::Table, _, Some(keyed)) => {
                format!("tw.KeyedVector<{element}, {}>", self.key_type(&self.mapping.messages[keyed]))
            }
            (Role::Table, ..) => format!("tw.Vector<{element}>"),
            (Role::Init, Count::Map, _) => format!("{{ readonly [key: string]: {element} }}"),
            (Role::Value, Count::Map, _) => format!("{{ [key: string]: {element} }}"),
            (Role::Init, ..) => format!("readonly {element}[]"),
            (Role::Value, ..) => format!("{element}[]"),
        }
    }

    /// A key that is a struct or an array is given as the array of its members.
    fn key_type(&self, message: &Message) -> String {
        match message.key.map(|key| &message.fields[key]) {
            Some(key) if key.message().is_none() && !key.is_repeated() => {
                self.element_type(&key.kind, Role::Value)
            }
            _ => "readonly unknown[]".into(),
        }
    }

    fn element_type(&self, kind: &Kind, role: Role) -> String {
        match *kind {
            // A number that is read in place is not tested against its closed enum, so it may be any number.
            Kind::Number(number) => {
                match number
                    .enumeration
                    .filter(|_| role != Role::Table || self.closed_enum_test(kind).is_none())
                {
                    Some(index) => self.names.enums[index].clone(),
                    None => scalar_type(number.scalar).into(),
                }
            }
            Kind::String { .. } => "string".into(),
            Kind::Bytes(_) => bytes_type(role).into(),
            Kind::Message { index, .. } => self.type_name(index, role).into(),
        }
    }
}

/// A reader's arrays are declared as unshared, since a `Blob` and the like refuse one that may be of shared memory.
fn bytes_type(role: Role) -> &'static str {
    if role == Role::Init { "Uint8Array" } else { "Uint8Array<ArrayBuffer>" }
}

fn scalar_type(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "boolean",
        _ if is_64_bit(scalar) => "tw.Int64",
        _ => "number",
    }
}

/// Writes the schema's comment as JSDoc, escaped so that no text ends the comment or is taken for a tag.
fn comment(code: &mut Code, item: &Declared, oneof: Option<&str>) {
    let text = item.docs.replace("*/", "*\\/").replace('@', "\\@");
    let clean = |line: &str| line.strip_prefix(' ').unwrap_or(line).trim_end().replace(char::is_control, " ");
    let mut lines: Vec<_> = text.trim_matches('\n').lines().map(clean).collect();
    lines.extend(oneof.map(|oneof| format!("Of the members of `{oneof}`, at most one is set.")));
    lines.extend(item.deprecated.then(|| "@deprecated".into()));
    match &lines[..] {
        [] => {}
        [only] => code.verbatim(&format!("/** {only} */")),
        _ => {
            code.verbatim("/**");
            lines.iter().for_each(|line| code.verbatim(format!(" * {line}").trim_end()));
            code.verbatim(" */");
        }
    }
}
