//! The kernels in plain Rust, eight bytes at a time.

use super::{BLOCK, Isa};

/// The instruction set that runs on any processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Portable;

const ONES: u64 = 0x0101_0101_0101_0101;
const HIGH: u64 = ONES << 7;

// SAFETY: tests hold each kernel to a naive twin.
unsafe impl Isa for Portable {
    type Block = [u64; 4];

    #[inline(always)]
    fn load(self, bytes: &[u8; BLOCK]) -> [u64; 4] {
        core::array::from_fn(|word| u64::from_le_bytes(bytes.as_chunks().0[word]))
    }

    #[inline(always)]
    fn to_bytes(self, block: [u64; 4]) -> [u8; BLOCK] {
        let mut bytes = [0; BLOCK];
        bytes.copy_from_slice(block.map(u64::to_le_bytes).as_flattened());
        bytes
    }

    #[inline(always)]
    fn high_bits(self, block: [u64; 4]) -> u32 {
        u32::from_le_bytes(block.map(gather_high_bits))
    }

    #[inline(always)]
    fn equal(self, a: [u64; 4], b: [u64; 4]) -> u32 {
        self.high_bits(core::array::from_fn(|word| below(a[word] ^ b[word], 1)))
    }

    #[inline(always)]
    fn json_specials(self, block: [u64; 4]) -> u32 {
        let is = |word: u64, byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
        self.high_bits(block.map(|word| below(word, 0x20) | is(word, b'"') | is(word, b'\\')))
    }
}

/// Sets the high bit of each byte that is less than `bound`, which is at most 128.
#[inline(always)]
fn below(word: u64, bound: u8) -> u64 {
    !(((word | HIGH) - ONES * u64::from(bound)) | word) & HIGH
}

#[inline(always)]
fn gather_high_bits(word: u64) -> u8 {
    ((word & HIGH).wrapping_mul(0x0002_0408_1020_4081) >> 56) as u8
}

/// Copies with two overlapping moves, which beats a call to `memcpy`.
#[inline(always)]
pub fn pad(bytes: &[u8]) -> [u8; BLOCK] {
    #[inline(always)]
    fn copy<const N: usize>(from: &[u8], to: &mut [u8; BLOCK]) -> bool {
        let (Some(first), Some(last)) = (from.first_chunk::<N>(), from.last_chunk::<N>()) else {
            return false;
        };
        to[..N].copy_from_slice(first);
        to[from.len() - N..from.len()].copy_from_slice(last);
        true
    }
    let mut block = [0; BLOCK];
    let to = &mut block;
    let _ = copy::<16>(bytes, to)
        || copy::<8>(bytes, to)
        || copy::<4>(bytes, to)
        || copy::<2>(bytes, to)
        || copy::<1>(bytes, to);
    block
}

#[inline(always)]
pub fn leading_varint(bytes: &[u8; 8]) -> Option<(u64, u32)> {
    let word = u64::from_le_bytes(*bytes);
    let stops = core::num::NonZero::new(!word & HIGH)?;
    Some((varint_value(word), 1 + stops.trailing_zeros() / 8))
}

/// The value of the varint that starts with the lowest byte of `word`, if it ends within it.
#[inline(always)]
pub fn varint_value(word: u64) -> u64 {
    let stops = !word & HIGH;
    join_septets(word & (stops ^ stops.wrapping_sub(1)))
}

/// Joins the low seven bits of each byte.
#[inline(always)]
fn join_septets(word: u64) -> u64 {
    let pairs = (word & 0x007f_007f_007f_007f) | (word & 0x7f00_7f00_7f00_7f00) >> 1;
    let quads = (pairs & 0x0000_3fff_0000_3fff) | (pairs & 0x3fff_0000_3fff_0000) >> 2;
    (quads & 0x0fff_ffff) | (quads >> 32) << 28
}

#[inline(always)]
pub fn spread_septets(value: u64) -> u64 {
    let quads = (value & 0x0fff_ffff) | (value & 0x00ff_ffff_f000_0000) << 4;
    let pairs = (quads & 0x0000_3fff_0000_3fff) | (quads & 0x0fff_c000_0fff_c000) << 2;
    (pairs & 0x007f_007f_007f_007f) | (pairs & 0x3f80_3f80_3f80_3f80) << 1
}

#[inline(always)]
pub fn non_digits(bytes: &[u8; BLOCK]) -> u32 {
    !Portable.high_bits(Portable.load(bytes).map(|word| below(word ^ (ONES * 0x30), 10)))
}

#[inline(always)]
pub fn parse_digits(text: &[u8; 16]) -> (u64, u32) {
    #[inline(always)]
    fn eight(text: [u8; 8]) -> (u64, u32) {
        let digits = u64::from_le_bytes(text) ^ (ONES * 0x30);
        let count = (!below(digits, 10) & HIGH).trailing_zeros() / 8;
        // The shift drops what follows the digits and brings in leading zeros.
        let digits = digits.checked_shl(64 - 8 * count).unwrap_or(0);
        let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
        let quads = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
        ((quads & 0xffff) * 10_000 + (quads >> 32), count)
    }
    let halves = text.as_chunks().0;
    match eight(halves[0]) {
        (high, 8) => {
            let (low, count) = eight(halves[1]);
            (high * super::POWERS_OF_TEN[count as usize] + low, 8 + count)
        }
        short => short,
    }
}

#[inline(always)]
pub fn print_digits(value: u64) -> ([u8; 16], u32) {
    // Each step splits every lane in two, dividing by multiplication.
    #[inline(always)]
    fn eight(value: u64) -> u64 {
        let quads = (value / 10_000) | ((value % 10_000) << 32);
        let hundreds = ((quads * 10_486) >> 20) & 0x0000_007f_0000_007f;
        let pairs = hundreds | (quads - hundreds * 100) << 16;
        let tens = ((pairs * 103) >> 10) & 0x000f_000f_000f_000f;
        tens | (pairs - tens * 10) << 8
    }
    let halves = [eight(value / 100_000_000), eight(value % 100_000_000)];
    let nonzero = u16::from_le_bytes(halves.map(|digits| !gather_high_bits(below(digits, 1))));
    let [high, low] = halves.map(|digits| u128::from(digits | (ONES * 0x30)));
    ((high | low << 64).to_le_bytes(), nonzero.into())
}
