//! The walks between a record and the values of another language.

use triwire_dynamic::ErrorKind::{DepthLimit, ExpansionLimit, InvalidValue, UnknownField};
use triwire_dynamic::host::Coder;
use triwire_dynamic::{Error, Format, Limits, Options, Schema};

use crate::random::{Generator, rounds};
use crate::support::{Protobuf, Wire, delimited, hex};
use crate::toy_host::Toy::{self, Bool, Bytes, Float, Int, Null, Time};
use crate::toy_host::{ToyHost, coder, list, map, text};

const SCHEMA: &str = r#"
    syntax = "proto3";
    import "google/protobuf/timestamp.proto";
    enum Mood { CALM = 0; GLAD = 1; }
    message M {
        int32 count = 1; string name = 2; Mood mood = 3; repeated M parts = 4; map<string, float> sizes = 5;
        google.protobuf.Timestamp at = 6; oneof choice { bool flag = 7; bytes blob = 8; } repeated Mood moods = 9;
    }"#;

fn sample(options: Options) -> Coder<Toy> {
    coder(Schema::from_proto(SCHEMA).unwrap(), options)
}

fn encode(coder: &Coder<Toy>, value: &Toy, format: Format) -> Result<Vec<u8>, Error> {
    coder.encode(&mut coder.workspace(), &mut ToyHost::default(), value, format).map(<[u8]>::to_vec)
}

fn decode(coder: &Coder<Toy>, input: &[u8], format: Format, defaults: bool) -> Result<Toy, Error> {
    coder.decode(&mut coder.workspace(), format, input)?.to_value(&mut ToyHost::default(), defaults)
}

fn json(coder: &Coder<Toy>, value: &Toy) -> String {
    String::from_utf8(encode(coder, value, Format::Json).unwrap()).unwrap()
}

fn chain(depth: usize) -> Toy {
    (0..depth).fold(map([]), |inner, _| map([("parts", list([inner]))]))
}

#[test]
fn a_message_comes_through_the_hosts_values_unchanged_in_every_format() {
    let schemas = Generator::both(0).map(|generator| Schema::with_mapping(generator.mapping));
    for (mut generator, schema) in Generator::both(8).into_iter().zip(schemas) {
        for wire in Wire::ALL {
            let coder = coder(schema.clone(), generator.subject.options_for(wire));
            for _ in rounds(20) {
                let protobuf = generator.root();
                let bytes = generator.subject.convert(Protobuf, &protobuf, wire).unwrap();
                let value = decode(&coder, &bytes, wire.format(), false).unwrap();
                assert_eq!(wire.show(&encode(&coder, &value, wire.format()).unwrap()), wire.show(&bytes));
            }
        }
    }
}

#[test]
fn each_kind_of_field_has_its_kind_of_value() {
    let coder = sample(Options::new());
    let value = map([
        ("count", Int(-70_000)),
        ("name", text("é")),
        ("mood", text("GLAD")),
        ("parts", list([map([("flag", Bool(false))])])),
        ("sizes", map([("a", Float(0.5))])),
        ("at", Time(1, 0)),
        ("blob", Bytes([1].into())),
        ("moods", list([Int(7)])),
    ]);
    let expected = r#"{"count":-70000,"name":"é","mood":"GLAD","parts":[{"flag":false}],"sizes":{"a":0.5},"at":"1970-01-01T00:00:01Z","blob":"AQ==","moods":[7]}"#;
    assert_eq!(json(&coder, &value), expected);
    assert_eq!(decode(&coder, expected.as_bytes(), Format::Json, false).unwrap(), value);
}

#[test]
fn keys_come_in_any_order_and_values_in_other_spellings() {
    let value = map([
        ("at", map([("seconds", Int(1))])),
        ("sizes", map([("a", Int(2))])),
        ("name", Null),
        ("mood", Int(1)),
    ]);
    let expected = r#"{"mood":"GLAD","sizes":{"a":2.0},"at":"1970-01-01T00:00:01Z"}"#;
    assert_eq!(json(&sample(Options::new()), &value), expected);
}

#[test]
fn an_error_has_its_path_and_the_hosts_words() {
    let coder = sample(Options::new());
    let cases = [
        (Int(1), InvalidValue, "", "expected a Map, found Int(1)"),
        (map([("count", Int(1 << 31))]), InvalidValue, "count", "out of range"),
        (map([("parts", list([map([("name", Int(1))])]))]), InvalidValue, "parts[0].name", "expected a Text"),
        (map([("parts", map([]))]), InvalidValue, "parts", "expected a List"),
        (
            map([("sizes", map([("a", Int((1 << 24) + 1))]))]),
            InvalidValue,
            r#"sizes["a"]"#,
            "give it as a Float",
        ),
        (map([("at", Int(1))]), InvalidValue, "at", "expected a Time or a Map"),
        (map([("at", Time(1 << 40, 0))]), InvalidValue, "at", "years 1 to 9999"),
        (map([("count", Int(1)), ("count", Int(2))]), InvalidValue, "count", "given twice"),
        (map([("cuont", Int(1))]), UnknownField, "", "did you mean `count`?"),
        (map([("moods", list([text("SAD")]))]), UnknownField, "moods[0]", r#"unknown enum value "SAD""#),
    ];
    for (value, kind, path, cause) in cases {
        let error = encode(&coder, &value, Format::Protobuf).unwrap_err();
        assert_eq!((error.kind(), &*error.path()), (kind, path), "{error}");
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn defaults_fill_in_all_but_the_members_of_a_oneof() {
    let expected = map([
        ("count", Int(0)),
        ("name", text("")),
        ("mood", text("CALM")),
        ("parts", list([])),
        ("sizes", map([])),
        ("at", Null),
        ("moods", list([])),
    ]);
    assert_eq!(decode(&sample(Options::new()), b"", Format::Protobuf, true).unwrap(), expected);
}

#[test]
fn unknown_data_is_kept_under_a_key_unless_it_is_ignored() {
    let (coder, bytes) = (sample(Options::new()), hex("0801 7801"));
    let value = decode(&coder, &bytes, Format::Protobuf, false).unwrap();
    assert_eq!(value, map([("count", Int(1)), ("$unknown", Bytes(hex("7801").into()))]));
    assert_eq!(encode(&coder, &value, Format::Protobuf).unwrap(), bytes);
    assert_eq!(encode(&coder, &value, Format::FlatBuffers).unwrap_err().kind(), UnknownField);

    let ignoring = sample(Options::new().ignore_unknown(true));
    assert_eq!(encode(&ignoring, &value, Format::Protobuf).unwrap(), hex("0801"));
    let value = map([("other", Int(1)), ("moods", list([text("SAD"), text("GLAD")]))]);
    assert_eq!(json(&ignoring, &value), r#"{"moods":["GLAD"]}"#);
}

#[test]
fn both_walks_stop_at_the_limit_on_depth_and_when_the_stack_is_low() {
    let (coder, low) = (sample(Options::new()), &mut ToyHost { is_stack_low: true });
    assert_eq!(encode(&coder, &chain(200), Format::Protobuf).unwrap_err().kind(), DepthLimit);

    let (bytes, workspace) = (encode(&coder, &chain(4), Format::Protobuf).unwrap(), &mut coder.workspace());
    let written = coder.encode(workspace, low, &chain(4), Format::Protobuf).unwrap_err();
    let read = coder.decode(workspace, Format::Protobuf, &bytes).unwrap().to_value(low, false).unwrap_err();
    for error in [written, read] {
        assert!(error.kind() == DepthLimit && error.to_string().contains("this stack"), "{error}");
    }
}

#[test]
fn a_value_gets_a_budget_for_its_distinct_parts() {
    let coder = sample(Options::new().limits(Limits::new().max_expansion(2)));
    let part = || map([("blob", Bytes(vec![0; 1 << 20].into()))]);
    let distinct = map([("parts", list((0..20).map(|_| part())))]);
    assert!(encode(&coder, &distinct, Format::Protobuf).unwrap().len() > 20 << 20);
    let shared = map([("parts", list(vec![part(); 20]))]);
    assert_eq!(encode(&coder, &shared, Format::Protobuf).unwrap_err().kind(), ExpansionLimit);
}

#[test]
fn the_hosts_values_count_towards_the_limit_on_expansion() {
    let coder = sample(Options::new().limits(Limits::new().max_expansion(1)));
    let bytes = delimited(4, b"").repeat(50_000);
    assert!(decode(&coder, &bytes, Format::Protobuf, false).is_ok());
    assert_eq!(decode(&coder, &bytes, Format::Protobuf, true).unwrap_err().kind(), ExpansionLimit);
}

#[test]
fn workspaces_that_are_in_use_together_share_nothing() {
    let (coder, host) = (sample(Options::new()), &mut ToyHost::default());
    // This leaves a used workspace in the pool.
    encode(&coder, &chain(3), Format::Protobuf).unwrap();
    let (first, second) = (&mut coder.workspace(), &mut coder.workspace());
    let decoded = coder.decode(first, Format::Protobuf, &hex("0801")).unwrap();
    assert_eq!(
        coder.convert(second, Format::Protobuf, Format::Json, &hex("0802")).unwrap(),
        br#"{"count":2}"#
    );
    assert_eq!(decoded.to_value(host, false).unwrap(), map([("count", Int(1))]));
}
