//! Reads strings. Most have no escape, and stay where they are.

use alloc::vec::Vec;
use core::ops::Range;

use base64::Engine;
use base64::alphabet::{STANDARD, URL_SAFE};
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::Reader;
use crate::internal::mem::output::Output;
use crate::internal::mem::window::{Window, chunk, low_bits};
use crate::internal::simd::{BLOCK, Baseline, Isa};
use crate::{Error, Result, call};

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
        self.at = self.unescaped(isa, unescaped)?;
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
        let (mut at, mut high) = (self.at + 1, 0);
        loop {
            let ahead = chunk::<{ BLOCK + 2 }>(self.buffer, at)?;
            let block = isa.load(chunk(ahead, 0)?);
            let len = isa.json_specials(block).trailing_zeros();
            high |= isa.high_bits(block) & low_bits(len as usize);
            if len == BLOCK as u32 {
                at += BLOCK as u32;
                continue;
            }
            at += len;
            at += match *chunk(ahead, len)? {
                [b'"', _] => break,
                [b'\\', letter] if ESCAPED[usize::from(letter)] != 0 => 2,
                [b'\\', b'u'] if !(0xd800..0xe000).contains(&self.hex::<4>(at + 2)?) => 6,
                _ => return None,
            };
        }
        let is_valid = high == 0 || self.is_utf8 || isa.is_utf8(Window::new(self.buffer, self.at..at));
        is_valid.then(|| self.at = at + 1)
    }

    /// Appends the content of the string that comes next, and returns the position after it.
    #[inline(always)]
    pub(crate) fn unescaped<I: Isa>(&self, isa: I, out: &mut Vec<u8>) -> Result<u32> {
        let mut end = 0;
        call!(isa => apart Self::unescape(&{ *self }, out, &mut end)).map(|()| end)
    }

    #[inline(always)]
    fn unescape<I: Isa>(isa: I, this: &Self, out: &mut Vec<u8>, end: &mut u32) -> Result<()> {
        let quote = this.byte(this.at);
        if !this.is_quote(quote) {
            return Err(this.wrong_type("a string"));
        }
        let (mut out, mut at) = (Output::new(out), this.at + 1);
        loop {
            // Some writers escape all that is not ASCII, so the next escape often follows at once.
            if let Some(b"\\u") = chunk(this.buffer, at) {
                at = this.unicode_escape(at, &mut out)?;
                continue;
            }
            if let (b'"', Some(ahead)) = (quote, chunk::<{ BLOCK + 2 }>(this.buffer, at))
                && let Some(block) = chunk(ahead, 0)
            {
                let len = isa.json_specials(isa.load(block)).trailing_zeros() as usize;
                let (room, escaped) =
                    (out.room().put_first(*block, len), ESCAPED[usize::from(ahead[len + 1])]);
                if len == BLOCK {
                    room.done();
                    at += BLOCK as u32;
                    continue;
                }
                at += len as u32;
                if ahead[len] == b'\\' && escaped != 0 {
                    room.put([escaped]).done();
                    at += 2;
                    continue;
                }
                room.done();
            }
            let (byte, len) = match (this.byte(at), this.byte(at + 1)) {
                (byte, _) if byte == quote => break,
                (b'\\', b'u') => continue,
                (b'\\', _) => this.escape(at)?,
                _ if at as usize >= this.len => {
                    return Err(Error::malformed(
                        this.at,
                        "a string does not end: the text may be truncated",
                    ));
                }
                (..b' ', _) => {
                    return Err(Error::malformed(at, "a control character in a string must be escaped"));
                }
                (byte, _) => (byte, 1),
            };
            out.put_byte(byte);
            at += len;
        }
        // `\x` can make any byte.
        if this.relaxed && !Baseline.is_utf8((&*out.written()).into()) {
            return Err(Error::not_utf8(this.at, &this.buffer[this.at as usize..at as usize]));
        }
        out.commit();
        *end = at + 1;
        Ok(())
    }

    /// The byte that the escape at `at` stands for, and its length.
    #[inline(never)]
    fn escape(&self, at: u32) -> Result<(u8, u32)> {
        match self.byte(at + 1) {
            letter if ESCAPED[usize::from(letter)] != 0 => Ok((ESCAPED[usize::from(letter)], 2)),
            b'\'' if self.relaxed => Ok((b'\'', 2)),
            b'x' if self.relaxed => Ok((self.hex::<2>(at + 2).ok_or_else(|| bad_escape(at))? as u8, 4)),
            _ => Err(bad_escape(at)),
        }
    }

    #[inline(always)]
    fn unicode_escape(&self, at: u32, out: &mut Output<'_>) -> Result<u32> {
        let first = self.hex::<4>(at + 2).ok_or_else(|| bad_escape(at))?;
        if (0xd800..0xe000).contains(&first) {
            let mut bytes = [0; 4];
            self.surrogate_pair(first, at)?.encode_utf8(&mut bytes);
            out.put(bytes);
            return Ok(at + 12);
        }
        // The UTF-8 is put together in a register, since loading it from memory would wait for the stores of its bytes.
        let code = u32::from(first);
        let (bytes, len) = match code {
            0x800.. => (0x80_80e0 | code >> 12 | (code >> 6 & 0x3f) << 8 | (code & 0x3f) << 16, 3),
            0x80.. => (0x80c0 | code >> 6 | (code & 0x3f) << 8, 2),
            _ => (code, 1),
        };
        out.put_first(bytes.to_le_bytes(), len);
        Ok(at + 6)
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
        // A byte that is no hex digit maps to a negative number, which puts the result out of range.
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

/// By the letter after a backslash, the byte that it stands for, or 0.
static ESCAPED: [u8; 256] = {
    let (mut bytes, letters, mut at) = ([0; 256], b"\"\\/ntrbf", 0);
    while at < letters.len() {
        bytes[letters[at] as usize] = b"\"\\/\n\t\r\x08\x0c"[at];
        at += 1;
    }
    bytes
};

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
