//! The bytes that the option `hex` picks, which are a string of hex digits in every style.

use alloc::vec::Vec;

use crate::internal::json::{Reader, Writer};
use crate::internal::rules::spelling::suggest;
use crate::internal::simd::Baseline;
use crate::{Error, Excerpt, Result};

/// Fails unless `name` is among the `known` names of the schema's fields of bytes.
pub fn check_name<'k>(name: &str, known: impl Iterator<Item = &'k str> + Clone) -> Result<()> {
    if known.clone().any(|known| known == name) {
        return Ok(());
    }
    // A field is named alone, so the end of a path is what was meant.
    let end = name.rsplit('.').next().filter(|_| !name.starts_with('[')).unwrap_or(name);
    let (hint, name) = (suggest(end.as_bytes(), known), Excerpt(name.as_bytes()));
    Err(Error::invalid(format_args!("cannot spell \"{name}\" in hex: no field of bytes has that name{hint}")))
}

#[inline(never)]
pub fn write(out: &mut Writer<'_>, bytes: &[u8]) {
    let digit = |value: u8| b"0123456789abcdef"[usize::from(value)];
    out.out.put_byte(b'"');
    out.out.put_each(bytes, |&byte| [digit(byte >> 4), digit(byte & 15)]);
    out.out.put_byte(b'"');
}

/// Appends the bytes that the next string spells, in either case.
#[inline(never)]
pub fn read(input: &mut Reader<'_>, bytes: &mut Vec<u8>) -> Result<()> {
    let (at, mut unescaped) = (input.position(), Vec::new());
    let text = input.string(Baseline, &mut unescaped)?.window(input.buffer(), &unescaped).bytes();
    let byte = |pair: &[u8]| {
        let digit = |at: usize| char::from(*pair.get(at)?).to_digit(16);
        Some((digit(0)? << 4 | digit(1)?) as u8)
    };
    let read = text.chunks(2).try_for_each(|pair| byte(pair).map(|byte| bytes.push(byte)));
    read.ok_or_else(|| Error::invalid("expected bytes in hex, with two digits for each").at(at))
}
