//! The entry point: tells a file's language and runs its compiler.

use std::path::{Path, PathBuf};

use triwire::Descriptor;

use crate::diagnostic::{Diagnostic, Error, Result};
use crate::input::{Input, Settings, build};
use crate::model::Model;
use crate::proto::ProtoPath;
use crate::{bfbs, descriptor, fbs, proto, saved};

/// Compiles schema files, with all that they import, into a [`Model`].
#[derive(Clone, Debug, Default)]
pub struct Compiler(Settings);

impl Compiler {
    /// Adds a folder to search for imports.
    pub fn include(mut self, folder: impl Into<PathBuf>) -> Self {
        self.0.include.push(folder.into());
        self
    }

    pub fn max_depth(mut self, depth: usize) -> Self {
        self.0.max_depth = depth;
        self
    }

    /// Compiles files of one language.
    pub fn compile(&self, files: &[impl AsRef<Path>]) -> std::result::Result<Model, Error> {
        build(|model| {
            let inputs = files.iter().map(|path| Input::of_file(path.as_ref(), model));
            self.compile_inputs(&inputs.collect::<Result<Vec<_>>>()?, model)
        })
    }

    /// Parts `files` into the groups that [`Compiler::compile`] takes, by their names and in their order.
    pub fn by_language<P: AsRef<Path>>(files: &[P]) -> Vec<Vec<&Path>> {
        let language =
            |path: &Path| Language::of(&saved::plain_name(path), &[]).unwrap_or(Language::DescriptorSet);
        let mut groups: Vec<Vec<&Path>> = Vec::new();
        for file in files.iter().map(AsRef::as_ref) {
            match groups.iter_mut().find(|group| language(group[0]) == language(file)) {
                Some(group) => group.push(file),
                None => groups.push(vec![file]),
            }
        }
        groups
    }

    /// Compiles `text` as if it were a file called `name`.
    pub fn compile_text(&self, name: &str, text: &[u8]) -> std::result::Result<Model, Error> {
        build(|model| self.compile_inputs(&[Input::of_text(name, text, model)?], model))
    }

    /// Compiles the schema of generated code.
    pub fn compile_descriptor(descriptor: Descriptor) -> std::result::Result<Model, Error> {
        let name = match descriptor {
            Descriptor::FileDescriptorSet(_) => "schema.binpb",
            Descriptor::Bfbs(_) => "schema.bfbs",
        };
        Self::for_own_output().compile_text(name, descriptor.bytes())
    }

    /// For what triwire has written itself, perhaps with a higher limit than the default.
    pub(crate) fn for_own_output() -> Self {
        Self::default().max_depth(1000)
    }

    /// Compiles `.proto` files, which are found and named as by protoc with these values of `-I`.
    pub fn compile_as_protoc(
        &self,
        roots: &[PathBuf],
        files: &[PathBuf],
    ) -> std::result::Result<Model, Error> {
        let proto_path = ProtoPath::new(roots);
        build(|model| {
            let input = |file: &PathBuf| {
                let (name, source) = proto_path.read_input(file, &mut model.sources)?;
                Ok(Input { source, path: name.into(), on_disk: false })
            };
            let inputs = files.iter().map(input).collect::<Result<Vec<_>>>()?;
            proto::compile(&self.0, proto_path, &inputs, model)
        })
    }

    /// The model that the text of a plugin's files to generate would give.
    pub fn compile_request(
        &self,
        request: &descriptor::plugin::Request,
    ) -> std::result::Result<Model, Error> {
        build(|model| request.compile(&self.0, model))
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
            Language::Proto => proto::compile(&self.0, ProtoPath::default(), inputs, model),
            Language::Fbs => fbs::compile(&self.0, inputs, model),
            Language::DescriptorSet => descriptor::compile(&self.0, inputs, model),
            Language::Bfbs => bfbs::compile(&self.0, inputs, model),
        }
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
            // A set starts with the tag of its first file, that file's length, and the tag of the file's
            // name.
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
