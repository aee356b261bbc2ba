//! The keyword arguments of one call, which say what lies around its messages.

use magnus::prelude::*;
use magnus::r_hash::ForEach;
use magnus::{Error, RHash, Ruby, Value};
use triwire_dynamic::{Format, Framing, Header};

use crate::options::choose;
use crate::vm;

pub const FRAMING: &str = ":framing";
pub const HEADER: &str = ":header";

const HEADERS: [(&str, Header); 2] =
    [("confluent", Header::Confluent), ("confluent_unchecked", Header::ConfluentUnchecked)];

/// The first argument, and `format` with what the keywords add to it. Keywords alone are the first argument,
/// since a message may be given without its braces.
#[inline(always)]
pub fn scan(
    ruby: &Ruby,
    arguments: &[Value],
    format: Format,
    known: &[&str],
) -> Result<(Value, Format), Error> {
    match *arguments {
        [first] => Ok((first, format)),
        [first, last] => match RHash::from_value(last) {
            Some(keywords) => Ok((first, apply(ruby, keywords, format, known)?)),
            None => Err(wrong_count(ruby, arguments)),
        },
        _ => Err(wrong_count(ruby, arguments)),
    }
}

/// `format` with what the keywords add to it. One that is `nil` adds nothing.
pub fn apply(ruby: &Ruby, keywords: RHash, mut format: Format, known: &[&str]) -> Result<Format, Error> {
    keywords.foreach(|key: Value, value: Value| {
        let Some(name) = vm::position(key, known.iter().map(|name| &name[1..])).map(|at| known[at]) else {
            return Err(mistake(ruby, format!("unknown keyword: {}", vm::describe(key)?)));
        };
        format = match name {
            _ if value.is_nil() => format,
            _ if format.bare().is_text() => {
                return Err(mistake(ruby, format!("{name} goes with Protobuf or FlatBuffers")));
            }
            HEADER => format.after_header(choose(ruby, name, &HEADERS, value)?),
            _ => {
                let framings: Vec<_> =
                    Framing::ALL.iter().map(|&framing| (framing.name(), framing)).collect();
                format.framed(choose(ruby, name, &framings, value)?)
            }
        };
        Ok(ForEach::Continue)
    })?;
    Ok(format)
}

#[cold]
fn wrong_count(ruby: &Ruby, arguments: &[Value]) -> Error {
    mistake(ruby, format!("wrong number of arguments (given {}, expected 1)", arguments.len()))
}

fn mistake(ruby: &Ruby, text: String) -> Error {
    Error::new(ruby.exception_arg_error(), text)
}
