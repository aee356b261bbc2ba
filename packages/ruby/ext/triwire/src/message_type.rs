//! `Triwire::Type`

use magnus::{DataTypeFunctions, Error, RHash, Ruby, Symbol, TypedData, Value};
use triwire_dynamic::Format;

use crate::envelope::{self, FRAMING, HEADER};
use crate::errors::{raise, raise_schema};
use crate::options::{FORMATS, Settings, choose};
use crate::records::Records;
use crate::schema::Schema;
use crate::vm::{Coder, Outcome};

#[derive(TypedData, DataTypeFunctions)]
#[magnus(class = "Triwire::Type", free_immediately)]
pub struct Type {
    pub coder: Coder,
    settings: Settings,
}

impl Type {
    /// The type of that name, or else the root.
    pub fn new(ruby: &Ruby, schema: &Schema, name: Option<String>, options: RHash) -> Result<Self, Error> {
        let compiled = schema.binding.schema();
        let found = name.map_or_else(|| compiled.root(), |name| compiled.message(&name));
        let ty = found.map_err(|error| raise_schema(ruby, &error))?;
        let settings = Settings::new(ruby, &ty, options)?;
        Ok(Self { coder: Coder::new(schema.binding.clone(), ty, &settings), settings })
    }

    pub fn name(&self) -> String {
        self.coder.ty().name().into()
    }

    pub fn format(ruby: &Ruby, this: &Self) -> Symbol {
        ruby.to_symbol(
            FORMATS.iter().find(|named| named.1 == this.settings.format).map_or("", |named| named.0),
        )
    }

    pub fn encode(ruby: &Ruby, this: &Self, message: Value) -> Result<Value, Error> {
        finish(ruby, this.coder.encode(message, this.settings.format))
    }

    pub fn encode_record(ruby: &Ruby, this: &Self, arguments: &[Value]) -> Result<Value, Error> {
        let (message, format) = envelope::scan(ruby, arguments, this.stream_format(ruby)?, &[FRAMING])?;
        finish(ruby, this.coder.encode(message, format))
    }

    pub fn decode(ruby: &Ruby, this: &Self, arguments: &[Value]) -> Result<Option<Value>, Error> {
        let (input, format) = envelope::scan(ruby, arguments, this.settings.format, &[HEADER])?;
        finish(ruby, this.coder.decode(input, format, |bytes| Ok(Some(bytes))))
    }

    /// For the start of a stream.
    pub fn records(ruby: &Ruby, this: &Self, keywords: RHash) -> Result<Records, Error> {
        let format = envelope::apply(ruby, keywords, this.stream_format(ruby)?, &[FRAMING, HEADER])?;
        Ok(Records::new(format, this.settings.limits))
    }

    pub fn convert(ruby: &Ruby, this: &Self, input: Value, from: Value, to: Value) -> Result<Value, Error> {
        let (from, to) = (choose(ruby, ":from", &FORMATS, from)?, choose(ruby, ":to", &FORMATS, to)?);
        finish(ruby, this.coder.convert(input, from, to))
    }

    fn stream_format(&self, ruby: &Ruby) -> Result<Format, Error> {
        match self.settings.format {
            Format::Protobuf => Ok(Format::ProtobufStream),
            Format::FlatBuffers => Ok(Format::FlatBuffersStream),
            Format::Json => Ok(Format::JsonLines),
            _ => Err(Error::new(ruby.exception_arg_error(), "the text format has no streams")),
        }
    }
}

#[inline(always)]
fn finish<T>(ruby: &Ruby, outcome: Outcome<T>) -> Result<T, Error> {
    outcome?.map_err(|error| raise(ruby, &error))
}
