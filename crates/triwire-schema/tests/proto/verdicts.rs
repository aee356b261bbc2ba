//! Small schemas, one to a line, that must be accepted or refused.

use crate::{compile, protoc_on_text};

pub const VALID: &str = concat!(include_str!("valid/language.txt"), include_str!("valid/options.txt"));

pub const INVALID: [(&str, &str); 9] = [
    ("syntax", include_str!("invalid/syntax.txt")),
    ("names", include_str!("invalid/names.txt")),
    ("numbers", include_str!("invalid/numbers.txt")),
    ("extensions", include_str!("invalid/extensions.txt")),
    ("options", include_str!("invalid/options.txt")),
    ("custom_options", include_str!("invalid/custom_options.txt")),
    ("text_format", include_str!("invalid/text_format.txt")),
    ("lifetimes", include_str!("invalid/lifetimes.txt")),
    ("editions", include_str!("invalid/editions.txt")),
];

#[test]
fn odd_but_valid_schemas_compile() {
    for schema in VALID.lines() {
        compile(schema).expect(schema);
    }
}

#[test]
fn invalid_schemas_get_their_diagnostics() {
    for (topic, schemas) in INVALID {
        let errors: Vec<_> =
            schemas.lines().map(|it| compile(it).map(drop).expect_err(it).to_string()).collect();
        // The frame around the source line is the same everywhere.
        let errors = errors.join("\n\n");
        let lines =
            errors.lines().filter(|line| line.trim() != "|" && !line.trim().starts_with("--> t.proto"));
        insta::assert_snapshot!(topic, lines.collect::<Vec<_>>().join("\n"));
    }
}

#[test]
#[ignore = "needs protoc"]
fn protoc_gives_the_same_verdicts() {
    let accepts = |schema: &&str| protoc_on_text(schema).is_some();
    let refused = VALID.lines().filter(|schema| !accepts(schema));
    let accepted = INVALID.iter().flat_map(|(_, schemas)| schemas.lines()).filter(accepts);
    assert_eq!(refused.chain(accepted).collect::<Vec<_>>(), [""; 0]);
}
