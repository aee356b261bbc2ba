//! Writes compact JSON.
//!
//! Every member and element is written after a comma, so that no loop asks whether it is at the
//! first. Closing an object or an array turns that first comma into its opening bracket.

use alloc::vec::Vec;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::{Float, Fragment, JsonStyle, decimal};
use crate::output::{Output, Room};
use crate::simd::{BLOCK, Baseline, Isa, POWERS_OF_TEN};
use crate::window::{Window, low_bits};
use crate::{Limits, Result, call};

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

    /// Begins a value with nothing before it.
    #[inline(always)]
    pub fn value(&mut self) -> Value<'_, 'a> {
        Value(self.out.room())
    }

    /// Begins a value after a comma.
    #[inline(always)]
    pub fn element(&mut self) -> Value<'_, 'a> {
        Value(self.out.room().put(*b","))
    }

    /// Writes `,"name":` for any name.
    pub fn key(&mut self, name: &str) {
        self.element().string(Baseline, name.into());
        self.out.put_byte(b':');
    }

    /// Writes the array of numbers in which flatc's dialect gives bytes.
    pub fn byte_array(&mut self, bytes: &[u8], is_signed: bool) {
        let start = self.open();
        for &byte in bytes {
            self.element().byte(byte, is_signed);
        }
        self.close(start, b"[]");
    }

    /// Begins a value after `key`, which is `,"name":`.
    #[inline(always)]
    pub fn member(&mut self, key: &Fragment) -> Value<'_, 'a> {
        Value(key.put(self.out.room()))
    }
}

/// The place for one value.
#[must_use]
pub struct Value<'o, 'a>(Room<'o, 'a>);

impl Value<'_, '_> {
    /// For an object or an array: it returns what [`Writer::open`] does.
    #[inline(always)]
    pub fn open(self) -> usize {
        self.0.done().len()
    }

    #[inline(always)]
    pub fn fragment(self, fragment: &Fragment) {
        fragment.put(self.0).done();
    }

    #[inline(always)]
    pub fn null(self) {
        self.0.put(*b"null").done();
    }

    #[inline(always)]
    pub fn bool(self, value: bool) {
        const WORDS: [u64; 2] = [u64::from_le_bytes(*b"false   "), u64::from_le_bytes(*b"true    ")];
        self.0.put_first(WORDS[usize::from(value)].to_le_bytes(), 5 - usize::from(value)).done();
    }

    #[inline(always)]
    pub fn signed<I: Isa>(self, isa: I, value: i64) {
        digits(isa, self.0.put_first(*b"-", usize::from(value < 0)), value.unsigned_abs()).done();
    }

    #[inline(always)]
    pub fn unsigned<I: Isa>(self, isa: I, value: u64) {
        digits(isa, self.0, value).done();
    }

    /// An integer as a string, the way that ProtoJSON gives those of 64 bits.
    #[inline(always)]
    pub fn quoted<I: Isa>(self, isa: I, word: u64, is_signed: bool) {
        let negative = is_signed && (word as i64) < 0;
        let room = self.0.put_first(*b"\"-", 1 + usize::from(negative));
        digits(isa, room, if negative { word.wrapping_neg() } else { word }).put(*b"\"").done();
    }

    /// An integer of 64 bits, perhaps as a string.
    #[inline(always)]
    pub fn wide<I: Isa>(self, isa: I, word: u64, is_signed: bool, is_quoted: bool) {
        let (negative, quote) = (is_signed && (word as i64) < 0, usize::from(is_quoted));
        let room = self.0.put_first(*b"\"", quote).put_first(*b"-", negative.into());
        digits(isa, room, if negative { word.wrapping_neg() } else { word }).put_first(*b"\"", quote).done();
    }

    /// An integer of up to 32 bits.
    #[inline(always)]
    pub fn narrow<I: Isa>(self, isa: I, word: u64, is_signed: bool) {
        let negative = is_signed && (word as i64) < 0;
        let size = if negative { word.wrapping_neg() } else { word } as u32;
        few_digits(isa, self.0.put_first(*b"-", negative.into()), size.into()).done();
    }

    /// For the arrays in which flatc's dialect gives bytes.
    #[inline(always)]
    pub fn byte(self, byte: u8, is_signed: bool) {
        let negative = is_signed && byte >= 0x80;
        let size = if negative { byte.wrapping_neg() } else { byte };
        byte_digits(self.0.put_first(*b"-", negative.into()), size).done();
    }

    /// The shortest text that reads back as `value`, directly and by way of a double.
    #[inline(always)]
    pub fn float<I: Isa, F: Float>(self, isa: I, value: F, style: JsonStyle) {
        let wide: f64 = value.into();
        if size_of::<F>() == 8
            && let Some((digits, point)) = decimal::short(wide.abs())
        {
            let (text, nonzero) = isa.print_digits(digits);
            let len = ((nonzero | 2 << point) as u16 | 1).ilog2() as usize + 1;
            self.0.put_first(*b"-", usize::from(wide < 0.0)).put_changed(text, len, (point, b'.')).done();
        } else {
            call!(isa => apart long_float(self.0.done(), value, style));
        }
    }

    /// `text` is valid UTF-8. The search for what needs an escape shares its loads with the copy.
    #[inline(always)]
    pub fn string<I: Isa>(self, isa: I, text: Window<'_>) {
        let (room, block) = (self.0.put(*b"\""), text.head(isa));
        if text.len() <= BLOCK && isa.json_specials(block) & low_bits(text.len()) == 0 {
            room.put_first(isa.to_bytes(block), text.len()).put(*b"\"").done();
        } else {
            rest_of_string(isa, room.done(), text);
        }
    }

    /// As [`Value::string`], for the start of a block, if that needs no escape. Otherwise it writes nothing.
    #[inline(always)]
    pub fn short_string<I: Isa>(
        self,
        isa: I,
        block: &[u8; BLOCK],
        len: usize,
    ) -> core::result::Result<(), Self> {
        if isa.json_specials(isa.load(block)) & low_bits(len) != 0 {
            return Err(self);
        }
        self.0.put(*b"\"").put_first(*block, len).put(*b"\"").done();
        Ok(())
    }

    /// As [`Value::string`], where nothing may be loaded after the text.
    #[inline(always)]
    pub fn exact_string<I: Isa>(self, isa: I, text: &[u8]) {
        self.string(isa, text.into());
    }

    pub fn base64(self, bytes: &[u8]) {
        let out = self.0.put(*b"\"").done();
        let text = out.put_zeros(bytes.len().div_ceil(3) * 4);
        STANDARD.encode_slice(bytes, text).expect("three bytes take four characters");
        out.put_byte(b'"');
    }
}

impl Fragment {
    #[inline(always)]
    fn put<'o, 'a>(&self, room: Room<'o, 'a>) -> Room<'o, 'a> {
        room.put_first(self.bytes, self.len as usize % BLOCK)
    }
}

#[inline(always)]
fn rest_of_string<I: Isa>(isa: I, out: &mut Output<'_>, mut text: Window<'_>) {
    loop {
        let (room, block) = (out.room(), text.head(isa));
        let specials = isa.json_specials(block);
        if text.len() <= BLOCK && specials & low_bits(text.len()) == 0 {
            room.put_first(isa.to_bytes(block), text.len()).put(*b"\"").done();
            return;
        }
        if specials == 0 {
            room.put(isa.to_bytes(block)).done();
            text = text.skip(BLOCK);
        } else {
            let plain = specials.trailing_zeros() as usize;
            let escape = ESCAPES[usize::from(text.bytes()[plain] & 0x7f)];
            room.put_first(isa.to_bytes(block), plain).put_first(escape, usize::from(escape[7] & 7)).done();
            text = text.skip(plain + 1);
        }
    }
}

/// Up to 16 digits are written with no branch on their number.
#[inline(always)]
fn digits<'o, 'a, I: Isa>(isa: I, room: Room<'o, 'a>, value: u64) -> Room<'o, 'a> {
    const WIDE: u64 = POWERS_OF_TEN[16];
    if value < WIDE {
        return few_digits(isa, room, value);
    }
    crate::unlikely();
    few_digits(isa, room, value / WIDE).put(isa.print_digits(value % WIDE).0)
}

#[inline(always)]
fn few_digits<'o, 'a, I: Isa>(isa: I, room: Room<'o, 'a>, value: u64) -> Room<'o, 'a> {
    let zeros = (16 - digit_count(value)) % 16;
    // Scaling puts the zeros behind the digits, where they are simply not kept.
    room.put_first(isa.print_digits(value * POWERS_OF_TEN[zeros]).0, 16 - zeros)
}

#[inline(always)]
fn long_float<I: Isa, F: Float>(isa: I, out: &mut Output<'_>, value: F, style: JsonStyle) {
    let wide: f64 = value.into();
    if size_of::<F>() == 8
        && let Some((whole, fraction)) = decimal::long(wide.abs())
    {
        let (text, nonzero) = isa.print_digits(fraction);
        let room = out.room().put_first(*b"-", usize::from(wide < 0.0));
        let room = match u8::try_from(whole) {
            Ok(whole) => byte_digits(room, whole),
            Err(_) => few_digits(isa, room, whole),
        };
        room.put(*b".").put_first(text, (nonzero as u16 | 1).ilog2() as usize + 1).done();
    } else {
        any_float(out, value, style);
    }
}

#[inline(always)]
fn byte_digits<'o, 'a>(room: Room<'o, 'a>, value: u8) -> Room<'o, 'a> {
    let digits = BYTE_DIGITS[usize::from(value)];
    room.put_first(digits, usize::from(digits[3] & 3))
}

/// Many readers parse a double and then narrow it. Of all floats, they round only this one's shortest digits,
/// `7.038531e-26`, to a neighbour. So it gets one more digit, here after the sign that its negative needs.
const MISREAD: (f32, &str) = (f32::from_bits(0x15ae_43fd), "-7.0385307e-26");

#[inline(never)]
fn any_float<F: Float>(out: &mut Output<'_>, value: F, style: JsonStyle) {
    let (mut buffer, wide): (_, f64) = (zmij::Buffer::new(), value.into());
    let names = match style {
        JsonStyle::Flatc => ["\"nan\"", "\"inf\"", "\"-inf\""],
        _ => ["\"NaN\"", "\"Infinity\"", "\"-Infinity\""],
    };
    let text = match wide {
        _ if size_of::<F>() == 4 && wide.abs() == MISREAD.0.into() => &MISREAD.1[usize::from(wide > 0.0)..],
        _ if wide.is_finite() => buffer.format_finite(value),
        f64::INFINITY => names[1],
        f64::NEG_INFINITY => names[2],
        _ => names[0],
    };
    out.put_slice(text.as_bytes());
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
