//! Reads scalars and enums from JSON.

use alloc::vec::Vec;

use super::read::{Read, Reader};
use super::read_lists::{general_list, numbers};
use super::slots::{LeafType, ValueRef};
use crate::Result;
use crate::internal::json::{self, QuotedNames};
use crate::internal::mem::window::Window;
use crate::internal::rules::Scalar;
use crate::internal::rules::json::{enums, flatc};
use crate::internal::simd::{Baseline, Isa};
use crate::typed::describe::Field;
use crate::typed::kinds::Numeric;
use crate::typed::number::{Enum, Number};
use crate::typed::visit::{Mode, Place};

/// What the reader needs to know of a [`Number`].
pub struct NumberType {
    scalar: Scalar,
    values: Option<&'static Enum>,
    /// The quoted names, if this is a small enum.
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

    /// Reads a value in any form. The result is `None` for an unknown enum value that is ignored.
    #[inline(never)]
    pub fn read(&self, r: &mut Reader<'_>, field: &Field) -> Result<Option<u64>> {
        Ok(match (self.values, self.scalar) {
            (Some(values), scalar) => general_enum(r, values, scalar)?,
            (_, Scalar::Bool) => Some(r.input.bool()?.into()),
            (_, Scalar::F32) => Some(f32::to_word(r.input.float(Baseline)?)),
            (_, Scalar::F64) => Some(f64::to_word(r.input.float(Baseline)?)),
            (_, scalar) => Some(general_integer(r, scalar, field)?),
        })
    }
}

#[inline(always)]
fn general_integer(r: &mut Reader<'_>, scalar: Scalar, field: &Field) -> Result<u64> {
    if let Some(hash) = field.hash
        && let Some(word) = flatc::read_hashed(&mut r.input, hash, scalar)?
    {
        return Ok(word);
    }
    let known = r.enums.iter().copied();
    let read = r.input.integer(Baseline, scalar.min(), scalar.max());
    read.or_else(|error| enums::read_as_integer(&mut r.input, scalar, known).ok_or(error))
}

#[inline(never)]
fn general_enum(r: &mut Reader<'_>, values: &Enum, scalar: Scalar) -> Result<Option<u64>> {
    let word = enums::read(&mut r.walk.input, &values, scalar, r.walk.ignore_unknown)?;
    if word.is_none() {
        r.ignored_at = r.input.position();
    }
    Ok(word)
}
