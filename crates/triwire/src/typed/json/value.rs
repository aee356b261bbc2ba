//! The JSON of one value within a message, for the general path of serde.

use alloc::vec::Vec;

use super::hex;
use super::read::{Names, with_reader};
use super::slots::ValueRef;
use super::write::{Before, Write, Writer};
use crate::internal::simd::Baseline;
use crate::typed::describe::Field;
use crate::typed::visit::Message;
use crate::{JsonStyle, Options, Result};

/// What the codecs need to know of the root's schema.
pub struct Schema {
    names: Names,
    hex_names: &'static [&'static str],
    is_exact: bool,
}

impl Schema {
    pub const NONE: Self =
        Self { names: Names { any_types: &[], enums: &[] }, hex_names: &[], is_exact: false };

    pub const fn of<M: Message>() -> Self {
        let names = Names { any_types: M::ANY_TYPES, enums: M::ENUMS };
        Self { names, hex_names: M::HEX_NAMES, is_exact: M::TYPE.is_exact }
    }
}

/// The options, the schema, and the levels that the messages around the value have left.
type Within<'o> = (&'o Options, &'static Schema, u32);

pub fn write_value<K: Write<T>, T>(value: &T, (options, schema, levels): Within<'_>) -> Result<Vec<u8>> {
    hex::check_names(options, schema.hex_names)?;
    let (mut text, style) = (Vec::with_capacity(256), options.json_style.unwrap_or(JsonStyle::Proto));
    let mut w = Writer::new(&mut text, style, schema.names.any_types, options);
    w.levels = levels;
    K::write(Baseline, &mut w, Before::Nothing, value)?;
    w.out.finish(&options.limits)?;
    Ok(text)
}

/// Reads a value of `field` at the cost of `budget`, and says whether that has set it.
pub fn read_value(
    value: ValueRef<'_>,
    text: &[u8],
    field: &'static Field,
    (options, schema, levels): Within<'_>,
    budget: &mut u64,
) -> Result<bool> {
    hex::check_names(options, schema.hex_names)?;
    let style = (options.json_style.unwrap_or(JsonStyle::Proto), schema.is_exact);
    with_reader(text, style, (false, &schema.names), options, |r| {
        (r.levels, r.budget) = (levels, *budget);
        r.read(value, field).inspect(|_| *budget = r.budget)
    })
}
