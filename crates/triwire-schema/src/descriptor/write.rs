//! A model as a descriptor set. Each message's fields are written in the order of their numbers.

use std::collections::HashMap;

use triwire::internal::rules::lower_camel;

use super::{comments, spelling};
use crate::diagnostic::Error;
use crate::model::{Constant, Count, Enum, Extension, Field, File, FileId, ImportKind, Item, MessageId};
use crate::model::{Model, Presence, Reserved, Scalar, Scope, Service, Span, Syntax, Type};
use crate::proto::edition::{E2023, PROTO2, PROTO3};
use crate::proto::numbers::{self, NAME, enumeration, field, file, label, message, method, oneof, range};
use crate::proto::numbers::{service, set, ty, value};
use crate::proto::wire::{Encoder, encode};
use crate::proto::{PRIMITIVES, Target, names};

/// What `protoc --include_imports -o` writes.
pub fn write(model: &Model) -> Result<Vec<u8>, Error> {
    write_files(model, (0..model.files.len()).map(FileId), false)
}

/// As [`write`], with the comments above the declarations.
pub fn write_with_comments(model: &Model) -> Result<Vec<u8>, Error> {
    write_files(model, (0..model.files.len()).map(FileId), true)
}

/// What `protoc -o` writes: the inputs alone, each after those that it imports directly.
pub fn write_inputs(model: &Model) -> Result<Vec<u8>, Error> {
    let (mut waiting, mut order) = (model.input_set(), Vec::new());
    let mut open: Vec<_> = model.inputs.iter().rev().map(|&input| (input, false)).collect();
    while let Some((file, has_imports_done)) = open.pop() {
        if has_imports_done {
            order.push(file);
        } else if waiting.remove(&file) {
            open.push((file, true));
            open.extend(model[file].imports.iter().rev().map(|import| (import.file, false)));
        }
    }
    write_files(model, order.into_iter(), false)
}

fn write_files(
    model: &Model,
    files: impl Iterator<Item = FileId>,
    has_comments: bool,
) -> Result<Vec<u8>, Error> {
    let edition = |file: &File| match file.syntax {
        Syntax::Proto(edition) => Ok(edition),
        Syntax::Fbs => Err(Error::new(format!(
            "a descriptor set describes .proto files, and {} is a FlatBuffers schema: \
             export it with `--lang proto`, then describe that file",
            file.name
        ))),
    };
    let editions = model.files.iter().map(edition).collect::<Result<Vec<_>, _>>()?;
    let contents = contents(model);
    let bytes = encode(|out| {
        for id in files {
            let writer = FileWriter { model, contents: &contents, id, edition: editions[id.0], has_comments };
            out.message(set::FILE, |out| writer.file(out));
        }
    });
    bytes.map_err(|diagnostic| diagnostic.render(&model.sources))
}

/// What is declared directly in a file or a message.
#[derive(Default)]
pub(super) struct Content<'a> {
    pub messages: Vec<MessageId>,
    pub enums: Vec<&'a Enum>,
    pub extensions: Vec<&'a Extension>,
    pub services: Vec<&'a Service>,
}

pub(super) type Contents<'a> = HashMap<(FileId, Option<MessageId>), Content<'a>>;

fn contents(model: &Model) -> Contents<'_> {
    let mut contents = Contents::new();
    let place = |scope: &Scope| (scope.file, scope.parent);
    contents.extend((0..model.files.len()).map(|file| ((FileId(file), None), Content::default())));
    for (index, it) in model.messages.iter().enumerate() {
        contents.entry(place(&it.scope)).or_default().messages.push(MessageId(index));
        contents.entry((it.scope.file, Some(MessageId(index)))).or_default();
    }
    for it in &model.enums {
        contents.entry(place(&it.scope)).or_default().enums.push(it);
    }
    let mut extensions: Vec<_> = model.extensions.iter().chain(&model.details.shadowed_extensions).collect();
    extensions.sort_by_key(|it| it.field.item.span.start);
    for it in extensions {
        contents.entry(place(&it.scope)).or_default().extensions.push(it);
    }
    for it in &model.services {
        contents.entry(place(&it.scope)).or_default().services.push(it);
    }
    contents
}

struct FileWriter<'a> {
    model: &'a Model,
    contents: &'a Contents<'a>,
    id: FileId,
    edition: u32,
    has_comments: bool,
}

impl FileWriter<'_> {
    fn file(&self, out: &mut Encoder) {
        let (it, content) = (&self.model[self.id], &self.contents[&(self.id, None)]);
        // Option imports come last, so the others have the same positions here as in a descriptor.
        let (imports, for_options) =
            it.imports.split_at(it.imports.partition_point(|it| it.kind != ImportKind::OptionsOnly));
        out.bytes(NAME, &it.name);
        if !it.package.is_empty() {
            out.bytes(file::PACKAGE, &it.package);
        }
        imports.iter().for_each(|it| out.bytes(file::DEPENDENCY, &self.model[it.file].name));
        content.messages.iter().for_each(|&id| out.message(file::MESSAGE, |out| self.message(out, id)));
        content.enums.iter().for_each(|it| out.message(file::ENUM, |out| self.enumeration(out, it)));
        content.services.iter().for_each(|it| out.message(file::SERVICE, |out| self.service(out, it)));
        self.extensions(out, file::EXTENSION, content);
        self.options(out, file::OPTIONS, Target::File, Span::new(it.source, 0..0));
        if self.has_comments {
            comments::write(out, self.model, self.contents, self.id);
        }
        for (number, kind) in
            [(file::PUBLIC_DEPENDENCY, ImportKind::Public), (file::WEAK_DEPENDENCY, ImportKind::Weak)]
        {
            (0..).zip(imports).filter(|it| it.1.kind == kind).for_each(|it| out.integer(number, it.0));
        }
        match self.edition {
            PROTO2 => {}
            PROTO3 => out.bytes(file::SYNTAX, "proto3"),
            edition => {
                out.bytes(file::SYNTAX, "editions");
                out.integer(file::EDITION, edition);
            }
        }
        for_options.iter().for_each(|it| out.bytes(file::OPTION_DEPENDENCY, &self.model[it.file].name));
    }

    fn message(&self, out: &mut Encoder, id: MessageId) {
        let (it, content) = (&self.model[id], &self.contents[&(self.id, Some(id))]);
        out.bytes(NAME, &it.item.name);
        let mut synthetic_oneofs = it.oneofs.len()..;
        for field in &it.fields {
            let oneof = if field.features.proto3_optional { synthetic_oneofs.next() } else { field.oneof };
            out.message(message::FIELD, |out| self.field(out, field, None, oneof));
        }
        content.messages.iter().for_each(|&id| out.message(message::MESSAGE, |out| self.message(out, id)));
        content.enums.iter().for_each(|it| out.message(message::ENUM, |out| self.enumeration(out, it)));
        for extensions in &it.extension_ranges {
            out.message(message::EXTENSION_RANGE, |out| {
                out.integer(range::START, *extensions.numbers.start());
                out.integer(range::END, extensions.numbers.end() + 1);
                self.options(out, range::OPTIONS, Target::ExtensionRange, extensions.span);
            });
        }
        self.extensions(out, message::EXTENSION, content);
        self.options(out, message::OPTIONS, Target::Message, it.item.span);
        for item in &it.oneofs {
            out.message(message::ONEOF, |out| {
                out.bytes(NAME, &item.name);
                self.options(out, oneof::OPTIONS, Target::Oneof, item.span);
            });
        }
        for (name, _) in names::synthetic_oneofs(&it.fields, &it.oneofs) {
            out.message(message::ONEOF, |out| out.bytes(NAME, name));
        }
        reserved(out, &it.reserved, (message::RESERVED_RANGE, message::RESERVED_NAME), 1);
        visibility(out, message::VISIBILITY, &it.scope);
    }

    fn extensions(&self, out: &mut Encoder, number: u32, content: &Content) {
        for it in &content.extensions {
            out.message(number, |out| self.field(out, &it.field, Some(it.extends), None));
        }
    }

    fn field(&self, out: &mut Encoder, it: &Field, extends: Option<MessageId>, oneof: Option<usize>) {
        // Editions say with features what proto2 says with labels and groups.
        let is_legacy = self.edition < E2023;
        out.bytes(NAME, &it.item.name);
        if let Some(id) = extends {
            reference(out, field::EXTENDEE, &self.model[id].scope);
        }
        out.integer(field::NUMBER, it.id);
        let label = match (it.count, it.presence) {
            (Count::Many, _) => label::REPEATED,
            (_, Presence::Required) if is_legacy => label::REQUIRED,
            _ => label::OPTIONAL,
        };
        out.integer(field::LABEL, label);
        match it.ty {
            Type::Message(id) => {
                let is_group = it.features.delimited && is_legacy;
                out.integer(field::TYPE, if is_group { ty::GROUP } else { ty::MESSAGE });
                reference(out, field::TYPE_NAME, &self.model[id].scope);
            }
            Type::Enum(id) => {
                out.integer(field::TYPE, ty::ENUM);
                reference(out, field::TYPE_NAME, &self.model[id].scope);
            }
            ty => {
                let found =
                    PRIMITIVES.iter().find(|known| (known.ty, known.integers) == (ty, it.features.integers));
                out.integer(field::TYPE, found.expect("a .proto has no other types").number);
            }
        }
        if let Some(default) = &it.default {
            out.bytes(field::DEFAULT, self.default(it, default));
        }
        self.options(out, field::OPTIONS, Target::Field, it.item.span);
        if let Some(index) = oneof {
            out.integer(field::ONEOF, index as u64);
        }
        out.bytes(field::JSON_NAME, it.json_name.clone().unwrap_or_else(|| lower_camel(&it.item.name)));
        out.flag(field::PROTO3_OPTIONAL, it.features.proto3_optional);
    }

    fn default(&self, field: &Field, default: &Constant) -> Vec<u8> {
        let text = match (field.ty, default) {
            (Type::Enum(id), _) => {
                self.model[id].values[self.model.details.enum_defaults[&field.item.span]].item.name.clone()
            }
            (Type::Bytes, Constant::Text(bytes)) => spelling::escaped(bytes),
            (_, Constant::Text(text)) => return text.clone(),
            (Type::Scalar(Scalar::F32), &Constant::Float(value)) => spelling::float(value as f32),
            (_, &Constant::Float(value)) => spelling::double(value),
            (_, Constant::Integer(value)) => value.to_string(),
            (_, Constant::Bool(value)) => value.to_string(),
            (_, Constant::EmptyVector) => unreachable!("only a .fbs has such a default"),
        };
        text.into_bytes()
    }

    fn enumeration(&self, out: &mut Encoder, it: &Enum) {
        out.bytes(NAME, &it.item.name);
        for member in &it.values {
            out.message(enumeration::VALUE, |out| {
                out.bytes(NAME, &member.item.name);
                out.integer(value::NUMBER, member.number);
                self.options(out, value::OPTIONS, Target::EnumValue, member.item.span);
            });
        }
        self.options(out, enumeration::OPTIONS, Target::Enum, it.item.span);
        reserved(out, &it.reserved, (enumeration::RESERVED_RANGE, enumeration::RESERVED_NAME), 0);
        visibility(out, enumeration::VISIBILITY, &it.scope);
    }

    fn service(&self, out: &mut Encoder, it: &Service) {
        out.bytes(NAME, &it.item.name);
        for member in &it.methods {
            out.message(service::METHOD, |out| {
                let Item { name, span, has_option_block, options, .. } = &member.item;
                out.bytes(NAME, name);
                reference(out, method::REQUEST, &self.model[member.request].scope);
                reference(out, method::RESPONSE, &self.model[member.response].scope);
                if *has_option_block && options.is_empty() {
                    out.bytes(method::OPTIONS, "");
                } else {
                    self.options(out, method::OPTIONS, Target::Method, *span);
                }
                out.flag(method::CLIENT_STREAMS, member.client_streams);
                out.flag(method::SERVER_STREAMS, member.server_streams);
            });
        }
        self.options(out, service::OPTIONS, Target::Service, it.item.span);
    }

    fn options(&self, out: &mut Encoder, number: u32, target: Target, span: Span) {
        if let Some(options) = self.model.details.options.get(&(target, span)) {
            out.bytes(number, options);
        }
    }
}

fn reference(out: &mut Encoder, number: u32, scope: &Scope) {
    out.bytes(number, format!(".{}", scope.full_name));
}

/// Writes the reserved ranges and names. `end_excess` is 1 if the ends of ranges are exclusive, and 0 if inclusive.
fn reserved(out: &mut Encoder, reserved: &Reserved, (ranges, names): (u32, u32), end_excess: i64) {
    for numbers in &reserved.numbers {
        out.message(ranges, |out| {
            out.integer(range::START, *numbers.start());
            out.integer(range::END, numbers.end() + end_excess);
        });
    }
    reserved.names.iter().for_each(|name| out.bytes(names, name));
}

fn visibility(out: &mut Encoder, number: u32, scope: &Scope) {
    if let Some(value) = numbers::of_visibility(scope.visibility) {
        out.integer(number, value);
    }
}
