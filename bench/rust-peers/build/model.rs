//! The shape of a workload's schema. It is read from `schema.proto`; `schema.fbs` has the same names.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use heck::ToSnakeCase;
use proc_macro2::Ident;
use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{EnumDescriptorProto, FieldDescriptorProto, FileDescriptorProto};
use quote::format_ident;

pub struct Schema {
    pub name: Ident,
    pub enums: Vec<EnumDescriptorProto>,
    pub messages: Vec<Message>,
}

pub struct Message {
    pub name: Ident,
    pub fields: Vec<Field>,
}

pub struct Field {
    pub name: Ident,
    pub snake_name: Ident,
    pub kind: Kind,
    pub count: Count,
}

pub enum Kind {
    /// With its Rust type.
    Number(Ident),
    Enum {
        name: Ident,
        default: i32,
    },
    Text,
    Message(Ident),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Count {
    Required,
    /// Without presence: absent at its default.
    Implicit,
    Optional,
    Repeated,
}

impl Schema {
    pub fn load(folder: &Path) -> Result<Self> {
        let files = prost_build::Config::new().load_fds(&[folder.join("schema.proto")], &[folder])?.file;
        let [file] = &files[..] else { bail!("imports are not supported") };
        let mut messages = Vec::new();
        for message in &file.message_type {
            let fields = message.field.iter().map(|field| Field::new(field, file)).collect::<Result<_>>()?;
            messages.push(Message { name: format_ident!("{}", message.name()), fields });
        }
        Ok(Self { name: format_ident!("{}", file.package()), enums: file.enum_type.clone(), messages })
    }

    pub fn message(&self, name: &Ident) -> &Message {
        self.messages.iter().find(|message| message.name == *name).expect("a top-level message")
    }
}

impl Field {
    fn new(field: &FieldDescriptorProto, file: &FileDescriptorProto) -> Result<Self> {
        let type_name = field.type_name().rsplit('.').next().unwrap_or_default();
        let number = |ty| Kind::Number(format_ident!("{ty}"));
        let kind = match field.r#type() {
            Type::Bool => number("bool"),
            Type::Int32 => number("i32"),
            Type::Int64 => number("i64"),
            Type::Uint32 => number("u32"),
            Type::Uint64 => number("u64"),
            Type::Double => number("f64"),
            Type::String => Kind::Text,
            Type::Message => Kind::Message(format_ident!("{type_name}")),
            Type::Enum => {
                let declared = file.enum_type.iter().find(|declared| declared.name() == type_name);
                let values = &declared.context("nested enums are not supported")?.value;
                let default = values.iter().find(|value| value.name() == field.default_value());
                Kind::Enum {
                    name: format_ident!("{type_name}"),
                    default: default.unwrap_or(&values[0]).number(),
                }
            }
            other => bail!("{}: the type {other:?} is not supported", field.name()),
        };
        ensure!(
            field.default_value.is_none() || field.r#type() == Type::Enum,
            "{}: only an enum may have a default",
            field.name()
        );
        let count = match field.label() {
            Label::Required => Count::Required,
            Label::Repeated => Count::Repeated,
            Label::Optional if file.syntax() == "proto3" && field.r#type() != Type::Message => {
                Count::Implicit
            }
            Label::Optional => Count::Optional,
        };
        let (name, snake_name) = (field.name(), field.name().to_snake_case());
        Ok(Self { name: format_ident!("{name}"), snake_name: format_ident!("{snake_name}"), kind, count })
    }
}
