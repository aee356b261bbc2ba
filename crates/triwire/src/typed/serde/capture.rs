//! Writes what a deserializer gives as JSON, for our own reader.

use alloc::string::String;
use core::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::internal::json::{Writer, is_json_number};
use crate::internal::simd::Baseline;
use crate::{JsonStyle, Limits};

/// With its feature `arbitrary_precision`, serde_json gives a number as an object of this key and the digits.
const NUMBER_KEY: &str = "$serde_json::private::Number";
/// Only with that feature does its number hold a string.
const HAS_NUMBER_KEY: bool = core::mem::needs_drop::<serde_json::Number>();

pub struct Capture<'w, 'o> {
    pub(super) out: &'w mut Writer<'o>,
    pub(super) limits: &'w Limits,
    /// How many more objects and arrays may nest.
    pub(super) brackets: u32,
}

impl<'o> Capture<'_, 'o> {
    /// For the values within an object or an array.
    fn inner<E: de::Error>(&mut self) -> Result<Capture<'_, 'o>, E> {
        let brackets = self.brackets.checked_sub(1).ok_or_else(|| E::custom(self.limits.too_deep()))?;
        Ok(Capture { out: self.out, limits: self.limits, brackets })
    }
}

/// An element of an array, which follows a comma.
struct Element<'w, 'o>(Capture<'w, 'o>);

impl<'de> DeserializeSeed<'de> for Element<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.0.out.element().open();
        self.0.deserialize(deserializer)
    }
}

impl<'de> DeserializeSeed<'de> for Capture<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Capture<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(EXPECTED)
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.out.value().null();
        Ok(())
    }

    fn visit_none<E: de::Error>(self) -> Result<(), E> {
        self.visit_unit()
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.deserialize(deserializer)
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.out.value().bool(value);
        Ok(())
    }

    fn visit_i64<E>(self, value: i64) -> Result<(), E> {
        self.out.value().signed(Baseline, value);
        Ok(())
    }

    fn visit_u64<E>(self, value: u64) -> Result<(), E> {
        self.out.value().unsigned(Baseline, value);
        Ok(())
    }

    fn visit_f64<E>(self, value: f64) -> Result<(), E> {
        self.out.value().float(Baseline, value, JsonStyle::Proto);
        Ok(())
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        self.out.text(text);
        Ok(())
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<(), E> {
        self.out.value().base64(bytes);
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut seq: A) -> Result<(), A::Error> {
        let start = self.out.open();
        while seq.next_element_seed(Element(self.inner()?))?.is_some() {}
        self.out.close(start, b"[]");
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        let start = self.out.open();
        let write_key = |out: &mut Writer<'_>, key: &str| {
            let is_number = HAS_NUMBER_KEY && key == NUMBER_KEY && out.open() == start;
            (!is_number).then(|| out.key(key)).is_none()
        };
        while let Some(is_number) = map.next_key_seed(Key(|key: &str| write_key(self.out, key)))? {
            if is_number {
                let digits: String = map.next_value()?;
                if !is_json_number(digits.as_bytes()) {
                    return Err(de::Error::invalid_value(de::Unexpected::Str(&digits), &"a number"));
                }
                self.out.out.put_slice(digits.as_bytes());
                return Ok(());
            }
            map.next_value_seed(self.inner()?)?;
        }
        self.out.close(start, b"{}");
        Ok(())
    }
}

/// What an error says was expected, where a deserializer gives something that JSON lacks.
pub const EXPECTED: &str = "a value of JSON";

/// Gives a function the text of a key. Some formats have integers and bools for keys.
pub struct Key<F>(pub F);

impl<'de, F: FnOnce(&str) -> T, T> DeserializeSeed<'de> for Key<F> {
    type Value = T;

    #[inline(always)]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<F: FnOnce(&str) -> T, T> Visitor<'_> for Key<F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    #[inline(always)]
    fn visit_str<E>(self, key: &str) -> Result<T, E> {
        Ok(self.0(key))
    }

    fn visit_bool<E>(self, key: bool) -> Result<T, E> {
        Ok(self.0(if key { "true" } else { "false" }))
    }

    fn visit_i64<E>(self, key: i64) -> Result<T, E> {
        Ok(self.0(itoa::Buffer::new().format(key)))
    }

    fn visit_u64<E>(self, key: u64) -> Result<T, E> {
        Ok(self.0(itoa::Buffer::new().format(key)))
    }
}
