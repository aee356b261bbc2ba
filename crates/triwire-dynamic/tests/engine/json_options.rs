//! The options of JSON beside its style. `json_python` holds them to an official printer.

use serde_json::json;
use triwire_dynamic::{Converter, ErrorKind, Format, Limits, Options};

use crate::random::{Generator, rounds};
use crate::support::*;

const PROTO: &str = r#"
    import "google/protobuf/struct.proto";
    enum Kind { NONE = 0; CALL = 1; }
    message Link { bytes trace_id = 1; int64 at = 2; }
    message M {
      bytes trace_id = 1; Kind kind = 2; optional int32 code = 3; string old = 4 [deprecated = true];
      repeated Link links = 5; map<string, int32> counts = 6; repeated bytes parents = 7;
      map<bool, bytes> keys = 8; bytes value = 9; google.protobuf.Value extra = 10; int32 far = 2000;
    }"#;

const FBS: &str = "
    enum Flags: ubyte (bit_flags) { X, Y }
    struct Point { x: int; y: int; }
    table Leaf { size: short = 3; }
    union Part { Leaf }
    table M {
      flags: Flags = Y; maybe: int = null; old: int (deprecated); name: string; part: Part; at: Point;
      ids: [uint]; digest: [ubyte];
    }";

fn with(subject: &Subject, options: Options) -> Subject {
    Subject { options, ..subject.clone() }
}

fn with_hex(subject: &Subject, names: &[&str]) -> Subject {
    with(subject, subject.options.hex(&subject.ty, names).unwrap())
}

#[test]
fn defaults_of_a_proto_are_those_of_the_fields_without_presence() {
    let subject = with(&proto3(PROTO), Options::new().defaults(true));
    let protobuf = "2a00 3205 0a0161 1000";
    let proto = r#"{"traceId":"","kind":"NONE","old":"","links":[{"traceId":"","at":"0"}],"counts":{"a":0},"parents":[],"keys":{},"value":"","far":0}"#;
    subject.same(Protobuf, protobuf, Proto, proto);
    subject.same(Protobuf, protobuf, Plain, &proto.replace("traceId", "trace_id").replace(r#""0""#, "0"));
    let flatc = r#"{"kind":"NONE","code":null,"links":[{"at":0}],"counts":[{"key":"a","value":0}]}"#;
    subject.same(Protobuf, protobuf, Flatc, flatc);
}

#[test]
fn defaults_of_a_fbs_are_the_declared_ones_and_leave_out_what_is_deprecated() {
    let subject = with(&fbs(FBS), Options::new().defaults(true));
    subject.same(Protobuf, "", Flatc, r#"{"flags":"Y","maybe":null,"part_type":"NONE"}"#);
    subject.check(Protobuf, "3200", Flatc, r#"{"flags":"Y","maybe":null,"part_type":"NONE"}"#);
    let protobuf = "3202 0a00 3a00";
    subject.same(
        Protobuf,
        protobuf,
        Proto,
        r#"{"flags":2,"part":{"Leaf":{"size":3}},"at":{"x":0,"y":0},"ids":[]}"#,
    );
    subject.same(
        Protobuf,
        protobuf,
        Plain,
        r#"{"flags":"Y","part":{"Leaf":{"size":3}},"at":{"x":0,"y":0},"ids":[]}"#,
    );
}

#[test]
fn no_default_hides_a_member_of_an_open_message() {
    let marked = proto(include_str!("../../../triwire-tests/schemas/marked.proto"));
    let json = r#"{"rows":[],"many":[],"named":{},"wholes":[],"opens":[{"sizes":null},{}]}"#;
    with(&marked, Options::new().defaults(true)).check(Plain, json, Plain, json);
}

#[test]
fn enums_are_numbers_but_not_the_tags_of_unions_or_the_null_of_a_value() {
    let options = Options::new().enum_numbers(true);
    with(&proto3(PROTO), options).same(Protobuf, "1001 5202 0800", Proto, r#"{"kind":1,"extra":null}"#);
    with(&fbs(FBS), options).same(
        Protobuf,
        "0803 3202 0a00",
        Flatc,
        r#"{"flags":3,"part_type":"Leaf","part":{}}"#,
    );
}

#[test]
fn hex_spells_the_named_fields_of_every_message_in_every_style() {
    let subject = with_hex(&proto3(PROTO), &["traceId", "parents", "keys"]);
    let protobuf = "0a02c0de 2a03 0a01ff 3a00 3a0101 4205 0801 120102 4a0103";
    let proto = r#"{"traceId":"c0de","links":[{"traceId":"ff"}],"parents":["","01"],"keys":{"true":"02"},"value":"Aw=="}"#;
    subject.same(Protobuf, protobuf, Proto, proto);
    subject.same(Protobuf, protobuf, Plain, &proto.replace("traceId", "trace_id"));
    let flatc = r#"{"trace_id":"c0de","links":[{"trace_id":"ff"}],"parents":["","01"],"keys":[{"key":true,"value":"02"}],"value":[3]}"#;
    subject.same(Protobuf, protobuf, Flatc, flatc);
    let value = r#"{"keys":{"true":"Ag=="},"value":"03"}"#;
    with_hex(&subject, &["value"]).same(Protobuf, "4205 0801 120102 4a0103", Proto, value);
    with_hex(&fbs(FBS), &["digest"]).same(Protobuf, "4a01ab", Flatc, r#"{"digest":"ab"}"#);
}

#[test]
fn hex_takes_either_case_and_nothing_else() {
    let subject = with_hex(&proto3(PROTO), &["trace_id"]);
    subject.check(Proto, r#"{"traceId":"C0d\u0065"}"#, Protobuf, "0a02c0de");
    for bad in ["c0d", "wN4=", "0xc0", "+1", "é"] {
        let json = format!(r#"{{"links":[{{"traceId":"{bad}"}}]}}"#);
        let error =
            subject.fails(Proto, &json, Protobuf, (ErrorKind::InvalidValue, "links[0].trace_id", "hex"));
        assert_eq!(error.offset(), Some(21));
    }
}

#[test]
fn a_name_that_no_field_of_bytes_has_is_refused() {
    let error = |name| Options::new().hex(&proto3(PROTO).ty, ["parents", name]).unwrap_err().to_string();
    assert!(error("trace_di").ends_with(r#"did you mean "trace_id"?"#));
    assert!(error("links.trace_id").ends_with(r#"did you mean "trace_id"?"#));
    assert_eq!(error("counts"), r#"cannot spell "counts" in hex: no field of bytes has that name"#);
}

#[test]
fn pretty_records_follow_one_another_and_are_read_back() {
    let subject = with(&proto3(PROTO), Options::new().pretty(true));
    let record = "{\n  \"old\": \"{[\\\",:\\\\\",\n  \"links\": [\n    {},\n    {\n      \"at\": \"1\"\n    }\n  ],\n  \"extra\": []\n}\n";
    let (records, mut again) = ([record, "{}\n", record].concat(), Vec::new());
    let converter = Converter::new(&subject.ty, Format::JsonLines, Format::JsonLines, subject.options);
    assert_eq!(converter.pipe(std::io::Cursor::new(records.clone()), &mut again).unwrap(), 3);
    assert_eq!(Proto.show(&again), records);
}

#[test]
fn any_depth_and_any_root_is_indented() {
    let schema = triwire_dynamic::Schema::from_proto(&format!(r#"syntax = "proto3"; {PROTO}"#)).unwrap();
    let subject = Subject {
        ty: schema.message("google.protobuf.Value").unwrap(),
        options: Options::new().pretty(true),
    };
    for depth in 0..20 {
        let text = format!("{}\"\\{}", "a".repeat(2 * depth + depth / 10), "é".repeat(depth));
        for leaf in [json!(true), json!(text)] {
            let value = (0..depth).fold(leaf, |inner, _| json!([inner, {}]));
            subject.check(Proto, &value.to_string(), Proto, &format!("{value:#}"));
        }
    }
}

#[test]
fn indentation_counts_towards_the_size() {
    let subject = proto3(PROTO).limited(Limits::new().max_size(20));
    subject.check(Protobuf, "2a00 2a00", Proto, r#"{"links":[{},{}]}"#);
    let error = with(&subject, subject.options.pretty(true)).error(Protobuf, "2a00 2a00", Proto);
    assert_eq!(error.kind(), ErrorKind::SizeLimit);
}

#[test]
fn no_option_changes_what_is_read_back() {
    for mut generator in Generator::both(21) {
        let bare = generator.subject.clone();
        let hexed = with_hex(&bare, &Vec::from_iter(generator.mapping.hex_names()));
        for round in rounds(64) {
            let (protobuf, is_on) = (generator.root(), |bit: usize| round >> bit & 1 == 1);
            let options = if is_on(0) { hexed.options } else { bare.options };
            let subject = with(&bare, options.defaults(is_on(1)).enum_numbers(is_on(2)).pretty(is_on(3)));
            for wire in Wire::JSON {
                let back = |subject: &Subject| {
                    subject
                        .convert(wire, &subject.convert(Protobuf, &protobuf, wire).unwrap(), Protobuf)
                        .unwrap()
                };
                // The `flatc` style keeps the values within bytes, and hex the bytes themselves.
                let expected = back(if is_on(0) { &hexed } else { &bare });
                assert!(back(&subject) == expected, "{wire:?} {options:?} {}", Protobuf.show(&protobuf));
            }
        }
    }
}
