//! Where each record of a stream starts and ends.

use triwire::Limits;
use triwire::internal::Result;
use triwire::internal::flatbuffers::Reader;

use super::frame::{Frame, malformed};
use super::json::JsonFraming;
use super::resync::Resync;

/// A binary one has a [`Resync`] only if the stream goes on after a bad record.
pub enum Framing {
    Json(JsonFraming),
    /// A varint gives the length of each record.
    Delimited(Option<Box<Resync>>),
    /// Four little-endian bytes give the length of each record.
    SizePrefixed(Option<Box<Resync>>),
}

impl Framing {
    /// After [`Frame::Incomplete`], call it again with the same bytes and more.
    #[inline]
    pub fn next(&mut self, bytes: &[u8], ended: bool, limits: &Limits) -> Result<Frame> {
        let prefix = match self {
            Self::Json(json) => return json.next(bytes, ended, limits),
            Self::Delimited(_) => varint_prefix(bytes)?,
            Self::SizePrefixed(_) => bytes.first_chunk().map(|size| (4, u32::from_le_bytes(*size).into())),
        };
        let Some((prefix_len, size)) = prefix else {
            return match ended && !bytes.is_empty() {
                true => Err(malformed("the input ends inside the length of a record")),
                false => Ok(Frame::Incomplete),
            };
        };
        let size = limits.check_size(size.try_into().unwrap_or(usize::MAX))? as usize;
        match bytes.len() - prefix_len {
            found if found >= size => {
                let end = prefix_len + size;
                let is_sure = match self {
                    Self::Delimited(Some(resync)) => resync.delimited(bytes, prefix_len, end, ended)?,
                    Self::SizePrefixed(Some(resync)) => resync.size_prefixed(bytes, end, ended, limits)?,
                    _ => true,
                };
                Ok(if is_sure { Frame::Record(end) } else { Frame::Incomplete })
            }
            found if ended => Err(malformed(format_args!(
                "the record is truncated: its length is {size} bytes, but the input ends after {found}"
            ))),
            _ => Ok(Frame::Incomplete),
        }
    }
}

/// Whether `bytes` start with a size and a FlatBuffer of that size. Taken for the offset of a root,
/// the size can lead to bytes that pass as a table with other values. A buffer with no prefix is not
/// mistaken for this: its offsets point forward, so no table lies before its root.
pub fn starts_size_prefixed(bytes: &[u8]) -> bool {
    let record =
        bytes.split_first_chunk().and_then(|(size, rest)| rest.get(..u32::from_le_bytes(*size) as usize));
    record.map(Reader::new).is_some_and(|reader| reader.follow(0).and_then(|root| reader.table(root)).is_ok())
}

/// The length of the varint, and its value.
#[inline]
pub fn varint_prefix(bytes: &[u8]) -> Result<Option<(usize, u64)>> {
    const LONGEST: usize = 5;
    let mut size = 0;
    for (index, byte) in bytes.iter().take(LONGEST).enumerate() {
        size |= u64::from(byte & 0x7f) << (7 * index);
        if byte & 0x80 == 0 {
            return Ok(Some((index + 1, size)));
        }
    }
    match bytes.len() {
        ..LONGEST => Ok(None),
        _ => Err(malformed("the length of the record is a varint of more than 5 bytes")),
    }
}
