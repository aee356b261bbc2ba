//! Writes each kind of field as Protobuf.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::write::{Encode, RareMessage, Unknown, Write, Writer, content};
use super::{flat, for_kernel, is_small, message_wire_type, number_wire_type};
use crate::in_place::{Byte, as_stored};
use crate::internal::mem::output::Room;
use crate::internal::protobuf::{self, Mark, Tag, wire, zigzag};
use crate::internal::simd::Isa;
use crate::typed::describe::{Field, Form};
use crate::typed::entry::{KEY, VALUE};
use crate::typed::flatbuffers::Content;
use crate::typed::kinds::{AnyStr, Array, Boxed, Bytes, Composite, List, Map, Numeric, Text, encoding};
use crate::typed::number::Number;
use crate::typed::owned_bytes::OwnedBytes;
use crate::{Result, call};

impl<const E: u8> Numeric<E> {
    /// The number that its varint holds.
    #[inline(always)]
    pub(super) fn raw<N: Number>(value: N) -> u64 {
        if E == encoding::ZIGZAG { zigzag(value.to_word() as i64) } else { value.to_word() }
    }

    #[inline(always)]
    fn put<'o, 'a, I: Isa, N: Number>(isa: I, room: Room<'o, 'a>, tag: Tag, value: N) -> Room<'o, 'a> {
        let wire_type = const { number_wire_type(N::SCALAR, E) };
        let room = tag.with(wire_type).put(room);
        match wire_type {
            wire::FIXED32 => room.put((value.to_word() as u32).to_le_bytes()),
            wire::FIXED64 => room.put(value.to_word().to_le_bytes()),
            _ => protobuf::compact_varint(isa, room, Self::raw(value), const { is_small::<N>() }),
        }
    }

    #[inline(always)]
    fn write_unpacked<I: Isa, N: Number>(isa: I, w: &mut Writer<'_>, tag: Tag, values: &[N]) {
        for &value in values {
            Self::put(isa, w.out.room(), tag, value).done();
        }
    }

    /// A run of fixed-width numbers is one copy, which is less work than a call.
    #[inline(always)]
    fn write_packed<I: Isa, N: Number>(isa: I, w: &mut Writer<'_>, tag: Tag, values: &[N]) {
        match (const { number_wire_type(N::SCALAR, E) }, as_stored(values)) {
            (wire::VARINT, _) => for_kernel!(w.cpu, |isa: I| Self::enter_varints(isa, w, tag, values)),
            (_, Some(bytes)) => w.out.field(tag).slice(bytes),
            (wire::FIXED32, _) => {
                w.out.field(tag).packed_fixed(isa, values, |value| (value.to_word() as u32).to_le_bytes())
            }
            _ => w.out.field(tag).packed_fixed(isa, values, |value| value.to_word().to_le_bytes()),
        }
    }

    #[inline(always)]
    fn enter_varints<I: Isa, N: Number>(isa: I, w: &mut Writer<'_>, tag: Tag, values: &[N]) {
        call!(isa => apart Self::write_varints(w, tag, values));
    }

    #[inline(always)]
    fn write_varints<I: Isa, N: Number>(isa: I, w: &mut Writer<'_>, tag: Tag, values: &[N]) {
        let mark = w.out.field(tag).open();
        w.out.varints(
            isa,
            values,
            #[inline(always)]
            |value| Self::raw(value),
        );
        w.out.close(mark);
    }
}

impl<const E: u8, N: Number> Write<N> for Numeric<E> {
    #[inline(always)]
    fn write_after<'o, 'a, I: Isa>(
        isa: I,
        room: Room<'o, 'a>,
        field: &'static Field,
        value: &N,
    ) -> Room<'o, 'a> {
        Self::put(isa, room, field.tag, *value)
    }

    #[inline(always)]
    fn write<I: Isa>(isa: I, w: &mut Writer<'_>, field: &'static Field, value: &N) -> Result<()> {
        Self::put(isa, w.out.room(), field.tag, *value).done();
        Ok(())
    }

    #[inline(always)]
    fn write_all<I: Isa>(isa: I, w: &mut Writer<'_>, field: &'static Field, values: &[N]) -> Result<()> {
        if field.packed {
            Self::write_packed(isa, w, field.tag.with(wire::LENGTH), values);
            return Ok(());
        }
        call!(isa => inline Self::write_unpacked(w, field.tag, values));
        Ok(())
    }
}

#[inline(always)]
fn slice<I: Isa>(isa: I, w: &mut Writer<'_>, tag: Tag, bytes: &[u8]) {
    #[inline(always)]
    fn put(_: impl Isa, w: &mut Writer<'_>, tag: Tag, bytes: &[u8]) {
        w.out.field(tag).slice(bytes);
    }
    call!(isa => apart put(w, tag, bytes));
}

impl<S: AnyStr> Write<S> for Text {
    #[inline(always)]
    fn write<I: Isa>(isa: I, w: &mut Writer<'_>, field: &'static Field, value: &S) -> Result<()> {
        let tag = field.tag.with(wire::LENGTH);
        match value.block() {
            Some((block, len)) => w.out.field(tag).short(block, len),
            None => slice(isa, w, tag, value.text().as_bytes()),
        }
        Ok(())
    }
}

impl<C, B: Byte> Write<&[B]> for Bytes<C> {
    #[inline(always)]
    fn write<I: Isa>(isa: I, w: &mut Writer<'_>, field: &'static Field, value: &&[B]) -> Result<()> {
        slice(isa, w, field.tag.with(wire::LENGTH), B::to_unsigned(value));
        Ok(())
    }
}

impl<C: Content, T: OwnedBytes> Write<T> for Bytes<C> {
    #[inline(always)]
    fn write<I: Isa>(isa: I, w: &mut Writer<'_>, field: &'static Field, value: &T) -> Result<()> {
        if const { C::IS_MESSAGE } && w.unknown == Unknown::Drop {
            // The size of the message is not known yet, so its values share one budget, to which each adds its part.
            let shared = w.limits.budget(0);
            let mut left = (shared - w.spent).saturating_add(w.limits.budget_for_more(value.bytes().len()));
            let known = C::without_unknown(value.bytes(), (w.limits, w.levels, &mut left))?;
            w.spent = shared.saturating_sub(left);
            if let Some(known) = known {
                return Self::write(isa, w, field, &known.as_slice());
            }
        }
        Self::write(isa, w, field, &value.bytes())
    }
}

impl<const FORM: u8, M: Encode> Write<M> for Composite<FORM> {
    const HAS_NO_ROOM: bool = FORM != 0;

    #[inline(always)]
    fn write<I: Isa>(isa: I, w: &mut Writer<'_>, field: &'static Field, value: &M) -> Result<()> {
        if const { M::DESCRIPTION.is_rare && !matches!(M::DESCRIPTION.form, Form::MessageSet) } {
            write_rare(w, field.shared(), &value, value.unknown_bytes())
        } else if const { M::DESCRIPTION.is_flat && I::INLINES }
            && !field.group
            && w.levels > 0
            && value.unknown_bytes().is_empty()
        {
            flat::write_field(isa, w.out.room(), field.tag, value);
            Ok(())
        } else {
            let mark = open_message(w, field);
            content(isa, w, value)?;
            close_message(w, field, mark);
            Ok(())
        }
    }
}

#[inline(never)]
fn write_rare(w: &mut Writer<'_>, field: &Field, message: &dyn RareMessage, unknown: &[u8]) -> Result<()> {
    let mark = open_message(w, field);
    w.descend()?;
    message.write_fields(w)?;
    w.ascend(unknown)?;
    close_message(w, field, mark);
    Ok(())
}

/// Writes the tag of a message, and unless it is a group, leaves room for its length.
#[inline(always)]
fn open_message(w: &mut Writer<'_>, field: &Field) -> Option<Mark> {
    let place = w.out.field(field.tag.with(message_wire_type(field)));
    if field.group {
        place.nothing();
        return None;
    }
    Some(place.open())
}

#[inline(always)]
fn close_message(w: &mut Writer<'_>, field: &Field, mark: Option<Mark>) {
    match mark {
        Some(mark) => w.out.close(mark),
        None => w.out.field(field.tag.with(wire::END_GROUP)).nothing(),
    }
}

/// Implements `Write` for a value that stands for another.
macro_rules! write_through {
    ($($kind:ident<K>: $ty:ty $(, const $len:ident)? => $method:ident;)*) => {$(
        impl<K: Write<T>, T $(, const $len: usize)?> Write<$ty> for $kind<K> {
            const HAS_NO_ROOM: bool = K::HAS_NO_ROOM;

            #[inline(always)]
            fn write<I: Isa>(isa: I, w: &mut Writer<'_>, field: &'static Field, value: &$ty) -> Result<()> {
                K::$method(isa, w, field, value)
            }
        }
    )*};
}

write_through! {
    Boxed<K>: Box<T> => write;
    Boxed<K>: &T => write;
    List<K>: Vec<T> => write_all;
    List<K>: &[T] => write_all;
    Array<K>: [T; N], const N => write_all;
}

impl<KK, VK> Map<KK, VK> {
    /// The official encoders write both parts of an entry, whatever they hold.
    #[inline(always)]
    fn write_entry<I: Isa, K, V>(isa: I, w: &mut Writer<'_>, field: &Field, key: &K, value: &V) -> Result<()>
    where
        KK: Write<K>,
        VK: Write<V>,
    {
        let mark = w.out.field(field.tag.with(wire::LENGTH)).open();
        w.descend()?;
        KK::write(isa, w, KEY, key)?;
        VK::write(isa, w, VALUE, value).map_err(|error| error.in_field(VALUE.name))?;
        w.levels += 1;
        w.out.close(mark);
        Ok(())
    }

    #[inline(always)]
    fn write_entries<I: Isa, K, V>(
        isa: I,
        w: &mut Writer<'_>,
        field: &Field,
        map: &BTreeMap<K, V>,
    ) -> Result<()>
    where
        KK: Write<K>,
        VK: Write<V>,
        K: core::fmt::Debug,
    {
        for (key, value) in map {
            Self::write_entry(isa, w, field, key, value).map_err(|error| error.in_key(key))?;
        }
        Ok(())
    }
}

impl<KK: Write<K>, VK: Write<V>, K: core::fmt::Debug, V> Write<(K, V)> for Map<KK, VK> {
    #[inline(always)]
    fn write_all<I: Isa>(isa: I, w: &mut Writer<'_>, field: &'static Field, pairs: &[(K, V)]) -> Result<()> {
        for pair in pairs {
            Self::write(isa, w, field, pair).map_err(|error| error.in_key(&pair.0))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn write<I: Isa>(isa: I, w: &mut Writer<'_>, field: &'static Field, (key, value): &(K, V)) -> Result<()> {
        Self::write_entry(isa, w, field, key, value)
    }
}

impl<KK: Write<K>, VK: Write<V>, K: core::fmt::Debug, V> Write<BTreeMap<K, V>> for Map<KK, VK> {
    #[inline(always)]
    fn write<I: Isa>(isa: I, w: &mut Writer<'_>, field: &'static Field, map: &BTreeMap<K, V>) -> Result<()> {
        call!(isa => apart Self::write_entries(w, field.shared(), map))
    }
}
