//! One block of Base64 or hex in AVX2.
//!
//! Base64 goes by the method of Muła and Lemire: classes of characters are looked up by halves of bytes, and
//! multiplications move the bits.

use core::arch::x86_64::*;
use core::mem::transmute;

use crate::internal::simd::BLOCK;

const fn vector(bytes: [u8; BLOCK]) -> __m256i {
    // SAFETY: both types are 32 bytes, and take any bits.
    unsafe { transmute(bytes) }
}

/// A shuffle looks up each half of a vector by itself.
const fn in_both_halves(table: [i8; 16]) -> __m256i {
    // SAFETY: both types are 32 bytes, and take any bits.
    unsafe { transmute([table; 2]) }
}

/// See [`Isa::decode_base64`](crate::internal::simd::Isa::decode_base64).
#[target_feature(enable = "avx2")]
#[inline]
pub fn decode_base64(text: __m256i, digits: usize) -> (__m256i, bool) {
    const POSITIONS: __m256i = vector(
        *b"\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f\
                                         \x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1a\x1b\x1c\x1d\x1e\x1f",
    );
    /// Each upper half has a class, which is one bit, and each lower half has the classes in which it is no digit.
    const CLASSES: __m256i = in_both_halves([16, 16, 1, 2, 4, 8, 4, 8, 16, 16, 16, 16, 16, 16, 16, 16]);
    const REFUSED: __m256i = in_both_halves([21, 17, 17, 17, 17, 17, 17, 17, 17, 17, 19, 26, 27, 27, 27, 26]);
    /// From a digit to its value, by its upper half. `/` takes the place before that of `+`.
    const SHIFTS: __m256i = in_both_halves([0, 16, 19, 4, -65, -65, -71, -71, 0, 0, 0, 0, 0, 0, 0, 0]);
    const ORDER: __m256i = in_both_halves([2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, -1, -1, -1, -1]);

    let counts = _mm256_cmpgt_epi8(_mm256_set1_epi8(digits as i8), POSITIONS);
    let text = _mm256_blendv_epi8(_mm256_set1_epi8(b'A' as i8), text, counts);
    let lower = _mm256_and_si256(text, _mm256_set1_epi8(15));
    let upper = _mm256_and_si256(_mm256_srli_epi32(text, 4), _mm256_set1_epi8(15));
    let is_valid =
        _mm256_testz_si256(_mm256_shuffle_epi8(CLASSES, upper), _mm256_shuffle_epi8(REFUSED, lower)) != 0;
    let is_slash = _mm256_cmpeq_epi8(text, _mm256_set1_epi8(b'/' as i8));
    let values = _mm256_add_epi8(text, _mm256_shuffle_epi8(SHIFTS, _mm256_add_epi8(upper, is_slash)));
    let pairs = _mm256_maddubs_epi16(values, _mm256_set1_epi16(0x0140));
    let groups = _mm256_shuffle_epi8(_mm256_madd_epi16(pairs, _mm256_set1_epi32(0x0001_1000)), ORDER);
    (_mm256_permutevar8x32_epi32(groups, _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 3, 7)), is_valid)
}

/// See [`Isa::encode_base64`](crate::internal::simd::Isa::encode_base64).
#[target_feature(enable = "avx2")]
#[inline]
pub fn encode_base64(bytes: __m256i) -> __m256i {
    const ORDER: __m256i = in_both_halves([1, 0, 2, 1, 4, 3, 5, 4, 7, 6, 8, 7, 10, 9, 11, 10]);
    /// From a value to its digit: for capitals, small letters, each figure, `+` and `/`.
    const SHIFTS: __m256i = in_both_halves([65, 71, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, -19, -16, 0, 0]);

    let halves = _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 1, 2, 2, 3, 4, 5, 5));
    let groups = _mm256_shuffle_epi8(halves, ORDER);
    let even = _mm256_and_si256(groups, _mm256_set1_epi32(0x0fc0_fc00));
    let odd = _mm256_and_si256(groups, _mm256_set1_epi32(0x003f_03f0));
    let values = _mm256_or_si256(
        _mm256_mulhi_epu16(even, _mm256_set1_epi32(0x0400_0040)),
        _mm256_mullo_epi16(odd, _mm256_set1_epi32(0x0100_0010)),
    );
    let is_past_capitals = _mm256_cmpgt_epi8(values, _mm256_set1_epi8(25));
    let class = _mm256_sub_epi8(_mm256_subs_epu8(values, _mm256_set1_epi8(51)), is_past_capitals);
    _mm256_add_epi8(values, _mm256_shuffle_epi8(SHIFTS, class))
}

/// See [`Isa::decode_hex`](crate::internal::simd::Isa::decode_hex).
#[target_feature(enable = "avx2")]
#[inline]
pub fn decode_hex(text: __m256i) -> (__m256i, bool) {
    let figures = _mm256_sub_epi8(text, _mm256_set1_epi8(b'0' as i8));
    let letters =
        _mm256_sub_epi8(_mm256_or_si256(text, _mm256_set1_epi8(0x20)), _mm256_set1_epi8(b'a' as i8));
    let is_figure = _mm256_cmpeq_epi8(_mm256_min_epu8(figures, _mm256_set1_epi8(9)), figures);
    let is_letter = _mm256_cmpeq_epi8(_mm256_min_epu8(letters, _mm256_set1_epi8(5)), letters);
    let is_valid = _mm256_movemask_epi8(_mm256_or_si256(is_figure, is_letter)) == -1;
    let values = _mm256_blendv_epi8(_mm256_add_epi8(letters, _mm256_set1_epi8(10)), figures, is_figure);
    let pairs = _mm256_maddubs_epi16(values, _mm256_set1_epi16(0x0110));
    (_mm256_permute4x64_epi64(_mm256_packus_epi16(pairs, pairs), 0b1000), is_valid)
}

/// See [`Isa::encode_hex`](crate::internal::simd::Isa::encode_hex).
#[target_feature(enable = "avx2")]
#[inline]
pub fn encode_hex(bytes: __m256i) -> __m256i {
    const DIGITS: __m256i = vector(*b"0123456789abcdef0123456789abcdef");
    let wide = _mm256_cvtepu8_epi16(_mm256_castsi256_si128(bytes));
    let halves = _mm256_or_si256(_mm256_srli_epi16(wide, 4), _mm256_slli_epi16(wide, 8));
    _mm256_shuffle_epi8(DIGITS, _mm256_and_si256(halves, _mm256_set1_epi8(15)))
}
