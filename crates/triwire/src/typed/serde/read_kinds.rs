//! The usual forms of each kind, as a deserializer gives them.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::collections::btree_map::Entry;
use alloc::vec::Vec;
use core::any::Any;
use core::fmt::Debug;
use core::marker::PhantomData;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::capture::Key;
use super::read::{Read, Reader, Token, seed};
use super::read_object::{read_field, read_object};
use crate::Error;
use crate::internal::json::{Float, decode_base64};
use crate::internal::rules::Scalar;
use crate::internal::rules::json::{maps, well_known};
use crate::typed::describe::Form;
use crate::typed::flatbuffers::Content;
use crate::typed::json::{self, is_well_known};
use crate::typed::kinds::{Array, Boxed, Bytes, Composite, List, Map, Numeric, OwnedStr, Text};
use crate::typed::number::Number;
use crate::typed::owned_bytes::OwnedBytes;
use crate::typed::stack::{self, aside, with_place};
use crate::typed::visit::{Message, Place};
use crate::well_known::{Duration, Timestamp};

impl<const E: u8, N: Number> Read<N> for Numeric<E> {
    #[inline(always)]
    fn take(value: &mut N, token: Token<'_>) -> crate::Result<bool> {
        let word = match (token, N::SCALAR) {
            (Token::Bool(value), Scalar::Bool) => Some(value.into()),
            (_, Scalar::Bool) => None,
            (Token::Float(double), Scalar::F64) => Some(double.to_word()),
            (Token::Float(double), Scalar::F32) => single(double).map(f32::to_word),
            (Token::Signed(integer), Scalar::F64) => Some((integer as f64).to_word()),
            (Token::Signed(integer), Scalar::F32) => Some((integer as f32).to_word()),
            (Token::Unsigned(integer), Scalar::F64) => Some((integer as f64).to_word()),
            (Token::Unsigned(integer), Scalar::F32) => Some((integer as f32).to_word()),
            (_, Scalar::F32 | Scalar::F64) => None,
            (Token::Signed(integer), scalar) => in_range(integer.into(), scalar),
            (Token::Unsigned(integer), scalar) => in_range(integer.into(), scalar),
            (Token::Text(text), scalar) => match N::ENUM {
                Some(values) => values.word_of(text.as_bytes()),
                None => plain_integer(text.as_bytes()).and_then(|integer| in_range(integer, scalar)),
            },
            (Token::Float(double), scalar) => return check_unrounded(double, scalar).map(|()| false),
            _ => None,
        };
        let word = word.filter(|&word| N::ENUM.is_none_or(|values| values.accepts(word)));
        Ok(word.map(|word| *value = N::from_word(word)).is_some())
    }

    #[inline(always)]
    fn read_into<'de, D: Deserializer<'de>>(
        mut place: impl Place<N>,
        input: D,
        r: &mut Reader<'_>,
    ) -> Result<bool, D::Error> {
        let mut value = N::default();
        let is_set = <Self as Read<N>>::read(&mut value, input, r)?;
        Ok(is_set.then(|| place.set(value)).is_some())
    }
}

/// Digits with no zero in front, and perhaps a minus sign.
#[inline(always)]
fn plain_integer(text: &[u8]) -> Option<i128> {
    let (sign, digits) = text.strip_prefix(b"-").map_or((1, text), |digits| (-1, digits));
    let append = |size: u64, digit: &u8| {
        let digit = digit.wrapping_sub(b'0');
        size.checked_mul(10)?.checked_add(digit.into()).filter(|_| digit < 10)
    };
    let (b"0" | [b'1'..=b'9', ..]) = digits else { return None };
    Some(sign * i128::from(digits.iter().try_fold(0, append)?))
}

#[inline(always)]
fn in_range(integer: i128, scalar: Scalar) -> Option<u64> {
    (scalar.min().into()..=scalar.max().into()).contains(&integer).then_some(integer as u64)
}

/// The float that the digits of `double` stand for, unless that is in doubt or out of range.
#[inline(always)]
fn single(double: f64) -> Option<f32> {
    let single = double as f32;
    (f32::rounds_once(double) && single.is_normal() || double == 0.0).then_some(single)
}

/// The deserializer has made a double of an integer with a point or an exponent, and one of over 15 digits may have changed.
#[cold]
fn check_unrounded(double: f64, scalar: Scalar) -> crate::Result<()> {
    let (size, most) = (double.abs(), scalar.max() as f64);
    if size >= 1e15 && size <= most {
        return Err(Error::invalid(format_args!(
            "{double:e} has come as a double, which may have rounded it: give the integer's plain digits"
        )));
    }
    Ok(())
}

impl<S: OwnedStr> Read<S> for Text {
    #[inline(always)]
    fn take(value: &mut S, token: Token<'_>) -> crate::Result<bool> {
        let Token::Text(text) = token else { return Ok(false) };
        value.assign_str(text);
        Ok(true)
    }
}

impl<C: Content, T: OwnedBytes> Read<T> for Bytes<C>
where
    Self: json::Read<T>,
{
    #[inline(always)]
    fn take(value: &mut T, token: Token<'_>) -> crate::Result<bool> {
        // A nested message may have unknown data to drop.
        let (Token::Text(text), false) = (token, C::IS_MESSAGE) else { return Ok(false) };
        let mut bytes = Vec::with_capacity(base64::decoded_len_estimate(text.len()));
        decode_base64(text.as_bytes(), &mut bytes)?;
        *value = T::from_vec(bytes);
        Ok(true)
    }
}

impl<const FORM: u8, M: Message> Read<M> for Composite<FORM> {
    #[inline(always)]
    fn take(message: &mut M, token: Token<'_>) -> crate::Result<bool> {
        let (Token::Text(text), message) = (token, message as &mut dyn Any) else { return Ok(false) };
        let (parts, parsed) = match const { M::TYPE.form } {
            Form::Timestamp => (
                message.downcast_mut().map(|Timestamp { seconds, nanos, .. }| (seconds, nanos)),
                well_known::parse_timestamp(text.as_bytes()),
            ),
            Form::Duration => (
                message.downcast_mut().map(|Duration { seconds, nanos, .. }| (seconds, nanos)),
                well_known::parse_duration(text.as_bytes()),
            ),
            _ => return Ok(false),
        };
        Ok(parts.zip(parsed).map(|((seconds, nanos), parsed)| (*seconds, *nanos) = parsed).is_some())
    }

    fn read_map<'de, A: MapAccess<'de>>(
        message: &mut M,
        map: A,
        r: &mut Reader<'_>,
    ) -> Result<bool, A::Error> {
        if const { is_well_known(M::TYPE) } {
            r.general(<Self as json::Read<M>>::value_ref(message), |capture| capture.visit_map(map))
        } else {
            // A union without a member counts as absent, except in a list.
            read_object(message, map, r).map(|has_member| has_member || FORM != 2 || r.field.is_repeated())
        }
    }

    #[inline(always)]
    fn read<'de, D: Deserializer<'de>>(
        message: &mut M,
        input: D,
        r: &mut Reader<'_>,
    ) -> Result<bool, D::Error> {
        let is_set = if const { M::TYPE.is_wrapper() } {
            read_field(message, 0, input, r)?
        } else {
            input.deserialize_any(seed::<Self, M>(message, r))?
        };
        // A well-known type counts as a level even where it is no object.
        if const { is_well_known(M::TYPE) } && is_set {
            r.descend()?;
            r.levels += 1;
        }
        Ok(is_set)
    }
}

impl<K: Read<T>, T: Default> Read<Box<T>> for Boxed<K> {
    #[inline(always)]
    fn read<'de, D: Deserializer<'de>>(
        value: &mut Box<T>,
        input: D,
        r: &mut Reader<'_>,
    ) -> Result<bool, D::Error> {
        <K as Read<T>>::read(value, input, r)
    }
}

impl<K: Read<T>, T: Default + 'static> Read<Vec<T>> for List<K> {
    fn read_seq<'de, A: SeqAccess<'de>>(
        vec: &mut Vec<T>,
        mut seq: A,
        r: &mut Reader<'_>,
    ) -> Result<bool, A::Error> {
        while seq.next_element_seed(Element::<K, T>(vec, r, PhantomData))?.is_some() {}
        Ok(true)
    }
}

/// The next element of a list, which is made only once it is known to come.
struct Element<'e, 'o, K, T>(&'e mut Vec<T>, &'e mut Reader<'o>, PhantomData<K>);

impl<'de, K: Read<T>, T: Default> DeserializeSeed<'de> for Element<'_, '_, K, T> {
    type Value = ();

    #[inline(always)]
    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        let Self(vec, r, _) = self;
        (r.size, r.null_unsets) = (r.size + 2, false);
        if vec.len() == vec.capacity() {
            let more = vec.len().max(if size_of::<T>() > 256 { 1 } else { 4 });
            r.charge(more as u64 * size_of::<T>() as u64)?;
            vec.reserve_exact(more);
        }
        aside::<T, _>(|| vec.push(T::default()));
        if !<K as Read<T>>::read(vec.last_mut().expect("it was just added"), input, r)? {
            vec.truncate(vec.len() - 1);
        }
        Ok(())
    }
}

impl<K: Read<T>, T: Default + 'static, const N: usize> Read<[T; N]> for Array<K> {}

/// The key of a map.
pub trait ParseKey<T> {
    fn parse(key: &str) -> crate::Result<T>;
}

impl<S: OwnedStr> ParseKey<S> for Text {
    #[inline]
    fn parse(text: &str) -> crate::Result<S> {
        let mut key = S::default();
        key.assign_str(text);
        Ok(key)
    }
}

impl<const E: u8, N: Number> ParseKey<N> for Numeric<E> {
    #[inline]
    fn parse(key: &str) -> crate::Result<N> {
        maps::parse_key(key.as_bytes(), N::SCALAR).map(N::from_word)
    }
}

impl<KK: ParseKey<K>, VK: Read<V>, K: Ord + Debug, V: Default> Read<BTreeMap<K, V>> for Map<KK, VK>
where
    Self: json::Read<BTreeMap<K, V>>,
{
    fn read_map<'de, A: MapAccess<'de>>(
        map: &mut BTreeMap<K, V>,
        mut input: A,
        r: &mut Reader<'_>,
    ) -> Result<bool, A::Error> {
        while let Some((key, len)) = input.next_key_seed(Key(|key: &str| (KK::parse(key), key.len())))? {
            let key = key.map_err(|error| r.fail(error))?;
            (r.size, r.null_unsets) = (r.size + len as u64 + 4, false);
            r.charge(Self::growth(map))?;
            // An entry counts as a level, as it does in Protobuf.
            r.descend()?;
            with_place(|place| {
                if !input.next_value_seed(seed::<VK, V>(stack::fill(place), r))? {
                    return Ok(());
                }
                match map.entry(key) {
                    Entry::Vacant(entry) => Ok(_ = stack::take(place, |value| _ = entry.insert(value))),
                    Entry::Occupied(entry) => Err(r.fail(maps::key_given_twice().in_key(entry.key()))),
                }
            })?;
            r.levels += 1;
        }
        Ok(true)
    }
}
