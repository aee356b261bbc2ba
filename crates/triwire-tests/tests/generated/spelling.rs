//! JSON as people write it means the same to generated code and to the engine.

use triwire::Options;

use crate::support::*;
use crate::twins::{Outcome, Twins};

/// From generated code, and from the engine.
fn both(twins: &Twins, wire: Wire, text: &str) -> [Outcome; 2] {
    let options = Options::new();
    let generated =
        twins.read(wire, text.as_bytes(), &options).and_then(|read| read.write(Protobuf, &options));
    [generated, twins.expected(wire, text.as_bytes(), Protobuf)]
}

#[test]
fn an_exact_number_may_be_written_in_any_way() {
    let [proto, fbs, ..] = Twins::all(0);
    let texts = [
        (
            proto,
            r#"{"an_int32":N,"an_int64":N,"a_fixed64":N,"a_float":N,"a_double":N,"open":N,"ints":[1,N,2]}"#,
        ),
        (fbs, r#"{"a_byte":N,"a_ulong":N,"level":N,"shorts":[N,1,N],"pairs":[{"key":N,"value":N}]}"#),
    ];
    for ((twins, text), wire) in texts.iter().flat_map(|one| Wire::JSON.map(|wire| (one, wire))) {
        let read = |number| both(twins, wire, &text.replace('N', number)).map(Result::unwrap);
        for number in ["\"120\"", "120.0", "1.2e2", "12E+1", "1200e-1", "\"120.00\"", "\"1.2e2\""] {
            assert_eq!(read(number), read("120"), "{wire:?} {number}");
        }
    }
}

#[test]
fn a_misspelt_name_gets_a_suggestion() {
    let [_, fbs, ..] = Twins::all(0);
    let cases = [
        (Plain, r#"{"levle":1}"#, Some("level")),
        (Proto, r#"{"abytes":1}"#, Some("aByte")),
        (Flatc, r#"{"level":"high"}"#, Some("High")),
        (Plain, r#"{"unheard_of":1}"#, None),
    ];
    for (wire, text, meant) in cases {
        for error in both(&fbs, wire, text).map(|outcome| outcome.unwrap_err().to_string()) {
            let suggested = error.split_once("did you mean \"").and_then(|(_, rest)| rest.split('"').next());
            assert_eq!(suggested, meant, "{error}");
        }
    }
}
