//! Data of a newer schema is written again where a format can hold it, and is an error where it cannot.

use triwire::prelude::*;
use triwire::{Arena, Error, ErrorKind, Options};
use triwire_tests::fbs_older::{Label, M, MTable, MView, Mark, Point, Strict};
use triwire_tests::{proto, proto_large::Large};

use crate::support::*;
use crate::twins::Owned;

const IGNORING: Options = Options::new().ignore_unknown(true);

/// A `.proto` can add to the structs of an equivalent one, as no `.fbs` can.
fn newer(json: &str) -> Vec<u8> {
    let schema = proto2(
        "message Point { optional int32 x = 1; optional int32 z = 2; }
        message Line { optional Point start = 1; repeated Point corners = 2; optional string name = 3; }
        message Label { optional string text = 1; optional int32 size = 2; }
        message Mark { oneof mark { Label label = 1; Point point = 2; Label arrow = 3; } }
        message M { optional Mark mark = 2; repeated Mark marks = 4; optional Point point = 5;
            repeated Point points = 6; optional Line line = 7; optional M child = 8; optional int32 late = 9; }",
    );
    schema.convert(Proto, json.replace('\'', "\"").as_bytes(), Protobuf).unwrap()
}

#[track_caller]
fn is_refused(written: Result<Vec<u8>, Error>, path: &str) {
    let error = written.unwrap_err();
    assert!(
        error.kind() == ErrorKind::UnknownField && error.to_string().contains("ignore_unknown"),
        "{error}"
    );
    assert_eq!(error.path(), path);
}

#[test]
fn protobuf_keeps_all_that_was_unknown_until_it_is_ignored() {
    for (json, known) in [
        ("{'late':1}", "{}"),
        ("{'mark':{'arrow':{'text':'a'}},'point':{'x':1},'late':1}", "{'point':{'x':1}}"),
        ("{'mark':{'label':{'size':2}}}", "{'mark':{'label':{}}}"),
        ("{'mark':{'point':{'x':1,'z':2}}}", "{'mark':{'point':{'x':1}}}"),
        (
            "{'marks':[{'arrow':{}},{},{'point':{'z':1}},{'arrow':{'size':2}}]}",
            "{'marks':[{},{},{'point':{}},{}]}",
        ),
        (
            "{'point':{'z':2},'points':[{'x':1},{'x':2,'z':3},{'z':4}]}",
            "{'point':{},'points':[{'x':1},{'x':2},{}]}",
        ),
        (
            "{'line':{'start':{'z':1},'corners':[{'z':2},{'x':3,'z':4}],'name':'n'}}",
            "{'line':{'start':{},'corners':[{},{'x':3}]}}",
        ),
        ("{'child':{'mark':{'arrow':{}},'child':{'point':{'z':1}}}}", "{'child':{'child':{'point':{}}}}"),
    ] {
        let (input, known, arena) = (newer(json), newer(known), Arena::new());
        let message = M::from_protobuf(&input).unwrap();
        assert_eq!(message.to_protobuf().unwrap(), input, "{json}");
        assert_eq!(MView::parse(&input, &arena).unwrap().to_protobuf().unwrap(), input, "{json}");
        assert_eq!(message.to_flatbuffers().unwrap_err().kind(), ErrorKind::UnknownField, "{json}");

        let expected = M::from_protobuf(&known).unwrap();
        assert_eq!(message.to_json().unwrap(), expected.to_json().unwrap());
        assert_eq!(M::from_protobuf_with(&input, &IGNORING).unwrap(), expected, "{json}");
        for wire in [Protobuf, FlatBuffers] {
            assert_eq!(
                message.write(wire, &IGNORING).unwrap(),
                expected.write(wire, &Options::new()).unwrap()
            );
        }
    }
}

#[test]
fn unknown_data_follows_what_the_program_does_to_its_holder() {
    let edited = |json, edit: fn(&mut M)| {
        let mut message = M::from_protobuf(&newer(json)).unwrap();
        edit(&mut message);
        message.to_protobuf()
    };
    let (point, arrow) = ("{'point':{'x':1,'z':2}}", "{'mark':{'arrow':{}}}");
    assert_eq!(edited(point, |m| m.point = Some(Point { x: 5 })).unwrap(), newer("{'point':{'x':5,'z':2}}"));
    assert_eq!(edited(point, |m| m.point = None).unwrap(), b"");
    assert_eq!(
        edited(arrow, |m| m.mark = Mark::Label(Label::default())).unwrap(),
        newer("{'mark':{'label':{}}}")
    );
    assert_eq!(edited(arrow, |m| m.unknown_fields.clear()).unwrap(), b"");

    let (points, marks) = ("{'points':[{'x':1,'z':7},{'x':2}]}", "{'marks':[{'label':{}},{'arrow':{}}]}");
    let longer = edited(points, |m| m.points.as_mut().unwrap().push(Point { x: 3 }));
    assert_eq!(longer.unwrap(), newer("{'points':[{'x':1,'z':7},{'x':2},{'x':3}]}"));
    is_refused(edited(points, |m| m.points.as_mut().unwrap().reverse()), "points");
    is_refused(edited(marks, |m| m.marks.as_mut().unwrap().reverse()), "marks");
    is_refused(edited(marks, |m| m.marks.as_mut().unwrap().truncate(1)), "marks");
}

#[test]
fn the_parts_of_a_struct_are_merged_with_their_unknown_fields() {
    let input = [newer("{'point':{'z':2}}"), newer("{'point':{'x':1}}")].concat();
    assert_eq!(M::from_protobuf(&input).unwrap().to_protobuf().unwrap(), newer("{'point':{'x':1,'z':2}}"));
}

#[test]
fn a_newer_flatbuffer_is_read_and_not_written_short() {
    let newer = fbs(
        "struct Point { x:int; } table Label { text:string; size:int; } union Mark { Label, Point, Arrow:Label }
        table M { mark:Mark; marks:[Mark]; <gaps 4 7> child:M; late:int; }",
    );
    for (json, path) in [
        ("{late:1}", ""),
        ("{mark_type:Arrow,mark:{}}", ""),
        ("{marks_type:[Label,Arrow],marks:[{},{}]}", ""),
        ("{child:{mark_type:Label,mark:{size:1}}}", "child.mark"),
    ] {
        let buffer = hex(&newer.build(json));
        let mut message = M::from_flatbuffers(&buffer).unwrap();
        assert_eq!(MTable::verify(&buffer).unwrap().to_message().unwrap(), message);
        is_refused(message.to_flatbuffers(), path);
        assert_eq!(message.to_protobuf().unwrap_err().kind(), ErrorKind::UnknownField);

        let known = M::from_flatbuffers_with(&buffer, &IGNORING).unwrap();
        assert_eq!(message.to_json().unwrap(), known.to_json().unwrap());
        assert_eq!(message.write(FlatBuffers, &IGNORING).unwrap(), known.to_flatbuffers().unwrap());
        message.read_flatbuffers(&known.to_flatbuffers().unwrap()).unwrap();
        assert_eq!(message, known);
    }
}

#[test]
fn a_slot_between_those_of_the_fields_is_unknown_too() {
    let sender = proto3("message M { M m = 1; int32 late = 900; int32 far = 5000; }");
    let stored = |json: &str| sender.convert(Proto, json.as_bytes(), FlatBuffers).unwrap();
    is_refused(proto::M::from_flatbuffers(&stored(r#"{"late":1}"#)).unwrap().to_flatbuffers(), "");
    is_refused(Large::from_flatbuffers(&stored(r#"{"m":{"far":1}}"#)).unwrap().to_protobuf(), "child");

    // Where the type has numbers above 1023, others among them are Protobuf, and are kept.
    let message = proto::M::from_flatbuffers(&stored(r#"{"far":1}"#)).unwrap();
    assert_eq!(message.to_protobuf().unwrap(), [tag(5000, 0), vec![1]].concat());
}

#[test]
fn a_newer_member_satisfies_a_required_union() {
    let input = newer("{'mark':{'arrow':{}}}");
    assert_eq!(Strict::from_protobuf(&input).unwrap().to_protobuf().unwrap(), input);
    let buffer = fbs("table A {} union U { A = 3 } table M { u:U; }").build("{u_type:A,u:{}}");
    assert_eq!(Strict::from_flatbuffers(&hex(&buffer)).unwrap().mark, Mark::None);
}

#[test]
fn an_unknown_field_of_a_map_entry_is_not_dropped_silently() {
    let input = hex("1a04 0807 7801 1a02 0808");
    let message = Large::from_protobuf(&input).unwrap();
    assert_eq!(Vec::from_iter(message.by_key.keys()), [&7, &8]);
    is_refused(message.to_protobuf(), "");
    assert_eq!(message.write(Protobuf, &IGNORING).unwrap(), hex("1a04 0807 1200 1a04 0808 1200"));
}
