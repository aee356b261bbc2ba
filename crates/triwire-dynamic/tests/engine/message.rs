//! Reading and changing a message by the paths of its fields.

use triwire_dynamic::{ErrorKind, Format, Limits, Message, Options, Value};

use crate::support::*;

fn book() -> Subject {
    proto2(
        r#"enum E { A = 1; B = 2; } message P { optional string name = 1; repeated sint32 ids = 2; }
        message M { optional int32 n = 1 [default = 5]; optional uint64 big = 2; optional float f = 3; optional bool b = 4;
            optional bytes y = 5; optional E e = 6; repeated P people = 7; map<string, int32> tiers = 8;
            map<int32, P> by_id = 9; oneof o { string text = 10; P owner = 11; } optional M next = 12; extensions 100; }
        extend M { optional string note = 100; }"#,
    )
}

fn shapes() -> Subject {
    fbs("struct P { x:int; ys:[byte:2]; } table Circle { r:float; } union Shape { Circle, P }
        table M { hp:short = 100; p:P; shape:Shape; name:string (required); v:[int]; }")
}

fn decoded(subject: &Subject, json: &str) -> Message {
    let mut message = Message::new(&subject.ty);
    message.decode(Format::Json, json.as_bytes()).unwrap();
    message
}

fn encoded(message: &Message, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    message.encode(format, &mut bytes).unwrap();
    bytes
}

/// Checks the message's JSON, and that each binary format holds the same.
#[track_caller]
fn holds(message: &Message, json: &str) {
    assert_eq!(Proto.show(&encoded(message, Format::Json)), json);
    for format in [Format::Protobuf, Format::FlatBuffers] {
        let mut again = Message::new(message.ty());
        again.decode(format, &encoded(message, format)).unwrap();
        assert_eq!(Proto.show(&encoded(&again, Format::Json)), json, "{format:?}");
    }
}

fn shown(message: &Message, path: &str) -> String {
    message.get(path).unwrap().map_or("unset".into(), |value| format!("{value:?}"))
}

const FULL: &str = concat!(
    r#"{"n":-1,"big":"18446744073709551615","f":0.5,"b":true,"y":"AQ==","e":"B","people":[{"name":"Ada","ids":[3,4]}],"#,
    r#""tiers":{"a.b":1,"z":2},"byId":{"-7":{"name":"Bob"}},"text":"t","next":{"next":{"n":0}},"[note]":"x"}"#
);

#[test]
fn get_follows_every_kind_of_path() {
    let message = decoded(&book(), FULL);
    for (path, expected) in [
        ("n", "Int(-1)"),
        ("big", "UInt(18446744073709551615)"),
        ("f", "Float(0.5)"),
        ("b", "Bool(true)"),
        ("y", "Bytes([1])"),
        ("e", r#"Enum(2, Some("B"))"#),
        ("people[0].ids", "List([Int(3), Int(4)])"),
        ("people[0].ids[1]", "Int(4)"),
        (r#"tiers["a.b"]"#, "Int(1)"),
        ("by_id[-7]", r#"Message(P { name: String("Bob") })"#),
        ("next.next.n", "Int(0)"),
        ("[note]", r#"String("x")"#),
        ("next.n", "unset"),
        ("owner.name", "unset"),
        ("people[1].name", "unset"),
        (r#"tiers["b"]"#, "unset"),
    ] {
        assert_eq!(shown(&message, path), expected, "{path}");
    }
}

#[test]
fn a_field_without_presence_always_has_a_value() {
    let message =
        Message::new(&proto3("message M { int32 n = 1; string s = 2; repeated M r = 3; M m = 4; }").ty);
    let values = ["n", "s", "r", "m", "m.n"].map(|path| shown(&message, path));
    assert_eq!(values, ["Int(0)", r#"String("")"#, "List([])", "unset", "unset"]);
    let message = decoded(&shapes(), "{name: '', shape_type: Circle, shape: {}}");
    let values = ["hp", "v", "shape.Circle.r", "shape.P"].map(|path| shown(&message, path));
    assert_eq!(values, ["Int(100)", "unset", "Float(0.0)", "unset"]);
}

#[test]
fn a_wrong_path_is_an_error_for_get_set_and_clear() {
    let mut message = decoded(&book(), FULL);
    for (path, cause) in [
        ("peple", r#"did you mean "people"?"#),
        ("", "has no field"),
        ("n.x", "is no message"),
        ("n[0]", "is not repeated"),
        ("people.name", "needs an index"),
        ("people[-1]", "is not an index"),
        ("people[0", "is not a path"),
        ("people[0]name", "is not a path"),
        ("by_id[x]", "keys are integers"),
    ] {
        let errors =
            [message.get(path).map(drop), message.set(path, 1), message.clear(path)].map(Result::unwrap_err);
        assert!(errors.iter().all(|error| error.to_string().contains(cause)), "{path}: {errors:?}");
    }
    holds(&message, FULL);
}

#[test]
fn fields_lists_what_protobuf_would_write() {
    let subject =
        proto3("message M { map<int32, int32> m = 4; int32 z = 3; optional int32 o = 2; repeated M r = 1; }");
    let message = decoded(&subject, r#"{"m":{"2":0,"0":1},"z":0,"o":0,"r":[]}"#);
    assert_eq!(message.fields().map(|(name, _)| name).collect::<Vec<_>>(), ["o", "m"]);
    let Some(Value::List(entries)) = message.get("m").unwrap() else { panic!("a map is a list") };
    let Some(Value::Message(first)) = entries.get(0) else { panic!("an entry is a message") };
    assert_eq!(
        format!("{:?}", first.fields().collect::<Vec<_>>()),
        r#"[("key", Int(0)), ("value", Int(1))]"#
    );
    assert_eq!((entries.len(), entries.iter().count(), entries.get(2).is_none()), (2, 2, true));
}

#[test]
fn set_builds_a_message_from_nothing() {
    let mut message = Message::new(&book().ty);
    holds(&message, "{}");
    let values: [(_, Value<'_>); 17] = [
        ("[note]", "x".into()),
        ("next.next.n", 0.into()),
        ("owner.name", "replaced".into()),
        ("text", "t".into()),
        ("by_id[-7].name", "Bob".into()),
        (r#"tiers["z"]"#, 9.into()),
        (r#"tiers["a.b"]"#, 1u8.into()),
        (r#"tiers["z"]"#, 2.into()),
        ("people[0].ids[0]", 3.into()),
        ("people[0].name", "Ada".into()),
        ("people[0].ids[1]", 4.into()),
        ("e", "B".into()),
        ("y", [1].as_slice().into()),
        ("b", true.into()),
        ("f", 0.5.into()),
        ("big", u64::MAX.into()),
        ("n", (-1).into()),
    ];
    values.into_iter().for_each(|(path, value)| message.set(path, value).unwrap());
    holds(&message, FULL);
}

#[test]
fn lists_that_grow_by_turns_stay_apart() {
    let mut message = decoded(&book(), r#"{"people":[{},{}]}"#);
    for (index, person) in (0..40).flat_map(|index| [(index, 0), (index, 1)]) {
        message.set(&format!("people[{person}].ids[{index}]"), 100 * person + index).unwrap();
    }
    let person =
        |first: i32| format!(r#"{{"ids":{:?}}}"#, (first..first + 40).collect::<Vec<_>>()).replace(' ', "");
    holds(&message, &format!(r#"{{"people":[{},{}]}}"#, person(0), person(100)));
}

#[test]
fn a_failed_set_changes_nothing() {
    let mut message = decoded(&book(), FULL);
    let values: [(_, Value<'_>, _); 11] = [
        ("n", (1i64 << 31).into(), "out of range"),
        ("big", (-1).into(), "out of range"),
        ("f", 1e39.into(), "out of range"),
        ("n", 1.5.into(), "expected an integer"),
        ("e", 3.into(), "closed"),
        ("e", "C".into(), "has no value"),
        ("text", [0xff].as_slice().into(), "UTF-8"),
        ("people", 1.into(), "is repeated"),
        ("people[2].name", "".into(), "only 1 elements"),
        ("owner.name", true.into(), "expected a string"),
        (r#"tiers["new"]"#, "one".into(), "expected an integer"),
    ];
    for (path, value, cause) in values {
        let error = message.set(path, value).unwrap_err();
        assert!(error.path() == path && error.to_string().contains(cause), "{path}: {error:?}");
        holds(&message, FULL);
    }
}

#[test]
fn messages_and_lists_are_copied_within_one_schema() {
    let subject = book();
    let source = decoded(&subject, &format!(r#"{{"next":{FULL}}}"#));
    let get = |path| source.get(path).unwrap().unwrap();
    let mut message = Message::new(&subject.ty);
    message.set("next", get("next")).unwrap();
    message.set("owner.ids", get("next.people[0].ids")).unwrap();
    holds(&message, &format!(r#"{{"owner":{{"ids":[3,4]}},"next":{FULL}}}"#));
    assert!(message.set("owner", get("next")).is_err());
    assert!(Message::new(&book().ty).set("next", get("next")).is_err());
}

#[test]
fn clear_unsets_fields_and_removes_elements() {
    let mut message = decoded(&book(), FULL);
    let paths =
        ["n", "big", "f", "b", "y", "e", "people[0].ids[0]", r#"tiers["a.b"]"#, "by_id[-7].name", "[note]"];
    let unset = ["owner", "owner.name", "people[5]", r#"tiers["q"]"#];
    paths.into_iter().chain(unset).chain(["next.next"]).for_each(|path| message.clear(path).unwrap());
    holds(
        &message,
        r#"{"people":[{"name":"Ada","ids":[4]}],"tiers":{"z":2},"byId":{"-7":{}},"text":"t","next":{}}"#,
    );
}

#[test]
fn structs_stay_whole_and_unions_hold_one_member() {
    let mut message = decoded(&shapes(), "{name: 'n', shape_type: Circle, shape: {r: 1}}");
    message.set("p.ys[1]", -1).unwrap();
    message.set("shape.P.x", 7).unwrap();
    message.clear("p.x").unwrap();
    assert!(message.set("p.ys[2]", 1).is_err() && message.clear("p.ys[0]").is_err());
    holds(&message, r#"{"p":{"x":0,"ys":[0,-1]},"shape_type":"P","shape":{"x":7,"ys":[0,0]},"name":"n"}"#);
}

#[test]
fn a_missing_required_field_stops_encoding() {
    let mut cleared = decoded(&shapes(), "{name: ''}");
    cleared.clear("name").unwrap();
    for (message, wire) in
        [Message::new(&shapes().ty), cleared].iter().flat_map(|one| Wire::ALL.map(|wire| (one, wire)))
    {
        let mut out = vec![1];
        let error = message.encode(wire.format(), &mut out).unwrap_err();
        assert_eq!((error.kind(), &*error.path(), out), (ErrorKind::MissingField, "name", vec![1]));
    }
}

#[test]
fn set_keeps_to_the_limit_on_nesting() {
    let mut message = Message::with_options(&book().ty, Options::new().limits(Limits::new().max_depth(2)));
    message.set("next.next.n", 1).unwrap();
    assert_eq!(message.set("next.next.next.n", 1).unwrap_err().kind(), ErrorKind::DepthLimit);
}

#[test]
fn unknown_binary_data_is_read_and_never_lost_by_a_binary_format() {
    let refusal = |message: &Message, format| message.encode(format, &mut Vec::new()).unwrap_err().kind();
    let mut message = Message::new(&book().ty);
    message.decode(Format::Protobuf, &hex("7801 0801")).unwrap();
    message.set("n", 2).unwrap();
    assert_eq!(encoded(&message, Format::Protobuf), hex("0802 7801"));
    assert_eq!(encoded(&message, Format::Json), br#"{"n":2}"#);
    assert_eq!(refusal(&message, Format::FlatBuffers), ErrorKind::UnknownField);
    message.discard_unknown().unwrap();
    holds(&message, r#"{"n":2}"#);

    let newer = hex(&fbs("table M { n:int; <gaps 1 20> late:int; }").build("{n: 3, late: 1}"));
    message.decode(Format::FlatBuffers, &newer).unwrap();
    assert_eq!(encoded(&message, Format::Json), br#"{"n":3}"#);
    for format in [Format::Protobuf, Format::FlatBuffers, Format::Text] {
        assert_eq!(refusal(&message, format), ErrorKind::UnknownField);
    }
    assert_eq!(message.decode(Format::Json, br#"{"late":1}"#).unwrap_err().kind(), ErrorKind::UnknownField);

    let mut scrubbing = Message::with_options(&book().ty, book().ignoring_unknown().options);
    for (format, input) in [(Format::FlatBuffers, newer), (Format::Protobuf, hex("7801 0803"))] {
        scrubbing.decode(format, &input).unwrap();
        assert_eq!(encoded(&scrubbing, Format::Protobuf), hex("0803"));
        holds(&scrubbing, r#"{"n":3}"#);
    }
}

#[test]
fn unknown_data_goes_with_the_message_that_holds_it() {
    let subject = proto3("message M { repeated M parts = 1; }");
    let mut message = Message::new(&subject.ty);
    message.decode(Format::Protobuf, &hex("0a00 0a027801")).unwrap();
    assert_eq!(message.encode(Format::FlatBuffers, &mut Vec::new()).unwrap_err().path(), "parts[1]");
    let mut discarded = message.clone();
    discarded.discard_unknown().unwrap();
    holds(&discarded, r#"{"parts":[{},{}]}"#);
    message.clear("parts[1]").unwrap();
    holds(&message, r#"{"parts":[{}]}"#);
}

#[test]
fn a_newer_member_satisfies_a_required_union() {
    let schema = |members| {
        fbs(&format!("table A {{}} table B {{}} union U {{ {members} }} table M {{ u:U (required); }}"))
    };
    let (newer, mut message) = (schema("A, B"), Message::new(&schema("A").ty));
    for wire in [FlatBuffers, Protobuf] {
        message.decode(wire.format(), &newer.convert(Flatc, b"{u_type:B,u:{}}", wire).unwrap()).unwrap();
        assert_eq!(
            message.encode(Format::Json, &mut Vec::new()).unwrap_err().kind(),
            ErrorKind::MissingField
        );
    }
    assert_eq!(encoded(&message, Format::Protobuf), hex("1202 1200"));
}

#[test]
fn a_new_message_shows_nothing_of_one_that_was_dropped() {
    let mut earlier = Message::new(&book().ty);
    earlier.decode(Format::Protobuf, b"\x08\x07\x52\x06secret\xf8\x01\x01").unwrap();
    drop(earlier);
    let mut message = Message::new(&shapes().ty);
    assert_eq!(message.fields().count(), 0);
    message.set("name", "x").unwrap();
    assert_eq!(encoded(&message, Format::Json), br#"{"name":"x"}"#);
    assert_eq!(encoded(&message, Format::Text), b"name: \"x\"\n");
    // A FlatBuffer refuses unknown data.
    encoded(&message, Format::FlatBuffers);
}

#[test]
fn a_failed_decode_leaves_an_empty_message_that_works() {
    let mut message = decoded(&book(), FULL);
    let clone = message.clone();
    message.decode(Format::Json, br#"{"n":1,"text":"\n","people":[{"name":"#).unwrap_err();
    assert_eq!(message.fields().count(), 0);
    message.set("text", "again").unwrap();
    holds(&message, r#"{"text":"again"}"#);
    holds(&clone, FULL);
}
