//! What a literal means as a number or a bool. An error says what was wanted instead.

use crate::model::{Constant, Literal, Scalar};

pub const STRING: &str = "a string in quotes";
pub const MESSAGE: &str = "a message in braces";

/// Where a literal stands. protoc reads each place with different code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// After `default =`.
    Default,
    /// After the `=` of an option.
    Option,
    /// Between the braces of an option's value.
    TextFormat,
}

pub fn scalar(scalar: Scalar, literal: &Literal, dialect: Dialect) -> Result<Constant, String> {
    match scalar {
        Scalar::Bool => boolean(literal, dialect).map(Constant::Bool),
        Scalar::F32 | Scalar::F64 => float(scalar, literal, dialect).map(Constant::Float),
        _ => integer(scalar, literal).map(Constant::Integer),
    }
}

pub fn boolean(literal: &Literal, dialect: Dialect) -> Result<bool, String> {
    let is_lax = dialect == Dialect::TextFormat;
    let value = match literal {
        Literal::Identifier(word) if is_lax && matches!(&**word, "True" | "t") => Some(true),
        Literal::Identifier(word) if is_lax && matches!(&**word, "False" | "f") => Some(false),
        Literal::Identifier(word) => word.parse().ok(),
        &Literal::Integer(value @ (0 | 1)) if is_lax => Some(value == 1),
        _ => None,
    };
    value.ok_or_else(|| "`true` or `false`".to_owned())
}

pub fn integer(scalar: Scalar, literal: &Literal) -> Result<i128, String> {
    let range = scalar.range().expect("it is an integer type");
    match literal {
        Literal::Integer(value) if range.contains(value) => Ok(*value),
        Literal::Identifier(word) if word == "-0" && scalar.is_signed() => Ok(0),
        _ => Err(format!("an integer from {} to {}", range.start(), range.end())),
    }
}

fn float(scalar: Scalar, literal: &Literal, dialect: Dialect) -> Result<f64, String> {
    let is_narrow = scalar == Scalar::F32;
    let value = match literal {
        // Only here does an integer not pass through a double, which would round it twice.
        &Literal::Integer(value) if is_narrow && dialect == Dialect::Option && value >= i64::MIN.into() => {
            Some((value as f32).into())
        }
        &Literal::Integer(value) => Some(value as f64),
        &Literal::Float(value) => Some(value),
        Literal::Identifier(word) if dialect == Dialect::TextFormat => match &*word.to_ascii_lowercase() {
            "inf" | "infinity" => Some(f64::INFINITY),
            "-inf" | "-infinity" => Some(f64::NEG_INFINITY),
            "nan" => Some(f64::NAN),
            "-nan" => Some(-f64::NAN),
            "-0" => Some(-0.0),
            _ => None,
        },
        Literal::Identifier(word) => match &**word {
            "inf" => Some(f64::INFINITY),
            "-inf" => Some(f64::NEG_INFINITY),
            "nan" | "-nan" => Some(f64::NAN),
            "-0" => Some(if dialect == Dialect::Default { -0.0 } else { 0.0 }),
            _ => None,
        },
        _ => None,
    };
    let rounded = value.map(|value| if is_narrow { (value as f32).into() } else { value });
    rounded.ok_or_else(|| "a number, `inf`, `-inf` or `nan`".to_owned())
}
