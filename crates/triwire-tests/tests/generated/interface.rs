//! Values that are made by hand, and so may be ones that no reader gives.

use std::time::{Duration, SystemTime};

use triwire::prelude::*;
use triwire::{ErrorKind, Options, well_known};
use triwire_tests::fbs_corners::app;
use triwire_tests::fbs_corners::geo::shapes::{Marks, Side};
use triwire_tests::proto_corners::old::{self, Color};
use triwire_tests::{fbs, proto};

use crate::support::*;
use crate::twins::{Owned, Twins};

#[test]
fn defaults_are_those_of_the_schema() {
    let old = old::M::default();
    assert_eq!((old.color, old.count, old.ratio), (Color::RED, u64::MAX, None));
    assert_eq!((old.number_or_default(), old.shade_or_default()), (-4, Color::BLUE));
    assert_eq!((old.blob_or_default(), old.motto_or_default()), (&b"\xff\0"[..], "a \"b\" {"));
    assert_eq!((old.ratio_or_default(), old::PairView::default().right), (f32::NEG_INFINITY, "r"));
    let table = fbs::M::default();
    assert!(table.a_byte == -3 && table.a_bool && table.a_float.is_nan() && table.level == fbs::Level::HIGH);
    assert_eq!(table.to_json().unwrap(), "{}");
}

#[test]
fn strings_and_vectors_have_defaults_too() {
    let owned = app::Defaults { ints: Some(vec![1]), ..Default::default() };
    assert_eq!(
        (owned.motto_or_default(), owned.ints_or_default(), owned.dolls_or_default()),
        ("aA", &[1][..], &[][..])
    );
    let buffer = owned.to_flatbuffers().unwrap();
    let table = app::DefaultsTable::verify(&buffer).unwrap();
    assert_eq!((table.motto_or_default(), table.ints_or_default().get(0)), ("aA", Some(1)));
    assert!(table.shapes_or_default().is_empty() && table.inner_or_default().root().is_none());
    assert!(app::DefaultsView::default().texts_or_default().is_empty());
}

#[test]
fn enums_have_names_and_flags_have_operators() {
    assert_eq!((Color::CRIMSON.name(), Color(7).name()), (Some("RED"), None));
    assert_eq!((Side::from_name("Right"), Side::from_name("RIGHT")), (Some(Side::RIGHT), None));
    let marks = app::M::default().marks;
    assert!(marks == Marks::A | Marks::C && marks.contains(Marks::C) && marks.without(Marks::C) == Marks::A);
}

#[test]
fn a_view_that_is_made_by_hand_is_written() {
    let (child, leaves) = (proto::MView::default(), [proto::LeafView { id: 1, ..Default::default() }]);
    let view = proto::MView { a_string: "é", child: Some(&child), leaves: &leaves, ..Default::default() };
    assert_eq!(view.to_protobuf().unwrap(), hex("72 02 c3a9 9201 00 f201 02 0801"));
}

#[test]
fn no_format_is_written_without_a_required_field() {
    let message = app::M { strict: Some(app::Strict::default()), ..Default::default() };
    for wire in Wire::ALL {
        let error = message.write(wire, &Options::new()).unwrap_err();
        assert_eq!(
            (error.kind(), error.path()),
            (ErrorKind::MissingField, "strict.shape".into()),
            "{wire:?}"
        );
    }
}

#[test]
fn a_value_that_fails_to_be_read_is_left_as_the_default() {
    for wire in Wire::ALL {
        let mut message =
            proto::M { a_string: "a".repeat(40).into(), ints: vec![1, 2], ..Default::default() };
        let mut input = message.write(wire, &Options::new()).unwrap();
        input.truncate(input.len() / 2);
        assert!(message.reuse(wire, &input, &Options::new()).is_err() && message == proto::M::default());
    }
}

#[test]
fn a_flatbuffer_of_a_newer_schema_is_read_and_one_of_another_is_not() {
    let newer =
        fbs("table A {} union U { A, B:A, C:A, D:A, E:A } table M { <gaps 0 9> u:[U]; <gaps 11 30> x:int; }");
    let buffer = hex(&newer.build("{u_type: [E, B], u: [{}, {}], x: 1}"));
    let expected = r#"{"shapes_type":["NONE","Blank"],"shapes":[null,{}]}"#;
    assert_eq!(app::M::from_flatbuffers(&buffer).unwrap().to_json().unwrap(), expected);
    assert_eq!(app::MTable::verify(&buffer).unwrap().shapes().unwrap().iter().count(), 2);

    let [_, twins, ..] = &Twins::all(0);
    let mut buffer = twins.expected(Protobuf, &[], FlatBuffers).unwrap();
    fbs::MTable::verify(&buffer).unwrap();
    buffer[4..8].copy_from_slice(b"ELSE");
    assert!(fbs::MTable::verify(&buffer).is_err() && fbs::M::from_flatbuffers(&buffer).is_err());
}

#[test]
fn well_known_types_convert() {
    let leaf = proto::Leaf { id: 3, ..Default::default() };
    let any = well_known::Any::pack(&leaf).unwrap();
    assert!(any.unpack::<proto::Leaf>().unwrap() == leaf && any.unpack::<well_known::Empty>().is_err());
    let json = proto::M { any: Some(any), ..Default::default() }.to_json().unwrap();
    assert_eq!(json, r#"{"any":{"@type":"type.googleapis.com/Leaf","id":3}}"#);

    let (span, before) = (Duration::from_millis(1500), SystemTime::UNIX_EPOCH - Duration::from_millis(1500));
    let (duration, time) =
        (well_known::Duration::try_from(span).unwrap(), well_known::Timestamp::from(before));
    assert_eq!(duration.to_json().unwrap(), r#""1.500s""#);
    assert_eq!(time.to_json().unwrap(), r#""1969-12-31T23:59:58.500Z""#);
    assert_eq!((duration.try_into().ok(), time.try_into().ok()), (Some(span), Some(before)));
}
