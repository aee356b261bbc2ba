//! The types that prost has generated elsewhere: their paths, and the code that converts to them.

use heck::{ToSnakeCase, ToUpperCamelCase};
use triwire_schema::mapping::{Field, Mapping};

use super::Generator;
use super::catalog::Catalog;
use super::names::escaped;
use crate::Error;
use crate::code::{Code, put};

/// The package that prost takes from `prost_types`, whatever the path of a wider scope is.
pub const WELL_KNOWN: &str = "google.protobuf";

/// prost's name for a module or a type. Unlike ours, it takes no account of the names beside it.
fn identifier(name: String) -> String {
    match &*name {
        "self" | "Self" | "super" | "crate" | "extern" => name + "_",
        _ if name.starts_with(char::is_numeric) => format!("_{name}"),
        _ => escaped(name),
    }
}

/// The standard type that prost has in place of a well-known one.
fn standard_type(full_name: &str) -> Option<&'static str> {
    Some(match full_name.strip_prefix(WELL_KNOWN)? {
        ".Empty" => "()",
        ".BoolValue" => "bool",
        ".Int32Value" => "i32",
        ".Int64Value" => "i64",
        ".UInt32Value" => "u32",
        ".UInt64Value" => "u64",
        ".FloatValue" => "f32",
        ".DoubleValue" => "f64",
        ".StringValue" => "tw::String",
        ".BytesValue" => "tw::Vec<u8>",
        _ => return None,
    })
}

/// The path of the type `full_name`, given that of a `scope` which covers it. That is a package unless it `is_type`.
pub fn path(full_name: &str, (scope, is_type): (&str, bool), scope_path: &str) -> String {
    if full_name == scope {
        return scope_path.into();
    }
    if let Some(standard) = standard_type(full_name) {
        return standard.into();
    }
    // What a type declares lies in a module beside it.
    let parent = scope_path.rsplit_once("::").map(|(parent, _)| parent);
    let start = if is_type { parent } else { Some(scope_path) };
    let depth = scope.split('.').filter(|part| !part.is_empty()).count() - usize::from(is_type);
    let mut parts: Vec<_> = full_name.split('.').skip(depth).collect();
    let name = parts.pop().map(|name| identifier(name.to_upper_camel_case()));
    let modules = parts.into_iter().map(|module| identifier(module.to_snake_case()));
    Vec::from_iter(start.map(String::from).into_iter().chain(modules).chain(name)).join("::")
}

/// The field that says what `field` holds, which for a map is its value.
fn held<'m>(mapping: &'m Mapping, field: &'m Field) -> &'m Field {
    mapping.entry(field).map_or(field, |[_, value]| value)
}

/// The prost message that a field of the type `owner` holds. A twin holds twins instead.
pub fn message_in<'g>(generator: &'g Generator, owner: usize, field: &Field) -> Option<&'g str> {
    let (messages, child) = (&generator.catalog.messages, held(generator.mapping, field).message()?);
    messages[child].prost_path.as_deref().filter(|_| messages[owner].prost_path.is_none())
}

/// For each message, whether it is one of prost's or has one within it.
pub fn holders(mapping: &Mapping, catalog: &Catalog) -> Vec<bool> {
    mapping.holding((0..mapping.messages.len()).filter(|&ty| catalog.messages[ty].prost_path.is_some()))
}

/// The fields of the messages that are generated here and are no twins, each with its message.
fn own_fields<'g>(generator: &'g Generator) -> impl Iterator<Item = (usize, &'g Field)> {
    let is_own = |&ty: &usize| {
        let names = &generator.catalog.messages[ty];
        names.prost_path.is_none() && names.external_path.is_none()
    };
    let own = generator.tables.iter().copied().filter(is_own);
    own.flat_map(|ty| generator.mapping.messages[ty].fields.iter().map(move |field| (ty, field)))
}

/// Fails if a view would have such a field, since its `to_message` could not report what prost refuses or drops.
pub fn check(generator: &Generator) -> Result<(), Error> {
    let mut fields = own_fields(generator).filter(|_| generator.config.protobuf && generator.config.views);
    match fields.find_map(|(ty, field)| Some((ty, field, message_in(generator, ty, field)?))) {
        Some((ty, field, path)) => Err(Error::new(format!(
            "`{}.{}` holds prost's `{path}`, which a view cannot: turn views off, by `views(false)` or `--without views`",
            generator.mapping.messages[ty].full_name, field.name
        ))),
        None => Ok(()),
    }
}

/// Converts an enum to and from prost's, if a field has it. The field keeps ours, which can hold any number.
pub fn enum_conversions(code: &mut Code, generator: &Generator, index: usize) {
    let names = &generator.catalog.enums[index];
    if let Some(path) = &names.prost_path
        && own_fields(generator).any(|(_, field)| held(generator.mapping, field).enumeration() == Some(index))
    {
        put!(code, "tw::prost!({}, {path});", names.owned);
    }
}
