//! What the serde attributes on prost's types refer to.

use std::marker::PhantomData;

use serde::ser::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Reads and writes an optional field of the enum `E` by name; prost holds it as a number.
pub struct Named<E>(PhantomData<E>);

impl<E> Named<E> {
    pub fn serialize<S: Serializer>(number: &Option<i32>, serializer: S) -> Result<S::Ok, S::Error>
    where
        E: Serialize + TryFrom<i32, Error = prost::UnknownEnumValue>,
    {
        number.map(E::try_from).transpose().map_err(S::Error::custom)?.serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<i32>, D::Error>
    where
        E: Deserialize<'de> + Into<i32>,
    {
        Ok(Some(E::deserialize(deserializer)?.into()))
    }
}
