//! Short cuts between doubles and decimals. Each gives up on what it cannot do exactly.

use core::hint::select_unpredictable;

use super::Float;
use crate::internal::simd::POWERS_OF_TEN;

/// A double holds each of these powers exactly.
const FLOAT_POWERS_OF_TEN: [f64; 17] = {
    let (mut powers, mut exponent) = ([1.0; 17], 1);
    while exponent < 17 {
        powers[exponent] = POWERS_OF_TEN[exponent] as f64;
        exponent += 1;
    }
    powers
};

/// For each power of ten, the leading 64 bits of its reciprocal, and how far they are shifted.
const RECIPROCALS: [(u64, u32); 20] = {
    let (mut reciprocals, mut exponent) = ([(0, 0); 20], 0);
    while exponent < 20 {
        let power = POWERS_OF_TEN[exponent] as u128;
        let shift = 63 + power.next_power_of_two().ilog2();
        reciprocals[exponent] = (((1 << shift) / power) as u64, shift);
        exponent += 1;
    }
    reciprocals
};

/// A double holds every integer of this many digits exactly.
pub const SHORT: u32 = 15;

/// The double that is nearest to `digits`, of which there are at most [`SHORT`] and `places` lie after the point.
#[inline(always)]
pub fn exactly(digits: u64, places: usize) -> f64 {
    // Both sides are exact, so the division rounds once.
    digits as i64 as f64 / FLOAT_POWERS_OF_TEN[places % 16]
}

/// As `exactly`, for any `digits` and up to 19 `places`. It gives `None` if the rounding is in doubt.
#[inline(always)]
pub fn nearest(digits: u64, places: usize) -> Option<f64> {
    let (&(reciprocal, shift), zeros) = (RECIPROCALS.get(places)?, (digits | 1).leading_zeros());
    // Truncation makes the product too low by less than 2. If both ends of that range round to the same double, so does
    // the true value.
    let low = ((u128::from(digits << zeros) * u128::from(reciprocal)) >> 65) as i64;
    let scale = f64::from_bits(u64::from(1023 + 65 - zeros - shift) << 52);
    (low as f64 == low.wrapping_add(2) as f64 || digits == 0).then_some(low as f64 * scale)
}

/// Most doubles in real data began as decimals of at most 15 digits, and no two such decimals read as the same double.
/// So if `size` rounded to 15 digits reads back, that decimal without its trailing zeros is the shortest.
///
/// Returns 16 digits, one of which is a zero in place of the point, and the position of that.
#[inline(always)]
pub fn short(size: f64) -> Option<(u64, usize)> {
    // Adding this rounds to a whole number, which then lies in the low bits.
    const ROUNDER: f64 = (1u64 << 52) as f64;
    if !(1e-4f64.to_bits()..1e14f64.to_bits()).contains(&size.to_bits()) {
        return None;
    }
    let bits = ((size.to_bits() >> 52) as usize).saturating_sub(1022);
    let estimate = ((bits * 1233) >> 12) % 16;
    let point =
        (estimate + usize::from(size.to_bits() >= FLOAT_POWERS_OF_TEN[estimate].to_bits())).max(1) % 16;
    let rounded = size * FLOAT_POWERS_OF_TEN[15 - point] + ROUNDER;
    // Multiplying the whole part by ten inserts a zero digit where the point will go.
    let whole = size as i64 as u64;
    let digits = rounded.to_bits() - ROUNDER.to_bits() + 9 * whole * POWERS_OF_TEN[15 - point];
    ((rounded - ROUNDER) / FLOAT_POWERS_OF_TEN[15 - point] == size).then_some((digits, point))
}

/// A decimal, whose `fraction` has 16 places, or with `is_longer` 19.
pub struct Long {
    pub is_negative: bool,
    pub whole: u64,
    pub fraction: u64,
    pub is_longer: bool,
}

/// Indexed by the number of bits that a float has after the point. Each entry holds the power of ten that scales the
/// step to the next float to between 0.1 and 1, half of that scaled step in units of 2^-64, and the factor that pads
/// the digits to the places of a [`Long`].
static SCALES: [[u64; 3]; 64] = {
    let (mut scales, mut bits) = ([[0; 3]; 64], 1);
    while bits < 64 {
        let places = (bits * 1233) >> 12;
        let (scale, unused) = (POWERS_OF_TEN[places], if places < 16 { 15 - places } else { 18 - places });
        scales[bits] = [scale, scale << (63 - bits), POWERS_OF_TEN[unused]];
        bits += 1;
    }
    scales
};

impl Long {
    /// The shortest decimal that reads back as `value`. It gives `None` for a size below 2^-11, or one so large that
    /// the float has no bit after the point.
    #[inline(always)]
    pub fn of<F: Float>(value: F) -> Option<Self> {
        let (wide, precision) = (Into::<f64>::into(value).to_bits(), F::BITS);
        let exponent = (wide >> 52) as u32 % 2048;
        if !(1023 - 11..1022 + precision).contains(&exponent) {
            return None;
        }
        let mantissa = (wide % (1 << 52) + (1 << 52)) >> (53 - precision);
        let bits = 1022 + precision - exponent;
        let [scale, half_step, filling] = SCALES[bits as usize];
        // The upper word of a product holds the next digits, and its lower word holds the exact remainder.
        let times = |fraction: u64, factor: u64| {
            let product = u128::from(fraction) * u128::from(factor);
            ((product >> 64) as u64, product as u64)
        };
        let (digits, past) = times(mantissa << (64 - bits), scale);
        let (last, rest) = times(past, 10);
        // The last digit is rounded to even. It is dropped if the shorter decimal below or above lies within half a
        // step of the float. Neither can lie exactly half a step away.
        let last = last + u64::from((rest | last & 1) > 1 << 63);
        let last = select_unpredictable(past < half_step, 0, last);
        let last = select_unpredictable(!past < half_step, 10, last);
        Some(Self {
            is_negative: wide >> 63 == 1,
            whole: mantissa >> bits,
            fraction: (10 * digits + last) * filling,
            is_longer: bits > 53,
        })
    }
}
