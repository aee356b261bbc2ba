//! Runs the engine's walks and codecs on Ruby's values.

use std::sync::Arc;

use magnus::Value;
use triwire::internal::Result;
use triwire::{Error, ErrorKind};
use triwire_dynamic::host::{self, Binding, Sink, Source};
use triwire_dynamic::{Format, MessageType};

use super::object::Object;
use super::stack::Stack;
use super::{Name, Vm};
use crate::options::Settings;

/// The outer error is one that Ruby has raised, and the inner one is the engine's.
pub type Outcome<T = Value> = std::result::Result<Result<T>, magnus::Error>;

pub struct Coder {
    engine: host::Coder<Name>,
    stack: Stack,
    string_keys: bool,
    defaults: bool,
}

impl Coder {
    pub fn new(binding: Arc<Binding<Name>>, ty: MessageType, settings: &Settings) -> Self {
        let &Settings { string_keys, defaults, limits, .. } = settings;
        let engine = host::Coder::new(binding, ty, settings.options());
        Self { engine, stack: Stack::for_limits(&limits), string_keys, defaults }
    }

    pub fn ty(&self) -> &MessageType {
        self.engine.ty()
    }

    pub fn encode(&self, message: Value, format: Format) -> Outcome {
        let workspace = &mut self.engine.workspace();
        // SAFETY: the closure only borrows the workspace, and runs a walk of the engine's.
        unsafe {
            Vm::enter(message, self.stack, |vm, message| {
                let bytes = self.engine.encode(workspace, vm, message, format)?;
                output(vm, bytes, format)
            })
        }
    }

    /// Decodes the part of `input` that `find` gives, if it gives one.
    #[inline(always)]
    pub fn decode(
        &self,
        input: Value,
        format: Format,
        mut find: impl FnMut(&[u8]) -> Result<Option<&[u8]>> + Send,
    ) -> Outcome<Option<Value>> {
        let workspace = &mut self.engine.workspace();
        // SAFETY: the closure only borrows the workspace and `find`, and runs a walk of the engine's.
        unsafe {
            Vm::enter(input, self.stack, |vm, input| {
                let decoded = read(vm, input, format, |bytes| {
                    find(bytes)?.map(|record| self.engine.decode(workspace, format, record)).transpose()
                });
                let Some(decoded) = decoded? else { return Ok(None) };
                vm.string_keys = self.string_keys;
                Ok(Some(decoded.to_value(vm, self.defaults)?.into_value()))
            })
        }
    }

    pub fn convert(&self, input: Value, from: Format, to: Format) -> Outcome {
        let workspace = &mut self.engine.workspace();
        // SAFETY: the closure only borrows the workspace.
        unsafe {
            Vm::enter(input, self.stack, |vm, input| {
                let bytes = read(vm, input, from, |bytes| self.engine.convert(workspace, from, to, bytes))?;
                output(vm, bytes, to)
            })
        }
    }
}

/// Runs a codec on the bytes of a String, which for a format of text are converted to UTF-8.
#[inline(always)]
fn read<T: Send>(
    vm: &mut Vm,
    input: &Object,
    format: Format,
    codec: impl FnOnce(&[u8]) -> Result<T> + Send,
) -> Result<T> {
    let Some(string) = input.as_string() else {
        return Err(Error::invalid(format_args!("expected a String, found {}", vm.describe(input))));
    };
    let run = |vm: &Vm, bytes: &[u8]| vm.run_codec(|| codec(bytes));
    if !(format.is_text() && string.needs_converting()) {
        return run(vm, string.bytes(vm));
    }
    let cause = "the text is not valid in its encoding, or has no UTF-8 form";
    let converted = vm.with_converted(string, |vm, utf8| run(vm, utf8.bytes(vm)));
    converted.unwrap_or_else(|| Err(Error::new(ErrorKind::Malformed, cause)))
}

#[inline(always)]
fn output(vm: &mut Vm, bytes: &[u8], format: Format) -> Result<Value> {
    Ok(if format.is_text() { vm.new_string(bytes) } else { vm.new_bytes(bytes) }?.into_value())
}
