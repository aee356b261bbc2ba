//! The layout of a type of table, from which the vtable for any set of stored fields follows.

use alloc::borrow::Cow;

use crate::output::Output;
use crate::simd::BLOCK;

/// The slot and the size of each field, in the order in which they are written.
type Fields = [(u16, u16)];

/// The layout of a type of table. A table of it and its vtable must each be under 64 KiB.
///
/// Types that have the same layout share their vtables.
pub struct TableType {
    fields: Cow<'static, Fields>,
    pub(super) hash: u32,
    /// The size of a table that stores every field.
    pub(crate) size: usize,
    /// Whether every table's size is a multiple of four.
    pub(crate) is_aligned: bool,
    /// How many entries its longest vtable has.
    entries: usize,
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
        let (hash, size, is_aligned, entries, full) = Self::summary(fields);
        Self { fields: Cow::Borrowed(fields), hash, size, is_aligned, entries, full }
    }

    const fn summary(fields: &[(u16, u16)]) -> (u32, usize, bool, usize, Option<Full>) {
        let (mut hash, mut size, mut is_aligned, mut entries, mut at) = (0u32, 4, true, 2, 0);
        let mut full = Full { entries: [0; BLOCK / 2], fields: 0, used: 0b11 };
        while at < fields.len() {
            let (entry, width) = (fields[at].0 as usize + 2, fields[at].1 as usize);
            hash = (hash ^ (entry << 8 | width) as u32).wrapping_mul(MIX);
            entries = if entry < entries { entries } else { entry + 1 };
            if entries <= full.entries.len() {
                (full.entries[entry], full.fields, full.used) =
                    (size as u16, 2 * full.fields + 1, full.used | 1 << entry);
            }
            (size, is_aligned, at) = (size + width, is_aligned && width % 4 == 0, at + 1);
        }
        full.entries[1] = size as u16;
        (hash, size, is_aligned, entries, if entries <= full.entries.len() { Some(full) } else { None })
    }

    #[inline(always)]
    pub(crate) fn is_wide(&self) -> bool {
        self.fields.len() > 64
    }

    /// Appends the vtable of a table that is not wide.
    #[inline(always)]
    pub(super) fn write_vtable(&self, stored: u64, out: &mut Output<'_>) {
        match &self.full {
            Some(full) => full.write_without(!stored as u16, &self.fields, out),
            None => self.write_wide_vtable(&[stored], out),
        }
    }

    /// As [`TableType::write_vtable`], for any table.
    #[inline(never)]
    pub(super) fn write_wide_vtable(&self, stored: &[u64], out: &mut Output<'_>) {
        let zeros = out.zeros(2 * self.entries);
        let (entries, mut len, mut table_size) = (zeros.bytes.as_chunks_mut().0, 2, 4u16);
        // Where a loop ends is hard to predict, so each takes two words.
        for (fields, words) in self.fields.chunks(128).zip(stored.chunks(2)) {
            let mut bits = u128::from(words[0]) | u128::from(words.get(1).copied().unwrap_or(0)) << 64;
            while let Some(&(slot, size)) = fields.get(bits.trailing_zeros() as usize) {
                entries[2 + usize::from(slot)] = table_size.to_le_bytes();
                (len, table_size, bits) =
                    (len.max(3 + usize::from(slot)), table_size + size, bits & (bits - 1));
            }
        }
        (entries[0], entries[1]) = ((2 * len as u16).to_le_bytes(), table_size.to_le_bytes());
        zeros.keep(2 * len);
    }

    #[inline(always)]
    pub(super) fn has_layout_of(&self, other: &Self) -> bool {
        core::ptr::eq(self, other) || self.hash == other.hash && self.fields == other.fields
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
        let (hash, size, is_aligned, entries, full) = Self::summary(&fields);
        Self { fields, hash, size, is_aligned, entries, full }
    }
}

pub(super) const MIX: u32 = 0x9e37_79b1;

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
