//! An enum is a struct around its number, with a constant for each value, and so keeps any other number.

use std::collections::{HashMap, HashSet};

use triwire_schema::model::Enum;

use super::names::{Case, Namespace};
use super::types::{Spelling, literal, primitive, word};
use crate::code::{Code, put};

/// The name of each value's constant. It goes without the enum's own name, which Protobuf's style puts before it.
fn constants(declared: &Enum) -> Vec<String> {
    let prefix = Case::Constant.of(&declared.item.name) + "_";
    let taken: HashSet<_> = declared.values.iter().map(|value| value.item.name.as_str()).collect();
    let names = declared.values.iter().map(|value| {
        let short = value.item.name.strip_prefix(&prefix);
        short
            .filter(|short| short.starts_with(char::is_alphabetic) && !taken.contains(short))
            .unwrap_or(&value.item.name)
    });
    Namespace::default().claim_all(Case::Constant, &names.collect::<Vec<_>>())
}

/// The first constant of each word.
pub fn constants_by_word(declared: &Enum) -> HashMap<u64, String> {
    declared.values.iter().map(|value| value.number as u64).zip(constants(declared)).rev().collect()
}

pub fn write(code: &mut Code, spelling: Spelling, index: usize) {
    let generator = spelling.generator;
    let (declared, mapped) = (&generator.model.enums[index], &generator.mapping.enums[index]);
    let (name, scalar) = (&generator.catalog.enums[index].owned, declared.underlying);
    generator.introduce(code, &declared.item);
    generator.attributes(
        code,
        &mapped.full_name,
        "Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash",
        &["Debug", "Default"],
    );
    put!(code, "pub struct {name}(pub {});\n\nimpl {name} {{", primitive(scalar));
    for (value, constant) in declared.values.iter().zip(constants(declared)) {
        generator.introduce(code, &value.item);
        put!(code, "pub const {constant}: Self = Self({});", literal(scalar, value.number as u64));
    }
    let default = mapped.values.first().filter(|_| mapped.named_in_proto).map_or(0, |first| first.1);
    put!(
        code,
        "}}\n\ntw::enumeration!({name}({}), {}, {:?}, {}, [",
        primitive(scalar),
        literal(scalar, default),
        mapped.full_name,
        mapped.values.len()
    );
    for (name, number) in &mapped.values {
        put!(code, "({name:?}, {}),", word(scalar, *number));
    }
    let marks = [
        (mapped.closed, ".closed()"),
        (mapped.bit_flags, ".bit_flags()"),
        (!mapped.named_in_proto, ".integer_in_proto()"),
        (mapped.is_null, ".null()"),
    ];
    put!(code, "], [{}]);", marks.iter().filter(|mark| mark.0).map(|mark| mark.1).collect::<String>());
    if mapped.bit_flags {
        put!(code, "tw::flags!({name});");
    }
}
