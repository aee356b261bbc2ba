//! Chooses how the records of a stream are found.
//!
//! The framings themselves are the runtime's. The engine adds what needs a schema or a scanner: JSON values that
//! do not keep to one line each, and the checks before a stream goes on after a broken record.

use triwire::Limits;
use triwire::internal::Result;
use triwire::internal::flatbuffers::Reader;
use triwire::internal::framing::{Found, Prefix};

use super::json::JsonFramer;
use super::resync::Resync;

pub enum Framer {
    Json(JsonFramer),
    /// It has a [`Resync`] only if the stream goes on after a bad record.
    Prefixed(Prefix, Option<Box<Resync>>),
}

impl Framer {
    /// After [`Found::Incomplete`], call it again with the same bytes and more.
    #[inline]
    pub fn find(&mut self, bytes: &[u8], ended: bool, limits: &Limits) -> Result<Found> {
        match self {
            Self::Json(json) => json.find(bytes, ended, limits),
            Self::Prefixed(prefix, None) => prefix.find(bytes, ended, limits),
            Self::Prefixed(prefix, Some(resync)) => match prefix.find(bytes, ended, limits)? {
                Found::Record { message, .. } if !resync.trusts(bytes, message.clone(), ended, limits)? => {
                    Ok(Found::Incomplete)
                }
                found => Ok(found),
            },
        }
    }
}

/// The message that follows `prefix` at the start of `bytes`, and where it ends, if all of it is there.
#[inline]
pub fn first_record(prefix: Prefix, bytes: &[u8]) -> Option<(&[u8], usize)> {
    let header = prefix.read(bytes).ok()??;
    let message = bytes[header.len..].get(..usize::try_from(header.size).ok()?)?;
    Some((message, header.len + message.len()))
}

/// Whether `bytes` start with a size and a FlatBuffer of that size. Taken for the offset of a root,
/// the size can lead to bytes that pass as a table with other values. A buffer with no prefix is not
/// mistaken for this: its offsets point forward, so no table lies before its root.
pub fn starts_size_prefixed(bytes: &[u8]) -> bool {
    let reader = first_record(Prefix::LittleEndian, bytes).map(|(message, _)| Reader::new(message));
    reader.is_some_and(|reader| reader.follow(0).and_then(|root| reader.table(root)).is_ok())
}
