//! ProtoJSON through serde.
//!
//! The usual forms pass straight between serde and the message. All else, such as an `Any`, an unusual spelling or a
//! value of the wrong type, takes the *general path*: it passes through JSON text and our own codec, which has the
//! rules and explains the errors.

mod capture;
mod foreign;
mod read;
mod read_kinds;
mod read_object;
mod replay;
mod write;

use serde::{Deserializer, Serializer};

use self::read::{Read, Reader};
use self::write::{Write, Writer};
use super::describe::Field;
use super::json::{self, Schema};
use super::kinds::{Composite, Numeric};
use super::number::Number;
use super::visit::Message;
use crate::{Error, JsonStyle, Options};

/// A kind that serde can read and write.
pub trait Serde<T>: Read<T> + Write<T> {}

impl<K: Read<T> + Write<T>, T> Serde<T> for K {}

/// The kind of a generated type, which can be the root of a value.
pub trait Root<T>: Serde<T> + json::Write<T> {
    const SCHEMA: &'static Schema = &Schema::NONE;
    const STYLE: JsonStyle = JsonStyle::Proto;
}

impl<const E: u8, N: Number> Root<N> for Numeric<E> {}

impl<const FORM: u8, M: Message> Root<M> for Composite<FORM> {
    const SCHEMA: &'static Schema = &Schema::of::<M>();
    // A schema that is marked as plain describes JSON that exists already.
    const STYLE: JsonStyle = match M::TYPE.style {
        JsonStyle::Plain => JsonStyle::Plain,
        _ => JsonStyle::Proto,
    };
}

pub fn write_root<K: Root<T>, T, S: Serializer>(_: K, value: &T, serializer: S) -> Result<S::Ok, S::Error> {
    write::<K, T, S>(value, serializer, const { &Options::new() })
}

pub fn read_root<'de, K: Root<T>, T: Default, D: Deserializer<'de>>(
    _: K,
    deserializer: D,
) -> Result<T, D::Error> {
    read::<K, T, D>(deserializer, const { &Options::new() })
}

pub(crate) fn write<K: Root<T>, T, S: Serializer>(
    value: &T,
    serializer: S,
    options: &Options,
) -> Result<S::Ok, S::Error> {
    let options = &options.json_style(options.json_style.unwrap_or(K::STYLE));
    let w = Writer::new(options, K::SCHEMA);
    if is_usual(options) {
        <K as Write<T>>::write(value, serializer, w)
    } else {
        w.general::<K, T, S>(value, serializer)
    }
}

pub(crate) fn read<'de, K: Root<T>, T: Default, D: Deserializer<'de>>(
    deserializer: D,
    options: &Options,
) -> Result<T, D::Error> {
    let options = &options.json_style(options.json_style.unwrap_or(K::STYLE));
    let (mut value, mut r) = (T::default(), Reader::new(options, K::SCHEMA));
    if is_usual(options) {
        <K as Read<T>>::read(&mut value, deserializer, &mut r)?;
    } else {
        r.general(K::value_ref(&mut value), |capture| deserializer.deserialize_any(capture))?;
    }
    Ok(value)
}

/// Whether the options leave the usual forms as they are.
fn is_usual(options: &Options) -> bool {
    options.json_style == Some(JsonStyle::Proto)
        && options.hex.is_empty()
        && options.fill_in.is_none()
        && !options.enum_numbers
}

/// Adds the innermost field to an error. Its position is the deserializer's to add, and so is the rest of its path.
#[cold]
fn in_field(error: Error, field: &Field) -> Error {
    if field.name.is_empty() { error.unplaced() } else { error.unplaced().in_field(field.name) }
}
