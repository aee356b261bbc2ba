//! No number is rounded: not in the sample, and not in later data.

use triwire_dynamic::{Format, Limits};
use triwire_schema::infer::{Inference, Rounding};

use crate::random::{Random, rounds};
use crate::{LANGUAGES, assert_holds, compiled, infer, through};

const NO_DOUBLES: [&str; 7] = [
    "1.000000000000000001",
    "1.0000000000000001",
    "-9007199254740993.0",
    "12345678901234567.89",
    "0.12345678901234567890123",
    "18446744073709551617",
    "1e-400",
];

/// The quick paths need text ahead of them, so each number is tried with and without.
fn documents(key: &str, number: &str) -> [String; 2] {
    [0, 80].map(|spaces| format!("{{\"{key}\":{number}}}{}", " ".repeat(spaces)))
}

#[test]
fn a_place_that_the_sample_left_empty_holds_any_later_value() {
    let later = [
        r#"{"parent":1234567890123456789,"refs":[-1234567890123456789,18446744073709551615,0.5,null]}"#,
        r#"{"parent":{"id":[9007199254740993]},"grid":[[9007199254740993]]}"#,
    ];
    for language in LANGUAGES {
        assert_holds(
            &infer(&[r#"{"parent":null,"refs":[],"grid":[[]]}"#], language).unwrap(),
            language,
            &later,
        );
    }
}

#[test]
fn a_number_that_no_double_holds_is_refused_with_its_place() {
    for language in LANGUAGES {
        let root = compiled(&infer(&[r#"{"x":0.5,"any":null}"#], language).unwrap(), language);
        let assert_refused = |document: &str, key| {
            let error = through(&root, Format::Protobuf, document).unwrap_err();
            assert!(error.path().starts_with(key) && error.to_string().contains("triwire_exact"), "{error}");
        };
        for (number, key) in NO_DOUBLES.into_iter().flat_map(|number| [(number, "x"), (number, "any")]) {
            for document in documents(key, number) {
                assert_refused(&document, key);
                let error = infer(&[document], language).unwrap_err();
                assert!(error.path() == key && error.to_string().contains("--round"), "{error}");
            }
        }
        for id in ["9007199254740993", "1234567890123456770"] {
            documents("x", id).iter().for_each(|document| assert_refused(document, "x"));
        }
    }
}

#[test]
fn rounding_can_be_allowed() {
    for language in LANGUAGES {
        let (mut inference, sample) =
            (Inference::new(Limits::new(), Rounding::Allowed), r#"{"x":1.000000000000000001}"#);
        inference.add(sample.as_bytes()).unwrap();
        let root = compiled(&inference.schema(language).unwrap(), language);
        assert_eq!(through(&root, Format::Protobuf, sample).unwrap(), r#"{"x":1.0}"#);
    }
}

#[test]
fn a_double_is_taken_however_it_was_printed() {
    let (root, mut random) =
        (compiled(&infer(&[r#"{"x":0.5}"#], LANGUAGES[0]).unwrap(), LANGUAGES[0]), Random(5));
    for _ in rounds(300) {
        let digits = random.below(1 << 30) as f64 * random.below(1 << 30) as f64;
        let value = digits / random.pick(&[-1e17, 1e16, 1e13, 1e20, 1e-5, 1e300]) / 3.0;
        let places = random.below(30);
        for number in [
            format!("{value:?}"),
            format!("{value:.places$}"),
            format!("{value:.places$e}"),
            format!("{value:.16e}"),
        ] {
            for document in documents("x", &number) {
                infer(&[&document], LANGUAGES[0]).unwrap();
                let back = through(&root, Format::Protobuf, &document).unwrap();
                assert_eq!(back[5..back.len() - 1].parse::<f64>(), number.parse(), "{number}");
            }
        }
    }
}
