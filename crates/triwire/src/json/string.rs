//! Reads strings. Most have no escape, and stay where they are.

use alloc::vec::Vec;
use core::ops::Range;

use base64::Engine;
use base64::alphabet::{STANDARD, URL_SAFE};
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::Reader;
use crate::simd::{BLOCK, Baseline, Isa};
use crate::window::{Window, chunk};
use crate::{Error, Result};

/// Where the content of a string lies. It is valid UTF-8 if the reader's text is.
#[derive(Clone)]
pub enum Text {
    /// In the reader's buffer.
    Verbatim(Range<u32>),
    /// At the end of the vector that the caller gave.
    Unescaped(Range<u32>),
}

impl Text {
    #[inline(always)]
    pub fn window<'a>(&self, buffer: &'a [u8], unescaped: &'a [u8]) -> Window<'a> {
        match self {
            Self::Verbatim(range) => Window::new(buffer, range.clone()),
            Self::Unescaped(range) => Window::new(unescaped, range.clone()),
        }
    }
}

impl Reader<'_> {
    /// A string. If it has escapes, its content is appended to `unescaped`.
    #[inline(always)]
    pub fn string<I: Isa>(&mut self, isa: I, unescaped: &mut Vec<u8>) -> Result<Text> {
        self.peek();
        if let Some(range) = self.quick_string(isa) {
            return Ok(Text::Verbatim(range));
        }
        let start = unescaped.len() as u32;
        self.at = self.unescape(unescaped)?;
        Ok(Text::Unescaped(start..unescaped.len() as u32))
    }

    #[inline(always)]
    pub(super) fn next_special<I: Isa>(&self, isa: I, mut at: u32) -> u32 {
        loop {
            match isa.json_specials(self.block(isa, at)) {
                0 => at += BLOCK as u32,
                specials => return at + specials.trailing_zeros(),
            }
        }
    }

    /// Returns the position after the string.
    #[inline(never)]
    fn unescape(self, out: &mut Vec<u8>) -> Result<u32> {
        let quote = self.byte(self.at);
        if !self.is_quote(quote) {
            return Err(self.wrong_type("a string"));
        }
        let (start, mut at) = (out.len(), self.at + 1);
        loop {
            let end = match quote {
                b'"' => self.next_special(Baseline, at),
                _ => (at..).find(|&at| matches!(self.byte(at), b'\'' | b'\\' | ..0x20)).unwrap_or(self.len),
            };
            out.extend_from_slice(&self.buffer[at as usize..end as usize]);
            at = match self.byte(end) {
                b'\\' => self.escape(end, out)?,
                // `\x` can make any byte.
                byte if byte == quote && self.relaxed && !Baseline.is_utf8(out[start..].into()) => {
                    return Err(Error::not_utf8(self.at, &self.buffer[self.at as usize..end as usize]));
                }
                byte if byte == quote => return Ok(end + 1),
                _ if end >= self.len => {
                    return Err(Error::malformed(
                        self.at,
                        "a string does not end: the text may be truncated",
                    ));
                }
                _ => return Err(Error::malformed(end, "a control character in a string must be escaped")),
            };
        }
    }

    /// Appends what the escape at `at` stands for, and returns the position after it.
    #[inline(always)]
    fn escape(&self, at: u32, out: &mut Vec<u8>) -> Result<u32> {
        let (byte, len) = match self.byte(at + 1) {
            byte @ (b'"' | b'\\' | b'/') => (byte, 2),
            b'n' => (b'\n', 2),
            b't' => (b'\t', 2),
            b'r' => (b'\r', 2),
            b'b' => (8, 2),
            b'f' => (12, 2),
            b'u' => return self.unicode_escape(at, out),
            b'\'' if self.relaxed => (b'\'', 2),
            b'x' if self.relaxed => (self.hex::<2>(at + 2).ok_or_else(|| bad_escape(at))? as u8, 4),
            _ => return Err(bad_escape(at)),
        };
        out.push(byte);
        Ok(at + len)
    }

    fn unicode_escape(&self, at: u32, out: &mut Vec<u8>) -> Result<u32> {
        let first = self.hex::<4>(at + 2).ok_or_else(|| bad_escape(at))?;
        let second = || self.hex::<4>(at + 8).filter(|_| chunk(self.buffer, at + 6) == Some(b"\\u"));
        let units = core::iter::once(first).chain(core::iter::once_with(second).flatten());
        let Some(Ok(character)) = char::decode_utf16(units).next() else {
            return Err(Error::invalid("a string holds half of a surrogate pair, which UTF-8 cannot").at(at));
        };
        out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        Ok(at + 6 * character.len_utf16() as u32)
    }

    fn hex<const N: usize>(&self, at: u32) -> Option<u16> {
        let digits: &[u8; N] = chunk(self.buffer, at)?;
        digits.iter().try_fold(0, |value, &digit| Some(value << 4 | char::from(digit).to_digit(16)? as u16))
    }
}

#[cold]
fn bad_escape(at: u32) -> Error {
    Error::malformed(at, "a string has an invalid escape")
}

/// Appends the bytes that `text` stands for, in either alphabet, with or without padding.
pub fn decode_base64(text: &[u8], out: &mut Vec<u8>) -> Result<()> {
    const LENIENT: GeneralPurposeConfig = GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true);
    static ENGINES: [GeneralPurpose; 2] =
        [GeneralPurpose::new(&STANDARD, LENIENT), GeneralPurpose::new(&URL_SAFE, LENIENT)];
    let start = out.len();
    let decoded = ENGINES.iter().any(|engine| {
        out.truncate(start);
        engine.decode_vec(text, out).is_ok()
    });
    if decoded { Ok(()) } else { Err(Error::invalid("expected bytes in Base64")) }
}
