//! Walks a FlexBuffer, which describes itself.

use std::ops::Range;

use triwire::internal::Result;
use triwire::internal::flexbuffers::{Item, Reader};

use super::describe::{counted, is_name};
use super::piece::{Part, PathPart, Piece};
use super::walker::Walker;

/// What stays the same throughout one FlexBuffer.
#[derive(Clone, Copy)]
struct Buffer {
    start: u32,
    /// Its keys count as fields, since it is not the value of one.
    stands_alone: bool,
}

impl<'a> Walker<'a> {
    pub(super) fn flexbuffer(&mut self, range: Range<u32>, stands_alone: bool) -> Result<()> {
        let (bytes, mut budget) = (self.slice(&range), self.verifier.budget);
        let outcome =
            Reader::open(bytes, u32::MAX, &mut budget, self.limits).and_then(|(mut reader, root)| {
                // The root's type and width end the buffer.
                let (end, width) = (range.end - 2, u32::from(bytes[bytes.len() - 1]));
                self.flex_item(
                    &mut reader,
                    Buffer { start: range.start, stands_alone },
                    end - width..end,
                    root,
                )
            });
        self.verifier.budget = budget;
        outcome.map_err(|error| error.within(range.start.into(), (1, 1)))?;
        // No length, type or offset of a key comes before the first value by more than this.
        const LEAD: u32 = 32;
        let first = range.clone().find(|&at| self.is_claimed(at)).unwrap_or(range.end);
        if first - range.start <= LEAD {
            self.sweep(range, |_| Part::Layout);
        }
        Ok(())
    }

    fn flex_item(
        &mut self,
        reader: &mut Reader<'a, '_>,
        buffer: Buffer,
        slot: Range<u32>,
        item: Item<'a>,
    ) -> Result<()> {
        let mut value = |value: &dyn Fn() -> String| self.put(Piece::new(slot.clone(), Part::Value, value));
        match item {
            Item::Null => value(&|| "null".into()),
            Item::Bool(truth) => value(&|| truth.to_string()),
            Item::Int(number) => value(&|| number.to_string()),
            Item::UInt(number) => value(&|| number.to_string()),
            Item::Float(number) => value(&|| format!("{number:?}")),
            Item::Text(text) => {
                let range = self.pointed_at(slot, text.as_bytes());
                self.put(Piece::new(range.start..range.end + 1, Part::Text, &|| text.into()));
            }
            Item::Blob(bytes) => {
                let range = self.pointed_at(slot, bytes);
                self.put(Piece::new(range, Part::Bytes, &|| counted(bytes.len(), "byte")));
            }
            Item::Members(members) => {
                let slot_of = |index| {
                    let Range { start, end } = members.slot(index);
                    buffer.start + start as u32..buffer.start + end as u32
                };
                let (kind, first) = (if members.is_map() { "map" } else { "vector" }, slot_of(0).start);
                let (is_shared, shown, mut index) = (self.is_claimed(first), self.in_input(first), 0);
                self.put(Piece::new(slot, Part::Offset, &|| format!("to a {kind} at {shown}")));
                if is_shared {
                    return Ok(());
                }
                reader.each(members, |reader, key, item| {
                    // The reader adds the path to an error itself.
                    self.sink.enter(match key {
                        Some(key) if buffer.stands_alone && is_name(key) => PathPart::Name(key),
                        Some(key) => PathPart::Key(key),
                        None => PathPart::Index(index as u32),
                    });
                    if let Some(key) = key {
                        let range = self.range_of(key.as_bytes());
                        self.put(Piece::new(range.start..range.end + 1, Part::Key, &|| key.into()));
                    }
                    let outcome = self.flex_item(reader, buffer, slot_of(index), item);
                    self.sink.leave();
                    index += 1;
                    outcome
                })?;
            }
        }
        Ok(())
    }

    /// Shows the offset in `slot`, and returns where its `target` lies.
    fn pointed_at(&mut self, slot: Range<u32>, target: &[u8]) -> Range<u32> {
        let range = self.range_of(target);
        let shown = self.in_input(range.start);
        self.put(Piece::new(slot, Part::Offset, &|| format!("to {shown}")));
        range
    }

    /// For a slice of the walker's own bytes.
    fn range_of(&self, part: &[u8]) -> Range<u32> {
        let start = (part.as_ptr().addr() - self.bytes.as_ptr().addr()) as u32;
        start..start + part.len() as u32
    }
}
