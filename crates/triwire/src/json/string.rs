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

    /// Passes over a string whose escapes are the usual ones.
    #[inline(always)]
    pub(super) fn quick_skip_string<I: Isa>(&mut self, isa: I) -> Option<()> {
        let mut at = self.at + 1;
        loop {
            at = self.next_special(isa, at);
            if self.byte(at) == b'"' {
                self.at = at + 1;
                return Some(());
            }
            at += match chunk(self.buffer, at)? {
                [b'\\', b'"' | b'\\' | b'/' | b'n' | b't' | b'r'] => 2,
                [b'\\', b'u'] if !(0xd800..0xe000).contains(&self.hex::<4>(at + 2)?) => 6,
                _ => return None,
            };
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
            let end = self.copy_plain(quote, at, out);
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

    /// Appends the text from `at` to the next quote, backslash or control, and returns the position of that.
    #[inline(always)]
    fn copy_plain(&self, quote: u8, mut at: u32, out: &mut Vec<u8>) -> u32 {
        // Text that is not ASCII may be nothing but escapes.
        if self.byte(at) == b'\\' {
            return at;
        }
        while let (b'"', Some(block)) = (quote, chunk(self.buffer, at)) {
            let len = Baseline.json_specials(Baseline.load(block)).trailing_zeros() as usize;
            push_first(out, block, len);
            at += len as u32;
            if len < BLOCK {
                return at;
            }
        }
        let ends = |at: &u32| matches!(self.byte(*at), b'\\' | ..0x20) || self.byte(*at) == quote;
        let end = (at..).find(ends).unwrap_or(self.len);
        out.extend_from_slice(&self.buffer[at as usize..end as usize]);
        end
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

    #[inline(always)]
    fn unicode_escape(&self, at: u32, out: &mut Vec<u8>) -> Result<u32> {
        let first = self.hex::<4>(at + 2).ok_or_else(|| bad_escape(at))?;
        let (character, len) = match char::from_u32(first.into()) {
            Some(character) => (character, 6),
            None => (self.surrogate_pair(first, at)?, 12),
        };
        let mut bytes = [0; 4];
        let count = character.encode_utf8(&mut bytes).len();
        push_first(out, &bytes, count);
        Ok(at + len)
    }

    #[cold]
    fn surrogate_pair(&self, first: u16, at: u32) -> Result<char> {
        let second = self.hex::<4>(at + 8).filter(|_| chunk(self.buffer, at + 6) == Some(b"\\u"));
        let character = second.and_then(|second| char::decode_utf16([first, second]).next()?.ok());
        character.ok_or_else(|| {
            Error::invalid("a string holds half of a surrogate pair, which UTF-8 cannot").at(at)
        })
    }

    #[inline(always)]
    fn hex<const N: usize>(&self, at: u32) -> Option<u16> {
        let digits: &[u8; N] = chunk(self.buffer, at)?;
        // What is no digit sets all higher bits.
        let value =
            digits.iter().fold(0, |value, &digit| value << 4 | i32::from(HEX_DIGITS[usize::from(digit)]));
        u16::try_from(value).ok()
    }
}

static HEX_DIGITS: [i8; 256] = {
    let (mut values, mut byte) = ([-1; 256], 0u8);
    while byte < 128 {
        if let Some(value) = (byte as char).to_digit(16) {
            values[byte as usize] = value as i8;
        }
        byte += 1;
    }
    values
};

/// Appends the first `len` of `bytes`, with one store of them all.
#[inline(always)]
fn push_first<const N: usize>(out: &mut Vec<u8>, bytes: &[u8; N], len: usize) {
    let end = out.len() + len;
    out.extend_from_slice(bytes);
    out.truncate(end);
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
