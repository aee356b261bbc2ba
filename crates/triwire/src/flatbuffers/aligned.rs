//! The builder's quickest steps, for a writer that keeps its output a multiple of four bytes long.
//!
//! Each pads after itself, where the padding costs less than before the next. The bytes are the same.

use super::builder::link;
use super::{Builder, TableType};
use crate::simd::BLOCK;

impl Builder<'_> {
    /// The padding that gives `alignment` to what follows four more bytes. It may write some itself.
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
        let (padding, room) = (self.padding(alignment), self.out.room());
        let room = if alignment == 8 { room.put_first([0; 4], padding) } else { room };
        let start = room.position();
        link(room.put((len as u32).to_le_bytes()).done(), gap, start);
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
        self.aligned_vector(gap, text.len(), 4);
        self.out.put_slice(text);
        self.pad(1);
    }
}
