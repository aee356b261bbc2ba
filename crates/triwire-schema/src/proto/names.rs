//! Names that follow from other names, and the rules about how names are spelled.

use std::collections::{HashMap, HashSet};

use triwire::internal::rules::lower_camel;

use super::options::Target;
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{EnumValue, Field, Item, Span};

fn upper_camel(name: &str) -> String {
    lower_camel(&format!("_{name}"))
}

pub fn map_entry(field: &str) -> String {
    upper_camel(field) + "Entry"
}

/// The oneofs that a descriptor gives the proto3 `optional` fields, each with its field.
pub fn synthetic_oneofs<'a>(fields: &'a [Field], oneofs: &[Item]) -> Vec<(String, &'a Field)> {
    let items = fields.iter().map(|field| &field.item).chain(oneofs);
    let mut taken: HashSet<_> = items.map(|item| item.name.clone()).collect();
    let name = |field: &'a Field| {
        let mut name = format!("_{}", field.item.name.strip_prefix('_').unwrap_or(&field.item.name));
        while !taken.insert(name.clone()) {
            name.insert(0, 'X');
        }
        (name, field)
    };
    fields.iter().filter(|field| field.features.proto3_optional).map(name).collect()
}

/// Refuses fields that share a JSON name. With `lax`, only two explicit names count as a clash.
pub fn check_json(fields: &[Field], lax: bool) -> Result<()> {
    let (mut by_default, mut in_use) = (HashMap::new(), HashMap::new());
    for field in fields {
        let default = lower_camel(&field.item.name);
        let name = field.json_name.as_ref().unwrap_or(&default);
        if lax && *name == default {
            continue;
        }
        let clash = match (in_use.insert(name.clone(), field), by_default.insert(default.clone(), field)) {
            (Some(first), _) => Some((first, format!("the JSON name `{name}`"))),
            (_, Some(first)) if !lax => Some((first, format!("the default JSON name `{default}`"))),
            _ => None,
        };
        if let Some((first, what)) = clash {
            let message = format!("`{}` and `{}` share {what}", first.item.name, field.item.name);
            return Err(Diagnostic::new(field.item.span, message).related(first.item.span, "the other field"));
        }
    }
    Ok(())
}

/// Refuses different values that generators, which drop the enum's prefix, would name alike.
pub fn check_enum_values(enum_name: &str, values: &[EnumValue]) -> Result<()> {
    let prefix = enum_name.replace('_', "").to_ascii_lowercase();
    let mut seen = HashMap::new();
    for value in values {
        let name = value.item.name.to_ascii_lowercase();
        let rest =
            prefix.chars().try_fold(&*name, |rest, letter| rest.trim_start_matches('_').strip_prefix(letter));
        let rest = rest.map(|rest| rest.trim_start_matches('_')).filter(|rest| !rest.is_empty());
        let first = *seen.entry(upper_camel(rest.unwrap_or(&name))).or_insert(value);
        if first.number != value.number {
            let (one, other) = (&first.item.name, &value.item.name);
            let message = format!("`{one}` and `{other}` differ only in case or in the enum's prefix");
            return Err(Diagnostic::new(value.item.span, message).related(first.item.span, "the other value"));
        }
    }
    Ok(())
}

const OPT_OUT: &str = "rename it, or set `features.enforce_naming_style = STYLE_LEGACY`";

/// The naming style of edition 2024. For a file, `name` is its package.
pub fn check_style(name: &str, span: Span, target: Target) -> Result<()> {
    let has = |test: fn(&u8) -> bool| name.as_bytes().iter().any(test);
    let (style, fits) = match target {
        Target::File | Target::Field | Target::Oneof => ("lower_snake_case", !has(u8::is_ascii_uppercase)),
        Target::EnumValue => ("UPPER_SNAKE_CASE", !has(u8::is_ascii_lowercase)),
        _ => ("TitleCase", !name.contains('_') && name.starts_with(char::is_uppercase)),
    };
    let message = if !fits {
        format!("`{name}` must be written in {style}")
    } else if !name.split('_').all(|word| word.starts_with(char::is_alphabetic)) {
        format!("each underscore in `{name}` must stand between words, before a letter")
    } else {
        return Ok(());
    };
    Err(Diagnostic::new(span, message).help(OPT_OUT))
}

/// The style that follows edition 2024 keeps a field or a oneof clear of its siblings' accessors.
pub fn check_accessors(item: &Item, siblings: &HashSet<String>) -> Result<()> {
    let name = &item.name;
    let prefixed = ["has_", "get_", "set_", "clear_"].iter().filter_map(|prefix| name.strip_prefix(prefix));
    let message = match prefixed.chain(name.strip_suffix("_value")).find(|&stem| siblings.contains(stem)) {
        Some(stem) => format!("`{name}` may clash with an accessor of `{stem}`"),
        None if name == "descriptor" => format!("`{name}` may clash with an accessor of its message"),
        None => return Ok(()),
    };
    Err(Diagnostic::new(item.span, message).help(OPT_OUT))
}
