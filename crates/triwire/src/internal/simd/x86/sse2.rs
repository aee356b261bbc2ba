//! The kernels in SSE2, which every x86-64 processor has.
//!
//! Each `unsafe` block here only calls SSE2 intrinsics on registers, or converts between a register
//! and bytes of the same size. This module is compiled only for targets with SSE2.

use core::arch::x86_64::*;
use core::mem::transmute;

use crate::internal::simd::{BLOCK, Isa, portable};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sse2;

// SAFETY: tests hold each kernel to a naive twin.
unsafe impl Isa for Sse2 {
    type Block = [__m128i; 2];

    const INLINES: bool = false;

    #[inline(never)]
    fn call<S, A, B, C, D, R>(
        self,
        state: S,
        a: A,
        b: B,
        c: C,
        d: D,
        body: impl FnOnce(S, A, B, C, D) -> R,
    ) -> R {
        body(state, a, b, c, d)
    }

    #[inline(never)]
    fn step<S, A, B, R>(self, state: S, a: A, b: B, body: impl FnOnce(S, A, B) -> R) -> R {
        body(state, a, b)
    }

    #[inline(always)]
    fn load(self, bytes: &[u8; BLOCK]) -> Self::Block {
        // SAFETY: both types are 32 bytes, and take any bits.
        unsafe { transmute(*bytes) }
    }

    #[inline(always)]
    fn to_bytes(self, block: Self::Block) -> [u8; BLOCK] {
        // SAFETY: both types are 32 bytes, and take any bits.
        unsafe { transmute(block) }
    }

    #[inline(always)]
    fn high_bits(self, [low, high]: Self::Block) -> u32 {
        // SAFETY: the target has SSE2.
        unsafe { _mm_movemask_epi8(low) as u32 | (_mm_movemask_epi8(high) as u32) << 16 }
    }

    #[inline(always)]
    fn equal(self, a: Self::Block, b: Self::Block) -> u32 {
        // SAFETY: the target has SSE2.
        self.high_bits(unsafe { [_mm_cmpeq_epi8(a[0], b[0]), _mm_cmpeq_epi8(a[1], b[1])] })
    }

    #[inline(always)]
    fn json_specials(self, [low, high]: Self::Block) -> u32 {
        self.high_bits([specials(low), specials(high)])
    }

    #[inline(always)]
    fn non_digits(self, [low, high]: Self::Block) -> u32 {
        self.high_bits([non_digits(low), non_digits(high)])
    }

    #[inline(never)]
    fn parse_digits(self, text: &[u8; 16]) -> (u64, u32) {
        portable::parse_digits(text)
    }

    #[inline(always)]
    fn print_digits(self, value: u64) -> ([u8; 16], u32) {
        let (high, low) = (value / 100_000_000, value % 100_000_000);
        // Each step splits every lane in two, dividing by multiplication.
        // SAFETY: the target has SSE2, and a register is 16 bytes.
        unsafe {
            let octets = _mm_set_epi64x(low as i64, high as i64);
            let upper = _mm_srli_epi64::<40>(_mm_mul_epu32(octets, _mm_set1_epi64x(109_951_163)));
            let lower = _mm_sub_epi32(octets, _mm_mul_epu32(upper, _mm_set1_epi64x(10_000)));
            let quads = _mm_or_si128(upper, _mm_slli_epi64::<32>(lower));
            let upper = _mm_srli_epi16::<3>(_mm_mulhi_epu16(quads, _mm_set1_epi32(5243)));
            let lower = _mm_sub_epi16(quads, _mm_mullo_epi16(upper, _mm_set1_epi32(100)));
            let pairs = _mm_or_si128(upper, _mm_slli_epi32::<16>(lower));
            let upper = _mm_mulhi_epu16(pairs, _mm_set1_epi16(6554));
            let digits =
                _mm_sub_epi16(_mm_slli_epi16::<8>(pairs), _mm_mullo_epi16(upper, _mm_set1_epi16(2559)));
            let nonzero = _mm_movemask_epi8(_mm_cmpgt_epi8(digits, _mm_setzero_si128()));
            (transmute::<__m128i, [u8; 16]>(_mm_or_si128(digits, _mm_set1_epi8(0x30))), nonzero as u32)
        }
    }
}

#[inline(always)]
fn non_digits(bytes: __m128i) -> __m128i {
    // SAFETY: the target has SSE2.
    unsafe { _mm_adds_epu8(_mm_xor_si128(bytes, _mm_set1_epi8(0x30)), _mm_set1_epi8(i8::MAX - 9)) }
}

#[inline(always)]
fn specials(bytes: __m128i) -> __m128i {
    // Flipping bit 1 moves the quote to 0x20, next to the controls, and keeps those below it.
    // SAFETY: the target has SSE2.
    unsafe {
        let flipped = _mm_xor_si128(bytes, _mm_set1_epi8(2));
        let low = _mm_cmpeq_epi8(_mm_min_epu8(flipped, _mm_set1_epi8(0x20)), flipped);
        _mm_or_si128(low, _mm_cmpeq_epi8(bytes, _mm_set1_epi8(b'\\' as i8)))
    }
}
