//! Types that have only some of their fields. The twin of a selection is a filter on the whole message's JSON.

use serde_json::{Value, json};
use triwire::internal::simd::Cpu;
use triwire_dynamic::{ErrorKind, Schema};
use triwire_schema::mapping::{Count, Form, Mapping, Style};

use crate::random::{Generator, Random, rounds};
use crate::support::*;

fn selected(subject: &Subject, paths: &str) -> Subject {
    Subject { ty: subject.ty.select(&Vec::from_iter(paths.split(','))).unwrap(), ..subject.clone() }
}

fn with_required(subject: &Subject, paths: &str) -> Subject {
    Subject {
        ty: subject.ty.select_with_required(&Vec::from_iter(paths.split(','))).unwrap(),
        ..subject.clone()
    }
}

fn as_json(subject: &Subject, from: Wire, input: &[u8]) -> Value {
    let protobuf = subject.convert(from, input, Protobuf).unwrap();
    serde_json::from_slice(&subject.convert(Protobuf, &protobuf, Proto).unwrap()).unwrap()
}

/// The type of a field's messages, if a path can go on into them.
fn inner(mapping: &Mapping, field: &triwire_schema::mapping::Field) -> Option<usize> {
    let ty = mapping.entry(field).map_or(field, |[_, value]| value).message()?;
    let message = &mapping.messages[ty];
    (message.well_known.is_none() && message.bare.is_none() && !message.fields.is_empty()).then_some(ty)
}

/// Mostly one that leads to a value of `whole`, since most fields are not set.
fn random_path(mapping: &Mapping, ty: usize, whole: &Value, random: &mut Random) -> Vec<String> {
    let fields = &mapping.messages[ty].fields;
    let tries = [(); 6].map(|()| &fields[random.below(fields.len())]);
    let field = tries.iter().find(|it| whole.get(it.json_name(Style::Proto)).is_some()).unwrap_or(&tries[0]);
    let value = match (field.count, &whole[field.json_name(Style::Proto)]) {
        (Count::Map, Value::Object(entries)) => entries.values().next().unwrap(),
        (_, Value::Array(elements)) if !elements.is_empty() => &elements[0],
        (_, value) => value,
    };
    let rest = inner(mapping, field)
        .filter(|_| random.below(4) > 0)
        .map(|ty| random_path(mapping, ty, value, random));
    [vec![field.name.clone()], rest.unwrap_or_default()].concat()
}

fn filtered(mapping: &Mapping, ty: usize, whole: &Value, paths: &[&[String]]) -> Value {
    let kept = mapping.messages[ty].fields.iter().filter_map(|field| {
        let (key, rests) = (field.json_name(Style::Proto), paths.iter().filter(|path| path[0] == field.name));
        let (value, rests) = (whole.get(key)?, Vec::from_iter(rests.map(|path| &path[1..])));
        if rests.is_empty() || rests.contains(&&[][..]) {
            return rests.first().map(|_| (key.to_owned(), value.clone()));
        }
        let ty = inner(mapping, field).unwrap();
        let part = |value| filtered(mapping, ty, value, &rests);
        let value = match value {
            Value::Array(elements) => elements.iter().map(part).collect(),
            Value::Object(entries) if field.count == Count::Map => {
                entries.iter().map(|(key, value)| (key, part(value))).collect()
            }
            value => part(value),
        };
        let is_unset = matches!(mapping.messages[ty].form, Form::Union { .. }) && value == json!({});
        (!is_unset).then(|| (key.to_owned(), value))
    });
    Value::Object(kept.collect())
}

#[test]
fn every_reader_gives_what_a_filter_leaves_and_the_whole_schema_reads_it() {
    let mut random = Random(3);
    for mut generator in Generator::both(11) {
        for _ in rounds(60) {
            let (protobuf, root) = (generator.root(), generator.root_type());
            let Generator { subject, mapping, .. } = &generator;
            let whole = as_json(subject, Protobuf, &protobuf);
            let paths = Vec::from_iter(
                (0..random.pick(&[1, 3, 20])).map(|_| random_path(mapping, root, &whole, &mut random)),
            );
            let expected = filtered(mapping, root, &whole, &Vec::from_iter(paths.iter().map(Vec::as_slice)));
            let paths = Vec::from_iter(paths.iter().map(|path| path.join("."))).join(",");
            let (part, valid) = (selected(subject, &paths), with_required(subject, &paths));
            for wire in Wire::ALL.into_iter().chain([Text]) {
                let input = subject.convert(Protobuf, &protobuf, wire).unwrap();
                assert_eq!(as_json(&part, wire, &input), expected, "{paths} from {wire:?}");
                for to in [Protobuf, FlatBuffers] {
                    let stored =
                        subject.convert(to, &valid.convert(wire, &input, to).unwrap(), Protobuf).unwrap();
                    assert_eq!(
                        as_json(&part, Protobuf, &stored),
                        expected,
                        "{paths} from {wire:?} to {to:?}"
                    );
                }
                // Whatever the outcome, it must not panic.
                let _ = part.convert(wire, &random.damage(&input), Protobuf);
            }
        }
    }
}

#[test]
fn the_sieve_is_not_misled_by_what_it_passes_over() {
    const TEXTS: [&str; 12] = [
        "a",
        "é",
        "\\\\",
        "\\\"",
        "\\\"id\\\":",
        "}",
        "{",
        "[",
        ":",
        "\\u0069",
        "\\u003c",
        "aaaaaaaaaaaaaaaaaaaaaaaaaaa",
    ];
    fn noise(random: &mut Random, depth: usize) -> String {
        match random.below(if depth > 2 { 3 } else { 5 }) {
            0 => "-12.5".into(),
            1 | 2 => format!("\"{}\"", String::from_iter((0..random.below(6)).map(|_| random.pick(&TEXTS)))),
            3 => format!("[{},\"id\"]", noise(random, depth + 1)),
            _ => format!("{{\"id\":{}}}", noise(random, depth + 1)),
        }
    }
    let (subject, mut random) =
        (selected(&proto3("message M { int32 id = 1; int32 other = 2; }"), "id"), Random(5));
    for round in rounds(3000) {
        let keys = ["other", "i", "xid", "ixd", "idd", "x\\\"id"];
        let mut members = Vec::from_iter(keys.map(|key| format!("\"{key}\":{}", noise(&mut random, 0))));
        let key = random.pick(&[
            "\"id\":",
            "\"id\":",
            "\"id\":",
            " \"id\": ",
            "\"id\" :",
            "\"\\u0069d\":",
            "\"i\\u0064\":",
        ]);
        members.insert(random.below(members.len() + 1), format!("{key}{}", round + 1));
        let text = format!("{{{}}}", members.join(","));
        assert_eq!(serde_json::from_str::<Value>(&text).unwrap()["id"], round + 1);
        for cpu in Cpu::all() {
            let subject = Subject { options: subject.options.cpu(cpu), ..subject.clone() };
            subject.check(Proto, &text, Proto, &format!("{{\"id\":{}}}", round + 1));
            assert!(
                subject.convert(Proto, &text.as_bytes()[..random.below(text.len())], Proto).is_err(),
                "{text}"
            );
        }
    }
}

#[test]
fn json_that_could_hide_a_key_is_read_in_full() {
    let subject = selected(&fbs("table M { id: int; note: string; }"), "id");
    for text in ["{note: 'x', id: 7}", "{'id': 7}", r#"{"note": '"}', "id": 7}"#, "{/* \" } */ \"id\": 7,}"] {
        subject.check(Flatc, text, Flatc, r#"{"id":7}"#);
        assert_eq!(subject.error(Proto, text, Proto).kind(), ErrorKind::Malformed);
    }
    subject.fails(Proto, r#"{"id":1,"id":2}"#, Proto, (ErrorKind::InvalidValue, "id", "twice"));
    subject.fails(Proto, r#"{"id":1 2}"#, Proto, (ErrorKind::Malformed, "", "expected `,` or `}`"));
    subject.fails(Proto, r#"{"note":"x","id":true}"#, Proto, (ErrorKind::InvalidValue, "id", "column 18"));
}

#[test]
fn one_type_is_selected_differently_on_each_path() {
    let subject = proto3("message M { int32 id = 1; string the_note = 2; M left = 3; M right = 4; }");
    let leaf = r#"{"id":2,"theNote":"b"}"#;
    let whole =
        format!(r#"{{"id":1,"theNote":"a","left":{{"id":3,"left":{leaf},"right":{leaf}}},"right":{leaf}}}"#);
    let expected = format!(r#"{{"left":{{"left":{{"theNote":"b"}},"right":{leaf}}},"right":{{"id":2}}}}"#);
    for paths in
        ["left.left.the_note,left.right,right.id", "left.left.theNote,left.right.id,left.right,right.id"]
    {
        selected(&subject, paths).check(Proto, &whole, Proto, &expected);
    }
    selected(&selected(&subject, "id,right"), "right.id").check(
        Proto,
        &whole,
        Proto,
        r#"{"right":{"id":2}}"#,
    );
}

#[test]
fn a_member_that_is_left_out_still_replaces_its_rivals() {
    let subject = proto2("enum E { A = 1; } message M { oneof o { int32 a = 1; string b = 2; E e = 3; } }");
    let subject = selected(&subject, "a");
    subject.check(Protobuf, "0807 120178", Protobuf, "");
    subject.check(Protobuf, "120178 0807", Protobuf, "0807");
    subject.check(Protobuf, "0807 1801", Protobuf, "");
    // Neither a value that the enum lacks nor one of the wrong wire type is a member.
    subject.check(Protobuf, "0807 1802 1001", Protobuf, "0807");
}

#[test]
fn unknown_fields_stay_only_inside_what_is_kept_whole() {
    let subject = proto3("message M { int32 id = 1; M next = 2; }");
    selected(&subject, "next").check(Protobuf, "0801 7807 1204 0802 7808", Protobuf, "1204 0802 7808");
    selected(&subject, "next.id").check(Protobuf, "0801 7807 1204 0802 7808", Proto, r#"{"next":{"id":2}}"#);
    selected(&subject, "next").check(Proto, r#"{"x":1,"next":{}}"#, Proto, r#"{"next":{}}"#);
    selected(&subject, "next").fails(
        Proto,
        r#"{"next":{"x":1}}"#,
        Proto,
        (ErrorKind::UnknownField, "next", "\"x\""),
    );
}

#[test]
fn required_fields_stay_if_asked_with_no_more_than_they_require() {
    let subject = proto2(
        "message M { optional int32 id = 1; required N n = 2; } message N { required int32 a = 1; optional int32 b = 2; }",
    );
    let (whole, valid) = ("0801 1204 0802 1003", with_required(&subject, "id"));
    selected(&subject, "id").check(Protobuf, whole, Protobuf, "0801");
    valid.check(Protobuf, whole, Protobuf, "0801 1202 0802");
    assert!(valid.ty.unasked_fields().iter().eq(["M.n", "N.a"]));
    selected(&subject, "n.a").fails(Protobuf, "1202 1003", Proto, (ErrorKind::MissingField, "n.a", ""));
}

#[test]
fn a_path_goes_through_unions_and_structs() {
    let subject = fbs("struct P { x: int; y: int; } table A { r: int; s: int; } table B { s: int; t: int; }
        union U { A, B } table M { u: U (required); p: P; }");
    let [a, b] = [r#"{"u_type":"A","u":{"r":1,"s":2},"p":[3,4]}"#, r#"{"u_type":"B","u":{"s":5,"t":6}}"#];
    for (paths, of_a, of_b) in [
        ("u.A.s", r#"{"u_type":"A","u":{"s":2}}"#, "{}"),
        ("u.s", r#"{"u_type":"A","u":{"s":2}}"#, r#"{"u_type":"B","u":{"s":5}}"#),
        ("u_type", r#"{"u_type":"A","u":{}}"#, r#"{"u_type":"B","u":{}}"#),
        ("u.t,p.y", r#"{"p":{"y":4}}"#, r#"{"u_type":"B","u":{"t":6}}"#),
    ] {
        for (whole, part) in [(a, of_a), (b, of_b)] {
            selected(&subject, paths).check(Flatc, whole, Flatc, part);
            selected(&subject, paths).check(FlatBuffers, &subject.build(whole), Flatc, part);
        }
    }
    let stored = with_required(&subject, "p.y").build(a);
    subject.check(FlatBuffers, &stored, Flatc, r#"{"u_type":"A","u":{},"p":{"x":0,"y":4}}"#);
}

#[test]
fn a_path_goes_through_bare_messages_as_through_their_json() {
    let subject = proto3(
        r#"message M { repeated Any rows = 1; } message Row { int32 a = 1; int32 b = 2; }
        message Any { reserved "triwire_bare"; oneof kind { string text = 5; List list = 6; Row row = 7; } }
        message List { reserved "triwire_bare"; repeated Any items = 1; }"#,
    );
    let whole = r#"{"rows":["x",null,{"a":1,"b":2},[[{"a":3,"b":4}]]]}"#;
    selected(&subject, "rows.b").check(Plain, whole, Plain, r#"{"rows":["x",null,{"b":2},[[{"b":4}]]]}"#);
}

#[test]
fn a_path_that_leads_nowhere_is_explained() {
    let schema = Schema::from_proto(
        r#"syntax = "proto3"; import "google/protobuf/timestamp.proto";
        message M { repeated Line lines = 1; map<string, string> labels = 2; google.protobuf.Timestamp at = 3; }
        message Line { string sku = 1; int32 count = 2; }"#,
    );
    let ty = schema.unwrap().root().unwrap();
    for (path, words) in [
        ("lines.cuont", "`Line` has no field \"cuont\"; did you mean \"count\"?"),
        ("lines.zzz", "its fields are sku, count"),
        ("lines.sku.x", "`sku` has no fields"),
        ("lines[0].sku", "takes no index"),
        ("labels.via", "names no key of a map"),
        ("at.seconds", "`at` is a google.protobuf.Timestamp, which can only be kept whole"),
        ("lines..sku", "names with dots between them"),
        ("", "names with dots between them"),
    ] {
        let error = ty.select(&[path]).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}
