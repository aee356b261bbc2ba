//! The four readers of FlatBuffers apply the same rules: a table's verifier, an owned type, and the engine's
//! reader and verifier.

use std::path::Path;

use triwire::ErrorKind::{self, InvalidValue, Malformed, MissingField};
use triwire::prelude::*;
use triwire::{Error, JsonStyle, Limits, Options, Table};
use triwire_dynamic::{Format, Message, Schema, in_place};
use triwire_tests::fbs_corners::app;
use triwire_tests::proto_corners::old;
use triwire_tests::{fbs_older, proto};

use crate::support::*;
use crate::twins::{Owned, expected};

const IGNORING: Options = Options::new().ignore_unknown(true);

/// The kind and the path of an error, or `None` for a valid buffer.
type Verdict<'a> = Option<(ErrorKind, &'a str)>;

fn engine(file: &str, name: &str) -> Subject {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("schemas").join(file);
    Subject::new(Schema::load(&path).unwrap().message(name).unwrap())
}

/// Checks that each reader gives `buffer` the `verdict`, at the same offset.
#[track_caller]
fn all_readers_say<'a, T: Table<'a>>(engine: &Subject, buffer: &'a [u8], verdict: Verdict<'_>) {
    let errors = [
        T::verify(buffer).err(),
        T::Message::from_flatbuffers(buffer).err(),
        Message::new(&engine.ty).decode(Format::FlatBuffers, buffer).err(),
        in_place::verify(&engine.ty, buffer, &Limits::new()).err(),
    ];
    let offset = errors[0].as_ref().and_then(Error::offset);
    for error in &errors {
        let found = error.as_ref().map(|error| (error.kind(), error.path(), error.offset()));
        assert_eq!(found, verdict.map(|(kind, path)| (kind, path.into(), offset)), "{errors:#?}");
    }
}

/// A buffer for `old.M`, from a writer that knows none of its rules.
pub fn lawless(fields: &str) -> Vec<u8> {
    let writer = proto2(
        "message Pair { optional int32 left = 1; optional string right = 2; }
        message Entry { optional uint32 key = 1; optional Pair value = 2; }
        message Inner {}
        message Wide { optional int32 needed = 65; optional string text = 66; optional int32 number = 67; }
        message M { optional int32 color = 1; optional int32 number = 2; optional bytes blob = 3;
            optional int32 shade = 5; optional Inner inner = 6; optional uint64 count = 9; repeated Entry pairs = 15;
            optional Wide wide = 17; optional Pair chosen_pair = 1030; optional bool far_flag = 3000; }",
    );
    let json = format!("{{'color':5,'count':1,{fields}}}").replace('\'', "\"");
    writer.convert(Proto, json.as_bytes(), FlatBuffers).unwrap()
}

#[test]
fn a_oneof_has_one_member_at_most() {
    let engine = engine("corners.proto", "old.M");
    for (fields, second) in [
        ("'number':1,'blob':''", None),
        ("'number':1,'inner':{}", Some("inner")),
        ("'blob':'','shade':0", Some("shade")),
        ("'wide':{'needed':1,'text':'','number':2}", Some("wide.number")),
        // One of the members is in the overflow slot.
        ("'chosen_pair':{'left':1,'right':''}", None),
        ("'blob':'','chosen_pair':{'left':1,'right':''}", Some("chosen_pair")),
        // A number that a closed enum lacks is an unknown field, and no member.
        ("'blob':'','shade':77", None),
        ("'shade':77,'chosen_pair':{'left':1,'right':''}", None),
    ] {
        let buffer = lawless(&format!("'far_flag':true,{fields}"));
        all_readers_say::<old::MTable>(&engine, &buffer, second.map(|path| (InvalidValue, path)));
    }
}

#[test]
fn required_fields_are_demanded_in_the_overflow_slot_and_in_maps() {
    let engine = engine("corners.proto", "old.M");
    for (fields, missing) in [
        ("'number':1", "far_flag"),
        ("'chosen_pair':{'left':1,'right':''}", "far_flag"),
        ("'far_flag':true,'pairs':[{'key':7}]", "pairs[0].value.left"),
        ("'far_flag':true,'pairs':[{'key':7,'value':{'left':1}}]", "pairs[0].value.right"),
    ] {
        all_readers_say::<old::MTable>(&engine, &lawless(fields), Some((MissingField, missing)));
    }
}

/// A buffer for the types of `older.fbs`, in which the tags and the values of unions are separate fields.
fn loose_unions(json: &str) -> Vec<u8> {
    hex(&fbs("table L {} table M { tag:ubyte = null; value:L; tags:[ubyte]; values:[L]; }").build(json))
}

#[test]
fn the_tags_and_the_values_of_unions_must_fit() {
    let (optional, required) = (engine("older.fbs", "M"), engine("older.fbs", "Strict"));
    for json in ["{tag:1}", "{tag:9}", "{value:{}}", "{tag:0,value:{}}", "{tags:[1,0,9],values:[{},{},{}]}"] {
        all_readers_say::<fbs_older::MTable>(&optional, &loose_unions(json), None);
    }
    for json in ["{tags:[1]}", "{values:[{}]}", "{tags:[1,1],values:[{}]}"] {
        all_readers_say::<fbs_older::MTable>(&optional, &loose_unions(json), Some((Malformed, "marks")));
    }
    for json in ["{}", "{tag:1}", "{tag:9}", "{value:{}}", "{tag:0,value:{}}"] {
        all_readers_say::<fbs_older::StrictTable>(
            &required,
            &loose_unions(json),
            Some((MissingField, "mark")),
        );
    }
    all_readers_say::<fbs_older::StrictTable>(&required, &loose_unions("{tag:9,value:{}}"), None);
}

#[test]
fn an_unknown_tag_is_unknown_data_even_without_a_value() {
    let (engine, buffer) = (engine("older.fbs", "M"), loose_unions("{tag:9}"));
    let found = fbs_older::M::from_flatbuffers(&buffer).unwrap().to_flatbuffers();
    for written in [found, expected(&engine, FlatBuffers, &buffer, FlatBuffers)] {
        assert_eq!(written.unwrap_err().kind(), ErrorKind::UnknownField);
    }
}

#[test]
fn a_member_that_is_dropped_does_not_satisfy_a_required_union() {
    let (engine, buffer) =
        (engine("older.fbs", "Strict").ignoring_unknown(), loose_unions("{tag:9,value:{}}"));
    let found = fbs_older::Strict::from_flatbuffers_with(&buffer, &IGNORING).unwrap_err();
    assert_eq!((found.kind(), &*found.path()), (MissingField, "mark"));
    assert_eq!(found.to_string(), expected(&engine, FlatBuffers, &buffer, Protobuf).unwrap_err().to_string());
}

#[test]
fn ignore_unknown_drops_unknown_data_from_nested_buffers() {
    let keeping = engine("corners.fbs", "app.Doll");
    let engine = keeping.ignoring_unknown();
    let newer = fbs(r#"table M { inner:[ubyte] (nested_flatbuffer: "M"); dolls:[M]; late:int; }"#);
    for (json, known) in [
        ("{inner:{late:1}}", "{inner:{}}"),
        ("{inner:{inner:{dolls:[{},{late:1}]}}}", "{inner:{inner:{dolls:[{},{}]}}}"),
        ("{dolls:[{inner:{dolls:[]}},{inner:{late:1}}]}", "{dolls:[{inner:{dolls:[]}},{inner:{}}]}"),
    ] {
        let known = app::Doll::from_json(known).unwrap();
        // The `plain` style shows a nested buffer as base64.
        let plain = newer.convert(FlatBuffers, &hex(&newer.build(json)), Plain).unwrap();
        assert_eq!(app::Doll::from_json_with(plain, &IGNORING.json_style(JsonStyle::Plain)).unwrap(), known);
        for wire in [Protobuf, FlatBuffers] {
            let (input, clean) = (
                newer.convert(Flatc, json.as_bytes(), wire).unwrap(),
                known.write(wire, &Options::new()).unwrap(),
            );
            assert_eq!(expected(&engine, wire, &input, wire).unwrap(), clean, "{json}");

            let mut doll = app::Doll::default();
            doll.renew(wire, &input, &IGNORING).unwrap();
            assert_eq!(doll, known, "{json}");
            doll.renew(wire, &input, &Options::new()).unwrap();
            let kept = doll.write(wire, &Options::new()).unwrap();
            assert_ne!(kept, clean, "{json}");
            assert_eq!(kept, expected(&keeping, wire, &input, wire).unwrap(), "{json}");
            assert_eq!(doll.write(wire, &IGNORING).unwrap(), clean, "{json}");
        }
    }
}

#[test]
fn ignore_unknown_lets_a_nested_buffer_share_its_tables_as_any_buffer_may() {
    // A root offset and a vtable, and then three dolls, each of which holds the next 300 times.
    let mut words = vec![12, 0x0008_0008, 0x0004_0000];
    for users in [300, 300, 0] {
        words.extend([4 * words.len() as u32 - 4, 4, users]);
        words.extend((0..users).map(|user| 4 * (users - user)));
    }
    let inner: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
    assert_eq!(app::Doll::from_flatbuffers(&inner).unwrap().dolls.unwrap().len(), 300);
    let doll = app::Doll { inner: Some(inner.into()), ..Default::default() };
    assert_eq!(doll.write(Protobuf, &IGNORING).unwrap(), doll.to_protobuf().unwrap());
}

#[test]
fn ignore_unknown_leaves_other_nested_bytes_as_they_are() {
    let padded = [app::Doll::default().to_flatbuffers().unwrap(), vec![7; 4]].concat();
    for bytes in [padded, vec![1, 2, 3], vec![]] {
        let doll = app::Doll { inner: Some(bytes.into()), ..Default::default() };
        let protobuf = doll.write(Protobuf, &IGNORING).unwrap();
        assert_eq!(app::Doll::from_protobuf_with(&protobuf, &IGNORING).unwrap(), doll);
    }
}

#[test]
fn an_error_in_a_sorted_vector_names_the_place_before_sorting() {
    let subject = fbs("table K { id:int (key); flex:[ubyte] (flexbuffer); } table M { keyed:[K]; }");
    subject.fails(Protobuf, "0a05 0802 120101 0a02 0801", FlatBuffers, (Malformed, "keyed[0].flex", ""));
}

#[test]
fn fields_in_the_overflow_slot_have_accessors() {
    let json = r#"{"chosenFar": 1.5, "farChild": {"anInt32": 3}, "farMap": {"a": 1}, "farInts": [4, 5]}"#;
    let message = proto::M::from_json(json).unwrap();
    let mut buffer = message.to_flatbuffers().unwrap();
    let table = proto::MTable::verify(&buffer).unwrap();
    assert_eq!((table.chosen_far().unwrap(), table.far_ints().unwrap()), (Some(1.5), vec![4, 5]));
    assert_eq!((table.far_child().unwrap(), table.far_map().unwrap()), (message.far_child, message.far_map));

    // The verifier does not look into the values, so an accessor reports what is wrong with them.
    let at = buffer.windows(3).position(|bytes| bytes == b"\x0a\x01a").unwrap() + 2;
    buffer[at] = 0xff;
    let error = proto::MTable::verify(&buffer).unwrap().far_map().unwrap_err();
    assert_eq!((error.kind(), error.offset()), (InvalidValue, Some(at as u64)));

    let empty = proto::M::default().to_flatbuffers().unwrap();
    let table = proto::MTable::verify(&empty).unwrap();
    assert_eq!((table.chosen_far().unwrap(), table.far_ints().unwrap()), (None, vec![]));
}

#[test]
fn an_integer_may_be_given_as_the_value_of_an_enum() {
    let read = |json: &str| triwire_tests::fbs::M::from_json(json).map(|message| message.an_int);
    assert_eq!(read(r#"{"an_int": "Level.High"}"#).unwrap(), 300);
    assert!(read(r#"{"an_int": "Level.Huge"}"#).is_err());
}
