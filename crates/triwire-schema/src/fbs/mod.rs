//! The `.fbs` compiler.
//!
//! `includes` finds the files, `lexer` and `parser` turn each into an `ast`, and `resolve` adds the
//! declarations to the model in the order that flatc reads them, on which their meaning depends.
//! Last, `layout` checks that everything fits the format.

mod ast;
mod attributes;
mod defaults;
mod enums;
mod fields;
mod includes;
mod layout;
mod lexer;
mod names;
mod numbers;
mod parser;
mod resolve;
mod slots;

pub(crate) use layout::{StructLayout, struct_layouts};

use crate::compiler::{Compiler, Input};
use crate::diagnostic::Result;
use crate::model::Model;

pub(crate) fn compile(compiler: &Compiler, inputs: &[Input], model: &mut Model) -> Result<()> {
    let mut loader = includes::Loader::new(&compiler.include);
    let mut resolver = resolve::Resolver::new(model);
    for input in inputs {
        let files = loader.load(input, resolver.model)?;
        resolver.add(files)?;
    }
    let layouts: Vec<Option<StructLayout>> = struct_layouts(model);
    layout::check(model, &layouts, compiler.max_depth)
}
