//! Shows a value to a serializer.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::any::Any;
use core::marker::PhantomData;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::ser::{self, Serialize, SerializeMap, Serializer};

use super::in_field;
use super::replay::replay;
use crate::internal::json::{is_misread, parse_float};
use crate::internal::rules::Scalar;
use crate::internal::rules::json::well_known::quoted_timestamp;
use crate::typed::describe::{ELEMENT, Field, Form};
use crate::typed::json::{self, Schema, is_well_known};
use crate::typed::kinds::{
    AnyStr, Array, Boxed, Bytes, Composite, Kind, List, Map, Numeric, Text, is_written,
};
use crate::typed::number::Number;
use crate::typed::owned_bytes::OwnedBytes;
use crate::typed::visit::{Message, Visitor};
use crate::well_known::Timestamp;
use crate::{Error, JsonStyle, Options};

type Written<S> = Result<<S as Serializer>::Ok, <S as Serializer>::Error>;

#[derive(Clone, Copy)]
pub struct Writer<'o> {
    options: &'o Options,
    schema: &'static Schema,
    /// The innermost field.
    field: &'static Field,
    /// The levels of messages that may still be entered.
    levels: u32,
}

impl<'o> Writer<'o> {
    pub(super) fn new(options: &'o Options, schema: &'static Schema) -> Self {
        Self { options, schema, field: ELEMENT, levels: options.limits.levels() }
    }

    #[inline(never)]
    pub(super) fn general<K: json::Write<T>, T, S: Serializer>(self, value: &T, serializer: S) -> Written<S> {
        let text = json::write_value::<K, T>(value, (self.options, self.schema, self.levels));
        replay(&text.map_err(|error| self.fail(error))?, serializer)
    }

    #[cold]
    fn fail<E: ser::Error>(self, error: Error) -> E {
        E::custom(in_field(error, self.field))
    }

    #[inline(always)]
    fn descend<E: ser::Error>(self) -> Result<Self, E> {
        match self.levels.checked_sub(1) {
            Some(levels) => Ok(Self { levels, ..self }),
            None => Err(self.fail(self.options.limits.too_deep())),
        }
    }
}

pub trait Write<T> {
    fn write<S: Serializer>(value: &T, serializer: S, w: Writer<'_>) -> Written<S>;
}

/// A value of the kind `K`.
struct Item<'v, K, T>(&'v T, Writer<'v>, PhantomData<K>);

#[inline(always)]
fn item<'v, K, T>(value: &'v T, w: Writer<'v>) -> Item<'v, K, T> {
    Item(value, w, PhantomData)
}

impl<K: Write<T>, T> Serialize for Item<'_, K, T> {
    #[inline(always)]
    fn serialize<S: Serializer>(&self, serializer: S) -> Written<S> {
        K::write(self.0, serializer, self.1)
    }
}

impl<const E: u8, N: Number> Write<N> for Numeric<E> {
    #[inline]
    fn write<S: Serializer>(value: &N, serializer: S, w: Writer<'_>) -> Written<S> {
        let word = value.to_word();
        if let Some(values) = N::ENUM.filter(|values| values.named_in_proto) {
            match values.name_of(word) {
                _ if values.is_null => return serializer.serialize_unit(),
                Some(name) => return serializer.serialize_str(name),
                None => {}
            }
        }
        match N::SCALAR {
            Scalar::Bool => serializer.serialize_bool(word != 0),
            Scalar::F32 if f32::from_word(word).is_finite() && !is_misread(f32::from_word(word)) => {
                single(f32::from_word(word), serializer)
            }
            Scalar::F64 if f64::from_word(word).is_finite() => serializer.serialize_f64(f64::from_word(word)),
            Scalar::F32 | Scalar::F64 => w.general::<Self, N, S>(value, serializer),
            Scalar::I64 | Scalar::U64 => Key(*value).serialize(serializer),
            scalar if scalar.is_signed() => serializer.serialize_i32(word as i32),
            _ => serializer.serialize_u32(word as u32),
        }
    }
}

/// A serializer that returns a tree would widen 0.1 to 0.10000000149011612, so it is given the double of the digits.
#[inline]
fn single<S: Serializer>(value: f32, serializer: S) -> Written<S> {
    if size_of::<S::Ok>() == 0 {
        return serializer.serialize_f32(value);
    }
    let double = parse_float(zmij::Buffer::new().format_finite(value).as_bytes(), false);
    serializer.serialize_f64(double.unwrap_or(value.into()))
}

/// An integer or a bool as a string.
struct Key<N>(N);

impl<N: Number> Serialize for Key<N> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Written<S> {
        let (word, mut digits) = (self.0.to_word(), itoa::Buffer::new());
        serializer.serialize_str(match N::SCALAR {
            Scalar::Bool if word == 0 => "false",
            Scalar::Bool => "true",
            scalar if scalar.is_signed() => digits.format(word as i64),
            _ => digits.format(word),
        })
    }
}

impl<T: AnyStr> Write<T> for Text {
    #[inline(always)]
    fn write<S: Serializer>(value: &T, serializer: S, _: Writer<'_>) -> Written<S> {
        serializer.serialize_str(value.text())
    }
}

impl<C, T: OwnedBytes> Write<T> for Bytes<C> {
    fn write<S: Serializer>(value: &T, serializer: S, _: Writer<'_>) -> Written<S> {
        let mut room = [0; 128];
        match STANDARD.encode_slice(value.bytes(), &mut room) {
            Ok(len) => serializer.serialize_str(ascii(&room[..len])),
            Err(_) => serializer.serialize_str(&STANDARD.encode(value.bytes())),
        }
    }
}

#[inline]
fn ascii(text: &[u8]) -> &str {
    str::from_utf8(text).expect("it is ASCII")
}

impl<const FORM: u8, M: Message> Write<M> for Composite<FORM> {
    fn write<S: Serializer>(message: &M, serializer: S, w: Writer<'_>) -> Written<S> {
        let inner = w.descend()?;
        if const { !is_well_known(M::TYPE) } {
            let mut v = Members { map: serializer.serialize_map(None)?, w: inner, error: None };
            message.visit(&mut v);
            v.error.map_or_else(|| v.map.end(), Err)
        } else if const { M::TYPE.is_wrapper() } {
            let mut v = Wrapped { serializer: Some(serializer), w: inner, written: None };
            message.visit(&mut v);
            v.written.expect("a wrapper always has its value")
        } else if const { matches!(M::TYPE.form, Form::Timestamp) }
            && let Some(&Timestamp { seconds, nanos, .. }) = (message as &dyn Any).downcast_ref()
            && let Some((text, len)) = quoted_timestamp(seconds, nanos)
        {
            serializer.serialize_str(ascii(&text[1..len - 1]))
        } else {
            w.general::<Self, M, S>(message, serializer)
        }
    }
}

struct Members<'o, Map: SerializeMap> {
    map: Map,
    w: Writer<'o>,
    error: Option<Map::Error>,
}

impl<Map: SerializeMap> Visitor for Members<'_, Map> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<K: Kind<T>, T>(&mut self, field: &'static Field, value: Option<&T>, implicit: bool) {
        let w = Writer { field: field.shared(), ..self.w };
        match value.filter(|value| is_written::<K, T>(field, value, implicit)) {
            _ if self.error.is_some() => {}
            Some(value) => {
                let room = &mut [0; _];
                let key = field.json_key(JsonStyle::Proto, room);
                let written = self
                    .map
                    .serialize_key(key)
                    .and_then(|()| self.map.serialize_value(&item::<K, T>(value, w)));
                if let Err(error) = written {
                    self.error = Some(error);
                }
            }
            None if field.required && !K::IS_LIST => self.error = Some(w.fail(Error::unset())),
            None => {}
        }
    }
}

/// Writes the one field of a wrapper in its place.
struct Wrapped<'o, S: Serializer> {
    serializer: Option<S>,
    w: Writer<'o>,
    written: Option<Written<S>>,
}

impl<S: Serializer> Visitor for Wrapped<'_, S> {
    #[inline]
    fn visit<K: Kind<T>, T>(&mut self, _: &'static Field, value: Option<&T>, _: bool) {
        let write = |(value, serializer)| <K as Write<T>>::write(value, serializer, self.w);
        self.written = value.zip(self.serializer.take()).map(write);
    }
}

impl<K: Write<T>, T> Write<Box<T>> for Boxed<K> {
    #[inline(always)]
    fn write<S: Serializer>(value: &Box<T>, serializer: S, w: Writer<'_>) -> Written<S> {
        K::write(value, serializer, w)
    }
}

impl<K: Write<T>, T> Write<Vec<T>> for List<K> {
    #[inline]
    fn write<S: Serializer>(values: &Vec<T>, serializer: S, w: Writer<'_>) -> Written<S> {
        serializer.collect_seq(values.iter().map(|value| item::<K, T>(value, w)))
    }
}

impl<K: Write<T>, T, const N: usize> Write<[T; N]> for Array<K> {
    fn write<S: Serializer>(values: &[T; N], serializer: S, w: Writer<'_>) -> Written<S> {
        serializer.collect_seq(values.iter().map(|value| item::<K, T>(value, w)))
    }
}

/// The key of a map, which is always a string.
pub trait WriteKey<T> {
    fn key(key: &T) -> impl Serialize;
}

impl<T: AnyStr> WriteKey<T> for Text {
    #[inline(always)]
    fn key(key: &T) -> impl Serialize {
        key.text()
    }
}

impl<const E: u8, N: Number> WriteKey<N> for Numeric<E> {
    #[inline(always)]
    fn key(key: &N) -> impl Serialize {
        Key(*key)
    }
}

impl<KK: WriteKey<K>, VK: Write<V>, K, V> Write<BTreeMap<K, V>> for Map<KK, VK> {
    fn write<S: Serializer>(map: &BTreeMap<K, V>, serializer: S, w: Writer<'_>) -> Written<S> {
        // An entry counts as a level, as it does in Protobuf.
        let w = w.descend()?;
        serializer.collect_map(map.iter().map(|(key, value)| (KK::key(key), item::<VK, V>(value, w))))
    }
}
