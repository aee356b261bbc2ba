//! The `.fbs` compiler.
//!
//! `includes` finds the files, `lexer` and `parser` turn each into an `ast`, and `resolve` adds the
//! declarations to the model in the order that flatc reads them, on which their meaning depends.
//! Last, `layout` checks that everything fits the format.

mod ast;
mod attributes;
mod defaults;
mod enums;
mod field_attributes;
mod fields;
mod includes;
mod layout;
mod lexer;
mod names;
mod numbers;
mod parser;
mod resolve;
mod slots;

pub(crate) use attributes::is_built_in_attribute;
pub(crate) use layout::{StructLayout, struct_layouts};
pub(crate) use names::scalar_name;

use crate::diagnostic::Result;
use crate::input::{Input, Settings};
use crate::model::{Model, SourceId};

/// Where a text comes from.
#[derive(Clone, Copy, Default, PartialEq)]
enum Origin {
    #[default]
    Written,
    /// From a binary schema. A dot may come before a full name, which then means just that type.
    Printed,
}

/// As for flatc, each input sees only what it includes.
pub(crate) fn compile(settings: &Settings, inputs: &[Input], model: &mut Model) -> Result<()> {
    let mut loader = includes::Loader::new(&settings.include);
    let mut resolver = resolve::Resolver::new(model);
    for input in inputs {
        let files = loader.load(input, resolver.model)?;
        resolver.add(files, Origin::Written)?;
    }
    layout::check(model, &struct_layouts(model), settings.max_depth)
}

/// Compiles binary schemas, each with the text that was printed from it. They see each other's types.
pub(crate) fn compile_printed<'a>(
    settings: &Settings,
    texts: impl Iterator<Item = (&'a Input, SourceId)>,
    model: &mut Model,
) -> Result<()> {
    let loader = includes::Loader::new(&settings.include);
    let files = texts.map(|(input, text)| loader.load_printed(input, text, model)).collect::<Result<_>>()?;
    resolve::Resolver::new(model).add(files, Origin::Printed)?;
    layout::check(model, &struct_layouts(model), settings.max_depth)
}
