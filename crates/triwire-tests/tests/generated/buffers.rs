//! Lengths, merging, shared bytes, `BufMut`, and owned copies of views.

use bytes::{Bytes, BytesMut};
use triwire::prelude::*;
use triwire::{Arena, ErrorKind, Options};
use triwire_tests::proto::{Leaf, M};
use triwire_tests::proto_habits::shop::{Line, Order, OrderView, order::Payment};

use crate::differential::{assert_same, for_random_messages};
use crate::random::rounds;
use crate::support::*;
use crate::twins::Twins;

#[test]
fn a_view_has_the_length_and_the_value_of_its_message() {
    for_random_messages(31, 30, false, |twins, protobuf| {
        let read = twins.read(Protobuf, protobuf, &Options::new()).unwrap();
        let (len, copy) = (twins.own_view)(protobuf);
        assert_eq!(format!("{copy:?}"), format!("{read:?}"));
        assert_eq!(len, (twins.through_view)(protobuf, &Options::new()).unwrap().len());
        assert_eq!(copy.measure(), twins.expected(Protobuf, protobuf, Protobuf).unwrap().len());
    });
}

#[test]
fn merging_equals_reading_both_inputs_as_one() {
    let mut merged = 0;
    for mut twins in Twins::all(32) {
        for _ in rounds(30) {
            let (first, second) = (twins.generator.root(), twins.generator.root());
            let mut message = twins.read(Protobuf, &first, &Options::new()).unwrap();
            let both = [&*first, &second].concat();
            // The engine would join the elements of fixed arrays, so the twin is the reader.
            let Ok(whole) = twins.read(Protobuf, &both, &Options::new()) else { continue };
            message.merge(&second).unwrap();
            let [found, expected] = [message, whole].map(|it| it.write(Protobuf, &Options::new()));
            assert_same(Protobuf, &found, &expected, &|| Protobuf.show(&both));
            merged += 1;
        }
    }
    assert!(merged >= 60, "{merged}");
}

#[test]
fn a_merge_keeps_a_field_that_is_set_to_its_default() {
    let more = M { ints: vec![4], ..M::default() };
    for before in [M::default(), M { an_int32: Some(7), ..M::default() }, M { a_float: -0.0, ..M::default() }]
    {
        let mut message = before.clone();
        message.merge_protobuf(&more.to_protobuf().unwrap()).unwrap();
        assert_eq!(format!("{message:?}"), format!("{:?}", M { ints: vec![4], ..before }));
    }
}

#[test]
fn a_failed_merge_changes_nothing() {
    let before = M { an_int32: Some(1), ints: vec![2], ..M::default() };
    let more = M { an_int32: Some(3), ints: vec![4], ..M::default() }.to_protobuf().unwrap();
    for (tail, kind) in [(vec![0x08], ErrorKind::Malformed), (delimited(30, b""), ErrorKind::MissingField)] {
        let mut message = before.clone();
        assert_eq!(message.merge_protobuf(&[&*more, &tail].concat()).unwrap_err().kind(), kind);
        assert_eq!(message, before);
    }
}

#[test]
fn a_merged_part_may_lack_a_required_field_that_the_message_has() {
    let mut leaf = Leaf { id: 7, ..Leaf::default() };
    leaf.merge_protobuf(&delimited(2, b"x")).unwrap();
    leaf.merge_protobuf_with(b"\x03\x12\x01y", &Options::new().framed(true)).unwrap();
    assert_eq!((leaf.id, leaf.lax.as_deref()), (7, Some("y")));
}

fn order() -> Order {
    let blob = |byte| Bytes::from(vec![byte; 100]);
    Order {
        lines: vec![Line { photo: blob(1), ..Line::default() }],
        files: [("a".into(), blob(2))].into(),
        pages: vec![blob(3)],
        payment: Some(Payment::Token(blob(4))),
        ..Order::default()
    }
}

#[test]
fn chosen_bytes_point_into_the_input_only_when_it_is_shared() {
    let (protobuf, buffer) =
        (Bytes::from(order().to_protobuf().unwrap()), Bytes::from(order().to_flatbuffers().unwrap()));
    let cases = [
        (Order::from_protobuf_shared(&protobuf), &protobuf, true),
        (Order::from_protobuf(&protobuf), &protobuf, false),
        (Order::from_flatbuffers_shared(&buffer), &buffer, true),
        (Order::from_flatbuffers(&buffer), &buffer, false),
    ];
    for (read, input, is_shared) in cases {
        let read = read.unwrap();
        assert_eq!(read, order());
        let Some(Payment::Token(token)) = &read.payment else { panic!() };
        for part in [&read.lines[0].photo, &read.files["a"], &read.pages[0], token] {
            assert_eq!(input.as_ptr_range().contains(&part.as_ptr()), is_shared);
        }
    }
}

#[test]
fn a_reused_message_lets_go_of_the_input_that_it_shared() {
    let input = Bytes::from(Line { photo: vec![1; 9].into(), ..Line::default() }.to_protobuf().unwrap());
    let mut line = Line::from_protobuf_shared(&input).unwrap();
    assert!(!input.is_unique());
    line.read_protobuf(b"").unwrap();
    assert!(input.is_unique());
}

#[test]
fn a_buffer_gets_the_whole_message_or_nothing() {
    let (expected, mut growing) = (order().to_protobuf().unwrap(), BytesMut::from("x"));
    order().put_protobuf(&mut growing).unwrap();
    assert_eq!(growing[1..], expected);

    let mut fixed = vec![0; expected.len()];
    let error = order().put_protobuf(&mut &mut fixed[1..]).unwrap_err();
    assert_eq!((error.kind(), &fixed), (ErrorKind::SizeLimit, &vec![0; expected.len()]));
    order().put_protobuf(&mut &mut fixed[..]).unwrap();
    assert_eq!(fixed, expected);
}

#[test]
fn a_view_keeps_unknown_fields_in_its_copy_and_prints_json() {
    let (input, arena) = ([order().to_protobuf().unwrap(), delimited(99, b"new")].concat(), Arena::new());
    let view = OrderView::parse(&input, &arena).unwrap();
    assert_eq!(view.to_message().to_protobuf().unwrap(), input);
    assert_eq!((view.to_json().unwrap(), view.encoded_len()), (order().to_json().unwrap(), input.len()));
}

#[test]
fn measuring_a_value_of_any_depth_returns() {
    let deep = (0..100_000)
        .fold(Order::default(), |parent, _| Order { parent: Some(parent.into()), ..Order::default() });
    assert!(deep.encoded_len() > 0 && deep.to_protobuf().is_err());
    triwire::dismantle(deep);
}
