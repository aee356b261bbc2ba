//! Reads strings, bytes, messages and maps from Protobuf.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use core::marker::PhantomData;

use super::context::{Context, STOP};
use super::for_kernel;
use super::general::{end_group, reader};
use super::lists::in_element;
use super::message::{body, delimited_body, delimited_message};
use super::read::{Cursor, Decode, Read, ViewReader};
use super::write::Encode;
use crate::in_place::Byte;
use crate::internal::mem::input::Part;
use crate::internal::protobuf::{leading_length, wire};
use crate::internal::simd::{BLOCK, Isa};
use crate::typed::describe::{Field, Type};
use crate::typed::entry::{ENTRY, KEY, VALUE};
use crate::typed::flatbuffers::Content;
use crate::typed::kinds::{Boxed, Bytes, Composite, Map, StrFrom, Text, Value};
use crate::typed::owned_bytes::OwnedBytes;
use crate::typed::stack::{self, aside, with_place};
use crate::typed::visit::{Bits, Mode, Place, Plain, Target, open_box};
use crate::unknown::LOST;
use crate::{Error, call};

impl<'a, 'i> Cursor<'a, 'i> {
    /// Where the length-delimited value here starts, and the part that ends with it.
    #[inline(always)]
    pub(super) fn delimited(self, cx: &mut Context<'_>) -> Option<(usize, Part<'a, 'i>)> {
        delimited(cx, self.part(), self.at(), self.first())
    }
}

#[inline(always)]
fn delimited<'a, 'i>(
    cx: &mut Context<'_>,
    part: Part<'a, 'i>,
    at: usize,
    length: &[u8; 2],
) -> Option<(usize, Part<'a, 'i>)> {
    if let Some((len, prefix)) = leading_length(length)
        && let start = at + prefix as usize
        && let Some(part) = part.before(start + len as usize)
    {
        return Some((start, part));
    }
    let (start, end) = general_delimited(cx, part, at);
    Some((start, part.before(end)?))
}

#[cold]
#[inline(never)]
fn general_delimited(cx: &mut Context<'_>, part: Part<'_, '_>, at: usize) -> (usize, usize) {
    match reader(part, at).delimited() {
        Ok(range) => (range.start as usize, range.end as usize),
        Err(error) => (0, cx.fail(error)),
    }
}

impl<'a, S: StrFrom<'a>> Read<'a, S> for Text {
    #[inline(always)]
    fn read<I: Isa, const GROUP: bool>(
        isa: I,
        cx: &mut Context<'a>,
        from: Cursor<'a, '_>,
        mut into: Target<impl Place<S>>,
    ) -> usize {
        read_text(isa, cx, from, into.place.open(into.mode).0)
    }
}

/// A short string in ASCII takes no call.
#[inline(always)]
pub(super) fn read_text<'a, I: Isa, S: StrFrom<'a>>(
    isa: I,
    cx: &mut Context<'a>,
    from: Cursor<'a, '_>,
    value: &mut S,
) -> usize {
    #[inline(always)]
    fn other<'a, I: Isa, S: StrFrom<'a>>(
        isa: I,
        cx: &mut Context<'a>,
        value: &mut S,
        part: Part<'a, '_>,
        from: (usize, u16),
    ) -> usize {
        call!(isa => apart general_text(cx, value, part, from))
    }
    let len = usize::from(from.first::<1>()[0]);
    let Some(text) = from.skip::<BLOCK>(1).short_ascii(isa, len) else {
        crate::unlikely();
        let length = (from.at(), u16::from_le_bytes(*from.first()));
        return for_kernel!(cx.cpu, |isa: I| other(isa, cx, value, from.part(), length));
    };
    value.assign(text);
    from.at() + 1 + len
}

#[inline(always)]
fn general_text<'a, I: Isa, S: StrFrom<'a>>(
    isa: I,
    cx: &mut Context<'a>,
    value: &mut S,
    part: Part<'a, '_>,
    (at, length): (usize, u16),
) -> usize {
    let Some((start, part)) = delimited(cx, part, at, &length.to_le_bytes()) else { return STOP };
    match part.text(isa, start, part.end() - start) {
        Some(text) => value.assign(text),
        None => return cx.fail(Error::not_utf8(start as u32, &part.buffer()[start..part.end()])),
    }
    part.end()
}

impl<'a, C, B: Byte> Read<'a, &'a [B]> for Bytes<C> {
    #[inline(always)]
    fn read<I: Isa, const GROUP: bool>(
        _: I,
        cx: &mut Context<'a>,
        from: Cursor<'a, '_>,
        mut into: Target<impl Place<&'a [B]>>,
    ) -> usize {
        let Some((start, part)) = from.delimited(cx) else { return STOP };
        into.place.set(B::from_unsigned(&part.buffer()[start..part.end()]));
        part.end()
    }
}

impl<'a, C: Content, T: OwnedBytes> Read<'a, T> for Bytes<C> {
    #[inline(always)]
    fn read<I: Isa, const GROUP: bool>(
        _: I,
        cx: &mut Context<'a>,
        from: Cursor<'a, '_>,
        mut into: Target<impl Place<T>>,
    ) -> usize {
        let Some((start, part)) = from.delimited(cx) else { return STOP };
        let (value, bytes) = (into.place.open(into.mode).0, &part.buffer()[start..part.end()]);
        value.assign(bytes, cx.shared);
        if const { C::IS_MESSAGE } && !cx.keeps_unknown {
            match C::without_unknown(bytes, (&cx.limits, cx.levels, &mut cx.budget)) {
                Ok(known) => known.into_iter().for_each(|known| *value = T::from_vec(known)),
                Err(error) => return cx.fail(error),
            }
        }
        part.end()
    }
}

impl<'a, const FORM: u8, M: Decode<'a> + Encode> Read<'a, M> for Composite<FORM> {
    const IS_LARGE: bool = <M as Decode>::DESCRIPTION.fields.len() > 4 || size_of::<M>() > 128;

    #[inline(always)]
    fn read<I: Isa, const GROUP: bool>(
        isa: I,
        cx: &mut Context<'a>,
        from: Cursor<'a, '_>,
        into: Target<impl Place<M>>,
    ) -> usize {
        let Target { field, mut place, mode } = into;
        if FORM == 2 && field.required {
            // A required union may turn out to hold no member.
            cx.suspect();
        }
        let (message, mode) = place.open(mode);
        let end = if GROUP {
            let end = body(isa, cx, message, from.part(), (from.at(), mode));
            end_group(cx, from.part(), end, field)
        } else {
            delimited_message(isa, cx, message, from, mode)
        };
        if const { FORM != 0 }
            && end != STOP
            && let Some(unknown) = cx.take_unknown()
        {
            return cx.keep_inner(field.number, message, unknown, end);
        }
        end
    }
}

impl<'a, K: Read<'a, T>, T: Default> Read<'a, Box<T>> for Boxed<K> {
    const IS_LARGE: bool = true;

    #[inline(always)]
    fn read<I: Isa, const GROUP: bool>(
        isa: I,
        cx: &mut Context<'a>,
        from: Cursor<'a, '_>,
        mut into: Target<impl Place<Box<T>>>,
    ) -> usize {
        if !cx.charge(size_of::<T>() as u64, from.at()) {
            return STOP;
        }
        let (value, mode) = open_box(&mut into.place, into.mode);
        K::read::<I, GROUP>(isa, cx, from, Target { field: into.field, place: Plain(value), mode })
    }
}

impl<'a, K: Read<'a, T>, T: Copy + Default> Read<'a, &'a T> for Boxed<K> {
    const IS_LARGE: bool = true;

    #[inline(always)]
    fn read<I: Isa, const GROUP: bool>(
        isa: I,
        cx: &mut Context<'a>,
        from: Cursor<'a, '_>,
        mut into: Target<impl Place<&'a T>>,
    ) -> usize {
        let Some(arena) = cx.arena.filter(|_| cx.charge(size_of::<T>() as u64, from.at())) else {
            return STOP;
        };
        // The earlier part is behind a shared reference, so the rest is merged into a copy.
        let (value, mode) = aside::<T, _>(
            #[inline(always)]
            || match into.place.get() {
                Some(earlier) => (arena.keep(|| **earlier), Mode::Merge),
                None => (arena.keep(T::default), Mode::Fresh),
            },
        );
        let next =
            K::read::<I, GROUP>(isa, cx, from, Target { field: into.field, place: Plain(&mut *value), mode });
        into.place.set(value);
        next
    }
}

/// Reads an entry into a pair.
#[derive(Default)]
struct Pair<Kinds, K, V> {
    pair: (K, V),
    has_value: bool,
    kinds: PhantomData<Kinds>,
}

impl<KK, VK> Default for Kinds<KK, VK> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

struct Kinds<KK, VK>(PhantomData<(KK, VK)>);

impl<'a, KK: Read<'a, K>, VK: Read<'a, V>, K: Default, V: Default> Decode<'a> for Pair<Kinds<KK, VK>, K, V> {
    const DESCRIPTION: &'static Type = ENTRY;
    type Seen = [u64; 1];

    #[inline(always)]
    fn read_fields(&mut self, v: &mut impl ViewReader<'a>) {
        v.read::<KK, K, _>(KEY, Plain(&mut self.pair.0));
        v.read::<VK, V, _>(VALUE, Plain(&mut self.pair.1));
    }

    #[inline(always)]
    fn read_field(&mut self, number: u32, v: &mut impl ViewReader<'a>) {
        match number {
            1 => v.read::<KK, K, _>(KEY, Plain(&mut self.pair.0)),
            2 => v.read::<VK, V, _>(VALUE, Plain(&mut self.pair.1)),
            _ => {}
        }
    }

    #[inline(always)]
    fn end(&mut self, _: Mode, seen: [u64; 1]) {
        self.has_value = seen.has(VALUE.index);
    }
}

impl<'a, KK: Read<'a, K>, VK: Read<'a, V> + Value<V>, K: Default, V: Default> Read<'a, (K, V)>
    for Map<KK, VK>
{
    #[inline(always)]
    fn read<I: Isa, const GROUP: bool>(
        isa: I,
        cx: &mut Context<'a>,
        from: Cursor<'a, '_>,
        mut into: Target<impl Place<(K, V)>>,
    ) -> usize {
        let Some((start, part)) = from.delimited(cx) else { return STOP };
        with_place(
            #[inline(always)]
            |place| {
                let entry: &mut Pair<Kinds<KK, VK>, K, V> = stack::fill(place);
                let next = delimited_body(isa, cx, entry, part, (start, Mode::Fresh));
                if !entry.has_value && into.field.child.is_some() {
                    cx.suspect();
                }
                let has_unknown = cx.take_unknown().is_some();
                // An entry whose value the enum lacks is unknown as a whole.
                if next != STOP && !VK::is_declared(&entry.pair.1) {
                    let tag = into.field.tag.with(wire::LENGTH);
                    cx.cold()
                        .unknown_fields
                        .extend(tag.bytes()[..tag.len()].iter().chain(&part.buffer()[from.at()..next]));
                    return cx.pause(next, true);
                }
                stack::take(place, |entry| into.place.set(entry.pair));
                if has_unknown && next != STOP {
                    // A map has no place for unknown fields of an entry, so their loss is noted. No schema adds a field
                    // to an entry.
                    cx.cold().unknown_fields.push(LOST);
                    return cx.pause(next, true);
                }
                next
            },
        )
    }
}

impl<'a, KK, VK, K: Ord, V> Read<'a, BTreeMap<K, V>> for Map<KK, VK>
where
    Self: Read<'a, (K, V)>,
{
    #[inline(always)]
    fn read<I: Isa, const GROUP: bool>(
        isa: I,
        cx: &mut Context<'a>,
        from: Cursor<'a, '_>,
        mut into: Target<impl Place<BTreeMap<K, V>>>,
    ) -> usize {
        let (map, mode) = into.place.open(into.mode);
        if mode == Mode::Reuse {
            map.clear();
        }
        call!(isa => apart entries::<I, Self, _, _>(cx, map, &from, into.field.shared()))
    }
}

#[inline(always)]
fn entries<'a, I: Isa, Kind: Read<'a, (K, V)>, K: Ord, V>(
    isa: I,
    cx: &mut Context<'a>,
    map: &mut BTreeMap<K, V>,
    from: &Cursor<'a, '_>,
    field: &'static Field,
) -> usize {
    let mut from = *from;
    with_place(
        #[inline(always)]
        |entry| loop {
            let next = Kind::read::<I, false>(
                isa,
                cx,
                from,
                Target { field, place: &mut *entry, mode: Mode::Fresh },
            );
            if entry.is_none()
                || next == STOP && !cx.is_paused()
                || !cx.charge(Map::<(), ()>::growth(map), from.at())
            {
                return in_element(cx, map.len());
            }
            stack::take(entry, |(key, value)| drop(map.insert(key, value)));
            match from.next(field, wire::LENGTH, next) {
                Some(following) => from = following,
                None => return next,
            }
        },
    )
}
