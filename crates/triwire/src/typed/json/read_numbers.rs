//! Reads scalars and enums from JSON.

use alloc::vec::Vec;
use core::fmt;

use super::read::{Read, Reader};
use super::read_lists::{general_list, numbers};
use super::slots::{LeafType, ValueRef};
use crate::internal::json::{self, QuotedNames, parse_integer};
use crate::internal::mem::window::Window;
use crate::internal::rules::Scalar;
use crate::internal::rules::spelling::suggest;
use crate::internal::simd::{Baseline, Isa};
use crate::typed::describe::Field;
use crate::typed::kinds::Numeric;
use crate::typed::number::{Enum, Number};
use crate::typed::visit::{Mode, Place};
use crate::{Error, Excerpt, Result};

/// What the reader needs to know of a [`Number`].
pub struct NumberType {
    scalar: Scalar,
    values: Option<&'static Enum>,
    /// Those of a small enum.
    names: Option<&'static QuotedNames>,
}

impl<const E: u8, N: Number> Read<N> for Numeric<E> {
    const HOLDS_NULL: bool = matches!(N::ENUM, Some(values) if values.is_null);
    const NAMES: Option<&'static QuotedNames> = NumberType::of::<N>().names;
    const LEAF: LeafType<N> = N::LEAF;
    const HAS_LOOP: bool = N::ENUM.is_none();

    #[inline(always)]
    fn value_ref(value: &mut N) -> ValueRef<'_> {
        ValueRef::number(value)
    }

    #[inline(always)]
    fn fill(place: &mut impl Place<N>) {
        place.open(Mode::Fresh);
    }

    #[inline(always)]
    fn read_all<I: Isa>(isa: I, r: &mut Reader<'_>, vec: &mut Vec<N>, field: &'static Field) -> Result<()> {
        if const { N::ENUM.is_none() } {
            numbers(isa, r, vec, field)
        } else {
            general_list::<Self, N>(r, vec, field)
        }
    }

    /// A value that is ignored must leave another member as it is.
    #[inline(always)]
    fn read_member(r: &mut Reader<'_>, place: &mut impl Place<N>, field: &'static Field) -> Result<bool> {
        let mut value = N::default();
        let is_set = r.read(Self::value_ref(&mut value), field)?;
        Ok(is_set.then(|| place.set(value)).is_some())
    }
}

/// Reads a number in its usual form. Otherwise it takes nothing.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn quick_number<I: Isa, N: Number>(isa: I, input: &mut json::Reader<'_>) -> Option<N> {
    Some(N::from_word(match N::SCALAR {
        Scalar::Bool => input.quick_bool()?.into(),
        Scalar::F32 => f32::to_word(input.quick_float(isa)?),
        Scalar::F64 => f64::to_word(input.quick_float(isa)?),
        scalar => input.quick_integer(isa, scalar.min(), scalar.max())?,
    }))
}

const fn values_of<N: Number>() -> &'static [(&'static str, u64)] {
    if let Some(values) = N::ENUM { values.values } else { &[] }
}

impl NumberType {
    pub const fn of<N: Number>() -> Self {
        let names = const {
            match N::ENUM {
                Some(values) if values.count() <= QuotedNames::MOST => {
                    Some(const { &QuotedNames::new(values_of::<N>()) })
                }
                _ => None,
            }
        };
        Self { scalar: N::SCALAR, values: N::ENUM, names }
    }

    /// The value of an enum's name.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn quick_name<I: Isa>(&self, isa: I, input: &mut json::Reader<'_>) -> Option<u64> {
        if let Some(names) = self.names {
            return names.take(isa, input);
        }
        let (values, mut rest) = (self.values?, *input);
        let word = values.word_of(Window::new(input.buffer(), rest.quick_string(isa)?).bytes())?;
        input.seek(rest.position());
        Some(word)
    }

    /// A value in any form. `None` if it is unknown, and ignored.
    #[inline(never)]
    pub fn read(&self, r: &mut Reader<'_>, field: &Field) -> Result<Option<u64>> {
        Ok(match (self.values, self.scalar) {
            (Some(values), scalar) => general_enum(r, values, scalar)?,
            (_, Scalar::Bool) => Some(r.input.bool()?.into()),
            (_, Scalar::F32) => Some(f32::to_word(r.input.float(Baseline)?)),
            (_, Scalar::F64) => Some(f64::to_word(r.input.float(Baseline)?)),
            (_, scalar) => match hashed(r, scalar, field)? {
                None => Some(r.input.integer(Baseline, scalar.min(), scalar.max())?),
                hash => hash,
            },
        })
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
fn general_enum(r: &mut Reader<'_>, values: &Enum, scalar: Scalar) -> Result<Option<u64>> {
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
