//! The engine's errors as Ruby's, and Ruby's values in the engine's.

use magnus::prelude::*;
use magnus::{ExceptionClass, RModule, RObject, Ruby};
use triwire::internal::Excerpt;
use triwire::{Error, ErrorKind};
use triwire_dynamic::SchemaError;

use crate::object::{Object, is_stack_low};

/// A walk looks at the stack once in so many levels.
const LEVELS_UNCHECKED: u32 = 4;

/// `level` changes by one at each call of a walk.
#[inline(always)]
pub fn check_stack(level: u32) -> triwire::internal::Result<()> {
    if level % LEVELS_UNCHECKED == LEVELS_UNCHECKED - 1 && is_stack_low() {
        return Err(Error::new(ErrorKind::DepthLimit, "messages nest deeper than the limit of this stack"));
    }
    Ok(())
}

#[cold]
pub fn mismatch(expected: &str, found: Object) -> Error {
    Error::invalid(format_args!("expected {expected}, found {}", show(found)))
}

/// A value in few words, none of which it chooses by a method of its own.
#[cold]
pub fn show(value: Object) -> String {
    let constants = [(Object::NIL, "nil"), (Object::TRUE, "true"), (Object::FALSE, "false")];
    if let Some((_, name)) = constants.iter().find(|(constant, _)| *constant == value) {
        return (*name).into();
    }
    match (value.as_name(), value.as_integer(), value.as_float()) {
        (Some(text), ..) if value.as_string().is_some() => {
            text.with_bytes(|text| format!("\"{}\"", Excerpt(text)))
        }
        (Some(name), ..) => name.with_bytes(|name| format!(":{}", Excerpt(name))),
        (_, Some(integer), _) if integer.abs() == i128::MAX => "an Integer beyond 128 bits".into(),
        (_, Some(integer), _) => integer.to_string(),
        (.., Some(float)) => format!("{float:?}"),
        _ => format!("an instance of {}", value.class_name()),
    }
}

#[cold]
pub fn raise(ruby: &Ruby, error: &Error) -> magnus::Error {
    let kind = match error.kind() {
        ErrorKind::InvalidValue => "invalid_value",
        ErrorKind::MissingField => "missing_field",
        ErrorKind::UnknownField => "unknown_field",
        ErrorKind::DepthLimit => "depth_limit",
        ErrorKind::SizeLimit => "size_limit",
        ErrorKind::ExpansionLimit => "expansion_limit",
        _ => "malformed",
    };
    exception(ruby, "Error", &error.to_string(), kind, Some(error)).unwrap_or_else(|failure| failure)
}

pub fn raise_schema(ruby: &Ruby, error: &SchemaError) -> magnus::Error {
    exception(ruby, "SchemaError", &error.to_string(), "schema", None).unwrap_or_else(|failure| failure)
}

fn exception(
    ruby: &Ruby,
    class: &str,
    text: &str,
    kind: &str,
    place: Option<&Error>,
) -> Result<magnus::Error, magnus::Error> {
    let class: ExceptionClass = ruby.class_object().const_get::<_, RModule>("Triwire")?.const_get(class)?;
    let exception = class.new_instance((text,))?;
    let object = RObject::try_convert(exception.as_value())?;
    object.ivar_set("@kind", ruby.to_symbol(kind))?;
    object.ivar_set("@path", place.map(Error::path).unwrap_or_default())?;
    object.ivar_set("@offset", place.and_then(Error::offset))?;
    object.ivar_set("@record", place.and_then(Error::record))?;
    Ok(exception.into())
}
