//! `Triwire::Schema`

use std::path::PathBuf;
use std::sync::Arc;

use magnus::prelude::*;
use magnus::{DataTypeFunctions, Error, RString, Ruby, TypedData};
use triwire_dynamic::host::Binding;
use triwire_schema::Compiler;

use crate::errors::{raise, raise_schema};
use crate::vm::{self, Name, on_thread};

/// The compilers recurse, and a fiber's stack is small.
const COMPILER_STACK: usize = 16 << 20;

#[derive(TypedData, DataTypeFunctions)]
#[magnus(class = "Triwire::Schema", free_immediately)]
pub struct Schema {
    pub binding: Arc<Binding<Name>>,
}

impl Schema {
    /// Compiles the file at `path`, or else `text` as a file of that name.
    pub fn compile(
        ruby: &Ruby,
        path: PathBuf,
        text: Option<RString>,
        folders: Vec<PathBuf>,
    ) -> Result<Self, Error> {
        let text = text.map_or(Ok(None), |text| vm::utf8_or_bytes(text.as_value()))?;
        let compiler = folders.into_iter().fold(Compiler::default(), Compiler::include);
        let compiled = on_thread(COMPILER_STACK, || {
            let model = match &text {
                Some(text) => compiler.compile_text(&path.to_string_lossy(), text),
                None => compiler.compile(&[&path]),
            };
            model.map(|model| triwire_dynamic::Schema::new(&model))
        });
        let compiled =
            compiled.map_err(|error| raise(ruby, &error))?.map_err(|error| raise_schema(ruby, &error))?;
        Ok(Self { binding: Arc::new(Binding::new(compiled, |text| Name::new(ruby, text))?) })
    }
}
