//! The grammar, by recursive descent. This file holds the top level, enums and services.

mod cursor;
mod field;
mod message;
mod value;

use std::ops::RangeInclusive;

use super::edition::{self, E2023, E2024, EDITIONS, PROTO2, SYNTAXES};
use super::lexer::{Kind, Lexer, Token};
use super::tree::{Enum, File, Import, Method, Payload, Service};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{ImportKind, SourceId, Span, Visibility};

const ENUM_NUMBERS: RangeInclusive<i64> = i32::MIN as i64..=i32::MAX as i64;

pub fn parse(source: SourceId, text: &[u8], max_depth: usize) -> Result<File> {
    let mut lexer = Lexer::new(source, text);
    let token = lexer.token()?;
    let mut parser = Parser { lexer, last: token.span, token, max_depth, depth: 0, file: File::default() };
    parser.file.edition = parser.edition()?;
    while parser.token.kind != Kind::End {
        parser.statement()?;
    }
    Ok(parser.file)
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    token: Token<'a>,
    /// The token before the current one.
    last: Span,
    max_depth: usize,
    /// How many messages are open.
    depth: usize,
    file: File,
}

impl Parser<'_> {
    fn edition(&mut self) -> Result<u32> {
        let (keyword, known, help) = match self.token.text {
            "syntax" => ("syntax", SYNTAXES, r#"write "proto2" or "proto3", or `edition = "2023";`"#),
            "edition" => ("edition", EDITIONS, r#"the supported editions are "2023" and "2024""#),
            _ => return Ok(PROTO2),
        };
        self.advance()?;
        self.expect("=")?;
        let name = self.string(&format!("the {keyword}"))?;
        self.expect(";")?;
        let found = known.iter().find(|known| known.0 == name.text).map(|known| known.1);
        let is_newer = keyword == "edition" && name.text.parse().is_ok_and(|year: u16| year >= 2026);
        let verdict =
            if is_newer { "is newer than this version of triwire supports" } else { "is not supported" };
        let message = || format!("{keyword} {:?} {verdict}", name.text);
        found.ok_or_else(|| Diagnostic::new(name.span, message()).help(help))
    }

    fn statement(&mut self) -> Result<()> {
        if self.definition(None)? {
            return Ok(());
        }
        match self.token.text {
            "package" => self.package(),
            "import" => self.import(),
            "service" => self.service(),
            "option" => self.option_statement().map(|option| self.file.options.push(option)),
            "syntax" | "edition" => {
                Err(self.error(format!("`{}` must be the first statement of a file", self.token.text)))
            }
            word => {
                let keywords =
                    ["syntax", "edition", "package", "import", "option", "message", "enum", "service"];
                Err(self.expected("a declaration such as `message`").suggest(word, keywords))
            }
        }
    }

    /// Parses a statement that may stand both in a file and in a message, if one is next.
    fn definition(&mut self, parent: Option<usize>) -> Result<bool> {
        let first = self.token.clone();
        let visibility = self.visibility()?;
        match self.token.text {
            "message" => self.message(parent, visibility, first.docs())?,
            "enum" => self.enumeration(parent, visibility, first.docs())?,
            _ if visibility != Visibility::Unstated => return Err(self.expected("`message` or `enum`")),
            "extend" => self.extend(parent)?,
            _ => return self.eat(";"),
        }
        Ok(true)
    }

    fn visibility(&mut self) -> Result<Visibility> {
        let visibility = match self.token.text {
            "export" => Visibility::Export,
            "local" => Visibility::Local,
            _ => return Ok(Visibility::Unstated),
        };
        if self.file.edition >= E2024 {
            self.advance()?;
            return Ok(visibility);
        }
        // Before edition 2024 the word is no keyword, and may name a type: `local message = 1;` is a field.
        let mut ahead = self.lexer;
        if matches!(ahead.token()?.text, "message" | "enum") && ahead.token()?.kind == Kind::Word {
            return Err(self.error(format!("`{}` needs edition 2024", self.token.text)));
        }
        Ok(Visibility::Unstated)
    }

    fn package(&mut self) -> Result<()> {
        self.advance()?;
        let name = self.dotted("a package name")?;
        if let Some(first) = &self.file.package {
            let error = Diagnostic::new(name.span, "a file has only one package");
            return Err(error.related(first.span, "already given here"));
        }
        self.file.package = Some(name);
        self.expect(";")
    }

    fn import(&mut self) -> Result<()> {
        self.advance()?;
        let kind = match self.token.text {
            "public" => ImportKind::Public,
            "weak" if self.file.edition >= E2024 => return Err(self.unavailable("`import weak`")),
            "weak" => ImportKind::Weak,
            "option" if self.file.edition < E2024 => {
                return Err(self.error("`import option` needs edition 2024"));
            }
            "option" => ImportKind::OptionsOnly,
            _ => ImportKind::Plain,
        };
        if kind != ImportKind::Plain {
            self.advance()?;
        }
        let path = self.string("the path of a file")?;
        if let Some(earlier) = self.file.imports.last()
            && earlier.kind == ImportKind::OptionsOnly
            && kind != ImportKind::OptionsOnly
        {
            let error = Diagnostic::new(path.span, "this import must come before every `import option`");
            return Err(error.related(earlier.path.span, "move it above this one"));
        }
        self.file.imports.push(Import { path, kind });
        self.expect(";")
    }

    fn enumeration(&mut self, parent: Option<usize>, visibility: Visibility, docs: String) -> Result<()> {
        self.advance()?;
        let mut tree = Enum { item: self.item("an enum name", docs)?, parent, visibility, ..Enum::default() };
        self.block(|parser| match parser.token.text {
            ";" => parser.expect(";"),
            "option" => parser.option_statement().map(|option| tree.item.options.push(option)),
            "reserved" => parser.reserved(&mut tree.reserved, ENUM_NUMBERS),
            _ => {
                let mut item = parser.item("the name of an enum value", parser.token.docs())?;
                parser.expect("=")?;
                let number = parser.number("an enum number", ENUM_NUMBERS)?;
                item.options = parser.option_list()?.0;
                tree.values.push((item, number));
                parser.expect(";")
            }
        })?;
        self.file.enums.push(tree);
        Ok(())
    }

    fn service(&mut self) -> Result<()> {
        let docs = self.advance()?.docs();
        let mut service = Service { item: self.item("a service name", docs)?, methods: Vec::new() };
        self.block(|parser| match parser.token.text {
            ";" => parser.expect(";"),
            "option" => parser.option_statement().map(|option| service.item.options.push(option)),
            _ => parser.method().map(|method| service.methods.push(method)),
        })?;
        self.file.services.push(service);
        Ok(())
    }

    fn method(&mut self) -> Result<Method> {
        let docs = self.token.docs();
        self.expect("rpc")?;
        let mut item = self.item("a method name", docs)?;
        let request = self.payload()?;
        self.expect("returns")?;
        let response = self.payload()?;
        item.has_option_block = self.at("{");
        if item.has_option_block {
            self.block(|parser| match parser.token.text {
                ";" => parser.expect(";"),
                _ => parser.option_statement().map(|option| item.options.push(option)),
            })?;
        } else {
            self.expect(";")?;
        }
        Ok(Method { item, request, response })
    }

    fn payload(&mut self) -> Result<Payload> {
        self.expect("(")?;
        let streams = self.eat("stream")?;
        if self.primitive().is_some() {
            return Err(self.expected("a message type").help("a method takes and returns only messages"));
        }
        let message = self.reference("a message type")?;
        self.expect(")")?;
        Ok(Payload { message, streams })
    }

    fn uses_editions(&self) -> bool {
        self.file.edition >= E2023
    }

    /// An error for a construct, at the current token, that this file's edition lacks.
    fn unavailable(&self, what: &str) -> Diagnostic {
        self.error(format!("{what} is not allowed in {}", edition::describe(self.file.edition)))
    }
}
