//! Reads scalars and enums from Protobuf, alone and in runs.

use super::lists::{ReadAll, in_element, reserve};
use super::read::{Context, Cursor, Read, STOP};
use super::write::write_field;
use super::{is_small, number_wire_type};
use crate::input::Part;
use crate::protobuf::{Reader, unzigzag, wire};
use crate::simd::{Baseline, Isa};
use crate::typed::describe::Field;
use crate::typed::filling::Filling;
use crate::typed::kinds::{Numeric, Value, encoding};
use crate::typed::number::{Number, Scalar};
use crate::typed::visit::{Place, Target};
use crate::{Error, Result};

impl<const E: u8> Numeric<E> {
    /// The word for a varint. A narrow integer's may be out of its range.
    #[inline(always)]
    pub(super) fn word<N: Number>(raw: u64) -> u64 {
        match N::SCALAR {
            Scalar::Bool => (raw != 0).into(),
            Scalar::I32 if E == encoding::ZIGZAG => unzigzag((raw as u32).into()) as u64,
            _ if E == encoding::ZIGZAG => unzigzag(raw) as u64,
            Scalar::I64 | Scalar::U64 => raw,
            scalar if scalar.is_signed() => raw as i32 as u64,
            _ => (raw as u32).into(),
        }
    }

    #[inline(always)]
    fn fits<N: Number>(word: u64) -> bool {
        N::SCALAR.size() >= 4 || N::from_word(word).to_word() == word
    }

    /// The value that `ahead` starts with and its length, if it is a usual one.
    #[inline(always)]
    pub(super) fn quick<I: Isa, N: Number>(isa: I, ahead: &[u8; 8]) -> Option<(N, usize)> {
        let (raw, len) = match const { number_wire_type(N::SCALAR, E) } {
            wire::VARINT if const { is_small::<N>() } => (ahead[0] < 0x80).then_some((ahead[0].into(), 1))?,
            wire::VARINT => isa.leading_varint(ahead)?,
            _ => return Some((N::from_word(N::SCALAR.load(ahead)), N::SCALAR.size())),
        };
        let word = Self::word::<N>(raw);
        let is_usual = Self::fits::<N>(word)
            && N::ENUM.is_none_or(|values| !values.closed || values.quick_position(word).is_some());
        is_usual.then(|| (N::from_word(word), len as usize))
    }

    /// Reads any varint, and returns the position after it. A number that a closed enum lacks is set aside.
    #[inline(never)]
    pub(super) fn any<N: Number>(
        cx: &mut Context<'_>,
        part: Part<'_, '_>,
        at: usize,
        field: &'static Field,
    ) -> (Option<N>, usize) {
        let mut input = Reader::new(part.buffer(), at as u32..part.end() as u32);
        let mut read = || -> Result<_> {
            let word = Self::word::<N>(input.varint(Baseline)?);
            if !Self::fits::<N>(word) {
                return Err(Error::out_of_range(N::SCALAR.integer(word), N::SCALAR.range()).at(at as u32));
            }
            if !is_closed::<N>() || field.is_map_value || Self::is_declared(&N::from_word(word)) {
                return Ok(Some(N::from_word(word)));
            }
            cx.rare().strays.extend(write_field::<Self, N>(field, &N::from_word(word))?);
            Ok(None)
        };
        match read() {
            Ok(value) => (value, input.position() as usize),
            Err(error) => (None, cx.fail(error)),
        }
    }
}

impl<'a, const E: u8, N: Number> Read<'a, N> for Numeric<E> {
    #[inline(always)]
    fn wire_type(_: &Field) -> u32 {
        const { number_wire_type(N::SCALAR, E) }
    }

    /// A value that reaches past the end of its message is found out by the loop over the fields.
    #[inline(always)]
    fn read<I: Isa>(
        isa: I,
        cx: &mut Context<'a>,
        from: Cursor<'a, '_>,
        mut into: Target<impl Place<N>>,
    ) -> usize {
        let (value, next) = match Self::quick(isa, from.first()) {
            Some((value, len)) => (value, from.at() + len),
            None => {
                crate::unlikely();
                match Self::any(cx, from.part(), from.at(), into.field) {
                    (Some(value), next) => (value, next),
                    (None, next) if is_closed::<N>() && next != STOP => return cx.pause(next, false),
                    (None, _) => return STOP,
                }
            }
        };
        into.place.set(value);
        next
    }
}

pub(super) const fn is_closed<N: Number>() -> bool {
    matches!(N::ENUM, Some(values) if values.closed)
}

impl<'a, const E: u8, N: Number> ReadAll<'a, N> for Numeric<E> {
    const PACKS: bool = true;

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
            Some(()) if is_closed::<N>() && cx.has_strays() => cx.pause(part.end(), true),
            Some(()) => part.end(),
            None => STOP,
        }
    }

    #[inline(always)]
    fn read_all<I: Isa>(
        isa: I,
        cx: &mut Context<'a>,
        mut from: Cursor<'a, '_>,
        field: &'static Field,
        list: &mut impl Filling<N>,
    ) -> usize {
        loop {
            let (value, next) = match Self::quick(isa, from.first()) {
                Some((value, len)) => (Some(value), from.at() + len),
                None => Self::any(cx, from.part(), from.at(), field),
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
