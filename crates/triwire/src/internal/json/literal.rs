//! Every spelling of a number: JSON's, and with `relaxed` also flatc's.

use super::Float;
use super::reader::IS_WORD;

/// The parts of a decimal number.
struct Decimal<'a> {
    negative: bool,
    whole: &'a [u8],
    fraction: &'a [u8],
    exponent: i64,
}

pub(crate) fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
}

fn split_sign(text: &[u8], plus_allowed: bool) -> (bool, &[u8]) {
    match text {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] if plus_allowed => (false, rest),
        _ => (false, text),
    }
}

/// It saturates far above any exponent that the digits of a message could make up for.
fn exponent(text: &[u8]) -> Option<i64> {
    let (negative, text) = split_sign(text, true);
    let (digits @ [_, ..], []) = split_digits(text) else { return None };
    let size = digits.iter().fold(0, |size: i64, digit| (size * 10 + i64::from(digit - b'0')).min(1 << 40));
    Some(if negative { -size } else { size })
}

fn decimal(text: &[u8], relaxed: bool) -> Option<Decimal<'_>> {
    let (negative, text) = split_sign(text, relaxed);
    let (whole, rest) = split_digits(text);
    let has_point = rest.first() == Some(&b'.');
    let (fraction, rest) = if has_point { split_digits(&rest[1..]) } else { (&rest[..0], rest) };
    let exponent = match rest {
        [] => 0,
        [b'e' | b'E', rest @ ..] => exponent(rest)?,
        _ => return None,
    };
    let valid = match relaxed {
        true => whole.len() + fraction.len() > 0,
        false => matches!(whole, [_] | [b'1'..=b'9', ..]) && has_point != fraction.is_empty(),
    };
    valid.then_some(Decimal { negative, whole, fraction, exponent })
}

pub fn is_json_number(text: &[u8]) -> bool {
    decimal(text, false).is_some()
}

fn split_hex(text: &[u8]) -> Option<(bool, &[u8])> {
    match split_sign(text, true) {
        (negative, [b'0', b'x' | b'X', digits @ ..]) if !digits.is_empty() => Some((negative, digits)),
        _ => None,
    }
}

/// A number whose value is whole, however it is written: `12`, `12.0` or `1.2e1`. It saturates.
pub fn parse_integer(text: &[u8], relaxed: bool) -> Option<i128> {
    // The keys of maps all come here, and most are a few plain digits.
    if matches!(text, [b'1'..=b'9', ..]) && text.len() < 20 && text.iter().all(u8::is_ascii_digit) {
        return Some(text.iter().fold(0, |value, digit| 10 * value + u64::from(digit - b'0')).into());
    }
    let append = |radix: u32| {
        move |value: i128, &digit: &u8| {
            Some(value.saturating_mul(radix.into()).saturating_add(char::from(digit).to_digit(radix)?.into()))
        }
    };
    if let Some((negative, digits)) = split_hex(text).filter(|_| relaxed) {
        return digits.iter().try_fold(0, append(16)).map(|size| if negative { -size } else { size });
    }
    let Decimal { negative, whole, fraction, exponent } = decimal(text, relaxed)?;
    let point = (whole.len() as i64 + exponent).max(0);
    let mut digits = whole.iter().chain(fraction);
    let size = digits.by_ref().take(point.try_into().unwrap_or(usize::MAX)).try_fold(0, append(10))?;
    let zeros = (exponent - fraction.len() as i64).clamp(0, 38) as u32;
    let size = size.saturating_mul(10i128.pow(zeros));
    digits.all(|&digit| digit == b'0').then_some(if negative { -size } else { size })
}

/// A number, which is infinite if it is too large, or the name of one that is not finite.
pub fn parse_float<F: Float>(text: &[u8], relaxed: bool) -> Option<F> {
    if decimal(text, relaxed).is_some() {
        return leading_decimal(text).filter(|&(_, len)| len == text.len()).map(|(value, _)| value);
    }
    let (negative, name) = split_sign(text, relaxed);
    let is = |spelling: &str| relaxed && name.eq_ignore_ascii_case(spelling.as_bytes());
    let size = match split_hex(text) {
        Some((_, digits)) if relaxed => hex_float::<F>(digits)?,
        _ if text == b"NaN" || is("nan") => return Some(F::round(f64::NAN)),
        _ if name == b"Infinity" || is("inf") || is("infinity") => f64::INFINITY,
        _ => return None,
    };
    Some(F::round(if negative { -size } else { size }))
}

/// The finite JSON number that `text` starts with, and its length. It reads the digits only once.
#[inline]
pub fn leading_float<F: Float>(text: &[u8]) -> Option<(F, usize)> {
    let (whole, rest) = split_digits(split_sign(text, false).1);
    if !matches!(whole, [_] | [b'1'..=b'9', ..])
        || !matches!(rest, [b'.', b'0'..=b'9', ..] | [b'e' | b'E', ..])
    {
        return None;
    }
    let (value, len) = leading_decimal::<F>(text)?;
    let is_whole_word = text.get(len).is_none_or(|&next| !IS_WORD[usize::from(next)]);
    (is_whole_word && value.into().is_finite()).then_some((value, len))
}

/// This stays a call, since each place that inlined it would hold its own table of 10 kB.
#[inline(never)]
fn leading_decimal<F: Float>(text: &[u8]) -> Option<(F, usize)> {
    fast_float2::parse_partial(text).ok()
}

/// What follows `0x`: digits, perhaps with a point, and perhaps `p` and a power of two. It is rounded to an `F`.
fn hex_float<F: Float>(text: &[u8]) -> Option<f64> {
    let mut parts = text.splitn(2, |byte| matches!(byte, b'p' | b'P'));
    let (digits, mut power) = (parts.next()?, parts.next().map_or(Some(0), exponent)?);
    let (mut mantissa, mut past_point) = (0u64, false);
    for &byte in digits {
        if byte == b'.' && !past_point && digits.len() > 1 {
            past_point = true;
            continue;
        }
        let digit = u64::from(char::from(byte).to_digit(16)?);
        // Digits beyond the precision matter only in whether they are all zero.
        let fits = mantissa >> 60 == 0;
        mantissa = if fits { mantissa << 4 | digit } else { mantissa | u64::from(digit != 0) };
        power += 4 * (i64::from(!fits) - i64::from(past_point));
    }
    // Rounding here, half to even, makes each later step exact.
    let excess = (i64::from(64 - mantissa.leading_zeros()) - i64::from(F::BITS)).max(F::LEAST_POWER - power);
    if excess > 0 {
        let (wide, shift) = (u128::from(mantissa), excess.min(65));
        mantissa = ((wide + (1 << (shift - 1)) - 1 + (wide >> shift & 1)) >> shift) as u64;
        power += excess;
    }
    let power = power.min(2000);
    let two_to = |power: i64| f64::from_bits(((1023 + power) as u64) << 52);
    (!digits.is_empty()).then(|| mantissa as f64 * two_to(power / 2) * two_to(power - power / 2))
}
