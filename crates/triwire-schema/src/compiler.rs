//! The entry point: picks a language by the file's name and runs its compiler.

use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Error, Result};
use crate::model::{Model, SourceId};
use crate::{fbs, proto};

/// Compiles schema files, with all that they import, into a [`Model`].
#[derive(Clone, Debug)]
pub struct Compiler {
    pub(crate) include: Vec<PathBuf>,
    /// How deep messages, structs and option values may nest.
    pub(crate) max_depth: usize,
}

/// A file that was asked for. Its text is already in the model's sources.
pub(crate) struct Input {
    pub source: SourceId,
    /// The name that the text goes by. With `on_disk`, its folder is searched last for imports.
    pub path: PathBuf,
    pub on_disk: bool,
}

impl Default for Compiler {
    fn default() -> Self {
        // protoc's limit on nested messages.
        Self { include: Vec::new(), max_depth: 31 }
    }
}

impl Compiler {
    /// Adds a folder to search for imports.
    pub fn include(mut self, folder: impl Into<PathBuf>) -> Self {
        self.include.push(folder.into());
        self
    }

    pub fn max_depth(mut self, depth: usize) -> Self {
        self.max_depth = depth;
        self
    }

    /// Compiles files of one language.
    pub fn compile(&self, files: &[impl AsRef<Path>]) -> std::result::Result<Model, Error> {
        self.run(|model| {
            let input = |path: &Path| {
                Ok(Input { source: model.sources.read(path)?, path: path.into(), on_disk: true })
            };
            files.iter().map(AsRef::as_ref).map(input).collect()
        })
    }

    /// Compiles `text` as if it were a file called `name`.
    pub fn compile_text(&self, name: &str, text: &[u8]) -> std::result::Result<Model, Error> {
        self.run(|model| {
            Ok(vec![Input { source: model.sources.add(name, text)?, path: name.into(), on_disk: false }])
        })
    }

    fn run(&self, read: impl FnOnce(&mut Model) -> Result<Vec<Input>>) -> std::result::Result<Model, Error> {
        let mut model = Model::default();
        match read(&mut model).and_then(|inputs| self.compile_inputs(&inputs, &mut model)) {
            Ok(()) => Ok(model),
            Err(diagnostic) => Err(diagnostic.render(&model.sources)),
        }
    }

    fn compile_inputs(&self, inputs: &[Input], model: &mut Model) -> Result<()> {
        let ends_in = |input: &Input, suffix| {
            input.path.extension().is_some_and(|end| end.eq_ignore_ascii_case(suffix))
        };
        if inputs.iter().all(|input| ends_in(input, "proto")) {
            return proto::compile(self, inputs, model);
        }
        if inputs.iter().all(|input| ends_in(input, "fbs")) {
            return fbs::compile(self, inputs, model);
        }
        Err(match inputs.iter().find(|input| !ends_in(input, "proto") && !ends_in(input, "fbs")) {
            Some(input) => {
                Diagnostic::unplaced(format!("{} is neither a .proto nor a .fbs file", input.path.display()))
            }
            None => Diagnostic::unplaced("cannot compile .proto and .fbs files together"),
        })
    }
}
