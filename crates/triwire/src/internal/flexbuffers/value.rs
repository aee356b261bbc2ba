//! A FlexBuffer as a tree that owns its data.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use super::Levels;
use super::builder::{Builder, Value};
use super::reader::{Item, Reader};
use crate::{Error, Limits, Options};

/// The content of a FlexBuffer, which is what the bytes of a `flexbuffer` field hold.
///
/// ```
/// use triwire::FlexValue;
///
/// let value = FlexValue::Map([("depth".into(), FlexValue::Int(-4))].into());
/// assert_eq!(FlexValue::from_bytes(&value.to_bytes()?)?, value);
/// # Ok::<(), triwire::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum FlexValue {
    /// No value.
    #[default]
    Null,
    /// True or false.
    Bool(bool),
    /// A signed integer of any width.
    Int(i64),
    /// An unsigned integer of any width.
    UInt(u64),
    /// A float of either width.
    Float(f64),
    /// A string, or a key that stands alone.
    String(String),
    /// Bytes.
    Blob(Vec<u8>),
    /// A vector, typed or not.
    Vector(Vec<FlexValue>),
    /// A map. A key cannot hold a NUL.
    Map(BTreeMap<String, FlexValue>),
}

impl FlexValue {
    /// Verifies a FlexBuffer and reads it.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::from_bytes_with(bytes, &Options::new())
    }

    /// As [`FlexValue::from_bytes`], with the limits of `options`.
    pub fn from_bytes_with(bytes: &[u8], options: &Options) -> Result<Self, Error> {
        let limits = &options.limits;
        let mut budget = limits.budget(limits.check_size(bytes.len())?);
        let (mut reader, root) = Reader::open(bytes, u32::MAX, &mut budget, limits)?;
        Self::read(&mut reader, root)
    }

    /// Its FlexBuffer. Writing fails past a [limit](Limits), and for a key that holds a NUL.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        self.to_bytes_with(&Options::new())
    }

    /// As [`FlexValue::to_bytes`], with the limits of `options`.
    pub fn to_bytes_with(&self, options: &Options) -> Result<Vec<u8>, Error> {
        let (mut bytes, limits) = (Vec::new(), &options.limits);
        let mut builder = Builder::new(&mut bytes);
        let root = self.write(&mut builder, Levels::for_writing(u32::MAX, limits), limits)?;
        builder.finish(root, limits)?;
        Ok(bytes)
    }

    /// Drops it, however deep it is. See [`dismantle`](crate::dismantle).
    pub fn dismantle(self) {
        let mut pile = Vec::from([self]);
        while let Some(value) = pile.pop() {
            match value {
                Self::Vector(elements) => pile.extend(elements),
                Self::Map(members) => pile.extend(members.into_values()),
                _ => {}
            }
        }
    }

    fn read<'a>(reader: &mut Reader<'a, '_>, item: Item<'a>) -> Result<Self, Error> {
        /// A node of a map has room for this many members, however few it holds.
        const NODE: usize = 11;
        Ok(match item {
            Item::Null => Self::Null,
            Item::Bool(value) => Self::Bool(value),
            Item::Int(value) => Self::Int(value),
            Item::UInt(value) => Self::UInt(value),
            Item::Float(value) => Self::Float(value),
            Item::Text(text) => Self::String(text.into()),
            Item::Blob(bytes) => Self::Blob(bytes.into()),
            Item::Members(members) => {
                let (mut vector, mut map) = (Vec::new(), BTreeMap::new());
                reader.each(members, |reader, key, item| {
                    let places = if key.is_some() && map.is_empty() { NODE } else { 1 };
                    reader.charge(places * size_of::<(String, Self)>())?;
                    let value = Self::read(reader, item)?;
                    match key {
                        Some(key) => drop(map.insert(key.into(), value)),
                        None => vector.push(value),
                    }
                    Ok(())
                })?;
                if members.is_map() { Self::Map(map) } else { Self::Vector(vector) }
            }
        })
    }

    fn write(&self, builder: &mut Builder<'_>, levels: Levels, limits: &Limits) -> Result<Value, Error> {
        Ok(match self {
            Self::Null => Value::Null,
            &Self::Bool(value) => Value::Bool(value),
            &Self::Int(value) => Value::Int(value),
            &Self::UInt(value) => Value::UInt(value),
            &Self::Float(value) => Value::Float(value),
            Self::String(text) => builder.string(text.as_bytes()),
            Self::Blob(bytes) => builder.blob(bytes),
            Self::Vector(elements) => {
                let (levels, mut values) = (levels.descend(limits)?, Vec::with_capacity(elements.len()));
                for element in elements {
                    let value = element.write(builder, levels, limits);
                    values.push(value.map_err(|error| error.in_element(values.len()))?);
                }
                builder.vector(&values)
            }
            Self::Map(map) => {
                let (levels, mut members) = (levels.descend(limits)?, Vec::with_capacity(map.len()));
                for (name, member) in map {
                    let key = builder.key(name.as_bytes())?;
                    members.push((
                        key,
                        member.write(builder, levels, limits).map_err(|error| error.in_key(name))?,
                    ));
                }
                builder.map(members)
            }
        })
    }
}
