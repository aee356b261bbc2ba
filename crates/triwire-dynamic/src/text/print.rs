//! Spells numbers and strings as protoc does.

use std::num::FpCategory;

use triwire::internal::mem::output::Output;
use triwire::internal::simd::{Baseline, Isa};

use super::decimal::Decimal;

/// A kernel prints the numbers below this.
const WIDE: u64 = 10u64.pow(16);

/// A name or a value.
pub trait Print {
    fn print(self, out: &mut Output<'_>);
}

impl Print for &str {
    #[inline(always)]
    fn print(self, out: &mut Output<'_>) {
        out.put_slice(self.as_bytes());
    }
}

impl Print for u64 {
    #[inline(always)]
    fn print(self, out: &mut Output<'_>) {
        match self {
            ..10_000 => {
                let pairs = (self / 100) | ((self % 100) << 16);
                let tens = ((pairs * 103) >> 10) & 0x000f_000f;
                let digits = (tens | (pairs - tens * 10) << 8) as u32;
                let zeros = (digits | 1 << 24).trailing_zeros() / 8;
                out.put_first(((digits | 0x3030_3030) >> (8 * zeros)).to_le_bytes(), 4 - zeros as usize);
            }
            10_000..WIDE => few_digits(out, self),
            _ => {
                few_digits(out, self / WIDE);
                out.put(Baseline.print_digits(self % WIDE).0);
            }
        }
    }
}

#[inline(always)]
fn few_digits(out: &mut Output<'_>, value: u64) {
    let (digits, nonzero) = Baseline.print_digits(value);
    let zeros = (nonzero | 1 << 15).trailing_zeros() as usize;
    out.put_first((u128::from_le_bytes(digits) >> (8 * zeros)).to_le_bytes(), 16 - zeros);
}

/// A field's number, which mostly has one digit.
pub struct Label(pub u64);

impl Print for Label {
    #[inline(always)]
    fn print(self, out: &mut Output<'_>) {
        if self.0 < 10 { out.put_byte(b'0' + self.0 as u8) } else { self.0.print(out) }
    }
}

impl Print for i64 {
    #[inline(always)]
    fn print(self, out: &mut Output<'_>) {
        out.put_first(*b"-", usize::from(self < 0));
        self.unsigned_abs().print(out);
    }
}

/// The bytes of a number, the highest first.
pub struct Hex<const N: usize>(pub [u8; N]);

impl<const N: usize> Print for Hex<N> {
    fn print(self, out: &mut Output<'_>) {
        out.put(*b"0x");
        let digit = |value: u8| b"0123456789abcdef"[usize::from(value)];
        out.put_each(&self.0, |byte| [digit(byte >> 4), digit(byte & 15)]);
    }
}

/// A float. It is printed with the digits that its type always preserves, or with all if those do not read back.
pub enum Float {
    Narrow(f32),
    Wide(f64),
}

impl Print for Float {
    fn print(self, out: &mut Output<'_>) {
        let (value, few, all) = match self {
            Self::Narrow(value) if value.is_subnormal() => (value.into(), 9, 9),
            Self::Narrow(value) => (value.into(), 6, 9),
            Self::Wide(value) => (value, 15, 17),
        };
        out.put_first(*b"-", (value.is_sign_negative() && !value.is_nan()).into());
        let size = match value.classify() {
            FpCategory::Nan => return "nan".print(out),
            FpCategory::Infinite => return "inf".print(out),
            FpCategory::Zero => return "0".print(out),
            _ => value.abs(),
        };
        let short = Decimal::new(size, few);
        let reads_back = match self {
            Self::Narrow(_) => short.value() as f32 == size as f32,
            Self::Wide(_) => short.value() == size,
        };
        if reads_back { general(out, short, few) } else { general(out, Decimal::new(size, all), all) }
    }
}

/// Prints a number of `precision` digits as C's `%g` does.
fn general(out: &mut Output<'_>, Decimal { digits, places }: Decimal, precision: i32) {
    let [(high, in_high), (low, in_low)] =
        [Baseline.print_digits(digits / WIDE), Baseline.print_digits(digits % WIDE)];
    let (text, nonzero) = ([high, low], in_high | in_low << 16);
    let digits = &text.as_flattened()[nonzero.trailing_zeros() as usize..=nonzero.ilog2() as usize];
    let exponent = 31 - nonzero.trailing_zeros() as i32 - places;
    let is_plain = (-4..precision).contains(&exponent);
    let Ok(point) = usize::try_from(if is_plain { exponent } else { 0 }).map(|at| at + 1) else {
        out.put_first(*b"0.000", (1 - exponent) as usize);
        return out.put_slice(digits);
    };
    let (whole, fraction) = digits.split_at(point.min(digits.len()));
    out.put_slice(whole);
    out.put_first([b'0'; 16], point - whole.len());
    out.put_first(*b".", (!fraction.is_empty()).into());
    out.put_slice(fraction);
    if !is_plain {
        let size = u64::from(exponent.unsigned_abs());
        out.put_first(if exponent < 0 { *b"e-0" } else { *b"e+0" }, if size < 10 { 3 } else { 2 });
        size.print(out);
    }
}

/// Bytes in quotes.
pub enum Quoted<'a> {
    /// Whatever is no printable character is escaped.
    Text(&'a [u8]),
    /// Whatever is not printable ASCII is escaped.
    Bytes(&'a [u8]),
}

impl Print for Quoted<'_> {
    fn print(self, out: &mut Output<'_>) {
        out.put_byte(b'"');
        match self {
            Self::Text(bytes) if !bytes.is_ascii() => bytes.utf8_chunks().for_each(|chunk| {
                escape_text(out, chunk.valid());
                escape(out, chunk.invalid());
            }),
            Self::Text(bytes) | Self::Bytes(bytes) => escape(out, bytes),
        }
        out.put_byte(b'"');
    }
}

fn escape_text(out: &mut Output<'_>, mut text: &str) {
    // A terminal would obey the control characters above ASCII too.
    let is_kept = |character: char| !character.is_ascii() && !character.is_control();
    while !text.is_empty() {
        let (escaped, rest) = text.split_at(text.find(is_kept).unwrap_or(text.len()));
        let (kept, rest) = rest.split_at(rest.find(|character| !is_kept(character)).unwrap_or(rest.len()));
        escape(out, escaped.as_bytes());
        kept.print(out);
        text = rest;
    }
}

/// How each byte is written, and in how many bytes.
static SPELLINGS: [([u8; 4], u8); 256] = {
    let (mut all, mut at) = ([([0; 4], 0); 256], 0);
    while at < all.len() {
        all[at] = match at as u8 {
            b'\n' => (*b"\\n  ", 2),
            b'\r' => (*b"\\r  ", 2),
            b'\t' => (*b"\\t  ", 2),
            byte @ (b'"' | b'\'' | b'\\') => ([b'\\', byte, 0, 0], 2),
            byte @ b' '..=b'~' => ([byte, 0, 0, 0], 1),
            byte => ([b'\\', b'0' + (byte >> 6), b'0' + (byte >> 3 & 7), b'0' + (byte & 7)], 4),
        };
        at += 1;
    }
    all
};

fn escape(out: &mut Output<'_>, bytes: &[u8]) {
    for few in bytes.chunks(32) {
        let mut room = out.room();
        for &byte in few {
            let (text, len) = SPELLINGS[usize::from(byte)];
            room = room.put_first(text, len.into());
        }
        room.done();
    }
}
