//! What a program does that reads a FlatBuffer in place, so that `triwire compare` can time it.

use triwire::internal::flatbuffers::Reader;
use triwire::internal::simd::{Cpu, Isa};
use triwire::{Error, Limits, dispatch};
use triwire_schema::mapping::{Count, Field, Form, Kind, Offset, Place};

use crate::flatbuffers::verify::root;
use crate::plan::Omit;
use crate::record::{Block, ROOT};
use crate::{Message, MessageType};

/// Checks all that makes `bytes` safe to read as `ty`, and builds nothing.
pub fn verify(ty: &MessageType, bytes: &[u8], limits: &Limits) -> Result<(), Error> {
    dispatch!(Cpu::detect(), |isa| isa.run(
        #[inline(always)]
        || root(isa, &ty.plan, ty.index, bytes, limits)
    ))
}

/// The way from the root to one field.
#[derive(Clone, Debug)]
pub struct Probe {
    path: String,
    /// The slot of each table on the way, and whether it holds a vector, whose first element is meant.
    tables: Vec<(usize, bool)>,
    slot: usize,
    leaf: Leaf,
}

#[derive(Clone, Copy, Debug)]
enum Leaf {
    /// A scalar of this size, or the start of a struct.
    Inline(u32),
    /// The first element of a string or a vector, with its size.
    First(u32),
}

impl Probe {
    /// Goes to the first field that `message` stores, down to one that holds no table.
    pub fn choose(message: &Message) -> Option<Self> {
        let (plan, record) = (&*message.ty.plan, message.state.record.view());
        let (mut ty, mut block) = (message.ty.index, (!message.state.record.is_empty()).then_some(ROOT)?);
        let (mut names, mut tables) = (Vec::new(), Vec::new());
        loop {
            let is_readable = |&(_, field, word): &(usize, &Field, u64)| {
                let has_fields = |child| {
                    let first = if field.is_repeated() { record.list(word)[0] } else { word };
                    record.fields(plan, child, first as Block).next().is_some()
                };
                let is_plain = field.offset == Offset::Narrow && plan.union(field).is_none();
                is_plain && !Omit::unless_set(field).omits(word) && field.message().is_none_or(has_fields)
            };
            let (_, field, word) = record.fields(plan, ty, block).find(is_readable)?;
            let Place::Slot(slot) = field.place else { return None };
            names.push(field.name.clone() + if field.is_repeated() { "[0]" } else { "" });
            let size = match field.kind {
                Kind::Message { index, .. } if !matches!(plan.message(index).form, Form::Struct { .. }) => {
                    tables.push((slot.into(), field.is_repeated()));
                    (ty, block) =
                        (index, if field.is_repeated() { record.list(word)[0] } else { word } as Block);
                    continue;
                }
                Kind::Number(number) => number.scalar.size() as u32,
                _ => 1,
            };
            let is_inline =
                field.count == Count::One && matches!(field.kind, Kind::Number(_) | Kind::Message { .. });
            let leaf = if is_inline { Leaf::Inline(size) } else { Leaf::First(size) };
            return Some(Self { path: names.join("."), tables, slot: slot.into(), leaf });
        }
    }

    /// Such as `people[0].name`.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Finds the field, and returns its first bytes. `None` if the buffer lacks it.
    pub fn read(&self, bytes: &[u8]) -> Option<u64> {
        let reader = Reader::new(i32::try_from(bytes.len()).ok().and(Some(bytes))?);
        let field = |table_offset, slot| reader.table(reader.follow(table_offset).ok()?).ok()?.field(slot);
        let first = |at, size| {
            Some(reader.vector(reader.follow(at).ok()?, size).ok().filter(|vector| vector.len > 0)?.start)
        };
        let mut at = 0;
        for &(slot, is_vector) in &self.tables {
            at = field(at, slot).and_then(|at| if is_vector { first(at, 4) } else { Some(at) })?;
        }
        let (at, size) = match (self.leaf, field(at, self.slot)?) {
            (Leaf::Inline(size), at) => (at, size),
            (Leaf::First(size), at) => (first(at, size)?, size),
        };
        Some(reader.slice(at, size).ok()?.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)))
    }
}
