//! Schema text, and places in it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::diagnostic::{Diagnostic, Result};
use crate::saved;

/// Spans are 32 bits wide, and real schemas stay far below this.
const MAX_SIZE: u64 = 64 << 20;

/// A position in [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SourceId(u32);

/// A range of bytes in one source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub source: SourceId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(source: SourceId, range: std::ops::Range<usize>) -> Self {
        Self { source, start: range.start as u32, end: range.end as u32 }
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Self {
        Self { end: last.end, ..self }
    }
}

/// The text of every file that was read.
#[derive(Debug, Default)]
pub struct Sources(Vec<Source>);

#[derive(Debug)]
struct Source {
    path: String,
    text: Vec<u8>,
}

impl Sources {
    /// Adds text, in whichever way it was saved. It need not be UTF-8: protoc takes Latin-1 comments.
    pub(crate) fn add(&mut self, path: &str, text: &[u8]) -> Result<SourceId> {
        if text.len() as u64 > MAX_SIZE {
            return Err(Diagnostic::unplaced(format!(
                "{path} is over the size limit of 64 MiB for a schema"
            )));
        }
        let text = saved::cleaned(path.as_ref(), text).ok_or_else(|| {
            Diagnostic::unplaced(format!("{path} starts as UTF-16, but is not valid"))
                .help("save it as UTF-8")
        })?;
        self.0.push(Source { path: path.to_owned(), text });
        Ok(SourceId(self.0.len() as u32 - 1))
    }

    pub(crate) fn read(&mut self, path: &Path) -> Result<SourceId> {
        let mut bytes = Vec::new();
        let text = File::open(path)
            .and_then(|file| file.take(MAX_SIZE + 1).read_to_end(&mut bytes))
            .and_then(|_| saved::decompressed(bytes, MAX_SIZE + 1))
            .map_err(|error| Diagnostic::unplaced(format!("cannot read {}: {error}", path.display())))?;
        self.add(&path.display().to_string(), &text)
    }

    /// The path as the user would type it.
    pub fn path(&self, id: SourceId) -> &str {
        &self.0[id.0 as usize].path
    }

    pub fn text(&self, id: SourceId) -> &[u8] {
        &self.0[id.0 as usize].text
    }
}
