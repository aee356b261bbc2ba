//! Keys and values in their usual form, read from a fixed window with no branch on their length.
//!
//! Each method takes what comes next if it can, and otherwise takes nothing and leaves it to the
//! full method of the same name to read it or to say what is wrong. None passes over space.

use core::ops::Range;

use super::reader::IS_WORD;
use super::{Float, Fragment, Reader, decimal, exact};
use crate::internal::mem::input::Text;
use crate::internal::mem::window::{PADDING, chunk};
use crate::internal::simd::{BLOCK, Isa, POWERS_OF_TEN, settled};

pub type Ahead = [u8; PADDING];

impl<'a> Reader<'a> {
    #[inline(always)]
    pub fn ahead(&self) -> Option<&'a Ahead> {
        chunk(self.buffer, self.at)
    }

    /// The next byte, which at the end is 0.
    #[inline(always)]
    pub fn quick_peek(&self) -> u8 {
        self.byte(self.at)
    }

    /// Takes whichever of `choices` comes next, none of which may be the start of another, and
    /// returns its position. It tries them all, so that no branch depends on which it is.
    #[inline(always)]
    pub fn quick_choice<I: Isa>(&mut self, isa: I, choices: &[Fragment]) -> Option<usize> {
        assert!(choices.len() <= u32::BITS as usize, "each choice takes one bit of a mask");
        let (block, mut matches) = (isa.load(chunk(self.buffer, self.at)?), 0u32);
        for choice in choices.iter().rev() {
            matches = 2 * matches + u32::from(!isa.equal(block, isa.load(&choice.bytes)) & choice.mask == 0);
        }
        let position = matches.trailing_zeros() as usize;
        self.at += choices.get(position)?.len;
        Some(position)
    }

    #[inline(always)]
    pub fn quick_bool(&mut self) -> Option<bool> {
        let ahead = self.ahead()?;
        let word = u64::from_le_bytes(*chunk(ahead, 0)?);
        let value = word as u32 == u32::from_le_bytes(*b"true");
        let (is_false, len) = (word << 24 == u64::from_le_bytes(*b"\0\0\0false"), 5 - u32::from(value));
        self.take(ahead, len, value | is_false).then_some(value)
    }

    /// A string without escapes that is shorter than a block.
    #[inline(always)]
    pub(crate) fn quick_short_text<I: Isa>(&mut self, isa: I) -> Option<Text<'a, 'a>> {
        let ahead = self.ahead().filter(|ahead| ahead[0] == b'"')?;
        let text = Text::until_quote(isa, chunk(ahead, 1)?)?;
        self.at += 2 + text.as_str().len() as u32;
        Some(text)
    }

    /// Any string without escapes.
    #[inline(always)]
    pub(crate) fn quick_text<I: Isa>(&mut self, isa: I) -> Option<Text<'a, 'a>> {
        let [b'"', rest @ ..] = self.buffer.get(self.at as usize..)? else { return None };
        let text = Text::until_far_quote(isa, rest)?;
        self.at += 2 + text.as_str().len() as u32;
        Some(text)
    }

    #[inline(always)]
    pub(crate) fn quick_empty_array(&mut self) -> bool {
        let Some(ahead) = self.ahead() else { return false };
        self.take(ahead, 2, ahead.starts_with(b"[]"))
    }

    #[inline(always)]
    pub fn quick_null(&mut self) -> bool {
        let Some(ahead) = self.ahead() else { return false };
        self.take(ahead, 4, ahead.starts_with(b"null"))
    }

    /// Passes over a string, a keyword or a number that has no exponent.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn quick_skip<I: Isa>(&mut self, isa: I) -> bool {
        let Some(ahead) = self.ahead() else { return false };
        match ahead[0] {
            b'"' => self.quick_skip_string(isa).is_some(),
            ..=b'9' => {
                let Some(Decimal { end, .. }) = Decimal::of(isa, ahead) else { return false };
                self.take(ahead, end, true)
            }
            b'n' => self.quick_null(),
            b't' | b'f' => self.quick_bool().is_some(),
            _ => false,
        }
    }

    /// A string without escapes.
    #[inline(always)]
    pub fn quick_string<I: Isa>(&mut self, isa: I) -> Option<Range<u32>> {
        let (ahead, start) = (self.ahead().filter(|ahead| ahead[0] == b'"')?, self.at + 1);
        let (end, last) = match isa.json_specials(isa.load(chunk(ahead, 1)?)) {
            0 => {
                let end = self.next_special(isa, start + BLOCK as u32);
                (end, self.byte(end))
            }
            specials => (start + specials.trailing_zeros(), ahead[1 + specials.trailing_zeros() as usize]),
        };
        (last == b'"').then(|| {
            self.at = end + 1;
            start..end
        })
    }

    /// An integer from `min` to `max`, bare or in quotes, in two's complement.
    #[inline(always)]
    pub fn quick_integer<I: Isa>(&mut self, isa: I, min: i64, max: u64) -> Option<u64> {
        let ahead = self.ahead()?;
        if ahead[0] >= b'0' {
            let (value, end) = natural(isa, ahead, 0)?;
            return self.take(ahead, end, value <= max).then_some(value);
        }
        let is_quoted = ahead[0] == b'"';
        // In flatc's dialect a string may stand for its hash, even one of digits.
        if is_quoted && self.relaxed {
            return None;
        }
        let is_negative = ahead[usize::from(is_quoted)] == b'-';
        let (size, end) = natural(isa, ahead, u32::from(is_quoted) + u32::from(is_negative))?;
        let (value, most) = if is_negative { (size.wrapping_neg(), min.unsigned_abs()) } else { (size, max) };
        let is_closed = !is_quoted || ahead[end as usize % PADDING] == b'"';
        self.take(ahead, end + u32::from(is_quoted), is_closed && size <= most).then_some(value)
    }

    /// A decimal of up to 19 digits, with no exponent.
    #[inline(always)]
    pub fn quick_float<I: Isa, F: Float>(&mut self, isa: I) -> Option<F> {
        let ahead = self.ahead()?;
        let Decimal { start, point, places, end } = Decimal::of(isa, ahead)?;
        let count = point - start;
        let (whole, fraction) = (chunk(ahead, start)?, chunk(ahead, point + 1)?);
        let size = if count + places <= decimal::SHORT {
            // Both values are below 16 already. The remainders prove that to the compiler, which drops two bounds
            // checks.
            let (count, places) = (count % 16, places % 16);
            let [whole, fraction] = isa.parse_two([(whole, count), (fraction, places)]);
            decimal::exactly(whole * POWERS_OF_TEN[places as usize] + fraction, places as usize)
        } else {
            let digits = if count <= 16 && places <= 16 && count + places <= 19 {
                let [whole, fraction] = isa.parse_two([(whole, count), (fraction, places)]);
                whole * POWERS_OF_TEN[places as usize] + fraction
            } else if count == 1 && (places < 19 || places == 19 && whole[0] == b'0') {
                let [high, low] = isa.parse_two([(fraction, 16), (chunk(ahead, point + 17)?, places - 16)]);
                (u64::from(whole[0] - b'0') * POWERS_OF_TEN[16] + high) * POWERS_OF_TEN[places as usize - 16]
                    + low
            } else {
                return None;
            };
            let size = decimal::nearest(digits, places as usize)?;
            if self.exact {
                crate::unlikely();
                exact::is_surely_double(digits, places as usize, size).then_some(())?;
            }
            size
        };
        let value = F::round(f64::from_bits(size.to_bits() | u64::from(start) << 63));
        self.take(ahead, end, F::rounds_once(size)).then_some(value)
    }

    /// Takes a word of `len` bytes, if it `is_valid` and ends there.
    #[inline(always)]
    fn take(&mut self, ahead: &Ahead, len: u32, is_valid: bool) -> bool {
        let found = is_valid && !IS_WORD[usize::from(ahead[len as usize % PADDING])];
        if !found {
            crate::unlikely();
            return false;
        }
        self.at += len;
        true
    }
}

/// The parts of a number that has no exponent.
struct Decimal {
    /// The position of the first digit, which is 1 after a minus and otherwise 0.
    start: u32,
    /// The end of the whole part.
    point: u32,
    places: u32,
    end: u32,
}

impl Decimal {
    /// Finds all the parts with one load. For a number that is longer than the block, `end` is followed by a digit.
    #[inline(always)]
    fn of<I: Isa>(isa: I, ahead: &Ahead) -> Option<Self> {
        let (start, others) =
            (settled((ahead[0] == b'-').into()) as u32 % 2, isa.non_digits(isa.load(chunk(ahead, 0)?)));
        let others = others & !start;
        let point = others.trailing_zeros();
        let has_zero_first = (ahead[start as usize] == b'0') & (point > start + 1);
        if (point == start) | has_zero_first {
            return None;
        }
        if ahead[point as usize] != b'.' {
            return Some(Self { start, point, places: 0, end: point });
        }
        let end = (others & others.wrapping_sub(1)).trailing_zeros();
        (end > point + 1).then(|| Self { start, point, places: end - point - 1, end })
    }
}

/// Digits with no leading zero, and the position after them.
#[inline(always)]
fn natural<I: Isa>(isa: I, ahead: &Ahead, at: u32) -> Option<(u64, u32)> {
    let (value, count) = isa.parse_digits(chunk(ahead, at)?);
    let most = if ahead[at as usize] == b'0' { 1 } else { 15 };
    if count.wrapping_sub(1) < most {
        return Some((value, at + count));
    }
    if count != 16 || most == 1 {
        return None;
    }
    let (low, more) = isa.parse_digits(chunk(ahead, at + 16)?);
    Some((value.checked_mul(POWERS_OF_TEN[more as usize])?.checked_add(low)?, at + 16 + more))
}
