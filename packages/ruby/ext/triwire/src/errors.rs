//! The engine's errors as Ruby's exceptions.

use magnus::prelude::*;
use magnus::{ExceptionClass, RModule, RObject, Ruby};
use triwire::{Error, ErrorKind};
use triwire_dynamic::SchemaError;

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
