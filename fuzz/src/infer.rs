//! Inference. Each line of the input is a record of the sample, and the whole may be a JSON Schema.

use serde_json::Value;
use triwire::{ErrorKind, Limits};
use triwire_dynamic::Schema;
use triwire_schema::infer::{Inference, JsonSchema, Language, Rounding};

use crate::inputs::is_kept;
use crate::support::*;

pub fn infer(data: &[u8]) -> bool {
    let mut accepted = false;
    for language in [Language::Proto, Language::Fbs] {
        let mut inference = Inference::new(Limits::new(), Rounding::Refused);
        let records: Vec<_> =
            data.split(|&byte| byte == b'\n').filter(|line| inference.add(line).is_ok()).collect();
        if let Ok(schema) = inference.schema(language) {
            let subject = compiled(&schema, language);
            records.iter().for_each(|record| comes_back(&subject, record));
        }
        let mut in_pieces = Inference::new(Limits::new(), Rounding::Refused);
        let taken = in_pieces.add_piece(&data[..data.len() / 2], false);
        if taken.and_then(|taken| in_pieces.add_piece(&data[taken..], true)).is_ok() {
            in_pieces.schema(language).iter().for_each(|schema| drop(compiled(schema, language)));
        }
        let described =
            JsonSchema::read(data, None, &Limits::new()).map(|it| it.schema(language, Rounding::Refused));
        accepted |= described.map(|schema| compiled(&schema, language)).is_ok() || !records.is_empty();
    }
    accepted
}

fn compiled(text: &str, language: Language) -> Subject {
    let schema = if language == Language::Proto { Schema::from_proto(text) } else { Schema::from_fbs(text) };
    Subject::new(schema.and_then(|schema| schema.root()).unwrap_or_else(|error| panic!("{error}\n{text}")))
}

fn comes_back(subject: &Subject, record: &[u8]) {
    for wire in [Protobuf, FlatBuffers] {
        match subject.convert(Plain, record, wire).and_then(|bytes| subject.convert(wire, &bytes, Plain)) {
            Err(error) => assert_eq!(error.kind(), ErrorKind::DepthLimit, "{error}"),
            // `-0` is a float for serde_json, and the integer 0 in a FlexBuffer.
            Ok(_) if record.split(|byte| b"[]{},: \t\r".contains(byte)).any(|word| word == b"-0") => {}
            // serde_json has a depth limit of its own.
            Ok(back) => {
                if let [Ok(original), Ok(found)] = [record, &back].map(serde_json::from_slice::<Value>) {
                    assert!(is_kept(&original, &found), "{original}\n{found}");
                }
            }
        }
    }
}
