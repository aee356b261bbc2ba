//! The vtables of a buffer that is being written: one for each type and set of stored fields.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::mem::ManuallyDrop;

use arrayvec::ArrayVec;

use crate::output::Output;
use crate::simd::BLOCK;
use crate::{Limits, Result};

/// The slot and the size of each field, in the order in which they are written.
type Fields = [(u16, u16)];

/// The layout of a type of table. A table of it and its vtable must each be under 64 KiB.
///
/// Types that have the same layout share their vtables.
pub struct TableType {
    fields: Cow<'static, Fields>,
    hash: u8,
    /// The size of a table that stores every field.
    pub(crate) size: usize,
    /// Whether every table's size is a multiple of four.
    pub(crate) is_aligned: bool,
    full: Option<Full>,
}

/// The vtable of a table that stores every field, where a block holds it.
#[derive(Clone, Copy)]
struct Full {
    entries: [u16; BLOCK / 2],
    /// A bit for each field, and for each entry that is not 0.
    fields: u16,
    used: u16,
}

impl TableType {
    pub const fn new(fields: &'static [(u16, u16)]) -> Self {
        let (hash, size, is_aligned, full) = Self::summary(fields);
        Self { fields: Cow::Borrowed(fields), hash, size, is_aligned, full }
    }

    const fn summary(fields: &[(u16, u16)]) -> (u8, usize, bool, Option<Full>) {
        let (mut hash, mut size, mut is_aligned, mut fits, mut at) = (0u32, 4, true, true, 0);
        let mut full = Full { entries: [0; BLOCK / 2], fields: 0, used: 0b11 };
        while at < fields.len() {
            let (entry, width) = (fields[at].0 as usize + 2, fields[at].1 as usize);
            hash = (hash ^ (entry << 8 | width) as u32).wrapping_mul(MIX);
            fits &= entry < full.entries.len();
            if fits {
                (full.entries[entry], full.fields, full.used) =
                    (size as u16, 2 * full.fields + 1, full.used | 1 << entry);
            }
            (size, is_aligned, at) = (size + width, is_aligned && width % 4 == 0, at + 1);
        }
        full.entries[1] = size as u16;
        ((hash >> 26) as u8, size, is_aligned, if fits { Some(full) } else { None })
    }

    #[inline(always)]
    pub(crate) fn is_wide(&self) -> bool {
        self.fields.len() > 64
    }

    /// Appends the vtable of a table that is not wide.
    #[inline(always)]
    pub(super) fn write_vtable(&self, stored: u64, out: &mut Output<'_>) {
        #[inline(never)]
        fn write_long(out: &mut Output<'_>, fields: &[(u16, u16)], bits: u64) {
            write_vtable(out, Stored { fields, bits });
        }
        match &self.full {
            Some(full) => full.write_without(!stored as u16, &self.fields, out),
            None => write_long(out, &self.fields, stored),
        }
    }

    /// How many words it takes to give each field a bit.
    #[inline(always)]
    pub(crate) fn words(&self) -> usize {
        self.fields.len().div_ceil(64)
    }
}

impl FromIterator<(u16, u16)> for TableType {
    fn from_iter<I: IntoIterator<Item = (u16, u16)>>(fields: I) -> Self {
        let fields: Cow<'_, [_]> = fields.into_iter().collect();
        let (hash, size, is_aligned, full) = Self::summary(&fields);
        Self { fields, hash, size, is_aligned, full }
    }
}

const MIX: u32 = 0x9e37_79b1;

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
    few: ArrayVec<Vtable<'a>, FEW>,
    /// By the hash of a type and its stored fields, one more than a position in `few` that is likely
    /// to hold them. It is 0 only if none does.
    hints: [u8; 64],
    more: ManuallyDrop<Option<Box<More<'a>>>>,
}

/// The compiler's own would be a call, even where there is nothing to drop.
impl Drop for Vtables<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        #[cold]
        #[inline(never)]
        fn free(_: Box<More<'_>>) {}
        if let Some(more) = self.more.take() {
            free(more);
        }
    }
}

/// The vtables from the first that is wide, or that finds the few taken.
#[derive(Default)]
struct More<'a> {
    list: Vec<Vtable<'a>>,
    /// The position in `list` of each, by its type's fields and then its bits.
    index: BTreeMap<&'a Fields, BTreeMap<Vec<u64>, usize>>,
    wide: Vec<u64>,
}

impl<'a> Vtables<'a> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { few: ArrayVec::new(), hints: [0; 64], more: ManuallyDrop::new(None) }
    }

    /// Notes the table at `table`, of at most 64 fields, and returns what it must hold for now.
    #[inline(always)]
    pub fn add(&mut self, table: u32, ty: &'a TableType, stored: u64) -> u32 {
        let hash = usize::from(((stored as u32).wrapping_mul(MIX) >> 26) as u8 ^ ty.hash) % 64;
        match self.few.get_mut(usize::from(self.hints[hash]).wrapping_sub(1)) {
            Some(vtable) if vtable.stored == stored && core::ptr::eq(vtable.ty, ty) => {
                core::mem::replace(&mut vtable.last_table, table)
            }
            Some(_) => self.search(hash, table, ty, stored),
            None => self.push(hash, table, ty, stored),
        }
    }

    #[inline(never)]
    fn search(&mut self, hash: usize, table: u32, ty: &'a TableType, stored: u64) -> u32 {
        let is_it = |vtable: &Vtable<'_>| {
            vtable.stored == stored && vtable.ty.hash == ty.hash && vtable.ty.fields == ty.fields
        };
        let Some(position) = self.few.iter().position(is_it) else {
            return self.push(hash, table, ty, stored);
        };
        (self.hints[hash], self.few[position].ty) = (position as u8 + 1, ty);
        core::mem::replace(&mut self.few[position].last_table, table)
    }

    /// For a vtable that is not among the few.
    #[inline(always)]
    fn push(&mut self, hash: usize, table: u32, ty: &'a TableType, stored: u64) -> u32 {
        if self.more.is_some() || self.few.try_push(Vtable { ty, stored, last_table: table }).is_err() {
            return self.add_more(table, ty, &[stored]);
        }
        self.hints[hash] = self.few.len() as u8;
        0
    }

    /// As [`Vtables::add`], for a table of any number of fields.
    #[cold]
    #[inline(never)]
    pub fn add_more(&mut self, table: u32, ty: &'a TableType, stored: &[u64]) -> u32 {
        let More { list, index, wide } = &mut **self.more.get_or_insert_default();
        let known = index.entry(&ty.fields).or_default();
        let position = known.get(stored).copied().unwrap_or_else(|| {
            list.push(Vtable {
                ty,
                stored: if ty.is_wide() { wide.len() as u64 } else { stored[0] },
                last_table: 0,
            });
            wide.extend(stored.iter().filter(|_| ty.is_wide()));
            *known.entry(stored.to_vec()).or_insert(list.len() - 1)
        });
        core::mem::replace(&mut list[position].last_table, table)
    }

    /// Appends the vtables, and points every table at its own. Each may be far larger than its
    /// tables, so it stops as soon as the output is over the limit.
    #[inline(always)]
    pub fn write(&mut self, out: &mut Output<'_>, limits: &Limits) -> Result<()> {
        for vtable in &self.few {
            vtable.write(out, &[], limits)?;
        }
        self.more.as_ref().map_or(Ok(()), |more| more.write(out, limits))
    }
}

impl More<'_> {
    #[inline(never)]
    fn write(&self, out: &mut Output<'_>, limits: &Limits) -> Result<()> {
        self.list.iter().try_for_each(|vtable| vtable.write(out, &self.wide, limits))
    }
}

impl Vtable<'_> {
    #[inline(always)]
    fn write(&self, out: &mut Output<'_>, wide: &[u64], limits: &Limits) -> Result<()> {
        let start = limits.check_size(out.len())?;
        if self.ty.is_wide() {
            self.write_wide(out, wide);
        } else {
            self.ty.write_vtable(self.stored, out);
        }
        let (bytes, mut table) = (out.written(), self.last_table);
        while table != 0 {
            let link =
                bytes.get_mut(table as usize..table as usize + 4).and_then(|link| link.first_chunk_mut());
            let link = link.expect("a table starts with four bytes");
            table = u32::from_le_bytes(core::mem::replace(link, table.wrapping_sub(start).to_le_bytes()));
        }
        Ok(())
    }

    #[inline(never)]
    fn write_wide(&self, out: &mut Output<'_>, wide: &[u64]) {
        let words = self.ty.fields.chunks(64).zip(&wide[self.stored as usize..]);
        write_vtable(out, words.flat_map(|(fields, &bits)| Stored { fields, bits }));
    }
}

impl Full {
    /// Takes each absent field out of all entries at once, from the last in the table to the first.
    #[inline(always)]
    fn write_without(&self, absent: u16, fields: &[(u16, u16)], out: &mut Output<'_>) {
        let (mut entries, mut used, mut absent) = (self.entries, self.used, absent & self.fields);
        while let Some(last) = absent.checked_ilog2() {
            let (slot, size) = fields[last as usize];
            let offset = self.entries[usize::from(slot + 2) % self.entries.len()];
            for entry in &mut entries {
                *entry = if *entry == offset {
                    0
                } else {
                    entry.wrapping_sub(if *entry > offset { size } else { 0 })
                };
            }
            (used, absent) = (used & !(4 << slot), absent ^ 1 << last);
        }
        let len = 2 * (used | 1).ilog2() as usize + 2;
        let mut bytes = [0; BLOCK];
        bytes.copy_from_slice(entries.map(u16::to_le_bytes).as_flattened());
        out.room().put_changed(bytes, len, (0, len as u8)).done();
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
