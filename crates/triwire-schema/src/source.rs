//! Schema text, and places in it.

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
    pub(crate) fn new(source: SourceId, range: std::ops::Range<usize>) -> Self {
        Self { source, start: range.start as u32, end: range.end as u32 }
    }

    /// From the start of this span to the end of `last`.
    pub(crate) fn to(self, last: Span) -> Self {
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
    pub(crate) fn push(&mut self, path: &str, text: Vec<u8>) -> SourceId {
        self.0.push(Source { path: path.to_owned(), text });
        SourceId(self.0.len() as u32 - 1)
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = SourceId> {
        (0..self.0.len() as u32).map(SourceId)
    }

    /// The path as the user would type it.
    pub fn path(&self, id: SourceId) -> &str {
        &self.0[id.0 as usize].path
    }

    pub fn text(&self, id: SourceId) -> &[u8] {
        &self.0[id.0 as usize].text
    }
}

/// Whether both languages take it as a name.
pub(crate) fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
