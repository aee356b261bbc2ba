//! The tables by which the runtime reads Protobuf into wide and rare types. A *leaf* is a single number or
//! string outside any oneof, which the runtime can read with no generated code.

use triwire_schema::mapping::{Count, Kind};

use super::message::{Holder, RustField, RustMessage};
use super::types::{Flavour, Spelling};
use crate::code::{Code, put};

/// A type with up to this many fields needs no table: they seldom come out of order, and are quick to search.
const FEW: usize = 10;

pub fn write(code: &mut Code, spelling: Spelling, message: &RustMessage, flavour: Flavour) {
    let (count, is_rare) = (message.fields.len(), spelling.generator.tuning.is_rare[message.index]);
    if count <= FEW && !(is_rare && count > 0) {
        return;
    }
    // The table has an entry for each number up to its last, so fields with far higher numbers are left out.
    let number = |field: &RustField| field.mapped.number.filter(|&number| number as usize <= 32 + 8 * count);
    let is_leaf = |field: &&RustField| {
        matches!(field.holder, Holder::Plain | Holder::Optional)
            && field.mapped.count == Count::One
            && matches!(field.mapped.kind, Kind::Number(_) | Kind::String { .. })
            && number(field).is_some()
    };
    let leaves = || message.fields.iter().filter(is_leaf);
    let len = leaves().filter_map(number).max().map_or(0, |last| last + 1);
    let borrowed = if flavour == Flavour::View { "&'a str" } else { "()" };
    put!(code, "tw::leaves!(FIELDS, {borrowed}, {len} => [");
    for field in leaves() {
        put!(code, "({}, {}, {}),", field.index, spelling.kind(field, flavour), field.name);
    }
    code.lines("]);");
}
