//! Keys and values in their usual form, read from a fixed window with no branch on their length.
//!
//! Each method takes what comes next if it can, and otherwise takes nothing and leaves it to the
//! full method of the same name to read it or to say what is wrong. Only those that say so
//! pass over space.

use core::ops::Range;

use super::reader::{IS_WORD, leading_space};
use super::{Float, Fragment, Reader, decimal, exact};
use crate::input::Text;
use crate::simd::{BLOCK, Isa, POWERS_OF_TEN};
use crate::window::{PADDING, chunk};

type Ahead = [u8; PADDING];

impl<'a> Reader<'a> {
    #[inline(always)]
    fn ahead(&self) -> Option<&'a Ahead> {
        chunk(self.buffer, self.at)
    }

    /// The next byte, which at the end is 0.
    #[inline(always)]
    pub fn quick_peek(&self) -> u8 {
        self.byte(self.at)
    }

    #[inline(always)]
    pub fn quick_eat(&mut self, byte: u8) -> bool {
        let found = self.quick_peek() == byte;
        if found {
            self.at += 1;
        }
        found
    }

    /// Takes `key`, which is `,"name":`. With `is_first`, the caller has seen that the next byte is
    /// the `{` that stands in place of the comma.
    #[inline(always)]
    pub fn quick_key<I: Isa>(&mut self, isa: I, key: &Fragment, is_first: bool) -> bool {
        let Some(ahead) = chunk(self.buffer, self.at) else { return false };
        let found = !(isa.equal(isa.load(ahead), isa.load(&key.bytes)) | u32::from(is_first)) & key.mask == 0;
        if found {
            self.at += key.len;
        }
        found
    }

    /// Takes up to a block of blanks and line feeds, and says whether there were any.
    #[inline(always)]
    pub fn quick_space<I: Isa>(&mut self, isa: I) -> bool {
        let Some(ahead) = chunk::<BLOCK>(self.buffer, self.at).filter(|ahead| ahead[0] <= b' ') else {
            return false;
        };
        let len = leading_space(isa, ahead);
        self.at += len;
        len > 0
    }

    /// As [`Reader::quick_key`], with space between the comma or the `{` and the key.
    #[inline(always)]
    pub fn quick_spaced_key<I: Isa>(&mut self, isa: I, key: &Fragment, is_first: bool) -> bool {
        let mut rest = *self;
        if !(rest.quick_eat(if is_first { b'{' } else { b',' }) && rest.quick_space(isa)) {
            return false;
        }
        // The last of the space stands in for the comma.
        rest.at -= 1;
        let found = rest.quick_key(isa, key, true);
        if found {
            self.at = rest.at;
        }
        found
    }

    /// Whether space comes after the next byte.
    #[inline(always)]
    pub(crate) fn is_space_second(&self) -> bool {
        chunk::<BLOCK>(self.buffer, self.at).is_some_and(|ahead| ahead[1] <= b' ')
    }

    /// As [`Reader::quick_spaced_key`], with space or without, for a name that is too long for a [`Fragment`].
    #[inline(always)]
    pub(crate) fn quick_long_key<I: Isa>(&mut self, isa: I, name: &str, is_first: bool) -> bool {
        let mut rest = *self;
        let is_separated = rest.quick_eat(if is_first { b'{' } else { b',' });
        rest.quick_space(isa);
        // A string without escapes cannot equal a name that needs them.
        let is_name = |key: Range<u32>| self.buffer[key.start as usize..key.end as usize] == *name.as_bytes();
        let found = is_separated && rest.quick_string(isa).is_some_and(is_name) && rest.quick_eat(b':');
        if found {
            self.at = rest.at;
        }
        found
    }

    /// How many numbers are left in an array, if it ends soon. The text may prove that wrong.
    #[inline(always)]
    pub(crate) fn guess_numbers<I: Isa>(&self, isa: I) -> Option<usize> {
        let ahead = self.ahead()?;
        let (low, high) = (isa.load(chunk(ahead, 0)?), isa.load(chunk(ahead, BLOCK as u32)?));
        let (comma, close) = (isa.load(&[b','; BLOCK]), isa.load(&[b']'; BLOCK]));
        let commas = u64::from(isa.equal(low, comma)) | u64::from(isa.equal(high, comma)) << BLOCK;
        let closes = u64::from(isa.equal(low, close)) | u64::from(isa.equal(high, close)) << BLOCK;
        (closes != 0).then(|| 1 + (commas & (closes ^ (closes - 1))).count_ones() as usize)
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

    /// A string of plain ASCII that is shorter than a block.
    #[inline(always)]
    pub(crate) fn quick_ascii<I: Isa>(&mut self, isa: I) -> Option<Text<'a, 'a>> {
        let ahead = self.ahead().filter(|ahead| ahead[0] == b'"')?;
        let text = Text::until_quote(isa, chunk(ahead, 1)?)?;
        self.at += 2 + text.as_str().len() as u32;
        Some(text)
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
        let is_negative = ahead[0] == b'-';
        let (whole, point) = if is_negative { natural(isa, ahead, 1)? } else { natural(isa, ahead, 0)? };
        let (mut digits, mut places, mut end) = (whole, 0, point);
        if ahead[point as usize % PADDING] == b'.' {
            let fraction;
            (fraction, places) = isa.parse_digits(chunk(ahead, point + 1)?);
            end += 1 + places;
            // No more than 19 digits, so nothing overflows.
            if places == 0 || end > 20 {
                return None;
            }
            digits = whole * POWERS_OF_TEN[places as usize] + fraction;
        }
        let size = decimal::nearest(digits, places as usize)?;
        if self.exact && !exact::is_surely_double(digits, places as usize, size) {
            return None;
        }
        let value = F::round(f64::from_bits(size.to_bits() | u64::from(is_negative) << 63));
        self.take(ahead, end, F::rounds_once(size)).then_some(value)
    }

    /// Takes a word of `len` bytes, if it `is_valid` and ends there.
    #[inline(always)]
    fn take(&mut self, ahead: &Ahead, len: u32, is_valid: bool) -> bool {
        let found = is_valid && !IS_WORD[usize::from(ahead[len as usize % PADDING])];
        if found {
            self.at += len;
        }
        found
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
