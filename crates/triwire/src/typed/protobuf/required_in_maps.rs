//! Finds the required field that a value of a map lacks. Only the last entry for each key counts.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::fmt;

use super::required::{Body, Walker};
use crate::internal::protobuf::{tag, wire};
use crate::internal::rules::Scalar;
use crate::internal::rules::protobuf::word_of_varint;
use crate::internal::simd::Baseline;
use crate::typed::describe::{Field, Type};
use crate::typed::entry::{KEY, VALUE};
use crate::{Excerpt, Result};

/// Only a type that has such a map names this function, so other programs lack its code.
pub(crate) type CheckMap = fn(&Walker<'_>, &Field, &Type, &[Body]) -> Result<()>;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key<'a> {
    Bool(bool),
    Integer(i128),
    Text(&'a [u8]),
}

impl fmt::Display for Key<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(key) => key.fmt(f),
            Self::Integer(key) => key.fmt(f),
            Self::Text(key) => write!(f, "\"{}\"", Excerpt(key)),
        }
    }
}

/// Checks the `entries` of `map`, whose values have the type `child`.
pub(crate) fn check_map(walker: &Walker<'_>, map: &Field, child: &Type, entries: &[Body]) -> Result<()> {
    let mut last = BTreeMap::new();
    for entry in entries {
        let (key, parts) = read_entry(walker, map, entry)?;
        last.insert(key, (entry.start, parts));
    }
    last.into_iter().try_for_each(|(key, (start, parts))| {
        walker.message(child, &parts).map_err(|error| error.at(start).in_field(VALUE.name).in_element(key))
    })
}

/// The key of an entry, and the parts of its value.
fn read_entry<'a>(walker: &Walker<'a>, map: &Field, entry: &Body) -> Result<(Key<'a>, Vec<Body>)> {
    let key_type = map.number_keys.map_or(wire::LENGTH, |(scalar, encoding)| scalar.wire_type(encoding));
    let (mut raw, mut text, mut parts) = (0, 0..0, Vec::new());
    walker.each_field(entry, &mut |found, _, mut value, _| {
        match key_type {
            _ if found == tag(VALUE.number, wire::LENGTH) => parts.push(value.delimited()?),
            _ if found != tag(KEY.number, key_type) => {}
            wire::LENGTH => text = value.delimited()?,
            wire::FIXED32 => raw = value.fixed32()?.into(),
            wire::FIXED64 => raw = value.fixed64()?,
            _ => raw = value.varint(Baseline)?,
        }
        Ok(())
    })?;
    let key = match map.number_keys {
        None => Key::Text(&walker.buffer[text.start as usize..text.end as usize]),
        Some((Scalar::Bool, _)) => Key::Bool(raw != 0),
        Some((scalar, encoding)) => Key::Integer(scalar.integer(word_of_varint(scalar, encoding, raw))),
    };
    Ok((key, parts))
}
