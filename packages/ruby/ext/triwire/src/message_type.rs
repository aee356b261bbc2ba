//! `Triwire::Type`

use magnus::typed_data::Obj;
use magnus::value::Opaque;
use magnus::{DataTypeFunctions, Error, RHash, Ruby, Symbol, TypedData, Value, gc};
use triwire::ErrorKind;
use triwire_dynamic::host::{Coder, ROOT, Workspace};
use triwire_dynamic::{Converter, Format, MessageType, Records, StreamError};

use crate::errors::{mismatch, raise, raise_schema};
use crate::from_ruby::Reader;
use crate::memory::{Allowance, distinct_size};
use crate::object::{Object, RubyString, protect};
use crate::options::{FORMATS, Settings, choose};
use crate::schema::Schema;
use crate::to_ruby::Writer;
use crate::workspace::{LARGEST_KEPT, Stack, with_workspace};

#[derive(TypedData)]
#[magnus(class = "Triwire::Type", free_immediately, mark)]
pub struct Type {
    schema: Opaque<Obj<Schema>>,
    ty: MessageType,
    coder: Coder,
    settings: Settings,
    stack: Stack,
}

impl DataTypeFunctions for Type {
    fn mark(&self, marker: &gc::Marker) {
        marker.mark(self.schema);
    }
}

impl Type {
    /// The type of that name, or else the root.
    pub fn new(
        ruby: &Ruby,
        schema: Obj<Schema>,
        name: Option<String>,
        options: RHash,
    ) -> Result<Self, Error> {
        let found = name.map_or_else(|| schema.compiled.root(), |name| schema.compiled.message(&name));
        let ty = found.map_err(|error| raise_schema(ruby, &error))?;
        let settings = Settings::new(ruby, &ty, options)?;
        let (coder, stack) = (Coder::new(&ty, settings.options()), Stack::for_limits(&settings.limits));
        Ok(Self { schema: schema.into(), ty, coder, settings, stack })
    }

    pub fn name(&self) -> String {
        self.ty.name().into()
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
        finish(ruby, this.write(ruby, message.into(), this.settings.format)?)
    }

    pub fn encode_record(ruby: &Ruby, this: &Self, message: Value) -> Result<Value, Error> {
        finish(ruby, this.write(ruby, message.into(), this.stream_format(ruby)?)?)
    }

    pub fn decode(ruby: &Ruby, this: &Self, input: Value) -> Result<Value, Error> {
        finish(ruby, this.read(ruby, input.into(), this.settings.format)?)
    }

    /// A record with its frame, which has that number in its stream and starts at that offset and line.
    pub fn decode_record(
        ruby: &Ruby,
        this: &Self,
        input: Value,
        number: u64,
        offset: u64,
        line: u64,
    ) -> Result<Value, Error> {
        let format = this.stream_format(ruby)?;
        let message = this.read(ruby, input.into(), format)?;
        let message = message.map_err(|error| this.framing_error(input.into(), format).unwrap_or(error));
        finish(ruby, message.map_err(|error| error.within(offset, (line, 1)).in_record(number)))
    }

    pub fn convert(ruby: &Ruby, this: &Self, input: Value, from: Value, to: Value) -> Result<Value, Error> {
        let (from, to) = (choose(ruby, ":from", &FORMATS, from)?, choose(ruby, ":to", &FORMATS, to)?);
        let converter = || Converter::new(&this.ty, from, to, this.settings.options());
        let converted = with_workspace(|workspace| {
            protect(|| {
                let out = &mut workspace.out;
                out.clear();
                as_input(input.into(), from)?
                    .with_bytes(|input| this.stack.run(|| converter().convert(input, out)))?;
                Ok(output(out, to))
            })
        });
        finish(ruby, converted?)
    }

    /// A record that is over the limit comes as its prefix alone, which a reader takes for a truncated one.
    fn framing_error(&self, record: Object, format: Format) -> Option<triwire::Error> {
        record.as_string().filter(|_| !is_text(format))?.with_bytes(|record| {
            match Records::new(&self.ty, format, self.settings.options(), record).next_record() {
                Err(StreamError::Framing(error)) => Some(error),
                _ => None,
            }
        })
    }

    fn stream_format(&self, ruby: &Ruby) -> Result<Format, Error> {
        match self.settings.format {
            Format::Protobuf => Ok(Format::ProtobufStream),
            Format::FlatBuffers => Ok(Format::FlatBuffersStream),
            Format::Json => Ok(Format::JsonLines),
            _ => Err(Error::new(ruby.exception_arg_error(), "the text format has no streams")),
        }
    }

    /// The outer error is one that Ruby has raised.
    fn write(
        &self,
        ruby: &Ruby,
        message: Object,
        format: Format,
    ) -> Result<triwire::internal::Result<Object>, Error> {
        let (coder, schema) = (&self.coder, ruby.get_inner(self.schema));
        with_workspace(|workspace| {
            protect(|| {
                // Measuring a value costs a walk, so only one that is over the least budget is measured.
                let mut budget = coder.budget(0);
                while let Err(error) = self.write_within(workspace, &schema, message, format, budget) {
                    if error.kind() != ErrorKind::ExpansionLimit {
                        return Err(error);
                    }
                    *workspace = Workspace::default();
                    match coder.budget(distinct_size(message)) {
                        deserved if deserved > budget => budget = deserved,
                        _ => return Err(error),
                    }
                }
                // The output is about to be copied, and a large record would be a third copy.
                if workspace.size() > LARGEST_KEPT {
                    workspace.drop_record();
                }
                Ok(output(&workspace.out, format))
            })
        })
    }

    #[inline(always)]
    fn write_within(
        &self,
        workspace: &mut Workspace,
        schema: &Schema,
        message: Object,
        format: Format,
        budget: u64,
    ) -> triwire::internal::Result<()> {
        let Self { coder, settings, stack, .. } = self;
        coder.build(workspace, format, budget, |record| {
            let mut reader = Reader {
                plan: schema.compiled.plan(),
                tables: schema.tables(),
                record,
                levels: coder.levels(),
                all_levels: coder.levels(),
                stack: *stack,
                ignore_unknown: settings.ignore_unknown,
            };
            reader.message(coder.root() as u32, message).map(drop)
        })?;
        stack.run(|| coder.encode(workspace, format))
    }

    fn read(
        &self,
        ruby: &Ruby,
        input: Object,
        format: Format,
    ) -> Result<triwire::internal::Result<Object>, Error> {
        let (Self { coder, settings: Settings { string_keys, defaults, .. }, .. }, schema) =
            (self, ruby.get_inner(self.schema));
        let (plan, tables) = (schema.compiled.plan(), schema.tables());
        with_workspace(|workspace| {
            protect(|| {
                as_input(input, format)?
                    .with_bytes(|input| self.stack.run(|| coder.decode(workspace, format, input)))?;
                let writer = Writer {
                    plan,
                    tables,
                    record: workspace.view(),
                    has_unknown: workspace.has_unknown(),
                    allowance: Allowance::new(workspace.room(), &self.settings.limits),
                    string_keys: *string_keys,
                    defaults: *defaults,
                };
                writer.message(coder.root() as u32, ROOT, 0)
            })
        })
    }
}

fn is_text(format: Format) -> bool {
    matches!(format, Format::Json | Format::JsonLines | Format::Text)
}

#[inline(always)]
fn as_input(input: Object, format: Format) -> triwire::internal::Result<RubyString> {
    let string = input.as_string().ok_or_else(|| mismatch("a String", input))?;
    if !(is_text(format) && string.needs_converting()) {
        return Ok(string);
    }
    let cause = "the text is not valid in its encoding, or has no UTF-8 form";
    string.to_utf8().ok_or_else(|| triwire::Error::new(ErrorKind::Malformed, cause))
}

#[inline(always)]
fn output(bytes: &[u8], format: Format) -> Object {
    if is_text(format) { Object::utf8(bytes) } else { Object::binary(bytes) }
}

#[inline(always)]
fn finish(ruby: &Ruby, result: triwire::internal::Result<Object>) -> Result<Value, Error> {
    result.map(Object::value).map_err(|error| raise(ruby, &error))
}
