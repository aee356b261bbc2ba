//! Writes a FlatBuffer front to back.
//!
//! A table is written first, with gaps for its offsets, and each gap is filled in when the thing
//! that it points at is begun. Vtables go at the end, the only place where planus can read them all.

use alloc::vec::Vec;

use super::TableType;
use super::vtables::Vtables;
use crate::internal::mem::output::{Output, Room};
use crate::internal::mem::window::Window;
use crate::internal::simd::Isa;
use crate::{Limits, Result};

pub struct Builder<'a> {
    /// Positions and alignment count from its start, which is that of the size prefix if any.
    pub out: Output<'a>,
    pub(super) vtables: Vtables<'a>,
    /// One less than the widest alignment so far.
    pub(super) widest: usize,
    size_prefixed: bool,
}

impl<'a> Builder<'a> {
    /// Appends to `vec`, which stays as it was unless [`Builder::finish`] succeeds.
    #[inline(always)]
    pub fn new(vec: &'a mut Vec<u8>, limits: &'a Limits) -> Self {
        Self { out: Output::new(vec), vtables: Vtables::new(limits), widest: 3, size_prefixed: false }
    }

    #[inline(always)]
    pub(crate) fn limits(&self) -> &'a Limits {
        self.vtables.limits
    }

    /// Writes the header, and returns the gap for the offset of the root table.
    #[inline(always)]
    pub fn start(&mut self, size_prefixed: bool, identifier: Option<[u8; 4]>) -> usize {
        self.size_prefixed = size_prefixed;
        let room = self.out.room().put_first([0; 8], if size_prefixed { 8 } else { 4 });
        let root = room.position() - 4;
        room.put_first(identifier.unwrap_or_default(), if identifier.is_some() { 4 } else { 0 }).done();
        root
    }

    /// Pads so that what comes after `header` more bytes is aligned.
    #[inline(always)]
    pub fn align(&mut self, header: usize, alignment: usize) {
        self.widest |= alignment - 1;
        let padding = (self.out.len() + header).wrapping_neg() & (alignment - 1);
        // Every buffer ends with this, so the usual case is kept to one short store.
        if padding <= 32 {
            self.out.put_first([0; 32], padding);
        } else {
            self.out.put_zeros(padding);
        }
    }

    /// Points the offset in `gap` at what is written next.
    #[inline(always)]
    pub fn link(&mut self, gap: usize) {
        let target = self.out.len();
        link(&mut self.out, gap, target);
    }

    /// Begins a table for `gap`. Its fields follow in `out`, from the widest alignment, which is
    /// `alignment` but at least 4, to the narrowest, so that none needs padding.
    #[inline(always)]
    pub fn start_table(&mut self, gap: usize, alignment: usize) -> usize {
        self.widest |= alignment - 1;
        let (room, start) = header(self.out.room(), alignment, 0);
        link(room.done(), gap, start);
        start
    }

    /// Ends the table that began at `table`. `stored` has a bit for each of the type's at most 64
    /// fields, set if it was written.
    #[inline(always)]
    pub fn end_table(&mut self, table: usize, ty: &'a TableType, stored: u64) {
        let previous = self.vtables.add(table as u32, ty, stored);
        self.out.patch(table, previous.to_le_bytes());
    }

    /// As [`Builder::end_table`], for any number of fields.
    #[inline(always)]
    pub fn end_wide_table(&mut self, table: usize, ty: &'a TableType, stored: &[u64]) {
        if !ty.is_wide() {
            return self.end_table(table, ty, stored.first().copied().unwrap_or(0));
        }
        let previous = self.vtables.add_more(table as u32, ty, stored);
        self.out.patch(table, previous.to_le_bytes());
    }

    #[inline(always)]
    pub fn string<I: Isa>(&mut self, isa: I, gap: usize, text: Window<'_>) {
        let (room, start) = header(self.out.room(), 4, text.len());
        link(room.put_window(isa, text).put([0]).done(), gap, start);
    }

    /// Begins a vector for `gap`. Its `len` elements follow in `out`; `alignment` is from 4 to 128.
    #[inline(always)]
    pub fn start_vector(&mut self, gap: usize, len: usize, alignment: usize) {
        self.widest |= alignment - 1;
        let (room, start) = header(self.out.room(), alignment, len);
        link(room.done(), gap, start);
    }

    /// As [`Builder::start_vector`], for `vector64`.
    pub fn start_vector64(&mut self, gap: usize, len: usize, alignment: usize) {
        self.align(8, alignment.max(8));
        self.link(gap);
        self.out.put((len as u64).to_le_bytes());
    }

    /// Writes the table around one element of `repeated bytes` for `gap`, and returns the gap for its bytes. The
    /// table counts as one of the `levels` that are left.
    #[inline]
    pub fn bytes_wrapper(&mut self, gap: usize, levels: u32) -> Result<usize> {
        const WRAPPER: &TableType = &TableType::new(&[(0, 4)]);
        if levels == 0 {
            return Err(self.limits().too_many_tables());
        }
        let (table, gap) = (self.start_table(gap, 4), self.gaps(1));
        self.end_table(table, WRAPPER, 1);
        Ok(gap)
    }

    /// Makes room for a struct that a union holds behind the offset in `gap`, and returns its zeros.
    #[inline]
    pub fn union_struct(&mut self, gap: usize, size: usize, alignment: usize) -> &mut [u8] {
        self.align(0, alignment.max(4));
        self.link(gap);
        self.out.put_zeros(size.next_multiple_of(4))
    }

    /// Leaves `count` gaps for offsets, and returns the first.
    #[inline(always)]
    pub fn gaps(&mut self, count: usize) -> usize {
        let first = self.out.len();
        if count <= 4 {
            self.out.put_first([0; 16], 4 * count);
        } else {
            self.out.put_zeros(4 * count);
        }
        first
    }

    /// Adds the vtables, and appends the buffer to the vector. Its size is a multiple of its widest
    /// alignment, so that the next buffer of a stream is aligned too.
    #[inline(always)]
    pub fn finish(&mut self) -> Result<()> {
        self.align(0, 4);
        self.finish_aligned()
    }

    /// As [`Builder::finish`], where the output ends on a multiple of four.
    #[inline(always)]
    pub(crate) fn finish_aligned(&mut self) -> Result<()> {
        // This checks the buffer's size first, which it must, because positions were cut to 32 bits.
        self.vtables.write(&mut self.out)?;
        self.commit()
    }

    /// As [`Builder::finish_aligned`], in place of [`Builder::end_table`] for the buffer's only table.
    #[inline(always)]
    pub(crate) fn finish_sole(&mut self, table: usize, ty: &TableType, stored: u64) -> Result<()> {
        self.out.patch(table, (table.wrapping_sub(self.out.len()) as u32).to_le_bytes());
        ty.write_vtable(stored, &mut self.out);
        self.commit()
    }

    #[inline(always)]
    fn commit(&mut self) -> Result<()> {
        self.align(0, self.widest + 1);
        let size = self.limits().check_size(self.out.len() - if self.size_prefixed { 4 } else { 0 })?;
        if self.size_prefixed {
            self.out.patch(0, size.to_le_bytes());
        }
        self.out.commit();
        Ok(())
    }
}

/// Writes the four bytes that a table or a vector starts with, so that what follows is aligned, and
/// returns where they are.
#[inline(always)]
fn header<'o, 'a>(room: Room<'o, 'a>, alignment: usize, value: usize) -> (Room<'o, 'a>, usize) {
    let padding = (room.position() + 4).wrapping_neg() & (alignment - 1) & 127;
    let start = room.position() + padding;
    let room =
        if alignment <= 8 { room.put_first([0; 8], padding & 7) } else { room.put_first([0; 128], padding) };
    (room.put((value as u32).to_le_bytes()), start)
}

/// Offsets are cut to 32 bits: `finish` refuses a buffer that has larger ones.
#[inline(always)]
pub(super) fn link(out: &mut Output<'_>, gap: usize, target: usize) {
    out.patch(gap, (target.wrapping_sub(gap) as u32).to_le_bytes());
}
