//! Splits text into tokens, one at a time.

use crate::diagnostic::{Diagnostic, Result};
use crate::source::{SourceId, Span};

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Word,
    Integer(u64),
    /// Also a decimal integer that needs more than 64 bits.
    Float(f64),
    /// A string, with its escapes undone.
    Text(Vec<u8>),
    Symbol,
    End,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    /// As written. Empty for a string, which need not be UTF-8.
    pub text: &'a str,
    pub span: Span,
    pub starts_line: bool,
    /// The comment directly above, with its marks.
    comment: &'a [u8],
}

impl Token<'_> {
    /// The comment directly above, without its marks.
    pub fn docs(&self) -> String {
        let comment = String::from_utf8_lossy(self.comment).replace("\r\n", "\n");
        let block = comment.strip_prefix("/*").and_then(|rest| rest.strip_suffix("*/"));
        let (body, mark) = block.map_or((&*comment, '/'), |body| (body.trim_end_matches('*'), '*'));
        let lines = body.split(['\n', '\r']).map(|line| {
            let line = line.trim().trim_start_matches(mark);
            line.strip_prefix(' ').unwrap_or(line)
        });
        lines.collect::<Vec<_>>().join("\n").trim_matches('\n').to_owned()
    }
}

#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    source: SourceId,
    text: &'a [u8],
    at: usize,
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

impl<'a> Lexer<'a> {
    pub fn new(source: SourceId, text: &'a [u8]) -> Self {
        Self { source, text, at: 0 }
    }

    pub fn token(&mut self) -> Result<Token<'a>> {
        let after_last = self.at;
        let comment = self.skip_to_token()?;
        let start = self.at;
        let kind = match self.text[start..] {
            [] => Kind::End,
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => self.number()?,
            [quote @ (b'"' | b'\''), ..] => Kind::Text(self.string(quote)?),
            [byte, ..] if is_word(byte) => {
                self.skip_while(is_word);
                Kind::Word
            }
            [byte, ..] if byte.is_ascii_punctuation() => {
                self.at += 1;
                Kind::Symbol
            }
            _ => return Err(self.stray_character()),
        };
        let text = if matches!(kind, Kind::Text(_)) { "" } else { self.since(start) };
        let starts_line = self.text[after_last..start].iter().copied().any(is_line_end);
        Ok(Token { kind, text, span: Span::new(self.source, start..self.at), starts_line, comment })
    }

    /// Returns the last comment, unless a blank line follows it or it trails the token before.
    fn skip_to_token(&mut self) -> Result<&'a [u8]> {
        let mut trailing = self.at > 0;
        let mut comment = 0..0;
        loop {
            let line_ends = self.skip_space();
            trailing &= line_ends == 0;
            if line_ends > 1 {
                comment = 0..0;
            }
            let start = self.at;
            if self.eat(b"//") {
                self.skip_while(|byte| !is_line_end(byte));
                let goes_on = self.text[comment.clone()].starts_with(b"//");
                comment = if goes_on { comment.start } else { start }..self.at;
            } else if self.eat(b"/*") {
                self.skip_block_comment(start)?;
                comment = start..self.at;
            } else {
                return Ok(&self.text[comment]);
            }
            if trailing {
                comment = 0..0;
            }
        }
    }

    /// Returns how many lines ended.
    fn skip_space(&mut self) -> usize {
        let mut line_ends = 0;
        loop {
            self.skip_while(|byte| matches!(byte, b' ' | b'\t' | 0x0b | 0x0c));
            if !(self.eat(b"\r\n") || self.eat(b"\n") || self.eat(b"\r")) {
                return line_ends;
            }
            line_ends += 1;
        }
    }

    fn skip_block_comment(&mut self, start: usize) -> Result<()> {
        let opening = Span::new(self.source, start..start + 2);
        while !self.eat(b"*/") {
            if self.eat(b"/*") {
                let error = self.error(self.at - 2, "block comments cannot be nested");
                return Err(error.related(opening, "this comment is still open"));
            }
            if self.at == self.text.len() {
                return Err(Diagnostic::new(opening, "this comment is never closed"));
            }
            self.at += 1;
        }
        Ok(())
    }

    fn number(&mut self) -> Result<Kind> {
        let start = self.at;
        let is_hex = self.eat(b"0x") || self.eat(b"0X");
        // Whatever touches the number is taken with it, so that `1.0f` is one mistake.
        loop {
            self.skip_while(|byte| is_word(byte) || byte == b'.');
            let in_exponent = !is_hex && matches!(self.text[self.at - 1], b'e' | b'E');
            if !(in_exponent && (self.eat(b"+") || self.eat(b"-"))) {
                break;
            }
        }
        let text = self.since(start);
        let is_octal = matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]);
        let kind = if is_hex {
            u64::from_str_radix(&text[2..], 16).map(Kind::Integer).ok()
        } else if is_octal {
            u64::from_str_radix(text, 8).map(Kind::Integer).ok()
        } else {
            text.parse().map(Kind::Integer).or_else(|_| text.parse().map(Kind::Float)).ok()
        };
        kind.ok_or_else(|| {
            let error = self.error(start, "this is not a valid number");
            if is_octal { error.help("a leading zero makes a number octal") } else { error }
        })
    }

    fn string(&mut self, quote: u8) -> Result<Vec<u8>> {
        let start = self.at;
        let mut bytes = Vec::new();
        self.at += 1;
        while !self.eat(&[quote]) {
            match self.text.get(self.at) {
                None | Some(b'\n' | b'\r') => return Err(self.error(start, "this string is never closed")),
                Some(0) => return Err(self.stray_character()),
                Some(b'\\') => {
                    let backslash = self.at;
                    let escaped = self.escape(&mut bytes);
                    escaped.ok_or_else(|| self.error(backslash, "this is not a valid escape"))?;
                }
                Some(&byte) => {
                    bytes.push(byte);
                    self.at += 1;
                }
            }
        }
        Ok(bytes)
    }

    fn escape(&mut self, bytes: &mut Vec<u8>) -> Option<()> {
        self.at += 1;
        if let Some(octal) = self.digits(8, 1, 3) {
            bytes.push(octal as u8);
            return Some(());
        }
        let letter = *self.text.get(self.at)?;
        self.at += 1;
        match letter {
            b'x' | b'X' => bytes.push(self.digits(16, 1, 2)? as u8),
            b'u' | b'U' => {
                let point = self.code_point(if letter == b'u' { 4 } else { 8 })?;
                match (char::from_u32(point), point) {
                    (Some(character), _) => bytes.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
                    // protoc encodes a lone surrogate like a character, and keeps the escape of a number
                    // beyond Unicode as text.
                    (None, ..0x1_0000) => {
                        bytes.extend([0xed, 0x80 | (point >> 6) as u8 & 0x3f, 0x80 | point as u8 & 0x3f])
                    }
                    (None, ..0x20_0000) => bytes.extend(format!("\\U{point:08x}").bytes()),
                    (None, _) => return None,
                }
            }
            b'\\' | b'\'' | b'"' | b'?' => bytes.push(letter),
            // These stand for the control characters 7 to 13, in this order.
            _ => bytes.push(7 + b"abtnvfr".iter().position(|&known| known == letter)? as u8),
        }
        Some(())
    }

    fn code_point(&mut self, length: usize) -> Option<u32> {
        let (first, mut ahead) = (self.digits(16, length, length)?, *self);
        if (0xd800..0xdc00).contains(&first)
            && ahead.eat(b"\\u")
            && let Some(second @ 0xdc00..0xe000) = ahead.digits(16, 4, 4)
        {
            *self = ahead;
            return Some(0x1_0000 + ((first - 0xd800) << 10 | (second - 0xdc00)));
        }
        Some(first)
    }

    fn digits(&mut self, radix: u32, least: usize, most: usize) -> Option<u32> {
        let digits =
            self.text[self.at..].iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
        let (count, value) = digits.fold((0, 0), |(count, value), digit| (count + 1, value * radix + digit));
        self.at += count;
        (count >= least).then_some(value)
    }

    fn stray_character(&self) -> Diagnostic {
        let rest = &self.text[self.at..];
        let what = match rest.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next()) {
            Some(character) => format!("character U+{:04X}", u32::from(character)),
            None => format!("byte 0x{:02X}", rest[0]),
        };
        Diagnostic::new(Span::new(self.source, self.at..self.at + 1), format!("unexpected {what}"))
    }

    fn eat(&mut self, prefix: &[u8]) -> bool {
        let found = self.text[self.at..].starts_with(prefix);
        self.at += if found { prefix.len() } else { 0 };
        found
    }

    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) {
        self.at += self.text[self.at..].iter().take_while(|&&byte| wanted(byte)).count();
    }

    /// The text from `start` on, which the caller has seen to be ASCII.
    fn since(&self, start: usize) -> &'a str {
        str::from_utf8(&self.text[start..self.at]).unwrap_or_default()
    }

    fn error(&self, start: usize, message: &str) -> Diagnostic {
        Diagnostic::new(Span::new(self.source, start..self.at), message)
    }
}
