//! The state of a call that deserializes, and what it asks of each kind.

use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::capture::{Capture, EXPECTED};
use super::in_field;
use crate::internal::json::Writer;
use crate::typed::describe::{ELEMENT, Field};
use crate::typed::json::{self, Schema, ValueRef};
use crate::typed::visit::Place;
use crate::{Error, Options};

pub struct Reader<'o> {
    pub(super) options: &'o Options,
    schema: &'static Schema,
    /// The innermost field.
    pub(super) field: &'static Field,
    /// Whether the next value is that of a field, and not an element, a map's value or the root.
    pub(super) null_unsets: bool,
    /// The levels of messages that may still be entered.
    pub(super) levels: u32,
    /// The bytes that have been allocated, and the least size of JSON that could have caused them.
    spent: u64,
    pub(super) size: u64,
    /// For the text of the general path.
    scratch: Vec<u8>,
}

impl<'o> Reader<'o> {
    pub(super) fn new(options: &'o Options, schema: &'static Schema) -> Self {
        let levels = options.limits.levels();
        Self {
            options,
            schema,
            field: ELEMENT,
            null_unsets: false,
            levels,
            spent: 0,
            size: 0,
            scratch: Vec::new(),
        }
    }

    /// Reads the value that `give` shows to a visitor, and says whether that has set it.
    #[inline(never)]
    pub(super) fn general<E: de::Error>(
        &mut self,
        value: ValueRef<'_>,
        give: impl FnOnce(Capture<'_, '_>) -> Result<(), E>,
    ) -> Result<bool, E> {
        self.scratch.clear();
        let (limits, mut out) = (&self.options.limits, Writer::new(&mut self.scratch));
        // A message may lie within a list, and so takes up to two brackets.
        give(Capture { out: &mut out, limits, brackets: self.levels.saturating_mul(2).saturating_add(2) })?;
        let captured = out.finish(limits);
        captured.and_then(|()| self.read_scratch(value)).map_err(|error| self.fail(error))
    }

    fn read_scratch(&mut self, value: ValueRef<'_>) -> crate::Result<bool> {
        self.size += self.scratch.len() as u64;
        let mut left = self.budget().saturating_sub(self.spent);
        let within = (self.options, self.schema, self.levels);
        let is_set = json::read_value(value, &self.scratch, self.field, within, &mut left)?;
        self.spent = self.budget() - left;
        Ok(is_set)
    }

    #[inline]
    fn budget(&self) -> u64 {
        self.options.limits.budget(self.size.try_into().unwrap_or(u32::MAX))
    }

    /// Counts memory that the input causes.
    #[inline]
    pub(super) fn charge<E: de::Error>(&mut self, bytes: u64) -> Result<(), E> {
        self.spent += bytes;
        if self.spent <= self.budget() { Ok(()) } else { Err(self.fail(self.options.limits.too_much_work())) }
    }

    #[inline]
    pub(super) fn descend<E: de::Error>(&mut self) -> Result<(), E> {
        self.levels = self.levels.checked_sub(1).ok_or_else(|| self.fail(self.options.limits.too_deep()))?;
        Ok(())
    }

    #[cold]
    pub(super) fn fail<E: de::Error>(&self, error: Error) -> E {
        E::custom(in_field(error, self.field))
    }
}

/// A value without parts.
#[derive(Clone, Copy)]
pub enum Token<'t> {
    Null,
    Bool(bool),
    Signed(i64),
    Unsigned(u64),
    Float(f64),
    Text(&'t str),
    Bytes(&'t [u8]),
}

/// Each method that reads says whether it has set the value, which `null` and an unknown one that is ignored do not.
pub trait Read<T>: json::Read<T> {
    /// Sets the value if the token is in a usual form, and says whether it is.
    #[inline(always)]
    fn take(_value: &mut T, _token: Token<'_>) -> crate::Result<bool> {
        Ok(false)
    }

    fn read_seq<'de, A: SeqAccess<'de>>(value: &mut T, seq: A, r: &mut Reader<'_>) -> Result<bool, A::Error> {
        r.general(Self::value_ref(value), |capture| capture.visit_seq(seq))
    }

    fn read_map<'de, A: MapAccess<'de>>(value: &mut T, map: A, r: &mut Reader<'_>) -> Result<bool, A::Error> {
        r.general(Self::value_ref(value), |capture| capture.visit_map(map))
    }

    #[inline(always)]
    fn read<'de, D: Deserializer<'de>>(
        value: &mut T,
        input: D,
        r: &mut Reader<'_>,
    ) -> Result<bool, D::Error> {
        input.deserialize_any(seed::<Self, T>(value, r))
    }

    /// As [`Read::read`], for a field that may be unset.
    #[inline(always)]
    fn read_into<'de, D: Deserializer<'de>>(
        mut place: impl Place<T>,
        input: D,
        r: &mut Reader<'_>,
    ) -> Result<bool, D::Error> {
        if Self::BOXED > 0 {
            r.charge(Self::BOXED.into())?;
        }
        Self::fill(&mut place);
        let is_set = <Self as Read<T>>::read(place.get().expect("it was just filled"), input, r)?;
        if !is_set {
            place.clear(|value| Self::reset(r.field, value));
        }
        Ok(is_set)
    }
}

/// A value of the kind `K` to read into.
pub struct Seed<'s, 'o, K, T>(&'s mut T, &'s mut Reader<'o>, PhantomData<K>);

#[inline(always)]
pub fn seed<'s, 'o, K, T>(value: &'s mut T, r: &'s mut Reader<'o>) -> Seed<'s, 'o, K, T> {
    Seed(value, r, PhantomData)
}

impl<K: Read<T>, T> Seed<'_, '_, K, T> {
    #[inline(always)]
    fn token<E: de::Error>(self, token: Token<'_>) -> Result<bool, E> {
        match K::take(self.0, token) {
            Ok(true) => Ok(true),
            Ok(false) => general_token(K::value_ref(self.0), token, self.1),
            Err(error) => Err(self.1.fail(error)),
        }
    }
}

#[inline(never)]
fn general_token<E: de::Error>(value: ValueRef<'_>, token: Token<'_>, r: &mut Reader<'_>) -> Result<bool, E> {
    r.general(value, |capture| match token {
        Token::Null => capture.visit_unit(),
        Token::Bool(value) => capture.visit_bool(value),
        Token::Signed(value) => capture.visit_i64(value),
        Token::Unsigned(value) => capture.visit_u64(value),
        Token::Float(value) => capture.visit_f64(value),
        Token::Text(text) => capture.visit_str(text),
        Token::Bytes(bytes) => capture.visit_bytes(bytes),
    })
}

impl<'de, K: Read<T>, T> DeserializeSeed<'de> for Seed<'_, '_, K, T> {
    type Value = bool;

    #[inline(always)]
    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<bool, D::Error> {
        <K as Read<T>>::read(self.0, input, self.1)
    }
}

macro_rules! tokens {
    ($($method:ident($ty:ty) => $token:ident;)*) => {$(
        #[inline]
        fn $method<E: de::Error>(self, value: $ty) -> Result<bool, E> {
            self.token(Token::$token(value))
        }
    )*};
}

impl<'de, K: Read<T>, T> Visitor<'de> for Seed<'_, '_, K, T> {
    type Value = bool;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(EXPECTED)
    }

    tokens! {
        visit_bool(bool) => Bool;
        visit_i64(i64) => Signed;
        visit_u64(u64) => Unsigned;
        visit_f64(f64) => Float;
        visit_bytes(&[u8]) => Bytes;
    }

    #[inline]
    fn visit_str<E: de::Error>(self, text: &str) -> Result<bool, E> {
        self.1.size += text.len() as u64;
        self.token(Token::Text(text))
    }

    fn visit_unit<E: de::Error>(self) -> Result<bool, E> {
        if self.1.null_unsets && !K::HOLDS_NULL { Ok(false) } else { self.token(Token::Null) }
    }

    fn visit_none<E: de::Error>(self) -> Result<bool, E> {
        self.visit_unit()
    }

    fn visit_some<D: Deserializer<'de>>(self, input: D) -> Result<bool, D::Error> {
        self.deserialize(input)
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<bool, A::Error> {
        K::read_seq(self.0, seq, self.1)
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<bool, A::Error> {
        K::read_map(self.0, map, self.1)
    }
}
