//! Reads scalars and enums from JSON.

use core::fmt;

use super::read::{Read, Reader};
use crate::json::{self, parse_integer};
use crate::simd::{Baseline, Isa};
use crate::spelling::suggest;
use crate::typed::describe::Field;
use crate::typed::kinds::Numeric;
use crate::typed::number::{Enum, Number, Scalar};
use crate::typed::visit::{Mode, Place, Target};
use crate::{Error, Excerpt, Result};

/// The names of an enum of up to so many values are all compared at once, which needs no branch.
const FEW_NAMES: usize = 8;

impl<const E: u8, N: Number> Read<N> for Numeric<E> {
    const HOLDS_NULL: bool = matches!(N::ENUM, Some(values) if values.is_null);
    const IS_NUMBER: bool = true;

    #[inline(always)]
    fn quick<I: Isa>(isa: I, input: &mut json::Reader<'_>, _: Mode, place: &mut impl Place<N>) -> bool {
        let word = match (N::ENUM, N::SCALAR) {
            (Some(_), _) if N::NAMES.len() > FEW_NAMES => None,
            (Some(values), _) => input.quick_choice(isa, N::NAMES).map(|position| values.values[position].1),
            (_, Scalar::Bool) => input.quick_bool().map(u64::from),
            (_, Scalar::F32) => input.quick_float(isa).map(f32::to_word),
            (_, Scalar::F64) => input.quick_float(isa).map(f64::to_word),
            // In the `flatc` style a string may stand for its hash, even one of digits.
            _ if input.relaxed && input.quick_peek() == b'"' => None,
            (_, scalar) => input.quick_integer(isa, scalar.min(), scalar.max()),
        };
        word.map(|word| place.set(N::from_word(word))).is_some()
    }

    #[inline(always)]
    fn read<I: Isa>(isa: I, r: &mut Reader<'_>, into: Target<&mut impl Place<N>>) -> Result<bool> {
        let word = match (N::ENUM, N::SCALAR) {
            (Some(values), scalar) => any_enum(r, values, scalar)?,
            (_, Scalar::Bool) => Some(r.input.bool()?.into()),
            (_, Scalar::F32) => Some(f32::to_word(r.input.float(isa)?)),
            (_, Scalar::F64) => Some(f64::to_word(r.input.float(isa)?)),
            (_, scalar) => match hashed(r, scalar, into.field)? {
                None => Some(r.input.integer(isa, scalar.min(), scalar.max())?),
                hash => hash,
            },
        };
        Ok(word.map(|word| into.place.set(N::from_word(word))).is_some())
    }
}

/// The hash of the string that comes next, if `field` takes one.
#[inline(always)]
fn hashed(r: &mut Reader<'_>, scalar: Scalar, field: &Field) -> Result<Option<u64>> {
    match field.hash {
        Some(hash) if r.is_flatc() && matches!(r.input.peek(), b'"' | b'\'') => {
            Ok(Some(scalar.load(&hash.of(&r.input.scalar_text("a string")?, scalar.size()).to_le_bytes())))
        }
        _ => Ok(None),
    }
}

/// A name, a number, or the names of flags. `None` if it is unknown, and ignored.
#[inline(never)]
fn any_enum(r: &mut Reader<'_>, values: &Enum, scalar: Scalar) -> Result<Option<u64>> {
    let (first, start, is_flatc) = (r.input.peek(), r.input, r.is_flatc());
    if values.is_null && !is_flatc && r.input.eat_null() {
        return Ok(Some(0));
    }
    let unknown = |r: &mut Reader<'_>, cause: fmt::Arguments<'_>| {
        r.ignored_at = r.input.position();
        r.unknown(|| Error::unknown(cause).at(start.position())).map(|()| None)
    };
    if first == b'"' || is_flatc && (first == b'\'' || first == b'_' || first.is_ascii_alphabetic()) {
        let text = r.input.scalar_text("")?;
        // flatc lets the enum's own name come first.
        let word = |name: &[u8]| values.word_of(name.rsplit(|&byte| is_flatc && byte == b'.').next()?);
        let flags = || text.split(|&byte| byte == b' ').try_fold(0, |all, name| Some(all | word(name)?));
        if let Some(word) = if values.bit_flags { flags() } else { word(&text) } {
            return Ok(Some(word));
        }
        if parse_integer(&text, is_flatc).is_none() {
            let hint = Hint(&text, values);
            let (text, name) = (Excerpt(&text), values.name);
            return unknown(
                r,
                format_args!("unknown enum value \"{text}\": `{name}` has no such name{hint}"),
            );
        }
        r.input = start;
    } else if !matches!(first, b'-' | b'+' | b'0'..=b'9') {
        return Err(start.wrong_type("the name or the number of an enum value"));
    }
    match r.input.integer(Baseline, scalar.min(), scalar.max())? {
        word if values.accepts(word) => Ok(Some(word)),
        word => unknown(
            r,
            format_args!(
                "unknown enum value {}: `{}` is closed, and has no such number",
                word as i64, values.name
            ),
        ),
    }
}

/// Suggests a name, but only when it is shown: a value that is ignored must not pay for the search.
struct Hint<'a>(&'a [u8], &'a Enum);

impl fmt::Display for Hint<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&suggest(self.0, self.1.values.iter().map(|(name, _)| *name)))
    }
}
