//! What protoc and buf send to a plugin, and what they expect back.

use std::collections::{HashMap, HashSet};

use super::read::compile;
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::input::{Input, Settings};
use crate::model::{FileId, Model, Sources};
use crate::proto::builtin;
use crate::proto::edition::{E2024, PROTO2};
use crate::proto::numbers::{NAME, request, response, set};
use crate::proto::wire::{Encoder, Record, encode};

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

    /// The folder of the files, if buf may be running the plugin once for each folder. A request from protoc
    /// is told apart by its compiler version, which buf leaves out.
    fn folder_of_split_run(&self) -> Option<&'a str> {
        let folder =
            |name| Some(str::from_utf8(name).ok()?.rsplit_once('/').map_or(".", |(folder, _)| folder));
        let mut folders = self.files_to_generate().map(folder);
        let first = folders.next()?;
        first.filter(|_| !self.0.has(request::COMPILER_VERSION) && folders.all(|other| other == first))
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
    request: &Request<'_>,
    outcome: std::result::Result<Vec<(String, String)>, String>,
) -> std::result::Result<Vec<u8>, Error> {
    let bytes = encode(|out| {
        if let Err(error) = &outcome {
            out.bytes(response::ERROR, error);
        }
        out.integer(response::SUPPORTED_FEATURES, response::PROTO3_OPTIONAL | response::SUPPORTS_EDITIONS);
        out.integer(response::MINIMUM_EDITION, PROTO2);
        out.integer(response::MAXIMUM_EDITION, E2024);
        let Ok(files) = &outcome else { return };
        files.iter().for_each(|(name, text)| file(out, name, None, text));
        if let (Some((name, _)), Some(folder)) = (files.first(), request.folder_of_split_run()) {
            guard_against_second_run(out, name, folder);
        }
    });
    bytes.map_err(|diagnostic| diagnostic.render(&Sources::default()))
}

/// Makes buf fail if two runs of the plugin write the file `name`, where it would keep the first and only
/// warn.
///
/// buf does fail on a missing insertion point, and quotes its name. So each run writes a guard file with a
/// point that is named after its own folder, and inserts nothing there. A second run finds the first one's
/// guard, which lacks its point. The guard is a separate file, since buf changes a file that it inserts into.
fn guard_against_second_run(out: &mut Encoder, name: &str, folder: &str) {
    let point =
        format!("set `strategy: all` in buf.gen.yaml if {name} is not only for the folder '{folder}'");
    let guard = format!(".{name}.buf");
    file(out, &guard, None, &format!("// @@protoc_insertion_point({point})\n"));
    file(out, &guard, Some(&point), "");
}

fn file(out: &mut Encoder, name: &str, insertion_point: Option<&str>, text: &str) {
    out.message(response::FILE, |out| {
        out.bytes(NAME, name);
        insertion_point.iter().for_each(|point| out.bytes(response::INSERTION_POINT, point));
        out.bytes(response::CONTENT, text);
    });
}
