//! Descriptor sets as schemas.

use std::fs;

use triwire_schema::mapping::Mapping;
use triwire_schema::model::Model;
use triwire_schema::{Compiler, Error, descriptor};

use crate::descriptors::{TOUR, mapping, tour};
use crate::robustness::Random;
use crate::verdicts::VALID;
use crate::wire::{self, int, nest, text};
use crate::{INCLUDE, assert_refused, compile, field, load};

fn input_names(model: &Model) -> Vec<&str> {
    model.inputs.iter().map(|&input| model[input].name.as_str()).collect()
}

fn docs(model: &Model) -> Vec<(&str, &str)> {
    let messages = model
        .messages
        .iter()
        .flat_map(|it| it.fields.iter().map(|it| &it.item).chain(&it.oneofs).chain([&it.item]));
    let enums = model.enums.iter().flat_map(|it| it.values.iter().map(|it| &it.item).chain([&it.item]));
    let services =
        model.services.iter().flat_map(|it| it.methods.iter().map(|it| &it.item).chain([&it.item]));
    let items = messages.chain(enums).chain(services).chain(model.extensions.iter().map(|it| &it.field.item));
    items.filter(|it| !it.docs.is_empty()).map(|it| (&*it.name, &*it.docs)).collect()
}

fn load_all(sets: &[Vec<u8>]) -> Result<Model, Error> {
    let folder = tempfile::tempdir().unwrap();
    let paths: Vec<_> = (0..sets.len()).map(|index| folder.path().join(format!("{index}.binpb"))).collect();
    paths.iter().zip(sets).for_each(|(path, set)| fs::write(path, set).unwrap());
    Compiler::default().compile(&paths)
}

/// The files of the tour, each as a set of its own.
fn tour_files() -> Vec<Vec<u8>> {
    wire::files(TOUR).into_iter().map(|file| text(1, file.1)).collect()
}

#[test]
fn a_set_without_the_built_in_files_says_what_its_text_does() {
    let (loaded, compiled) = (load(TOUR).unwrap(), tour());
    assert_eq!(input_names(&loaded), ["tour.proto"]);
    assert_eq!(docs(&loaded), docs(&compiled));
    assert_eq!(docs(&loaded).len(), 11);
    assert_eq!(field(&loaded, "shop.Order.weight").json_name.as_deref(), Some("weight"));
    let reordered =
        load(&wire::fields(TOUR).unwrap().iter().rev().flat_map(|it| it.1).copied().collect::<Vec<_>>());
    let reordered = reordered.unwrap();
    assert_eq!(mapping(&reordered), mapping(&compiled));
    assert!(descriptor::write(&reordered).unwrap() == descriptor::write(&compiled).unwrap());
}

#[test]
fn without_source_info_only_an_unusual_json_name_counts_as_given() {
    let model = load(&tour_files().concat()).unwrap();
    let name = |name| field(&model, name).json_name.as_deref();
    assert_eq!([name("shop.Order.weight"), name("shop.Order.ratio")], [None, Some("r")]);
}

#[test]
fn sets_may_overlap_but_not_disagree() {
    let (files, other) = (tour_files(), file(&[]));
    let model = load_all(&[files[2].clone(), other, TOUR.into(), files[0].clone()]).unwrap();
    assert_eq!(input_names(&model), ["tour.proto", "a.proto"]);
    assert_refused(load_all(&[TOUR.into(), nest(1, &[text(1, "o3.proto")])]), "its o3.proto differs");
}

#[test]
fn an_import_that_the_set_lacks_is_looked_for_as_text() {
    let set = tour_files().remove(2);
    assert_refused(load(&set), "--include_imports");
    let model = Compiler::default().include(INCLUDE).compile_text("t.binpb", &set).unwrap();
    assert_eq!(input_names(&model), ["tour.proto"]);
    load(&file(&[text(12, "editions"), int(14, 1001), text(15, "options.proto")])).unwrap();
}

#[test]
fn names_may_be_relative_and_types_left_unsaid() {
    let entry = entry(&[member("value", 2, &[text(6, "M")])]);
    let model = load(&message(&[member("a", 1, &[int(4, 3), text(6, "M.AEntry")]), entry])).unwrap();
    assert_eq!(mapping(&model), mapping(&compile("message M { map<bool, M> a = 1; }").unwrap()));
}

fn file(parts: &[Vec<u8>]) -> Vec<u8> {
    nest(1, &[text(1, "a.proto"), parts.concat()])
}

fn message(parts: &[Vec<u8>]) -> Vec<u8> {
    file(&[nest(4, &[text(1, "M"), parts.concat()])])
}

fn member(name: &str, number: i32, parts: &[Vec<u8>]) -> Vec<u8> {
    nest(2, &[text(1, name), int(3, number), parts.concat()])
}

fn boolean(name: &str, number: i32, parts: &[Vec<u8>]) -> Vec<u8> {
    member(name, number, &[int(5, 8), parts.concat()])
}

fn entry(parts: &[Vec<u8>]) -> Vec<u8> {
    nest(3, &[text(1, "AEntry"), boolean("key", 1, &[]), parts.concat(), nest(7, &[int(7, 1)])])
}

#[test]
fn bad_sets_get_their_diagnostics() {
    let map = member("a", 1, &[int(4, 3), int(5, 11), text(6, ".M.AEntry")]);
    let oneof = nest(8, &[text(1, "o")]);
    let edition = |number| [text(12, "editions"), int(14, number)].concat();
    let deep = (0..10_000).fold(Vec::new(), |inner, _| nest(3, &[text(1, "M"), inner]));
    let sets = [
        Vec::new(),
        TOUR[..100].to_vec(),
        nest(1, &[text(1, b"\x1b[2J\xff")]),
        nest(1, &[text(1, "../a.proto")]),
        file(&[text(2, "a; import 'b'")]),
        file(&[text(12, "proto4\n\0")]),
        file(&[edition(1002)]),
        file(&[edition(0)]),
        file(&[edition(1000), nest(8, &[nest(50, &[int(1, 7)])])]),
        file(&[text(3, "a.proto")]),
        file(&[text(3, "b.proto"), int(10, 1)]),
        file(&[nest(8, &[nest(999, &[])])]),
        file(&[nest(5, &[text(1, "E")])]),
        message(&[deep]),
        message(&[boolean("a", 1, &[]), boolean("b", 1, &[])]),
        message(&[boolean("a", 0, &[])]),
        message(&[boolean("a", 1, &[text(6, ".M")])]),
        message(&[boolean("a", 1, &[text(2, ".M")])]),
        message(&[boolean("a", 1, &[text(7, "true]; //")])]),
        message(&[member("a", 1, &[int(5, 12), text(7, "\"\\")])]),
        message(&[member("a", 1, &[int(5, 14), text(6, ".M")])]),
        message(&[member("a", 1, &[text(6, "bool")])]),
        message(&[member("a", 1, &[int(5, 11), text(6, ".N")])]),
        message(&[member("a", 1, &[int(5, 10), text(6, ".M")])]),
        message(&[boolean("a", 1, &[int(9, 0)])]),
        message(&[boolean("a", 1, &[int(9, 0), int(4, 3)]), oneof.clone()]),
        message(&[boolean("a", 1, &[int(9, 0), int(17, 1)]), oneof.clone()]),
        message(&[
            boolean("a", 1, &[int(9, 0)]),
            boolean("b", 2, &[]),
            boolean("c", 3, &[int(9, 0)]),
            oneof.clone(),
        ]),
        message(&[oneof]),
        message(&[map.clone(), entry(&[])]),
        message(&[map, entry(&[boolean("value", 3, &[])])]),
        message(&[entry(&[boolean("value", 2, &[])])]),
        message(&[nest(5, &[int(1, 5), int(2, i32::MIN)])]),
    ];
    let errors: Vec<_> = sets.iter().map(|set| load(set).map(drop).unwrap_err().to_string()).collect();
    let errors = errors.join("\n\n");
    insta::assert_snapshot!(errors.lines().filter(|line| line.trim() != "|").collect::<Vec<_>>().join("\n"));
}

#[test]
fn a_chain_of_public_imports_is_limited() {
    let link = |n: u32| nest(1, &[text(1, n.to_string()), text(3, (n - 1).to_string()), int(10, 0)]);
    let chain =
        |length| [nest(1, &[text(1, "0")])].into_iter().chain((1..length).map(link)).collect::<Vec<_>>();
    assert_eq!(input_names(&load(&chain(100).concat()).unwrap()), ["99"]);
    assert_refused(load(&chain(4000).concat()), "limit");
}

/// Changes one field at any depth, and keeps the lengths around it right.
fn mutate(message: &[u8], random: &mut Random) -> Vec<u8> {
    let Some(fields) = wire::fields(message).filter(|fields| !fields.is_empty()) else {
        let mut bytes = message.to_vec();
        bytes.insert(random.below(bytes.len() + 1), b"._A1\"\\\n\0\xff"[random.below(9)]);
        return bytes;
    };
    let mut parts: Vec<_> = fields.iter().map(|field| field.1.to_vec()).collect();
    let (at, other) = (random.below(parts.len()), random.below(parts.len()));
    let value =
        [random.below(20) as i32, random.below(4) as i32, -1, i32::MAX, 1 << 29, 1001][random.below(6)];
    match (random.below(20), fields[at]) {
        (0, _) => parts[at].clear(),
        (1, _) => parts.swap(at, other),
        (2, (_, whole, _)) => parts.insert(other, whole.into()),
        (3, _) => parts.push(int(1 + random.below(17) as u32, value)),
        (4, (_, _, content)) => parts[at] = text(1 + random.below(15) as u32, content),
        (5, _) => {
            parts[at].iter_mut().skip(random.below(4)).take(1).for_each(|it| *it ^= 1 << random.below(8))
        }
        (_, (number, _, [])) => parts[at] = int(number, value),
        (_, (number, _, content)) => parts[at] = text(number, mutate(content, random)),
    }
    parts.concat()
}

#[test]
fn mutated_sets_never_cause_a_panic() {
    // Those that import would spend the test's time on the built-in files.
    let seeds = VALID.lines().filter(|schema| !schema.contains("import"));
    let seeds: Vec<_> = seeds.map(|schema| descriptor::write(&compile(schema).unwrap()).unwrap()).collect();
    let rounds = std::env::var("TRIWIRE_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let (mut random, mut accepted) = (Random(0xde5c_5eed), 0);
    for round in 0..5000 * rounds {
        let seed = if round % 100 == 0 { TOUR } else { &seeds[random.below(seeds.len())] };
        let set = (0..=random.below(2)).fold(seed.to_vec(), |set, _| mutate(&set, &mut random));
        match load(&set) {
            Ok(model) => {
                let written = descriptor::write(&model).unwrap();
                let again = load(&written).unwrap();
                assert!(descriptor::write(&again).unwrap() == written, "round {round}");
                assert_eq!(Mapping::new(&again).messages.len(), Mapping::new(&model).messages.len());
                accepted += 1;
            }
            Err(error) => assert!(!error.to_string().contains(|it: char| it.is_control() && it != '\n')),
        }
    }
    assert!(accepted > 500, "too few mutants get past the checks to test them all");
}
