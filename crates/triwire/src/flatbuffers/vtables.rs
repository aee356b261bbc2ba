//! The vtables of a buffer that is being written: one for each type and set of stored fields.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use smallvec::SmallVec;

use crate::output::Output;
use crate::{Limits, Result};

/// A type of table. A table of it and its vtable must each be under 64 KiB.
#[derive(Clone, Copy)]
pub struct TableType<'a> {
    /// Tells it from the buffer's other types.
    pub id: u32,
    /// The slot and the size of each field, in the order in which they are written.
    pub fields: &'a [(u16, u16)],
}

struct Vtable<'a> {
    ty: TableType<'a>,
    /// A bit for each field, set if it is stored. With over 64 fields, where those start in `wide`.
    stored: u64,
    /// The latest table that has this vtable, or 0. Until the vtables are written, each table holds
    /// the position of the one before it, where the offset of its vtable will be.
    last_table: u32,
}

/// So many vtables are searched one by one, and need no allocation.
const FEW: usize = 16;

pub struct Vtables<'a> {
    list: SmallVec<[Vtable<'a>; FEW]>,
    /// By the hash of a type and its stored fields, a position in `list` that is likely to hold them.
    hints: [u8; 64],
    rare: Option<Box<Rare>>,
}

#[derive(Default)]
struct Rare {
    /// The position in `list` of each wide vtable and of those after the first few, by its type's id
    /// and then its bits.
    index: BTreeMap<Vec<u64>, usize>,
    wide: Vec<u64>,
    key: Vec<u64>,
}

impl<'a> Vtables<'a> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { list: SmallVec::new(), hints: [0; 64], rare: None }
    }

    /// Notes the table at `table`, of at most 64 fields, and returns what it must hold for now.
    #[inline(always)]
    pub fn add(&mut self, table: u32, ty: TableType<'a>, stored: u64) -> u32 {
        let hint = &mut self.hints
            [((stored ^ u64::from(ty.id) << 40).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58) as usize];
        if let Some(vtable) = self.list.get_mut(usize::from(*hint))
            && vtable.stored == stored
            && vtable.ty.id == ty.id
        {
            return core::mem::replace(&mut vtable.last_table, table);
        }
        let position = find(&mut self.list, &mut self.rare, ty, stored);
        *hint = position as u8;
        core::mem::replace(&mut self.list[position].last_table, table)
    }

    /// As [`Vtables::add`], for a table of over 64 fields.
    pub fn add_wide(&mut self, table: u32, ty: TableType<'a>, stored: &[u64]) -> u32 {
        let rare = self.rare.get_or_insert_default();
        let position = rare.position(ty, stored, self.list.len());
        if position == self.list.len() {
            self.list.push(Vtable { ty, stored: rare.wide.len() as u64, last_table: 0 });
            rare.wide.extend(stored);
        }
        core::mem::replace(&mut self.list[position].last_table, table)
    }

    /// Appends the vtables, and points every table at its own. Each may be far larger than its
    /// tables, so it stops as soon as the output is over the limit.
    #[inline(always)]
    pub fn write(&self, out: &mut Output<'_>, limits: &Limits) -> Result<()> {
        for vtable in &self.list {
            let start = limits.check_size(out.len())?;
            match &self.rare {
                Some(rare) if vtable.ty.fields.len() > 64 => {
                    let words = vtable.ty.fields.chunks(64).zip(&rare.wide[vtable.stored as usize..]);
                    write_vtable(out, words.flat_map(|(fields, &bits)| Stored { fields, bits }));
                }
                _ => write_vtable(out, Stored { fields: vtable.ty.fields, bits: vtable.stored }),
            }
            let (bytes, mut table) = (out.written(), vtable.last_table);
            while table != 0 {
                let link = bytes[table as usize..].first_chunk_mut().expect("a table starts with four bytes");
                table = u32::from_le_bytes(core::mem::replace(link, table.wrapping_sub(start).to_le_bytes()));
            }
        }
        Ok(())
    }
}

/// The position in `list` of a vtable, which is added if it is new.
#[inline(never)]
fn find<'a>(
    list: &mut SmallVec<[Vtable<'a>; FEW]>,
    rare: &mut Option<Box<Rare>>,
    ty: TableType<'a>,
    stored: u64,
) -> usize {
    let position =
        match list.iter().take(FEW).position(|vtable| vtable.stored == stored && vtable.ty.id == ty.id) {
            Some(position) => position,
            None if list.len() < FEW => list.len(),
            None => rare.get_or_insert_default().position(ty, &[stored], list.len()),
        };
    if position == list.len() {
        list.push(Vtable { ty, stored, last_table: 0 });
    }
    position
}

impl Rare {
    /// The position of a vtable, which is `next` if it is new.
    #[cold]
    fn position(&mut self, ty: TableType<'_>, stored: &[u64], next: usize) -> usize {
        self.key.clear();
        self.key.push(ty.id.into());
        self.key.extend(stored);
        self.index
            .get(&self.key)
            .copied()
            .unwrap_or_else(|| *self.index.entry(self.key.clone()).or_insert(next))
    }
}

/// The fields whose bits are set.
#[derive(Clone)]
struct Stored<'a> {
    fields: &'a [(u16, u16)],
    bits: u64,
}

impl Iterator for Stored<'_> {
    type Item = (u16, u16);

    #[inline(always)]
    fn next(&mut self) -> Option<(u16, u16)> {
        let field = *self.fields.get(core::num::NonZero::new(self.bits)?.trailing_zeros() as usize)?;
        self.bits &= self.bits - 1;
        Some(field)
    }
}

#[inline(always)]
fn write_vtable(out: &mut Output<'_>, fields: impl Iterator<Item = (u16, u16)> + Clone) {
    let len = fields.clone().fold(2, |len, (slot, _)| len.max(usize::from(slot) + 3));
    let (entries, mut table_size) = (out.put_zeros(2 * len).as_chunks_mut().0, 4u16);
    for (slot, size) in fields {
        entries[2 + usize::from(slot)] = table_size.to_le_bytes();
        table_size += size;
    }
    (entries[0], entries[1]) = ((2 * len as u16).to_le_bytes(), table_size.to_le_bytes());
}
