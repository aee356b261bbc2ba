//! An enum is a struct around its number, with a constant for each value, and so keeps any other number.

use std::collections::{HashMap, HashSet};

use triwire_schema::mapping::Enum;

use super::names::{Case, Identifiers};
use super::types::{Spelling, literal, primitive, word};
use super::{prost, reflect};
use crate::code::{Code, put};

/// The name of each value's constant, without the enum's name that Protobuf's style puts before it.
fn constants(mapped: &Enum) -> Vec<String> {
    let prefix = Case::Constant.of(&mapped.declared.name) + "_";
    let taken: HashSet<_> = mapped.values.iter().map(|value| value.name()).collect();
    let names = mapped.values.iter().map(|value| {
        let short = value.name().strip_prefix(&prefix);
        short
            .filter(|short| short.starts_with(char::is_alphabetic) && !taken.contains(short))
            .unwrap_or(value.name())
    });
    Identifiers::reserving(&[]).claim_all(Case::Constant, &names.collect::<Vec<_>>())
}

/// For each number, the name of its first constant.
pub fn constants_by_word(mapped: &Enum) -> HashMap<u64, String> {
    mapped.values.iter().map(|value| value.word).zip(constants(mapped)).rev().collect()
}

pub fn write(code: &mut Code, spelling: Spelling, index: usize) {
    let generator = spelling.generator;
    let mapped = &generator.mapping.enums[index];
    let (name, scalar) = (&generator.catalog.enums[index].owned, mapped.scalar);
    generator.introduce(code, &mapped.declared);
    generator.attributes(
        code,
        &mapped.full_name,
        "Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash",
        &["Debug", "Default"],
    );
    put!(code, "pub struct {name}(pub {});\n\nimpl {name} {{", primitive(scalar));
    for (value, constant) in mapped.values.iter().zip(constants(mapped)) {
        generator.introduce(code, &value.declared);
        put!(code, "pub const {constant}: Self = Self({});", literal(scalar, value.word));
    }
    let mut words = HashSet::new();
    let distinct = mapped.values.iter().filter(|value| words.insert(value.word));
    let list: Vec<_> =
        distinct.map(|value| format!("Self::{}", generator.constants[index][&value.word])).collect();
    code.lines("\n/// The values that the schema declares, in order and without aliases.");
    put!(code, "pub const fn values() -> &'static [Self] {{\n&[{}]\n}}", list.join(", "));
    put!(
        code,
        "}}\n\ntw::enumeration!({name}({}), {}, {:?}, {}, [",
        primitive(scalar),
        literal(scalar, mapped.default),
        mapped.full_name,
        mapped.values.len()
    );
    for value in &mapped.values {
        put!(code, "({:?}, {}),", value.name(), word(scalar, value.word));
    }
    let marks = [
        (mapped.closed, ".closed()"),
        (mapped.bit_flags, ".bit_flags()"),
        (!mapped.named_in_proto, ".integer_in_proto()"),
        (mapped.is_null, ".null()"),
    ];
    put!(code, "], [{}]);", marks.iter().filter(|mark| mark.0).map(|mark| mark.1).collect::<String>());
    reflect::implement(code, spelling, name, &mapped.full_name);
    if generator.config.serde {
        put!(code, "tw::serde_impls!({name}, tw::NUMBER);");
    }
    prost::enum_conversions(code, generator, index);
    if mapped.bit_flags {
        put!(code, "tw::flags!({name});");
    }
}
