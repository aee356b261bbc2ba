//! Which of a schema's imports the verdicts depend on.

use std::collections::HashSet;

use crate::model::{FileId, Model, Scope, Type};
use crate::proto::builtin;

/// All imports, apart from the well-known types and from what serves only options.
pub fn decisive_imports(model: &Model) -> Vec<FileId> {
    let is_option = |extended: &Scope| extended.full_name.starts_with("google.protobuf.");
    let (options, extensions): (Vec<_>, Vec<_>) =
        model.extensions.iter().partition(|it| is_option(&model[it.extends].scope));
    let has_options: HashSet<_> = options.iter().map(|it| it.scope.file).collect();

    // A file leads to its imports, but to one that declares options only if it has a use for its types.
    let imports = model.files.iter().map(|file| file.imports.iter().map(|import| import.file));
    let mut leads: Vec<Vec<_>> =
        imports.map(|all| all.filter(|it| !has_options.contains(it)).collect()).collect();
    let fields = model.messages.iter().flat_map(|it| it.fields.iter().map(|field| (&it.scope, field.ty)));
    let added = extensions.iter().map(|it| (&it.scope, it.field.ty));
    let called = model.services.iter().flat_map(|service| {
        let types = service.methods.iter().flat_map(|it| [it.request, it.response]);
        types.map(|ty| (&service.scope, Type::Message(ty)))
    });
    for (user, ty) in fields.chain(added).chain(called) {
        match ty {
            Type::Message(id) => leads[user.file.0].push(model[id].scope.file),
            Type::Enum(id) => leads[user.file.0].push(model[id].scope.file),
            _ => {}
        }
    }
    extensions.iter().for_each(|it| leads[model[it.extends].scope.file.0].push(it.scope.file));

    let (mut reached, mut open) = (model.input_set(), model.inputs.clone());
    while let Some(file) = open.pop() {
        open.extend(leads[file.0].iter().filter(|&&next| reached.insert(next)));
    }
    let inputs = model.input_set();
    let is_decisive = |file: &FileId| {
        reached.contains(file) && !inputs.contains(file) && builtin::text(&model[*file].name).is_none()
    };
    (0..model.files.len()).map(FileId).filter(is_decisive).collect()
}
