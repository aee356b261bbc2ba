//! The descriptor sets that we write, against protoc's.

use std::path::Path;

use triwire_schema::mapping::{Declared, Mapping};
use triwire_schema::model::Model;
use triwire_schema::{Compiler, descriptor};

use crate::verdicts::VALID;
use crate::{INCLUDE, compile, load, protoc, protoc_on_text, wire};

/// Made by protoc.
pub const TOUR: &[u8] = include_bytes!("include/tour.binpb");

pub fn tour() -> Model {
    Compiler::default().compile(&[Path::new(INCLUDE).join("tour.proto")]).unwrap()
}

/// Built-in files that have sentences of our own in their options.
const REWORDED: [&str; 4] = ["descriptor", "cpp_features", "go_features", "java_features"];

#[track_caller]
pub fn assert_describes(model: &Model, official: &[u8], context: &str) {
    let (ours, official) = (wire::files(&descriptor::write(model).unwrap()), wire::files(official));
    assert!(ours.iter().map(|it| &it.0).eq(official.iter().map(|it| &it.0)), "other files for {context}");
    for ((name, ours), (_, official)) in ours.iter().zip(&official) {
        let is_reworded = REWORDED.iter().any(|stem| *name == format!("google/protobuf/{stem}.proto"));
        let is_input = model.inputs.iter().any(|&input| model[input].name == *name);
        assert!(ours == official || is_reworded && !is_input, "{name} differs for {context}");
    }
}

/// The mapping, with each enum called by its name: a descriptor does not say which came first.
pub fn mapping(model: &Model) -> Vec<String> {
    // A descriptor has neither the comments nor the positions of the text.
    mapping_less(model, |it| (it.docs, it.span) = Default::default())
}

/// As [`mapping`], for a set that has kept the options which `protoc` drops by default.
pub fn mapping_without_options(model: &Model) -> Vec<String> {
    mapping_less(model, |it| (it.docs, it.span, it.options) = Default::default())
}

fn mapping_less(model: &Model, forget: fn(&mut Declared)) -> Vec<String> {
    let mut mapping = Mapping::new(model);
    for message in &mut mapping.messages {
        let fields = message.fields.iter_mut().map(|field| &mut field.declared);
        fields.chain(&mut message.oneofs).chain([&mut message.declared]).for_each(forget);
    }
    for it in &mut mapping.enums {
        it.values.iter_mut().map(|value| &mut value.declared).chain([&mut it.declared]).for_each(forget);
    }
    let named = |text: String| {
        let mut parts = text.split("enumeration: Some(");
        let first = parts.next().unwrap().to_owned();
        parts.map(|part| part.split_once(')').unwrap()).fold(first, |text, (index, rest)| {
            text + &mapping.enums[index.parse::<usize>().unwrap()].full_name + rest
        })
    };
    let mut enums: Vec<_> = mapping.enums.iter().map(|it| format!("{it:?}")).collect();
    enums.sort();
    mapping.messages.iter().map(|it| named(format!("{it:?}"))).chain(enums).collect()
}

#[test]
fn the_bytes_are_those_of_protoc() {
    let mut ours = wire::files(&descriptor::write(&tour()).unwrap());
    ours.retain(|file| !file.0.starts_with("google/"));
    assert_eq!(ours, wire::files(TOUR));
}

#[test]
fn what_is_written_loads_and_is_written_the_same_again() {
    for schema in VALID.lines() {
        let set = descriptor::write(&compile(schema).unwrap()).unwrap();
        assert!(descriptor::write(&load(&set).expect(schema)).unwrap() == set, "{schema}");
    }
}

#[test]
fn a_flatbuffers_schema_has_no_descriptor() {
    let model = Compiler::default().compile_text("t.fbs", b"table T {}").unwrap();
    assert!(descriptor::write(&model).unwrap_err().to_string().contains("`--lang proto`"));
}

#[test]
#[ignore = "needs protoc"]
fn odd_schemas_are_described_as_protoc_does() {
    for schema in VALID.lines() {
        assert_describes(&compile(schema).unwrap(), &protoc_on_text(schema).expect(schema), schema);
    }
}

#[test]
#[ignore = "needs protoc"]
fn the_stored_set_is_that_of_protoc() {
    let set = protoc(&[INCLUDE.into()], &["--include_source_info", "o3.proto", "o.proto", "tour.proto"]);
    assert!(set.unwrap() == TOUR);
}
