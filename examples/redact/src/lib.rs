//! Clears the fields that an option marks, in any generated message.

use std::error::Error;

use triwire::{Protobuf, Reflect};
use triwire_dynamic::{Format, Message, MessageMut, MessageType, Schema, Value};

triwire::include_schema!("clinic.proto");
triwire::include_schema!("game.fbs");

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// How many messages may lie within each other's bytes.
const MOST_NESTED: u32 = 16;

/// A copy of `value` without the fields that have the `option`, or in a `.fbs` that attribute.
pub fn redacted<T: Reflect + Protobuf>(value: &T, option: &str) -> Result<T> {
    let mut message = Message::from_generated(value)?;
    Redactor { schema: &Schema::of::<T>()?, option, levels: MOST_NESTED }.redact(&mut message)?;
    Ok(message.to_generated()?)
}

#[derive(Clone, Copy)]
struct Redactor<'a> {
    schema: &'a Schema,
    option: &'a str,
    levels: u32,
}

impl Redactor<'_> {
    fn redact(self, message: &mut Message) -> Result<()> {
        // A field of a newer schema may be marked too.
        message.discard_unknown()?;
        message.for_each_part(|mut part| {
            for field in part.ty().fields() {
                if !matches!(field.options()?.get(self.option), None | Some(Value::Bool(false))) {
                    part.clear(field.name())?;
                } else if let Some(ty) = field.nested_flatbuffer() {
                    self.redact_bytes(&mut part, field.name(), &ty, Format::FlatBuffers)?;
                }
            }
            if part.ty().name() == "google.protobuf.Any" { self.redact_any(&mut part) } else { Ok(()) }
        })
    }

    /// The content of an unknown type cannot be judged, so all of it goes.
    fn redact_any(self, any: &mut MessageMut<'_>) -> Result<()> {
        let Some(Value::String(url)) = any.get("type_url")? else { return Ok(any.clear("value")?) };
        let name = url.rsplit('/').next().unwrap_or(url);
        match self.schema.message(name).ok().filter(|ty| ty.name() == name) {
            Some(ty) => self.redact_bytes(any, "value", &ty, Format::Protobuf),
            None => Ok(any.clear("value")?),
        }
    }

    fn redact_bytes(
        self,
        part: &mut MessageMut<'_>,
        field: &str,
        ty: &MessageType,
        format: Format,
    ) -> Result<()> {
        let Some(Value::Bytes(bytes @ [_, ..])) = part.get(field)? else { return Ok(()) };
        let levels = self.levels.checked_sub(1).ok_or("the messages nest too deep")?;
        let (mut inner, mut redacted) = (Message::new(ty), Vec::new());
        inner.decode(format, bytes)?;
        Self { levels, ..self }.redact(&mut inner)?;
        inner.encode(format, &mut redacted)?;
        Ok(part.set(field, &redacted[..])?)
    }
}
