//! The example, and the way from generated types to the engine and back.

use std::process::Command;

use redact::clinic::{Person, Visit};
use redact::game::{Action, Login, Replay, Spot};
use redact::redacted;
use triwire::well_known::{Any, NullValue};
use triwire::{FlatBuffers, Json, Protobuf};
use triwire_dynamic::reflect::EnumType;
use triwire_dynamic::{Message, MessageType};

#[test]
fn the_program_prints_no_secret() {
    let output = Command::new(env!("CARGO_BIN_EXE_redact")).output().unwrap();
    assert_eq!(output.stdout, b"{\"patient\":{\"name\":\"Ada\"}}\n");
}

#[test]
fn marked_fields_go_at_any_depth() {
    let visit = |person: &str, own: &str| {
        let person = format!(r#"{{"name": "Ada", "guardian": {{"name": "Bo"{person}}}{person}}}"#);
        let fields =
            format!(r#""patient": {person}, "companions": [{{}}, {person}], "staff": {{"\"]": {person}}}"#);
        let any = format!(r#"{{"@type": "type.googleapis.com/clinic.Visit", {fields}{own}}}"#);
        Visit::from_json(format!(r#"{{{fields}, "sponsor": {person}, "attachments": [{any}]}}"#)).unwrap()
    };
    let whole =
        visit(r#", "phone": "555", "conditions": ["flu"]"#, r#", "card": "42", "results": {"ph": 7.4}"#);
    assert_eq!(redacted(&whole, "clinic.sensitive").unwrap(), visit("", ""));
    assert_eq!(redacted(&whole, "clinic.other").unwrap(), whole);
}

#[test]
fn what_the_schema_does_not_describe_goes_too() {
    let newer = Person::from_protobuf(b"\x0a\x03Ada\x7a\x06secret").unwrap();
    assert_eq!(Message::from_generated(&newer).unwrap().to_generated::<Person>().unwrap(), newer);

    let foreign = Any { type_url: "a/lab.Person".into(), value: b"secret".into(), ..Any::default() };
    let visit = Visit { patient: Some(newer), attachments: vec![foreign], ..Visit::default() };
    let bytes = redacted(&visit, "clinic.sensitive").unwrap().to_protobuf().unwrap();
    assert_eq!(bytes, b"\x0a\x05\x0a\x03Ada\x3a\x0e\x0a\x0ca/lab.Person");
}

#[test]
fn an_attribute_marks_the_fields_of_a_fbs() {
    let replay = |token: &str, y: i32| {
        let login = format!(r#"{{"user": "ada"{token}}}"#);
        let actions =
            format!(r#""actions_type": ["Login", "Spot"], "actions": [{login}, {{"x": 1, "y": {y}}}]"#);
        Replay::from_json(format!(r#"{{{actions}, "first": {login}}}"#)).unwrap()
    };
    let clean = redacted(&replay(r#", "token": "secret""#, 2), "sensitive").unwrap();
    assert_eq!(clean.to_json().unwrap(), replay("", 0).to_json().unwrap());
    assert!(!clean.to_flatbuffers().unwrap().windows(6).any(|bytes| bytes == b"secret"));
}

#[test]
fn a_generated_type_knows_its_declaration() {
    let (visit, person) = (MessageType::of::<Visit>().unwrap(), MessageType::of::<Person>().unwrap());
    assert_eq!(visit.field("patient").unwrap().kind(), triwire_dynamic::reflect::Kind::Message(person));
    assert!(
        MessageType::of::<Spot>().unwrap().is_struct() && MessageType::of::<Action>().unwrap().is_union()
    );
    assert_eq!(EnumType::of::<NullValue>().unwrap().short_name(), "NullValue");
    assert!(MessageType::of::<NullValue>().is_err() && EnumType::of::<Visit>().is_err());

    let error = Message::new(&visit).to_generated::<Login>().unwrap_err();
    assert_eq!(error.to_string(), "the message is a `clinic.Visit`, and not a `game.Login`");
}
