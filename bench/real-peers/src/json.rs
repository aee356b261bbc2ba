//! A data set in JSON.

use anyhow::Result;
use bench_harness::{Records, same_json_value};
use bench_rust_peers::Samples;
use serde_json::Value;

/// The folder of the corpus that has most of the files.
pub const NATIVE: &str = "json/nativejson-benchmark";

/// Enters the peers on a type of a schema, by `owned` or by `decoders`.
macro_rules! enter_json {
    ($enter:ident, $schema:ident::$root:ident, $entries:ident) => {{
        use $crate::generated::json::$schema::$root;
        bench_rust_peers::json::$enter::<$root<String>>($entries);
        bench_rust_peers::json::$enter::<$root<compact_str::CompactString>>($entries);
    }};
}

/// The `Samples` of records that must be read whole.
pub fn samples(json: Records) -> Samples {
    Samples { json, same_json: same_content, ..Default::default() }
}

/// Like `same_json`, but a member that is `null` or `[]` counts as absent.
fn same_content(a: &[u8], b: &[u8]) -> Result<bool> {
    let content = |text| -> Result<_> {
        let mut value = serde_json::from_slice(text)?;
        prune(&mut value);
        Ok(value)
    };
    Ok(same_json_value(&content(a)?, &content(b)?))
}

fn prune(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(prune),
        Value::Object(members) => {
            members.retain(|_, member| !member.is_null() && !member.as_array().is_some_and(Vec::is_empty));
            members.values_mut().for_each(prune);
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_null_and_empty_arrays_may_be_left_out() {
        assert!(same_content(br#"{"a":[{"b":null,"c":[],"d":1}]}"#, br#"{"a":[{"d":1.0}]}"#).unwrap());
        for member in ["0", "false", "\"\"", "{}", "[null]"] {
            assert!(!same_content(format!(r#"{{"a":{member}}}"#).as_bytes(), b"{}").unwrap(), "{member}");
        }
    }
}
