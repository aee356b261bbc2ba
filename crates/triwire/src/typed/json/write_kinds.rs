//! How each kind of field is written as JSON.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::fmt::Debug;

use super::write::{Before, Members, Write, Writer, bare_value, each, object};
use crate::internal::rules::json::{enums, hex, maps};
use crate::internal::rules::{Scalar, UNION_NONE, WRAPPED_BYTES_NAME};
use crate::internal::simd::{Baseline, Isa};
use crate::typed::describe::Field;
use crate::typed::entry::{KEY, VALUE};
use crate::typed::flatbuffers::read_nested;
use crate::typed::kinds::{
    AnyStr, Array, Boxed, Bytes, Composite, FlexBuffer, Kind, List, Map, Nested, Numeric, Raw, Text,
};
use crate::typed::number::{Enum, Number};
use crate::typed::owned_bytes::OwnedBytes;
use crate::typed::stack::{self, with_place};
use crate::typed::visit::{self, Message, Visitor};
use crate::{JsonStyle, Result, call};

#[inline(always)]
pub(super) fn scalar<I: Isa>(isa: I, w: &mut Writer<'_>, before: Before, scalar: Scalar, word: u64) {
    let (style, value) = (w.style, w.begin(before));
    match scalar {
        Scalar::Bool => value.bool(word != 0),
        Scalar::F32 => value.float(isa, f32::from_word(word), style),
        Scalar::F64 => value.float(isa, f64::from_word(word), style),
        Scalar::I64 | Scalar::U64 => value.wide(isa, word, scalar.is_signed(), style == JsonStyle::Proto),
        _ => value.narrow(isa, word, scalar.is_signed()),
    }
}

impl<const E: u8, N: Number> Write<N> for Numeric<E> {
    const IS_NUMBER: bool = true;

    #[inline(always)]
    fn write<I: Isa>(isa: I, w: &mut Writer<'_>, before: Before, value: &N) -> Result<()> {
        let word = value.to_word();
        let Some(values) = N::ENUM else {
            scalar(isa, w, before, N::SCALAR, word);
            return Ok(());
        };
        let is_named = !values.is_null && (values.named_in_proto || w.style != JsonStyle::Proto);
        // The names of a large enum would take much room, and each is seldom written.
        let names = const { if I::INLINES && N::NAMES.len() <= 64 { N::NAMES } else { &[] } };
        match values.quick_position_unless(w.enum_mask, word).and_then(|position| names.get(position)) {
            Some(name) if is_named && !name.is_none() => w.begin(before).fragment(name),
            _ => {
                w.lead(before);
                general_enum(w, values, N::SCALAR, word);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn write_all<I: Isa>(isa: I, w: &mut Writer<'_>, values: &[N]) -> Result<()> {
        match const { N::SCALAR } {
            Scalar::F32 => w.out.floats(isa, values, |value| f32::from_word(value.to_word()), w.style),
            Scalar::F64 => w.out.floats(isa, values, |value| f64::from_word(value.to_word()), w.style),
            _ => return each::<I, Self, N>(isa, w, values),
        }
        Ok(())
    }
}

#[inline(never)]
pub(super) fn general_enum(w: &mut Writer<'_>, values: &Enum, scalar: Scalar, word: u64) {
    match w.enum_mask {
        0 => enums::write(&mut w.out, &values, scalar, word, w.style),
        _ => enums::write_number(&mut w.out, scalar, word, w.style),
    }
}

impl<S: AnyStr> Write<S> for Text {
    #[inline(always)]
    fn write<I: Isa>(isa: I, w: &mut Writer<'_>, before: Before, value: &S) -> Result<()> {
        #[inline(always)]
        fn general<I: Isa>(isa: I, w: &mut Writer<'_>, text: &str) {
            w.out.value().exact_string(isa, text.as_bytes());
        }
        let place = w.begin(before);
        let written = match value.block() {
            Some((block, len)) => place.short_string(isa, block, len),
            None => Err(place),
        };
        if let Err(place) = written {
            place.open();
            call!(isa => apart general(w, value.text()));
        }
        Ok(())
    }
}

/// How the `flatc` style shows bytes that are not empty.
pub trait ShowBytes {
    fn show(w: &mut Writer<'_>, bytes: &[u8], is_signed: bool) -> Result<()>;
}

impl ShowBytes for Raw {
    fn show(w: &mut Writer<'_>, bytes: &[u8], is_signed: bool) -> Result<()> {
        w.out.byte_array(bytes, is_signed);
        Ok(())
    }
}

impl ShowBytes for FlexBuffer {
    fn show(w: &mut Writer<'_>, bytes: &[u8], _: bool) -> Result<()> {
        w.flexbuffer(bytes)
    }
}

impl<M: Message> ShowBytes for Nested<M> {
    fn show(w: &mut Writer<'_>, bytes: &[u8], _: bool) -> Result<()> {
        w.inside(bytes, |w| {
            with_place(|place| {
                let (isa, message, (limits, levels, budget)) = (Baseline, stack::fill::<M>(place), w.left());
                read_nested(message, bytes, (limits, levels.min(limits.table_levels()), budget))?;
                call!(isa => object(w, &*message))
            })
        })
    }
}

impl<C: ShowBytes, T: OwnedBytes> Write<T> for Bytes<C> {
    const HOLDS_BYTES: bool = true;

    #[inline]
    fn write<I: Isa>(_: I, w: &mut Writer<'_>, before: Before, value: &T) -> Result<()> {
        let bytes = value.bytes();
        if w.is_hex() {
            w.lead(before);
            hex::write(&mut w.out, bytes);
            return Ok(());
        }
        if w.style != JsonStyle::Flatc {
            w.begin(before).base64(bytes);
            return Ok(());
        }
        w.lead(before);
        // Neither a FlatBuffer nor a FlexBuffer can be empty, and flatc prints such bytes as they are.
        if bytes.is_empty() { Raw::show(w, bytes, false) } else { C::show(w, bytes, T::IS_SIGNED) }
    }

    fn write_element<I: Isa>(isa: I, w: &mut Writer<'_>, value: &T) -> Result<()> {
        if w.style != JsonStyle::Flatc || w.is_hex() {
            return Self::write(isa, w, Before::Comma, value);
        }
        let start = w.out.element().open();
        w.out.key(WRAPPED_BYTES_NAME);
        Self::write(isa, w, Before::Nothing, value)?;
        w.out.close(start, b"{}");
        Ok(())
    }
}

impl<const FORM: u8, M: Message> Write<M> for Composite<FORM> {
    const HAS_TAGS: bool = FORM == 2;

    #[inline(always)]
    fn write<I: Isa>(isa: I, w: &mut Writer<'_>, before: Before, value: &M) -> Result<()> {
        w.lead(before);
        if const { FORM != 2 } {
            call!(isa => object(w, value))
        } else if const { M::TYPE.is_small() } {
            union(isa, w, value)
        } else {
            // Each member of a large union is rare, so one compact copy of the code serves every processor.
            union(Baseline, w, value)
        }
    }

    fn write_tags(w: &mut Writer<'_>, before: Before, value: &M) {
        w.lead(before);
        w.out.text(visit::member(value).map_or(UNION_NONE, |member| member.json_name(JsonStyle::Flatc)));
    }
}

#[inline(always)]
fn union<I: Isa, M: Message>(isa: I, w: &mut Writer<'_>, value: &M) -> Result<()> {
    // All styles share the code for its members.
    let mut value_of = |w: &mut Writer<'_>| call!(isa => apart bare_value(w, value));
    if w.style != JsonStyle::Flatc {
        return union_object(w, visit::member(value), &mut value_of);
    }
    if value_of(w)?.is_none() {
        w.out.value().null();
    }
    Ok(())
}

/// Writes an object of the one `member` that a union may hold.
#[inline(never)]
fn union_object(
    w: &mut Writer<'_>,
    member: Option<&Field>,
    value_of: &mut dyn FnMut(&mut Writer<'_>) -> Result<Option<u32>>,
) -> Result<()> {
    let start = w.out.open();
    w.descend()?;
    if let Some(member) = member {
        w.key_of(member);
        value_of(w).map_err(|error| error.in_field(member.name))?;
    }
    w.levels += 1;
    w.close_object(start);
    Ok(())
}

impl<K: Write<T>, T> Write<Box<T>> for Boxed<K> {
    #[inline(always)]
    fn write<I: Isa>(isa: I, w: &mut Writer<'_>, before: Before, value: &Box<T>) -> Result<()> {
        K::write(isa, w, before, value)
    }
}

#[inline(always)]
fn elements<I: Isa, K: Write<T>, T>(isa: I, w: &mut Writer<'_>, values: &[T]) -> Result<()> {
    K::write_all(isa, w, values)
}

impl<K: Write<T>, T> Write<Vec<T>> for List<K> {
    const HAS_TAGS: bool = K::HAS_TAGS;
    const HOLDS_BYTES: bool = K::HOLDS_BYTES;

    #[inline(always)]
    fn write<I: Isa>(isa: I, w: &mut Writer<'_>, before: Before, values: &Vec<T>) -> Result<()> {
        w.lead(before);
        call!(isa => elements::<_, K, T>(w, values.as_slice()))
    }

    /// A bare list is usually a short row among many others.
    #[inline(always)]
    fn write_bare<I: Isa>(isa: I, w: &mut Writer<'_>, values: &Vec<T>) -> Result<()> {
        K::write_all(isa, w, values)
    }

    fn write_tags(w: &mut Writer<'_>, before: Before, values: &Vec<T>) {
        let start = w.begin(before).open();
        values.iter().for_each(|value| K::write_tags(w, Before::Comma, value));
        w.out.close(start, b"[]");
    }
}

impl<K: Write<T>, T, const N: usize> Write<[T; N]> for Array<K> {
    #[inline(always)]
    fn write<I: Isa>(isa: I, w: &mut Writer<'_>, before: Before, values: &[T; N]) -> Result<()> {
        w.lead(before);
        call!(isa => elements::<_, K, T>(w, values.as_slice()))
    }
}

/// The key of a map, which is always a string.
pub trait WriteKey<T> {
    fn write_key<I: Isa>(isa: I, w: &mut Writer<'_>, key: &T) -> Result<()>;
}

impl<S: AnyStr> WriteKey<S> for Text {
    #[inline(always)]
    fn write_key<I: Isa>(isa: I, w: &mut Writer<'_>, key: &S) -> Result<()> {
        Self::write(isa, w, Before::Comma, key)
    }
}

impl<const E: u8, N: Number> WriteKey<N> for Numeric<E> {
    #[inline(always)]
    fn write_key<I: Isa>(isa: I, w: &mut Writer<'_>, key: &N) -> Result<()> {
        maps::write_key(isa, &mut w.out, N::SCALAR, key.to_word());
        Ok(())
    }
}

impl<KK: Kind<K> + WriteKey<K>, VK: Kind<V>, K: Debug, V> Write<BTreeMap<K, V>> for Map<KK, VK> {
    const HOLDS_BYTES: bool = <VK as Write<V>>::HOLDS_BYTES;

    #[inline(always)]
    fn write<I: Isa>(isa: I, w: &mut Writer<'_>, before: Before, map: &BTreeMap<K, V>) -> Result<()> {
        w.lead(before);
        call!(isa => apart entries::<_, KK, VK, K, V>(w, map))
    }
}

#[inline(always)]
fn entries<I: Isa, KK: Kind<K> + WriteKey<K>, VK: Kind<V>, K: Debug, V>(
    isa: I,
    w: &mut Writer<'_>,
    map: &BTreeMap<K, V>,
) -> Result<()> {
    let (start, is_flatc) = (w.out.open(), w.style == JsonStyle::Flatc);
    for (key, value) in map {
        // An entry counts as a level, as it does in Protobuf.
        w.descend()?;
        let written = if is_flatc {
            flatc_entry::<KK, VK, K, V>(w, key, value)
        } else {
            KK::write_key(isa, w, key)?;
            w.out.out.put_byte(b':');
            <VK as Write<V>>::write(isa, w, Before::Nothing, value)
        };
        written.map_err(|error| error.in_key(key))?;
        w.levels += 1;
    }
    w.out.close(start, if is_flatc { b"[]" } else { b"{}" });
    Ok(())
}

#[inline(never)]
fn flatc_entry<KK: Kind<K>, VK: Kind<V>, K, V>(w: &mut Writer<'_>, key: &K, value: &V) -> Result<()> {
    let start = w.out.element().open();
    let shows_default = <VK as Write<V>>::IS_NUMBER && w.options.fill_in.is_some();
    let mut v = Members::new(Baseline, w, &[], false);
    v.visit::<KK, K>(KEY, Some(key), true);
    v.visit::<VK, V>(VALUE, Some(value), !shows_default);
    v.result()?;
    w.out.close(start, b"{}");
    Ok(())
}
