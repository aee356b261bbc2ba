//! Prints a [`Schema`] as `.fbs` text, so that the compiler checks it and errors have a line to show.
//!
//! Each type goes by its full name after a dot, which no nearer name can hide.

use std::collections::{BTreeSet, HashSet};

use super::reflection::{Enum, Feature, Field, Item, Kind, Member, Object, Schema, Service, Shape, Type};
use crate::fbs::{is_built_in_attribute, scalar_name};
use crate::mapping::UNION_NONE;
use crate::model::Scalar;
use crate::source::is_identifier;

/// Many fields may refer to one long name, so the text can be far larger than the file.
const MAX_TEXT: usize = 64 << 20;

/// An error is the text of a cause, to which the caller adds the place.
type Result<T> = std::result::Result<T, String>;

/// Leaves out the definitions that are `known` from other files, and adds its own to them.
pub(super) fn print(schema: &Schema, known: &mut HashSet<String>) -> Result<String> {
    let mut printer =
        Printer { schema, known, text: String::new(), own: Vec::new(), attributes: BTreeSet::new() };
    printer.definitions()?;
    let Printer { text, own, attributes, .. } = printer;
    let declared = attributes.into_iter().filter(|name| !is_built_in_attribute(name));
    let text = declared.map(|name| format!("attribute {};\n", quote(name))).chain([text]).collect();
    known.extend(own);
    Ok(text)
}

struct Printer<'a> {
    schema: &'a Schema,
    known: &'a HashSet<String>,
    text: String,
    /// The text of each definition.
    own: Vec<String>,
    /// The names of the attributes that the text uses, and so must declare.
    attributes: BTreeSet<&'a str>,
}

impl<'a> Printer<'a> {
    /// Prints all definitions, each after those that the language requires before it.
    fn definitions(&mut self) -> Result<()> {
        let schema = self.schema;
        schema.enums.iter().try_for_each(|it| self.enumeration(it))?;
        contained_first(schema).into_iter().try_for_each(|it| self.object(it))?;
        schema.services.iter().try_for_each(|it| self.service(it))?;
        self.line("namespace;")?;
        if let Some(root) = schema.root {
            self.line(&format!("root_type .{};", schema.objects[root].item.name))?;
        }
        for (keyword, value) in
            [("file_identifier", &schema.identifier), ("file_extension", &schema.extension)]
        {
            if !value.is_empty() {
                self.line(&format!("{keyword} {};", quote(value)))?;
            }
        }
        Ok(())
    }

    fn definition(
        &mut self,
        keyword: &str,
        item: &'a Item,
        after_name: &str,
        body: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let start = self.text.len();
        let (namespace, name) = item.name.rsplit_once('.').unwrap_or(("", &item.name));
        self.line(&format!("namespace {namespace};"))?;
        self.declaration(item, &format!("{keyword} {name}{after_name}"), " {")?;
        body(self).map_err(|cause| format!("in `{}`, {cause}", item.name))?;
        self.line("}")?;
        match self.known.contains(&self.text[start..]) {
            true => self.text.truncate(start),
            false => self.own.push(self.text[start..].into()),
        }
        Ok(())
    }

    fn object(&mut self, object: &'a Object) -> Result<()> {
        self.definition(if object.is_struct { "struct" } else { "table" }, &object.item, "", |this| {
            object.fields_by_id().into_iter().filter(|field| field.ty.kind != Kind::Tag).try_for_each(
                |field| {
                    let (name, ty) = (&field.item.name, this.ty(field.ty, &field.item)?);
                    let default =
                        this.default(field, object).map_or(String::new(), |value| format!(" = {value}"));
                    this.declaration(&field.item, &format!("  {name}: {ty}{default}"), ";")
                },
            )
        })
    }

    fn ty(&self, ty: Type, of: &Item) -> Result<String> {
        let name = match (self.schema.name_of(ty), ty.kind) {
            (Some(name), _) => format!(".{name}"),
            (None, Kind::Scalar(scalar)) => scalar_name(scalar).into(),
            (None, Kind::String) => "string".into(),
            _ => return Err(format!("`{}` has no type", of.name)),
        };
        Ok(match ty.shape {
            Shape::One => name,
            Shape::Vector | Shape::Vector64 => format!("[{name}]"),
            Shape::Array(length) => format!("[{name}:{length}]"),
        })
    }

    /// The default of a field. The file does not record the default of a string.
    fn default(&self, field: &Field, owner: &Object) -> Option<String> {
        // Old files mark no field as optional, so only this feature shows that the others have defaults.
        let has_defaults = self.schema.features & Feature::VectorAndStringDefaults as u64 != 0;
        match (field.ty.shape, field.ty.kind) {
            (Shape::One, Kind::Scalar(_)) if field.optional && !owner.is_struct => Some("null".into()),
            (Shape::One, Kind::Scalar(Scalar::F32 | Scalar::F64)) => {
                (field.default_real.to_bits() != 0).then(|| format!("{:?}", field.default_real))
            }
            (Shape::One, Kind::Scalar(scalar)) => {
                (field.default_integer != 0).then(|| integer(field.default_integer, scalar).to_string())
            }
            (Shape::Vector | Shape::Vector64, _) if has_defaults && !field.optional && !field.required => {
                Some("[]".into())
            }
            _ => None,
        }
    }

    fn enumeration(&mut self, declared: &'a Enum) -> Result<()> {
        let (scalar, underlying) = match declared.underlying.kind {
            Kind::Scalar(scalar) => (scalar, format!(" : {}", scalar_name(scalar))),
            Kind::Tag => (Scalar::U8, String::new()),
            _ => return Err(format!("the underlying type of `{}` is no integer", declared.item.name)),
        };
        let (keyword, bit_flags) =
            (if declared.is_union { "union" } else { "enum" }, declared.item.has("bit_flags"));
        let is_implied = |it: &Member| declared.is_union && it.value == 0 && it.item.name == UNION_NONE;
        self.definition(keyword, &declared.item, &underlying, |this| {
            declared.members.iter().filter(|it| !is_implied(it)).try_for_each(|Member { item, value, ty }| {
                let ty = if declared.is_union { format!(": {}", this.ty(*ty, item)?) } else { String::new() };
                let number = match bit_flags {
                    false => integer(*value, scalar),
                    true if (*value as u64).is_power_of_two() => value.trailing_zeros().into(),
                    true => return Err(format!("the flag `{}` is not one bit", item.name)),
                };
                this.declaration(item, &format!("  {}{ty} = {number}", item.name), ",")
            })
        })
    }

    fn service(&mut self, service: &'a Service) -> Result<()> {
        let objects = &self.schema.objects;
        self.definition("rpc_service", &service.item, "", |this| {
            service.calls.iter().try_for_each(|call| {
                let [request, response] =
                    [call.request, call.response].map(|index| &objects[index].item.name);
                this.declaration(&call.item, &format!("  {}(.{request}): .{response}", call.item.name), ";")
            })
        })
    }

    /// The comment of `item`, and a line with its attributes between `head` and `end`.
    fn declaration(&mut self, item: &'a Item, head: &str, end: &str) -> Result<()> {
        for line in &item.doc_lines {
            self.line(&format!("///{}", line.replace(|it: char| it.is_control() && it != '\t', " ")))?;
        }
        if item.attributes.is_empty() {
            return self.line(&format!("{head}{end}"));
        }
        self.attributes.extend(item.attributes.iter().map(|(name, _)| name.as_str()));
        let attributes: Vec<_> = item.attributes.iter().map(attribute).collect();
        self.line(&format!("{head} ({}){end}", attributes.join(", ")))
    }

    fn line(&mut self, line: &str) -> Result<()> {
        if self.text.len() + line.len() > MAX_TEXT {
            return Err("the text of the schema is over the size limit of 64 MiB".into());
        }
        self.text.extend([line, "\n"]);
        Ok(())
    }
}

/// The objects, each struct after those that it contains, as far as no cycle prevents that.
fn contained_first(schema: &Schema) -> Vec<&Object> {
    let (mut order, mut entered) = (Vec::new(), vec![false; schema.objects.len()]);
    // An object is on the stack twice: once to push its members, and then to follow them.
    let mut stack: Vec<_> = (0..schema.objects.len()).rev().map(|index| (index, false)).collect();
    while let Some((index, members_done)) = stack.pop() {
        let object = &schema.objects[index];
        if members_done {
            order.push(object);
        } else if !std::mem::replace(&mut entered[index], true) {
            stack.push((index, true));
            let members = object.fields.iter().filter(|it| object.is_struct && it.ty.kind == Kind::Object);
            stack.extend(members.filter_map(|field| Some((field.ty.index?, false))));
        }
    }
    order
}

/// The file holds a `ulong` in the bits of a `long`.
fn integer(value: i64, scalar: Scalar) -> i128 {
    if scalar == Scalar::U64 { (value as u64).into() } else { value.into() }
}

fn attribute((name, value): &(String, String)) -> String {
    let name = if is_identifier(name) { name.clone() } else { quote(name) };
    match value.parse::<i32>() {
        _ if value == "0" && name != "id" => name,
        Ok(number) if number.to_string() == *value => format!("{name}: {value}"),
        _ => format!("{name}: {}", quote(value)),
    }
}

fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            _ if character.is_control() => quoted.push_str(&format!("\\u{:04x}", u32::from(character))),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}
