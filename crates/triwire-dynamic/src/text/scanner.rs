//! Cuts a text into its tokens.

use triwire::Error;
use triwire::internal::Result;
use triwire::internal::simd::{Baseline, Isa};

use super::literal::{Literal, is_identifier};

/// Whether a byte may be part of an identifier.
pub static IN_WORD: [bool; 256] = {
    let (mut all, mut at) = ([false; 256], 0);
    while at < all.len() {
        all[at] = at as u8 == b'_' || (at as u8).is_ascii_alphanumeric();
        at += 1;
    }
    all
};

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub fn comment_len(text: &[u8]) -> usize {
    memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())
}

/// It always stands at the start of a token, or at the end.
#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    text: &'a [u8],
    at: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
        let mut scanner = Self { text, at: 0 };
        scanner.advance(if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 });
        scanner
    }

    pub fn position(&self) -> u32 {
        self.at as u32
    }

    pub fn peek(&self) -> Option<u8> {
        self.text.get(self.at).copied()
    }

    pub fn at_string(&self) -> bool {
        matches!(self.peek(), Some(b'"' | b'\''))
    }

    pub fn at_message(&self) -> bool {
        matches!(self.peek(), Some(b'{' | b'<'))
    }

    fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    fn count(&self, accepts: impl Fn(u8) -> bool) -> usize {
        self.rest().iter().take_while(|&&byte| accepts(byte)).count()
    }

    /// Passes over `len` bytes, and the space and comments after them.
    #[inline(always)]
    fn advance(&mut self, len: usize) {
        let mut at = self.at + len;
        while let Some(&byte) = self.text.get(at) {
            at += match byte {
                b'#' => comment_len(&self.text[at..]),
                _ if is_space(byte) => 1,
                _ => break,
            };
        }
        self.at = at;
    }

    /// The text from `start` up to here.
    pub fn since(&self, start: u32) -> &'a [u8] {
        &self.text[start as usize..self.at]
    }

    /// Passes over `text` if it comes next, and a single value follows: a message if `is_message`.
    #[inline(always)]
    pub fn eat_before_value(&mut self, text: &[u8], is_message: bool) -> bool {
        let mut after = *self;
        let found = self.rest().starts_with(text) && {
            after.advance(text.len());
            if is_message { after.at_message() } else { after.peek() != Some(b'[') }
        };
        if found {
            *self = after;
        }
        found
    }

    #[inline(always)]
    pub fn eat(&mut self, mark: u8) -> bool {
        let found = self.peek() == Some(mark);
        if found {
            self.advance(1);
        }
        found
    }

    /// Passes over the opening bracket of a message, and returns the one that closes it.
    pub fn open(&mut self) -> Result<u8> {
        let brackets = [(b'{', b'}'), (b'<', b'>')].into_iter().find(|&(opening, _)| self.eat(opening));
        brackets.map(|(_, closing)| closing).ok_or_else(|| self.wrong_type("a message in `{ }`"))
    }

    /// Passes over `closing` if it comes next. Without one, tells whether the text ends.
    #[inline(always)]
    pub fn close(&mut self, closing: Option<u8>) -> Result<bool> {
        match (closing, self.peek()) {
            (None, next) => Ok(next.is_none()),
            (Some(closing), _) if self.eat(closing) => Ok(true),
            (Some(closing), None | Some(b'}' | b'>')) => {
                Err(self.unexpected(&format!("`{}`", char::from(closing))))
            }
            _ => Ok(false),
        }
    }

    /// After the `[` of a list or after an element: whether an element follows.
    pub fn next_element(&mut self, is_first: bool) -> Result<bool> {
        match self.eat(b']') {
            false if !is_first && !self.eat(b',') => Err(self.unexpected("`,` or `]`")),
            ended => Ok(!ended),
        }
    }

    /// Passes over the separator that may follow a field.
    #[inline(always)]
    pub fn end_field(&mut self) {
        if !self.eat(b';') {
            self.eat(b',');
        }
    }

    /// An identifier, or all that may belong to a number. It is empty if neither comes next.
    fn word(&mut self) -> &'a str {
        let rest = self.rest();
        let is_in_number = |&at: &usize| match rest[at] {
            b'+' | b'-' => matches!(rest[at - 1], b'e' | b'E'),
            byte => byte == b'.' || IN_WORD[usize::from(byte)],
        };
        let word = &rest[..match rest {
            [b'0'..=b'9' | b'.', ..] => (0..rest.len()).take_while(is_in_number).count(),
            _ => self.count(|byte| IN_WORD[usize::from(byte)]),
        }];
        self.advance(word.len());
        str::from_utf8(word).unwrap_or_default()
    }

    /// The usual integer: a short decimal one with space after it. It is passed over only if it is `wanted`.
    #[inline(always)]
    pub fn natural(&mut self, wanted: impl FnOnce(u64) -> bool) -> Option<u64> {
        let ahead = self.rest().first_chunk()?;
        let (value, len) = Baseline.parse_digits(ahead);
        let is_decimal = len == 1 || len > 1 && ahead[0] != b'0';
        (is_decimal && is_space(*ahead.get(len as usize)?) && wanted(value)).then(|| {
            self.advance(len as usize + 1);
            value
        })
    }

    pub fn literal(&mut self) -> Literal<'a> {
        Literal { negative: self.eat(b'-'), word: self.word() }
    }

    /// Replaces `name` with an identifier, a field's number, or an extension or a type's URL in its brackets.
    pub fn field_name(&mut self, name: &mut String) -> Result<()> {
        let start = *self;
        name.clear();
        if !self.eat(b'[') {
            name.push_str(self.word());
            let is_number = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit());
            return if is_number || is_identifier(name) { Ok(()) } else { Err(start.unexpected("a field")) };
        }
        name.push('[');
        // Space and comments may stand anywhere within.
        while name.len() == 1 || !self.eat(b']') {
            let is_escape =
                |digits: &[u8]| digits.len() >= 2 && digits[..2].iter().all(u8::is_ascii_hexdigit);
            match self.rest() {
                [b'%', digits @ ..] if is_escape(digits) => name.push('%'),
                &[byte, ..] if byte.is_ascii_alphanumeric() || b"_./-~!$&()*+,;=".contains(&byte) => {
                    name.push(byte.into())
                }
                _ => return Err(self.unexpected("the name of an extension or the URL of a type")),
            }
            self.advance(1);
        }
        name.push(']');
        Ok(())
    }

    /// Appends the bytes of one or more adjacent strings.
    pub fn string(&mut self, out: &mut Vec<u8>) -> Result<()> {
        if !self.at_string() {
            return Err(self.wrong_type("a string"));
        }
        while let Some(quote @ (b'"' | b'\'')) = self.peek() {
            let start = self.position();
            self.at += 1;
            loop {
                let len = self.count(|byte| !matches!(byte, b'\\' | b'\n' | 0) && byte != quote);
                out.extend_from_slice(&self.rest()[..len]);
                self.at += len;
                match self.peek() {
                    Some(b'\\') => self.escape(out)?,
                    Some(0) => return Err(Error::malformed(self.position(), "a NUL must be written as \\0")),
                    Some(b'\n') | None => {
                        return Err(Error::malformed(start, "the string does not end on its line"));
                    }
                    Some(_) => break,
                }
            }
            self.advance(1);
        }
        Ok(())
    }

    fn escape(&mut self, out: &mut Vec<u8>) -> Result<()> {
        let (start, letter) = (self.position(), self.rest().get(1).copied());
        let wrong = |cause: &str| Error::malformed(start, cause);
        self.at += 1 + usize::from(!matches!(letter, None | Some(b'0'..=b'7')));
        let byte = match letter {
            Some(b'a') => 0x07,
            Some(b'b') => 0x08,
            Some(b'f') => 0x0c,
            Some(b'n') => b'\n',
            Some(b'r') => b'\r',
            Some(b't') => b'\t',
            Some(b'v') => 0x0b,
            Some(itself @ (b'?' | b'\\' | b'\'' | b'"')) => itself,
            Some(b'0'..=b'7') => {
                let byte = self.digits(8, 1, 3).and_then(|value| value.try_into().ok());
                byte.ok_or_else(|| wrong("an octal escape is at most \\377"))?
            }
            Some(b'x' | b'X') => self.digits(16, 1, 2).ok_or_else(|| wrong("\\x needs a hex digit"))? as u8,
            Some(letter @ (b'u' | b'U')) => {
                let len = if letter == b'u' { 4 } else { 8 };
                let code =
                    self.digits(16, len, len).ok_or_else(|| wrong("\\u needs 4 hex digits, and \\U 8"))?;
                let character = char::from_u32(code).ok_or_else(|| {
                    wrong("the escape is a surrogate or above U+10FFFF, and so no character")
                })?;
                out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
                return Ok(());
            }
            _ => return Err(wrong("the backslash starts no escape")),
        };
        out.push(byte);
        Ok(())
    }

    /// The value of as many digits as there are, within these bounds.
    fn digits(&mut self, radix: u32, least: usize, most: usize) -> Option<u32> {
        let digits = self.rest().iter().take(most).map_while(|&digit| char::from(digit).to_digit(radix));
        let (len, value) = digits.fold((0, 0), |(len, value), digit| (len + 1, value * radix + digit));
        self.at += len;
        (len >= least).then_some(value)
    }

    /// The error for a value, or for something else, where a value of another type belongs.
    pub fn wrong_type(self, expected: &str) -> Error {
        if self.at_string() || self.at_message() || self.peek() == Some(b'[') || { self }.literal().is_valid()
        {
            let cause = format!("expected {expected}, found {}", self.describe());
            return Error::invalid(cause).at(self.position());
        }
        self.unexpected(expected)
    }

    pub fn unexpected(self, expected: &str) -> Error {
        Error::malformed(self.position(), format_args!("expected {expected}, found {}", self.describe()))
    }

    fn describe(self) -> String {
        let (literal, rest) = ({ self }.literal(), self.rest());
        let first = rest[..rest.len().min(4)].utf8_chunks().next();
        match first.map(|chunk| chunk.valid().chars().next()) {
            None => "the end of the text".into(),
            _ if self.at_string() => "a string".into(),
            _ if !literal.word.is_empty() => format!("`{literal}`"),
            Some(Some(character)) => format!("`{}`", character.escape_debug()),
            Some(None) => format!("the byte 0x{:02x}", rest[0]),
        }
    }
}
