//! Tells what follows a FlatBuffer from what its builder left at its end.
//!
//! A builder that works backward puts what it makes first at the end. That may be a part which nothing refers
//! to, or only a slot that the schema lacks. Such parts are passed over by their shape.

use std::ops::Range;

use triwire::Limits;
use triwire::internal::compression::Packing;
use triwire::internal::flatbuffers::Reader;

use super::is_identifier;
use crate::MessageType;
use crate::flatbuffers::extent::{JUDGED, Vtable, short_of_end, vtable_of};

const ANOTHER: &str = "another FlatBuffer";

const MARKS: [(&[u8], &str); 3] =
    [(b"\x1f\x8b\x08", "gzip data"), (b"\x28\xb5\x2f\xfd", "zstd data"), (b"\x89PNG", "a PNG image")];

/// Bytes that are no part of the FlatBuffer before them.
pub struct Tail {
    pub start: u32,
    /// What they seem to be, in words.
    pub description: &'static str,
}

impl Tail {
    /// For the FlatBuffer whose root's offset is at `at`.
    pub fn find(ty: &MessageType, limits: &Limits, bytes: &[u8], at: u32) -> Option<Self> {
        let extent = short_of_end(&ty.plan, ty.index, bytes, at, limits)?;
        let reader = Reader::new(bytes);
        let end = after_long_strings(&reader, bytes, extent.end);
        let rest =
            Rest { bytes, reader, start: end, last_text: last_text(bytes), has_unknown: extent.has_unknown };
        let start = rest.after_zeros(end)?;
        // The low bytes of a length may be zero.
        let word = Some(start & !3).filter(|&word| word >= end);
        if let Some(tail) = word.and_then(|word| rest.recognised(word)).or_else(|| rest.recognised(start)) {
            return Some(tail);
        }
        let may_be_vector =
            bytes.len().is_multiple_of(4) && word.is_some_and(|at| rest.reader.vector(at, 1).is_ok());
        if may_be_vector || extent.has_unknown || rest.end_of_part(end, start).is_some() {
            return rest.search();
        }
        Some(Self {
            start,
            description: if bytes.len() - start as usize <= rest.last_text { "text" } else { "other data" },
        })
    }
}

/// Whether `bytes` start with the offset of a table that lies within them, as does its vtable.
pub fn starts_flatbuffer(bytes: &[u8]) -> bool {
    let reader = Reader::new(&bytes[..bytes.len().min(i32::MAX as usize)]);
    reader.follow(0).is_ok_and(|root| end_of_table(&reader, root).is_some())
}

/// Passes over strings that are too long to be numbers, so that it stays known where the next part would start.
fn after_long_strings(reader: &Reader<'_>, bytes: &[u8], mut end: u32) -> u32 {
    const LONG: usize = 8;
    let text = |range: &Range<u32>| last_text(&bytes[range.start as usize..range.end as usize]);
    while let Ok(range) = reader.string(end.next_multiple_of(4))
        && text(&range) >= range.len().max(LONG)
    {
        end = range.end + 1;
    }
    end
}

fn last_text(bytes: &[u8]) -> usize {
    let is_control = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    let rest = bytes.rsplit(is_control).next().unwrap_or_default();
    rest.utf8_chunks()
        .last()
        .filter(|chunk| chunk.invalid().is_empty())
        .map_or(0, |chunk| chunk.valid().len())
}

fn end_of_table(reader: &Reader<'_>, at: u32) -> Option<u32> {
    let vtable = vtable_of(reader, reader.table(at).ok()?.at)?;
    let size = Vtable::at(reader, vtable)?.table_size;
    (vtable != at && reader.slice(at, size).is_ok()).then_some(at + size)
}

struct Rest<'a> {
    bytes: &'a [u8],
    reader: Reader<'a>,
    /// Where the known parts end.
    start: u32,
    /// How many of the last bytes are text.
    last_text: usize,
    has_unknown: bool,
}

impl Rest<'_> {
    fn after_zeros(&self, at: u32) -> Option<u32> {
        Some(at + self.bytes.get(at as usize..)?.iter().position(|&byte| byte != 0)? as u32)
    }

    /// Recognises a tail by its mark or its structure, if it starts right after the known parts.
    fn recognised(&self, start: u32) -> Option<Tail> {
        let description = match self.marked(start) {
            Some(description) => description,
            None if starts_flatbuffer(&self.bytes[start as usize..]) && !self.is_taken(start) => ANOTHER,
            // An unknown field may hold a nested FlatBuffer, which looks the same.
            None if !self.has_unknown && self.end_of_nested(start).is_some() => "a size-prefixed FlatBuffer",
            None => return None,
        };
        Some(Tail { start, description })
    }

    fn marked(&self, at: u32) -> Option<&'static str> {
        /// Up to this many bytes of a number or a struct may be printable by chance.
        const SHORT: usize = 12;
        let bytes = self.bytes.get(at as usize..)?;
        let is_long_text = || (SHORT + 1..=self.last_text).contains(&bytes.len());
        let mark = MARKS.iter().find(|(mark, _)| bytes.starts_with(mark));
        let packed = || Packing::of(bytes).map(|packing| packing.description);
        mark.map(|(_, name)| *name).or_else(packed).or_else(|| is_long_text().then_some("text"))
    }

    /// Goes through bytes that start as a part does. Numbers and structs do not tell their size, and may pass
    /// for any part, so this takes only what is beyond doubt.
    fn search(&self) -> Option<Tail> {
        const ELEMENT_SIZES: [u32; 6] = [1, 2, 4, 8, 12, 16];
        /// Each candidate takes a pass over all that precedes it, so only this many are tried.
        const MOST_TRIED: usize = 16;
        let marked = |end| {
            self.after_zeros(end).and_then(|start| Some(Tail { start, description: self.marked(start)? }))
        };
        let (mut end, mut tried, mut is_first) = (self.start, 0, true);
        loop {
            let start = self.after_zeros(end)?;
            let word = (start & !3).max(end.next_multiple_of(4));
            if starts_flatbuffer(self.bytes.get(word as usize..)?) && self.has_root_first(word) {
                if !self.is_taken(word) {
                    return Some(Tail { start: word, description: ANOTHER });
                }
                tried = Some(tried + 1).filter(|&tried| tried < MOST_TRIED)?;
            }
            let part = self.end_of_part(end, start);
            let vector_end = |size| self.reader.vector(word, size).ok().map(|it| it.start + it.len * size);
            let vector_ends = ELEMENT_SIZES.into_iter().filter_map(vector_end).filter(|_| part.is_none());
            if let Some(tail) = part.into_iter().chain(vector_ends).find_map(marked) {
                return Some(tail);
            }
            // A number among others is no length, so only a word that follows a part is taken for one.
            end = part.or(vector_end(1).filter(|_| is_first)).unwrap_or(word + 4);
            is_first = part.is_some();
        }
    }

    /// Whether only an identifier and a vtable lie between the offset at `at` and its table, as builders have it.
    fn has_root_first(&self, at: u32) -> bool {
        let Ok(root) = self.reader.follow(at) else { return false };
        let before = vtable_of(&self.reader, root).filter(|&vtable| vtable < root);
        let is_blank = |from: u32, to: u32| (from..to).all(|at| self.bytes[at as usize] == 0);
        let is_named = self.reader.bytes(at + 4).is_ok_and(is_identifier);
        is_blank(at + if is_named { 8 } else { 4 }, before.unwrap_or(root))
            && before
                .and_then(|at| Vtable::at(&self.reader, at))
                .is_none_or(|vtable| is_blank(vtable.end, root))
    }

    /// Whether the word at `at` lies in a part, or points where an earlier one does, and so is no root's offset.
    fn is_taken(&self, at: u32) -> bool {
        let target = self.reader.follow(at).ok();
        let covers = |word: u32| {
            let part_ends =
                [self.end_of_offsets(word), self.end_of_nested(word), end_of_table(&self.reader, word)];
            word >= self.start && part_ends.iter().any(|&end| end > Some(at))
        };
        // Of the known parts, only an unknown slot can point into the rest.
        let first = if self.has_unknown { 0 } else { self.start.next_multiple_of(4) };
        (first..at).step_by(4).any(|word| self.reader.follow(word).ok() == target || covers(word))
    }

    /// The end of a FlatBuffer whose size is at `at`.
    fn end_of_nested(&self, at: u32) -> Option<u32> {
        let size = u32::from_le_bytes(self.reader.bytes(at).ok()?);
        starts_flatbuffer(self.reader.slice(at + 4, size).ok()?).then(|| at + 4 + size)
    }

    /// The end of the vector of strings or tables at `at`.
    fn end_of_offsets(&self, at: u32) -> Option<u32> {
        let (reader, vector) = (&self.reader, self.reader.vector(at, 4).ok()?);
        let end = vector.start + 4 * vector.len;
        let is_part = |at| at >= end && (reader.string(at).is_ok() || reader.table(at).is_ok());
        vector.positions(4).take(JUDGED).all(|at| reader.follow(at).is_ok_and(is_part)).then_some(end)
    }

    /// The end of a part that tells its own size. It starts after `end`, and its first byte that is not zero is at `start`.
    fn end_of_part(&self, end: u32, start: u32) -> Option<u32> {
        let reader = &self.reader;
        let aligned = |size: u32| Some(start / size * size).filter(|&at| at >= end);
        let string = |at| {
            let range = reader.string(at).ok()?;
            let text = reader.slice(range.start, range.end - range.start).ok()?;
            (!text.contains(&0) && str::from_utf8(text).is_ok()).then_some(range.end + 1)
        };
        let part = aligned(4).and_then(|at| {
            self.end_of_offsets(at)
                .or_else(|| string(at))
                .or_else(|| self.end_of_nested(at))
                .or_else(|| end_of_table(reader, at))
        });
        part.or_else(|| Vtable::at(reader, aligned(2)?).map(|vtable| vtable.end))
    }
}
