//! How protoc spells numbers and bytes in text.

use std::fmt::Write;

/// With C's escapes, in printable ASCII.
pub fn escaped(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for &byte in bytes {
        // Writing to a string cannot fail.
        _ = match byte {
            b'\n' | b'\r' | b'\t' | b' '..=b'~' => write!(text, "{}", byte.escape_ascii()),
            _ => write!(text, "\\{byte:03o}"),
        };
    }
    text
}

/// Uses 15 digits if those read back as the same value, and otherwise 17, which always do.
pub fn double(value: f64) -> String {
    let short = general(value, 15);
    if short.parse() == Ok(value) { short } else { general(value, 17) }
}

/// As [`double`]. C reports an underflow on reading a subnormal, so protoc never takes the short form.
pub fn float(value: f32) -> String {
    let short = general(value.into(), 6);
    if short.parse() == Ok(value) && !value.is_subnormal() { short } else { general(value.into(), 9) }
}

/// C's `%g`, with this many significant digits.
fn general(value: f64, digits: i32) -> String {
    let scientific = format!("{value:.*e}", digits as usize - 1);
    let Some((mantissa, Ok(exponent))) = scientific.split_once('e').map(|it| (it.0, it.1.parse::<i32>()))
    else {
        return scientific.to_lowercase();
    };
    if (-4..digits).contains(&exponent) {
        trimmed(&format!("{value:.*}", (digits - 1 - exponent) as usize)).to_owned()
    } else {
        format!("{}e{exponent:+03}", trimmed(mantissa))
    }
}

fn trimmed(number: &str) -> &str {
    if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}
