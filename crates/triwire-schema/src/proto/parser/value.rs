//! Options and their values, which may be messages in text format.

use super::Parser;
use crate::diagnostic::Result;
use crate::model::{Annotation, Literal, NamePart};
use crate::proto::lexer::Kind;
use crate::proto::options::is_named;
use crate::proto::tree::DefaultValue;

/// How deep a Protobuf reader follows messages by default.
const VALUE_DEPTH: usize = 100;

impl Parser<'_> {
    /// `option name = value;`
    pub(super) fn option_statement(&mut self) -> Result<Annotation> {
        self.expect("option")?;
        let option = self.option(&mut None)?;
        self.expect(";").map(|()| option)
    }

    /// `[name = value, ...]` if it is there, and the value of its `default`.
    pub(super) fn option_list(&mut self) -> Result<(Vec<Annotation>, Option<DefaultValue>)> {
        let (mut options, mut default) = (Vec::new(), None);
        if self.eat("[")? {
            options = self.list(|parser| parser.option(&mut default))?;
            self.expect("]")?;
        }
        Ok((options, default))
    }

    fn option(&mut self, default: &mut Option<DefaultValue>) -> Result<Annotation> {
        let start = self.token.span;
        let mut name = vec![self.name_part()?];
        while self.eat(".")? {
            self.check_value_depth(name.len())?;
            name.push(self.name_part()?);
        }
        self.expect("=")?;
        let value_start = self.token.span;
        let value = if self.at("{") { self.aggregate(name.len())? } else { self.scalar()? };
        let option = Annotation { name, value: Some(value), span: start.to(self.last) };
        if is_named(&option, "default") {
            let span = value_start.to(self.last);
            *default = option.value.clone().map(|literal| DefaultValue { literal, span });
        }
        Ok(option)
    }

    fn name_part(&mut self) -> Result<NamePart> {
        if !self.eat("(")? {
            return Ok(NamePart {
                name: self.word("the name of an option")?.to_owned(),
                is_extension: false,
            });
        }
        let name = self.reference("the name of an extension")?.text;
        self.expect(")")?;
        Ok(NamePart { name, is_extension: true })
    }

    fn scalar(&mut self) -> Result<Literal> {
        if self.at_string() {
            return self.bytes().map(Literal::Text);
        }
        let negative = self.eat("-")?;
        let spells = |word: &str| self.token.text.eq_ignore_ascii_case(word);
        let literal = match (&self.token.kind, negative) {
            (&Kind::Integer(value), false) => Literal::Integer(value.into()),
            (&Kind::Integer(0), true) => Literal::Identifier("-0".to_owned()),
            (&Kind::Integer(value), true) => Literal::Integer(-i128::from(value)),
            (&Kind::Float(value), false) => Literal::Float(value),
            (&Kind::Float(value), true) => Literal::Float(-value),
            (Kind::Word, false) => Literal::Identifier(self.token.text.to_owned()),
            (_, true) if spells("inf") || spells("infinity") || spells("nan") => {
                Literal::Identifier(format!("-{}", self.token.text))
            }
            (_, true) => return Err(self.expected("a number")),
            (_, false) if self.at("+") => {
                return Err(self.expected("a value").help("leave out the plus sign"));
            }
            (_, false) => return Err(self.expected("a value")),
        };
        self.advance()?;
        Ok(literal)
    }

    fn at_aggregate(&self) -> bool {
        self.at("{") || self.at("<")
    }

    fn check_value_depth(&self, depth: usize) -> Result<()> {
        self.check_depth(depth, self.max_depth.max(VALUE_DEPTH), "option values")
    }

    fn aggregate(&mut self, depth: usize) -> Result<Literal> {
        self.check_value_depth(depth)?;
        let (open, close) = if self.at("<") { ("<", ">") } else { ("{", "}") };
        let mut fields = Vec::new();
        self.between(open, close, |parser| {
            fields.push(parser.text_field(depth)?);
            if !parser.eat(",")? {
                parser.eat(";")?;
            }
            Ok(())
        })?;
        Ok(Literal::Aggregate(fields))
    }

    fn text_field(&mut self, depth: usize) -> Result<Annotation> {
        let start = self.token.span;
        let name = vec![self.text_name()?];
        // Only messages may do without the colon.
        let has_colon = self.eat(":")?;
        let element = |parser: &mut Self| match (parser.at_aggregate(), has_colon) {
            (true, _) => parser.aggregate(depth + 1),
            (false, true) => parser.scalar(),
            (false, false) => Err(parser.expected("`:` or `{`")),
        };
        let value = if self.eat("[")? {
            let elements = if self.at("]") { Vec::new() } else { self.list(element)? };
            self.expect("]")?;
            Literal::List(elements)
        } else {
            element(self)?
        };
        Ok(Annotation { name, value: Some(value), span: start.to(self.last) })
    }

    /// A field, an `[extension]`, or the `[host/type]` of an `Any`.
    fn text_name(&mut self) -> Result<NamePart> {
        if !self.eat("[")? {
            return Ok(NamePart { name: self.word("a field name")?.to_owned(), is_extension: false });
        }
        let mut name = self.dotted("the name of an extension")?.text;
        while self.at("/") || self.at("-") {
            name.push_str(self.advance()?.text);
            name.push_str(&self.dotted("the rest of a type URL")?.text);
        }
        self.expect("]")?;
        Ok(NamePart { name, is_extension: true })
    }
}
