//! Spells floats and strings as protoc does.

use std::fmt::{self, Display, Write};

/// A float, with the digits that its type always keeps if those read back, and else with all.
pub enum Float {
    Narrow(f32),
    Wide(f64),
}

impl Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (value, few, all) = match *self {
            Self::Narrow(value) if value.is_subnormal() => (value.into(), 9, 9),
            Self::Narrow(value) => (value.into(), 6, 9),
            Self::Wide(value) => (value, 15, 17),
        };
        if !value.is_finite() {
            return if value.is_nan() { f.write_str("nan") } else { value.fmt(f) };
        }
        let short = format!("{value:.*e}", few - 1);
        let reads_back = short.parse().is_ok_and(|read: f64| match *self {
            Self::Narrow(value) => read as f32 == value,
            Self::Wide(value) => read == value,
        });
        if reads_back { general(f, &short, few) } else { general(f, &format!("{value:.*e}", all - 1), all) }
    }
}

/// Rewrites a number of `precision` digits from Rust's scientific notation into that of C's `%g`.
fn general(f: &mut fmt::Formatter<'_>, scientific: &str, precision: usize) -> fmt::Result {
    let (mantissa, exponent) = scientific.split_once('e').ok_or(fmt::Error)?;
    let exponent: i32 = exponent.parse().map_err(|_| fmt::Error)?;
    let mantissa = mantissa.trim_end_matches('0').trim_end_matches('.');
    if !(-4..precision as i32).contains(&exponent) {
        return write!(f, "{mantissa}e{exponent:+03}");
    }
    let (sign, digits) = (if mantissa.starts_with('-') { "-" } else { "" }, mantissa.replace(['-', '.'], ""));
    match usize::try_from(exponent).map(|exponent| exponent + 1) {
        Ok(point) if point < digits.len() => write!(f, "{sign}{}.{}", &digits[..point], &digits[point..]),
        Ok(point) => write!(f, "{sign}{digits:0<point$}"),
        Err(_) => write!(f, "{sign}0.{}{digits}", &"000"[..(-1 - exponent) as usize]),
    }
}

/// Bytes in quotes.
pub enum Quoted<'a> {
    /// Whatever is no printable character is escaped.
    Text(&'a [u8]),
    /// Whatever is not printable ASCII is escaped.
    Bytes(&'a [u8]),
}

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        match *self {
            Self::Bytes(bytes) => escape(f, bytes)?,
            Self::Text(bytes) => {
                for chunk in bytes.utf8_chunks() {
                    for character in chunk.valid().chars() {
                        // A terminal would obey the control characters above ASCII too.
                        match character.is_ascii() || character.is_control() {
                            true => escape(f, character.encode_utf8(&mut [0; 4]).as_bytes())?,
                            false => f.write_char(character)?,
                        }
                    }
                    escape(f, chunk.invalid())?;
                }
            }
        }
        f.write_char('"')
    }
}

fn escape(f: &mut fmt::Formatter<'_>, bytes: &[u8]) -> fmt::Result {
    bytes.iter().try_for_each(|&byte| match byte {
        b'\n' | b'\r' | b'\t' | b'"' | b'\'' | b'\\' => byte.escape_ascii().fmt(f),
        b' '..=b'~' => f.write_char(byte.into()),
        _ => write!(f, "\\{byte:03o}"),
    })
}
