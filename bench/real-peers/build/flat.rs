//! A Protobuf schema as one file without nesting, options or extension ranges, which every peer's generator takes.
//!
//! Only a group is still declared in its message, as it has to be.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use anyhow::{Context, Result, ensure};
use heck::{ToShoutySnakeCase, ToUpperCamelCase};
use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{DescriptorProto, EnumDescriptorProto, FieldDescriptorProto};

use crate::schemas::Schema;

/// The types by their original full names. The root is renamed `Root`, and the package after the data set.
#[derive(Clone)]
pub struct Flat {
    pub package: &'static str,
    pub is_proto3: bool,
    pub messages: BTreeMap<String, Named<DescriptorProto>>,
    pub enums: BTreeMap<String, Named<EnumDescriptorProto>>,
    pub root: String,
}

/// A type, and its name in the flat schema.
#[derive(Clone)]
pub struct Named<T> {
    pub name: String,
    pub declared: T,
}

impl Flat {
    pub fn load(schema: &Schema) -> Result<Self> {
        let files = prost_build::Config::new().load_fds(&[&schema.file], &[&schema.include])?.file;
        let mut flat = Self {
            package: schema.set,
            is_proto3: files[0].syntax() == "proto3",
            messages: BTreeMap::new(),
            enums: BTreeMap::new(),
            root: format!(".{}", schema.root),
        };
        for file in files {
            flat.add(&format!(".{}", file.package()), "", file.message_type, file.enum_type)?;
        }
        flat.messages.get_mut(&flat.root).context("the root type is missing")?.name = "Root".into();
        flat.keep_reachable();
        Ok(flat)
    }

    /// The same, with each group as a message.
    pub fn without_groups(&self) -> Self {
        let mut flat = self.clone();
        let fields = flat.messages.values_mut().flat_map(|message| &mut message.declared.field);
        fields.filter(|field| field.r#type() == Type::Group).for_each(|field| field.set_type(Type::Message));
        flat
    }

    /// If the type of that full name is a group, the message that declares it.
    pub fn group_owner(&self, full_name: &str) -> Option<&Named<DescriptorProto>> {
        let declares =
            |field: &FieldDescriptorProto| field.r#type() == Type::Group && field.type_name() == full_name;
        self.messages.values().find(|message| message.declared.field.iter().any(declares))
    }

    fn add(
        &mut self,
        scope: &str,
        prefix: &str,
        messages: Vec<DescriptorProto>,
        enums: Vec<EnumDescriptorProto>,
    ) -> Result<()> {
        let names = |name: &str| (format!("{scope}.{name}"), format!("{prefix}{name}").to_upper_camel_case());
        for declared in enums {
            let (full_name, name) = names(declared.name());
            self.enums.insert(full_name, Named { name, declared });
        }
        for declared in messages {
            let (full_name, name) = names(declared.name());
            ensure!(
                !declared.field.iter().any(|field| field.proto3_optional()),
                "{full_name}: proto3's optional fields are not supported"
            );
            self.add(&full_name, &name, declared.nested_type.clone(), declared.enum_type.clone())?;
            self.messages.insert(full_name, Named { name, declared });
        }
        Ok(())
    }

    fn keep_reachable(&mut self) {
        let (mut reached, mut pending) = (Vec::new(), vec![self.root.clone()]);
        while let Some(name) = pending.pop() {
            if !reached.contains(&name) {
                let fields = self.messages.get(&name).into_iter().flat_map(|message| &message.declared.field);
                pending.extend(fields.filter_map(|field| field.type_name.clone()));
                reached.push(name);
            }
        }
        self.messages.retain(|name, _| reached.contains(name));
        self.enums.retain(|name, _| reached.contains(name));
    }

    fn write_body(&self, out: &mut Formatter, declared: &DescriptorProto) -> fmt::Result {
        writeln!(out, "{{")?;
        for field in fields(declared, None) {
            let label = match field.label() {
                Label::Optional if self.is_proto3 => "",
                Label::Optional => "optional ",
                Label::Required => "required ",
                Label::Repeated => "repeated ",
            };
            self.write_field(out, label, field)?;
        }
        for (index, oneof) in (0..).zip(&declared.oneof_decl) {
            writeln!(out, "  oneof {} {{", oneof.name())?;
            fields(declared, Some(index)).try_for_each(|field| self.write_field(out, "  ", field))?;
            writeln!(out, "  }}")?;
        }
        writeln!(out, "}}")
    }

    fn write_field(&self, out: &mut Formatter, label: &str, field: &FieldDescriptorProto) -> fmt::Result {
        let ty = match field.r#type() {
            Type::Group => {
                let group = &self.messages[field.type_name()].declared;
                write!(out, "  {label}group {} = {} ", group.name(), field.number())?;
                return self.write_body(out, group);
            }
            Type::Message => self.messages[field.type_name()].name.clone(),
            Type::Enum => self.enums[field.type_name()].name.clone(),
            scalar => scalar.as_str_name().trim_start_matches("TYPE_").to_lowercase(),
        };
        let option = match &field.default_value {
            Some(value) if field.r#type() == Type::Enum => format!(" [default = {}]", value_name(&ty, value)),
            Some(value) => format!(" [default = {value}]"),
            None => {
                let packed = field.options.as_ref().and_then(|options| options.packed);
                packed.map(|packed| format!(" [packed = {packed}]")).unwrap_or_default()
            }
        };
        writeln!(out, "  {label}{ty} {} = {}{option};", field.name(), field.number())
    }
}

/// The members of a message's oneof, or with `None` its other fields.
pub fn fields(message: &DescriptorProto, oneof: Option<i32>) -> impl Iterator<Item = &FieldDescriptorProto> {
    message.field.iter().filter(move |field| field.oneof_index == oneof)
}

/// The values of all enums now share one scope.
fn value_name(owner: &str, value: &str) -> String {
    format!("{}_{value}", owner.to_shouty_snake_case())
}

impl Display for Flat {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(
            out,
            "syntax = \"proto{}\";\npackage {};",
            if self.is_proto3 { 3 } else { 2 },
            self.package
        )?;
        for Named { name, declared } in self.enums.values() {
            writeln!(out, "enum {name} {{")?;
            for value in &declared.value {
                writeln!(out, "  {} = {};", value_name(name, value.name()), value.number())?;
            }
            writeln!(out, "}}")?;
        }
        for (full_name, Named { name, declared }) in &self.messages {
            if self.group_owner(full_name).is_none() {
                write!(out, "message {name} ")?;
                self.write_body(out, declared)?;
            }
        }
        Ok(())
    }
}
