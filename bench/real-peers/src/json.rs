//! A data set in JSON.

use anyhow::Result;
use bench_harness::same_json_value;
use bench_rust_peers::Samples;
use serde_json::Value;

use crate::{Source, corpus};

/// Enters the peers.
macro_rules! enter_json {
    ($set:ident, $entries:ident) => {{
        use $crate::generated::json::$set::Root;
        bench_rust_peers::json::owned::<Root<String>>($entries);
        bench_rust_peers::json::owned::<Root<compact_str::CompactString>>($entries);
    }};
}

/// The one record is the file as it is, with its whitespace.
pub fn samples(source: &Source, file: &str) -> Result<Samples> {
    let json = corpus::files(source, &[("json/nativejson-benchmark", file)])?;
    Ok(Samples { json, same_json: same_content, ..Default::default() })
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
