//! Compares messages by value.

use std::ops::ControlFlow;

use triwire_dynamic::{ErrorKind, Limits, Message};

use crate::random::{Generator, Random, rounds};
use crate::support::*;

fn decoded(subject: &Subject, wire: Wire, input: &[u8]) -> Result<Message, triwire::Error> {
    let mut message = Message::with_options(&subject.ty, subject.options_for(wire));
    message.decode(wire.format(), input).map(|()| message)
}

/// A line for each difference.
fn lines(a: &Message, b: &Message) -> Result<Vec<String>, triwire::Error> {
    let mut lines = Vec::new();
    let compared = a.diff(b, |difference| {
        let [a, b] = [difference.a, difference.b].map(|json| {
            json.inspect(|json| drop(serde_json::from_str::<serde_json::Value>(json).unwrap()))
                .unwrap_or("-".into())
        });
        lines.push(format!("{} {a} {b}", difference.path));
        ControlFlow::Continue(())
    });
    compared.map(|()| lines)
}

#[track_caller]
fn check(subject: &Subject, wire: Wire, a: &str, b: &str, expected: &[&str]) {
    let [a, b] = [a, b].map(|text| decoded(subject, wire, &wire.bytes(text)).unwrap());
    assert_eq!(lines(&a, &b).unwrap(), expected);
}

#[test]
fn a_message_equals_itself_in_every_format() {
    for mut generator in Generator::both(21) {
        for _ in rounds(30) {
            let (protobuf, subject) = (generator.root(), &generator.subject);
            let original = decoded(subject, Protobuf, &protobuf).unwrap();
            for wire in Wire::ALL.into_iter().chain([Text]) {
                let copy =
                    decoded(subject, wire, &subject.convert(Protobuf, &protobuf, wire).unwrap()).unwrap();
                assert_eq!(lines(&original, &copy).unwrap(), [""; 0], "{wire:?}");
            }
        }
    }
}

#[test]
fn messages_differ_exactly_if_their_json_does() {
    let (mut random, mut compared) = (Random(22), [0, 0]);
    for mut generator in Generator::both(22) {
        for _ in rounds(40) {
            let (protobuf, subject) = (generator.root(), generator.subject.ignoring_unknown());
            // The way through a FlatBuffer sorts keyed vectors.
            let style = subject.ty.json_style();
            let json = |bytes: &[u8]| {
                let wire = Wire::JSON.into_iter().find(|wire| wire.style() == Some(style)).unwrap();
                let sorted = subject.convert(
                    FlatBuffers,
                    &subject.convert(Protobuf, bytes, FlatBuffers)?,
                    Protobuf,
                )?;
                subject.convert(Protobuf, &sorted, wire)
            };
            let (original, expected) =
                (decoded(&subject, Protobuf, &protobuf).unwrap(), json(&protobuf).unwrap());
            for _ in 0..30 {
                let changed = random.damage(&protobuf);
                let Ok(text) = json(&changed) else { continue };
                let found = lines(&original, &decoded(&subject, Protobuf, &changed).unwrap()).unwrap();
                assert_eq!(found.is_empty(), text == expected, "{found:?} in {}", Protobuf.show(&changed));
                compared[usize::from(found.is_empty())] += 1;
            }
        }
    }
    assert!(compared.iter().all(|&count| count > 20), "{compared:?}");
}

#[test]
fn presence_counts_only_where_a_field_has_it() {
    let subject = proto3(
        "message M { int32 a = 1; optional int32 b = 2; M c = 3; repeated int32 d = 4; double e = 5; }",
    );
    check(
        &subject,
        Proto,
        r#"{"a":0,"b":0,"c":{},"d":[],"e":-0.0}"#,
        "{}",
        &["b 0 -", "c {} -", "e -0.0 0.0"],
    );
    check(&subject, Protobuf, "29 000000000000f87f", "29 010000000000f8ff", &[]);
}

#[test]
fn lists_pair_up_around_what_was_added_and_maps_by_key() {
    let subject =
        proto3("message M { repeated int32 l = 1; map<string, M> m = 2; map<sint32, bool> n = 3; }");
    check(&subject, Proto, r#"{"l":[1,2,3]}"#, r#"{"l":[1,9,2,3]}"#, &["l[1] - 9"]);
    check(&subject, Proto, r#"{"l":[1,2,3]}"#, r#"{"l":[7,2,8]}"#, &["l[0] 1 7", "l[2] 3 8"]);
    let (a, b) = (
        r#"{"m":{"z":{},"k":{"l":[1]},"a":{}},"n":{"-1":false,"2":true}}"#,
        r#"{"m":{"k":{},"b":{},"z":{}},"n":{"2":true}}"#,
    );
    check(
        &subject,
        Proto,
        a,
        b,
        &[r#"m["a"] {} -"#, r#"m["b"] - {}"#, r#"m["k"].l[0] 1 -"#, "n[-1] false -"],
    );
}

#[test]
fn well_known_types_are_shown_as_their_json() {
    let subject = proto3(
        r#"import "google/protobuf/any.proto"; import "google/protobuf/struct.proto"; import "google/protobuf/timestamp.proto";
        message M { google.protobuf.Timestamp at = 1; google.protobuf.Struct s = 2; google.protobuf.Any any = 3; int32 x = 4; int32 y = 5; }"#,
    );
    let a = r#"{"at":"2020-01-01T00:00:00Z","s":{"k":[1,"x"]},"any":{"@type":"t/M","x":1}}"#;
    let b = r#"{"at":"2020-01-01T00:00:01Z","s":{"k":[null,"y"]},"any":{"@type":"t/M","x":2}}"#;
    let time = r#"at "2020-01-01T00:00:00Z" "2020-01-01T00:00:01Z""#;
    check(&subject, Proto, a, b, &[time, r#"s["k"][0] 1.0 null"#, r#"s["k"][1] "x" "y""#, "any.x 1 2"]);
    // The order of the fields inside an `Any` does not count, unless its type is unknown.
    check(&subject, Protobuf, "1a0b 0a03742f4d 1204 2001 2802", "1a0b 0a03742f4d 1204 2802 2001", &[]);
    check(
        &subject,
        Protobuf,
        "1a09 0a03742f4e 1202 2001",
        "1a09 0a03742f4e 1202 2002",
        &[r#"any.value "IAE=" "IAI=""#],
    );
    check(&subject, Protobuf, "0a06 10 8094ebdc03", "", &[r#"at "{nanos: 1000000000}" -"#]);

    let nested = |leaf: &[u8]| {
        (0..9).fold(leaf.to_vec(), |inner, _| {
            delimited(3, &[delimited(1, b"t/M"), delimited(2, &inner)].concat())
        })
    };
    let shallow = subject.limited(Limits::new().max_depth(8));
    let [a, b] = [b"\x20\x01", b"\x20\x02"].map(|leaf| decoded(&shallow, Protobuf, &nested(leaf)).unwrap());
    assert_eq!(lines(&a, &b).unwrap_err().kind(), ErrorKind::DepthLimit);
}

#[test]
fn unknown_fields_are_compared_by_number() {
    let subject = proto3("message M { M next = 1; }");
    check(&subject, Protobuf, "1001 1802 0a02 2003", "1802 1001 0a02 2004", &[r#"next.4 "20 03" "20 04""#]);
    check(&subject.ignoring_unknown(), Protobuf, "1001", "", &[]);
    let (one, other) = (Message::new(&subject.ty), Message::new(&proto3("message M {}").ty));
    assert!(lines(&one, &one).unwrap().is_empty() && lines(&one, &other).is_err());
}

#[test]
fn flatbuffers_own_forms_are_compared_by_what_they_hold() {
    let subject = fbs(
        "table K { k: int (key); v: int; } union U { K, M }
        table M { keyed: [K]; u: U; inner: [ubyte] (nested_flatbuffer: \"K\"); flex: [ubyte] (flexbuffer); }",
    );
    check(
        &subject,
        Flatc,
        "{keyed: [{k: 2, v: 5}, {k: 1}]}",
        "{keyed: [{k: 1}, {k: 2, v: 6}]}",
        &["keyed[1].v 5 6"],
    );
    check(&subject, Flatc, "{u_type: K, u: {k: 1}}", "{u_type: M, u: {}}", &[r#"u.K {"k":1} -"#, "u.M - {}"]);
    check(
        &subject,
        Flatc,
        "{inner: {v: 1}, flex: {a: 1, b: 2}}",
        "{inner: {v: 2}, flex: {b: 2, a: 1}}",
        &["inner.v 1 2"],
    );
    check(&subject, Flatc, "{flex: [1]}", "{flex: [2]}", &["flex [1] [2]"]);
}
