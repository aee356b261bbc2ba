//! Writes a wide table, which mostly stores few of its fields.
//!
//! All fields are first copied side by side, which takes few and wide moves. Vector comparisons then find those
//! that are not zero, and only those are visited.

use alloc::vec::Vec;

use super::parts::Parts;
use super::write::{TableVisitor, Write, offset_size, stored};
use crate::internal::flatbuffers::{Builder, TableType};
use crate::internal::simd::{BLOCK, Baseline, Isa};
use crate::typed::describe::{ELEMENT, Field};
use crate::typed::kinds::BYTES;

/// Whether a type is wide, and its fields have the sizes of scalars, from the widest to the narrowest.
pub(super) const fn is_sparse(ty: &TableType) -> bool {
    matches!(ty.fields().len(), 65..=1024) && Runs::of(ty).ends[3] == ty.fields().len()
}

/// The fields of 8, 4, 2 and 1 bytes.
struct Runs {
    /// For each size, the position after its last field.
    ends: [usize; 4],
}

impl Runs {
    const fn of(ty: &TableType) -> Self {
        let (fields, mut ends, mut run, mut at) = (ty.fields(), [0; 4], 0, 0);
        while run < 4 {
            while at < fields.len() && fields[at].1 == 8 >> run {
                at += 1;
            }
            (ends[run], run) = (at, run + 1);
        }
        Self { ends }
    }
}

/// Where each field lies when all are side by side.
const fn starts<const N: usize>(ty: &TableType) -> [[u16; 64]; N] {
    let (fields, mut starts, mut start, mut at) = (ty.fields(), [[0; 64]; N], 0, 0);
    while at < fields.len() {
        (starts[at / 64][at % 64], start, at) = (start, start + fields[at].1, at + 1);
    }
    starts
}

/// Implemented by sets of field bits. The size of the set fixes the size of the arrays that writing needs.
pub trait Sparse {
    /// Writes a table that [`is_sparse`] for `gap`, and returns where its own first gap lies.
    #[expect(clippy::ptr_arg, reason = "it is written as a field, which has that type")]
    fn write_sparse<P: Parts>(builder: &mut Builder<'_>, parts: &P, overflow: &Vec<u8>, gap: usize) -> usize;
}

impl<const N: usize> Sparse for [u64; N] {
    // This stays a call, so that its arrays stay out of the frames that recursion repeats.
    #[inline(never)]
    fn write_sparse<P: Parts>(builder: &mut Builder<'_>, parts: &P, overflow: &Vec<u8>, gap: usize) -> usize {
        let (mut all, mut is_zero, mut stored) = ([[0; 8 * 65]; N], [[0xff; 64]; N], [0; N]);
        let (all, ty) = (all.as_flattened_mut(), P::LAYOUT.0);
        let mut v = Copies { all, len: 0, stored: &mut stored, position: 0, first_offset: None, overflow };
        parts.list(&mut v);
        let first_offset = v.first_offset.unwrap_or(0);
        // The compiler would otherwise compare the fields where they came from, and mostly one by one.
        core::hint::black_box(&mut *all);
        let ([a, b, c, d], flags) = (const { Runs::of(P::LAYOUT.0).ends }, is_zero.as_flattened_mut());
        let rest = find_zeros::<8>(all, &mut flags[..a]);
        let rest = find_zeros::<4>(rest, &mut flags[a..b]);
        let rest = find_zeros::<2>(rest, &mut flags[b..c]);
        find_zeros::<1>(rest, &mut flags[c..d]);
        for (at, block) in flags.as_chunks::<BLOCK>().0.iter().enumerate() {
            stored[at / 2] |= u64::from(!Baseline.high_bits(Baseline.load(block))) << (at % 2 * BLOCK);
        }
        let starts = const { &starts::<N>(P::LAYOUT.0) }.as_flattened();
        let start = builder.sparse_table(
            gap,
            P::LAYOUT,
            &stored[..ty.words()],
            #[inline(always)]
            |position| *all[usize::from(starts[position])..].first_chunk().expect("there are eight more"),
        );
        // Fields are written widest first, so each stored field before the first offset takes eight bytes.
        let before = |word: usize| !u64::MAX.unbounded_shl(first_offset.saturating_sub(64 * word) as u32);
        start + 4 + 8 * (0..N).map(|word| (stored[word] & before(word)).count_ones() as usize).sum::<usize>()
    }
}

/// Sets each flag to all ones if its field of `SIZE` bytes is zero, and returns the bytes after those.
#[inline(always)]
fn find_zeros<'b, const SIZE: usize>(bytes: &'b [u8], flags: &mut [u8]) -> &'b [u8] {
    let (fields, rest) = bytes.split_at(SIZE * flags.len());
    let fields = fields.as_chunks::<SIZE>().0;
    for at in 0..flags.len() {
        flags[at] = u8::from(fields[at] == [0; SIZE]).wrapping_neg();
    }
    rest
}

/// Copies the fields. One that is not stored is left as zeros.
struct Copies<'c> {
    all: &'c mut [u8],
    len: usize,
    /// The stored fields that may be zero.
    stored: &'c mut [u64],
    position: usize,
    first_offset: Option<usize>,
    overflow: &'c Vec<u8>,
}

impl TableVisitor for Copies<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn part<K: Write<T>, T>(&mut self, field: &'static Field, value: Option<&T>, implicit: bool) {
        let size = K::INLINE.map_or(offset_size(field), |inline| inline.0);
        let kept = stored::<K, T>(field, value, implicit);
        let is_kept_unless_zero = K::IS_NUMBER && implicit && !field.is_key && field.word == 0;
        match if is_kept_unless_zero { value } else { kept } {
            _ if K::INLINE.is_none() => self.first_offset = self.first_offset.or(Some(self.position)),
            value => K::store_or_zeros(value, &mut self.all[self.len..][..size]),
        }
        if !is_kept_unless_zero {
            self.stored[self.position / 64] |= u64::from(kept.is_some()) << (self.position % 64);
        }
        (self.len, self.position) = (self.len + size, self.position + 1);
    }

    #[inline(always)]
    fn overflow(&mut self) {
        self.field(BYTES, ELEMENT, self.overflow);
    }
}
