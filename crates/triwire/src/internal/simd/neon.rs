//! The kernels in NEON. This module is compiled only for little-endian targets that have it.
//!
//! No intrinsic here touches memory: bytes get into registers and out of them as whole arrays. Varints
//! stay in plain Rust, which spares each a move to a vector register and back.

use core::arch::aarch64::*;
use core::mem::transmute;

use crate::internal::mem::window::Window;
use crate::internal::simd::utf8::{self, Lanes, POSITIONS};
use crate::internal::simd::{BLOCK, Isa};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Neon;

type Block = [uint8x16_t; 2];

// SAFETY: tests hold each kernel to a naive twin.
unsafe impl Isa for Neon {
    type Block = Block;

    #[inline(always)]
    fn load(self, bytes: &[u8; BLOCK]) -> Block {
        // SAFETY: both types are 32 bytes, and take any bits.
        unsafe { transmute(*bytes) }
    }

    #[inline(always)]
    fn to_bytes(self, block: Block) -> [u8; BLOCK] {
        // SAFETY: both types are 32 bytes, and take any bits.
        unsafe { transmute(block) }
    }

    #[inline(always)]
    fn high_bits(self, block: Block) -> u32 {
        mask(self.greater(block, self.splat(0x7f)))
    }

    #[inline(always)]
    fn equal(self, a: Block, b: Block) -> u32 {
        mask(self.same(a, b))
    }

    #[inline(always)]
    fn json_specials(self, block: Block) -> u32 {
        // Flipping bit 1 moves the quote to 0x20, next to the controls, and keeps those below it.
        let low = self.greater(self.splat(0x21), self.xor(block, self.splat(2)));
        mask(self.or(low, self.same(block, self.splat(b'\\'))))
    }

    #[inline]
    fn is_short_utf8(self, block: Block, len: usize) -> bool {
        utf8::is_valid_prefix(self, block, len)
    }

    fn is_utf8(self, text: Window<'_>) -> bool {
        utf8::is_valid(self, text)
    }

    #[inline(always)]
    fn parse_digits(self, text: &[u8; 16]) -> (u64, u32) {
        // SAFETY: the target has NEON, and a register is 16 bytes of any bits.
        unsafe {
            let digits = veorq_u8(transmute::<[u8; 16], uint8x16_t>(*text), vdupq_n_u8(b'0'));
            // Narrowing leaves four bits for each byte.
            let others = vshrn_n_u16::<4>(vreinterpretq_u16_u8(vcgtq_u8(digits, vdupq_n_u8(9))));
            let count = vget_lane_u64::<0>(vreinterpret_u64_u8(others)).trailing_zeros() / 4;
            // This moves the digits to the end. An index that wraps is outside the table, and gives zero.
            let digits = vqtbl1q_u8(digits, vsubq_u8(self.load(&POSITIONS)[0], vdupq_n_u8(16 - count as u8)));
            // Each step weighs the lanes, and adds neighbours into lanes of twice the width.
            let pairs = vpaddlq_u8(vmulq_u8(digits, vreinterpretq_u8_u16(vdupq_n_u16(1 << 8 | 10))));
            let quads = vpaddlq_u16(vmulq_u16(pairs, vreinterpretq_u16_u32(vdupq_n_u32(1 << 16 | 100))));
            let octets = vpaddlq_u32(vmulq_u32(quads, vreinterpretq_u32_u64(vdupq_n_u64(1 << 32 | 10_000))));
            (vgetq_lane_u64::<0>(octets) * 100_000_000 + vgetq_lane_u64::<1>(octets), count)
        }
    }

    #[inline(always)]
    fn print_digits(self, value: u64) -> ([u8; 16], u32) {
        // Each step splits every lane in two, dividing by multiplication.
        // SAFETY: the target has NEON, and a register is 16 bytes.
        unsafe {
            let octets = vcreate_u32((value / 100_000_000) | ((value % 100_000_000) << 32));
            let upper = vshrq_n_u64::<40>(vmull_n_u32(octets, 109_951_163));
            let lower = vmovl_u32(vmls_n_u32(octets, vmovn_u64(upper), 10_000));
            let quads = vreinterpretq_u32_u64(vsliq_n_u64::<32>(upper, lower));
            let upper = vshrq_n_u32::<19>(vmulq_n_u32(quads, 5243));
            let pairs = vreinterpretq_u16_u32(vsliq_n_u32::<16>(upper, vmlsq_n_u32(quads, upper, 100)));
            let upper = vshrq_n_u16::<10>(vmulq_n_u16(pairs, 103));
            let digits = vreinterpretq_u8_u16(vsliq_n_u16::<8>(upper, vmlsq_n_u16(pairs, upper, 10)));
            let text = transmute::<uint8x16_t, [u8; 16]>(vorrq_u8(digits, vdupq_n_u8(b'0')));
            (text, mask([vtstq_u8(digits, digits), vdupq_n_u8(0)]))
        }
    }
}

/// A bit for each byte that is all ones, where the others are zero. NEON has no instruction for that, so
/// each byte keeps a bit of its own, and eight neighbours are added up.
#[inline(always)]
fn mask([low, high]: Block) -> u32 {
    // SAFETY: the target has NEON.
    unsafe {
        let bits = vreinterpretq_u8_u64(vdupq_n_u64(0x8040_2010_0804_0201));
        let pairs = vpaddq_u8(vandq_u8(low, bits), vandq_u8(high, bits));
        let quads = vpaddq_u8(pairs, pairs);
        vgetq_lane_u32::<0>(vreinterpretq_u32_u8(vpaddq_u8(quads, quads)))
    }
}

macro_rules! bytewise {
    ($($name:ident: $intrinsic:ident),*) => {$(
        #[inline(always)]
        fn $name(self, a: Block, b: Block) -> Block {
            // SAFETY: the target has NEON.
            unsafe { [$intrinsic(a[0], b[0]), $intrinsic(a[1], b[1])] }
        }
    )*};
}

impl Neon {
    bytewise!(same: vceqq_u8);
}

impl Lanes for Neon {
    bytewise!(and: vandq_u8, or: vorrq_u8, xor: veorq_u8, saturating_sub: vqsubq_u8);
    // This comparison is right for bytes above 127 too, which the masks rely on.
    bytewise!(greater: vcgtq_u8);

    #[inline(always)]
    fn splat(self, byte: u8) -> Block {
        self.load(&[byte; BLOCK])
    }

    #[inline(always)]
    fn upper_halves(self, [low, high]: Block) -> Block {
        // SAFETY: the target has NEON.
        unsafe { [vshrq_n_u8::<4>(low), vshrq_n_u8::<4>(high)] }
    }

    #[inline(always)]
    fn look_up(self, table: &[u8; BLOCK], [low, high]: Block) -> Block {
        let [table, _] = self.load(table);
        // SAFETY: the target has NEON.
        unsafe { [vqtbl1q_u8(table, low), vqtbl1q_u8(table, high)] }
    }

    #[inline(always)]
    fn earlier(self, [_, previous]: Block, [low, high]: Block) -> [Block; 3] {
        // SAFETY: the target has NEON.
        unsafe {
            [
                [vextq_u8::<15>(previous, low), vextq_u8::<15>(low, high)],
                [vextq_u8::<14>(previous, low), vextq_u8::<14>(low, high)],
                [vextq_u8::<13>(previous, low), vextq_u8::<13>(low, high)],
            ]
        }
    }

    #[inline(always)]
    fn is_zero(self, [low, high]: Block) -> bool {
        // SAFETY: the target has NEON.
        unsafe { vmaxvq_u32(vreinterpretq_u32_u8(vorrq_u8(low, high))) == 0 }
    }
}
