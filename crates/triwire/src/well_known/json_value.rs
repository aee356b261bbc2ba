//! Makes a `Value` of Rust's values, and converts it to and from serde_json's.

use alloc::string::String;
use alloc::vec::Vec;

use super::value::Kind;
use super::{ListValue, NullValue, Struct, Value};
use crate::Str;

impl From<Kind> for Value {
    fn from(kind: Kind) -> Self {
        Self { kind: Some(kind), ..Self::default() }
    }
}

/// There is none for 64-bit integers, which a double could round.
macro_rules! value_from {
    ($($variant:ident: $($ty:ty),*;)*) => {$($(
        impl From<$ty> for Value {
            fn from(value: $ty) -> Self {
                Kind::$variant(value.into()).into()
            }
        }
    )*)*};
}

value_from! {
    NullValue: NullValue;
    NumberValue: f64, f32, i32, u32, i16, u16, i8, u8;
    StringValue: &str, String, Str;
    BoolValue: bool;
    StructValue: Struct;
    ListValue: ListValue;
}

/// `None` is null.
impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or_else(|| NullValue::default().into(), T::into)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(values: Vec<T>) -> Self {
        ListValue::from_iter(values).into()
    }
}

impl<T: Into<Value>> FromIterator<T> for ListValue {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Self { values: values.into_iter().map(T::into).collect(), ..Self::default() }
    }
}

impl<K: Into<Str>, V: Into<Value>> FromIterator<(K, V)> for Struct {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(members: I) -> Self {
        let fields = members.into_iter().map(|(key, value)| (key.into(), value.into())).collect();
        Self { fields, ..Self::default() }
    }
}

#[cfg(feature = "serde")]
mod with_serde_json {
    use serde_json::{Map, Number, Value as Json};

    use super::{Kind, ListValue, NullValue, String, Struct, Value};
    use crate::internal::rules::json::well_known::{check_value_number, empty_value};
    use crate::{Error, Result};

    /// Up to this size, a double holds every integer.
    const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

    /// It is an error if a double would round one of its integers.
    impl TryFrom<Json> for Value {
        type Error = Error;

        fn try_from(json: Json) -> Result<Self> {
            Ok(match json {
                Json::Null => NullValue::default().into(),
                Json::Bool(value) => value.into(),
                Json::Number(number) => double(&number)?.into(),
                Json::String(text) => text.into(),
                Json::Array(values) => each(values, Self::try_from).collect::<Result<ListValue>>()?.into(),
                Json::Object(members) => Struct::try_from(members)?.into(),
            })
        }
    }

    /// As for a [`Value`].
    impl TryFrom<Map<String, Json>> for Struct {
        type Error = Error;

        fn try_from(members: Map<String, Json>) -> Result<Self> {
            let member = |(key, json): (String, Json)| match Value::try_from(json) {
                Ok(value) => Ok((key, value)),
                Err(error) => Err(error.in_key(&key)),
            };
            members.into_iter().map(member).collect()
        }
    }

    /// Whole numbers become integers. It is an error if it holds nothing, NaN or an infinity.
    impl TryFrom<Value> for Json {
        type Error = Error;

        fn try_from(value: Value) -> Result<Self> {
            Ok(match value.kind.ok_or_else(empty_value)? {
                Kind::NullValue(_) => Self::Null,
                Kind::BoolValue(value) => value.into(),
                Kind::NumberValue(number) if is_integer(number) => (number as i64).into(),
                Kind::NumberValue(number) => check_value_number(number).map(|()| number.into())?,
                Kind::StringValue(text) => Self::String(text.into()),
                Kind::ListValue(list) => {
                    Self::Array(each(list.values, Self::try_from).collect::<Result<_>>()?)
                }
                Kind::StructValue(members) => Self::Object(members.try_into()?),
            })
        }
    }

    /// As for a [`Value`].
    impl TryFrom<Struct> for Map<String, Json> {
        type Error = Error;

        fn try_from(members: Struct) -> Result<Self> {
            let member = |(key, value): (crate::Str, Value)| match Json::try_from(value) {
                Ok(json) => Ok((key.into(), json)),
                Err(error) => Err(error.in_key(&key)),
            };
            members.fields.into_iter().map(member).collect()
        }
    }

    fn each<A, B>(
        values: alloc::vec::Vec<A>,
        convert: fn(A) -> Result<B>,
    ) -> impl Iterator<Item = Result<B>> {
        values
            .into_iter()
            .enumerate()
            .map(move |(at, value)| convert(value).map_err(|error| error.in_element(at)))
    }

    fn double(number: &Number) -> Result<f64> {
        let is_exact = |double: &f64| number.as_i128().is_none_or(|integer| *double as i128 == integer);
        let rounded = || Error::invalid(format_args!("a Value holds a double, which would round {number}"));
        number.as_f64().filter(is_exact).ok_or_else(rounded)
    }

    /// Negative zero is none, as an integer would lose its sign.
    fn is_integer(number: f64) -> bool {
        number.abs() <= EXACT && (number as i64 as f64).to_bits() == number.to_bits()
    }
}
