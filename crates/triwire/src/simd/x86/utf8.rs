//! UTF-8 validation in AVX2, by the lookup method of Keiser and Lemire.
//!
//! Every error shows in a pair of neighbouring bytes. Three tables, indexed by the first byte's two
//! halves and by the second byte's upper half, each give the errors that the half is consistent
//! with; an error is real where all three agree.

use core::arch::x86_64::*;
use core::mem::transmute;

use super::Avx2;
use crate::simd::{BLOCK, Isa};
use crate::window::Window;

/// Each error as the halves that make it: of the first byte, upper and lower, and of the second,
/// upper. A half is given as a set of 16 bits.
const ERRORS: [[u16; 3]; 8] = {
    const fn halves(first: u32, last: u32) -> u16 {
        ((2 << last) - (1 << first)) as u16
    }
    const ANY: u16 = halves(0, 15);
    const ASCII: u16 = halves(0, 7);
    const TAIL: u16 = halves(8, 11);
    const LEAD: u16 = halves(12, 15);
    [
        [LEAD, ANY, ASCII | LEAD],                        // a lead without its tail
        [ASCII, ANY, TAIL],                               // a tail without a lead
        [halves(12, 12), halves(0, 1), TAIL],             // overlong, in two bytes
        [halves(14, 14), halves(0, 0), halves(8, 9)],     // overlong, in three
        [halves(14, 14), halves(13, 13), halves(10, 11)], // a surrogate
        [halves(15, 15), halves(4, 15), halves(9, 11)],   // above U+10FFFF
        [halves(15, 15), halves(0, 0) | halves(5, 15), halves(8, 8)], // overlong in four, or above
        [TAIL, ANY, TAIL],                                // two tails: right only in a long character
    ]
};

const fn table(half: usize) -> __m256i {
    let mut table = [0u8; BLOCK];
    let mut at = 0;
    while at < BLOCK * 8 {
        let (entry, error) = (at / 8, at % 8);
        table[entry] |= ((ERRORS[error][half] >> (entry % 16) & 1) as u8) << error;
        at += 1;
    }
    // SAFETY: both types are 32 bytes, and take any bits.
    unsafe { transmute::<[u8; BLOCK], __m256i>(table) }
}

/// Not all zero if `block`, coming after `previous`, holds an error.
#[target_feature(enable = "avx2")]
#[inline]
fn errors(previous: __m256i, block: __m256i) -> __m256i {
    let straddling = _mm256_permute2x128_si256::<0x21>(previous, block);
    let back_one = _mm256_alignr_epi8::<15>(block, straddling);
    let lower = |bytes| _mm256_and_si256(bytes, _mm256_set1_epi8(0x0f));
    let upper = |bytes| lower(_mm256_srli_epi16::<4>(bytes));
    let first = _mm256_and_si256(
        _mm256_shuffle_epi8(const { table(0) }, upper(back_one)),
        _mm256_shuffle_epi8(const { table(1) }, lower(back_one)),
    );
    let in_pairs = _mm256_and_si256(first, _mm256_shuffle_epi8(const { table(2) }, upper(block)));
    // The third and fourth bytes of a character must be exactly those that follow another tail.
    let third = _mm256_subs_epu8(_mm256_alignr_epi8::<14>(block, straddling), _mm256_set1_epi8(0x60));
    let fourth = _mm256_subs_epu8(_mm256_alignr_epi8::<13>(block, straddling), _mm256_set1_epi8(0x70));
    _mm256_xor_si256(in_pairs, _mm256_and_si256(_mm256_or_si256(third, fourth), _mm256_set1_epi8(i8::MIN)))
}

/// The first `len` bytes, fewer than a block. The zeros after them expose a character that is cut short.
#[target_feature(enable = "avx2")]
#[inline]
fn prefix(block: __m256i, len: usize) -> __m256i {
    let positions =
        _mm256_set_epi64x(0x1f1e1d1c1b1a1918, 0x1716151413121110, 0x0f0e0d0c0b0a0908, 0x0706050403020100);
    _mm256_and_si256(block, _mm256_cmpgt_epi8(_mm256_set1_epi8(len as i8), positions))
}

#[target_feature(enable = "avx2")]
#[inline]
pub fn is_valid_prefix(block: __m256i, len: usize) -> bool {
    let errors = errors(_mm256_setzero_si256(), prefix(block, len));
    _mm256_testz_si256(errors, errors) == 1
}

#[target_feature(enable = "avx2")]
pub fn is_valid(isa: Avx2, text: Window<'_>) -> bool {
    let (blocks, rest) = text.bytes().as_chunks::<BLOCK>();
    let last = prefix(text.skip(text.len() - rest.len()).head(isa), rest.len());
    // One pass without branches settles long text that is plain ASCII.
    if blocks.len() > 2
        && isa.high_bits(blocks.iter().fold(last, |all, block| _mm256_or_si256(all, isa.load(block)))) == 0
    {
        return true;
    }
    let (mut previous, mut found) = (_mm256_setzero_si256(), _mm256_setzero_si256());
    for block in blocks {
        found = _mm256_or_si256(found, errors(previous, isa.load(block)));
        previous = isa.load(block);
    }
    found = _mm256_or_si256(found, errors(previous, last));
    _mm256_testz_si256(found, found) == 1
}
