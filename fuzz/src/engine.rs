//! The run-time engine's readers. What one accepts can be written, and read back the same.

use std::hint::black_box;

use serde::de::IgnoredAny;
use serde_json::{Value, json};
use triwire_dynamic::in_place::{Probe, verify};
use triwire_dynamic::{JsonStyle, Message};

use crate::case::{Case, WIRES, is_limit};
use crate::support::*;

pub fn protobuf(data: &[u8]) -> bool {
    Case::new(data, &[Protobuf], &WIRES).is_some_and(|case| read(&case).is_some())
}

pub fn text(data: &[u8]) -> bool {
    Case::new(data, &[Text], &WIRES).is_some_and(|case| read(&case).is_some())
}

pub fn json(data: &[u8]) -> bool {
    let Some(case) = Case::new(data, &Wire::JSON, &WIRES) else { return false };
    let is_accepted = read(&case).is_some();
    if is_accepted && case.from != Flatc {
        assert_json(case.from, case.input.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&case.input));
    }
    is_accepted
}

/// Also reads the buffer in place, through generated tables.
pub fn flatbuffers(data: &[u8]) -> bool {
    let Some(case) = Case::new(data, &[FlatBuffers], &WIRES) else { return false };
    let (message, verified) = (read(&case), verify(&case.subject.ty, &case.input, &case.limits));
    assert!(verified.is_ok() || message.is_none(), "it is read, but {verified:?}");
    if let Some(probe) = message.as_ref().and_then(Probe::choose) {
        black_box(probe.read(&case.input));
    }
    // It lies at any alignment, and ends where its allocation ends.
    let mut shifted: Box<[u8]> = [&[0; 16][..case.number], &case.input].concat().into();
    let is_verified = (case.ty.in_place)(&mut shifted[case.number..], &case.options);
    assert!(is_verified || message.is_none(), "the engine reads it, but a table refuses it");
    is_verified
}

fn read(case: &Case) -> Option<Message> {
    let Case { subject, from, to, input, .. } = case;
    // A converter has one style of JSON for both of its ends.
    let to = from.targets().chain([Text]).find(|wire| wire == to).unwrap_or(*from);
    round_trip(subject, *from, input, to);
    let mut message = Message::with_options(&subject.ty, subject.options_for(*from));
    let decoded = message.decode(from.format(), input);
    black_box(format!("{decoded:?} {message:?}"));
    decoded.ok().map(|()| message)
}

/// If `input` converts, the result converts to itself and has the same value.
pub fn round_trip(subject: &Subject, from: Wire, input: &[u8], to: Wire) {
    // Text prints unknown fields by number, and does not read them.
    let subject = &if to == Text { subject.ignoring_unknown() } else { subject.clone() };
    let Ok(output) = subject.convert(from, input, to) else { return };
    if to.style().is_some() {
        assert_json(to, &output);
    }
    // `docs/mapping.md` lists these losses: a NaN may become a field's default, and a FlexBuffer may be
    // only a null or have a key twice.
    let is_fbs = subject.ty.json_style() == JsonStyle::Flatc;
    let has = |word| is_fbs && to.show(&output).to_lowercase().contains(word);
    let may_lose = has("nan") || has(":null");
    match subject.convert(to, &output, to) {
        Ok(again) if may_lose && again.len() < output.len() => return,
        Ok(again) if is_fbs && to == Flatc && again != output => assert_eq!(tree(&again), tree(&output)),
        Ok(again) => assert_same(to, &again, &output, "a second conversion"),
        Err(error) if is_fbs && to == Flatc && repeats_a_key(&error) => {}
        Err(error) => panic!("{from:?} to {to:?} gives {}, but {error:?}", to.show(&output)),
    }
    // The `flatc` style keeps the values of nested buffers, and not their bytes.
    if is_fbs && to == Flatc {
        return;
    }
    match (value(subject, to, &output), value(subject, from, input)) {
        (Some(after), Some(before)) if is_fbs && to == FlatBuffers => {
            assert_eq!(tree(&after).map(loosely), tree(&before).map(loosely), "the value as a FlatBuffer");
        }
        (Some(after), Some(before)) => assert_same(Plain, &after, &before, &format!("the value as {to:?}")),
        _ => {}
    }
}

/// Without the order of keys, which a FlexBuffer's reader takes as it is and its builder sorts.
pub fn tree(text: &[u8]) -> Option<Value> {
    serde_json::from_slice(text).ok()
}

pub fn repeats_a_key(error: &triwire::Error) -> bool {
    error.to_string().contains("is given twice")
}

/// Without what a FlatBuffer may lose: the order of a keyed vector, and a union that has no member.
fn loosely(value: Value) -> Value {
    match value {
        Value::Array(elements) => {
            let mut elements: Vec<_> = elements.into_iter().map(loosely).collect();
            elements.sort_by_cached_key(Value::to_string);
            elements.into()
        }
        Value::Object(members) => {
            let members = members.into_iter().map(|(key, value)| (key, loosely(value)));
            members.filter(|(_, value)| *value != json!({})).collect()
        }
        other => other,
    }
}

/// A message as JSON, which has none of the liberties of the binary formats.
fn value(subject: &Subject, wire: Wire, input: &[u8]) -> Option<Vec<u8>> {
    // A required union goes missing if its member is unknown, and is dropped.
    let has_unknown = || {
        subject
            .convert(wire, input, Plain)
            .is_err_and(|error| error.kind() == triwire::ErrorKind::UnknownField)
    };
    let is_expected = |error: &triwire::Error| {
        is_limit(error)
            || error.to_string().contains("field number")
            || error.kind() == triwire::ErrorKind::MissingField && has_unknown()
    };
    let subject = Subject { options: subject.options.keeping_bytes(), ..subject.clone() }.ignoring_unknown();
    let protobuf = subject.convert(wire, input, Protobuf);
    assert!(protobuf.as_ref().err().is_none_or(is_expected), "{protobuf:?}");
    subject.convert(Protobuf, &protobuf.ok()?, Plain).ok()
}

#[track_caller]
pub fn assert_same(wire: Wire, found: &[u8], expected: &[u8], what: &str) {
    assert!(
        found == expected,
        "{what} differs:\n   found {}\nexpected {}",
        wire.show(found),
        wire.show(expected)
    );
}

#[track_caller]
pub fn assert_json(wire: Wire, text: &[u8]) {
    // The plain style has Python's names for the floats that are not finite.
    let names = ["NaN", "Infinity"].into_iter().filter(|_| wire == Plain);
    let strict = names.fold(str::from_utf8(text).unwrap().to_owned(), |text, name| text.replace(name, "0"));
    if let Err(error) = serde_json::from_str::<IgnoredAny>(&strict) {
        panic!("{error} in {}", Plain.show(text));
    }
}
