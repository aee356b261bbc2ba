//! Short cuts between doubles and decimals. Each gives up on what it cannot do exactly.

use core::hint::select_unpredictable;

use crate::simd::POWERS_OF_TEN;

/// Each is exact.
const FLOAT_POWERS_OF_TEN: [f64; 17] = {
    let (mut powers, mut exponent) = ([1.0; 17], 1);
    while exponent < 17 {
        powers[exponent] = POWERS_OF_TEN[exponent] as f64;
        exponent += 1;
    }
    powers
};

/// For each of those powers, the leading 64 bits of its reciprocal, and how far they are shifted.
const RECIPROCALS: [(u64, u32); 17] = {
    let (mut reciprocals, mut exponent) = ([(0, 0); 17], 0);
    while exponent < 17 {
        let shift = 63 + POWERS_OF_TEN[exponent].next_power_of_two().ilog2();
        reciprocals[exponent] = (((1u128 << shift) / POWERS_OF_TEN[exponent] as u128) as u64, shift);
        exponent += 1;
    }
    reciprocals
};

/// The double that is nearest to `digits`, with up to 16 of them after the point.
#[inline(always)]
pub fn nearest(digits: u64, places: usize) -> Option<f64> {
    if digits <= 1 << 53 {
        // Both sides are exact, so the division rounds once.
        return Some(digits as i64 as f64 / FLOAT_POWERS_OF_TEN[places]);
    }
    let ((reciprocal, shift), zeros) = (RECIPROCALS[places], digits.leading_zeros());
    // What is cut off makes this less than 2 too low. If both ends round alike, so does all between them.
    let low = ((u128::from(digits << zeros) * u128::from(reciprocal)) >> 66) as i64;
    let scale = f64::from_bits(u64::from(1023 + 66 - zeros - shift) << 52);
    (low as f64 == (low + 2) as f64).then_some(low as f64 * scale)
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

/// The shortest decimal that reads back as `size`, for one from 1 to 10^14: its whole part, and 16 digits
/// after the point.
#[inline(always)]
pub fn long(size: f64) -> Option<(u64, u64)> {
    if !(1f64.to_bits()..1e14f64.to_bits()).contains(&size.to_bits()) {
        return None;
    }
    let (mantissa, bits) = (size.to_bits() % (1 << 52) + (1 << 52), 1075 - (size.to_bits() >> 52) as u32);
    let (whole, fraction) = (mantissa >> bits, mantissa & ((1 << bits) - 1));
    // With so many places, the step to the next double is from one to ten units of the last.
    let places = ((bits * 1233) >> 12) + 1;
    // These count in a unit's 2^shift parts, in which all is exact.
    let (step, shift) = (POWERS_OF_TEN[places as usize] >> places, bits - places);
    let scaled = u128::from(fraction) * u128::from(step);
    let (units, rest) = ((scaled >> (shift % 64)) as u64, scaled as u64 & ((1 << shift) - 1));
    // At most one multiple of ten lies within half a step. A step is odd, so none lies just that far.
    let past_ten = (units % 10) << shift | rest;
    let nearest = units + u64::from(2 * rest + units % 2 > 1 << shift);
    let digits = select_unpredictable(2 * past_ten < step, units - units % 10, nearest);
    let digits = select_unpredictable(2 * ((10 << shift) - past_ten) < step, units - units % 10 + 10, digits);
    Some((whole, digits * POWERS_OF_TEN[16 - places as usize]))
}
