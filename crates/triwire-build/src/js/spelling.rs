//! JavaScript for names, numbers and strings.

use triwire_schema::mapping::names::is_among;
use triwire_schema::mapping::{Field, Scalar, Style};

/// The property that holds what the input had and the schema lacks.
pub const UNKNOWN: &str = "$unknown";

/// What every object has from its prototype.
const INHERITED: &str = "__defineGetter__ __defineSetter__ __lookupGetter__ __lookupSetter__ __proto__ constructor \
    hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString toString valueOf";

const LARGEST_EXACT: i128 = (1 << 53) - 1;

/// The name of a field's property. It is the key of the `plain` style, so that an object looks like its JSON.
pub fn property(field: &Field) -> &str {
    field.json_name(Style::Plain)
}

pub fn is_inherited(name: &str) -> bool {
    is_among(INHERITED, name)
}

/// Whether TypeScript's `Object` declares this inherited name.
pub fn is_declared_in_object(name: &str) -> bool {
    is_inherited(name) && !name.starts_with("__")
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '$'))
}

/// A string literal in ASCII, which means the same however the file is served.
pub fn quoted(text: &str) -> String {
    let escape = |letter: char| match letter {
        '"' | '\\' => format!("\\{letter}"),
        ' '..='~' => letter.into(),
        _ => format!("\\u{{{:x}}}", u32::from(letter)),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

/// Spells a name as the key of a member in a TypeScript type.
pub fn label(name: &str) -> String {
    if is_identifier(name) { name.into() } else { quoted(name) }
}

/// Spells a name as the key in an object literal or a class. `__proto__` and `constructor` have special
/// meanings there, unless they are computed keys.
pub fn key(name: &str) -> String {
    if matches!(name, "__proto__" | "constructor") { format!("[{}]", quoted(name)) } else { label(name) }
}

/// The field of an object that generated code has made.
pub fn member(object: &str, field: &Field) -> String {
    match property(field) {
        name if is_identifier(name) => format!("{object}.{name}"),
        name => format!("{object}[{}]", quoted(name)),
    }
}

/// The field of the caller's object `m`.
pub fn callers_field(field: &Field) -> String {
    match property(field) {
        name if is_inherited(name) => format!("tw.own(m, {})", quoted(name)),
        _ => member("m", field),
    }
}

/// The statement that names the field for an error.
pub fn name_field(field: &Field) -> String {
    format!("at = {};", quoted(property(field)))
}

/// Spells a number, given as its word in the mapping, as the value that a reader returns.
pub fn literal(scalar: Scalar, word: u64) -> String {
    match scalar {
        Scalar::Bool => (word != 0).to_string(),
        Scalar::F32 => float(f32::from_bits(word as u32).into()),
        Scalar::F64 => float(f64::from_bits(word)),
        _ => match scalar.integer(word) {
            exact if exact.abs() <= LARGEST_EXACT => exact.to_string(),
            large => format!("{large}n"),
        },
    }
}

fn float(value: f64) -> String {
    format!("{value:?}").trim_end_matches(".0").replace("inf", "Infinity")
}

/// The runtime's name for a scalar type.
pub fn scalar_name(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "bool",
        Scalar::I8 => "int8",
        Scalar::U8 => "uint8",
        Scalar::I16 => "int16",
        Scalar::U16 => "uint16",
        Scalar::I32 => "int32",
        Scalar::U32 => "uint32",
        Scalar::I64 => "int64",
        Scalar::U64 => "uint64",
        Scalar::F32 => "float",
        Scalar::F64 => "double",
    }
}

/// The arguments for the range of an integer type of 8 or 16 bits.
pub fn small_range(scalar: Scalar) -> Option<String> {
    scalar.range().filter(|_| scalar.size() < 4).map(|range| format!("{}, {}", range.start(), range.end()))
}

/// What follows `get` and `set` in the methods of a `DataView`, and their arguments after the usual ones.
pub fn view_method(scalar: Scalar) -> (String, &'static str) {
    let family = match scalar {
        Scalar::F32 | Scalar::F64 => "Float",
        _ if scalar.is_signed() => "Int",
        _ => "Uint",
    };
    (format!("{family}{}", 8 * scalar.size()), if scalar.size() == 1 { "" } else { ", true" })
}

pub fn is_64_bit(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::I64 | Scalar::U64)
}
