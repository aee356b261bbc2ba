//! Finds and parses an input and all that it includes, each file once.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{Origin, ast, parser};
use crate::diagnostic::{Diagnostic, Result};
use crate::input::Input;
use crate::model::{File, FileId, Import, ImportKind, Model, SourceId, Sources, Syntax};

pub(super) struct Loader<'a> {
    folders: &'a [PathBuf],
    by_path: HashMap<PathBuf, SourceId>,
    /// As for flatc, copies of a file that keep its name are one file.
    by_content: HashMap<(Option<OsString>, Vec<u8>), SourceId>,
    ids: HashMap<SourceId, FileId>,
    inputs: HashSet<SourceId>,
}

/// A file of the model, with its declarations.
pub(super) struct Loaded {
    pub id: FileId,
    pub declarations: Vec<ast::Declaration>,
    /// Whether this input is the first to include the file.
    pub is_new: bool,
}

/// A file that is parsed but not yet in the model.
struct Parsed {
    name: String,
    source: SourceId,
    folder: Option<PathBuf>,
    ast: ast::File,
    /// Those of its includes that have been found so far.
    included: Vec<SourceId>,
}

impl Parsed {
    fn new(name: String, source: SourceId, folder: Option<&Path>, sources: &Sources) -> Result<Self> {
        let ast = parser::parse(source, sources.text(source), Origin::Written)?;
        Ok(Self { name, source, folder: folder.map(Path::to_owned), ast, included: Vec::new() })
    }
}

impl<'a> Loader<'a> {
    pub fn new(folders: &'a [PathBuf]) -> Self {
        Self {
            folders,
            by_path: HashMap::new(),
            by_content: HashMap::new(),
            ids: HashMap::new(),
            inputs: HashSet::new(),
        }
    }

    /// Returns an input and all that it includes, included files first, and adds the new ones to the model.
    pub fn load(&mut self, input: &Input, model: &mut Model) -> Result<Vec<Loaded>> {
        let source = self.first_copy(&input.path, input.source, &model.sources);
        if input.on_disk {
            self.by_path.entry(canonical(&input.path)).or_insert(source);
        }
        let files = self.follow_includes(input, source, &mut model.sources)?;
        for file in &files {
            let next = FileId(self.ids.len());
            self.ids.entry(file.source).or_insert(next);
        }
        if self.inputs.insert(source) {
            model.inputs.push(self.ids[&source]);
        }
        Ok(files.into_iter().map(|file| self.add_to_model(self.ids[&file.source], file, model)).collect())
    }

    /// Adds a binary schema to the model, given the `text` that was printed from it.
    pub fn load_printed(&self, input: &Input, text: SourceId, model: &mut Model) -> Result<Loaded> {
        let (id, name) = (FileId(model.files.len()), self.import_name(&input.path));
        let ast = parser::parse(text, model.sources.text(text), Origin::Printed)?;
        model.inputs.push(id);
        Ok(self.add_to_model(
            id,
            Parsed { name, source: input.source, folder: None, ast, included: Vec::new() },
            model,
        ))
    }

    /// Goes depth first with a stack of its own, since a chain of includes may be of any length.
    fn follow_includes(
        &mut self,
        input: &Input,
        source: SourceId,
        sources: &mut Sources,
    ) -> Result<Vec<Parsed>> {
        let home = input.path.parent().filter(|_| input.on_disk);
        let mut open = vec![Parsed::new(self.import_name(&input.path), source, home, sources)?];
        let mut seen = HashSet::from([source]);
        let mut done = Vec::new();
        while let Some(file) = open.last_mut() {
            let Some(include) = file.ast.includes.get(file.included.len()) else {
                done.extend(open.pop());
                continue;
            };
            let name = include.text.replace('\\', "/");
            let place = |error: Diagnostic| error.or_at(include.span);
            let path = self.find(&name, file.folder.as_deref(), home).map_err(place)?;
            let source = self.read(&path, sources).map_err(place)?;
            file.included.push(source);
            if seen.insert(source) {
                open.push(Parsed::new(name, source, path.parent(), sources)?);
            }
        }
        Ok(done)
    }

    fn find(&self, name: &str, beside: Option<&Path>, home: Option<&Path>) -> Result<PathBuf> {
        let folders = || beside.into_iter().chain(self.folders.iter().map(PathBuf::as_path)).chain(home);
        folders().map(|folder| folder.join(name)).find(|path| path.is_file()).ok_or_else(|| {
            let mut tried: Vec<_> = folders().map(|folder| folder.join(name).display().to_string()).collect();
            tried.dedup();
            let tried =
                if tried.is_empty() { String::new() } else { format!("; tried {}", tried.join(", ")) };
            Diagnostic::unplaced(format!("cannot find `{name}`"))
                .help(format!("add its folder with `-I`{tried}"))
        })
    }

    fn read(&mut self, path: &Path, sources: &mut Sources) -> Result<SourceId> {
        let key = canonical(path);
        if let Some(&source) = self.by_path.get(&key) {
            return Ok(source);
        }
        let source = self.first_copy(path, sources.read(path)?, sources);
        self.by_path.insert(key, source);
        Ok(source)
    }

    fn first_copy(&mut self, path: &Path, source: SourceId, sources: &Sources) -> SourceId {
        let content = (path.file_name().map(OsString::from), sources.text(source).to_vec());
        *self.by_content.entry(content).or_insert(source)
    }

    /// The path of an input below an include folder, or else its file name.
    fn import_name(&self, path: &Path) -> String {
        let below = self.folders.iter().find_map(|folder| path.strip_prefix(folder).ok());
        let name = below.map(Path::as_os_str).or(path.file_name()).unwrap_or_default();
        name.to_string_lossy().replace('\\', "/")
    }

    fn add_to_model(&self, id: FileId, file: Parsed, model: &mut Model) -> Loaded {
        let loaded = Loaded { id, declarations: file.ast.declarations, is_new: id.0 == model.files.len() };
        if !loaded.is_new {
            return loaded;
        }
        let mut listed = HashSet::from([file.source]);
        let included = file.included.into_iter().filter(|&source| listed.insert(source));
        model.files.push(File {
            name: file.name,
            syntax: Syntax::Fbs,
            package: String::new(),
            imports: included
                .map(|source| Import { file: self.ids[&source], kind: ImportKind::Public })
                .collect(),
            root_type: None,
            file_identifier: file.ast.identifier,
            file_extension: file.ast.extension,
            data: file.ast.data,
            options: file.ast.options,
            source: file.source,
        });
        loaded
    }
}

fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
