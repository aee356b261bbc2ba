//! From generated types to the engine's, and back.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use triwire::{Protobuf, Reflect};

use crate::reflect::EnumType;
use crate::{Error, Format, Message, MessageType, Schema, SchemaError};

impl Schema {
    /// The schema that `T` was generated from. It is compiled once, and all types that were generated together
    /// share it.
    pub fn of<T: Reflect>() -> Result<Self, SchemaError> {
        /// By the address and the length of the descriptor, which is a static.
        static COMPILED: Mutex<BTreeMap<(usize, usize), Schema>> = Mutex::new(BTreeMap::new());
        let (bytes, mut compiled) =
            (T::DESCRIPTOR.bytes(), COMPILED.lock().unwrap_or_else(PoisonError::into_inner));
        let key = (bytes.as_ptr().addr(), bytes.len());
        if let Some(schema) = compiled.get(&key) {
            return Ok(schema.clone());
        }
        let schema = Self::from_descriptor(T::DESCRIPTOR)?;
        compiled.insert(key, schema.clone());
        Ok(schema)
    }
}

impl MessageType {
    /// The type of a generated message, table, struct or union.
    ///
    /// ```
    /// use triwire::well_known::Duration;
    /// use triwire_dynamic::MessageType;
    ///
    /// assert_eq!(MessageType::of::<Duration>()?.field("nanos").unwrap().number(), Some(2));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn of<T: Reflect>() -> Result<Self, SchemaError> {
        let (schema, name) = (Schema::of::<T>()?, T::FULL_NAME);
        let found = schema.plan.find(name).map(|index| schema.plan.ty(index));
        let found = found.or_else(|| schema.messages().find(|ty| ty.name() == name));
        found.ok_or_else(|| SchemaError::new(format!("`{name}` is no message, table, struct or union")))
    }
}

impl EnumType {
    /// The type of a generated enum.
    pub fn of<T: Reflect>() -> Result<Self, SchemaError> {
        let name = T::FULL_NAME;
        Schema::of::<T>()?.enum_type(name).ok_or_else(|| SchemaError::new(format!("`{name}` is no enum")))
    }
}

impl Message {
    /// A copy of a generated message. It goes by way of Protobuf, so unknown fields are kept, and an empty vector of
    /// a `.fbs` becomes an absent one.
    ///
    /// ```
    /// use triwire::well_known::Duration;
    /// use triwire_dynamic::Message;
    ///
    /// let mut message = Message::from_generated(&Duration { seconds: 90, ..Duration::default() })?;
    /// message.set("nanos", 5)?;
    ///
    /// let changed: Duration = message.to_generated()?;
    /// assert_eq!((changed.seconds, changed.nanos), (90, 5));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_generated<T: Reflect + Protobuf>(value: &T) -> Result<Self, Error> {
        let mut message = Self::new(&MessageType::of::<T>().map_err(Error::invalid)?);
        message.decode(Format::Protobuf, &value.to_protobuf()?)?;
        Ok(message)
    }

    /// The reverse of [`Message::from_generated`]. `T` must have the full name of the message's type, but may be
    /// from another version of the schema.
    pub fn to_generated<T: Reflect + Protobuf>(&self) -> Result<T, Error> {
        let (name, mut bytes) = (self.ty.name(), Vec::new());
        if name != T::FULL_NAME {
            return Err(Error::invalid(format_args!(
                "the message is a `{name}`, and not a `{}`",
                T::FULL_NAME
            )));
        }
        self.encode(Format::Protobuf, &mut bytes)?;
        T::from_protobuf(&bytes)
    }
}
