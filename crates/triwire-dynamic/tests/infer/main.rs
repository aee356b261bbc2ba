//! Inferred schemas hold the JSON that they were inferred from.

mod inputs;
mod json_schema;
mod official;
#[allow(dead_code, reason = "the engine's tests use the rest")]
#[path = "../engine/random.rs"]
mod random;
mod samples;
#[allow(dead_code, reason = "the engine's tests use the rest")]
#[path = "../engine/support.rs"]
mod support;

use serde_json::Value;
use triwire_dynamic::{Limits, Schema};
use triwire_schema::infer::{Inference, Language};

use crate::inputs::is_kept;
use crate::support::*;

const LANGUAGES: [Language; 2] = [Language::Proto, Language::Fbs];

fn infer(sample: &[impl AsRef<str>], language: Language) -> Result<String, triwire::Error> {
    let mut inference = Inference::new(Limits::new());
    sample.iter().try_for_each(|record| inference.add(record.as_ref().as_bytes()))?;
    inference.schema(language)
}

/// Checks that each record comes back through both binary formats.
#[track_caller]
fn assert_holds(schema: &str, language: Language, records: &[impl AsRef<str>]) {
    let compiled =
        if language == Language::Proto { Schema::from_proto(schema) } else { Schema::from_fbs(schema) };
    let root = compiled.and_then(|it| it.root()).unwrap_or_else(|error| panic!("{error}\n{schema}"));
    assert_eq!(root.name(), "Root");
    let subject = Subject::new(root);
    for (record, wire) in
        records.iter().flat_map(|record| [(record.as_ref(), Protobuf), (record.as_ref(), FlatBuffers)])
    {
        let back = subject
            .convert(Plain, record.as_bytes(), wire)
            .and_then(|bytes| subject.convert(wire, &bytes, Plain));
        let back = back.unwrap_or_else(|error| panic!("{error}\n{record}\n{schema}"));
        let [original, found] =
            [record.as_bytes(), &back].map(|text| serde_json::from_slice::<Value>(text).unwrap());
        assert!(is_kept(&original, &found), "{record}\n{found}\n{schema}");
    }
}

/// The declarations, on one line.
fn declarations(schema: &str) -> String {
    let lines = schema.lines().map(str::trim).filter(|line| {
        !["//", "syntax", "import", "attribute", "reserved", "root_type"]
            .iter()
            .any(|word| line.starts_with(word))
    });
    lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}
