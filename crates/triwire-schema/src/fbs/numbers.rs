//! Numbers as flatc reads them: `010` is ten, and floats may be hexadecimal.

use std::f64::consts::PI;

use crate::model::Scalar;

/// A decimal or hexadecimal integer. One beyond 128 bits saturates, and so fits no type.
pub(super) fn integer(text: &str) -> Option<i128> {
    let (sign, unsigned) = split_sign(text);
    let (radix, digits) = strip_hex_prefix(unsigned).map_or((10, unsigned), |digits| (16, digits));
    let push = |value: i128, digit: char| {
        Some(value.saturating_mul(radix.into()).saturating_add(digit.to_digit(radix)?.into()))
    };
    let magnitude = digits.chars().try_fold(0, push).filter(|_| !digits.is_empty())?;
    Some(i128::from(sign) * magnitude)
}

/// A float, rounded once to the width of `scalar`. One that is too large becomes infinite.
pub(super) fn float(text: &str, scalar: Scalar) -> Option<f64> {
    let (sign, unsigned) = split_sign(text);
    let value = match strip_hex_prefix(unsigned) {
        Some(digits) => f64::from(sign) * hex_float(digits, scalar)?,
        None if scalar == Scalar::F32 => text.parse::<f32>().ok()?.into(),
        None => text.parse().ok()?,
    };
    // flatc drops the sign of a NaN.
    Some(if value.is_nan() { f64::NAN } else { value })
}

pub(super) type Function = fn(f64) -> f64;

/// The function that a float default may call by this name.
pub(super) fn function(name: &str) -> Option<Function> {
    Some(match name {
        "deg" => |x| x / PI * 180.0,
        "rad" => |x| x * PI / 180.0,
        "sin" => f64::sin,
        "cos" => f64::cos,
        "tan" => f64::tan,
        "asin" => f64::asin,
        "acos" => f64::acos,
        "atan" => f64::atan,
        _ => return None,
    })
}

fn split_sign(text: &str) -> (i8, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (-1, rest),
        None => (1, text.strip_prefix('+').unwrap_or(text)),
    }
}

fn strip_hex_prefix(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"))
}

/// Reads the `1.8p3` of `0x1.8p3`.
fn hex_float(text: &str, scalar: Scalar) -> Option<f64> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut mantissa = 0u64;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        if mantissa >> 60 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            // A digit this far down can only break a tie.
            mantissa |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    Some(if mantissa == 0 { 0.0 } else { nearest(mantissa, exponent, scalar) })
}

/// The float nearest to `mantissa * 2^exponent`, with ties to even.
fn nearest(mantissa: u64, exponent: i64, scalar: Scalar) -> f64 {
    let (precision, lowest_bit, overflow) =
        if scalar == Scalar::F32 { (24, -149, 128) } else { (53, -1074, 1024) };
    let top = exponent + i64::from(mantissa.ilog2()) + 1;
    if top > overflow {
        return f64::INFINITY;
    }
    let unit = (top - precision).max(lowest_bit).max(exponent);
    let shift = (unit - exponent).min(65);
    let (kept, dropped) = (u128::from(mantissa) >> shift, u128::from(mantissa) % (1 << shift));
    let round_up = 2 * dropped + kept % 2 > 1 << shift;
    // In two steps, since 2^unit may itself be subnormal.
    let power = |exponent: i64| f64::from_bits(((exponent + 1023) as u64) << 52);
    let value = (kept + u128::from(round_up)) as f64 * power(unit / 2) * power(unit - unit / 2);
    if scalar == Scalar::F32 { (value as f32).into() } else { value }
}
