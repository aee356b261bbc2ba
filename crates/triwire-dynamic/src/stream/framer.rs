//! Chooses how the records of a stream are found.
//!
//! The framings themselves are the runtime's. The engine adds what needs a schema or a scanner: JSON values that
//! do not keep to one line each, and the checks before a stream goes on after a broken record.

use std::ops::Range;

use triwire::Limits;
use triwire::internal::Result;
use triwire::internal::flatbuffers::Reader;
use triwire::internal::framing::{self, Found, Prefix};

use super::json::JsonFramer;
use super::resync::Resync;
use crate::text::records::TextFramer;

pub enum Framer {
    Json(JsonFramer),
    Text(TextFramer),
    /// It has a [`Resync`] only if the stream goes on after a bad record, and a wrong length would not show.
    Framed(framing::Framer, Option<Box<Resync>>),
}

impl Framer {
    /// Where the next record lies in `bytes`, if it has the usual form. This is a short cut for [`Framer::find`].
    #[inline(always)]
    pub fn usual(&self, bytes: &[u8], limits: &Limits) -> Option<Range<usize>> {
        match self {
            Self::Framed(framer, None) => framer.usual_len(bytes, limits).map(|len| 0..len),
            Self::Json(json) => json.usual(bytes, limits),
            _ => None,
        }
    }

    /// After [`Found::Incomplete`], call it again with the same bytes and more.
    #[inline]
    pub fn find(&mut self, bytes: &[u8], ended: bool, limits: &Limits) -> Result<Found> {
        match self {
            Self::Json(json) => json.find(bytes, ended, limits),
            Self::Text(text) => text.find(bytes, ended, limits),
            Self::Framed(framer, None) => framer.find(bytes, ended, limits),
            Self::Framed(framer, Some(resync)) => match framer.find(bytes, ended, limits)? {
                Found::Record { len, .. } if !resync.trusts(bytes, len, ended, limits)? => {
                    Ok(Found::Incomplete)
                }
                found => Ok(found),
            },
        }
    }

    /// For `bytes` that have given [`Found::Incomplete`], and after which the input breaks off. It finds a record that
    /// was only waiting for those after it. A line that runs up to the fault may lack its end, so it is none.
    #[cold]
    pub fn find_before_fault(&mut self, bytes: &[u8], limits: &Limits) -> Found {
        let has_length = matches!(self, Self::Framed(framing::Framer::Prefixed(_), _));
        let found = self.find(bytes, true, limits).unwrap_or(Found::Incomplete);
        match found {
            Found::Record { len, .. } | Found::Gap(len) if has_length || len < bytes.len() => found,
            _ => Found::Incomplete,
        }
    }
}

/// Whether `bytes` start with a size and a FlatBuffer of that size. Taken for the offset of a root,
/// the size can lead to bytes that pass as a table with other values. A buffer with no prefix is not
/// mistaken for this: its offsets point forward, so no table lies before its root.
pub fn starts_size_prefixed(bytes: &[u8]) -> bool {
    let Ok(Found::Record { message, .. }) = Prefix::LittleEndian.find(bytes, false, &Limits::new()) else {
        return false;
    };
    has_root(&bytes[message])
}

/// Whether the first offset of `bytes` leads to a table.
pub fn has_root(bytes: &[u8]) -> bool {
    let reader = Reader::new(bytes);
    reader.follow(0).and_then(|root| reader.table(root)).is_ok()
}
