//! The keys of maps. An error inside an entry names the entry by its key, in every style.

use alloc::vec::Vec;

use crate::internal::json::{Reader, Writer, parse_integer};
use crate::internal::rules::Scalar;
use crate::internal::simd::{Baseline, Isa};
use crate::{Error, Excerpt, Limits, Result};

/// The word for the key of a map whose keys are integers or bools.
pub fn parse_key(key: &[u8], scalar: Scalar) -> Result<u64> {
    let wrong = |expected| {
        Error::invalid(format_args!("the map's keys are {expected}, and \"{}\" is not", Excerpt(key)))
    };
    match (scalar.range(), key) {
        (None, b"true" | b"false") => Ok((key == b"true").into()),
        (None, _) => Err(wrong("true or false")),
        (Some(range), _) => match parse_integer(key, false).ok_or_else(|| wrong("integers"))? {
            value if range.contains(&value) => Ok(value as u64),
            _ => Err(Error::out_of_range(Excerpt(key), range)),
        },
    }
}

/// Writes a comma, and then an integer or a bool as the string that JSON needs for a key.
#[inline(always)]
pub fn write_key<I: Isa>(isa: I, out: &mut Writer<'_>, scalar: Scalar, word: u64) {
    match scalar {
        Scalar::Bool => out.element().string(isa, if word == 0 { "false" } else { "true" }.into()),
        _ => out.element().quoted(isa, word, scalar.is_signed()),
    }
}

/// The error for a second entry with the same key. The caller adds the key.
#[cold]
pub fn key_given_twice() -> Error {
    Error::invalid("the key is given twice")
}

/// Adds a key that is an integer or a bool to the path of `error`.
#[cold]
pub fn in_number_key(error: Error, scalar: Scalar, word: u64) -> Error {
    match scalar {
        Scalar::Bool => error.in_element(word != 0),
        _ => error.in_element(scalar.integer(word)),
    }
}

/// Adds a key that is a string to the path of `error`.
#[cold]
pub fn in_string_key(error: Error, key: &[u8]) -> Error {
    error.in_element(format_args!("\"{}\"", Excerpt(key)))
}

/// Adds an entry of the `flatc` style to the path of `error`. `entry` is at the start of its object, and `scalar` is
/// the type of its key unless that is a string. An entry whose key cannot be read is named by its `position`.
#[cold]
pub fn in_flatc_entry(error: Error, entry: Reader<'_>, scalar: Option<Scalar>, position: usize) -> Error {
    let keyed = |error: Error| {
        let mut unescaped = Vec::new();
        Ok(match (find_key(entry)?, scalar) {
            (None, None) => in_string_key(error, b""),
            (None, Some(scalar)) => in_number_key(error, scalar, 0),
            (Some(mut key), None) => {
                let text = key.string(Baseline, &mut unescaped)?;
                in_string_key(error, text.window(key.buffer(), &unescaped).bytes())
            }
            (Some(mut key), Some(Scalar::Bool)) => in_number_key(error, Scalar::Bool, key.bool()?.into()),
            (Some(mut key), Some(scalar)) => {
                in_number_key(error, scalar, key.integer(Baseline, scalar.min(), scalar.max())?)
            }
        })
    };
    keyed(error.clone()).unwrap_or_else(|_: Error| error.in_element(position))
}

/// A reader at the value of the member `key`, which may come after the value in which reading failed.
fn find_key(mut entry: Reader<'_>) -> Result<Option<Reader<'_>>> {
    let (limits, mut separator) = (Limits::new(), b'{');
    while entry.next_member(core::mem::replace(&mut separator, b','))? {
        let mut unescaped = Vec::new();
        let name = entry.key(Baseline, &mut unescaped)?.window(entry.buffer(), &unescaped).bytes();
        if name == b"key" && !{ entry }.eat_null() {
            return Ok(Some(entry));
        }
        entry.skip_value(limits.levels(), &limits)?;
    }
    Ok(None)
}
