//! The kernels in AVX2 and BMI2. AVX-512 adds masked loads, which take a short slice in one step.

use core::arch::x86_64::*;
use core::mem::transmute;

use super::{Sse2, lanes, spelling};
use crate::internal::mem::window::{Window, low_bits};
use crate::internal::simd::{BLOCK, Isa, portable};

/// Proof that the processor has AVX2, BMI1, BMI2, LZCNT and POPCNT, and with `MASKS` also AVX-512
/// F, BW and VL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Avx<const MASKS: bool>(());

pub type Avx2 = Avx<false>;
pub type Avx512 = Avx<true>;

impl<const MASKS: bool> Avx<MASKS> {
    /// # Safety
    /// The processor and the operating system must support all that the type stands for.
    #[inline(always)]
    pub(super) unsafe fn assume() -> Self {
        Self(())
    }
}

/// The sixteen bytes at position `count` are the shuffle that moves `count` digits to the end, after zeros.
static RIGHT_ALIGN: [u8; 32] = *b"\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\
                                  \x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f";

/// A byte that is looked up here by its lower half equals the result only if it is a digit. That test takes one step
/// less than a range check, and the next value waits for it.
const DIGITS: [u8; BLOCK] = *b"0123456789\0\0\0\0\0\x000123456789\0\0\0\0\0\0";

macro_rules! entry_points {
    ($($name:ident, $features:literal, $inline:meta;)*) => {$(
        #[target_feature(enable = $features)]
        #[$inline]
        fn $name<S, A, B, C, D, R>(state: S, a: A, b: B, c: C, d: D, body: impl FnOnce(S, A, B, C, D) -> R) -> R {
            body(state, a, b, c, d)
        }
    )*};
}

entry_points! {
    with_avx2, "avx2,bmi1,bmi2,lzcnt,popcnt", inline;
    apart_with_avx2, "avx2,bmi1,bmi2,lzcnt,popcnt", inline(never);
    with_avx512, "avx2,bmi1,bmi2,lzcnt,popcnt,avx512f,avx512bw,avx512vl", inline;
}

// SAFETY: tests hold each kernel to a naive twin.
unsafe impl<const MASKS: bool> Isa for Avx<MASKS> {
    type Block = __m256i;

    const SHUFFLES: bool = true;
    const SPELLS: bool = true;

    #[inline(always)]
    fn call<S, A, B, C, D, R>(
        self,
        state: S,
        a: A,
        b: B,
        c: C,
        d: D,
        body: impl FnOnce(S, A, B, C, D) -> R,
    ) -> R {
        // SAFETY: `self` proves the features.
        unsafe {
            if MASKS { with_avx512(state, a, b, c, d, body) } else { with_avx2(state, a, b, c, d, body) }
        }
    }

    #[inline(always)]
    fn call_inline<S, A, B, C, D, R>(
        self,
        state: S,
        a: A,
        b: B,
        c: C,
        d: D,
        body: impl FnOnce(S, A, B, C, D) -> R,
    ) -> R {
        self.call(state, a, b, c, d, body)
    }

    #[inline(always)]
    fn call_apart<S, A, B, C, D, R>(
        self,
        state: S,
        a: A,
        b: B,
        c: C,
        d: D,
        body: impl FnOnce(S, A, B, C, D) -> R,
    ) -> R {
        // SAFETY: `self` proves the features.
        unsafe {
            if MASKS {
                with_avx512(state, a, b, c, d, body)
            } else {
                apart_with_avx2(state, a, b, c, d, body)
            }
        }
    }

    #[inline(always)]
    fn load(self, bytes: &[u8; BLOCK]) -> __m256i {
        // SAFETY: `self` proves AVX2, and the array is as large as the load.
        unsafe { _mm256_loadu_si256(bytes.as_ptr().cast()) }
    }

    #[inline(always)]
    fn to_bytes(self, block: __m256i) -> [u8; BLOCK] {
        // SAFETY: both types are 32 bytes, and take any bits.
        unsafe { transmute(block) }
    }

    #[inline(always)]
    fn load_short(self, bytes: &[u8]) -> __m256i {
        if !MASKS {
            return self.load(&portable::pad(bytes));
        }
        // SAFETY: `self` proves AVX-512, and the mask covers only bytes of the slice.
        unsafe { _mm256_maskz_loadu_epi8(low_bits(bytes.len().min(BLOCK)), bytes.as_ptr().cast()) }
    }

    #[inline(always)]
    fn decode_base64(self, text: __m256i, digits: usize) -> (__m256i, bool) {
        // SAFETY: `self` proves AVX2.
        unsafe { spelling::decode_base64(text, digits) }
    }

    #[inline(always)]
    fn encode_base64(self, bytes: __m256i) -> [u8; BLOCK] {
        // SAFETY: `self` proves AVX2.
        self.to_bytes(unsafe { spelling::encode_base64(bytes) })
    }

    #[inline(always)]
    fn decode_hex(self, text: __m256i) -> (__m256i, bool) {
        // SAFETY: `self` proves AVX2.
        unsafe { spelling::decode_hex(text) }
    }

    #[inline(always)]
    fn encode_hex(self, bytes: __m256i) -> [u8; BLOCK] {
        // SAFETY: `self` proves AVX2.
        self.to_bytes(unsafe { spelling::encode_hex(bytes) })
    }

    #[inline(always)]
    fn crc32c(self, bytes: &[u8]) -> Option<u32> {
        let ((words, rest), mut crc) = (bytes.as_chunks(), u32::MAX);
        // SAFETY: `self` proves AVX2, which includes SSE4.2.
        unsafe {
            for word in words {
                crc = _mm_crc32_u64(crc.into(), u64::from_le_bytes(*word)) as u32;
            }
            for &byte in rest {
                crc = _mm_crc32_u8(crc, byte);
            }
        }
        Some(!crc)
    }

    #[inline(always)]
    fn high_bits(self, block: __m256i) -> u32 {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_movemask_epi8(block) as u32 }
    }

    #[inline(always)]
    fn equal(self, a: __m256i, b: __m256i) -> u32 {
        // SAFETY: `self` proves AVX2.
        self.high_bits(unsafe { _mm256_cmpeq_epi8(a, b) })
    }

    #[inline(always)]
    fn json_specials(self, block: __m256i) -> u32 {
        // Flipping bit 1 moves the quote to 0x20, next to the controls, and keeps those below it.
        // SAFETY: `self` proves AVX2.
        self.high_bits(unsafe {
            let flipped = _mm256_xor_si256(block, _mm256_set1_epi8(2));
            let low = _mm256_cmpeq_epi8(_mm256_min_epu8(flipped, _mm256_set1_epi8(0x20)), flipped);
            _mm256_or_si256(low, _mm256_cmpeq_epi8(block, _mm256_set1_epi8(b'\\' as i8)))
        })
    }

    #[inline(always)]
    fn shuffle(self, bytes: [u8; 16], order: &[u8; 16]) -> [u8; 16] {
        // SAFETY: `self` proves SSSE3. Both types are 16 bytes, and take any bits.
        unsafe {
            transmute(_mm_shuffle_epi8(
                transmute::<[u8; 16], __m128i>(bytes),
                transmute::<[u8; 16], __m128i>(*order),
            ))
        }
    }

    #[inline(always)]
    fn join_septets(self, bytes: [u8; 16]) -> [u16; 8] {
        // SAFETY: as above.
        unsafe {
            let septets = _mm_and_si128(transmute::<[u8; 16], __m128i>(bytes), _mm_set1_epi8(0x7f));
            transmute(_mm_maddubs_epi16(_mm_set1_epi16(i16::from_le_bytes([1, 128])), septets))
        }
    }

    #[inline(always)]
    fn split_septets(self, values: [u32; 8]) -> [u8; BLOCK] {
        // SAFETY: `self` proves AVX2. Both types are 32 bytes, and take any bits.
        unsafe {
            let mut bytes = transmute::<[u32; 8], __m256i>(values);
            for below in [0x7f, 0x7fff, 0x7f_ffff] {
                // Adding the upper septets to the value moves them up, which frees the continuation bit.
                let (mask, bit) = (_mm256_set1_epi32(below), _mm256_set1_epi32(below + 1));
                let continues = _mm256_and_si256(_mm256_cmpgt_epi32(bytes, mask), bit);
                bytes = _mm256_or_si256(_mm256_add_epi32(bytes, _mm256_andnot_si256(mask, bytes)), continues);
            }
            transmute(bytes)
        }
    }

    #[inline(always)]
    fn non_digits(self, block: __m256i) -> u32 {
        // SAFETY: `self` proves AVX2.
        !self.equal(unsafe { _mm256_shuffle_epi8(self.load(&DIGITS), block) }, block)
    }

    #[inline(always)]
    fn is_short_utf8(self, block: __m256i, len: usize) -> bool {
        // SAFETY: `self` proves AVX2.
        unsafe { lanes::is_short_utf8(Avx(()), block, len) }
    }

    #[inline(always)]
    fn is_utf8(self, text: Window<'_>) -> bool {
        // SAFETY: `self` proves AVX2.
        unsafe { lanes::is_utf8(Avx(()), text) }
    }

    // `pext` and `pdep` would save a few instructions, and take hundreds of cycles on AMD before Zen 3.
    #[inline(always)]
    fn leading_varint(self, bytes: &[u8; 8]) -> Option<(u64, u32)> {
        /// For each position of a varint's last byte, the mask of its value's bits.
        const SEPTETS: [i64; 8] = {
            let (mut masks, mut last) = ([0x7f; 8], 1);
            while last < 8 {
                (masks[last], last) = (masks[last - 1] << 8 | 0x7f, last + 1);
            }
            masks
        };
        // SAFETY: `self` proves AVX2, and the array is as large as the load.
        unsafe {
            let bytes = _mm_loadl_epi64(bytes.as_ptr().cast());
            let last = _mm_movemask_epi8(bytes).trailing_ones();
            let septets = _mm_and_si128(bytes, _mm_cvtsi64_si128(*SEPTETS.get(last as usize)?));
            let pairs = _mm_maddubs_epi16(_mm_set1_epi16(0x8001u16 as i16), septets);
            let halves = _mm_cvtsi128_si64(_mm_madd_epi16(pairs, _mm_set1_epi32(0x4000_0001))) as u64;
            Some((u64::from(halves as u32) | (halves >> 32) << 28, last + 1))
        }
    }

    #[inline(always)]
    fn spread_septets(self, value: u64) -> u64 {
        // Each lane takes the two bytes that hold its septet, and a product moves that to its top.
        // SAFETY: `self` proves AVX2.
        unsafe {
            let bytes = _mm_setr_epi8(-1, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, -1);
            let lanes = _mm_shuffle_epi8(_mm_cvtsi64_si128(value as i64), bytes);
            let septets =
                _mm_srli_epi16::<9>(_mm_mullo_epi16(lanes, _mm_setr_epi16(2, 4, 8, 16, 32, 64, 128, 256)));
            _mm_cvtsi128_si64(_mm_packus_epi16(septets, septets)) as u64
        }
    }

    #[inline(always)]
    fn parse_digits(self, text: &[u8; 16]) -> (u64, u32) {
        // SAFETY: `self` proves AVX2. `text` is as large as its load, and `count` is at most 16,
        // since the mask has 16 bits, so the second load ends within the table.
        unsafe {
            let text = _mm_loadu_si128(text.as_ptr().cast());
            let like = _mm_shuffle_epi8(_mm_loadu_si128(DIGITS.as_ptr().cast()), text);
            let count = _mm_movemask_epi8(_mm_cmpeq_epi8(like, text)).trailing_ones();
            let digits = _mm_xor_si128(text, _mm_set1_epi8(0x30));
            let digits =
                _mm_shuffle_epi8(digits, _mm_loadu_si128(RIGHT_ALIGN.as_ptr().add(count as usize).cast()));
            let pairs = _mm_maddubs_epi16(digits, _mm_set1_epi16(0x010a));
            let quads = _mm_madd_epi16(pairs, _mm_set1_epi32(0x0001_0064));
            let octets = _mm_madd_epi16(_mm_packus_epi32(quads, quads), _mm_set1_epi32(0x0001_2710));
            let octets = _mm_cvtsi128_si64(octets) as u64;
            ((octets & 0xffff_ffff) * 100_000_000 + (octets >> 32), count)
        }
    }

    #[inline(always)]
    fn parse_two(self, [first, second]: [(&[u8; 16], u32); 2]) -> [u64; 2] {
        let align = |count: u32| RIGHT_ALIGN[count.min(16) as usize..].as_ptr().cast();
        // SAFETY: `self` proves AVX2. Each text is as large as its load, and so is what follows a place in the table.
        unsafe {
            let text = _mm256_loadu2_m128i(second.0.as_ptr().cast(), first.0.as_ptr().cast());
            let digits = _mm256_xor_si256(text, _mm256_set1_epi8(0x30));
            let digits = _mm256_shuffle_epi8(digits, _mm256_loadu2_m128i(align(second.1), align(first.1)));
            let pairs = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(0x010a));
            let quads = _mm256_madd_epi16(pairs, _mm256_set1_epi32(0x0001_0064));
            let quads = _mm_packus_epi32(_mm256_castsi256_si128(quads), _mm256_extracti128_si256::<1>(quads));
            let octets = _mm_madd_epi16(quads, _mm_set1_epi32(0x0001_2710));
            let values = _mm_add_epi64(
                _mm_mul_epu32(octets, _mm_set1_epi32(100_000_000)),
                _mm_srli_epi64::<32>(octets),
            );
            transmute::<__m128i, [u64; 2]>(values)
        }
    }

    #[inline(always)]
    fn print_digits(self, value: u64) -> ([u8; 16], u32) {
        Sse2.print_digits(value)
    }

    #[inline(always)]
    fn print_digits_twice(self, [first, second]: [u64; 2]) -> [([u8; 16], u32); 2] {
        const OCTET: u64 = 100_000_000;
        // Each step splits every lane in two, dividing by multiplication.
        // SAFETY: `self` proves AVX2, and a register is 32 bytes.
        unsafe {
            let octets = transmute::<[u64; 4], __m256i>([
                first / OCTET,
                first % OCTET,
                second / OCTET,
                second % OCTET,
            ]);
            let upper = _mm256_srli_epi64::<40>(_mm256_mul_epu32(octets, _mm256_set1_epi64x(109_951_163)));
            let lower = _mm256_sub_epi32(octets, _mm256_mul_epu32(upper, _mm256_set1_epi64x(10_000)));
            let quads = _mm256_or_si256(upper, _mm256_slli_epi64::<32>(lower));
            let upper = _mm256_srli_epi16::<3>(_mm256_mulhi_epu16(quads, _mm256_set1_epi32(5243)));
            let lower = _mm256_sub_epi16(quads, _mm256_mullo_epi16(upper, _mm256_set1_epi32(100)));
            let pairs = _mm256_or_si256(upper, _mm256_slli_epi32::<16>(lower));
            let tens = _mm256_mullo_epi16(
                _mm256_mulhi_epu16(pairs, _mm256_set1_epi16(6554)),
                _mm256_set1_epi16(2559),
            );
            let digits = _mm256_sub_epi16(_mm256_slli_epi16::<8>(pairs), tens);
            let nonzero = self.high_bits(_mm256_cmpgt_epi8(digits, _mm256_setzero_si256()));
            let [first, second] =
                transmute::<__m256i, [[u8; 16]; 2]>(_mm256_or_si256(digits, _mm256_set1_epi8(0x30)));
            [(first, nonzero & 0xffff), (second, nonzero >> 16)]
        }
    }
}
