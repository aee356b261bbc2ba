//! `Triwire::Schema`

use std::cell::{OnceCell, RefCell};
use std::path::PathBuf;

use magnus::prelude::*;
use magnus::typed_data::Obj;
use magnus::{DataTypeFunctions, Error, RString, Ruby, TypedData, gc};
use triwire_schema::Compiler;

use crate::errors::{raise, raise_schema};
use crate::object::{Object, protect};
use crate::tables::Tables;
use crate::workspace::on_thread;

/// The compilers recurse, and a fiber's stack is small.
const COMPILER_STACK: usize = 16 << 20;

#[derive(TypedData)]
#[magnus(class = "Triwire::Schema", free_immediately, mark)]
pub struct Schema {
    pub compiled: triwire_dynamic::Schema,
    /// It is filled once the schema is an object, and so can keep the names alive while they are made.
    tables: OnceCell<Tables>,
    /// Every object in the tables.
    names: RefCell<Vec<Object>>,
}

impl DataTypeFunctions for Schema {
    fn mark(&self, marker: &gc::Marker) {
        self.names.borrow().iter().for_each(|name| marker.mark(name.value()));
    }
}

impl Schema {
    /// Compiles the file at `path`, or else `text` as a file of that name.
    pub fn compile(
        ruby: &Ruby,
        path: PathBuf,
        text: Option<RString>,
        folders: Vec<PathBuf>,
    ) -> Result<Obj<Self>, Error> {
        let text = text.and_then(|text| Object::from(text.as_value()).as_string());
        let text = protect(|| text.map(|text| text.to_utf8().unwrap_or(text).with_bytes(<[u8]>::to_vec)))?;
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
        let schema = ruby.obj_wrap(Self { compiled, tables: OnceCell::new(), names: RefCell::default() });
        let keep = |name| {
            schema.names.borrow_mut().push(name);
            name
        };
        // Only a lack of memory raises here, and then what has been made so far is merely lost.
        let tables = protect(|| Tables::new(schema.compiled.plan(), &keep))?;
        schema.tables.get_or_init(|| tables);
        Ok(schema)
    }

    pub fn tables(&self) -> &Tables {
        self.tables.get().expect("a schema has its tables before Ruby code sees it")
    }
}
