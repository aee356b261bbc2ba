//! What UTF-8 validation needs of AVX2.

use core::arch::x86_64::*;

use super::Avx2;
use crate::internal::mem::window::Window;
use crate::internal::simd::utf8::{self, Lanes};
use crate::internal::simd::{BLOCK, Isa};

#[target_feature(enable = "avx2")]
#[inline]
pub fn is_short_utf8(isa: Avx2, block: __m256i, len: usize) -> bool {
    utf8::is_valid_prefix(isa, block, len)
}

#[target_feature(enable = "avx2")]
pub fn is_utf8(isa: Avx2, text: Window<'_>) -> bool {
    utf8::is_valid(isa, text)
}

macro_rules! bytewise {
    ($($name:ident: $intrinsic:ident),*) => {$(
        #[inline(always)]
        fn $name(self, a: __m256i, b: __m256i) -> __m256i {
            // SAFETY: `self` proves AVX2.
            unsafe { $intrinsic(a, b) }
        }
    )*};
}

impl Lanes for Avx2 {
    bytewise!(and: _mm256_and_si256, or: _mm256_or_si256, xor: _mm256_xor_si256);
    bytewise!(saturating_sub: _mm256_subs_epu8, greater: _mm256_cmpgt_epi8);

    #[inline(always)]
    fn splat(self, byte: u8) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_set1_epi8(byte as i8) }
    }

    #[inline(always)]
    fn upper_halves(self, block: __m256i) -> __m256i {
        // SAFETY: `self` proves AVX2.
        self.and(unsafe { _mm256_srli_epi16::<4>(block) }, self.splat(0x0f))
    }

    #[inline(always)]
    fn look_up(self, table: &[u8; BLOCK], indices: __m256i) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_shuffle_epi8(self.load(table), indices) }
    }

    #[inline(always)]
    fn earlier(self, previous: __m256i, block: __m256i) -> [__m256i; 3] {
        // SAFETY: `self` proves AVX2.
        unsafe {
            let straddling = _mm256_permute2x128_si256::<0x21>(previous, block);
            [
                _mm256_alignr_epi8::<15>(block, straddling),
                _mm256_alignr_epi8::<14>(block, straddling),
                _mm256_alignr_epi8::<13>(block, straddling),
            ]
        }
    }

    #[inline(always)]
    fn is_zero(self, block: __m256i) -> bool {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_testz_si256(block, block) == 1 }
    }
}
