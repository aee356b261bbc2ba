//! The vtables of a buffer that is being written: one for each type and set of stored fields.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;
use core::mem::ManuallyDrop;

use arrayvec::ArrayVec;

use super::TableType;
use crate::internal::mem::output::Output;
use crate::{Limits, Result};

struct Vtable<'a> {
    ty: &'a TableType,
    /// A bit for each field, set if it is stored. With over 64 fields, this is the position of the bits in `wide`.
    stored: u64,
    /// The latest table that has this vtable. Until the vtables are written, each table holds
    /// the position of the one before it or 0, where the offset of its vtable will be.
    last_table: u32,
}

/// Up to this many vtables are searched one by one, and need no allocation.
const FEW: usize = 32;

pub struct Vtables<'a> {
    few: ArrayVec<Vtable<'a>, FEW>,
    /// Indexed by the hash of a type and its stored fields. Each entry is one more than the position in `few` that
    /// probably holds their vtable, and is 0 only if `few` does not hold it.
    hints: [u8; 128],
    more: ManuallyDrop<Option<Box<More<'a>>>>,
    pub limits: &'a Limits,
}

/// The drop code that the compiler generates would be a call, even where there is nothing to free.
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

/// The vtables that are added once `few` is full, or once a table of over 64 fields has been written.
struct More<'a> {
    /// Each vtable, with its start in `bytes`.
    list: Vec<(Vtable<'a>, usize)>,
    /// A hash table, at most half full, of each one's hash and one more than its position in `list`.
    index: Vec<(u32, u32)>,
    wide: Vec<u64>,
    bytes: Vec<u8>,
}

impl<'a> Vtables<'a> {
    #[inline(always)]
    pub fn new(limits: &'a Limits) -> Self {
        Self { few: ArrayVec::new(), hints: [0; 128], more: ManuallyDrop::new(None), limits }
    }

    /// Notes the table at `table`, of at most 64 fields, and returns what it must hold for now.
    #[inline(always)]
    pub fn add(&mut self, table: u32, ty: &'a TableType, stored: u64) -> u32 {
        // For a type of few fields, the shifts compile to nothing.
        let hash =
            (stored ^ stored >> 7 ^ stored >> 14 ^ stored >> 21 ^ u64::from(ty.hash >> 25)) as usize % 128;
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
        let is_it = |vtable: &Vtable<'_>| vtable.stored == stored && vtable.ty.has_layout_of(ty);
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
    #[inline(never)]
    pub fn add_more(&mut self, table: u32, ty: &'a TableType, stored: &[u64]) -> u32 {
        let more = self.more.get_or_insert_with(More::new);
        let (count, position) = (more.list.len(), more.find_or_add(ty, stored));
        if position == count {
            more.lay_out(ty, stored, (true, self.limits), |_, _| {});
        }
        core::mem::replace(&mut more.list[position].0.last_table, table)
    }

    /// As [`Vtables::add_more`], and also returns the table's size. It shows `each` the stored fields, as
    /// [`TableType::lay_out`] does.
    #[inline(always)]
    pub(super) fn add_showing(
        &mut self,
        table: u32,
        (ty, stored): (&'a TableType, &[u64]),
        each: impl FnMut(usize, usize),
    ) -> (u32, usize) {
        let more = self.more.get_or_insert_with(More::new);
        let (count, position) = (more.list.len(), more.find_or_add(ty, stored));
        let previous = core::mem::replace(&mut more.list[position].0.last_table, table);
        (previous, more.lay_out(ty, stored, (position == count, self.limits), each))
    }

    /// Appends the vtables, and points every table at its own.
    #[inline(always)]
    pub fn write(&mut self, out: &mut Output<'_>) -> Result<()> {
        self.limits.check_size(out.len())?;
        for vtable in &self.few {
            let start = out.len() as u32;
            vtable.ty.write_vtable(vtable.stored, out);
            vtable.link(out.written(), start);
        }
        self.more.as_ref().map_or(Ok(()), |more| more.write(out, self.limits))
    }
}

impl<'a> More<'a> {
    fn new() -> Box<Self> {
        let (list, wide) = (Vec::with_capacity(FEW), Vec::with_capacity(2 * FEW));
        Box::new(Self { list, index: vec![(0, 0); 4 * FEW], wide, bytes: Vec::with_capacity(8 << 10) })
    }

    /// The places of `index` in which a hash may lie. They are few, so that data that is made to collide gets
    /// spare vtables and cannot make the search slow.
    fn places(index: &[(u32, u32)], hash: u32) -> impl Iterator<Item = usize> + use<> {
        let mask = index.len() - 1;
        (0..32).map(move |step| (hash as usize).wrapping_add(step * (step + 1) / 2) & mask)
    }

    #[inline(always)]
    fn find_or_add(&mut self, ty: &'a TableType, stored: &[u64]) -> usize {
        let mix = |hash: u64, &bits: &u64| (hash.rotate_left(32) ^ bits).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let hash = (mix(stored.iter().fold(ty.hash.into(), mix), &0) >> 32) as u32;
        if 2 * self.list.len() >= self.index.len() {
            self.grow_index();
        }
        for place in Self::places(&self.index, hash) {
            let (found, number) = self.index[place];
            let Some(position) = (number as usize).checked_sub(1) else {
                self.index[place] = (hash, self.list.len() as u32 + 1);
                break;
            };
            let (vtable, _) = &self.list[position];
            if found == hash && vtable.ty.has_layout_of(ty) && vtable.bits(&self.wide) == stored {
                return position;
            }
        }
        let stored = if ty.is_wide() {
            self.wide.extend_from_slice(stored);
            (self.wide.len() - stored.len()) as u64
        } else {
            stored[0]
        };
        self.list.push((Vtable { ty, stored, last_table: 0 }, self.bytes.len()));
        self.list.len() - 1
    }

    /// Makes a vtable, keeps it if it `is_new`, and returns the size of its table. Vtables may be far larger than
    /// their tables, so none is kept once they are over the limit, which [`More::write`] then reports.
    #[inline(always)]
    fn lay_out(
        &mut self,
        ty: &TableType,
        stored: &[u64],
        (is_new, limits): (bool, &Limits),
        each: impl FnMut(usize, usize),
    ) -> usize {
        let is_kept = is_new && self.bytes.len() <= limits.size();
        let mut out = Output::new(&mut self.bytes);
        let zeros = out.zeros(2 * ty.entries);
        let [size, table_size] = ty.lay_out(stored, zeros.bytes, each);
        zeros.keep(if is_kept { size } else { 0 });
        out.commit();
        table_size
    }

    #[cold]
    fn grow_index(&mut self) {
        let mut index = vec![(0, 0); 4 * self.index.len()];
        for &entry in self.index.iter().filter(|entry| entry.1 != 0) {
            if let Some(place) = Self::places(&index, entry.0).find(|&place| index[place].1 == 0) {
                index[place] = entry;
            }
        }
        self.index = index;
    }

    #[inline(never)]
    fn write(&self, out: &mut Output<'_>, limits: &Limits) -> Result<()> {
        let start = limits.check_size(out.len())?;
        limits.check_size(self.bytes.len())?;
        out.put_slice(&self.bytes);
        self.list.iter().for_each(|(vtable, at)| vtable.link(out.written(), start + *at as u32));
        Ok(())
    }
}

impl Vtable<'_> {
    /// Points its tables at `start`.
    #[inline(always)]
    fn link(&self, bytes: &mut [u8], start: u32) {
        let mut table = self.last_table;
        loop {
            let link =
                bytes.get_mut(table as usize..table as usize + 4).and_then(|link| link.first_chunk_mut());
            let link = link.expect("a table starts with four bytes");
            table = u32::from_le_bytes(core::mem::replace(link, table.wrapping_sub(start).to_le_bytes()));
            if table == 0 {
                return;
            }
        }
    }

    #[inline(always)]
    fn bits<'s>(&'s self, wide: &'s [u64]) -> &'s [u64] {
        if self.ty.is_wide() {
            &wide[self.stored as usize..][..self.ty.words()]
        } else {
            core::slice::from_ref(&self.stored)
        }
    }
}
