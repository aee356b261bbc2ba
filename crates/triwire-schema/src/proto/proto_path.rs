//! protoc's `--proto_path`, and the names that it gives to files.
//!
//! Names end up in descriptors, so the rules are protoc's: paths are compared as they are written, and
//! no folder is searched that is not listed.

use std::env;
use std::path::{Component, Path, PathBuf};

use super::builtin;
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{SourceId, Sources};

#[derive(Clone, Debug, Default)]
pub struct ProtoPath(Vec<Root>);

/// The files in `folder` have names that start with `prefix`.
#[derive(Clone, Debug, Default)]
struct Root {
    prefix: PathBuf,
    folder: PathBuf,
}

impl ProtoPath {
    /// Each value is a list like `PATH`, of `FOLDER` or `PREFIX=FOLDER`. With none, it is the current folder.
    pub fn new(values: &[PathBuf]) -> Self {
        let entries = values.iter().flat_map(env::split_paths).filter(|entry| !entry.as_os_str().is_empty());
        let roots: Vec<_> = entries.map(|entry| Root::new(&entry)).collect();
        Self(if roots.is_empty() { vec![Root::default()] } else { roots })
    }

    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|root| &*root.folder)
    }

    /// The file that has this name.
    pub fn find(&self, name: &Path) -> Option<PathBuf> {
        self.0.iter().filter_map(|root| moved(name, &root.prefix, &root.folder)).find(|path| path.is_file())
    }

    /// Reads a file of the command line, given by its path or else by its name, and returns the name too.
    pub fn read_input(&self, file: &Path, sources: &mut Sources) -> Result<(String, SourceId)> {
        let given = without_dots(file);
        let within = self.0.iter().find_map(|root| moved(&given, &root.folder, &root.prefix));
        let (is_path, name) = match within.filter(|_| given.exists()) {
            Some(name) => (true, name),
            None => (false, given.clone()),
        };
        let text = name.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
        let source = match (self.find(&name), builtin::text(&text)) {
            (Some(found), _) if is_path && found != given => {
                let (file, found) = (file.display(), found.display());
                let cause = format!("{file} is hidden by {found}, which also has the name {text}");
                return Err(Diagnostic::unplaced(cause).help("put its folder first among those of `-I`"));
            }
            (Some(found), _) => sources.read(&found)?,
            (None, Some(builtin)) => sources.add(&text, builtin.as_bytes())?,
            (None, None) if given.is_file() => {
                return Err(Diagnostic::unplaced(format!("{} is in no folder of `-I`", file.display()))
                    .help("add a folder that its path starts with, letter for letter"));
            }
            (None, None) => {
                let cause = format!("cannot find {}, as a path or in a folder of `-I`", file.display());
                return Err(Diagnostic::unplaced(cause));
            }
        };
        Ok((text, source))
    }
}

impl Root {
    fn new(entry: &Path) -> Self {
        match entry.to_str().and_then(|entry| entry.split_once('=')) {
            // The `=` may also be part of a folder's name, so what exists on disk decides.
            Some((prefix, folder)) if Path::new(folder).exists() || !entry.exists() => {
                Self { prefix: without_dots(prefix.as_ref()), folder: without_dots(folder.as_ref()) }
            }
            _ => Self { prefix: PathBuf::new(), folder: without_dots(entry) },
        }
    }
}

/// Replaces the start `from` of a path by `to`, unless the rest has a `..` or a root.
fn moved(path: &Path, from: &Path, to: &Path) -> Option<PathBuf> {
    let rest = path.strip_prefix(from).ok()?.components();
    rest.clone()
        .all(|part| matches!(part, Component::Normal(_)))
        .then(|| to.components().chain(rest).collect())
}

fn without_dots(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}
