//! Equality of JSON texts.

use anyhow::Result;
use serde_json::Value;

/// Whether two JSON texts have the same keys and values. `5` and `5.0` are the same number.
pub fn same_json(a: &[u8], b: &[u8]) -> Result<bool> {
    Ok(same_json_value(&serde_json::from_slice(a)?, &serde_json::from_slice(b)?))
}

/// [`same_json`] for texts that are already parsed.
pub fn same_json_value(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same_json_value(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same_json_value(a, b)))
        }
        _ => a == b,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_spelling_may_differ() {
        assert!(same_json(br#"{"a":[5.0],"b":"\u0041"}"#, br#"{"b":"A","a":[5]}"#).unwrap());
        assert!(!same_json(br#"{"a":1}"#, br#"{"a":1,"b":false}"#).unwrap());
        assert!(!same_json(b"[1]", b"[1,2]").unwrap());
        assert!(!same_json(b"9007199254740993", b"9007199254740992").unwrap());
        assert!(!same_json(b"1", br#""1""#).unwrap());
    }
}
