//! Turns tokens into an [`ast::File`]. Nothing in the grammar nests, so nothing here recurses.

use super::ast::{self, Declaration, Name, Value, ValueKind};
use super::lexer::{Kind, Lexer, Token};
use super::{Origin, attributes, numbers};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{Annotation, Count, Item, Literal, NamePart, SourceId, Span, Spelling};

const KEYWORDS: &str = "table struct enum union namespace root_type attribute rpc_service \
                        file_identifier file_extension include native_include";

/// Each definition holds a copy of its namespace, and each lookup walks through its parts.
const MAX_NAMESPACE_BYTES: usize = 1024;
const MAX_NAMESPACE_PARTS: usize = 64;

pub(super) fn parse(source: SourceId, text: &[u8], origin: Origin) -> Result<ast::File> {
    let mut lexer = Lexer::new(source, text);
    let token = lexer.token()?;
    if token.kind == Kind::End {
        return Err(Diagnostic::new(token.span, "the file declares nothing"));
    }
    let mut parser = Parser { lexer, origin, previous: token.span, token, file: ast::File::default() };
    parser.includes()?;
    while parser.token.kind != Kind::End {
        parser.declaration()?;
    }
    Ok(parser.file)
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    origin: Origin,
    token: Token,
    /// The token before `token`.
    previous: Span,
    file: ast::File,
}

/// The grammar.
impl Parser<'_> {
    fn includes(&mut self) -> Result<()> {
        while self.at_word("include") || self.at_word("native_include") {
            let keyword = self.advance()?;
            let path = self.string("a path in quotes")?;
            self.expect(b';')?;
            match keyword.text.as_str() {
                "include" => self.file.includes.push(path),
                _ => self.keep_as_option(keyword, path),
            }
        }
        Ok(())
    }

    fn declaration(&mut self) -> Result<()> {
        if self.at(b'{') {
            return self.skip_data();
        }
        let keyword = self.take(Kind::Word, "a declaration")?;
        let declaration = match keyword.text.as_str() {
            "table" => Declaration::Message(self.message(keyword.docs, false)?),
            "struct" => Declaration::Message(self.message(keyword.docs, true)?),
            "enum" => Declaration::Enum(self.enumeration(keyword.docs, false)?),
            "union" => Declaration::Union(self.enumeration(keyword.docs, true)?),
            "rpc_service" => Declaration::Service(self.service(keyword.docs)?),
            _ => return self.statement(keyword),
        };
        self.file.declarations.push(declaration);
        Ok(())
    }

    /// A declaration that ends in `;`.
    fn statement(&mut self, keyword: Token) -> Result<()> {
        match keyword.text.as_str() {
            "namespace" => {
                let namespace = self.namespace()?;
                self.file.declarations.push(Declaration::Namespace(namespace));
            }
            "root_type" => {
                let name = self.dotted_name("the name of a table")?;
                self.file.declarations.push(Declaration::RootType(name));
            }
            "attribute" => {
                let name = self.attribute_name()?;
                self.file.declarations.push(Declaration::Attribute(name.text.clone()));
                self.keep_as_option(keyword, name);
            }
            "file_identifier" => self.file.identifier = Some(self.file_identifier()?),
            "file_extension" => self.file.extension = Some(self.string("an extension in quotes")?.text),
            word @ ("include" | "native_include") => {
                return Err(Diagnostic::new(
                    keyword.span,
                    format!("`{word}` must come before all declarations"),
                ));
            }
            word => {
                let error = Diagnostic::new(keyword.span, format!("expected a declaration, found `{word}`"));
                return Err(error.suggest(word, KEYWORDS.split(' ')));
            }
        }
        self.expect(b';')
    }

    fn keep_as_option(&mut self, keyword: Token, value: Name) {
        let span = keyword.span.to(value.span);
        self.file.options.push(annotation(keyword.text, Some(Literal::Text(value.text.into())), span));
    }

    fn namespace(&mut self) -> Result<String> {
        if self.at(b';') {
            return Ok(String::new());
        }
        let Name { text, span } = self.dotted_name("a namespace")?;
        if text.len() > MAX_NAMESPACE_BYTES || text.split('.').count() > MAX_NAMESPACE_PARTS {
            let limit = format!("{MAX_NAMESPACE_PARTS} parts or {MAX_NAMESPACE_BYTES} bytes");
            return Err(Diagnostic::new(span, format!("this namespace is over the limit of {limit}")));
        }
        Ok(text)
    }

    fn file_identifier(&mut self) -> Result<[u8; 4]> {
        let Name { text, span } = self.string("four characters in quotes")?;
        let message = || format!("a file identifier has exactly 4 bytes, and this has {}", text.len());
        text.as_bytes().try_into().map_err(|_| Diagnostic::new(span, message()))
    }

    /// flatc lets a schema end in a JSON object, which is data and no part of the schema.
    fn skip_data(&mut self) -> Result<()> {
        let open = self.advance()?.span;
        if !self.file.declarations.iter().any(|it| matches!(it, Declaration::RootType(_))) {
            return Err(Diagnostic::new(open, "a JSON object after the schema needs a `root_type`"));
        }
        let mut depth = 1;
        while depth > 0 {
            let token = self.advance()?;
            self.file.data = Some(open.to(token.span));
            match token.kind {
                Kind::Mark(b'{') => depth += 1,
                Kind::Mark(b'}') => depth -= 1,
                Kind::End => return Err(Diagnostic::new(open, "this JSON object has no closing `}`")),
                _ => {}
            }
        }
        self.take(Kind::End, "the end of the file after the JSON object").map(drop)
    }

    fn message(&mut self, docs: Vec<String>, is_struct: bool) -> Result<ast::Message> {
        let name = self.name("a name")?;
        let item = self.item(name, docs)?;
        Ok(ast::Message { item, is_struct, fields: self.block(Self::field)? })
    }

    fn field(&mut self, docs: Vec<String>) -> Result<ast::Field> {
        let name = self.name("a field or `}`")?;
        self.expect(b':')?;
        let (ty, count) = self.field_type()?;
        let default = self.after(b'=', Self::value)?;
        let item = self.item(name, docs)?;
        self.expect(b';')?;
        Ok(ast::Field { item, ty, count, default })
    }

    fn field_type(&mut self) -> Result<(Name, Count)> {
        if !self.eat(b'[')? {
            return Ok((self.type_name()?, Count::One));
        }
        if self.at(b'[') {
            let error = Diagnostic::new(self.token.span, "vectors and arrays cannot nest");
            return Err(error.help("wrap the inner one in a table or a struct"));
        }
        let element = self.type_name()?;
        let count = match self.after(b':', Self::integer)? {
            None => Count::Many,
            Some((length @ 1..=0xffff, _)) => Count::Exactly(length as u16),
            Some((_, span)) => return Err(Diagnostic::new(span, "an array has from 1 to 65535 elements")),
        };
        self.expect(b']')?;
        Ok((element, count))
    }

    fn value(&mut self) -> Result<Value> {
        let start = self.token.span;
        let mut functions = Vec::new();
        while let Some(function) = self.function_call()? {
            functions.push(function);
            self.advance()?;
            self.expect(b'(')?;
        }
        let kind = match self.token.kind {
            Kind::Word | Kind::Number => ValueKind::Bare(self.advance()?.text),
            Kind::Text => ValueKind::Quoted(self.advance()?.text),
            Kind::Mark(b'[') => {
                self.advance()?;
                self.take(Kind::Mark(b']'), "`]`, as only an empty vector can be a default")?;
                ValueKind::EmptyVector
            }
            _ => return Err(self.unexpected("a default value")),
        };
        functions.iter().try_for_each(|_| self.expect(b')'))?;
        Ok(Value { kind, functions, span: start.to(self.previous) })
    }

    /// With a space before it, the `(` opens the field's attributes instead.
    fn function_call(&self) -> Result<Option<numbers::Function>> {
        if self.token.kind != Kind::Word || !self.lexer.rest().starts_with(b"(") {
            return Ok(None);
        }
        numbers::function(&self.token.text).map(Some).ok_or_else(|| {
            Diagnostic::new(self.token.span, format!("unknown function `{}`", self.token.text)).help(
                "there are rad, deg, sin, cos, tan, asin, acos and atan; before attributes, leave a space",
            )
        })
    }

    fn enumeration(&mut self, docs: Vec<String>, is_union: bool) -> Result<ast::Enum> {
        let name = self.name("a name")?;
        let underlying = self.after(b':', Self::type_name)?;
        let item = self.item(name, docs)?;
        let members = self.block(|parser, docs| parser.member(docs, is_union))?;
        Ok(ast::Enum { item, underlying, members })
    }

    fn member(&mut self, docs: Vec<String>, in_union: bool) -> Result<ast::Member> {
        let (name, ty) = if in_union {
            (self.dotted_name("a member or `}`")?, self.after(b':', Self::type_name)?)
        } else {
            (self.name("a value's name or `}`")?, None)
        };
        let number = self.after(b'=', Self::integer)?;
        let item = self.item(name, docs)?;
        if !self.at(b'}') {
            self.take(Kind::Mark(b','), "`,` or `}`")?;
        }
        Ok(ast::Member { item, ty, number })
    }

    fn service(&mut self, docs: Vec<String>) -> Result<ast::Service> {
        let name = self.name("a name")?;
        let item = self.item(name, docs)?;
        Ok(ast::Service { item, methods: self.block(Self::method)? })
    }

    fn method(&mut self, docs: Vec<String>) -> Result<ast::Method> {
        let name = self.name("a method or `}`")?;
        self.expect(b'(')?;
        let request = self.type_name()?;
        self.expect(b')')?;
        self.expect(b':')?;
        let response = self.type_name()?;
        let item = self.item(name, docs)?;
        self.expect(b';')?;
        Ok(ast::Method { item, request, response })
    }

    /// Completes a declaration with the attributes that follow, if any do.
    fn item(&mut self, name: Name, docs: Vec<String>) -> Result<Item> {
        let trimmed = docs.iter().map(|line| line.strip_prefix(' ').unwrap_or(line).trim_ascii_end());
        let mut item = Item {
            name: name.text,
            docs: trimmed.collect::<Vec<_>>().join("\n"),
            span: name.span,
            spelling: Spelling { doc_lines: docs, ..Spelling::default() },
            ..Item::default()
        };
        if self.eat(b'(')? {
            item.options.push(self.attribute()?);
            while !self.eat(b')')? {
                self.take(Kind::Mark(b','), "`,` or `)`")?;
                item.options.push(self.attribute()?);
            }
        }
        // An export of high field numbers has very many fields with one attribute each.
        item.options.shrink_to_fit();
        item.deprecated = attributes::find(&item, "deprecated").is_some();
        Ok(item)
    }

    fn attribute(&mut self) -> Result<Annotation> {
        let name = self.attribute_name()?;
        let value = self.after(b':', Self::attribute_value)?;
        Ok(annotation(name.text, value, name.span.to(self.previous)))
    }

    fn attribute_name(&mut self) -> Result<Name> {
        let what = "an attribute's name";
        if self.token.kind == Kind::Text { self.string(what) } else { self.name(what) }
    }

    fn attribute_value(&mut self) -> Result<Literal> {
        if self.token.kind == Kind::Text {
            return Ok(Literal::Text(self.advance()?.text.into()));
        }
        match numbers::integer(&self.token.text).filter(|&number| i32::try_from(number).is_ok()) {
            Some(number) => self.advance().map(|_| Literal::Integer(number)),
            None => Err(self.unexpected("a string or a 32-bit integer").help("put the value in quotes")),
        }
    }

    /// Entries between braces. `entry` is given the doc comment of each.
    fn block<T>(&mut self, entry: impl Fn(&mut Self, Vec<String>) -> Result<T>) -> Result<Vec<T>> {
        self.expect(b'{')?;
        let mut entries = Vec::new();
        while !self.eat(b'}')? {
            let docs = std::mem::take(&mut self.token.docs);
            entries.push(entry(self, docs)?);
        }
        Ok(entries)
    }

    fn type_name(&mut self) -> Result<Name> {
        self.dotted_name("a type")
    }

    fn dotted_name(&mut self, what: &str) -> Result<Name> {
        let is_rooted = self.origin == Origin::Printed && self.at(b'.');
        let mut name = match is_rooted {
            true => Name { text: String::new(), span: self.token.span },
            false => self.name(what)?,
        };
        while let Some(part) = self.after(b'.', |parser| parser.name("a name"))? {
            name.text.extend([".", &part.text]);
            name.span = name.span.to(part.span);
        }
        Ok(name)
    }
}

/// Single tokens.
impl Parser<'_> {
    fn name(&mut self, what: &str) -> Result<Name> {
        self.take(Kind::Word, what).map(Name::from)
    }

    fn string(&mut self, what: &str) -> Result<Name> {
        self.take(Kind::Text, what).map(Name::from)
    }

    fn integer(&mut self) -> Result<(i128, Span)> {
        match numbers::integer(&self.token.text) {
            Some(number) if self.token.kind == Kind::Number => Ok((number, self.advance()?.span)),
            _ => Err(self.unexpected("an integer")),
        }
    }

    fn advance(&mut self) -> Result<Token> {
        self.previous = self.token.span;
        Ok(std::mem::replace(&mut self.token, self.lexer.token()?))
    }

    fn at(&self, mark: u8) -> bool {
        self.token.kind == Kind::Mark(mark)
    }

    fn at_word(&self, word: &str) -> bool {
        self.token.kind == Kind::Word && self.token.text == word
    }

    fn eat(&mut self, mark: u8) -> Result<bool> {
        Ok(self.at(mark) && self.advance().map(|_| true)?)
    }

    /// What `mark` introduces, if it comes next.
    fn after<T>(&mut self, mark: u8, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.eat(mark)?.then(|| parse(self)).transpose()
    }

    fn take(&mut self, kind: Kind, what: &str) -> Result<Token> {
        if self.token.kind == kind { self.advance() } else { Err(self.unexpected(what)) }
    }

    /// A missing mark is reported where it belongs, which may be lines before the next token.
    fn expect(&mut self, mark: u8) -> Result<()> {
        if self.eat(mark)? {
            return Ok(());
        }
        let gap = Span { start: self.previous.end, ..self.previous };
        Err(Diagnostic::new(gap, format!("expected `{}`, found {}", char::from(mark), self.found())))
    }

    fn unexpected(&self, what: &str) -> Diagnostic {
        Diagnostic::new(self.token.span, format!("expected {what}, found {}", self.found()))
    }

    fn found(&self) -> String {
        match self.token.kind {
            Kind::End => "the end of the file".into(),
            Kind::Text => "a string".into(),
            _ => format!("`{}`", self.token.text),
        }
    }
}

impl From<Token> for Name {
    fn from(token: Token) -> Self {
        Self { text: token.text, span: token.span }
    }
}

fn annotation(name: String, value: Option<Literal>, span: Span) -> Annotation {
    Annotation { name: vec![NamePart { name, is_extension: false }], value, span }
}
