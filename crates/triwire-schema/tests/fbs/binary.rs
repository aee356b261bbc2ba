//! Binary schemas, written and read back.

use std::fs;

use tempfile::TempDir;
use triwire_schema::mapping::{Content, Declared, Field, Kind, Mapping};
use triwire_schema::model::{Constant, Model};
use triwire_schema::{Compiler, Error, bfbs};

use crate::{TOUR, compile, dice, field, message, odd_schemas};

/// What `flatc -b --schema tour.fbs` writes: it has no comments, and no built-in attributes.
const BARE_TOUR: &[u8] = include_bytes!("tour.bfbs");

pub fn load(bytes: &[u8]) -> Result<Model, Error> {
    Compiler::default().compile_text("test.bfbs", bytes)
}

/// A line for each type of the mapping, the same whatever the order of declaration and the comments.
pub fn describe(mut mapping: Mapping) -> Vec<String> {
    let ranks = |names: Vec<&String>| -> Vec<_> {
        names.iter().map(|name| names.iter().filter(|other| other < &name).count()).collect()
    };
    let messages = ranks(mapping.messages.iter().map(|it| &it.full_name).collect());
    let enums = ranks(mapping.enums.iter().map(|it| &it.full_name).collect());
    for field in fields(&mut mapping) {
        match &mut field.kind {
            Kind::Message { index, .. } | Kind::Bytes(Content::Nested(index)) => *index = messages[*index],
            Kind::Number(number) => number.enumeration = number.enumeration.map(|index| enums[index]),
            _ => {}
        }
        // The default of a number is still compared, as its word.
        (field.declared, field.default) = Default::default();
    }
    for message in &mut mapping.messages {
        (message.declared, message.scope) = Default::default();
        message.oneofs.iter_mut().for_each(|oneof| *oneof = name_of(oneof));
    }
    for enumeration in &mut mapping.enums {
        (enumeration.declared, enumeration.scope) = Default::default();
        enumeration.values.iter_mut().for_each(|value| value.declared = name_of(&value.declared));
    }
    let messages = mapping.messages.iter().map(|it| format!("{it:?}"));
    let mut lines: Vec<_> = messages.chain(mapping.enums.iter().map(|it| format!("{it:?}"))).collect();
    lines.sort();
    lines
}

fn name_of(declared: &Declared) -> Declared {
    Declared { name: declared.name.clone(), ..Declared::default() }
}

pub fn fields(mapping: &mut Mapping) -> impl Iterator<Item = &mut Field> {
    mapping.messages.iter_mut().flat_map(|message| &mut message.fields)
}

/// Takes out what only `--bfbs-builtins` keeps.
pub fn without_built_ins(mut mapping: Mapping) -> Mapping {
    mapping.enums.iter_mut().for_each(|it| it.bit_flags = false);
    for field in fields(&mut mapping) {
        (field.vector_align, field.is_shared) = (1, false);
        match &mut field.kind {
            Kind::Number(number) => number.hash = None,
            Kind::Bytes(content @ (Content::Nested(_) | Content::FlexBuffer)) => *content = Content::Unsigned,
            _ => {}
        }
    }
    mapping
}

#[test]
fn a_written_schema_reads_back_with_the_same_mapping() {
    for text in odd_schemas() {
        let model = compile(text);
        let back = load(&bfbs::write(&model).unwrap()).unwrap();
        assert_eq!(describe(Mapping::new(&back)), describe(Mapping::new(&model)), "{text}");
    }
}

#[test]
fn what_the_mapping_lacks_reads_back_too() {
    let model = load(&bfbs::write(&compile(TOUR)).unwrap()).unwrap();
    let (file, item) = (&model[model.inputs[0]], message(&model, "shop.Item"));
    assert_eq!(model[file.root_type.unwrap()].scope.full_name, "shop.Item");
    assert_eq!(file.file_extension.as_deref(), Some("shop"));
    assert_eq!(field(item, "weight").item.docs, "In grams.");
    assert_eq!(field(item, "labels").default, Some(Constant::EmptyVector));
    assert!(field(item, "old").item.deprecated);
    let streams = model.services[0].methods.iter().map(|it| (it.client_streams, it.server_streams));
    assert_eq!(streams.collect::<Vec<_>>(), [(false, false), (true, false), (false, true), (true, true)]);
}

#[test]
fn attributes_that_flatc_drops_are_recovered() {
    let model = load(BARE_TOUR).unwrap();
    // flatc cannot store this default, which is beyond a `long`.
    let text = compile(&TOUR.replace(" = \"Dry Upright\"", ""));
    let [ours, expected] = [&model, &text].map(|it| describe(without_built_ins(Mapping::new(it))));
    assert_eq!(ours, expected);
    let flags = model.enums.iter().filter(|it| it.bit_flags).map(|it| &it.item.name);
    assert_eq!(flags.collect::<Vec<_>>(), ["Care"]);
}

#[test]
fn a_size_prefix_may_come_first_and_the_extension_be_any() {
    let prefixed = [&(BARE_TOUR.len() as u32).to_le_bytes(), BARE_TOUR].concat();
    let model = Compiler::default().compile_text("schema.bin", &prefixed).unwrap();
    assert_eq!(describe(Mapping::new(&model)), describe(Mapping::new(&load(BARE_TOUR).unwrap())));
    assert!(load(&prefixed[..100]).unwrap_err().to_string().contains("the size prefix says"));
    assert!(load(TOUR.as_bytes()).unwrap_err().to_string().contains("\"BFBS\" is missing"));
}

#[test]
fn several_files_may_hold_the_same_definition() {
    let folder = TempDir::new().unwrap();
    let write = |name, text| {
        let path = folder.path().join(name);
        fs::write(&path, bfbs::write(&compile(text)).unwrap()).map(|()| path).unwrap()
    };
    let a = write("a.bfbs", "table Z { n: int; } table A { z: Z; }");
    let b = write("b.bfbs", "table Z { n: int; } table B { z: Z; } root_type Z;");
    let c = write("c.bfbs", "table Z { n: long; }");
    let model = Compiler::default().compile(&[&a, &b]).unwrap();
    assert_eq!(model.messages.iter().map(|it| &it.item.name).collect::<Vec<_>>(), ["A", "Z", "B"]);
    let error = Compiler::default().compile(&[&a, &c]).unwrap_err().to_string();
    assert!(error.contains("`Z` is defined twice") && error.contains("c.bfbs"), "{error}");
}

#[test]
fn damaged_files_get_a_printable_verdict() {
    let (full, mut below) = (bfbs::write(&compile(TOUR)).unwrap(), dice());
    let rounds = 1000 * std::env::var("TRIWIRE_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let mut accepted = 0;
    for round in 0..rounds {
        let mut bytes = [BARE_TOUR, &full][round % 2].to_vec();
        for _ in 0..=below(3) {
            let (at, other) = (below(bytes.len()), below(bytes.len()));
            match below(40) {
                0 => bytes.truncate(at.max(8)),
                1..10 => bytes[at] = below(256) as u8,
                10..20 => bytes[at] ^= 1 << below(8),
                20..30 => bytes[at & !3] = below(20) as u8,
                _ => bytes[at & !3] = bytes[other & !3],
            }
        }
        match load(&bytes) {
            Ok(model) => {
                let back = load(&bfbs::write(&model).unwrap()).unwrap();
                assert_eq!(describe(Mapping::new(&back)), describe(Mapping::new(&model)), "round {round}");
                accepted += 1;
            }
            Err(error) => {
                let error = error.to_string();
                assert!(error.contains("test.bfbs"), "{error}");
                assert!(!error.contains(|it: char| it.is_control() && it != '\n'), "{error:?}");
            }
        }
    }
    assert!((1..rounds).contains(&accepted), "the damage is all alike: {accepted} accepted");
}

#[test]
fn a_proto_is_written_as_its_exported_fbs() {
    let text = b"syntax = 'proto3'; package p; message M { string a = 1; optional sint64 b = 3; }";
    let proto = Compiler::default().compile_text("m.proto", text).unwrap();
    let model = load(&bfbs::write(&proto).unwrap()).unwrap();
    let slots = ["a", "b"].map(|name| field(message(&model, "p.M"), name).id);
    assert_eq!(slots, [0, 2]);
}
