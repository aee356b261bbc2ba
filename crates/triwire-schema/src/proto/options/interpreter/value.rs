//! Converts literals to the types of their fields.

use std::slice;

use triwire::internal::protobuf::zigzag;

use super::{Interpreter, Member, Owner, Trail};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{Annotation, Constant, Count, EnumId, Field, Form, IntegerEncoding, Literal, MessageId};
use crate::model::{Scalar, Span, Type};
use crate::proto::lexer::{Kind as Token, Lexer};
use crate::proto::options::literal::{self, Dialect};
use crate::proto::options::values::{Layout, Value, Values};
use crate::proto::symbols::{Kind, ROOT, Wanted};
use crate::proto::wire::{Number, encode};

const ANY: &str = "google.protobuf.Any";
const ANY_HOSTS: [&str; 2] = ["type.googleapis.com", "type.googleprod.com"];

impl Interpreter<'_> {
    /// Sets a field, or adds to a repeated one.
    pub(super) fn assign(
        &mut self,
        values: &mut Values,
        member: Member,
        literal: &Literal,
        trail: Trail,
    ) -> Result<()> {
        let (field, layout) = (member.field, self.layout(member));
        if let Some(first) = values.entries.get(&field.id).filter(|_| field.count == Count::One) {
            let error = trail.error(format!("`{}` is set twice", field.item.name));
            return Err(error.related(first.span, "first here"));
        }
        if let Some(other) = field.oneof.and_then(|oneof| values.chosen.get(&oneof))
            && trail.dialect == Dialect::TextFormat
        {
            let error = trail.error(format!("`{}` is in a oneof that is set already", field.item.name));
            return Err(error.related(values.entries[other].span, "by this"));
        }
        if trail.dialect == Dialect::TextFormat && !matches!(field.ty, Type::Message(_)) {
            self.check_spelling(field, trail.option.span)?;
        }
        let elements = match literal {
            Literal::List(elements) if field.count == Count::Many => elements,
            _ => slice::from_ref(literal),
        };
        for element in elements {
            let value = self.value(member, element, trail)?;
            // In text format, such a zero leaves its field unset.
            if !(layout.implicit && value.is_zero() && trail.dialect == Dialect::TextFormat) {
                values.entry(field.id, layout, trail.option.span).push(value);
            }
        }
        Ok(())
    }

    fn value(&mut self, member: Member, literal: &Literal, trail: Trail) -> Result<Value> {
        let field = member.field;
        let value = match (field.ty, literal) {
            (Type::Message(id), Literal::Aggregate(fields)) => {
                return self.message(id, fields, trail).map(Value::Message);
            }
            (Type::Message(_) | Type::Union(_), _) => Err(literal::MESSAGE.to_owned()),
            (Type::Enum(id), _) => return self.enum_value(member, id, literal, trail).map(varint),
            (Type::String, Literal::Text(text))
                if !field.features.lax_utf8 && str::from_utf8(text).is_err() =>
            {
                Err("a string that is valid UTF-8".to_owned())
            }
            (Type::String | Type::Bytes, Literal::Text(text)) => Ok(Value::Bytes(text.clone())),
            (Type::String | Type::Bytes, _) => Err(literal::STRING.to_owned()),
            (Type::Scalar(scalar), _) => {
                literal::scalar(scalar, literal, trail.dialect).map(|it| number(field, scalar, it))
            }
        };
        value.map_err(|wanted| trail.error(format!("`{}` takes {wanted}", field.item.name)))
    }

    fn enum_value(&self, member: Member, id: EnumId, literal: &Literal, trail: Trail) -> Result<i128> {
        let (enumeration, span) = (&self.model[id], trail.option.span);
        let number = match (literal::integer(Scalar::I32, literal), literal) {
            (Ok(number), _) if trail.dialect == Dialect::TextFormat => number,
            (Err(_), Literal::Identifier(name)) => {
                enumeration.values[self.catalog.value_named(self.model, id, name, span)?].number
            }
            _ => {
                let (name, ty) = (&member.field.item.name, &enumeration.item.name);
                return Err(trail.error(format!("`{name}` takes the name of a value of `{ty}`")));
            }
        };
        match self.catalog.value_numbered(id, number).map(|position| &enumeration.values[position].item) {
            None if enumeration.closed => {
                return Err(
                    trail.error(format!("`{}` has no value numbered {number}", enumeration.item.name))
                );
            }
            Some(item) if !trail.in_any => {
                self.catalog.usage(item).check(item, span, self.target, self.edition)?
            }
            _ => {}
        }
        Ok(number)
    }

    fn message(&mut self, id: MessageId, fields: &[Annotation], outer: Trail) -> Result<Values> {
        let (message, mut values) = (&self.model[id], Values::of(id));
        for option in fields {
            let trail = Trail { option, dialect: Dialect::TextFormat, ..outer };
            self.set(&mut values, Owner::Declared(id), &option.name, trail)?;
        }
        self.check_required(&values, outer.option.span)?;
        if message.form == Form::MapEntry {
            for field in &message.fields {
                let held = values.entry(field.id, Layout::default(), outer.option.span);
                held.extend(held.is_empty().then(|| zero(field)));
            }
        }
        Ok(values)
    }

    /// `[host/type] { ... }`
    pub(super) fn set_any(
        &mut self,
        values: &mut Values,
        owner: Owner,
        url: &str,
        trail: Trail,
    ) -> Result<()> {
        let span = trail.option.span;
        if self.name_of(owner) != ANY {
            return Err(trail.error(format!("only an `Any` takes a type URL, not `{}`", self.name_of(owner))));
        }
        let Some((_, name)) = url.rsplit_once('/').filter(|it| ANY_HOSTS.contains(&it.0)) else {
            return Err(trail.error(format!("a type URL in an option starts with `{}/`", ANY_HOSTS[0])));
        };
        let Some(Kind::Message(id)) = self.symbols.find(ROOT, name, Wanted::Message) else {
            return Err(self.not_found(ROOT, name, span, Wanted::Message));
        };
        let Some(Literal::Aggregate(fields)) = &trail.option.value else {
            return Err(trail.error(format!("`[{url}]` takes {}", literal::MESSAGE)));
        };
        if let Some(first) = values.entries.values().next() {
            return Err(trail.error("this `Any` is set twice".into()).related(first.span, "first here"));
        }
        let content = self.message(id, fields, Trail { in_any: true, ..trail })?;
        let layout = Layout { implicit: true, ..Layout::default() };
        for (number, bytes) in [(1, url.into()), (2, encode(|out| content.write(out, false))?)] {
            if !bytes.is_empty() {
                values.entry(number, layout, span).push(Value::Bytes(bytes));
            }
        }
        Ok(())
    }

    /// Two rules of text format concern what only the text still shows: a field that is no message
    /// has a colon even before an empty list, and a float is not octal or hexadecimal.
    fn check_spelling(&self, field: &Field, span: Span) -> Result<()> {
        let text = &self.model.sources.text(span.source)[span.start as usize..span.end as usize];
        let is_float = matches!(field.ty, Type::Scalar(Scalar::F32 | Scalar::F64));
        let (mut lexer, mut has_colon) = (Lexer::new(span.source, text), false);
        let message = loop {
            let token = lexer.token()?;
            match (token.kind, token.text.as_bytes()) {
                (Token::End, _) if has_colon => return Ok(()),
                (Token::End, _) => break format!("`{}` is no message, so it needs a `:`", field.item.name),
                (Token::Integer(_), [b'0', _, ..]) if is_float => {
                    break format!("write `{}` in decimal, as it is a float", token.text);
                }
                (_, text) => has_colon |= text == b":",
            }
        };
        Err(Diagnostic::new(span, message))
    }
}

fn varint(value: i128) -> Value {
    Value::Number(Number::Varint(value as u64))
}

fn number(field: &Field, scalar: Scalar, constant: Constant) -> Value {
    Value::Number(match (constant, field.features.integers, scalar.size()) {
        (Constant::Float(value), _, 4) => Number::Fixed32((value as f32).to_bits()),
        (Constant::Float(value), ..) => Number::Fixed64(value.to_bits()),
        (Constant::Integer(value), IntegerEncoding::Fixed, 4) => Number::Fixed32(value as u32),
        (Constant::Integer(value), IntegerEncoding::Fixed, _) => Number::Fixed64(value as u64),
        (Constant::Integer(value), IntegerEncoding::ZigZag, _) => Number::Varint(zigzag(value as i64)),
        (Constant::Integer(value), ..) => Number::Varint(value as u64),
        (other, ..) => Number::Varint((other == Constant::Bool(true)).into()),
    })
}

/// What a map's entry holds for a key or a value that is not given.
fn zero(field: &Field) -> Value {
    match field.ty {
        Type::Scalar(scalar @ (Scalar::F32 | Scalar::F64)) => number(field, scalar, Constant::Float(0.0)),
        Type::Scalar(scalar) => number(field, scalar, Constant::Integer(0)),
        Type::Enum(_) => varint(0),
        _ => Value::Bytes(Vec::new()),
    }
}
