//! The words for the numbers that a program gives, if their fields can hold them.

use std::fmt::Display;
use std::ops::RangeInclusive;

use triwire::Error;
use triwire::internal::Result;

/// `shown` gives the number as the error is to show it.
#[inline]
pub fn integer_word<T: Display>(
    value: i128,
    range: RangeInclusive<i128>,
    shown: impl FnOnce() -> T,
) -> Result<u64> {
    if range.contains(&value) { Ok(value as u64) } else { Err(Error::out_of_range(shown(), range)) }
}

/// For a 32-bit field. It may round the number, but not to infinity.
#[inline]
pub fn float_word(value: f64) -> Result<u64> {
    match value as f32 {
        narrow if narrow.is_finite() == value.is_finite() => Ok(narrow.to_bits().into()),
        _ => Err(Error::invalid(format_args!("{value:e} is out of range for a 32-bit float"))),
    }
}
