//! Spells values so that protoc reads them back exactly.

use crate::mapping::Scalar;

/// The value that a word of this type stands for.
pub fn number(scalar: Scalar, word: u64) -> String {
    match scalar {
        Scalar::Bool => (word != 0).to_string(),
        Scalar::F64 => double(f64::from_bits(word)),
        Scalar::F32 => {
            let value = f32::from_bits(word as u32);
            // protoc reads a double and rounds that, which for a few floats gives a neighbour or infinity.
            let is_faithful = |short: &f64| *short as f32 == value && short.abs() <= f32::MAX.into();
            double(value.to_string().parse().ok().filter(is_faithful).unwrap_or(value.into()))
        }
        _ => scalar.integer(word).to_string(),
    }
}

fn double(value: f64) -> String {
    match (value.is_nan(), value.is_sign_negative()) {
        (true, true) => "-nan".into(),
        (true, false) => "nan".into(),
        (false, _) => format!("{value:?}"),
    }
}

pub fn string(bytes: &[u8]) -> String {
    let octal = |bytes: &[u8]| bytes.iter().map(|byte| format!("\\{byte:03o}")).collect::<String>();
    let mut text = String::from('"');
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '"' | '\\' | '\n' | '\r' | '\t' => text.extend(character.escape_default()),
                _ if character.is_control() => text += &octal(character.to_string().as_bytes()),
                _ => text.push(character),
            }
        }
        text += &octal(chunk.invalid());
    }
    text + "\""
}
