//! The builder's quickest steps, for a writer that keeps its output a multiple of four bytes long.
//!
//! Each pads after itself, where the padding costs less than before the next. The bytes are the same.

use super::builder::link;
use super::{Builder, TableType};
use crate::internal::mem::output::Room;
use crate::internal::simd::{BLOCK, prefetch_pages_after};

impl<'a> Builder<'a> {
    /// Returns the padding to write so that what follows a header of four bytes has `alignment`. For an alignment above
    /// 8, it writes the padding itself and returns 0.
    #[inline(always)]
    fn padding(&mut self, alignment: usize) -> usize {
        if alignment > 8 {
            self.align(4, alignment);
        } else if alignment == 8 {
            self.widest |= 7;
            return !self.out.len() & 4;
        }
        0
    }

    /// Begins a vector for `gap`, whose elements have `alignment`.
    #[inline(always)]
    pub(crate) fn aligned_vector(&mut self, gap: usize, len: usize, alignment: usize) {
        let (room, start) = self.vector_header(len, alignment);
        link(room.done(), gap, start);
    }

    #[inline(always)]
    fn vector_header(&mut self, len: usize, alignment: usize) -> (Room<'_, 'a>, usize) {
        let (padding, room) = (self.padding(alignment), self.out.room());
        let room = if alignment == 8 { room.put_first([0; 4], padding) } else { room };
        let start = room.position();
        (room.put((len as u32).to_le_bytes()), start)
    }

    /// Writes a vector of `len` elements whose stored form is `bytes`, with one check of the capacity if it is short.
    #[inline(always)]
    pub(crate) fn plain_vector(&mut self, gap: usize, (len, bytes): (usize, &[u8]), alignment: usize) {
        if bytes.len() > 4 * BLOCK {
            // A call here would keep the builder of a small buffer out of registers.
            return self.long_vector(gap, (len, bytes), alignment, 0);
        }
        let (room, start) = self.vector_header(len, alignment);
        let room = room.put_blocks(bytes);
        let room =
            if bytes.len().is_multiple_of(4) { room } else { room.put_first([0; 4], 4 - bytes.len() % 4) };
        link(room.done(), gap, start);
    }

    /// Writes a table of type `ty` for `gap`, and returns where it starts. `fill` puts its fields into zeros
    /// that have room for all, and returns their size and what else it has found.
    #[inline(always)]
    pub(crate) fn aligned_table<T>(
        &mut self,
        gap: usize,
        (ty, alignment): (&TableType, usize),
        fill: impl FnOnce(&mut [u8]) -> (usize, T),
    ) -> (usize, T) {
        let padding = self.padding(alignment);
        let start = self.out.len() + padding;
        let zeros = self.out.zeros(
            (ty.size + if alignment == 8 { 4 } else { 0 } + if ty.is_aligned { 0 } else { 4 })
                .next_multiple_of(8),
        );
        let fields = &mut zeros.bytes[padding + 4..];
        let (len, found) = fill(&mut fields[..ty.size - 4]);
        if !ty.is_aligned {
            // A field that was not kept may have left its bytes where the padding goes.
            fields[len..][..4].fill(0);
        }
        zeros.keep(padding + 4 + if ty.is_aligned { len } else { (len + 3) & !3 });
        link(&mut self.out, gap, start);
        (start, found)
    }

    /// Writes and ends a table of the `stored` fields for `gap`, and returns where it starts. `field` gives eight
    /// bytes that start with the field at a position.
    #[inline(always)]
    pub(crate) fn sparse_table(
        &mut self,
        gap: usize,
        (ty, alignment): (&'a TableType, usize),
        stored: &[u64],
        field: impl Fn(usize) -> [u8; 8],
    ) -> usize {
        let padding = self.padding(alignment);
        let (start, zeros) = (self.out.len() + padding, self.out.zeros(4 + ty.size + 8));
        let table = &mut zeros.bytes[padding..][..ty.size + 8];
        let (previous, size) = self.vtables.add_showing(
            start as u32,
            (ty, stored),
            #[inline(always)]
            |position, offset| table[offset..offset + 8].copy_from_slice(&field(position)),
        );
        table[..4].copy_from_slice(&previous.to_le_bytes());
        table[size..][..4].fill(0);
        zeros.keep(padding + size.next_multiple_of(4));
        link(&mut self.out, gap, start);
        start
    }

    /// Pads to a multiple of four with at least `least` zeros, which is 0 or 1.
    #[inline(always)]
    pub(crate) fn pad(&mut self, least: usize) {
        self.out.put_first([0; 4], least + ((self.out.len() + least).wrapping_neg() & 3));
    }

    /// The string that is the first `len` of `block`.
    #[inline(always)]
    pub(crate) fn short_string(&mut self, gap: usize, block: &[u8; BLOCK], len: usize) {
        let room = self.out.room();
        let start = room.position();
        link(
            room.put((len as u32).to_le_bytes()).put_first(*block, len).put_first([0; 4], 4 - len % 4).done(),
            gap,
            start,
        );
    }

    #[inline(never)]
    pub(crate) fn aligned_string(&mut self, gap: usize, text: &[u8]) {
        prefetch_pages_after::<1, u8>(text.as_ptr(), 4 * BLOCK);
        if text.len() > 4 * BLOCK {
            return self.long_string(gap, text);
        }
        let (room, len) = (self.out.room(), text.len());
        let start = room.position();
        link(
            room.put((len as u32).to_le_bytes()).put_blocks(text).put_first([0; 4], 4 - len % 4).done(),
            gap,
            start,
        );
    }

    #[inline(never)]
    fn long_string(&mut self, gap: usize, text: &[u8]) {
        self.long_vector(gap, (text.len(), text), 4, 1);
    }

    /// Writes a long vector, and pads it with at least `zeros` zeros.
    #[inline(always)]
    fn long_vector(&mut self, gap: usize, (len, bytes): (usize, &[u8]), alignment: usize, zeros: usize) {
        self.aligned_vector(gap, len, alignment);
        self.out.put_slice(bytes);
        self.pad(zeros);
    }
}
