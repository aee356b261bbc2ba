//! Reads numbers: their usual spellings with no branch on their length, and the rest by `literal`.

use core::f64::consts::PI;
use core::ops::{Neg, RangeInclusive};

use super::reader::IS_WORD;
use super::{POWERS_OF_TEN, Reader, parse_float, parse_integer};
use crate::simd::Isa;
use crate::window::chunk;
use crate::{Error, Excerpt, Result};

/// `f32` or `f64`.
pub trait Float: fast_float2::FastFloat + zmij::Float + Copy + Into<f64> + Neg<Output = Self> {
    const NAME: &str;

    /// The nearest value.
    fn round(value: f64) -> Self;

    /// Whether rounding a number to `value` and then to `Self` is as good as rounding it once.
    fn rounds_once(value: f64) -> bool;
}

impl Float for f64 {
    const NAME: &str = "a 64-bit float";

    #[inline(always)]
    fn round(value: f64) -> f64 {
        value
    }

    #[inline(always)]
    fn rounds_once(_: f64) -> bool {
        true
    }
}

impl Float for f32 {
    const NAME: &str = "a 32-bit float";

    #[inline(always)]
    fn round(value: f64) -> f32 {
        value as f32
    }

    #[inline(always)]
    fn rounds_once(value: f64) -> bool {
        // Only a value halfway between two `f32`s can have come from either side.
        value.to_bits() & 0x1fff_ffff != 0x1000_0000
    }
}

impl Reader<'_> {
    /// An integer from `min` to `max`, bare or in quotes, in two's complement.
    #[inline(always)]
    pub fn integer<I: Isa>(&mut self, isa: I, min: i64, max: u64) -> Result<u64> {
        let usual = match self.peek() {
            b'"' => self
                .signed(isa, self.at + 1, min, max)
                .filter(|&(_, end)| self.byte(end) == b'"')
                .map(|(n, end)| (n, end + 1)),
            _ => {
                self.signed(isa, self.at, min, max).filter(|&(_, end)| !IS_WORD[usize::from(self.byte(end))])
            }
        };
        let (value, end) = match usual {
            Some(read) => read,
            None => self.unusual_integer(min.into()..=max.into())?,
        };
        self.at = end;
        Ok(value)
    }

    #[inline(always)]
    fn signed<I: Isa>(&self, isa: I, at: u32, min: i64, max: u64) -> Option<(u64, u32)> {
        if self.byte(at) == b'-' {
            let (magnitude, end) = self.natural(isa, at + 1)?;
            (magnitude <= min.unsigned_abs()).then_some((magnitude.wrapping_neg(), end))
        } else {
            self.natural(isa, at).filter(|&(value, _)| value <= max)
        }
    }

    /// Digits with no leading zero, and the position after them.
    #[inline(always)]
    fn natural<I: Isa>(&self, isa: I, at: u32) -> Option<(u64, u32)> {
        let (value, count) = self.digits(isa, at);
        if count == 16 {
            let (low, more) = self.digits(isa, at + 16);
            let value = value.checked_mul(POWERS_OF_TEN[more as usize])?.checked_add(low)?;
            return (self.byte(at) != b'0').then_some((value, at + 16 + more));
        }
        // One test, since the number of digits is hard to predict.
        (count > 0 && (self.byte(at) != b'0') | (count == 1)).then_some((value, at + count))
    }

    #[inline(always)]
    fn digits<I: Isa>(&self, isa: I, at: u32) -> (u64, u32) {
        match chunk(self.buffer, at) {
            Some(text) => isa.parse_digits(text),
            None => isa.parse_digits(&isa.to_bytes(self.block(isa, at)).as_chunks().0[0]),
        }
    }

    #[cold]
    #[inline(never)]
    fn unusual_integer(mut self, range: RangeInclusive<i128>) -> Result<(u64, u32)> {
        let start = self;
        let text = self.scalar_text("an integer")?;
        match parse_integer(&text, self.relaxed) {
            Some(value) if range.contains(&value) => Ok((value as u64, self.at)),
            Some(_) => Err(Error::out_of_range(Excerpt(&text), range).at(start.at)),
            None => Err(start.wrong_type("an integer")),
        }
    }

    /// A number, bare or in quotes, or the name of one that is not finite.
    #[inline(always)]
    pub fn float<I: Isa, F: Float>(&mut self, isa: I) -> Result<F> {
        let negative = self.peek() == b'-';
        let short = if negative {
            self.decimal::<I, F>(isa, self.at + 1).map(|(value, end)| (-value, end))
        } else {
            self.decimal(isa, self.at)
        };
        let (value, end) = match short {
            Some(read) => read,
            None => self.other_float()?,
        };
        self.at = end;
        Ok(value)
    }

    /// A decimal whose digits make an integer that a double holds. The power of ten that it is
    /// divided by is exact too, so the one division rounds correctly.
    #[inline(always)]
    fn decimal<I: Isa, F: Float>(&self, isa: I, at: u32) -> Option<(F, u32)> {
        let (whole, point) = self.natural(isa, at)?;
        let (fraction, places, end) = if self.byte(point) == b'.' {
            let (fraction, places) = self.digits(isa, point + 1);
            (fraction, (places > 0).then_some(places)?, point + 1 + places)
        } else {
            (0, 0, point)
        };
        let scale = POWERS_OF_TEN[places as usize];
        let digits = whole.checked_mul(scale)?.checked_add(fraction)?;
        let value = digits as i64 as f64 / scale as i64 as f64;
        let exact = digits <= 1 << 53 && !IS_WORD[usize::from(self.byte(end))] && F::rounds_once(value);
        exact.then(|| (F::round(value), end))
    }

    #[inline(never)]
    fn other_float<F: Float>(mut self) -> Result<(F, u32)> {
        let start = self;
        if let Some((value, len)) = super::literal::leading_float(&self.buffer[self.at as usize..]) {
            return Ok((value, self.at + len as u32));
        }
        let text = self.scalar_text("a number")?;
        if self.relaxed && matches!(&*text, b"rad" | b"deg") && self.eat(b'(') {
            return self.angle(&text);
        }
        let names_allowed = self.relaxed || start.byte(start.at) == b'"';
        match parse_float::<F>(&text, self.relaxed) {
            Some(value) if value.into().is_finite() => Ok((value, self.at)),
            Some(_) if text.iter().any(u8::is_ascii_digit) => {
                Err(Error::invalid(format_args!("{} is out of range for {}", Excerpt(&text), F::NAME))
                    .at(start.at))
            }
            Some(value) if names_allowed => Ok((value, self.at)),
            _ => Err(start.wrong_type("a number")),
        }
    }

    /// The rest of flatc's `rad(degrees)` or `deg(radians)`.
    #[cold]
    fn angle<F: Float>(mut self, function: &[u8]) -> Result<(F, u32)> {
        self.peek();
        let start = self;
        let angle = parse_float::<f64>(&self.scalar_text("a number")?, true)
            .map(|angle| F::round(if function == b"rad" { angle * PI / 180.0 } else { angle / PI * 180.0 }))
            .filter(|&angle| angle.into().is_finite())
            .ok_or_else(|| start.wrong_type("an angle"))?;
        if self.eat(b')') { Ok((angle, self.at)) } else { Err(self.unexpected("`)`")) }
    }
}
