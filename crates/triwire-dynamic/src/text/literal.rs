//! The values that are not strings: numbers in every spelling, and identifiers.

use std::fmt;

use triwire::internal::Excerpt;

/// A word, perhaps after a minus. It need not be valid.
#[derive(Clone, Copy)]
pub struct Literal<'a> {
    pub negative: bool,
    pub word: &'a str,
}

pub fn is_identifier(word: &str) -> bool {
    word.starts_with(|first: char| first == '_' || first.is_ascii_alphabetic())
}

impl<'a> Literal<'a> {
    pub fn is_valid(self) -> bool {
        is_identifier(self.word) || self.integer().is_some() || self.float().is_some()
    }

    pub fn identifier(self) -> Option<&'a str> {
        (!self.negative && is_identifier(self.word)).then_some(self.word)
    }

    /// Decimal, octal or hexadecimal. It saturates.
    pub fn integer(self) -> Option<i128> {
        let (radix, digits) = match self.word.as_bytes() {
            [] => return None,
            [b'0', b'x' | b'X', digits @ ..] if !digits.is_empty() => (16, digits),
            [b'0', digits @ ..] => (8, digits),
            digits => (10, digits),
        };
        let size = digits.iter().try_fold(0i128, |size, &digit| {
            Some(size.saturating_mul(radix.into()).saturating_add(char::from(digit).to_digit(radix)?.into()))
        })?;
        Some(if self.negative { -size } else { size })
    }

    /// A decimal number, which is infinite if it is too large, or the name of one that is not finite.
    pub fn float(self) -> Option<f64> {
        // Rust reads the same names, and the same numbers but for a suffix and leading zeros.
        let size: f64 = match self.word.as_bytes() {
            [b'0', b'0'..=b'9', ..] => return None,
            [b'0'..=b'9' | b'.', .., b'f' | b'F'] => self.word[..self.word.len() - 1].parse().ok()?,
            _ => self.word.parse().ok()?,
        };
        Some(size.copysign(if self.negative { -1.0 } else { 1.0 }))
    }

    pub fn bool(self) -> Option<bool> {
        match (self.word, self.integer()) {
            _ if self.negative => None,
            ("true" | "True" | "t", _) | (_, Some(1)) => Some(true),
            ("false" | "False" | "f", _) | (_, Some(0)) => Some(false),
            _ => None,
        }
    }
}

impl fmt::Display for Literal<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.negative { "-" } else { "" }, Excerpt(self.word.as_bytes()))
    }
}
