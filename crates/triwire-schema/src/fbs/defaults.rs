//! Converts the default of a field to the field's type.

use super::ast::{self, Value, ValueKind};
use super::enums::fit;
use super::names::scalar_name;
use super::numbers;
use super::resolve::Resolver;
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{Constant, Count, EnumId, Scalar, Span, Type};

/// What an absent field reads as.
pub(super) enum Fallback {
    Unstated,
    Null,
    Constant(Constant),
}

impl Resolver<'_> {
    pub fn fallback(&self, field: &ast::Field, ty: Type) -> Result<Fallback> {
        let fallback = match &field.default {
            Some(value) => self.convert(value, ty, field.count)?,
            None => Fallback::Unstated,
        };
        match ty {
            Type::Enum(id) if field.count != Count::Many => self.check_enum_default(field, id, &fallback)?,
            _ => {}
        }
        Ok(fallback)
    }

    fn convert(&self, value: &Value, ty: Type, count: Count) -> Result<Fallback> {
        let refuse = |message| Err(Diagnostic::new(value.span, message));
        let is_float = count == Count::One && matches!(ty, Type::Scalar(Scalar::F32 | Scalar::F64));
        if !value.functions.is_empty() && !is_float {
            return refuse("only the default of a float can call a function");
        }
        let constant = match (count, self.scalar(ty), &value.kind) {
            (Count::One, Some(scalar), ValueKind::Bare(text) | ValueKind::Quoted(text)) => {
                match unpadded(text) {
                    "null" if value.functions.is_empty() => return Ok(Fallback::Null),
                    text if is_float => Constant::Float(float(text, scalar, value)?),
                    text if scalar == Scalar::Bool => Constant::Bool(boolean(text, value.span)?),
                    text => Constant::Integer(fit(self.integer(text, ty, value.span)?, scalar, value.span)?),
                }
            }
            (Count::One, None, ValueKind::Quoted(text)) if ty == Type::String => {
                Constant::Text(text.clone().into())
            }
            (Count::Many, _, ValueKind::EmptyVector) => Constant::EmptyVector,
            (Count::Exactly(_), ..) => return refuse("an array cannot have a default"),
            (.., ValueKind::Bare(text)) if text == "null" => {
                let error = Diagnostic::new(value.span, "only a scalar can have the default `null`");
                return Err(error.help("remove it: this field is optional already"));
            }
            (Count::Many, ..) => return refuse("the only default that a vector can have is `[]`"),
            (_, Some(_), _) => return refuse("only a vector can have the default `[]`"),
            _ if ty == Type::String => return refuse("the default of a string must be in quotes"),
            _ => return refuse("a table, a struct or a union cannot have a default"),
        };
        Ok(Fallback::Constant(constant))
    }

    /// A number, or the names of enum values with spaces between them.
    fn integer(&self, text: &str, ty: Type, span: Span) -> Result<i128> {
        if !text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
            return numbers::integer(text).ok_or_else(|| expected("an integer", text, span));
        }
        text.split(' ').try_fold(0, |flags, word| Ok(flags | self.enum_value(word, ty, span)?))
    }

    /// A field that is a plain integer names the enum too, as in `"Color.Red"`.
    fn enum_value(&self, word: &str, ty: Type, span: Span) -> Result<i128> {
        let qualified =
            || word.split_once('.').and_then(|(of, name)| Some((self.names.known_enum(of)?, name)));
        let (of, name) = match ty {
            Type::Enum(_) => (ty, word),
            _ => qualified().unwrap_or((ty, word)),
        };
        let (item, values) = match of {
            Type::Enum(id) => (&self.model[id].item, &self.enum_values[id.0].by_name),
            Type::Union(id) => (&self.model[id].item, &self.union_tags[id.0]),
            _ => return Err(expected("an integer", word, span)),
        };
        values.get(name).copied().ok_or_else(|| {
            let error = Diagnostic::new(span, format!("`{}` has no value `{name}`", item.name));
            error.suggest(name, values.keys().map(String::as_str))
        })
    }

    fn check_enum_default(&self, field: &ast::Field, id: EnumId, fallback: &Fallback) -> Result<()> {
        let (definition, values) = (&self.model[id], &self.enum_values[id.0]);
        let name = &definition.item.name;
        let is_member = |number| definition.bit_flags || values.numbers.contains(number);
        let span = field.default.as_ref().map_or(field.item.span, |value| value.span);
        let error = match fallback {
            Fallback::Null if values.by_name.contains_key("null") => Diagnostic::new(
                span,
                format!("`null` makes a field optional, but is also a value of `{name}`"),
            ),
            Fallback::Constant(Constant::Integer(number)) if !is_member(number) => {
                Diagnostic::new(span, format!("`{name}` has no value {number}"))
            }
            Fallback::Unstated if !is_member(&0) => {
                Diagnostic::new(span, format!("this field defaults to 0, but `{name}` has no value 0"))
                    .help("add such a value, or in a table give the field a default")
            }
            _ => return Ok(()),
        };
        Err(error.related(definition.item.span, "defined here"))
    }
}

/// In quotes, a number may have spaces around it, and a name may not.
fn unpadded(text: &str) -> &str {
    let inner = text.trim_matches(' ');
    if numbers::integer(inner).is_some() || numbers::float(inner, Scalar::F64).is_some() {
        inner
    } else {
        text
    }
}

fn boolean(text: &str, span: Span) -> Result<bool> {
    match (text, numbers::integer(text)) {
        ("false", _) | (_, Some(0)) => Ok(false),
        ("true", _) | (_, Some(1..=255)) => Ok(true),
        _ => Err(expected("`true` or `false`", text, span)),
    }
}

/// The default of a float as a `double`, whatever the field's width.
pub(super) fn wide_float(value: &Value) -> Option<f64> {
    let (ValueKind::Bare(text) | ValueKind::Quoted(text)) = &value.kind else { return None };
    float(unpadded(text), Scalar::F64, value).ok()
}

fn float(text: &str, scalar: Scalar, value: &Value) -> Result<f64> {
    let parse =
        |text: &str, scalar| numbers::float(text, scalar).ok_or_else(|| not_a_float(text, value.span));
    // flatc passes the result of each function on as text with twelve decimals.
    let apply =
        |text: String, function: &fn(f64) -> f64| Ok(format!("{:.12}", function(parse(&text, Scalar::F64)?)));
    let text = value.functions.iter().rev().try_fold(text.to_owned(), apply)?;
    let number = parse(&text, scalar)?;
    if number.is_infinite() && text.contains(|it: char| it.is_ascii_digit()) {
        let error =
            Diagnostic::new(value.span, format!("this value is out of range for `{}`", scalar_name(scalar)));
        return Err(error.help("for infinity, write `inf`"));
    }
    Ok(number)
}

fn not_a_float(text: &str, span: Span) -> Diagnostic {
    let error = expected("a number", text, span);
    match numbers::integer(text) {
        Some(_) => error.help(format!("a hexadecimal float needs an exponent: `{text}p0`")),
        None => error,
    }
}

fn expected(what: &str, found: &str, span: Span) -> Diagnostic {
    Diagnostic::new(span, format!("expected {what}, found `{found}`"))
}
