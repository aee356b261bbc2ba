//! Writes compact JSON.
//!
//! Every member and element is written after a comma, so that no loop asks whether it is at the
//! first. Closing an object or an array turns that first comma into its opening bracket.

use alloc::vec::Vec;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::{Float, Fragment, JsonStyle, POWERS_OF_TEN};
use crate::output::Output;
use crate::simd::{BLOCK, Isa};
use crate::window::{Window, low_bits};
use crate::{Limits, Result};

pub struct Writer<'a> {
    pub out: Output<'a>,
}

impl<'a> Writer<'a> {
    /// Appends to `vec`, which stays as it was unless [`Writer::finish`] succeeds.
    #[inline(always)]
    pub fn new(vec: &'a mut Vec<u8>) -> Self {
        Self { out: Output::new(vec) }
    }

    #[inline(always)]
    pub fn finish(&mut self, limits: &Limits) -> Result<()> {
        limits.check_size(self.out.len())?;
        self.out.commit();
        Ok(())
    }

    /// Begins an object or an array, each of whose items must start with a comma.
    #[inline(always)]
    pub fn open(&self) -> usize {
        self.out.len()
    }

    /// Ends what began at `start` with `brackets`, which is `{}` or `[]`.
    #[inline(always)]
    pub fn close(&mut self, start: usize, brackets: &[u8; 2]) {
        match self.out.written().get_mut(start) {
            Some(comma) => {
                *comma = brackets[0];
                self.out.put_byte(brackets[1]);
            }
            None => self.out.put(*brackets),
        }
    }

    #[inline(always)]
    pub fn comma(&mut self) {
        self.out.put_byte(b',');
    }

    #[inline(always)]
    pub fn fragment(&mut self, fragment: &Fragment) {
        self.out.put_first(fragment.bytes, fragment.len as usize);
    }

    #[inline(always)]
    pub fn bool(&mut self, value: bool) {
        const WORDS: [u64; 2] = [u64::from_le_bytes(*b"false   "), u64::from_le_bytes(*b"true    ")];
        self.out.put_first(WORDS[usize::from(value)].to_le_bytes(), 5 - usize::from(value));
    }

    #[inline(always)]
    pub fn signed<I: Isa>(&mut self, isa: I, value: i64) {
        self.out.put_first([b'-'], usize::from(value < 0));
        self.unsigned(isa, value.unsigned_abs());
    }

    /// Up to 16 digits are written with no branch on their number.
    #[inline(always)]
    pub fn unsigned<I: Isa>(&mut self, isa: I, value: u64) {
        const WIDE: u64 = POWERS_OF_TEN[16];
        if value < WIDE {
            self.digits(isa, value);
        } else {
            self.digits(isa, value / WIDE);
            self.out.put(isa.print_digits(value % WIDE).0);
        }
    }

    #[inline(always)]
    fn digits<I: Isa>(&mut self, isa: I, value: u64) {
        let count = digit_count(value);
        // Scaling puts the zeros behind the digits, where they are simply not kept.
        self.out.put_first(isa.print_digits(value * POWERS_OF_TEN[16 - count]).0, count);
    }

    /// The shortest text that reads back as `value`.
    #[inline(always)]
    pub fn float<I: Isa, F: Float>(&mut self, isa: I, value: F, style: JsonStyle) {
        if size_of::<F>() < 8 || !self.short_decimal(isa, value.into()) {
            self.any_float(value, style);
        }
    }

    /// Most doubles in real data began as decimals of at most 15 digits. No other such decimal reads
    /// as the same double, so if rounding to 15 digits reads back, less its zeros it is the shortest.
    #[inline(always)]
    fn short_decimal<I: Isa>(&mut self, isa: I, value: f64) -> bool {
        let size = value.abs();
        if !(1e-4..1e14).contains(&size) {
            return false;
        }
        let whole = size as i64 as u64;
        let point = digit_count(whole);
        let scale = POWERS_OF_TEN[15 - point];
        let digits = (size * scale as i64 as f64 + 0.5) as i64;
        if digits as f64 / scale as i64 as f64 != size {
            return false;
        }
        // Ten times the whole part leaves a zero where the point goes.
        let (text, nonzero) = isa.print_digits(digits as u64 + 9 * whole * scale);
        self.out.put_first([b'-'], usize::from(value < 0.0));
        let start = self.out.len();
        self.out.put_first(text, (nonzero | 2 << point).ilog2() as usize + 1);
        self.out.patch(start + point, *b".");
        true
    }

    #[inline(never)]
    fn any_float<F: Float>(&mut self, value: F, style: JsonStyle) {
        let (mut buffer, wide): (_, f64) = (zmij::Buffer::new(), value.into());
        let names = match style {
            JsonStyle::Flatc => ["\"nan\"", "\"inf\"", "\"-inf\""],
            _ => ["\"NaN\"", "\"Infinity\"", "\"-Infinity\""],
        };
        let text = match wide {
            _ if wide.is_finite() => buffer.format_finite(value),
            f64::INFINITY => names[1],
            f64::NEG_INFINITY => names[2],
            _ => names[0],
        };
        self.out.put_slice(text.as_bytes());
    }

    /// `text` is valid UTF-8. The search for what needs an escape shares its loads with the copy.
    #[inline(always)]
    pub fn string<I: Isa>(&mut self, isa: I, mut text: Window<'_>) {
        self.out.put_byte(b'"');
        loop {
            let block = text.head(isa);
            let specials = isa.json_specials(block);
            if text.len() <= BLOCK && specials & low_bits(text.len()) == 0 {
                self.out.put_first(isa.to_bytes(block), text.len());
                break;
            }
            if specials == 0 {
                self.out.put(isa.to_bytes(block));
                text = text.skip(BLOCK);
            } else {
                let plain = specials.trailing_zeros() as usize;
                self.out.put_first(isa.to_bytes(block), plain);
                let escape = ESCAPES[usize::from(text.bytes()[plain] & 0x7f)];
                self.out.put_first(escape, usize::from(escape[7] & 7));
                text = text.skip(plain + 1);
            }
        }
        self.out.put_byte(b'"');
    }

    /// A comma and a byte, for the arrays in which flatc's dialect gives bytes.
    #[inline(always)]
    pub fn byte_element(&mut self, byte: u8, signed: bool) {
        let negative = signed && byte >= 0x80;
        self.out.put_first(*b",-", 1 + usize::from(negative));
        let digits = BYTE_DIGITS[usize::from(if negative { byte.wrapping_neg() } else { byte })];
        self.out.put_first(digits, usize::from(digits[3] & 3));
    }

    pub fn base64(&mut self, bytes: &[u8]) {
        self.out.put_byte(b'"');
        let text = self.out.put_zeros(bytes.len().div_ceil(3) * 4);
        STANDARD.encode_slice(bytes, text).expect("three bytes take four characters");
        self.out.put_byte(b'"');
    }
}

#[inline(always)]
fn digit_count(value: u64) -> usize {
    // 1233 / 4096 is just under log10(2), so the estimate is right or one too low.
    let estimate = (((value | 1).ilog2() as usize + 1) * 1233) >> 12;
    estimate + usize::from(value | 1 >= POWERS_OF_TEN[estimate])
}

/// The digits of each byte, with their number in the last place.
static BYTE_DIGITS: [[u8; 4]; 256] = {
    let (mut table, mut byte) = ([[0; 4]; 256], 0);
    while byte < 256 {
        let [hundreds, tens, ones] =
            [b'0' + (byte / 100) as u8, b'0' + (byte / 10 % 10) as u8, b'0' + (byte % 10) as u8];
        table[byte] = match byte {
            0..10 => [ones, 0, 0, 1],
            10..100 => [tens, ones, 0, 2],
            _ => [hundreds, tens, ones, 3],
        };
        byte += 1;
    }
    table
};

/// The escape of each ASCII character, with its length in the last byte.
static ESCAPES: [[u8; 8]; 128] = {
    let (mut table, mut byte) = ([[0; 8]; 128], 0u8);
    while byte < 128 {
        const HEX: &[u8; 16] = b"0123456789abcdef";
        let letter = match byte {
            b'"' | b'\\' => byte,
            b'\n' => b'n',
            b'\t' => b't',
            b'\r' => b'r',
            8 => b'b',
            12 => b'f',
            _ => b'u',
        };
        let len = if letter == b'u' { 6 } else { 2 };
        table[byte as usize] =
            [b'\\', letter, b'0', b'0', HEX[byte as usize >> 4], HEX[byte as usize & 15], 0, len];
        byte += 1;
    }
    table
};
