//! Reads scalars and enums from Protobuf, alone and in runs.

use super::lists::{ReadAll, in_element, reserve};
use super::read::{Context, Cursor, Read, STOP};
use super::write::write_field;
use super::{is_small, number_wire_type};
use crate::in_place::GROUP;
use crate::input::Part;
use crate::protobuf::{Reader, unzigzag, wire};
use crate::simd::{BLOCK, Baseline, Isa};
use crate::typed::describe::Field;
use crate::typed::filling::Filling;
use crate::typed::kinds::{Numeric, Value, encoding};
use crate::typed::number::{Number, Scalar};
use crate::typed::visit::{Place, Target};
use crate::window::low_bits;
use crate::{Error, Result};

impl<const E: u8> Numeric<E> {
    /// The word for a varint. A narrow integer's may be out of its range.
    #[inline(always)]
    fn word<N: Number>(raw: u64) -> u64 {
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
    fn quick<I: Isa, N: Number>(isa: I, ahead: &[u8; 8]) -> Option<(N, usize)> {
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
    fn any<N: Number>(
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

    /// Reads the varints that `ends` marks in the block at `at`, if none has over two bytes, and gives their length.
    #[inline(always)]
    fn short_run<N: Number>(
        part: Part<'_, '_>,
        at: usize,
        ends: u32,
        list: &mut impl Filling<N>,
    ) -> Option<usize> {
        let len = BLOCK - ends.leading_zeros() as usize;
        let (continues, count) = (!ends & low_bits(len), ends.count_ones() as usize);
        if const { is_closed::<N>() || N::SCALAR.size() == 1 }
            || ends == 0
            || continues & continues << 1 != 0
            || list.spare() < count.next_multiple_of(GROUP)
        {
            return None;
        }
        let values = short_varints(part.ahead(at)?.first());
        let mut starts = ends << 1 | 1;
        list.push_many(
            count,
            #[inline(always)]
            || {
                let value = values[starts.trailing_zeros() as usize % BLOCK];
                starts &= starts.wrapping_sub(1);
                N::from_word(Self::word::<N>(value.into()))
            },
        );
        Some(len)
    }

    #[inline(always)]
    fn packed<'a, I: Isa, N: Number>(
        isa: I,
        cx: &mut Context<'a>,
        (mut at, part): (usize, Part<'a, '_>),
        field: &'static Field,
        list: &mut impl Filling<N>,
    ) -> Option<()> {
        let bytes = &part.buffer()[at..part.end()];
        if const { number_wire_type(N::SCALAR, E) != wire::VARINT } {
            let size = N::SCALAR.size();
            if !bytes.len().is_multiple_of(size) {
                cx.fail(uneven(at, bytes.len(), size));
                return None;
            }
            reserve(list, cx, bytes.len() / size, at).then_some(())?;
            list.extend(bytes);
            return Some(());
        }
        let mut ends = stops(isa, part, at);
        let (mut count, mut block) = (ends.count_ones() as usize, at + 2 * BLOCK);
        while block < part.end() {
            (count, block) = (count + stops(isa, part, block).count_ones() as usize, block + 2 * BLOCK);
        }
        reserve(list, cx, count.next_multiple_of(GROUP), at).then_some(())?;
        loop {
            while let Some(len) = Self::short_run(part, at, ends as u32, list) {
                at += len;
                if at >= part.end() {
                    return Some(());
                }
                ends = stops(isa, part, at);
            }
            // The ends of many are known at once, so that none waits for the one before.
            let base = at + 1;
            while ends != 0
                && let Some(spot) = part.ahead(at)
                && let Some((value, _)) = Self::quick(isa, spot.first())
            {
                list.push(value);
                (at, ends) = (base + ends.trailing_zeros() as usize, ends & (ends - 1));
            }
            if at >= part.end() {
                return Some(());
            }
            if ends != 0 || at < base {
                let value;
                (value, at) = Self::any(cx, part, at, field);
                if at == STOP {
                    in_element(cx, list.count());
                    return None;
                }
                value.into_iter().for_each(|value| list.push(value));
            }
            ends = stops(isa, part, at);
        }
    }
}

/// The varint of one or two bytes that would start at each byte. With copies of the bytes, and no condition,
/// this compiles to a few vector instructions.
#[inline(always)]
fn short_varints(bytes: &[u8; BLOCK + 1]) -> [u16; BLOCK] {
    let ([lows @ .., _], [_, highs @ ..]) = (*bytes, *bytes);
    let mut values = [0; BLOCK];
    for ((value, low), high) in values.iter_mut().zip(lows).zip(highs) {
        let (low, high) = (u16::from(low), u16::from(high));
        *value = low & 0x7f | high << 7 & (low >> 7).wrapping_neg();
    }
    values
}

/// A bit for each of the 64 bytes from `at` that ends a varint within `part`.
#[inline(always)]
fn stops<I: Isa>(isa: I, part: Part<'_, '_>, at: usize) -> u64 {
    let left = part.end() - at;
    let Some(low) = part.ahead(at) else { return 0 };
    let high = part.ahead(at + if left > BLOCK { BLOCK } else { 0 }).unwrap_or(low);
    let continues = u64::from(isa.high_bits(isa.load(low.first())))
        | u64::from(isa.high_bits(isa.load(high.first()))) << BLOCK;
    !continues & u64::MAX >> (64 - left.min(64))
}

#[cold]
fn uneven(at: usize, len: usize, size: usize) -> Error {
    Error::malformed(at as u32, format_args!("{len} packed bytes are no whole number of {size}-byte values"))
}

impl<'a, const E: u8, N: Number> Read<'a, N> for Numeric<E> {
    #[inline(always)]
    fn wire_type(_: &Field) -> u32 {
        const { number_wire_type(N::SCALAR, E) }
    }

    /// A value that reaches past the end of its message is found out when the pass ends.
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

const fn is_closed<N: Number>() -> bool {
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
