//! Tells the numbers that are doubles from those that a double would round.
//!
//! A decimal is a double if that is how a program prints the double: in the fewest digits, or rounded to as many
//! as the decimal has. So `0.1` and `0.10000000000000001` are, and `1.0000000000000001` is not.

use alloc::format;
use alloc::vec::Vec;

use crate::internal::simd::POWERS_OF_TEN;
use crate::{Error, Excerpt};

/// Every decimal of this many digits survives a round trip through a normal double.
const SAFE_DIGITS: usize = 15;
/// The exact decimal form of a double never has more significant digits than this.
const MOST_DIGITS: usize = 767;

/// Whether the JSON number `text` is `value`, the double that is nearest to it.
pub fn is_double(text: &[u8], value: f64) -> bool {
    if text.len() <= SAFE_DIGITS && value.is_normal() {
        return true;
    }
    let (given, size) = (significant(text), value.abs());
    let places = match text.iter().any(|byte| b".eE".contains(byte)) {
        true => given.len().clamp(1, MOST_DIGITS) - 1,
        // The zeros at the end of an integer count.
        false => MOST_DIGITS,
    };
    given == significant(format!("{size:e}").as_bytes())
        || given == significant(format!("{size:.places$e}").as_bytes())
}

/// A short cut to [`is_double`] for `digits`, with up to 19 `places` of them after the point. It may say no wrongly.
#[inline(always)]
pub(super) fn is_surely_double(digits: u64, places: usize, size: f64) -> bool {
    if digits < POWERS_OF_TEN[SAFE_DIGITS] {
        return true;
    }
    // The size is at least 0.0001, so the shift is at most 66.
    let Some(shift) = 1075u64.checked_sub(size.to_bits() >> 52) else { return false };
    let scaled = u128::from(size.to_bits() % (1 << 52) + (1 << 52)) * u128::from(POWERS_OF_TEN[places]);
    2 * scaled.abs_diff(u128::from(digits) << shift) < 1 << shift
}

#[cold]
pub(super) fn rounded(text: &[u8], value: f64) -> Error {
    Error::invalid(format_args!(
        "a double would round {} to {value:?}, which the schema's mark `triwire_exact` forbids",
        Excerpt(text)
    ))
}

/// The digits from the first to the last that is not zero.
fn significant(number: &[u8]) -> Vec<u8> {
    let digits = number.iter().take_while(|byte| !b"eE".contains(byte)).filter(|byte| byte.is_ascii_digit());
    let mut digits: Vec<_> = digits.copied().skip_while(|&digit| digit == b'0').collect();
    while digits.pop_if(|digit| *digit == b'0').is_some() {}
    digits
}
