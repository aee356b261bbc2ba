//! Unknown data in the messages that lie inside bytes.

use triwire_dynamic::{ErrorKind, Format, Limits, Message};

use crate::support::*;

fn holder() -> Subject {
    proto3(
        r#"import "google/protobuf/any.proto";
        message M { repeated google.protobuf.Any all = 1; int32 a = 2; int32 b = 3; }"#,
    )
}

/// An `M` with one `Any`.
fn holding(url: &str, content: &[u8]) -> Vec<u8> {
    delimited(1, &[delimited(1, url.as_bytes()), delimited(2, content)].concat())
}

#[test]
fn an_any_of_a_known_type_is_scrubbed_at_every_level() {
    let secret = delimited(15, b"secret");
    let nest = |extra: &[u8]| holding("x/M", &holding("x/M", &[&hex("1001"), extra].concat()));
    let (given, clean, subject) = (nest(&secret), nest(&[]), holder().ignoring_unknown());
    assert_eq!(holder().convert(Protobuf, &given, Protobuf).unwrap(), given);
    for (from, to) in [Protobuf, FlatBuffers, Text].into_iter().flat_map(|a| [(a, Protobuf), (Protobuf, a)]) {
        let input = holder().convert(Protobuf, &given, from).unwrap();
        assert_eq!(
            subject.convert(from, &input, to).unwrap(),
            holder().convert(Protobuf, &clean, to).unwrap()
        );
    }

    let (mut message, mut out) = (Message::new(&subject.ty), Vec::new());
    message.decode(Format::Protobuf, &given).unwrap();
    message.discard_unknown().unwrap();
    message.encode(Format::Protobuf, &mut out).unwrap();
    assert_eq!(out, clean);
}

#[test]
fn bytes_with_nothing_to_drop_stay_as_they_are() {
    for given in
        [holding("x/M", &hex("1801 1001")), holding("x/Other", &hex("7801")), holding("x/M", &hex("7a05"))]
    {
        assert_eq!(holder().ignoring_unknown().convert(Protobuf, &given, Protobuf).unwrap(), given);
    }
}

#[test]
fn the_levels_inside_bytes_count() {
    let subject = holder().ignoring_unknown();
    let deep = (0..500).fold(hex("7801"), |inner, _| holding("x/M", &inner));
    let error = subject.limited(Limits::new().max_depth(10)).convert(Protobuf, &deep, Protobuf).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::DepthLimit);
}

#[test]
fn a_nested_flatbuffer_is_scrubbed_and_keeps_its_identifier() {
    let schema = |more: &str| {
        let fields = format!(r#"inner: [ubyte] (nested_flatbuffer: "M"); a: int; {more}"#);
        fbs(&format!(r#"table M {{ {fields} }} root_type M; file_identifier "MINE";"#))
    };
    let (old, new) = (schema(""), schema("late: string;"));
    let nested = |json| format!("{{inner: {:?}}}", hex(&new.build(json)));
    let (given, clean) = (nested("{inner: {a: 1, late: 'secret'}}"), nested("{inner: {a: 1}}"));
    for from in [Protobuf, FlatBuffers, Proto] {
        let input = new.text(FlatBuffers, &new.build(&given), from);
        assert_eq!(old.text(from, &input, Protobuf), new.text(Flatc, &given, Protobuf));
        assert_eq!(old.ignoring_unknown().text(from, &input, Protobuf), old.text(Flatc, &clean, Protobuf));
    }
}

#[test]
fn shared_bytes_are_charged_each_time_that_they_are_read() {
    let inner = hex(&fbs("table M { text: string; }").build(&format!("{{text: '{}'}}", "a".repeat(4000))));
    let subject = fbs(
        r#"table I { text: string; } table P { i: [ubyte] (nested_flatbuffer: "I"); } table M { all: [P]; }"#,
    );
    let subject = subject.ignoring_unknown().limited(Limits::new().max_size(64 << 10));
    let decode = |users| {
        let input = sharing(users, inner.len(), &inner);
        Message::with_options(&subject.ty, subject.options).decode(Format::FlatBuffers, &input)
    };
    decode(10).unwrap();
    assert_eq!(decode(10_000).unwrap_err().kind(), ErrorKind::ExpansionLimit);
}

#[test]
fn each_discarding_has_a_budget_of_its_own() {
    let inner = hex(&fbs("table M { data: [ubyte]; }").build(&format!("{{data: {:?}}}", [1; 4000])));
    let subject = fbs(r#"table I { data: [ubyte]; } table P { i: [ubyte] (nested_flatbuffer: "I"); }
        table M { all: [P]; }"#);
    let subject = subject.limited(Limits::new().max_size(64 << 10));
    let mut message = Message::with_options(&subject.ty, subject.options);
    message.decode(Format::FlatBuffers, &sharing(500, inner.len(), &inner)).unwrap();
    // Each takes about a tenth of one budget.
    (0..20).for_each(|_| message.discard_unknown().unwrap());
}
