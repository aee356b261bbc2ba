//! The names that a binary schema gives to the files that it was made from.

use std::iter::repeat_n;
use std::path::{Path, PathBuf};

use crate::model::{File, Model};

/// For each file, `//` and its path from the folder of the first input.
pub(super) fn of_files(model: &Model) -> Vec<String> {
    let on_disk = |file: &File| Path::new(model.sources.path(file.source)).canonicalize().ok();
    let first = model.inputs.first().and_then(|&input| on_disk(&model[input]));
    let root = first.as_deref().and_then(Path::parent);
    let name = |file: &File| match (root, on_disk(file)) {
        (Some(root), Some(path)) => relative(root, &path).to_string_lossy().replace('\\', "/"),
        _ => file.name.clone(),
    };
    model.files.iter().map(|file| format!("//{}", name(file))).collect()
}

fn relative(folder: &Path, path: &Path) -> PathBuf {
    let shared = folder.iter().zip(path).take_while(|(a, b)| a == b).count();
    repeat_n("..".as_ref(), folder.iter().count() - shared).chain(path.iter().skip(shared)).collect()
}
