//! Reads scalars and enums from Protobuf, alone and in runs.

use super::context::{Context, STOP};
use super::general::reader;
use super::lists::{ReadAll, in_element};
use super::read::{Cursor, Read};
use super::sequence::reserve;
use super::write::write_field;
use super::{is_small, number_wire_type};
use crate::internal::mem::input::Part;
use crate::internal::protobuf::wire;
use crate::internal::rules::Scalar;
use crate::internal::rules::protobuf::{check_range, word_of_varint};
use crate::internal::simd::{Baseline, Isa};
use crate::typed::describe::Field;
use crate::typed::filling::Filling;
use crate::typed::kinds::{Numeric, Value, encoding};
use crate::typed::number::Number;
use crate::typed::visit::{Place, Target};

impl<const E: u8> Numeric<E> {
    /// The word for a varint. A narrow integer's may be out of its range.
    #[inline(always)]
    pub(super) fn word(scalar: Scalar, raw: u64) -> u64 {
        word_of_varint(scalar, encoding::of(E), raw)
    }

    #[inline(always)]
    fn fits(scalar: Scalar, word: u64) -> bool {
        scalar.size() >= 4 || scalar.load(&word.to_le_bytes()) == word
    }

    /// The value that `ahead` starts with and its length, if it is a usual one.
    #[inline(always)]
    pub(super) fn quick<I: Isa, N: Number>(isa: I, ahead: &[u8; 8]) -> Option<(N, usize)> {
        let (raw, len) = match const { number_wire_type(N::SCALAR, E) } {
            wire::VARINT if const { is_small::<N>() } => (ahead[0] < 0x80).then_some((ahead[0].into(), 1))?,
            wire::VARINT => isa.leading_varint(ahead)?,
            _ => return Some((N::from_word(N::SCALAR.load(ahead)), N::SCALAR.size())),
        };
        let word = Self::word(N::SCALAR, raw);
        let is_usual = Self::fits(N::SCALAR, word)
            && N::ENUM.is_none_or(|values| !values.closed || values.quick_position(word).is_some());
        is_usual.then(|| (N::from_word(word), len as usize))
    }

    /// Reads any varint, and returns the position after it. A number that a closed enum lacks is set aside.
    #[inline(always)]
    pub(super) fn general<N: Number>(
        cx: &mut Context<'_>,
        part: Part<'_, '_>,
        at: usize,
        field: &'static Field,
    ) -> (Option<N>, usize) {
        let (word, next) = if const { is_closed::<N>() } {
            Self::general_declared(cx, part, at, field.shared(), is_declared::<N>)
        } else {
            let (word, next) = Self::general_of::<N>(cx, part, at);
            ((next != STOP).then_some(word), next)
        };
        (word.map(N::from_word), next)
    }

    /// Narrow integers get a function of their own, so that a program without them lacks the code that prints their
    /// ranges.
    #[inline(always)]
    fn general_of<N: Number>(cx: &mut Context<'_>, part: Part<'_, '_>, at: usize) -> (u64, usize) {
        if const { N::SCALAR.size() >= 4 || matches!(N::SCALAR, Scalar::Bool) } {
            Self::general_word(cx, part, at, N::SCALAR)
        } else {
            Self::general_narrow(cx, part, at, N::SCALAR)
        }
    }

    #[inline(never)]
    fn general_word(cx: &mut Context<'_>, part: Part<'_, '_>, at: usize, scalar: Scalar) -> (u64, usize) {
        let mut input = reader(part, at);
        match input.varint(Baseline) {
            Ok(raw) => (Self::word(scalar, raw), input.position() as usize),
            Err(error) => (0, cx.fail(error)),
        }
    }

    #[inline(never)]
    fn general_narrow(cx: &mut Context<'_>, part: Part<'_, '_>, at: usize, scalar: Scalar) -> (u64, usize) {
        let (word, next) = Self::general_word(cx, part, at, scalar);
        check_range(scalar, word).map_or_else(|error| (0, cx.fail(error.at(at as u32))), |word| (word, next))
    }

    /// As [`Numeric::general_declared`], for a single value, which pauses the reader if it is set aside.
    #[inline(never)]
    fn declared(
        cx: &mut Context<'_>,
        part: Part<'_, '_>,
        at: usize,
        field: &'static Field,
        is_declared: fn(u64) -> bool,
    ) -> (u64, usize) {
        match Self::general_declared(cx, part, at, field, is_declared) {
            (Some(word), next) => (word, next),
            (None, STOP) => (0, STOP),
            (None, next) => (0, cx.pause(next, false)),
        }
    }

    /// Only Protobuf's own enums are closed, and those have 32 bits.
    #[inline(never)]
    fn general_declared(
        cx: &mut Context<'_>,
        part: Part<'_, '_>,
        at: usize,
        field: &'static Field,
        is_declared: fn(u64) -> bool,
    ) -> (Option<u64>, usize) {
        let (word, next) = Self::general_word(cx, part, at, Scalar::I32);
        if next == STOP || field.is_map_value || is_declared(word) {
            return ((next != STOP).then_some(word), next);
        }
        match write_field::<Self, u64>(field, &word) {
            Ok(encoded) => cx.cold().unknown_fields.extend(encoded),
            Err(error) => return (None, cx.fail(error)),
        }
        (None, next)
    }
}

impl<'a, const E: u8, N: Number> Read<'a, N> for Numeric<E> {
    const WIRE_TYPE: u32 = number_wire_type(N::SCALAR, E);

    /// A value that reaches past the end of its message is caught by the loop over the fields.
    #[inline(always)]
    fn read<I: Isa, const GROUP: bool>(
        isa: I,
        cx: &mut Context<'a>,
        from: Cursor<'a, '_>,
        mut into: Target<impl Place<N>>,
    ) -> usize {
        let (value, next) = match Self::quick(isa, from.first()) {
            Some((value, len)) => (value, from.at() + len),
            None => {
                crate::unlikely();
                let (word, next) = if const { is_closed::<N>() } {
                    Self::declared(cx, from.part(), from.at(), into.field.shared(), is_declared::<N>)
                } else {
                    Self::general_of::<N>(cx, from.part(), from.at())
                };
                if const { is_closed::<N>() } && next == STOP {
                    return STOP;
                }
                (N::from_word(word), next)
            }
        };
        into.place.set(value);
        next
    }
}

/// The enum's table is a constant here, so a program without JSON holds none of its names.
fn is_declared<N: Number>(word: u64) -> bool {
    Numeric::<{ encoding::VARINT }>::is_declared(&N::from_word(word))
}

pub(super) const fn is_closed<N: Number>() -> bool {
    matches!(N::ENUM, Some(values) if values.closed)
}

impl<'a, const E: u8, N: Number> ReadAll<'a, N> for Numeric<E> {
    const PACKS: bool = true;

    #[inline(always)]
    fn read_short_run<I: Isa>(
        isa: I,
        cx: &mut Context<'a>,
        from: Cursor<'a, '_>,
        list: &mut impl Filling<N>,
    ) -> Option<usize> {
        Self::short_packed(isa, cx, from, list)
    }

    #[inline(always)]
    fn read_run<I: Isa>(
        isa: I,
        cx: &mut Context<'a>,
        from: Cursor<'a, '_>,
        field: &'static Field,
        list: &mut impl Filling<N>,
    ) -> usize {
        let Some((start, part)) = from.delimited(cx) else { return STOP };
        match Self::packed(isa, cx, (start, part), field, list) {
            Some(()) if const { is_closed::<N>() } && cx.has_unknown() => cx.pause(part.end(), true),
            Some(()) => part.end(),
            None => STOP,
        }
    }

    #[inline(always)]
    fn read_all<I: Isa, const GROUP: bool>(
        isa: I,
        cx: &mut Context<'a>,
        mut from: Cursor<'a, '_>,
        field: &'static Field,
        list: &mut impl Filling<N>,
    ) -> usize {
        loop {
            let (value, next) = match Self::quick(isa, from.first()) {
                Some((value, len)) => (Some(value), from.at() + len),
                None => Self::general(cx, from.part(), from.at(), field),
            };
            match value {
                _ if next == STOP => return in_element(cx, list.count()),
                Some(value) if reserve(list, cx, if list.count() == 0 { 4 } else { 1 }, from.at()) => {
                    list.push(value)
                }
                Some(_) => return STOP,
                None => return cx.pause(next, true),
            }
            let Some(following) = from.next(field, const { number_wire_type(N::SCALAR, E) }, next) else {
                return next;
            };
            from = following;
        }
    }
}
