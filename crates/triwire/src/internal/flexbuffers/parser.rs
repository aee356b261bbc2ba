//! Makes a FlexBuffer of JSON.

use alloc::collections::BTreeMap;
use alloc::string::ToString;
use alloc::vec::Vec;

use super::Levels;
use super::builder::{Builder, Value};
use crate::internal::json::{Reader, parse_integer};
use crate::internal::simd::Baseline;
use crate::{Error, Excerpt, Limits, Result};

/// Reads one JSON value, in which objects and arrays may nest `levels` deep, and appends it to `out`
/// as a FlexBuffer that is aligned from its own start. After an error `out` is as it was.
///
/// A number with no point or exponent is an integer if 64 bits hold it, and any other is a float.
pub fn from_json(reader: &mut Reader<'_>, out: &mut Vec<u8>, levels: u32, limits: &Limits) -> Result<()> {
    let mut parser = Parser { builder: Builder::new(out), unescaped: Vec::new(), limits };
    let root = parser.value(reader, Levels::for_writing(levels, limits))?;
    parser.builder.finish(root, limits)
}

struct Parser<'a> {
    builder: Builder<'a>,
    unescaped: Vec<u8>,
    limits: &'a Limits,
}

impl Parser<'_> {
    fn value(&mut self, reader: &mut Reader<'_>, levels: Levels) -> Result<Value> {
        match reader.peek() {
            bracket @ (b'{' | b'[') => {
                let levels = levels.descend(self.limits).map_err(|error| error.at(reader.position()))?;
                if bracket == b'{' { self.map(reader, levels) } else { self.vector(reader, levels) }
            }
            byte if reader.is_quote(byte) => {
                self.unescaped.clear();
                let text = reader.string(Baseline, &mut self.unescaped)?;
                Ok(self.builder.string(text.window(reader.buffer(), &self.unescaped).bytes()))
            }
            _ => scalar(reader),
        }
    }

    fn vector(&mut self, reader: &mut Reader<'_>, levels: Levels) -> Result<Value> {
        let mut values = Vec::new();
        while reader.next_element(if values.is_empty() { b'[' } else { b',' })? {
            values.push(self.value(reader, levels).map_err(|error| error.in_element(values.len()))?);
        }
        Ok(self.builder.vector(&values))
    }

    fn map(&mut self, reader: &mut Reader<'_>, levels: Levels) -> Result<Value> {
        let mut members = BTreeMap::new();
        while reader.next_member(if members.is_empty() { b'{' } else { b',' })? {
            self.unescaped.clear();
            let (at, name) = (reader.position(), reader.key(Baseline, &mut self.unescaped)?);
            let name = name.window(reader.buffer(), &self.unescaped).bytes().to_vec();
            if members.contains_key(&name) {
                return Err(
                    Error::invalid(format_args!("the key \"{}\" is given twice", Excerpt(&name))).at(at)
                );
            }
            let key = self.builder.key(&name).map_err(|error| error.at(at))?;
            let value =
                self.value(reader, levels).map_err(|error| error.in_field(&Excerpt(&name).to_string()))?;
            members.insert(name, (key, value));
        }
        Ok(self.builder.map(members.into_values()))
    }
}

fn scalar(reader: &mut Reader<'_>) -> Result<Value> {
    let start = *reader;
    let word = reader.word().window(reader.buffer(), &[]).bytes();
    let exact = match word {
        b"null" => Some(Value::Null),
        b"true" | b"false" => Some(Value::Bool(word == b"true")),
        _ => integer(word, reader.relaxed),
    };
    if let Some(value) = exact {
        return Ok(value);
    }
    *reader = start;
    let has_digits = word.iter().any(u8::is_ascii_digit);
    let float = reader.float(Baseline).map(Value::Float);
    float.map_err(|error| if has_digits { error } else { start.unexpected("a value") })
}

/// An integer is stored as signed whenever it fits, as flatc does.
fn integer(word: &[u8], relaxed: bool) -> Option<Value> {
    let has = |marks: &[u8]| word.iter().any(|byte| marks.contains(byte));
    let value = parse_integer(word, relaxed).filter(|_| has(b"xX") || !has(b".eE"))?;
    value.try_into().map(Value::Int).or_else(|_| value.try_into().map(Value::UInt)).ok()
}
