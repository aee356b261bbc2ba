//! The vtables of a buffer that is being written: one for each type and set of stored fields.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use smallvec::SmallVec;

use crate::output::Output;
use crate::simd::BLOCK;
use crate::{Limits, Result};

/// The layout of a type of table. A table of it and its vtable must each be under 64 KiB.
///
/// Types that have the same layout share their vtables.
pub struct TableType {
    /// The slot and the size of each field, in the order in which they are written.
    fields: Cow<'static, [(u16, u16)]>,
    hash: u64,
    /// The size of a table that stores every field.
    pub(crate) size: usize,
    /// The bits of such a table, its vtable and that one's length, if a block holds it.
    full: Option<(u64, [u8; BLOCK], u8)>,
}

impl TableType {
    pub const fn new(fields: &'static [(u16, u16)]) -> Self {
        let (hash, size, full) = Self::summary(fields);
        Self { fields: Cow::Borrowed(fields), hash, size, full }
    }

    const fn summary(fields: &[(u16, u16)]) -> (u64, usize, Option<(u64, [u8; BLOCK], u8)>) {
        let (mut hash, mut size, mut entries, mut len, mut at) = (0u64, 4, [0u16; BLOCK / 2], 2, 0);
        while at < fields.len() {
            let (entry, width) = (fields[at].0 as usize + 2, fields[at].1 as usize);
            hash = (hash ^ (entry << 16 | width) as u64).wrapping_mul(MIX).rotate_left(32);
            entries[entry % entries.len()] = size as u16;
            (size, len, at) = (size + width, if entry < len { len } else { entry + 1 }, at + 1);
        }
        if len > entries.len() {
            return (hash, size, None);
        }
        (entries[0], entries[1], at) = (2 * len as u16, size as u16, 0);
        let mut vtable = [0; BLOCK];
        while at < BLOCK {
            (vtable[at], at) = (entries[at / 2].to_le_bytes()[at % 2], at + 1);
        }
        (hash, size, Some(((1 << fields.len()) - 1, vtable, 2 * len as u8)))
    }

    #[inline(always)]
    pub(crate) fn is_wide(&self) -> bool {
        self.fields.len() > 64
    }

    /// How many words it takes to give each field a bit.
    #[inline(always)]
    pub(crate) fn words(&self) -> usize {
        self.fields.len().div_ceil(64)
    }

    #[inline(always)]
    fn is(&self, other: &Self) -> bool {
        core::ptr::eq(self, other) || self.hash == other.hash && self.has_fields_of(other)
    }

    #[inline(never)]
    fn has_fields_of(&self, other: &Self) -> bool {
        self.fields == other.fields
    }
}

impl FromIterator<(u16, u16)> for TableType {
    fn from_iter<I: IntoIterator<Item = (u16, u16)>>(fields: I) -> Self {
        let fields: Cow<'_, [_]> = fields.into_iter().collect();
        let (hash, size, full) = Self::summary(&fields);
        Self { fields, hash, size, full }
    }
}

const MIX: u64 = 0x9e37_79b9_7f4a_7c15;

struct Vtable<'a> {
    ty: &'a TableType,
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
    /// By the hash of a type and its stored fields, one more than a position in `list` that is likely
    /// to hold them. It is 0 only if none does.
    hints: [u8; 64],
    rare: Option<Box<Rare<'a>>>,
}

#[derive(Default)]
struct Rare<'a> {
    /// The position in `list` of each wide vtable and of those after the first few, by its type's
    /// fields and then its bits.
    index: BTreeMap<&'a [(u16, u16)], BTreeMap<Vec<u64>, usize>>,
    wide: Vec<u64>,
}

impl<'a> Vtables<'a> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { list: SmallVec::new(), hints: [0; 64], rare: None }
    }

    /// Notes the table at `table`, of at most 64 fields, and returns what it must hold for now.
    #[inline(always)]
    pub fn add(&mut self, table: u32, ty: &'a TableType, stored: u64) -> u32 {
        let hint = &mut self.hints[((stored ^ ty.hash).wrapping_mul(MIX) >> 58) as usize];
        let has_room = self.list.len() < FEW;
        match self.list.get_mut(usize::from(*hint).wrapping_sub(1)) {
            Some(vtable) if vtable.stored == stored && vtable.ty.is(ty) => {
                return core::mem::replace(&mut vtable.last_table, table);
            }
            None if has_room => {
                self.list.push(Vtable { ty, stored, last_table: table });
                *hint = self.list.len() as u8;
                return 0;
            }
            _ => {}
        }
        let position = find(&mut self.list, &mut self.rare, ty, stored);
        *hint = position.min(254) as u8 + 1;
        core::mem::replace(&mut self.list[position].last_table, table)
    }

    /// As [`Vtables::add`], for a table of over 64 fields.
    pub fn add_wide(&mut self, table: u32, ty: &'a TableType, stored: &[u64]) -> u32 {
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
            match &vtable.ty.full {
                Some((all, bytes, len)) if *all == vtable.stored => {
                    out.put_first(*bytes, usize::from(*len).min(BLOCK))
                }
                _ => self.write_one(vtable, out),
            }
            let (bytes, mut table) = (out.written(), vtable.last_table);
            while table != 0 {
                let link = bytes[table as usize..].first_chunk_mut().expect("a table starts with four bytes");
                table = u32::from_le_bytes(core::mem::replace(link, table.wrapping_sub(start).to_le_bytes()));
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn write_one(&self, vtable: &Vtable<'_>, out: &mut Output<'_>) {
        match &self.rare {
            Some(rare) if vtable.ty.is_wide() => {
                let words = vtable.ty.fields.chunks(64).zip(&rare.wide[vtable.stored as usize..]);
                write_vtable(out, words.flat_map(|(fields, &bits)| Stored { fields, bits }));
            }
            _ => write_vtable(out, Stored { fields: &vtable.ty.fields, bits: vtable.stored }),
        }
    }
}

/// The position in `list` of a vtable, which is added if it is new.
#[inline(never)]
fn find<'a>(
    list: &mut SmallVec<[Vtable<'a>; FEW]>,
    rare: &mut Option<Box<Rare<'a>>>,
    ty: &'a TableType,
    stored: u64,
) -> usize {
    let position = match list.iter().take(FEW).position(|vtable| vtable.stored == stored && vtable.ty.is(ty))
    {
        Some(position) => position,
        None if list.len() < FEW => list.len(),
        None => rare.get_or_insert_default().position(ty, &[stored], list.len()),
    };
    if position == list.len() {
        list.push(Vtable { ty, stored, last_table: 0 });
    }
    position
}

impl<'a> Rare<'a> {
    /// The position of a vtable, which is `next` if it is new.
    #[cold]
    fn position(&mut self, ty: &'a TableType, stored: &[u64], next: usize) -> usize {
        let known = self.index.entry(&ty.fields).or_default();
        known.get(stored).copied().unwrap_or_else(|| *known.entry(stored.to_vec()).or_insert(next))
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
