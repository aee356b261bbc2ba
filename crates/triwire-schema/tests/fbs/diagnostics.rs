//! What the user reads when a schema is wrong.

use crate::{TOPICS, invalid_schemas, refusal};

#[test]
fn invalid_schemas_are_explained() {
    for topic in TOPICS {
        let errors: Vec<_> = invalid_schemas(topic).iter().map(|schema| refusal(schema)).collect();
        insta::assert_snapshot!(topic, errors.join("\n\n"));
    }
}

#[test]
fn lines_are_counted_whatever_ends_them() {
    for end in ["\n", "\r\n", "\r"] {
        let error = refusal(&["\u{feff}// One.", "table T {", "  a: Missing;", "}"].join(end));
        assert!(error.contains("test.fbs:3:6"), "{error}");
    }
}
