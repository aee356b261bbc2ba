//! Numbers as flatc reads them in a schema: `010` is ten, and floats may be hexadecimal.
//!
//! The runtime's parsers for flatc's JSON do the work. A schema allows fewer spellings than they do.

use triwire::internal::json::{float_function, parse_float, parse_integer};

use crate::model::Scalar;

/// A decimal or hexadecimal integer, without a point or an exponent. One beyond 128 bits saturates, and so fits
/// no type.
pub(super) fn integer(text: &str) -> Option<i128> {
    parse_integer(text.as_bytes(), true).filter(|_| is_hex(text) || !text.contains(['.', 'e', 'E']))
}

/// A float, rounded once to the width of `scalar`. One that is too large becomes infinite. A hexadecimal one needs
/// an exponent.
pub(super) fn float(text: &str, scalar: Scalar) -> Option<f64> {
    match scalar {
        _ if is_hex(text) && !text.contains(['p', 'P']) => None,
        Scalar::F32 => parse_float::<f32>(text.as_bytes(), true).map(f64::from),
        _ => parse_float(text.as_bytes(), true),
    }
}

pub(super) type Function = fn(f64) -> f64;

/// The function that a float default may call by this name.
pub(super) fn function(name: &str) -> Option<Function> {
    float_function(name.as_bytes()).ok()
}

fn is_hex(text: &str) -> bool {
    text.contains(['x', 'X'])
}
