//! Writes compact JSON.
//!
//! Every member and element is written after a comma, so that no loop asks whether it is at the
//! first. Closing an object or an array turns that first comma into its opening bracket.

use alloc::vec::Vec;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::decimal::{self, Long};
use super::{Float, Fragment, JsonStyle};
use crate::internal::mem::output::{Output, Room};
use crate::internal::mem::window::{Window, low_bits};
use crate::internal::simd::{BLOCK, Baseline, Isa, POWERS_OF_TEN, prefetch_pages_after};
use crate::{Limits, Result, call};

pub struct Writer<'a> {
    pub out: Output<'a>,
    /// How many more doubles may need over 15 digits before no more are tried with 15. Where they are common, the
    /// outcome cannot be predicted.
    trials: u8,
}

impl<'a> Writer<'a> {
    /// Appends to `vec`, which stays as it was unless [`Writer::finish`] succeeds.
    #[inline(always)]
    pub fn new(vec: &'a mut Vec<u8>) -> Self {
        Self { out: Output::new(vec), trials: 4 }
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
        Value(self.out.room(), &mut self.trials)
    }

    /// Begins a value after a comma.
    #[inline(always)]
    pub fn element(&mut self) -> Value<'_, 'a> {
        Value(self.out.room().put(*b","), &mut self.trials)
    }

    /// Writes `,"name":` for any name.
    pub fn key(&mut self, name: &str) {
        self.element().string(Baseline, name.into());
        self.out.put_byte(b':');
    }

    /// Writes a string with nothing before it, where speed does not matter.
    #[inline(never)]
    pub fn text(&mut self, text: &str) {
        self.value().string(Baseline, text.into());
    }

    /// Writes the array of numbers in which flatc's dialect gives bytes.
    pub fn byte_array(&mut self, bytes: &[u8], is_signed: bool) {
        let start = self.open();
        for &byte in bytes {
            self.element().byte(byte, is_signed);
        }
        self.close(start, b"[]");
    }

    /// Writes an array of the floats that `items` stand for. Long ones are printed in pairs.
    #[inline(always)]
    pub fn floats<I: Isa, T: Copy, F: Float>(
        &mut self,
        isa: I,
        mut items: &[T],
        float: impl Fn(T) -> F,
        style: JsonStyle,
    ) {
        let start = self.open();
        prefetch_pages_after::<1, _>(items.as_ptr(), 1);
        while let [item, rest @ ..] = items
            && size_of::<F>() == 8
            && self.trials != 0
        {
            self.element().float(isa, float(*item), style);
            items = rest;
        }
        while let [item, rest @ ..] = items {
            if let [next, rest @ ..] = rest
                && let Some(a) = Long::of(float(*item)).filter(|long| !long.is_longer)
                && let Some(b) = Long::of(float(*next)).filter(|long| !long.is_longer)
            {
                let [first, second] = isa.print_digits_twice([a.fraction, b.fraction]);
                let room = put_long(isa, self.out.room().put(*b","), &a, first);
                put_long(isa, room.put(*b","), &b, second).done();
                items = rest;
            } else {
                self.element().long_float(isa, float(*item), style);
                items = rest;
            }
        }
        self.close(start, b"[]");
    }

    /// Begins a value after `key`, which is `,"name":`.
    #[inline(always)]
    pub fn member(&mut self, key: &Fragment) -> Value<'_, 'a> {
        Value(key.put(self.out.room()), &mut self.trials)
    }
}

/// The place for one value.
#[must_use]
pub struct Value<'o, 'a>(Room<'o, 'a>, &'o mut u8);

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
        let room = self.0.put_first(*b"-", negative.into());
        // The values of one field tend to be all small or all large.
        if size < 1_000_000 {
            let digits =
                u64::from(TRIPLES[size as usize / 1000]) | u64::from(TRIPLES[size as usize % 1000]) << 24;
            without_zeros::<6>(room, digits).done();
        } else {
            few_digits(isa, room, size.into()).done();
        }
    }

    /// For the arrays in which flatc's dialect gives bytes.
    #[inline(always)]
    pub fn byte(self, byte: u8, is_signed: bool) {
        let negative = is_signed && byte >= 0x80;
        let size = if negative { byte.wrapping_neg() } else { byte };
        without_zeros::<3>(self.0.put_first(*b"-", negative.into()), TRIPLES[usize::from(size)].into())
            .done();
    }

    /// The shortest text that reads back as `value`, directly and by way of a double.
    #[inline(always)]
    pub fn float<I: Isa, F: Float>(self, isa: I, value: F, style: JsonStyle) {
        let wide: f64 = value.into();
        if size_of::<F>() == 8
            && *self.1 != 0
            && let Some((digits, point)) = decimal::short(wide.abs())
        {
            let (text, nonzero) = isa.print_digits(digits);
            let len = ((nonzero | 2 << point) as u16 | 1).ilog2() as usize + 1;
            self.0.put_first(*b"-", usize::from(wide < 0.0)).put_changed(text, len, (point, b'.')).done();
        } else {
            self.long_float(isa, value, style);
        }
    }

    /// As [`Value::float`], with no attempt at 15 digits.
    #[inline(always)]
    fn long_float<I: Isa, F: Float>(self, isa: I, value: F, style: JsonStyle) {
        call!(isa => apart long_float(self.0.done(), self.1, value, style));
    }

    /// `text` is valid UTF-8. The search for what needs an escape shares its loads with the copy.
    #[inline(always)]
    pub fn string<I: Isa>(self, isa: I, text: Window<'_>) {
        let (room, block) = (self.0.put(*b"\""), text.head(isa));
        if text.len() <= BLOCK && isa.json_specials(block) & low_bits(text.len()) == 0 {
            room.put_first(isa.to_bytes(block), text.len()).put(*b"\"").done();
        } else {
            rest_of_string(isa, room.done(), text, None);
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
        match text.last_chunk() {
            None => self.string(isa, text.into()),
            Some(last) => {
                let last = (isa.json_specials(isa.load(last)) == 0).then_some(last);
                rest_of_string(isa, self.0.put(*b"\"").done(), text.into(), last);
            }
        }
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

/// `last` is the block that ends the text, if that needs no escape. It spares a short load.
#[inline(always)]
fn rest_of_string<I: Isa>(isa: I, out: &mut Output<'_>, mut text: Window<'_>, last: Option<&[u8; BLOCK]>) {
    loop {
        if let (Some(last), ..=BLOCK) = (last, text.len()) {
            out.truncate(out.len() + text.len() - BLOCK);
            out.room().put(*last).put(*b"\"").done();
            return;
        }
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
fn long_float<I: Isa, F: Float>(isa: I, out: &mut Output<'_>, trials: &mut u8, value: F, style: JsonStyle) {
    let Some(long) = Long::of(value) else { return general_float(out, value, style) };
    *trials = trials.saturating_sub((size_of::<F>() == 8).into());
    if !long.is_longer {
        put_long(isa, out.room(), &long, isa.print_digits(long.fraction)).done();
        return;
    }
    // A decimal of 19 places is always below 1, so its whole part is 0.
    let (first, rest) = (long.fraction / POWERS_OF_TEN[16], long.fraction % POWERS_OF_TEN[16]);
    let (first, (text, nonzero)) = (TRIPLES[first as usize % 1000], isa.print_digits(rest));
    let len = if nonzero == 0 { (first | 1).ilog2() as usize / 8 + 1 } else { 3 };
    let room = out.room().put_first(*b"-", long.is_negative.into()).put(*b"0.");
    let room = room.put_first((first | u32::from_le_bytes([b'0'; 4])).to_le_bytes(), len);
    room.put_first(text, (2 * (nonzero & 0xffff) + 1).ilog2() as usize).done();
}

/// Writes a decimal of 16 places, given what [`Isa::print_digits`] makes of those.
#[inline(always)]
fn put_long<'o, 'a, I: Isa>(
    isa: I,
    room: Room<'o, 'a>,
    long: &Long,
    (text, nonzero): ([u8; 16], u32),
) -> Room<'o, 'a> {
    let room = room.put_first(*b"-", long.is_negative.into());
    let room = match long.whole {
        ..1000 => without_zeros::<3>(room, TRIPLES[long.whole as usize].into()),
        _ => few_digits(isa, room, long.whole),
    };
    room.put(*b".").put_first(text, (nonzero & 0xffff | 1).ilog2() as usize + 1)
}

/// Writes `N` digits, a byte each, less the zeros that they start with.
#[inline(always)]
fn without_zeros<'o, 'a, const N: usize>(room: Room<'o, 'a>, digits: u64) -> Room<'o, 'a> {
    let zeros = (digits | 1 << (8 * (N - 1))).trailing_zeros() as usize / 8;
    room.put_first((digits >> (8 * zeros) | u64::from_le_bytes([b'0'; 8])).to_le_bytes(), N - zeros)
}

/// Many readers parse a double and then narrow it. Of all floats, they round only this one's shortest digits,
/// `7.038531e-26`, to a neighbour. So it gets one more digit, here after the sign that its negative needs.
const MISREAD: (f32, &str) = (f32::from_bits(0x15ae_43fd), "-7.0385307e-26");

#[inline(always)]
pub fn is_misread(single: f32) -> bool {
    single.abs() == MISREAD.0
}

#[inline(never)]
fn general_float<F: Float>(out: &mut Output<'_>, value: F, style: JsonStyle) {
    let (mut buffer, wide): (_, f64) = (zmij::Buffer::new(), value.into());
    let names = match style {
        JsonStyle::Flatc => ["\"nan\"", "\"inf\"", "\"-inf\""],
        _ => ["\"NaN\"", "\"Infinity\"", "\"-Infinity\""],
    };
    let text = match wide {
        _ if size_of::<F>() == 4 && is_misread(wide as f32) => &MISREAD.1[usize::from(wide > 0.0)..],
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

/// The three digits of each value below 1000, from the lowest byte up.
static TRIPLES: [u32; 1000] = {
    let (mut table, mut value) = ([0; 1000], 0);
    while value < 1000 {
        table[value as usize] = (value / 100) | (value / 10 % 10) << 8 | (value % 10) << 16;
        value += 1;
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
