//! The structure of JSON text: space, punctuation, keys and words.

use alloc::borrow::Cow;
use alloc::format;
use alloc::vec::Vec;

use super::{Text, decode_base64};
use crate::internal::mem::skipped::SkippedValues;
use crate::internal::mem::window::{Window, chunk};
use crate::internal::simd::{BLOCK, Baseline, Isa};
use crate::{Error, Excerpt, Limits, Result};

/// A position in JSON text.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    /// The text and any number of zeros. A zero is wrong everywhere, so every scan stops there.
    pub(super) buffer: &'a [u8],
    pub(super) at: u32,
    pub(super) len: usize,
    /// Whether this is flatc's dialect.
    pub(crate) relaxed: bool,
    /// Whether a number that a double would round is an error.
    pub(crate) exact: bool,
    /// Whether `NaN`, `Infinity` and `-Infinity` are numbers without quotes, as Python writes them.
    pub(crate) bare_names: bool,
    /// Whether all of the text is known to be UTF-8. If not, each string is checked as it is read.
    pub(super) is_utf8: bool,
}

/// The bytes that a number, a keyword or a bare name is made of.
pub(super) static IS_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'+' | b'-');
        byte += 1;
    }
    table
};

impl<'a> Reader<'a> {
    /// For the first `len` bytes of `buffer`. Any others must be zero, and make reading faster.
    #[inline(always)]
    pub fn new<I: Isa>(isa: I, buffer: &'a [u8], len: u32, relaxed: bool) -> Result<Self> {
        let text = &buffer[..len as usize];
        if !isa.is_utf8(Window::new(buffer, 0..len)) {
            return Err(Error::not_utf8(0, text));
        }
        Ok(Self { is_utf8: true, ..Self::unchecked(buffer, len, relaxed) })
    }

    /// As [`Reader::new`], for a caller that checks each string for UTF-8 itself.
    #[inline(always)]
    pub(crate) fn unchecked(buffer: &'a [u8], len: u32, relaxed: bool) -> Self {
        Self {
            buffer,
            at: if buffer.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 },
            len: len as usize,
            relaxed,
            exact: false,
            bare_names: false,
            is_utf8: false,
        }
    }

    /// For text that is in the `plain` style if `is_plain`. Only that style can be exact.
    #[inline(always)]
    pub fn plain(self, is_plain: bool, is_exact: bool) -> Self {
        Self { bare_names: is_plain, exact: is_plain && is_exact, ..self }
    }

    /// A reader like this one, for text that is made of parts of its own.
    pub fn over(self, text: &[u8]) -> Reader<'_> {
        Reader::unchecked(text, text.len() as u32, self.relaxed).plain(self.bare_names, self.exact)
    }

    /// The same reader, for another buffer that starts with its text.
    #[inline(always)]
    pub(crate) fn moved_to(self, buffer: &'a [u8]) -> Self {
        Self { buffer, ..self }
    }

    #[inline(always)]
    pub fn buffer(&self) -> &'a [u8] {
        self.buffer
    }

    #[inline(always)]
    pub fn position(&self) -> u32 {
        self.at
    }

    /// Goes back, or on, to a position that this reader gave.
    #[inline(always)]
    pub fn seek(&mut self, position: u32) {
        self.at = position;
    }

    #[inline(always)]
    pub(super) fn byte(&self, at: u32) -> u8 {
        self.buffer.get(at as usize).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub(crate) fn is_quote(&self, byte: u8) -> bool {
        byte == b'"' || byte == b'\'' && self.relaxed
    }

    /// Passes over space, and returns the next byte without taking it. At the end that is 0.
    #[inline(always)]
    pub fn peek(&mut self) -> u8 {
        let byte = self.byte(self.at);
        if byte > b' ' && byte != b'/' {
            return byte;
        }
        self.at = skip_space(self.buffer, self.at, self.relaxed);
        self.byte(self.at)
    }

    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.at += 1;
        }
        found
    }

    #[inline(always)]
    pub(super) fn block<I: Isa>(&self, isa: I, at: u32) -> I::Block {
        match chunk(self.buffer, at) {
            Some(block) => isa.load(block),
            None => isa.load_short(self.buffer.get(at as usize..).unwrap_or_default()),
        }
    }

    /// Takes `separator`, which is `{` at first and `,` later, and says whether a member follows.
    /// If none does, it has taken the `}`.
    #[inline(always)]
    pub fn next_member(&mut self, separator: u8) -> Result<bool> {
        self.next(separator, b'}')
    }

    /// As [`Reader::next_member`], with `[` and `]`.
    #[inline(always)]
    pub fn next_element(&mut self, separator: u8) -> Result<bool> {
        self.next(separator, b']')
    }

    #[inline(always)]
    fn next(&mut self, separator: u8, close: u8) -> Result<bool> {
        let byte = self.peek();
        if byte == separator {
            self.at += 1;
            if self.peek() != close {
                return Ok(true);
            }
            if separator == b',' && !self.relaxed {
                return Err(Error::malformed(self.at, "JSON allows no comma after the last item"));
            }
        } else if byte != close || separator != b',' {
            return Err(self.bad_separator(separator, close));
        }
        self.at += 1;
        Ok(false)
    }

    #[cold]
    #[inline(never)]
    fn bad_separator(self, separator: u8, close: u8) -> Error {
        match separator {
            b'{' => self.wrong_type("an object"),
            b'[' => self.wrong_type("an array"),
            _ => self.unexpected(&format!("`,` or `{}`", close as char)),
        }
    }

    /// A member's name, with the colon after it.
    #[inline(always)]
    pub fn key<I: Isa>(&mut self, isa: I, unescaped: &mut Vec<u8>) -> Result<Text> {
        let name = match self.peek() {
            byte if self.is_quote(byte) => self.string(isa, unescaped)?,
            byte if self.relaxed && IS_WORD[usize::from(byte)] => self.word(),
            _ => return Err(self.unexpected("a key in double quotes")),
        };
        if self.eat(b':') { Ok(name) } else { Err(self.unexpected("`:`")) }
    }

    #[inline(always)]
    pub fn eat_null(&mut self) -> bool {
        self.peek() == b'n' && self.eat_word(b"null")
    }

    #[inline(always)]
    pub fn bool(&mut self) -> Result<bool> {
        self.peek();
        match self.quick_bool() {
            Some(value) => Ok(value),
            None => self.unusual_bool(),
        }
    }

    #[cold]
    fn unusual_bool(&mut self) -> Result<bool> {
        let start = *self;
        if self.eat_word(b"true") || self.eat_word(b"false") {
            return Ok(start.byte(start.at) == b't');
        }
        let value = self.relaxed.then(|| match &*self.scalar_text("true or false").ok()? {
            b"true" => Some(true),
            b"false" => Some(false),
            number => super::parse_integer(number, true).filter(|n| (0..256).contains(n)).map(|n| n != 0),
        });
        value.flatten().ok_or_else(|| start.wrong_type("true or false"))
    }

    #[inline(always)]
    fn eat_word<const N: usize>(&mut self, word: &[u8; N]) -> bool {
        let found =
            chunk(self.buffer, self.at) == Some(word) && !IS_WORD[usize::from(self.byte(self.at + N as u32))];
        if found {
            self.at += N as u32;
        }
        found
    }

    /// Takes a number, a keyword or a bare name. It is empty if none comes next.
    pub fn word(&mut self) -> Text {
        let start = self.at;
        while IS_WORD[usize::from(self.byte(self.at))] {
            self.at += 1;
        }
        Text::Verbatim(start..self.at)
    }

    /// The text of a word, or of a string that stands in for one.
    pub fn scalar_text(&mut self, expected: &str) -> Result<Cow<'a, [u8]>> {
        let (first, start, mut unescaped) = (self.peek(), self.at, Vec::new());
        let text = match first {
            byte if self.is_quote(byte) => self.string(Baseline, &mut unescaped)?,
            byte if IS_WORD[usize::from(byte)] => self.word(),
            _ => return Err(self.wrong_type(expected)),
        };
        // The caller may only hash the text, so its UTF-8 is checked here.
        self.check_text_since(start)?;
        Ok(match text {
            Text::Verbatim(range) => Cow::Borrowed(Window::new(self.buffer, range).bytes()),
            Text::Unescaped(_) => Cow::Owned(unescaped),
        })
    }

    /// The content of a string, which is checked to be UTF-8.
    pub(crate) fn owned_string(&mut self) -> Result<Vec<u8>> {
        let (start, mut unescaped) = (self.at, Vec::new());
        let text = self.string(Baseline, &mut unescaped)?;
        self.check_text_since(start)?;
        Ok(text.window(self.buffer, &unescaped).bytes().to_vec())
    }

    /// Reads a string of Base64, and appends the bytes that it stands for.
    pub fn base64(&mut self, bytes: &mut Vec<u8>) -> Result<()> {
        let (at, mut unescaped) = (self.at, Vec::new());
        let text = self.string(Baseline, &mut unescaped)?;
        decode_base64(text.window(self.buffer, &unescaped).bytes(), bytes).map_err(|error| error.at(at))
    }

    /// Fails unless what it has taken from `start` on is UTF-8.
    pub(crate) fn check_text_since(&self, start: u32) -> Result<()> {
        let text = Window::new(self.buffer, start..self.at);
        if self.is_utf8 || text.is_utf8(Baseline) {
            Ok(())
        } else {
            Err(Error::not_utf8(start, text.bytes()))
        }
    }

    /// Passes over one value of any type, in which objects and arrays may nest `levels` deep.
    pub fn skip_value(&mut self, levels: u32, limits: &Limits) -> Result<()> {
        self.skip_noting(levels, limits, None)
    }

    /// As [`Reader::skip_value`], for a value that is read afterwards. Returns false if the value was skipped before.
    pub(super) fn skip_for_now(
        &mut self,
        levels: u32,
        limits: &Limits,
        skipped: &mut SkippedValues,
    ) -> Result<bool> {
        self.peek();
        let Some(end) = skipped.of(self.at) else {
            return self.skip_noting(levels, limits, Some(skipped)).map(|()| true);
        };
        self.at = end;
        Ok(false)
    }

    fn skip_noting(
        &mut self,
        levels: u32,
        limits: &Limits,
        mut skipped: Option<&mut SkippedValues>,
    ) -> Result<()> {
        match self.peek() {
            b'{' | b'[' if levels == 0 => Err(limits.too_deep().at(self.at)),
            open @ (b'{' | b'[') => {
                let mut separator = open;
                while self.next(separator, open + 2)? {
                    if open == b'{' {
                        self.key(Baseline, &mut Vec::new())?;
                    }
                    self.peek();
                    let start = self.at;
                    self.skip_noting(levels - 1, limits, skipped.as_deref_mut())?;
                    if let (b'{', Some(skipped)) = (open, &mut skipped) {
                        skipped.note(start, self.at);
                    }
                    separator = b',';
                }
                Ok(())
            }
            byte if self.is_quote(byte) => self.string(Baseline, &mut Vec::new()).map(drop),
            _ if self.starts_value() => {
                self.word();
                Ok(())
            }
            _ => Err(self.unexpected("a value")),
        }
    }

    /// Checks that nothing but space is left.
    #[inline(always)]
    pub fn end(&mut self) -> Result<()> {
        if (self.at as usize) < self.len {
            self.peek();
        }
        if self.at as usize >= self.len {
            Ok(())
        } else {
            Err(self.unexpected("the end of the text after one message"))
        }
    }

    fn next_word(mut self) -> &'a [u8] {
        self.word().window(self.buffer, &[]).bytes()
    }

    fn starts_value(self) -> bool {
        match self.next_word() {
            b"" => matches!(self.byte(self.at), b'{' | b'[') || self.is_quote(self.byte(self.at)),
            b"true" | b"false" | b"null" => true,
            b"NaN" | b"Infinity" | b"-Infinity" if self.bare_names => true,
            word => self.relaxed || super::literal::is_json_number(word),
        }
    }

    /// The error for a value, or for something else, where a value of another type belongs.
    #[cold]
    #[inline(never)]
    pub fn wrong_type(self, expected: &str) -> Error {
        if !self.starts_value() {
            return self.unexpected(expected);
        }
        Error::invalid(format_args!("expected {expected}, found {}", self.describe())).at(self.at)
    }

    #[cold]
    #[inline(never)]
    pub fn unexpected(self, expected: &str) -> Error {
        Error::malformed(
            self.at.min(self.len as u32),
            format_args!("expected {expected}, found {}", self.describe()),
        )
    }

    fn describe(mut self) -> Cow<'static, str> {
        let rest = self.buffer.get(self.at as usize..self.len).unwrap_or_default();
        match (rest, self.next_word()) {
            ([], _) => "the end of the text: it may be truncated".into(),
            ([b'{', ..], _) => "an object".into(),
            ([b'[', ..], _) => "an array".into(),
            ([b'/', b'*', ..], _) if self.relaxed => "a comment that does not end".into(),
            ([b'/', b'/' | b'*', ..], _) => "a comment, which only the flatc style allows".into(),
            ([b'#', ..], _) => "`#`, which starts no comment in JSON".into(),
            ([byte, ..], _) if self.is_quote(*byte) => match self.scalar_text("") {
                Ok(text) => format!("the string \"{}\"", Excerpt(&text)).into(),
                Err(_) => "a string".into(),
            },
            ([_, tail @ ..], []) => {
                let len = 1 + tail.iter().take_while(|&&byte| byte & 0xc0 == 0x80).count();
                format!("`{}`", Excerpt(&rest[..len])).into()
            }
            (_, word) => format!("`{}`", Excerpt(word)).into(),
        }
    }
}

/// A mask of the blanks and line feeds in a block.
#[inline(always)]
pub(super) fn blanks<I: Isa>(isa: I, ahead: &[u8; BLOCK]) -> u32 {
    let block = isa.load(ahead);
    isa.equal(block, isa.load(&[b' '; BLOCK])) | isa.equal(block, isa.load(&[b'\n'; BLOCK]))
}

#[inline(never)]
fn skip_space(buffer: &[u8], mut at: u32, comments: bool) -> u32 {
    if let Some(ahead) = chunk(buffer, at) {
        at += blanks(Baseline, ahead).trailing_ones();
    }
    loop {
        at += match buffer.get(at as usize..).unwrap_or_default() {
            // Indentation goes eight bytes at a time.
            [b' ' | b'\t' | b'\n' | b'\r', rest @ ..] => {
                let next = rest.first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes));
                1 + (next ^ 0x2020_2020_2020_2020).trailing_zeros() / 8
            }
            [b'/', b'/', rest @ ..] if comments => {
                2 + rest.iter().take_while(|byte| !matches!(byte, b'\n' | b'\r' | 0)).count() as u32
            }
            [b'/', b'*', rest @ ..] if comments => match rest.windows(2).position(|pair| pair == b"*/") {
                Some(len) => 4 + len as u32,
                None => return at,
            },
            _ => return at,
        };
    }
}
