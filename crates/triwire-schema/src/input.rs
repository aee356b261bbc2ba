//! What the compiler of each language is given: settings, files, and a model to fill.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Error, Result};
use crate::model::{Model, SourceId, Sources};
use crate::saved;

pub const HOW_TO_NEST_DEEPER: &str =
    "raise the limit with `--max-schema-depth`, or `max_schema_depth` in Rust";

/// Spans are 32 bits wide, and real schemas stay far below this.
const MAX_SIZE: u64 = 64 << 20;

#[derive(Clone, Debug)]
pub struct Settings {
    pub include: Vec<PathBuf>,
    /// How deep messages and structs may nest, and option values too if it is above their own limit.
    pub max_depth: usize,
}

impl Default for Settings {
    fn default() -> Self {
        // protoc's limit on nested messages.
        Self { include: Vec::new(), max_depth: 31 }
    }
}

/// A file that was asked for. Its text is already in the model's sources.
pub struct Input {
    pub source: SourceId,
    /// The name that the text goes by. With `on_disk`, its folder is searched last for imports.
    pub path: PathBuf,
    pub on_disk: bool,
}

impl Input {
    pub fn of_file(path: &Path, model: &mut Model) -> Result<Self> {
        Ok(Self { source: model.sources.read(path)?, path: saved::plain_name(path), on_disk: true })
    }

    pub fn of_text(name: &str, text: &[u8], model: &mut Model) -> Result<Self> {
        Ok(Self { source: model.sources.add(name, text)?, path: name.into(), on_disk: false })
    }
}

/// The model that `fill` makes, or its diagnostic with the lines that it points at.
pub fn build(fill: impl FnOnce(&mut Model) -> Result<()>) -> std::result::Result<Model, Error> {
    let mut model = Model::default();
    match fill(&mut model) {
        Ok(()) => Ok(model),
        Err(diagnostic) => Err(diagnostic.render(&model.sources)),
    }
}

impl Sources {
    /// Adds text, in whichever way it was saved. It need not be UTF-8: protoc takes Latin-1 comments.
    pub(crate) fn add(&mut self, path: &str, text: &[u8]) -> Result<SourceId> {
        if text.len() as u64 > MAX_SIZE {
            return Err(Diagnostic::unplaced(format!(
                "{path} is over the size limit of 64 MiB for a schema"
            )));
        }
        let text = saved::cleaned(path.as_ref(), text).map_err(|error| unreadable(path, error))?;
        Ok(self.push(path, text))
    }

    pub(crate) fn read(&mut self, path: &Path) -> Result<SourceId> {
        let mut bytes = Vec::new();
        let text = File::open(path)
            .and_then(|file| file.take(MAX_SIZE + 1).read_to_end(&mut bytes))
            .and_then(|_| saved::decompressed(bytes, MAX_SIZE + 1))
            .map_err(|error| unreadable(path.display(), error))?;
        self.add(&path.display().to_string(), &text)
    }
}

fn unreadable(path: impl std::fmt::Display, error: std::io::Error) -> Diagnostic {
    Diagnostic::unplaced(format!("cannot read {path}: {error}"))
}
