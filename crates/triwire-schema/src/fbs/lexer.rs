//! Splits text into tokens, each with the doc comment above it.

use crate::diagnostic::{Diagnostic, Result};
use crate::model::{SourceId, Span};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    /// Any token that starts like a number, including `-inf`. It is checked only when its type is known.
    Number,
    Text,
    Mark(u8),
    #[default]
    End,
}

#[derive(Default)]
pub(super) struct Token {
    pub kind: Kind,
    /// As written; for a string, its contents with the escapes applied.
    pub text: String,
    /// Each line of its doc comment, from after the `///`.
    pub docs: Vec<String>,
    pub span: Span,
}

pub(super) struct Lexer<'a> {
    source: SourceId,
    text: &'a [u8],
    at: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(source: SourceId, text: &'a [u8]) -> Self {
        Self { source, text, at: 0 }
    }

    pub fn token(&mut self) -> Result<Token> {
        let docs = self.comments()?;
        let start = self.at;
        let kind = match *self.rest() {
            [] => Kind::End,
            [quote @ (b'"' | b'\''), ..] => {
                let text = self.string(quote)?;
                return Ok(Token { kind: Kind::Text, text, docs, span: self.since(start) });
            }
            [b'0'..=b'9' | b'+' | b'-', ..] | [b'.', b'0'..=b'9', ..] => self.number(),
            [first, ..] if is_word(first) => {
                self.take_while(is_word);
                Kind::Word
            }
            [mark, ..] if b"{}()[],:;=.".contains(&mark) => {
                self.at += 1;
                Kind::Mark(mark)
            }
            [other, ..] => return Err(self.stray(other)),
        };
        let text = String::from_utf8_lossy(&self.text[start..self.at]).into_owned();
        Ok(Token { kind, text, docs, span: self.since(start) })
    }

    /// The text after the last token.
    pub fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    fn since(&self, start: usize) -> Span {
        Span::new(self.source, start..self.at)
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = self.rest();
        let length = rest.iter().take_while(|&&byte| wanted(byte)).count();
        self.at += length;
        &rest[..length]
    }

    fn stray(&self, byte: u8) -> Diagnostic {
        let character = self.rest().utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
        let message = match character {
            Some(character) => format!("unexpected character `{}`", character.escape_debug()),
            None => format!("unexpected byte 0x{byte:02x}"),
        };
        Diagnostic::new(Span::new(self.source, self.at..self.at + 1), message)
    }

    /// Skips white space and comments, and returns the text of the `///` lines among them.
    fn comments(&mut self) -> Result<Vec<String>> {
        let mut lines = Vec::new();
        let mut on_new_line = self.at == 0;
        loop {
            on_new_line |= self.take_while(|byte| b" \t\r\n".contains(&byte)).iter().any(is_line_end);
            let start = self.at;
            match self.rest() {
                [b'/', b'/', ..] => {
                    let comment = self.take_while(|byte| !is_line_end(&byte));
                    let Some(line) = comment.strip_prefix(b"///") else { continue };
                    if !on_new_line {
                        let message = "a doc comment must be on a line of its own";
                        let help = "move it above what it describes, or start it with `//`";
                        return Err(Diagnostic::new(self.since(start), message).help(help));
                    }
                    lines.push(String::from_utf8_lossy(line).into());
                }
                [b'/', b'*', body @ ..] => {
                    self.at += 2;
                    let end = body.windows(2).position(|pair| pair == b"*/");
                    let unclosed = || Diagnostic::new(self.since(start), "this comment has no closing `*/`");
                    self.at += end.ok_or_else(unclosed)? + 2;
                }
                _ => return Ok(lines),
            }
        }
    }

    fn number(&mut self) -> Kind {
        loop {
            self.at += 1;
            self.take_while(|byte| is_word(byte) || byte == b'.');
            let signed_exponent =
                matches!(self.text[self.at - 1..], [b'e' | b'E' | b'p' | b'P', b'+' | b'-', ..]);
            if !signed_exponent {
                return Kind::Number;
            }
        }
    }

    fn string(&mut self, quote: u8) -> Result<String> {
        let start = self.at;
        self.at += 1;
        let mut bytes = Vec::new();
        loop {
            bytes.extend(self.take_while(|byte| byte >= b' ' && byte != quote && byte != b'\\'));
            match *self.rest() {
                [b'\\', ..] => self.escape(&mut bytes)?,
                [byte, ..] if byte == quote => break,
                [byte, ..] if !is_line_end(&byte) => {
                    return Err(self.stray(byte).help("write it as an escape"));
                }
                _ => return Err(Diagnostic::new(self.since(start), "this string has no closing quote")),
            }
        }
        self.at += 1;
        String::from_utf8(bytes).map_err(|_| Diagnostic::new(self.since(start), "this string is not UTF-8"))
    }

    fn escape(&mut self, bytes: &mut Vec<u8>) -> Result<()> {
        let start = self.at;
        let letter = self.rest().get(1).copied();
        self.at = self.text.len().min(start + 2);
        match letter {
            Some(b'n') => bytes.push(b'\n'),
            Some(b't') => bytes.push(b'\t'),
            Some(b'r') => bytes.push(b'\r'),
            Some(b'b') => bytes.push(0x08),
            Some(b'f') => bytes.push(0x0c),
            Some(itself @ (b'"' | b'\'' | b'\\' | b'/')) => bytes.push(itself),
            Some(b'x') => bytes.push(self.hex(2)? as u8),
            Some(b'u') => bytes.extend(self.unicode(start)?.encode_utf8(&mut [0; 4]).bytes()),
            _ => return Err(Diagnostic::new(self.since(start), "unknown escape")),
        }
        Ok(())
    }

    fn unicode(&mut self, start: usize) -> Result<char> {
        let first = self.hex(4)?;
        let mut second = None;
        if (0xd800..0xdc00).contains(&first) && self.rest().starts_with(b"\\u") {
            self.at += 2;
            second = Some(self.hex(4)?);
        }
        let character = char::decode_utf16([first].into_iter().chain(second)).next().and_then(|it| it.ok());
        character.ok_or_else(|| Diagnostic::new(self.since(start), "this surrogate lacks its other half"))
    }

    /// The digits of a `\x` or a `\u`.
    fn hex(&mut self, digits: usize) -> Result<u16> {
        let push = |value: u16, &digit| Some(value << 4 | char::from(digit).to_digit(16)? as u16);
        let value = self.rest().get(..digits).and_then(|digits| digits.iter().try_fold(0, push));
        let short =
            || Diagnostic::new(self.since(self.at - 2), format!("this escape needs {digits} hex digits"));
        let value = value.ok_or_else(short)?;
        self.at += digits;
        Ok(value)
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}
