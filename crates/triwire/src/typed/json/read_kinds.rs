//! Reads strings, bytes, messages, lists and maps from JSON.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::vec::Vec;
use core::fmt::Debug;
use core::mem;

use super::WRAPPED_BYTES_NAME;
use super::members::{UnionTag, unequal_tags};
use super::read::{Read, Reader, object, read_one};
use crate::in_place::Byte;
use crate::json::{self, decode_base64, parse_key};
use crate::simd::{BLOCK, Baseline, Isa};
use crate::typed::describe::{ELEMENT, Field, Form};
use crate::typed::entry::Entry;
use crate::typed::filling::{Filling, Overwriting};
use crate::typed::flatbuffers;
use crate::typed::frame::{self, with_place};
use crate::typed::kinds::{
    Array, Boxed, Bytes, Composite, FlexBuffer, Kind, List, Map, Nested, Numeric, OwnedStr, Raw, Reset, Text,
    Union,
};
use crate::typed::number::{Number, Scalar};
use crate::typed::visit::{Message, Mode, Place, Plain, Target, open_box};
use crate::{Error, Options, Result, call, flexbuffers, input};

impl Reader<'_> {
    /// Gives `value` a string or a key that was just read from `at`, if that is UTF-8.
    #[inline(always)]
    fn assign<I: Isa>(&mut self, isa: I, value: &mut impl OwnedStr, text: json::Text, at: u32) -> Result<()> {
        let (padded, len) = match text {
            json::Text::Verbatim(range) => (&self.input.buffer()[range.start as usize..], range.len()),
            json::Text::Unescaped(range) => {
                self.unescaped.extend([0; BLOCK]);
                (&self.unescaped[range.start as usize..], range.len())
            }
        };
        match input::Text::at_start(isa, padded, len) {
            Some(text) => value.assign(text),
            None => {
                return Err(Error::not_utf8(
                    at,
                    &self.input.buffer()[at as usize..self.input.position() as usize],
                ));
            }
        }
        self.unescaped.clear();
        Ok(())
    }
}

impl<S: OwnedStr> Read<S> for Text {
    #[inline(always)]
    fn quick<I: Isa>(isa: I, input: &mut json::Reader<'_>, mode: Mode, place: &mut impl Place<S>) -> bool {
        let Some(text) = input.quick_ascii(isa) else { return false };
        place.open(mode).0.assign(text);
        true
    }

    #[inline(always)]
    fn read<I: Isa>(isa: I, r: &mut Reader<'_>, into: Target<&mut impl Place<S>>) -> Result<bool> {
        let (at, text) = (r.input.position(), r.input.string(isa, &mut r.unescaped)?);
        r.assign(isa, into.place.open(into.mode).0, text, at).map(|()| true)
    }
}

/// How the `flatc` style gives bytes.
pub trait ParseBytes {
    fn parse(r: &mut Reader<'_>, bytes: &mut Vec<u8>, is_signed: bool) -> Result<()>;
}

impl ParseBytes for Raw {
    fn parse(r: &mut Reader<'_>, bytes: &mut Vec<u8>, is_signed: bool) -> Result<()> {
        r.input.byte_array(Baseline, bytes, is_signed)
    }
}

impl ParseBytes for FlexBuffer {
    fn parse(r: &mut Reader<'_>, bytes: &mut Vec<u8>, _: bool) -> Result<()> {
        let start = r.input.position();
        flexbuffers::from_json(&mut r.input, bytes, r.levels, r.limits)?;
        r.check_text_since(start)
    }
}

impl<M: Message> ParseBytes for Nested<M> {
    fn parse(r: &mut Reader<'_>, bytes: &mut Vec<u8>, _: bool) -> Result<()> {
        if r.input.peek() == b'[' {
            return Raw::parse(r, bytes, false);
        }
        with_place(|place| {
            let (isa, at, message) = (Baseline, r.input.position(), frame::fill::<M>(place));
            call!(isa => object(&mut *r, &mut *message, Mode::Fresh))?;
            flatbuffers::write_root(message, bytes, None, (&Options::new().limits(*r.limits), &mut r.budget))
                .map_err(|error| error.at(at))
        })?;
        r.charge(bytes.len() as u64)
    }
}

impl<C: ParseBytes, B: Byte> Read<Vec<B>> for Bytes<C> {
    #[inline]
    fn read<I: Isa>(_: I, r: &mut Reader<'_>, into: Target<&mut impl Place<Vec<B>>>) -> Result<bool> {
        let (at, mut bytes) = (r.input.position(), Vec::new());
        if r.is_flatc() {
            C::parse(r, &mut bytes, B::SCALAR.is_signed())?;
        } else {
            let text = r.input.string(Baseline, &mut r.unescaped)?;
            decode_base64(text.window(r.input.buffer(), &r.unescaped).bytes(), &mut bytes)
                .map_err(|error| error.at(at))?;
            r.unescaped.clear();
        }
        // This keeps the allocation.
        into.place.set(bytes.into_iter().map(|byte| B::from_word(byte.into())).collect());
        Ok(true)
    }

    fn read_element<I: Isa>(
        isa: I,
        r: &mut Reader<'_>,
        into: Target<&mut impl Place<Vec<B>>>,
    ) -> Result<bool> {
        if !r.is_flatc() {
            return Self::read(isa, r, into);
        }
        into.place.set(Vec::new());
        let mut separator = b'{';
        while r.input.next_member(separator)? {
            let (before, mut unescaped) = (r.input, Vec::new());
            let key = r.input.key(Baseline, &mut unescaped)?.window(r.input.buffer(), &unescaped);
            if mem::replace(&mut separator, b',') == b',' || key.bytes() != WRAPPED_BYTES_NAME.as_bytes() {
                return Err(before.unexpected(&format!("only the key \"{WRAPPED_BYTES_NAME}\"")));
            }
            if !r.input.eat_null() {
                Self::read(isa, r, Target { place: &mut *into.place, ..into })?;
            }
        }
        Ok(true)
    }
}

impl<const FORM: u8, M: Message> Read<M> for Composite<FORM> {
    const HOLDS_NULL: bool = matches!(M::TYPE.form, Form::Value);

    #[inline(always)]
    fn read<I: Isa>(isa: I, r: &mut Reader<'_>, into: Target<&mut impl Place<M>>) -> Result<bool> {
        let (message, mode) = into.place.open(into.mode);
        if const { FORM == 2 } && r.is_flatc() {
            return call!(isa => apart tagged(r, message, mode)).map(|()| true);
        }
        call!(isa => object(r, message, mode)).map(|()| true)
    }
}

/// Reads the value of a union whose tag the reader holds. Here a union is no object, and so no level.
#[inline(always)]
fn tagged<I: Isa, M: Message>(isa: I, r: &mut Reader<'_>, union: &mut M, mode: Mode) -> Result<()> {
    let mut tags = r.tags.take();
    match tags.as_mut().and_then(Iterator::next).ok_or_else(|| unequal_tags(r))? {
        UnionTag::Member(_) if { r.input }.eat_null() => {
            return Err(r.input.wrong_type("the value of the union"));
        }
        UnionTag::Member(member) => _ = read_one(isa, r, union, member, mode)?,
        UnionTag::None if !r.input.eat_null() => {
            return Err(r.input.wrong_type("null, as the union's type is NONE"));
        }
        UnionTag::None => Union::reset(ELEMENT, union),
        UnionTag::Ignored => r.skip().map(|()| Union::reset(ELEMENT, union))?,
    }
    r.tags = tags;
    Ok(())
}

impl<K: Read<T>, T: Default> Read<Box<T>> for Boxed<K> {
    const HOLDS_NULL: bool = K::HOLDS_NULL;

    #[inline(always)]
    fn read<I: Isa>(isa: I, r: &mut Reader<'_>, into: Target<&mut impl Place<Box<T>>>) -> Result<bool> {
        r.charge(size_of::<T>() as u64)?;
        let (value, mode) = open_box(into.place, into.mode);
        K::read(isa, r, Target { field: into.field, place: &mut Plain(value), mode })
    }
}

impl<K: Read<T>, T: Default> Read<Vec<T>> for List<K> {
    #[inline(always)]
    fn read<I: Isa>(isa: I, r: &mut Reader<'_>, into: Target<&mut impl Place<Vec<T>>>) -> Result<bool> {
        call!(isa => elements::<_, K, T>(r, into.place.open(into.mode).0, into.field)).map(|()| true)
    }
}

#[inline(always)]
fn elements<I: Isa, K: Read<T>, T: Default>(
    isa: I,
    r: &mut Reader<'_>,
    vec: &mut Vec<T>,
    field: &'static Field,
) -> Result<()> {
    let (mut list, mut input) = (Overwriting::new(vec, Mode::Reuse), r.input);
    let mut goes_on = input.next_element(b'[')?;
    while goes_on {
        if list.spare() == 0 {
            let guess = if K::IS_NUMBER && list.count() == 0 { input.guess_numbers(isa) } else { None };
            let more = guess.unwrap_or(const { first_capacity(size_of::<T>()) });
            if !list.grow(more, |bytes| r.may_take(bytes)) {
                return Err(r.limits.too_much_work().at(input.position()));
            }
        }
        let (position, (element, mode)) = (list.count(), list.next());
        let place = &mut Plain(element);
        if !K::quick(isa, &mut input, mode, place) {
            r.input.seek(input.position());
            if !K::read_element(isa, r, Target { field, place, mode })
                .map_err(|error| error.in_element(position))?
            {
                list.undo();
            }
            input.seek(r.input.position());
        }
        goes_on = input.next_element(b',')?;
    }
    list.close();
    r.input.seek(input.position());
    Ok(())
}

/// The text does not say how many elements there are.
const fn first_capacity(size: usize) -> usize {
    match size {
        ..=8 => 16,
        9..=256 => 4,
        _ => 1,
    }
}

impl<K: Read<T>, T: Default, const N: usize> Read<[T; N]> for Array<K> {
    #[inline]
    fn read<I: Isa>(isa: I, r: &mut Reader<'_>, into: Target<&mut impl Place<[T; N]>>) -> Result<bool> {
        let (at, mut gathered) = (r.input.position(), Vec::new());
        call!(isa => elements::<_, K, T>(r, &mut gathered, into.field))?;
        Self::set(into.place, gathered).map_err(|error| error.at(at))?;
        Ok(true)
    }
}

/// The key of a map.
pub trait ReadKey<T> {
    fn read_key<I: Isa>(isa: I, r: &mut Reader<'_>) -> Result<T>;
}

impl<S: OwnedStr> ReadKey<S> for Text {
    #[inline(always)]
    fn read_key<I: Isa>(isa: I, r: &mut Reader<'_>) -> Result<S> {
        let (at, text, mut key) = (r.input.position(), r.input.key(isa, &mut r.unescaped)?, S::default());
        r.assign(isa, &mut key, text, at).map(|()| key)
    }
}

impl<const E: u8, N: Number> ReadKey<N> for Numeric<E> {
    fn read_key<I: Isa>(_: I, r: &mut Reader<'_>) -> Result<N> {
        let (at, mut unescaped) = (r.input.position(), Vec::new());
        let key = r.input.key(Baseline, &mut unescaped)?.window(r.input.buffer(), &unescaped).bytes();
        parse_key(key, (N::SCALAR != Scalar::Bool).then(|| N::SCALAR.range()))
            .map(N::from_word)
            .map_err(|error| error.at(at))
    }
}

impl<KK, VK, K, V> Read<BTreeMap<K, V>> for Map<KK, VK>
where
    KK: Kind<K> + ReadKey<K> + 'static,
    VK: Kind<V> + 'static,
    K: Default + Ord + Debug + 'static,
    V: Default + 'static,
{
    #[inline(always)]
    fn read<I: Isa>(
        isa: I,
        r: &mut Reader<'_>,
        into: Target<&mut impl Place<BTreeMap<K, V>>>,
    ) -> Result<bool> {
        let map = into.place.open(into.mode).0;
        map.clear();
        if r.is_flatc() {
            Self::flatc_entries(r, map, into.field)
        } else {
            call!(isa => apart Self::members(r, map))
        }
        .map(|()| true)
    }
}

impl<KK: 'static, VK: 'static> Map<KK, VK> {
    #[inline(always)]
    fn members<I: Isa, K: Ord + Debug, V: Default>(
        isa: I,
        r: &mut Reader<'_>,
        map: &mut BTreeMap<K, V>,
    ) -> Result<()>
    where
        KK: ReadKey<K>,
        VK: Read<V>,
    {
        let mut separator = b'{';
        while r.input.next_member(mem::replace(&mut separator, b','))? {
            let (at, key) = (r.input.position(), KK::read_key(isa, r)?);
            // An entry counts as a level, as it does in Protobuf.
            r.descend()?;
            r.input.peek();
            with_place(
                #[inline(always)]
                |value| {
                    let into =
                        Target { field: ELEMENT, place: &mut Plain(frame::fill(value)), mode: Mode::Fresh };
                    if !VK::read(isa, r, into).map_err(|error| error.in_key(&key))? {
                        return Ok(());
                    }
                    frame::take(value, |value| Self::insert(r, map, (key, value), at)).unwrap_or(Ok(()))
                },
            )?;
            r.levels += 1;
        }
        Ok(())
    }

    #[inline(never)]
    fn flatc_entries<K, V>(r: &mut Reader<'_>, map: &mut BTreeMap<K, V>, field: &Field) -> Result<()>
    where
        KK: Kind<K>,
        VK: Kind<V>,
        K: Default + Ord + Debug + 'static,
        V: Default + 'static,
    {
        let (isa, mut separator, mut position) = (Baseline, b'[', 0);
        with_place(|place| {
            while r.input.next_element(mem::replace(&mut separator, b','))? {
                let (at, entry) = (r.input.position(), frame::fill::<Entry<KK, VK, K, V>>(place));
                let read = call!(isa => object(&mut *r, &mut *entry, Mode::Fresh))
                    .and_then(|()| entry.check_value(field));
                read.map_err(|error| error.at(at).in_element(position))?;
                // Where an unknown enum value is ignored the whole entry is: its key must not be left with the default.
                if entry.has_value || r.ignored_at <= at {
                    frame::take(place, |entry| Self::insert(r, map, (entry.key, entry.value), at))
                        .transpose()?;
                }
                position += 1;
            }
            Ok(())
        })
    }

    fn insert<K: Ord + Debug, V>(
        r: &mut Reader<'_>,
        map: &mut BTreeMap<K, V>,
        (key, value): (K, V),
        at: u32,
    ) -> Result<()> {
        use alloc::collections::btree_map::Entry::{Occupied, Vacant};
        r.charge(Self::growth(map))?;
        match map.entry(key) {
            Vacant(entry) => _ = entry.insert(value),
            Occupied(entry) => {
                return Err(Error::invalid("the key is given twice").at(at).in_key(entry.key()));
            }
        }
        Ok(())
    }
}
