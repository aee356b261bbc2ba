//! Finds the files that the inputs import, and links each after its own imports.

use std::collections::HashMap;
use std::path::{self, Component, Path, PathBuf};

use super::link::Linker;
use super::proto_path::ProtoPath;
use super::tree::{self, Name};
use super::{builtin, parser};
use crate::diagnostic::{Diagnostic, Result};
use crate::input::{Input, Settings};
use crate::model::{FileId, Import, Model, SourceId, Span};

pub fn compile(
    settings: &Settings,
    proto_path: ProtoPath,
    inputs: &[Input],
    model: &mut Model,
) -> Result<()> {
    load_all(settings, proto_path, inputs, false, model)
}

/// For inputs whose text was made from descriptors.
pub fn compile_restored(settings: &Settings, inputs: &[Input], model: &mut Model) -> Result<()> {
    load_all(settings, ProtoPath::default(), inputs, true, model)
}

fn load_all(
    settings: &Settings,
    proto_path: ProtoPath,
    inputs: &[Input],
    are_restored: bool,
    model: &mut Model,
) -> Result<()> {
    let origins: Vec<_> = inputs.iter().map(Origin::of_input).collect();
    let mut loader = Loader {
        settings,
        proto_path,
        inputs: origins.iter().cloned().zip(inputs).rev().collect(),
        are_restored,
        linked: HashMap::new(),
        names: HashMap::new(),
        open: Vec::new(),
        linker: Linker::default(),
        model,
    };
    for (origin, input) in origins.into_iter().zip(inputs) {
        let file = loader.load(&origin, input)?;
        if std::ptr::eq(loader.inputs[&origin], input) {
            loader.model.inputs.push(file);
        }
    }
    loader.linker.finish(loader.model);
    Ok(())
}

/// What makes two files the same file.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Origin {
    Disk(PathBuf),
    /// An input that was given as text.
    Text(PathBuf),
    Builtin(&'static str),
}

impl Origin {
    fn of_input(input: &Input) -> Self {
        if input.on_disk { Self::on_disk(&input.path) } else { Self::Text(input.path.clone()) }
    }

    fn on_disk(path: &Path) -> Self {
        Self::Disk(path.canonicalize().unwrap_or_else(|_| path.to_owned()))
    }
}

/// A file that is parsed and waits for its imports.
struct Open<'a> {
    origin: Origin,
    name: String,
    source: SourceId,
    tree: tree::File,
    /// The folder of the input that led here.
    folder: Option<&'a Path>,
    imports: Vec<Import>,
    imported_at: HashMap<FileId, Span>,
}

struct Loader<'a> {
    settings: &'a Settings,
    /// Searched before the folders of the settings.
    proto_path: ProtoPath,
    inputs: HashMap<Origin, &'a Input>,
    are_restored: bool,
    /// `None` for a file that is still open.
    linked: HashMap<Origin, Option<FileId>>,
    names: HashMap<String, SourceId>,
    /// Each imports the next. A list rather than recursion, as a chain of imports may be long.
    open: Vec<Open<'a>>,
    linker: Linker,
    model: &'a mut Model,
}

impl<'a> Loader<'a> {
    fn load(&mut self, origin: &Origin, input: &'a Input) -> Result<FileId> {
        if let Some(&Some(file)) = self.linked.get(origin) {
            return Ok(file);
        }
        let mut current = self.open_input(origin.clone(), input)?;
        loop {
            if let Some(import) = current.tree.imports.get(current.imports.len()) {
                let (path, folder) = (import.path.clone(), current.folder);
                let (origin, found) = self.locate(&path, folder)?;
                match self.linked.get(&origin) {
                    Some(&Some(file)) => current.add_import(file)?,
                    Some(None) => return Err(self.cycle(&current, &origin, path.span)),
                    None => {
                        let next = self.open_import(origin, &path.text, &found, folder);
                        self.open.push(current);
                        current = next.map_err(|error| error.or_at(path.span))?;
                    }
                }
                continue;
            }
            let Open { origin, name, source, tree, imports, .. } = current;
            let file = self.linker.link(self.model, name, source, tree, imports)?;
            self.linked.insert(origin, Some(file));
            let Some(importer) = self.open.pop() else { return Ok(file) };
            current = importer;
            current.add_import(file)?;
        }
    }

    /// Finds an import, and gives its path as the user would type it too.
    fn locate(&self, name: &Name, folder: Option<&Path>) -> Result<(Origin, PathBuf)> {
        let path = Path::new(&name.text);
        if !is_import_path(&name.text) {
            let message = "the path of an import is relative to an include folder, without `.`, `..` or `\\`";
            return Err(Diagnostic::new(name.span, message));
        }
        let text = Origin::Text(path.to_owned());
        if self.inputs.contains_key(&text) {
            return Ok((text, path.to_owned()));
        }
        let folders = self.settings.include.iter().map(PathBuf::as_path).chain(folder);
        let in_folders = || folders.clone().map(|folder| folder.join(path)).find(|path| path.is_file());
        if let Some(found) = self.proto_path.find(path).or_else(in_folders) {
            return Ok((Origin::on_disk(&found), found));
        }
        let folders = self.proto_path.folders().chain(folders);
        match builtin::text(&name.text) {
            Some(text) => Ok((Origin::Builtin(text), path.to_owned())),
            None if self.are_restored => Err(not_found(name, folders, folder).help(
                "make the set with `--include_imports`, or add the include folder that holds the file",
            )),
            None => Err(not_found(name, folders, folder)),
        }
    }

    fn open_input(&mut self, origin: Origin, input: &'a Input) -> Result<Open<'a>> {
        if !input.on_disk {
            return self.parse(origin, input.path.display().to_string(), input.source, None);
        }
        let within = self.settings.include.iter().find_map(|folder| relative(&input.path, folder));
        let name = within.unwrap_or_else(|| input.path.file_name().unwrap_or_default().into());
        let parts: Vec<_> = name.iter().map(|part| part.to_string_lossy()).collect();
        self.parse(origin, parts.join("/"), input.source, input.path.parent())
    }

    fn open_import(
        &mut self,
        origin: Origin,
        name: &str,
        path: &Path,
        folder: Option<&'a Path>,
    ) -> Result<Open<'a>> {
        if let Some(input) = self.inputs.get(&origin) {
            return self.open_input(origin, input);
        }
        let source = match origin {
            Origin::Builtin(text) => self.model.sources.add(name, text.as_bytes())?,
            _ => self.model.sources.read(path)?,
        };
        self.parse(origin, name.to_owned(), source, folder)
    }

    fn parse(
        &mut self,
        origin: Origin,
        name: String,
        source: SourceId,
        folder: Option<&'a Path>,
    ) -> Result<Open<'a>> {
        let sources = &self.model.sources;
        if let Some(other) = self.names.insert(name.clone(), source) {
            let message =
                format!("{} and {} both go by the name {name}", sources.path(other), sources.path(source));
            return Err(Diagnostic::unplaced(message).help("add an include folder that holds them both"));
        }
        // The limit is for the user's files. It may be set lower than the built-in ones need.
        let max_depth =
            if matches!(origin, Origin::Builtin(_)) { usize::MAX } else { self.settings.max_depth };
        let mut tree = parser::parse(source, sources.text(source), max_depth)?;
        tree.is_restored = self.are_restored && matches!(origin, Origin::Text(_));
        self.linked.insert(origin.clone(), None);
        Ok(Open { origin, name, source, tree, folder, imports: Vec::new(), imported_at: HashMap::new() })
    }

    fn cycle(&self, current: &Open, start: &Origin, span: Span) -> Diagnostic {
        let files = self.open.iter().chain([current]).skip_while(|file| file.origin != *start);
        let mut names: Vec<_> = files.map(|file| file.name.as_str()).collect();
        names.push(names[0]);
        if names.len() > 10 {
            names.splice(5..names.len() - 4, ["..."]);
        }
        Diagnostic::new(span, format!("imports form a cycle: {}", names.join(" -> ")))
    }
}

impl Open<'_> {
    /// Records the file that the next import statement names.
    fn add_import(&mut self, file: FileId) -> Result<()> {
        let tree::Import { path, kind } = &self.tree.imports[self.imports.len()];
        if let Some(first) = self.imported_at.insert(file, path.span) {
            return Err(
                Diagnostic::new(path.span, "this file is imported twice").related(first, "first here")
            );
        }
        self.imports.push(Import { file, kind: *kind });
        Ok(())
    }
}

pub fn is_import_path(name: &str) -> bool {
    let has_odd_part = name.split('/').any(|part| matches!(part, "" | "." | ".."));
    !has_odd_part && !name.contains('\\') && is_plain(Path::new(name))
}

fn is_plain(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_)))
}

/// The path of `file` within `folder`: as the two are written, or else with links followed.
fn relative(file: &Path, folder: &Path) -> Option<PathBuf> {
    let within = |resolve: fn(PathBuf) -> std::io::Result<PathBuf>| {
        let (file, folder) = (resolve(file.to_owned()).ok()?, resolve(Path::new(".").join(folder)).ok()?);
        file.strip_prefix(folder).ok().filter(|rest| is_plain(rest)).map(Path::to_owned)
    };
    within(path::absolute).or_else(|| within(std::fs::canonicalize))
}

fn not_found<'a>(name: &Name, searched: impl Iterator<Item = &'a Path>, folder: Option<&Path>) -> Diagnostic {
    let show =
        |folder: &Path| if folder == Path::new("") { ".".to_owned() } else { folder.display().to_string() };
    let error = Diagnostic::new(name.span, format!("cannot find {:?}", name.text));
    let searched: Vec<_> = searched.map(show).collect();
    let error = match folder.iter().flat_map(|it| it.ancestors()).find(|it| it.join(&name.text).is_file()) {
        Some(root) => return error.help(format!("add the include folder {}", show(root))),
        None if searched.is_empty() => error.help("add the include folder that holds it"),
        None => {
            error.help(format!("it is not in {}; add the include folder that holds it", searched.join(", ")))
        }
    };
    if name.text.starts_with("google/protobuf") { error.suggest(&name.text, builtin::names()) } else { error }
}
