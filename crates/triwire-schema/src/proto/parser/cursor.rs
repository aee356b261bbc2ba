//! The steps that every rule of the grammar is made of.

use std::mem;
use std::ops::RangeInclusive;

use super::Parser;
use crate::diagnostic::{Diagnostic, Result};
use crate::input::HOW_TO_NEST_DEEPER;
use crate::model::{Item, Span};
use crate::proto::lexer::{Kind, Token};
use crate::proto::tree::{Name, Number};

impl<'a> Parser<'a> {
    pub(super) fn advance(&mut self) -> Result<Token<'a>> {
        self.last = self.token.span;
        Ok(mem::replace(&mut self.token, self.lexer.token()?))
    }

    /// The text of the token after the current one.
    pub(super) fn peek(&self) -> Result<&'a str> {
        let mut ahead = self.lexer;
        Ok(ahead.token()?.text)
    }

    pub(super) fn at(&self, text: &str) -> bool {
        self.token.text == text
    }

    pub(super) fn eat(&mut self, text: &str) -> Result<bool> {
        let found = self.at(text);
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    pub(super) fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text)? {
            Ok(())
        } else if text == ";" && self.token.starts_line {
            // The mistake is at the end of the line before, not in the statement that follows.
            Err(Diagnostic::new(Span { start: self.last.end, ..self.last }, "missing `;`"))
        } else {
            Err(self.expected(&format!("`{text}`")))
        }
    }

    pub(super) fn expected(&self, what: &str) -> Diagnostic {
        let found = match self.token.kind {
            Kind::End => "the end of the file".to_owned(),
            Kind::Text(_) => "a string".to_owned(),
            _ => format!("`{}`", self.token.text),
        };
        let error = self.error(format!("expected {what}, found {found}"));
        if self.at("#") { error.help("a comment starts with `//`") } else { error }
    }

    /// An error at the current token.
    pub(super) fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.token.span, message)
    }

    pub(super) fn word(&mut self, what: &str) -> Result<&'a str> {
        if self.token.kind != Kind::Word {
            return Err(self.expected(what));
        }
        Ok(self.advance()?.text)
    }

    /// The name of a declaration.
    pub(super) fn item(&mut self, what: &str, docs: String) -> Result<Item> {
        let name = self.word(what)?.to_owned();
        Ok(Item { name, docs, span: self.last, ..Item::default() })
    }

    /// Words joined by dots.
    pub(super) fn dotted(&mut self, what: &str) -> Result<Name> {
        let start = self.token.span;
        let mut text = self.word(what)?.to_owned();
        while self.eat(".")? {
            text.push('.');
            text.push_str(self.word("a name")?);
        }
        Ok(Name { text, span: start.to(self.last) })
    }

    /// A dotted name, which a leading dot makes absolute.
    pub(super) fn reference(&mut self, what: &str) -> Result<Name> {
        let start = self.token.span;
        let root = if self.eat(".")? { "." } else { "" };
        let name = self.dotted(what)?;
        Ok(Name { text: format!("{root}{}", name.text), span: start.to(name.span) })
    }

    pub(super) fn number(&mut self, what: &str, valid: RangeInclusive<i64>) -> Result<Number> {
        let start = self.token.span;
        let sign = if self.eat("-")? { -1 } else { 1 };
        let Kind::Integer(magnitude) = self.token.kind else { return Err(self.expected(what)) };
        let span = start.to(self.advance()?.span);
        match i64::try_from(sign * i128::from(magnitude)) {
            Ok(value) if valid.contains(&value) => Ok(Number { value, span }),
            _ => Err(Diagnostic::new(
                span,
                format!("{what} must be from {} to {}", valid.start(), valid.end()),
            )),
        }
    }

    pub(super) fn at_string(&self) -> bool {
        matches!(self.token.kind, Kind::Text(_))
    }

    /// Adjacent strings, joined.
    pub(super) fn bytes(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while let Kind::Text(part) = &self.token.kind {
            bytes.extend(part);
            self.advance()?;
        }
        Ok(bytes)
    }

    pub(super) fn string(&mut self, what: &str) -> Result<Name> {
        if !self.at_string() {
            return Err(self.expected(&format!("{what} in quotes")));
        }
        let start = self.token.span;
        let text = String::from_utf8(self.bytes()?);
        let span = start.to(self.last);
        Ok(Name { text: text.map_err(|_| Diagnostic::new(span, format!("{what} must be UTF-8")))?, span })
    }

    /// One or more of something, with commas between.
    pub(super) fn list<T>(&mut self, mut element: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut list = vec![element(self)?];
        while self.eat(",")? {
            list.push(element(self)?);
        }
        Ok(list)
    }

    /// Statements between braces.
    pub(super) fn block(&mut self, statement: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.between("{", "}", statement)
    }

    pub(super) fn between(
        &mut self,
        open: &str,
        close: &str,
        mut statement: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.expect(open)?;
        let opening = self.last;
        while !self.eat(close)? {
            if self.token.kind == Kind::End {
                return Err(Diagnostic::new(opening, format!("this `{open}` is never closed")));
            }
            statement(self)?;
        }
        Ok(())
    }

    /// Guards a rule that recurses, at `depth` levels from the outside.
    pub(super) fn check_depth(&self, depth: usize, limit: usize, what: &str) -> Result<()> {
        if depth > limit {
            return Err(self
                .error(format!("{what} nest deeper than the limit of {limit}"))
                .help(HOW_TO_NEST_DEEPER));
        }
        Ok(())
    }
}
