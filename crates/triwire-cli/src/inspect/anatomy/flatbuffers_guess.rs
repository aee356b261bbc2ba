//! Walks a FlatBuffer that has no schema.
//!
//! Tables, strings and vectors of those are told by their shape. Any number may pass for the length of another
//! vector, so a first walk finds what is firm, and a second gives such vectors the room that is left between.

use std::ops::Range;

use foldhash::HashMap;
use triwire::Error;
use triwire::internal::Result;
use triwire::internal::flatbuffers::Vector;

use super::describe::{counted, is_mostly_text, is_text, listed, lossy, number};
use super::flatbuffers::each;
use super::piece::{LOST, Part, PathPart, Piece};
use super::walker::Walker;

/// What an offset seems to point at.
enum Target {
    Table,
    String(Range<u32>),
    CutString,
    Offsets(Vector),
    Data(Vector, u32),
}

/// How many elements of a vector seem to be offsets of tables or strings.
enum Offsets {
    None,
    Some,
    All,
}

#[derive(Default)]
struct DataVectors {
    /// Where the first walk found that one may start.
    candidates: Vec<u32>,
    /// For the second walk, the size of the elements of those that have room.
    sizes: HashMap<u32, u32>,
}

impl Walker<'_> {
    pub(super) fn guess_root(&mut self, root: u32) -> Result<()> {
        self.verifier.reader.table(root)?;
        if !self.looks_like_table(root)? {
            return Err(Error::malformed(root, "the root table does not fit its vtable, or the buffer"));
        }
        let (mut nowhere, mut found, levels) = ((), DataVectors::default(), self.limits.table_levels());
        let mut trial = Walker::new(self.bytes, 0, self.limits, &mut nowhere);
        // The second walk meets the same damage.
        let _ = trial.guess_table(root, levels, &mut found);
        let sizes = trial.element_sizes(found.candidates);
        self.guess_table(root, levels, &mut DataVectors { candidates: Vec::new(), sizes })
    }

    /// Shows the strings of tables that damage has made unreadable, as losing the vtables at the end does.
    pub(super) fn salvage_strings(&mut self) {
        const SHORTEST: usize = 3;
        let mut at = 4;
        while at < self.all().end {
            let range = self.verifier.reader.string(at).ok().filter(|range| range.len() >= SHORTEST);
            let start = |range: &Range<u32>| self.slice(&(range.start..range.end.min(range.start + 64)));
            match range.filter(|range| !self.is_claimed(at) && is_text(start(range))) {
                Some(range) => {
                    at = range.end.next_multiple_of(4);
                    self.sink.enter(PathPart::Name(LOST));
                    self.string(range, true);
                    self.sink.leave();
                }
                None => at += 4,
            }
        }
    }

    fn guess_table(&mut self, at: u32, levels: u32, vectors: &mut DataVectors) -> Result<()> {
        let Some(table) = self.open_table(at, "table", levels)? else { return Ok(()) };
        let end = at + self.vtable(&table)?.1;
        each(self.extents(&table)?, |(slot, range)| {
            self.inside(PathPart::Number(slot as u32), |walker| {
                walker.guess_field(range, end, levels - 1, vectors)
            })
        })
    }

    fn guess_field(
        &mut self,
        range: Range<u32>,
        table_end: u32,
        levels: u32,
        vectors: &mut DataVectors,
    ) -> Result<()> {
        let at = range.start;
        self.verifier.charge(at, range.len() as u64)?;
        let may_be_offset = range.len() >= 4 && self.is_zero(at + 4..range.end);
        let Some(start) = self.offset_to(at, table_end).filter(|_| may_be_offset) else {
            return self.guess_inline(range);
        };
        let doubt = match self.identify(start, vectors)? {
            Some(target) if !self.is_claimed(start) => return self.guess_target(at, target, levels, vectors),
            // Writers do share strings, but a small number hits one by chance as often.
            Some(_) => format!("to {}", self.in_input(start)),
            None if (self.all().end..2 * self.all().end).contains(&start) => "past the end".into(),
            None => return self.guess_inline(range),
        };
        self.put(
            Piece::new(at..at + 4, Part::Value, &|| format!("{}, or an offset {doubt}", start - at))
                .guessed(true),
        );
        Ok(())
    }

    /// A number or a struct, perhaps with padding after it.
    pub(super) fn guess_inline(&mut self, range: Range<u32>) -> Result<()> {
        self.verifier.charge(range.start, range.len() as u64)?;
        let Some(width) = (range.len() as u32).min(8).checked_ilog2().map(|log| 1 << log) else {
            return Ok(());
        };
        let scalar = range.start..range.start + width;
        if range.len() < 12 && self.is_zero(scalar.end..range.end) {
            let bytes = self.slice(&scalar);
            self.put(Piece::new(scalar, Part::Value, &|| number(bytes)).guessed(true));
        } else {
            let bytes = self.slice(&range);
            let value = || format!("struct: {}", listed(bytes.chunks(4).map(number)));
            self.put(Piece::new(range, Part::Bytes, &value).guessed(true));
        }
        Ok(())
    }

    /// Shows the offset at `at`, and what it points at.
    fn guess_target(
        &mut self,
        at: u32,
        target: Target,
        levels: u32,
        vectors: &mut DataVectors,
    ) -> Result<()> {
        let start = self.guess_offset(at)?;
        match target {
            _ if self.is_claimed(start) => Ok(()),
            Target::Table => self.guess_table(start, levels, vectors),
            Target::String(range) => {
                self.verifier.charge(start, range.len() as u64).map(|()| self.string(range, true))
            }
            Target::CutString => Ok(self.verifier.reader.string(start).map(drop)?),
            Target::Offsets(vector) => {
                self.guess_length(vector, 4)?;
                self.elements(vector, 4, |walker, at| {
                    let target = walker.guess_offset(at)?;
                    let target = walker.table_or_string(target)?;
                    target.map_or(Ok(()), |target| walker.guess_target(at, target, levels, vectors))
                })
            }
            Target::Data(vector, 1) => {
                self.guess_length(vector, 1)?;
                let range = vector.start..vector.start + vector.len;
                let bytes = self.slice(&range);
                let (text, size) = (|| lossy(bytes), || counted(bytes.len(), "byte"));
                let piece = match is_text(bytes) {
                    true => Piece::new(range, Part::Text, &text),
                    false => Piece::new(range, Part::Bytes, &size),
                };
                self.put(piece.guessed(true));
                Ok(())
            }
            Target::Data(vector, size) => {
                self.guess_length(vector, size)?;
                self.elements(vector, size, |walker, at| walker.guess_inline(at..at + size))
            }
        }
    }

    fn guess_offset(&mut self, at: u32) -> Result<u32> {
        let target = self.verifier.reader.follow(at)?;
        self.offset(at..at + 4, target, true)
    }

    fn guess_length(&mut self, Vector { start, len }: Vector, size: u32) -> Result<()> {
        self.verifier.vector(start - 4, size)?;
        self.put(
            Piece::new(start - 4..start, Part::Length, &|| counted(len as usize, "element")).guessed(true),
        );
        Ok(())
    }

    /// Where the word at `at` points, if it may be an offset: aligned, and to no less than `least`.
    fn offset_to(&self, at: u32, least: u32) -> Option<u32> {
        self.verifier
            .reader
            .follow(at)
            .ok()
            .filter(|target| (at | target).is_multiple_of(4) && *target >= least)
    }

    fn identify(&mut self, at: u32, vectors: &mut DataVectors) -> Result<Option<Target>> {
        let reader = self.verifier.reader;
        let vector = reader.vector(at, 4).ok();
        let offsets = vector.map_or(Ok(Offsets::None), |vector| self.judge_offsets(vector))?;
        // A short vector can pass for a table or for a string of one letter, so one that is sure goes first.
        match (self.table_or_string(at)?, offsets) {
            (_, Offsets::All) | (None, Offsets::Some) => {
                return Ok(vector.map(Target::Offsets));
            }
            (Some(target), _) => return Ok(Some(target)),
            (None, Offsets::None) => {}
        }
        let Ok(vector) = reader.vector(at, 1) else { return Ok(None) };
        vectors.candidates.push(at);
        Ok(vectors.sizes.get(&at).map(|&size| Target::Data(vector, size)))
    }

    fn table_or_string(&mut self, at: u32) -> Result<Option<Target>> {
        // A string is judged by its start, as many offsets may point at a long one.
        const JUDGED: u32 = 64;
        let start = |range: &Range<u32>| self.slice(&(range.start..range.end.min(range.start + JUDGED)));
        let reader = self.verifier.reader;
        if let Some(range) = reader.string(at).ok().filter(|range| is_mostly_text(start(range))) {
            return Ok(Some(Target::String(range)));
        }
        let rest = at.saturating_add(4)..self.all().end;
        let len = reader.bytes(at).map_or(0, u32::from_le_bytes);
        // Text itself reads as a length of many millions.
        if !rest.is_empty() && (rest.len() as u32..1 << 20).contains(&len) && is_text(start(&rest)) {
            return Ok(Some(Target::CutString));
        }
        Ok(self.looks_like_table(at)?.then_some(Target::Table))
    }

    fn looks_like_table(&mut self, at: u32) -> Result<bool> {
        let Ok(table) = self.verifier.reader.table(at) else { return Ok(false) };
        let end = at + self.vtable(&table)?.1;
        if !(at + 4..=self.all().end).contains(&end) {
            return Ok(false);
        }
        self.verifier.charge(at, table.slots() as u64 / 2)?;
        Ok(table.fields().flatten().all(|field| (at + 4..end).contains(&field)))
    }

    /// Judges by the elements at both ends, since those at one of them are lost when a buffer is cut short.
    fn judge_offsets(&mut self, Vector { start, len }: Vector) -> Result<Offsets> {
        const JUDGED: u32 = 4;
        let (mut any, mut all) = (false, true);
        for index in (0..len.min(JUDGED)).chain(len.saturating_sub(JUDGED).max(JUDGED)..len) {
            let Some(target) = self.offset_to(start + 4 * index, start + 4 * len) else {
                return Ok(Offsets::None);
            };
            let leads_somewhere = self.table_or_string(target)?.is_some();
            (any, all) = (any || leads_somewhere, all && leads_somewhere);
        }
        Ok(match (any, all) {
            (false, _) => Offsets::None,
            (true, false) => Offsets::Some,
            (true, true) => Offsets::All,
        })
    }

    /// Takes each vector to reach as far as the next, or as the next byte that is claimed.
    fn element_sizes(&self, mut candidates: Vec<u32>) -> HashMap<u32, u32> {
        candidates.sort_unstable();
        let (mut kept, mut free_until) = (Vec::<(Vector, u32)>::new(), 0);
        for at in candidates {
            if at >= free_until {
                free_until = (at..self.all().end).find(|&at| self.is_claimed(at)).unwrap_or(self.all().end);
            }
            let is_clear = kept.last().is_none_or(|(before, _)| before.start + before.len <= at);
            let vector = self.verifier.reader.vector(at, 1).ok();
            if let Some(vector) = vector.filter(|vector| is_clear && vector.start + vector.len <= free_until)
            {
                kept.last_mut().into_iter().for_each(|(_, end)| *end = at.min(*end));
                kept.push((vector, free_until));
            }
        }
        let size =
            |(vector, end): (Vector, u32)| match (end - vector.start).checked_div(vector.len).unwrap_or(1) {
                narrow @ ..8 => (vector.start - 4, 1 << narrow.ilog2()),
                wide => (vector.start - 4, wide / 4 * 4),
            };
        kept.into_iter().map(size).collect()
    }

    fn is_zero(&self, range: Range<u32>) -> bool {
        self.slice(&range).iter().all(|&byte| byte == 0)
    }
}
