//! Short cuts between doubles and decimals. Each gives up on what it cannot do exactly.

use core::hint::select_unpredictable;

use super::Float;
use crate::internal::simd::POWERS_OF_TEN;

/// Each is exact.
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

/// Any number of so many digits is a double.
pub const SHORT: u32 = 15;

/// The double that is nearest to a [`SHORT`] number of `digits`, with so many of them after the point.
#[inline(always)]
pub fn exactly(digits: u64, places: usize) -> f64 {
    // Both sides are exact, so the division rounds once.
    digits as i64 as f64 / FLOAT_POWERS_OF_TEN[places % 16]
}

/// The same for any `digits`, with up to 19 of them after the point.
#[inline(always)]
pub fn nearest(digits: u64, places: usize) -> Option<f64> {
    let (&(reciprocal, shift), zeros) = (RECIPROCALS.get(places)?, (digits | 1).leading_zeros());
    // What is cut off makes this less than 2 too low. If both ends round alike, so does all between them.
    let low = ((u128::from(digits << zeros) * u128::from(reciprocal)) >> 65) as i64;
    let scale = f64::from_bits(u64::from(1023 + 65 - zeros - shift) << 52);
    (low as f64 == low.wrapping_add(2) as f64 || digits == 0).then_some(low as f64 * scale)
}

/// Most doubles in real data began as decimals of at most 15 digits. No other such decimal reads as
/// the same double, so if rounding to 15 digits reads back, less its zeros it is the shortest.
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
    // Ten times the whole part makes the gap for the point.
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

/// For a float with so many bits after the point: the power of ten that makes the step to the next float
/// from a tenth to one, half of that step in parts of 2^64, and what fills up the places of a [`Long`].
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
    /// The shortest decimal that reads back as `value`, for those from 2^-11 on that have a bit after the point.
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
        // A product's upper word has digits, and its lower word, exactly, what is left for those after them.
        let times = |fraction: u64, factor: u64| {
            let product = u128::from(fraction) * u128::from(factor);
            ((product >> 64) as u64, product as u64)
        };
        let (digits, past) = times(mantissa << (64 - bits), scale);
        let (last, rest) = times(past, 10);
        // The last digit is rounded to even, and is not needed if the decimal before or after lies within half
        // a step. None lies just that far.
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
