//! Tells what follows a FlatBuffer from what its builder left at its end.
//!
//! A builder that works backward puts what it makes first at the end. That may be a part which nothing refers
//! to, or only a slot that the schema lacks. Such parts are passed over by their shape.

use triwire::Limits;
use triwire::flatbuffers::Reader;

use crate::MessageType;
use crate::anatomy::is_text;
use crate::flatbuffers::extent::{Vtable, short_of_end, vtable_of};

const MARKS: [(&[u8], &str); 8] = [
    (b"PK\x03\x04", "a zip archive"),
    (b"PK\x05\x06", "a zip archive"),
    (b"\x1f\x8b\x08", "gzip data"),
    (b"\x28\xb5\x2f\xfd", "zstd data"),
    (b"\xfd7zXZ\0", "xz data"),
    (b"\x04\x22\x4d\x18", "lz4 data"),
    (b"7z\xbc\xaf\x27\x1c", "a 7z archive"),
    (b"\x89PNG", "a PNG image"),
];

/// Bytes that are no part of the FlatBuffer before them.
pub struct Tail {
    pub start: u32,
    pub looks: &'static str,
}

impl Tail {
    /// For the FlatBuffer whose root's offset is at `at`.
    pub fn find(ty: &MessageType, limits: &Limits, bytes: &[u8], at: u32) -> Option<Self> {
        let extent = short_of_end(&ty.plan, ty.index, bytes, at, limits)?;
        let rest = Rest { bytes, reader: Reader::new(bytes), has_unknown: extent.has_unknown };
        let mut end = extent.end;
        loop {
            let start = rest.after_zeros(end)?;
            // The low bytes of a length may be zero.
            let word = Some(start & !3).filter(|&word| word >= end);
            if let Some(tail) = word.and_then(|word| rest.known(word)).or_else(|| rest.known(start)) {
                return Some(tail);
            }
            let vtable = || Vtable::at(&rest.reader, Some(start & !1).filter(|&half| half >= end)?);
            match word.and_then(|word| rest.end_of_part(word)).or_else(|| vtable().map(|vtable| vtable.end)) {
                Some(next) => end = next,
                None => return rest.shapeless(start, word),
            }
        }
    }
}

/// Whether `bytes` start with the offset of a table that lies within them, as does its vtable.
pub fn starts_flatbuffer(bytes: &[u8]) -> bool {
    let reader = Reader::new(&bytes[..bytes.len().min(i32::MAX as usize)]);
    reader.follow(0).is_ok_and(|root| end_of_table(&reader, root).is_some())
}

fn end_of_table(reader: &Reader<'_>, at: u32) -> Option<u32> {
    let vtable = vtable_of(reader, reader.table(at).ok()?.at)?;
    let size = Vtable::at(reader, vtable)?.table_size;
    (vtable != at && reader.slice(at, size).is_ok()).then_some(at + size)
}

struct Rest<'a> {
    bytes: &'a [u8],
    reader: Reader<'a>,
    has_unknown: bool,
}

impl Rest<'_> {
    fn after_zeros(&self, at: u32) -> Option<u32> {
        Some(at + self.bytes.get(at as usize..)?.iter().position(|&byte| byte != 0)? as u32)
    }

    /// What has a mark or a structure of its own.
    fn known(&self, start: u32) -> Option<Tail> {
        let bytes = &self.bytes[start as usize..];
        let looks = match MARKS.iter().find(|(mark, _)| bytes.starts_with(mark)) {
            Some((_, name)) => name,
            None if starts_flatbuffer(bytes) => "another FlatBuffer",
            // An unknown field may hold a nested FlatBuffer, which looks the same.
            None if !self.has_unknown && self.end_of_nested(start).is_some() => "a size-prefixed FlatBuffer",
            None => return None,
        };
        Some(Tail { start, looks })
    }

    /// Of a FlatBuffer whose size is at `at`.
    fn end_of_nested(&self, at: u32) -> Option<u32> {
        let size = u32::from_le_bytes(self.reader.bytes(at).ok()?);
        starts_flatbuffer(self.reader.slice(at + 4, size).ok()?).then(|| at + 4 + size)
    }

    /// Of the table, the string, the nested FlatBuffer or the vector of offsets at `at`.
    fn end_of_part(&self, at: u32) -> Option<u32> {
        let reader = &self.reader;
        let string = || {
            let range = reader.string(at).ok()?;
            is_text(reader.slice(range.start, range.end - range.start).ok()?).then_some(range.end + 1)
        };
        let offsets = || {
            let vector = reader.vector(at, 4).ok()?;
            let end = vector.start + 4 * vector.len;
            let is_part = |at| at >= end && (reader.string(at).is_ok() || reader.table(at).is_ok());
            vector.positions(4).all(|at| reader.follow(at).is_ok_and(is_part)).then_some(end)
        };
        string().or_else(|| self.end_of_nested(at)).or_else(offsets).or_else(|| end_of_table(reader, at))
    }

    /// Judges bytes that do not tell their own size: a vector of numbers or structs, a struct, or no part at all.
    fn shapeless(&self, start: u32, word: Option<u32>) -> Option<Tail> {
        const ELEMENT_SIZES: [u32; 6] = [1, 2, 4, 8, 12, 16];
        /// So many bytes of a struct may be printable by chance.
        const SHORT: usize = 16;
        let vector = |size| self.reader.vector(word?, size).ok();
        let after = |size| self.after_zeros(vector(size).map(|vector| vector.start + vector.len * size)?);
        if let Some(tail) = ELEMENT_SIZES.into_iter().find_map(|size| self.known(after(size)?)) {
            return Some(tail);
        }
        let rest = &self.bytes[start as usize..];
        let is_text = is_text(rest);
        let may_be_part = vector(1).is_some() || self.has_unknown && !(is_text && rest.len() > SHORT);
        let looks = if is_text { "text" } else { "other data" };
        (!may_be_part || !self.bytes.len().is_multiple_of(4)).then_some(Tail { start, looks })
    }
}
