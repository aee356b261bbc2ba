//! The other ways to write a FlatBuffer: from a view, with defaults stored, and with `shared` strings.

use triwire::prelude::*;
use triwire::{ErrorKind, Limits, Options};
use triwire_dynamic::Schema;
use triwire_tests::fbs_shared::{
    Army, ArmyTable, ArmyView, MeshView, Model, ModelTable, ModelView, Unit, UnitView,
};
use triwire_tests::{fbs, proto};

use crate::differential::{assert_same, for_random_messages};
use crate::support::*;
use crate::twins::{Owned, expected};

const STORING: Options = Options::new().store_defaults(true);

#[test]
fn a_view_has_the_bytes_of_the_engine() {
    for is_wild in [false, true] {
        for_random_messages(31, 25, is_wild, |twins, protobuf| {
            // The overflow slot is Protobuf, in which the map of a view keeps its order.
            let protobuf = &twins.expected(Protobuf, protobuf, Protobuf).unwrap();
            let expected = twins.expected(Protobuf, protobuf, FlatBuffers);
            assert_same(FlatBuffers, &(twins.view_to_flatbuffers)(protobuf), &expected, &|| {
                Protobuf.show(protobuf)
            });
        });
    }
}

#[test]
fn the_map_of_a_view_is_sorted_and_the_last_of_equal_keys_counts() {
    let view = proto::MView { by_int: &[(1, b"a"), (-1, b"b"), (1, b"c"), (0, b"")], ..Default::default() };
    let by_int = [(-1, b"b".to_vec()), (0, vec![]), (1, b"c".to_vec())].into();
    assert_eq!(
        view.to_flatbuffers().unwrap(),
        proto::M { by_int, ..Default::default() }.to_flatbuffers().unwrap()
    );
}

#[test]
fn a_view_is_refused_for_what_the_owned_type_is_refused_for() {
    let error = fbs::MView { nested: Some(&[1, 2, 3]), ..Default::default() }.to_flatbuffers().unwrap_err();
    assert_eq!((error.kind(), &*error.path()), (ErrorKind::Malformed, "nested"));
    let newer = ModelView { unknown_fields: b"\x78\x01", ..Default::default() };
    assert_eq!(newer.to_flatbuffers().unwrap_err().kind(), ErrorKind::UnknownField);
    let mut buffer = Vec::new();
    newer.write_flatbuffers_with(&mut buffer, &STORING.ignore_unknown(true)).unwrap();
    assert_eq!(buffer, Model::default().write(FlatBuffers, &STORING).unwrap());
}

#[test]
fn a_view_that_repeats_its_data_stops_at_the_limit_on_size() {
    let points = vec![0.0; 1 << 18];
    let meshes = vec![MeshView { points: Some(&points), ..Default::default() }; 100_000];
    let (options, mut buffer) = (Options::new().limits(Limits::new().max_size(3 << 20)), Vec::new());
    let model = ModelView { meshes: Some(&meshes), ..Default::default() };
    let error = model.write_flatbuffers_with(&mut buffer, &options).unwrap_err();
    assert_eq!((error.kind(), &*error.path()), (ErrorKind::SizeLimit, "meshes[2].points"));
    assert!(buffer.is_empty() && buffer.capacity() < 8 << 20);
}

#[test]
fn stored_defaults_have_the_bytes_of_the_engine_and_change_no_value() {
    for_random_messages(32, 15, false, |twins, protobuf| {
        let (subject, cause) = (&twins.generator.subject, || Protobuf.show(protobuf));
        let storing = Subject { options: subject.options.store_defaults(true), ..subject.clone() };
        let found = twins.read(Protobuf, protobuf, &Options::new()).unwrap().write(FlatBuffers, &STORING);
        assert_same(FlatBuffers, &found, &expected(&storing, Protobuf, protobuf, FlatBuffers), &cause);
        let usual = twins.expected(Protobuf, protobuf, FlatBuffers).unwrap();
        let [back, expected] = [found.unwrap(), usual].map(|it| twins.expected(FlatBuffers, &it, Protobuf));
        assert_same(Protobuf, &back, &expected, &cause);
    });
}

#[test]
fn a_stored_default_can_be_changed_and_an_unset_field_stays_so() {
    let message = fbs::M::from_json("{a_float: 0, named: [{name: 'a'}]}").unwrap();
    let mut buffer = message.write(FlatBuffers, &STORING).unwrap();
    let table = fbs::MTable::verify(&buffer).unwrap();
    assert!(table.locate(fbs::MTable::A_SHORT).is_none() && table.locate(fbs::MTable::POINT).is_none());
    assert_eq!(table.to_message().unwrap(), message);
    let (long, level) =
        (table.locate(fbs::MTable::A_LONG).unwrap(), table.locate(fbs::MTable::LEVEL).unwrap());
    let weight = table.named().unwrap().get(0).unwrap().locate(fbs::NamedTable::WEIGHT).unwrap();
    long.set(&mut buffer, 1).unwrap();
    level.set(&mut buffer, fbs::Level::LOW).unwrap();
    weight.set(&mut buffer, 2.0).unwrap();
    let changed = fbs::M::from_json("{a_float: 0, a_long: 1, level: Low, named: [{name: 'a', weight: 2}]}");
    assert_eq!(fbs::M::from_flatbuffers(&buffer).unwrap(), changed.unwrap());
}

fn armies() -> Subject {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/schemas/shared.fbs");
    Subject::new(Schema::load(path).unwrap().message("Army").unwrap())
}

fn count(buffer: &[u8], text: &str) -> usize {
    buffer.windows(text.len()).filter(|bytes| *bytes == text.as_bytes()).count()
}

#[test]
fn a_shared_string_is_written_once_for_all_shared_fields() {
    let json =
        "{title: 'red', units: [{name: 'red', team: 'blue', motto: 'red'}, {name: 'blue', team: 'red'},
        {name: '', team: '', motto: 'red'}, {name: 'red', team: 'green'}]}";
    let army = Army::from_json(json).unwrap();
    let buffer = army.to_flatbuffers().unwrap();
    // The mottos are not shared.
    assert_eq!(["red", "blue", "green"].map(|text| count(&buffer, text)), [3, 1, 1]);
    assert_eq!(FlatBuffers.show(&buffer), armies().build(json));
    let units: Vec<_> = ArmyTable::verify(&buffer).unwrap().units().unwrap().iter().collect();
    let names: Vec<_> = units.iter().map(|unit| (unit.name(), unit.team().unwrap())).collect();
    assert_eq!(names, [("", ""), ("blue", "red"), ("red", "blue"), ("red", "green")]);

    let unit = UnitView { name: "red", ..Default::default() };
    let view = ArmyView { title: Some("red"), units: Some(&[unit; 3]), ..Default::default() };
    assert_eq!(count(&view.to_flatbuffers().unwrap(), "red"), 1);
}

#[test]
fn strings_are_shared_no_further_than_a_reader_with_the_same_limits_allows() {
    let limits = Limits::new().max_size(1 << 20).max_expansion(4);
    let (options, engine) = (Options::new().limits(limits), armies().limited(limits));
    let army = |units| {
        let unit = Unit { name: "long".repeat(250).into(), ..Default::default() };
        Army { units: Some(vec![unit; units]), ..Default::default() }
    };
    // A reader has 5 MiB, so 2,621 uses are free.
    for (units, copies) in [(2622, 1), (3000, 379)] {
        let buffer = army(units).write(FlatBuffers, &options).unwrap();
        assert_eq!(count(&buffer, "\0long"), copies);
        assert_eq!(Army::from_flatbuffers_with(&buffer, &options).unwrap(), army(units));
        assert!(expected(&engine, FlatBuffers, &buffer, FlatBuffers).unwrap() == buffer);
    }
    assert_eq!(army(6000).write(FlatBuffers, &options).unwrap_err().kind(), ErrorKind::SizeLimit);
}

#[test]
fn a_borrowed_vector_lies_at_its_forced_alignment() {
    let view = ModelView { weights: Some(&[7; 100]), level: 1, ..Default::default() };
    let buffer = view.to_flatbuffers().unwrap();
    let weights = ModelTable::verify(&buffer).unwrap().weights().unwrap();
    assert_eq!((weights, (weights.as_ptr().addr() - buffer.as_ptr().addr()) % 64), (&[7; 100][..], 0));
}
