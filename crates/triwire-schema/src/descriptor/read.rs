//! Descriptor sets as schemas.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use super::restore::{Named, Restored, restore};
use super::spelling::escaped;
use crate::diagnostic::{Diagnostic, Result};
use crate::input::{Input, Settings};
use crate::model::{Model, Span, Type};
use crate::proto::numbers::{NAME, file, set};
use crate::proto::wire::Record;
use crate::proto::{self, builtin};

/// Compiles descriptor sets. Each input's source holds its bytes.
pub(crate) fn compile(settings: &Settings, sets: &[Input], model: &mut Model) -> Result<()> {
    let (mut inputs, mut named_types) = (Vec::new(), HashMap::new());
    for (name, path, restored) in restore_all(settings, sets, model)? {
        let source = model.sources.add(&path, restored.text.as_bytes())?;
        for (target, place, bytes) in restored.options {
            model.details.options.insert((target, Span::new(source, place)), bytes);
        }
        named_types.extend(restored.named_types.into_iter().map(|it| (Span::new(source, it.0), it.1)));
        inputs.push(Input { source, path: name.into(), on_disk: false });
    }
    proto::compile_restored(settings, &inputs, model)?;
    check_named_types(model, &named_types)?;

    let imported: HashSet<_> = model.files.iter().flat_map(|it| &it.imports).map(|it| it.file).collect();
    model.inputs.retain(|file| !imported.contains(file));
    Ok(())
}

/// Each file once, with its name and with the path that diagnostics give it.
fn restore_all(
    settings: &Settings,
    sets: &[Input],
    model: &Model,
) -> Result<Vec<(String, String, Restored)>> {
    let (mut files, mut positions) = (Vec::<(&str, &Input, Record)>::new(), HashMap::new());
    for set in sets {
        let loading = |error: Diagnostic| error.within(format_args!("cannot load {}", set.path.display()));
        for (name, record) in files_of(model.sources.text(set.source)).map_err(loading)? {
            match positions.entry(name) {
                Entry::Vacant(entry) => {
                    entry.insert(files.len());
                    files.push((name, set, record));
                }
                // Sets from different versions of protoc differ in the files that come with it.
                Entry::Occupied(_) if builtin::text(name).is_some() => {}
                Entry::Occupied(entry) => {
                    let (_, first_set, first) = &files[*entry.get()];
                    if !first.agrees_with(&record, |number| number != file::SOURCE_INFO && number < 1000) {
                        let cause =
                            format!("its {name} differs from the one in {}", first_set.path.display());
                        return Err(loading(Diagnostic::unplaced(cause)));
                    }
                }
            }
        }
    }
    let is_known = |name: &str| positions.contains_key(name) || builtin::text(name).is_some();
    let restore = |(name, set, record): &(&str, &Input, Record)| {
        let path = format!("{} ({name})", set.path.display());
        match restore(record, settings.max_depth, &is_known) {
            Ok(restored) => Ok(((*name).to_owned(), path, restored)),
            Err(error) => Err(error.within(format_args!("cannot load {path}"))),
        }
    };
    files.iter().map(restore).collect()
}

pub(super) fn files_of(bytes: &[u8]) -> Result<Vec<(&str, Record<'_>)>> {
    let mut files = Vec::new();
    for record in Record::parse(bytes)?.messages(set::FILE) {
        let record = record?;
        let name = record.string(NAME).unwrap_or_default();
        match str::from_utf8(name) {
            Ok(name) if proto::is_import_path(name) && !name.contains(char::is_control) => {
                files.push((name, record));
            }
            _ => {
                let shown = escaped(&name[..name.len().min(100)]);
                return Err(Diagnostic::unplaced(format!("\"{shown}\" cannot be the name of a .proto file")));
            }
        }
    }
    if files.is_empty() { Err(Diagnostic::unplaced("it describes no file")) } else { Ok(files) }
}

/// A descriptor says whether a name means a message or an enum, which text cannot.
fn check_named_types(model: &Model, expected: &HashMap<Span, Named>) -> Result<()> {
    let fields = model.messages.iter().flat_map(|it| &it.fields);
    let extensions = model.extensions.iter().chain(&model.details.shadowed_extensions);
    for field in fields.chain(extensions.map(|it| &it.field)) {
        let wanted = match (expected.get(&field.item.span), field.ty) {
            (None, _)
            | (Some(Named::Message | Named::Either), Type::Message(_))
            | (Some(Named::Enum | Named::Either), Type::Enum(_)) => continue,
            (Some(Named::Message), _) => "a message",
            (Some(Named::Enum), _) => "an enum",
            (Some(Named::Either), _) => "a message or an enum",
        };
        let message = format!("the descriptor says that this field holds {wanted}, but its type is not one");
        return Err(Diagnostic::new(field.item.span, message));
    }
    Ok(())
}
