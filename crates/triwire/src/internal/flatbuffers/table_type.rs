//! The layout of a type of table, from which the vtable for any set of stored fields follows.

use alloc::borrow::Cow;

use crate::internal::mem::output::Output;
use crate::internal::simd::BLOCK;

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
    pub(super) entries: usize,
    /// The mask of a table that stores every field, and that table's vtable. The mask is 0 if the vtable is longer than
    /// a block.
    full: (u64, [u8; BLOCK]),
}

impl TableType {
    pub const fn new(fields: &'static [(u16, u16)]) -> Self {
        let (hash, size, is_aligned, entries, full) = Self::summary(fields);
        Self { fields: Cow::Borrowed(fields), hash, size, is_aligned, entries, full }
    }

    const fn summary(fields: &[(u16, u16)]) -> (u32, usize, bool, usize, (u64, [u8; BLOCK])) {
        let (mut hash, mut size, mut is_aligned, mut entries, mut at) = (0u32, 4, true, 2, 0);
        let mut full = [0; BLOCK];
        while at < fields.len() {
            let (entry, width) = (fields[at].0 as usize + 2, fields[at].1 as usize);
            hash = (hash ^ (entry << 8 | width) as u32).wrapping_mul(MIX);
            entries = if entry < entries { entries } else { entry + 1 };
            if 2 * entry < BLOCK {
                [full[2 * entry], full[2 * entry + 1]] = (size as u16).to_le_bytes();
            }
            (size, is_aligned, at) = (size + width, is_aligned && width % 4 == 0, at + 1);
        }
        (full[0], [full[2], full[3]]) = ((2 * entries) as u8, (size as u16).to_le_bytes());
        let all = if 2 * entries <= BLOCK { (1 << fields.len()) - 1 } else { 0 };
        (hash, size, is_aligned, entries, (all, full))
    }

    #[inline(always)]
    pub(crate) fn is_wide(&self) -> bool {
        self.fields.len() > 64
    }

    /// The fields of a type that is a constant.
    pub(crate) const fn fields(&self) -> &'static Fields {
        if let Cow::Borrowed(fields) = self.fields { fields } else { &[] }
    }

    /// Appends the vtable of a table that is not wide.
    #[inline(always)]
    pub(super) fn write_vtable(&self, stored: u64, out: &mut Output<'_>) {
        let (all, full) = &self.full;
        if stored == *all && stored != 0 {
            out.room().put_first(*full, 2 * self.entries).done();
            return;
        }
        let zeros = if 2 * self.entries <= BLOCK { out.zeros(BLOCK) } else { out.zeros(2 * self.entries) };
        let [size, _] = self.lay_out(&[stored], zeros.bytes, |_, _| {});
        zeros.keep(size);
    }

    /// Writes a vtable over `zeros`, and returns its size and that of its table. It shows `each` the position and
    /// the offset of each stored field.
    #[inline(always)]
    pub(super) fn lay_out(
        &self,
        stored: &[u64],
        zeros: &mut [u8],
        mut each: impl FnMut(usize, usize),
    ) -> [usize; 2] {
        let (entries, mut len, mut offset) = (zeros.as_chunks_mut().0, 2, 4);
        let mut place = |position: usize| {
            let (slot, size) = self.fields[position];
            entries[2 + usize::from(slot)] = (offset as u16).to_le_bytes();
            each(position, offset);
            (len, offset) = (len.max(3 + usize::from(slot)), offset + usize::from(size));
        };
        // The end of a loop is hard to predict, so each loop takes two words of bits where it can.
        let (pairs, last) = stored.as_chunks();
        for (pair, &[low, high]) in pairs.iter().enumerate() {
            let mut bits = u128::from(low) | u128::from(high) << 64;
            while bits != 0 {
                place(128 * pair + bits.trailing_zeros() as usize);
                bits &= bits - 1;
            }
        }
        let mut bits = last.first().copied().unwrap_or(0);
        while bits != 0 {
            place(128 * pairs.len() + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
        (entries[0], entries[1]) = (((2 * len) as u16).to_le_bytes(), (offset as u16).to_le_bytes());
        [2 * len, offset]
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

const MIX: u32 = 0x9e37_79b1;
