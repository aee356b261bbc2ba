//! The entry point: tells a file's language and runs its compiler.

use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Error, Result};
use crate::model::{Model, SourceId};
use crate::proto::ProtoPath;
use crate::{bfbs, descriptor, fbs, proto, saved};

pub(crate) const HOW_TO_NEST_DEEPER: &str = "raise the limit with `--max-schema-depth`";

/// Compiles schema files, with all that they import, into a [`Model`].
#[derive(Clone, Debug)]
pub struct Compiler {
    pub(crate) include: Vec<PathBuf>,
    /// Searched before `include`.
    pub(crate) proto_path: ProtoPath,
    /// How deep messages and structs may nest, and option values too if it is above their own limit.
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
        Self { include: Vec::new(), proto_path: ProtoPath::default(), max_depth: 31 }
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
                Ok(Input { source: model.sources.read(path)?, path: saved::plain_name(path), on_disk: true })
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

    /// Compiles `.proto` files, which are found and named as by protoc with these values of `-I`.
    pub fn compile_as_protoc(
        self,
        roots: &[PathBuf],
        files: &[PathBuf],
    ) -> std::result::Result<Model, Error> {
        let compiler = Self { proto_path: ProtoPath::new(roots), ..self };
        build(|model| {
            let input = |file: &PathBuf| {
                let (name, source) = compiler.proto_path.read_input(file, &mut model.sources)?;
                Ok(Input { source, path: name.into(), on_disk: false })
            };
            let inputs = files.iter().map(input).collect::<Result<Vec<_>>>()?;
            proto::compile(&compiler, &inputs, model)
        })
    }

    fn run(&self, read: impl FnOnce(&mut Model) -> Result<Vec<Input>>) -> std::result::Result<Model, Error> {
        build(|model| read(model).and_then(|inputs| self.compile_inputs(&inputs, model)))
    }

    fn compile_inputs(&self, inputs: &[Input], model: &mut Model) -> Result<()> {
        let language_of = |input: &Input| Language::of(&input.path, model.sources.text(input.source));
        let Some((first, rest)) = inputs.split_first() else {
            return Err(Diagnostic::unplaced("no schema file is given"));
        };
        let language = language_of(first)?;
        for other in rest {
            if language_of(other)? != language {
                let (first, other) = (first.path.display(), other.path.display());
                let cause =
                    format!("cannot compile {first} and {other} together, as they are of different kinds");
                return Err(Diagnostic::unplaced(cause));
            }
        }
        match language {
            Language::Proto => proto::compile(self, inputs, model),
            Language::Fbs => fbs::compile(self, inputs, model),
            Language::DescriptorSet => descriptor::compile(self, inputs, model),
            Language::Bfbs => bfbs::compile(self, inputs, model),
        }
    }
}

/// Has `fill` make a model, in whose sources an error is then shown.
pub(crate) fn build(fill: impl FnOnce(&mut Model) -> Result<()>) -> std::result::Result<Model, Error> {
    let mut model = Model::default();
    match fill(&mut model) {
        Ok(()) => Ok(model),
        Err(diagnostic) => Err(diagnostic.render(&model.sources)),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Language {
    Proto,
    Fbs,
    DescriptorSet,
    Bfbs,
}

impl Language {
    /// By the file's extension, or else by its first bytes: descriptor sets have no settled extension.
    fn of(path: &Path, bytes: &[u8]) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let has_identifier_at = |at| bytes.get(at..at + 4) == Some(b"BFBS");
        match &*extension {
            "proto" => Ok(Self::Proto),
            "fbs" => Ok(Self::Fbs),
            "bfbs" => Ok(Self::Bfbs),
            _ if has_identifier_at(4) || has_identifier_at(8) => Ok(Self::Bfbs),
            "binpb" | "pb" | "desc" | "protoset" => Ok(Self::DescriptorSet),
            // The tag of its first file, that file's length, and the tag of its name.
            _ if matches!(
                bytes,
                [0x0a, 0x80..=0xff, _, _, 0x0a, ..] | [0x0a, 0x80..=0xff, _, 0x0a, ..] | [0x0a, _, 0x0a, ..]
            ) =>
            {
                Ok(Self::DescriptorSet)
            }
            _ => Err(Diagnostic::unplaced(format!(
                "{} is not a .proto, a .fbs, a .bfbs or a descriptor set",
                path.display()
            ))),
        }
    }
}
