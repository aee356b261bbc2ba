//! `Triwire::Type`

use magnus::{DataTypeFunctions, Error, RHash, Ruby, Symbol, TypedData, Value};
use triwire_dynamic::{Format, Records, StreamError};

use crate::errors::{raise, raise_schema};
use crate::options::{FORMATS, Settings, choose, is_text};
use crate::schema::Schema;
use crate::vm::{self, Coder, Outcome};

#[derive(TypedData, DataTypeFunctions)]
#[magnus(class = "Triwire::Type", free_immediately)]
pub struct Type {
    coder: Coder,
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

    pub fn max_size(&self) -> usize {
        self.settings.limits.size()
    }

    pub fn encode(ruby: &Ruby, this: &Self, message: Value) -> Result<Value, Error> {
        finish(ruby, this.coder.encode(message, this.settings.format))
    }

    pub fn encode_record(ruby: &Ruby, this: &Self, message: Value) -> Result<Value, Error> {
        finish(ruby, this.coder.encode(message, this.stream_format(ruby)?))
    }

    pub fn decode(ruby: &Ruby, this: &Self, input: Value) -> Result<Value, Error> {
        finish(ruby, this.coder.decode(input, this.settings.format))
    }

    /// Decodes a record with its frame. `number`, `offset` and `line` say where it is in its stream.
    pub fn decode_record(
        ruby: &Ruby,
        this: &Self,
        input: Value,
        number: u64,
        offset: u64,
        line: u64,
    ) -> Result<Value, Error> {
        let format = this.stream_format(ruby)?;
        this.coder.decode(input, format)?.or_else(|error| {
            let error = this.framing_error(input, format)?.unwrap_or(error);
            Err(raise(ruby, &error.within(offset, (line, 1)).in_record(number)))
        })
    }

    pub fn convert(ruby: &Ruby, this: &Self, input: Value, from: Value, to: Value) -> Result<Value, Error> {
        let (from, to) = (choose(ruby, ":from", &FORMATS, from)?, choose(ruby, ":to", &FORMATS, to)?);
        finish(ruby, this.coder.convert(input, from, to))
    }

    /// A record that is over the limit arrives as its prefix alone, which a codec would call truncated.
    fn framing_error(&self, record: Value, format: Format) -> Result<Option<triwire::Error>, Error> {
        let Some(record) = vm::bytes(record)?.filter(|_| !is_text(format)) else { return Ok(None) };
        match Records::new(self.coder.ty(), format, self.settings.options(), &record[..]).next_record() {
            Err(StreamError::Framing(error)) => Ok(Some(error)),
            _ => Ok(None),
        }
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
fn finish(ruby: &Ruby, outcome: Outcome) -> Result<Value, Error> {
    outcome?.map_err(|error| raise(ruby, &error))
}
