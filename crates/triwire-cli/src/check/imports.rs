//! Where the old version finds its imports. No change can show in one that it takes from the new version.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use triwire_schema::evolution::{Finding, Location, decisive_imports};
use triwire_schema::model::{FileId, Model};

use crate::failure::{Failure, Result};
use crate::flags::SchemaFiles;
use crate::io::folder_of;

/// The two sides, as the command line gives them.
pub struct Layout<'a> {
    pub old: &'a [PathBuf],
    pub old_include: &'a [PathBuf],
    pub new: &'a SchemaFiles,
}

impl Layout<'_> {
    /// The folders to search for the imports of OLD.
    pub fn folders(&self) -> Vec<PathBuf> {
        match self.old_include {
            [] => self.around_old().chain(self.new.include.iter().cloned()).collect(),
            given => given.to_vec(),
        }
    }

    /// For each `-I` folder, the folder that has the same path relative to OLD as that one has relative to NEW.
    fn around_old(&self) -> impl Iterator<Item = PathBuf> {
        let (old, new) = (self.old[0].with_file_name(""), home(&self.new.files[0]));
        self.new.include.iter().filter_map(move |folder| {
            let folder = real(folder);
            let fork = new.ancestors().find(|around| folder.starts_with(around))?;
            let (up, down) = (new.strip_prefix(fork).ok()?, folder.strip_prefix(fork).ok()?);
            let climb = |around: PathBuf, _| match around.file_name() {
                Some(_) => around.with_file_name(""),
                None => around.join(".."),
            };
            let around = up.iter().fold(old.clone(), climb);
            let around = if around.as_os_str().is_empty() { ".".into() } else { around };
            // There is no mirror if OLD is a lone file with no such tree around it, or if the path leads to NEW's own
            // folder.
            let mirror = around.join(down);
            (around.join(up).is_dir() && mirror.is_dir() && real(&mirror) != folder).then_some(mirror)
        })
    }

    /// Fails if OLD takes an import from NEW's files, unless the command line shows that this is intended. In that
    /// case, each import that both versions read gets a note.
    pub fn check(&self, old: &Model, new: &Model) -> Result<Vec<Finding>> {
        let of_new: HashSet<_> = (0..new.files.len()).filter_map(|file| on_disk(new, FileId(file))).collect();
        let of_old: Vec<_> =
            self.old.iter().map(|file| home(file)).chain(self.around_old().map(|it| real(&it))).collect();
        // A schema that is checked against itself has the same imports. A descriptor set that lacks its own may be of any age.
        let texts = |model: &Model| {
            model.inputs.iter().map(|&file| on_disk(model, file)).collect::<Option<HashSet<_>>>()
        };
        let is_itself = texts(old).is_some_and(|files| Some(files) == texts(new));
        let is_meant = is_itself || !self.old_include.is_empty();
        let mut notes = Vec::new();
        for (file, path) in
            decisive_imports(old).into_iter().filter_map(|file| Some((file, on_disk(old, file)?)))
        {
            let (is_shared, shown) = (of_new.contains(&path), old.sources.path(old[file].source));
            let is_own = || of_old.iter().any(|folder| path.starts_with(folder));
            let folder = self.new.include.iter().find(|folder| path.starts_with(real(folder)));
            if !is_meant && (is_shared || folder.is_some() && !is_own()) {
                let folder = folder.map_or(folder_of(&self.old[0]), PathBuf::as_path).display();
                return Err(Failure::new(format_args!(
                    "cannot tell whether the change is safe: {} takes its import {shown} from the new version, and its own may have differed",
                    self.old[0].display()
                ))
                .hint("name the folders of the old imports with --against-include, or check against a descriptor set or a .bfbs that holds them")
                .hint(format_args!("if the imports have not changed, pass --against-include {folder}, and so for each other folder")));
            }
            notes.extend(is_shared.then(|| Finding {
                location: Location { file: shown.into(), line: 1 },
                name: old[file].name.clone(),
                breaks: Vec::new(),
                reason:
                    "both versions read this file, so the verdicts hold only if it has not changed".into(),
            }));
        }
        Ok(notes)
    }
}

fn real(path: &Path) -> PathBuf {
    Path::new(".").join(path).canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn home(file: &Path) -> PathBuf {
    real(&file.with_file_name(""))
}

/// `None` for a file that is built in, or restored from a descriptor set.
fn on_disk(model: &Model, file: FileId) -> Option<PathBuf> {
    Path::new(model.sources.path(model[file].source)).canonicalize().ok()
}
