//! Inputs that other implementations got wrong. Each folder's `case.json` says how.

use std::fs;
use std::path::Path;

use serde_json::Value;
use triwire_dynamic::Schema;

use crate::support::*;

#[test]
fn every_case_has_its_right_result() {
    let folders = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/engine/cases")).unwrap();
    for folder in folders.map(|entry| entry.unwrap().path()) {
        let read = |name| fs::read(folder.join(name)).unwrap();
        let case: Value = serde_json::from_slice(&read("case.json")).unwrap();
        let (file, binary, json) = match folder.join("schema.fbs").exists() {
            true => ("schema.fbs", FlatBuffers, Flatc),
            false => ("schema.proto", Protobuf, Proto),
        };
        let schema = Schema::load(folder.join(file));
        if case["kind"] == "refuse" {
            assert!(schema.unwrap_err().to_string().contains(&format!("{file}:")), "{}", case["what"]);
            continue;
        }
        let subject = Subject::new(schema.unwrap().message(case["type"].as_str().unwrap()).unwrap());
        let bytes = match case["kind"].as_str().unwrap() {
            "compile" => continue,
            "decode" => read("input.bin"),
            _ => subject.convert(json, &read("input.json"), binary).unwrap(),
        };
        // Numbers are compared as serde_json prints them, which tells -0.0 from 0.0.
        let normal = |text: &[u8]| serde_json::from_slice::<Value>(text).unwrap().to_string();
        let output = subject.convert(binary, &bytes, json).unwrap();
        assert_eq!(normal(&output), normal(&read("expected.json")), "{}", case["what"]);
    }
}
