//! Inferred schemas hold the JSON that they were inferred from.

mod inputs;
mod json_schema;
mod numbers;
mod official;
mod pieces;
#[allow(dead_code, reason = "the engine's tests use the rest")]
#[path = "../engine/random.rs"]
mod random;
mod samples;
#[allow(dead_code, reason = "the engine's tests use the rest")]
#[path = "../engine/support.rs"]
mod support;

use serde_json::Value;
use triwire_dynamic::{Converter, Format, Limits, MessageType, Options, Schema};
use triwire_schema::infer::{Inference, Language, Rounding};

use crate::inputs::is_kept;

const LANGUAGES: [Language; 2] = [Language::Proto, Language::Fbs];

fn infer(sample: &[impl AsRef<str>], language: Language) -> Result<String, triwire::Error> {
    let mut inference = Inference::new(Limits::new(), Rounding::Refused);
    sample.iter().try_for_each(|record| inference.add(record.as_ref().as_bytes()))?;
    inference.schema(language)
}

#[track_caller]
fn compiled(schema: &str, language: Language) -> MessageType {
    let compiled =
        if language == Language::Proto { Schema::from_proto(schema) } else { Schema::from_fbs(schema) };
    let root = compiled.and_then(|it| it.root()).unwrap_or_else(|error| panic!("{error}\n{schema}"));
    assert_eq!(root.name(), "Root");
    root
}

/// What comes back from `format`, with no option.
fn through(root: &MessageType, format: Format, json: &str) -> Result<String, triwire::Error> {
    let (mut stored, mut back) = (Vec::new(), Vec::new());
    Converter::new(root, Format::Json, format, Options::new()).convert(json.as_bytes(), &mut stored)?;
    Converter::new(root, format, Format::Json, Options::new()).convert(&stored, &mut back)?;
    Ok(String::from_utf8(back).unwrap())
}

/// Checks that each record comes back through both binary formats, as `is_same` judges.
#[track_caller]
fn assert_comes_back(
    schema: &str,
    language: Language,
    records: &[impl AsRef<str>],
    is_same: fn(&Value, &Value) -> bool,
) {
    let root = compiled(schema, language);
    for record in records.iter().map(AsRef::as_ref) {
        for format in [Format::Protobuf, Format::FlatBuffers] {
            let back =
                through(&root, format, record).unwrap_or_else(|error| panic!("{error}\n{record}\n{schema}"));
            let [original, found] = [record, &back].map(|text| serde_json::from_str::<Value>(text).unwrap());
            assert!(is_same(&original, &found), "{record}\n{found}\n{schema}");
        }
    }
}

#[track_caller]
fn assert_holds(schema: &str, language: Language, records: &[impl AsRef<str>]) {
    assert_comes_back(schema, language, records, is_kept);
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
