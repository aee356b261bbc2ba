//! The forms of twitter.json that are derived from it.

use anyhow::{Context, Result};
use bench_harness::Records;
use bench_rust_peers::Samples;
use serde_json::{Value, json};
use sonic_rs::JsonContainerTrait;

use crate::{Source, corpus, json};

/// The file as it is.
pub fn file(source: &Source) -> Result<Records> {
    corpus::files(source, &[(json::NATIVE, "twitter.json")])
}

/// With the keys of every object sorted, and the file's indentation.
pub fn sorted(text: &[u8]) -> Result<Records> {
    let mut value: Value = serde_json::from_slice(text)?;
    value.sort_all_objects();
    let mut records = Records::default();
    records.push(&serde_json::to_vec_pretty(&value)?);
    Ok(records)
}

/// A compact document for each status, with its keys in the file's order, which sonic-rs keeps.
pub fn lines(text: &[u8]) -> Result<Records> {
    let value: sonic_rs::Value = sonic_rs::from_slice(text)?;
    let mut records = Records::default();
    for status in value["statuses"].as_array().context("there are no statuses")? {
        records.push(&sonic_rs::to_vec(status)?);
    }
    Ok(records)
}

/// The file as it is, of which only the fields of twitter_few.proto are compared.
pub fn few(source: &Source) -> Result<Samples> {
    let same_json = |a: &[u8], b: &[u8]| Ok(five_fields(a)? == five_fields(b)?);
    Ok(Samples { json: file(source)?, same_json, ..Default::default() })
}

fn five_fields(text: &[u8]) -> Result<Vec<Value>> {
    let value: Value = serde_json::from_slice(text)?;
    let statuses = value["statuses"].as_array().context("there are no statuses")?;
    let fields = |status: &Value| {
        let name = &status["user"]["screen_name"];
        json!([status["created_at"], status["id"], status["text"], name, status["retweet_count"]])
    };
    Ok(statuses.iter().map(fields).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &[u8] = br#"{"statuses": [{"z": null, "id": 505874924095815681}, {"b": [], "a": 1}]}"#;

    #[test]
    fn lines_keep_the_order_and_the_empty_members() {
        let expected: [&[u8]; 2] = [br#"{"z":null,"id":505874924095815681}"#, br#"{"b":[],"a":1}"#];
        assert_eq!(lines(TEXT).unwrap().slices(), expected);
    }

    #[test]
    fn nested_keys_are_sorted() {
        let expected = b"[\n  {\n    \"a\": 1,\n    \"b\": []\n  }\n]";
        assert_eq!(sorted(br#"[{"b":[],"a":1}]"#).unwrap().slices(), [expected]);
    }
}
