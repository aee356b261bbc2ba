//! Binary schemas (`.bfbs`), in both directions.
//!
//! To write one, `reflect` describes the model as a `reflection::Schema`, and `encode` makes that a
//! FlatBuffer. To read one, `decode` verifies it, `restore` puts back what flatc has dropped, and
//! `print` turns it into text for the `.fbs` compiler, which checks every rule of the language. Last,
//! `agree` holds the offsets and sizes in the file to those that follow from the text.
//!
//! A file that is written here differs from flatc's in these values:
//!
//! - A `ulong` default of 2^63 or more is stored by its bits, and -0.0 keeps its sign. flatc stores 0 for
//!   both, which changes the meaning of data. Given our file, flatc prints such a `ulong` field correctly,
//!   and refuses JSON that sets it.
//! - A `bool` default of 2 to 255 is stored as 1.
//! - A string with the default `"0"` is not marked optional. flatc takes that value for no default.
//! - A `flexbuffer` or a `nested_flatbuffer` that is declared as a vector of an enum is `[ubyte]`, since the
//!   enum's names mean nothing there.
//! - A file's includes are sorted by name and never list the file itself. flatc's order depends on how it
//!   came to each file.
//! - File names are always written. flatc leaves them out if the input's path has no folder.

mod agree;
mod decode;
mod encode;
mod paths;
mod print;
mod reflect;
mod reflection;
mod restore;
mod slots;
#[cfg(test)]
mod tests;

pub(crate) use self::reflect::attributes_of;

use std::collections::HashSet;
use std::fmt::Display;
use std::path::Path;

use crate::diagnostic::{Diagnostic, Error, Result};
use crate::input::{Input, Settings, build};
use crate::model::{Model, Syntax};
use crate::{export, fbs};

/// Compiles binary schemas. Each input's source holds its bytes.
pub(crate) fn compile(settings: &Settings, inputs: &[Input], model: &mut Model) -> Result<()> {
    let (mut schemas, mut texts, mut known) = (Vec::new(), Vec::new(), HashSet::new());
    for input in inputs {
        let mut schema = decode::decode(model.sources.text(input.source)).map_err(|it| invalid(input, it))?;
        restore::restore(&mut schema);
        let text = print::print(&schema, &mut known).map_err(|cause| invalid(input, cause))?;
        texts.push(model.sources.add(&format!("{} (as text)", input.path.display()), text.as_bytes())?);
        schema.for_each_item(|item| (item.attributes, item.doc_lines) = Default::default());
        schemas.push(schema);
    }
    fbs::compile_printed(settings, inputs.iter().zip(texts), model)?;
    let derived = reflect::Reflector::new(model);
    let agree = |(input, schema)| agree::check(schema, &derived).map_err(|cause| invalid(input, cause));
    inputs.iter().zip(&schemas).try_for_each(agree)
}

fn invalid(input: &Input, cause: impl Display) -> Diagnostic {
    Diagnostic::unplaced(format!("{} is not a valid binary schema: {cause}", input.path.display()))
}

/// What `flatc -b --schema --bfbs-comments --bfbs-builtins` writes for a `.fbs`, or for the one that is
/// exported from a `.proto`.
pub fn write(model: &Model) -> std::result::Result<Vec<u8>, Error> {
    match model.inputs.first().map(|&input| &model[input]) {
        Some(file) if file.syntax != Syntax::Fbs => {
            let name = Path::new(&file.name).with_extension("fbs");
            let mut gaps = export::Gaps::new();
            let text = export::to_sparse_fbs(model, Some(&mut gaps))?;
            let mut schema = reflect::reflect(&build(|exported| {
                let input = Input::of_text(&name.to_string_lossy(), text.as_bytes(), exported)?;
                fbs::compile(&Settings::default(), &[input], exported)
            })?);
            for object in &mut schema.objects {
                object.leave_gaps(gaps.remove(&object.item.name).unwrap_or_default());
            }
            encoded(&schema, false)
        }
        _ => encoded(&reflect::reflect(model), false),
    }
}

/// What `flatc -b --schema` writes for a `.fbs`: no comments, and no built-in attributes.
pub fn write_bare(model: &Model, size_prefixed: bool) -> std::result::Result<Vec<u8>, Error> {
    let mut schema = reflect::reflect(model);
    schema.for_each_item(|item| {
        item.doc_lines.clear();
        item.attributes.retain(|(name, _)| !fbs::is_built_in_attribute(name));
    });
    encoded(&schema, size_prefixed)
}

/// Whether `bytes` come from [`write`]. That starts with the root table and ends with the vtables, whereas
/// flatc puts the root's vtable before it.
pub fn is_own(bytes: &[u8]) -> bool {
    let word = |at: usize| Some(i32::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
    let to_vtable = word(0).and_then(|root| word(root.try_into().ok()?));
    bytes.get(4..8) == Some(&slots::IDENTIFIER) && to_vtable.is_some_and(|distance| distance < 0)
}

fn encoded(schema: &reflection::Schema, size_prefixed: bool) -> std::result::Result<Vec<u8>, Error> {
    encode::encode(schema, size_prefixed).map_err(|error| Error::new(error.to_string()))
}
