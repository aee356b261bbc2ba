//! Reads packed runs of numbers.

use super::context::{Context, STOP};
use super::lists::{ReadAll, in_element};
use super::number_wire_type;
use super::numbers::is_closed;
use super::read::Cursor;
use super::sequence::{Sequence, reserve};
use crate::call;
use crate::internal::mem::input::Part;
use crate::internal::protobuf::varints::{self, GROUP};
use crate::internal::protobuf::wire;
use crate::internal::rules::Scalar;
use crate::internal::rules::protobuf::uneven_run;
use crate::internal::simd::{BLOCK, Isa};
use crate::typed::describe::Field;
use crate::typed::filling::Filling;
use crate::typed::kinds::Numeric;
use crate::typed::number::Number;
use crate::typed::visit::Mode;

/// All runs of varints of one type share the code that this calls.
#[inline(always)]
pub(super) fn varints<'a, I: Isa, K: ReadAll<'a, S::Item>, S: Sequence<'a>>(
    isa: I,
    cx: &mut Context<'a>,
    sequence: &mut S,
    from: &Cursor<'a, '_>,
    into: (&'static Field, Mode),
) -> usize {
    call!(isa => apart short_run::<_, K, S>(cx, sequence, from, into))
}

/// Most runs are a few small numbers, which take one step and need none of a loop's registers.
#[inline(always)]
fn short_run<'a, I: Isa, K: ReadAll<'a, S::Item>, S: Sequence<'a>>(
    isa: I,
    cx: &mut Context<'a>,
    sequence: &mut S,
    from: &Cursor<'a, '_>,
    into: (&'static Field, Mode),
) -> usize {
    if I::SHUFFLES && (into.1 != Mode::Merge || sequence.has_none()) {
        let mut list = sequence.open(cx.arena, Mode::Fresh, None);
        if let Some(next) = K::read_short_run(isa, cx, *from, &mut list) {
            list.close();
            return next;
        }
    }
    call!(isa => apart run::<_, K, S>(cx, sequence, from, into))
}

#[inline(always)]
pub(super) fn run<'a, I: Isa, K: ReadAll<'a, S::Item>, S: Sequence<'a>>(
    isa: I,
    cx: &mut Context<'a>,
    sequence: &mut S,
    from: &Cursor<'a, '_>,
    (field, mode): (&'static Field, Mode),
) -> usize {
    let mut list = sequence.open(cx.arena, mode, None);
    let next = K::read_run(isa, cx, *from, field, &mut list);
    list.close();
    next
}

impl<const E: u8> Numeric<E> {
    /// Reads a run of varints that makes one group, and returns the position after it.
    #[inline(always)]
    pub(super) fn short_packed<I: Isa, N: Number>(
        isa: I,
        cx: &mut Context<'_>,
        from: Cursor<'_, '_>,
        list: &mut impl Filling<N>,
    ) -> Option<usize> {
        let len = usize::from(from.first::<1>()[0]);
        let end = from.part().before(from.at() + 1 + len).filter(|_| const { takes_any::<N>() })?.end();
        let (group, count) = varints::read_group(
            isa,
            (from.skip::<BLOCK>(1).first(), len),
            #[inline(always)]
            |raw| N::from_word(Self::word(N::SCALAR, raw)),
        )?;
        if !reserve(list, cx, GROUP, from.at() + 1) {
            return Some(STOP);
        }
        list.fill(
            #[inline(always)]
            |spare| spare.put_first(group, count),
        );
        Some(end)
    }

    #[inline(always)]
    pub(super) fn packed<'a, I: Isa, N: Number>(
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
                cx.fail(uneven_run(bytes.len(), size).at(at as u32));
                return None;
            }
            reserve(list, cx, bytes.len() / size, at).then_some(())?;
            list.extend(bytes);
            return Some(());
        }
        if bytes.is_empty() {
            return Some(());
        }
        // The last group is stored whole, and holds at least one value.
        reserve(list, cx, count(isa, part, at) + GROUP - 1, at).then_some(())?;
        loop {
            if const { takes_any::<N>() } {
                at = list.fill(
                    #[inline(always)]
                    |spare| {
                        while let Some(spot) = part.ahead(at)
                            && let Some(len) = varints::read_block(
                                isa,
                                (spot.first(), part.end() - at),
                                spare,
                                #[inline(always)]
                                |raw| N::from_word(Self::word(N::SCALAR, raw)),
                            )
                        {
                            at += len;
                        }
                        at
                    },
                );
            }
            let Some(spot) = part.ahead(at) else { return Some(()) };
            let value;
            (value, at) = match Self::quick(isa, spot.first()) {
                Some((value, len)) if at + len <= part.end() => (Some(value), at + len),
                _ => Self::general(cx, part, at, field),
            };
            if at == STOP {
                in_element(cx, list.count());
                return None;
            }
            value.into_iter().for_each(|value| list.push(value));
        }
    }
}

/// Whether every varint is a valid `N`. For other types, a value may be out of range or unknown.
const fn takes_any<N: Number>() -> bool {
    !is_closed::<N>() && (N::SCALAR.size() >= 4 || matches!(N::SCALAR, Scalar::Bool))
}

/// How many varints end from `at` on.
#[inline(always)]
fn count<I: Isa>(isa: I, part: Part<'_, '_>, mut at: usize) -> usize {
    let mut count = 0;
    while let Some(spot) = part.ahead(at) {
        count += varints::last_bytes(isa, spot.first(), part.end() - at).count_ones() as usize;
        at += BLOCK;
    }
    count
}
