//! Reads numbers: the usual spellings by `quick`, and the rest by `literal`.

use alloc::vec::Vec;
use core::f64::consts::PI;
use core::ops::{Neg, RangeInclusive};

use super::{Reader, exact, parse_float, parse_integer};
use crate::internal::simd::Isa;
use crate::{Error, Excerpt, Result};

/// `f32` or `f64`.
pub trait Float: fast_float2::FastFloat + zmij::Float + Copy + Into<f64> + Neg<Output = Self> {
    const NAME: &str;
    /// The bits of its precision.
    const BITS: u32;
    /// The smallest positive value is two to this power.
    const LEAST_POWER: i64;

    /// The nearest value.
    fn round(value: f64) -> Self;

    /// Whether rounding a number to `value` and then to `Self` is as good as rounding it once.
    fn rounds_once(value: f64) -> bool;
}

impl Float for f64 {
    const NAME: &str = "a 64-bit float";
    const BITS: u32 = f64::MANTISSA_DIGITS;
    const LEAST_POWER: i64 = -1074;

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
    const BITS: u32 = f32::MANTISSA_DIGITS;
    const LEAST_POWER: i64 = -149;

    #[inline(always)]
    fn round(value: f64) -> f32 {
        value as f32
    }

    #[inline(always)]
    fn rounds_once(value: f64) -> bool {
        // Rounding twice can go wrong only for a double that lies exactly halfway between two `f32`s.
        value.to_bits() & 0x1fff_ffff != 0x1000_0000
    }
}

impl Reader<'_> {
    /// An integer from `min` to `max`, bare or in quotes, in two's complement.
    #[inline(always)]
    pub fn integer<I: Isa>(&mut self, isa: I, min: i64, max: u64) -> Result<u64> {
        self.peek();
        if let Some(value) = self.quick_integer(isa, min, max) {
            return Ok(value);
        }
        let (value, end) = self.unusual_integer(min.into()..=max.into())?;
        self.at = end;
        Ok(value)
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

    /// Appends the array of numbers in which flatc's dialect gives bytes.
    #[inline(always)]
    pub fn byte_array<I: Isa>(&mut self, isa: I, bytes: &mut Vec<u8>, is_signed: bool) -> Result<()> {
        let ((min, max), start, mut separator) =
            (if is_signed { (-128, 127) } else { (0, 255) }, bytes.len(), b'[');
        while self.next_element(core::mem::replace(&mut separator, b','))? {
            let byte = self.integer(isa, min, max).map_err(|error| error.in_element(bytes.len() - start))?;
            bytes.push(byte as u8);
        }
        Ok(())
    }

    /// A number, bare or in quotes, or the name of one that is not finite.
    #[inline(always)]
    pub fn float<I: Isa, F: Float>(&mut self, isa: I) -> Result<F> {
        self.peek();
        if let Some(value) = self.quick_float(isa) {
            return Ok(value);
        }
        let (value, end) = self.other_float()?;
        self.at = end;
        Ok(value)
    }

    #[inline(never)]
    fn other_float<F: Float>(mut self) -> Result<(F, u32)> {
        let (at, (value, end)) = (self.at, self.nearest_float::<F>()?);
        // A field that is declared as a 32-bit float is meant to round, so only doubles must be exact.
        if self.exact && size_of::<F>() == size_of::<f64>() {
            let text = self.scalar_text("a number")?;
            if !exact::is_double(&text, value.into()) {
                return Err(exact::rounded(&text, value.into()).at(at));
            }
        }
        Ok((value, end))
    }

    #[inline(always)]
    fn nearest_float<F: Float>(mut self) -> Result<(F, u32)> {
        let start = self;
        if let Some((value, len)) = super::literal::leading_float(&self.buffer[self.at as usize..]) {
            return Ok((value, self.at + len as u32));
        }
        let text = self.scalar_text("a number")?;
        if self.relaxed && text.first().is_some_and(u8::is_ascii_alphabetic) && self.is_call() {
            return start.calls();
        }
        let names_allowed = self.relaxed || self.bare_names || start.byte(start.at) == b'"';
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

    fn is_call(mut self) -> bool {
        self.peek() == b'('
    }

    /// A number in flatc's functions, such as `cos(rad(60))`.
    #[cold]
    fn calls<F: Float>(mut self) -> Result<(F, u32)> {
        let (first, mut functions) = (self.at, Vec::new());
        let mut value = loop {
            self.peek();
            let (start, text) = (self, self.scalar_text("a number")?);
            if !self.eat(b'(') {
                break parse_float::<f64>(&text, true).ok_or_else(|| start.wrong_type("a number"))?;
            }
            functions.push(float_function(&text).map_err(|error| error.at(start.at))?);
        };
        for function in functions.into_iter().rev() {
            if !self.eat(b')') {
                return Err(self.unexpected("`)`"));
            }
            value = function(value);
        }
        match F::round(value) {
            value if value.into().is_finite() => Ok((value, self.at)),
            _ => {
                Err(Error::invalid(format_args!("the function's result is not finite as {}", F::NAME))
                    .at(first))
            }
        }
    }
}

/// The function that flatc lets a float call by this name, in JSON and in the default of a field.
pub fn float_function(name: &[u8]) -> Result<fn(f64) -> f64> {
    Ok(match name {
        b"rad" => |degrees| degrees * PI / 180.0,
        b"deg" => |radians| radians / PI * 180.0,
        #[cfg(feature = "std")]
        b"sin" => f64::sin,
        #[cfg(feature = "std")]
        b"cos" => f64::cos,
        #[cfg(feature = "std")]
        b"tan" => f64::tan,
        #[cfg(feature = "std")]
        b"asin" => f64::asin,
        #[cfg(feature = "std")]
        b"acos" => f64::acos,
        #[cfg(feature = "std")]
        b"atan" => f64::atan,
        _ => {
            let known = if cfg!(feature = "std") {
                "rad, deg, sin, cos, tan, asin, acos and atan"
            } else {
                "rad and deg, as trigonometry needs the `std` feature"
            };
            return Err(Error::invalid(format_args!(
                "unknown function `{}`: there are {known}",
                Excerpt(name)
            )));
        }
    })
}
