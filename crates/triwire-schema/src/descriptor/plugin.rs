//! What protoc and buf send to a plugin, and what they expect back.

use std::collections::{HashMap, HashSet};

use super::read::compile;
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::input::{Input, Settings};
use crate::model::{FileId, Model, Sources};
use crate::proto::builtin;
use crate::proto::edition::{E2024, PROTO2};
use crate::proto::numbers::{NAME, request, response, set};
use crate::proto::wire::{Record, encode};

/// A `CodeGeneratorRequest`.
pub struct Request<'a>(Record<'a>);

impl<'a> Request<'a> {
    pub fn parse(bytes: &'a [u8]) -> std::result::Result<Self, Error> {
        let request =
            Record::parse(bytes).ok().map(Self).filter(|it| it.files_to_generate().next().is_some());
        request.ok_or_else(|| Error::new("the input is no request of protoc to a plugin".into()))
    }

    pub fn parameter(&self) -> String {
        String::from_utf8_lossy(self.0.string(request::PARAMETER).unwrap_or_default()).into()
    }

    pub(crate) fn compile(&self, settings: &Settings, model: &mut Model) -> Result<()> {
        compile(settings, &[Input::of_text("the request", &self.descriptor_set()?, model)?], model)?;
        model.inputs = self.inputs(model)?;
        Ok(())
    }

    fn files_to_generate(&self) -> impl Iterator<Item = &'a [u8]> {
        let mut seen = HashSet::new();
        self.0.strings(request::FILE_TO_GENERATE).filter(move |name| seen.insert(*name))
    }

    /// The files to generate come first, so that imports are met in the order of the text. Those that come
    /// with protoc give way to the built-in ones, so that the output does not depend on its version.
    fn descriptor_set(&self) -> Result<Vec<u8>> {
        let ranks: HashMap<_, usize> = self.files_to_generate().zip(0..).collect();
        let mut files = Vec::new();
        for (file, bytes) in self.0.messages(request::PROTO_FILE).zip(self.0.strings(request::PROTO_FILE)) {
            let name = file?.string(NAME).unwrap_or_default();
            match ranks.get(name) {
                None if builtin::names().any(|builtin| builtin.as_bytes() == name) => {}
                rank => files.push((rank.copied().unwrap_or(usize::MAX), bytes)),
            }
        }
        files.sort_by_key(|file| file.0);
        encode(|out| files.iter().for_each(|file| out.bytes(set::FILE, file.1)))
    }

    fn inputs(&self, model: &Model) -> Result<Vec<FileId>> {
        let ids: HashMap<_, _> = model.files.iter().map(|file| file.name.as_bytes()).zip(0..).collect();
        let missing = |name: &[u8]| format!("the request does not describe {}", name.escape_ascii());
        let id =
            |name| ids.get(name).map(|&id| FileId(id)).ok_or_else(|| Diagnostic::unplaced(missing(name)));
        self.files_to_generate().map(id).collect()
    }
}

/// A `CodeGeneratorResponse` with the name and the text of each file, or with an error.
pub fn respond(
    outcome: std::result::Result<Vec<(String, String)>, String>,
) -> std::result::Result<Vec<u8>, Error> {
    let bytes = encode(|out| {
        if let Err(error) = &outcome {
            out.bytes(response::ERROR, error);
        }
        out.integer(response::SUPPORTED_FEATURES, response::PROTO3_OPTIONAL | response::SUPPORTS_EDITIONS);
        out.integer(response::MINIMUM_EDITION, PROTO2);
        out.integer(response::MAXIMUM_EDITION, E2024);
        for (name, text) in outcome.iter().flatten() {
            out.message(response::FILE, |out| {
                out.bytes(NAME, name);
                out.bytes(response::CONTENT, text);
            });
        }
    });
    bytes.map_err(|diagnostic| diagnostic.render(&Sources::default()))
}
