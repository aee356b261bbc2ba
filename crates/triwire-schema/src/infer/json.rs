//! JSON as a tree that keeps the order of keys, and tells integers from other numbers.

use std::borrow::Cow;
use std::collections::HashSet;

use triwire::json::{Reader, choice, parse_float};
use triwire::simd::Baseline;
use triwire::{Error, Excerpt, Limits, Result};

pub enum Json<'a> {
    Null,
    Bool(bool),
    /// It fits 64 bits, with or without a sign.
    Integer(i128),
    Float,
    String(Cow<'a, str>),
    Array(Vec<Json<'a>>),
    Object(Vec<(Cow<'a, str>, Json<'a>)>),
}

impl<'a> Json<'a> {
    pub fn parse(text: &'a [u8], limits: &Limits) -> Result<Self> {
        let parse = || {
            let mut input = Reader::new(Baseline, text, limits.check_size(text.len())?, false)?;
            // A level of messages may take an array and an object.
            let value = value(&mut input, limits.levels().saturating_mul(2), limits)?;
            input.end().map(|()| value)
        };
        parse().map_err(|error| error.in_text(text))
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.members().iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    pub fn members(&self) -> &[(Cow<'a, str>, Self)] {
        if let Self::Object(members) = self { members } else { &[] }
    }

    /// The elements of an array, or else the value itself.
    pub fn each(&self) -> &[Self] {
        if let Self::Array(elements) = self { elements } else { std::slice::from_ref(self) }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }
}

fn value<'a>(input: &mut Reader<'a>, levels: u32, limits: &Limits) -> Result<Json<'a>> {
    match input.peek() {
        b'{' | b'[' if levels == 0 => Err(limits.too_deep().at(input.position())),
        b'{' => object(input, levels - 1, limits),
        b'[' => {
            let mut elements = Vec::new();
            while input.next_element(if elements.is_empty() { b'[' } else { b',' })? {
                let element = value(input, levels - 1, limits);
                elements.push(element.map_err(|error| error.in_element(elements.len()))?);
            }
            Ok(Json::Array(elements))
        }
        b'"' => string(input).map(Json::String),
        b't' | b'f' => input.bool().map(Json::Bool),
        _ if input.eat_null() => Ok(Json::Null),
        _ => number(input),
    }
}

fn object<'a>(input: &mut Reader<'a>, levels: u32, limits: &Limits) -> Result<Json<'a>> {
    let (mut members, mut keys) = (Vec::new(), HashSet::new());
    while input.next_member(if members.is_empty() { b'{' } else { b',' })? {
        let (at, mut start) = (input.position(), *input);
        input.key(Baseline, &mut Vec::new())?;
        let key = string(&mut start)?;
        let shown = || Excerpt(key.as_bytes()).to_string();
        if !keys.insert(key.clone()) {
            return Err(Error::invalid(format_args!("the key \"{}\" is given twice", shown())).at(at));
        }
        let member = value(input, levels, limits).map_err(|error| error.in_field(&shown()))?;
        members.push((key, member));
    }
    Ok(Json::Object(members))
}

fn string<'a>(input: &mut Reader<'a>) -> Result<Cow<'a, str>> {
    Ok(match input.scalar_text("a string")? {
        Cow::Borrowed(bytes) => String::from_utf8_lossy(bytes),
        Cow::Owned(bytes) => String::from_utf8_lossy(&bytes).into_owned().into(),
    })
}

fn number<'a>(input: &mut Reader<'a>) -> Result<Json<'a>> {
    let (start, word) = (*input, input.word().window(input.buffer(), &[]).bytes());
    let has_digits = word.iter().any(u8::is_ascii_digit);
    let float =
        parse_float::<f64>(word, false).filter(|_| has_digits).ok_or_else(|| start.unexpected("a value"))?;
    match choice::integer(word) {
        Some(value) if (i64::MIN.into()..=u64::MAX.into()).contains(&value) => Ok(Json::Integer(value)),
        None if float.is_finite() => Ok(Json::Float),
        Some(_) if format!("{float:.0}").as_bytes() == word => Ok(Json::Float),
        _ => {
            let cause = "fits no integer of 64 bits, and a double would change it: put it in quotes";
            Err(Error::invalid(format_args!("{} {cause}", Excerpt(word))).at(start.position()))
        }
    }
}
