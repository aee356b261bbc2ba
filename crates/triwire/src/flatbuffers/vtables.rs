//! The vtables of a buffer that is being written: one for each type and set of stored fields.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;
use core::mem::ManuallyDrop;

use arrayvec::ArrayVec;

use super::table_type::{MIX, TableType};
use crate::output::Output;
use crate::{Limits, Result};

struct Vtable<'a> {
    ty: &'a TableType,
    /// A bit for each field, set if it is stored. With over 64 fields, where those start in `wide`.
    stored: u64,
    /// The latest table that has this vtable, or 0. Until the vtables are written, each table holds
    /// the position of the one before it, where the offset of its vtable will be.
    last_table: u32,
}

/// So many vtables are searched one by one, and need no allocation.
const FEW: usize = 32;

pub struct Vtables<'a> {
    few: ArrayVec<Vtable<'a>, FEW>,
    /// By the hash of a type and its stored fields, one more than a position in `few` that is likely
    /// to hold them. It is 0 only if none does.
    hints: [u8; 128],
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
struct More<'a> {
    list: Vec<Vtable<'a>>,
    /// A hash table, at most half full, of each one's hash and one more than its position in `list`.
    index: Vec<(u32, u32)>,
    wide: Vec<u64>,
}

impl<'a> Vtables<'a> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { few: ArrayVec::new(), hints: [0; 128], more: ManuallyDrop::new(None) }
    }

    /// Notes the table at `table`, of at most 64 fields, and returns what it must hold for now.
    #[inline(always)]
    pub fn add(&mut self, table: u32, ty: &'a TableType, stored: u64) -> u32 {
        let hash = (((stored as u32).wrapping_mul(MIX) ^ ty.hash) >> 25) as usize;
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
        let position = more.find_or_add(ty, stored);
        core::mem::replace(&mut more.list[position].last_table, table)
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

impl<'a> More<'a> {
    fn new() -> Box<Self> {
        let (list, wide) = (Vec::with_capacity(FEW), Vec::with_capacity(2 * FEW));
        Box::new(Self { list, index: vec![(0, 0); 4 * FEW], wide })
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
            let vtable = &self.list[position];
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
        self.list.push(Vtable { ty, stored, last_table: 0 });
        self.list.len() - 1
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
        self.list.iter().try_for_each(|vtable| vtable.write(out, &self.wide, limits))
    }
}

impl Vtable<'_> {
    #[inline(always)]
    fn write(&self, out: &mut Output<'_>, wide: &[u64], limits: &Limits) -> Result<()> {
        let start = limits.check_size(out.len())?;
        if self.ty.is_wide() {
            self.ty.write_wide_vtable(self.bits(wide), out);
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

    #[inline(always)]
    fn bits<'s>(&'s self, wide: &'s [u64]) -> &'s [u64] {
        if self.ty.is_wide() {
            &wide[self.stored as usize..][..self.ty.words()]
        } else {
            core::slice::from_ref(&self.stored)
        }
    }
}
