//! Every byte of a message is attributed once: by its schema or without, whole or damaged.

#[allow(dead_code, unused_imports, reason = "the commands use the rest")]
#[path = "../../src/inspect/anatomy/mod.rs"]
mod anatomy;
#[allow(dead_code, reason = "the engine's tests use the rest")]
#[path = "../../../triwire-dynamic/tests/engine/random.rs"]
mod random;
#[allow(dead_code, reason = "the engine's tests use the rest")]
#[path = "../../../triwire-dynamic/tests/engine/support.rs"]
mod support;

use triwire::FlexValue;
use triwire_dynamic::{ErrorKind, Format, Framing, Options};

use crate::anatomy::{
    Fit, Map, Part, Specimen, Tally, WireFormat, evident_framing, recognise, recognise_among,
};
use crate::random::{Generator, Random, rounds};
use crate::support::*;

const TEAM: &str = "message M { repeated User users = 1; map<string, User> by_name = 2; M next = 3; }
                    message User { string name = 1; }";

fn tally(subject: &Subject, wire: Wire, messages: &[&[u8]]) -> Vec<(String, u64)> {
    let mut tally = Tally::new();
    for bytes in messages {
        tally.add(&subject.ty, wire.format(), subject.options_for(wire), bytes).unwrap();
    }
    let shares = tally.shares().into_iter();
    shares
        .map(|share| (if share.is_overhead { format!("({})", share.name) } else { share.name }, share.bytes))
        .collect()
}

#[track_caller]
fn assert_shares(found: Vec<(String, u64)>, expected: &[(&str, u64)]) {
    assert_eq!(found.iter().map(|(name, bytes)| (&**name, *bytes)).collect::<Vec<_>>(), expected);
}

fn unknown(bytes: &[u8]) -> Specimen<'_> {
    Specimen::new(bytes, None, Options::new())
}

/// The whole map, once it is seen to cover each byte once, and its summary to be a part of it.
#[track_caller]
fn checked_map(specimen: Specimen<'_>, encoding: WireFormat) -> Map {
    let (map, bytes) = (Map::new(specimen, encoding, usize::MAX, None), specimen.bytes);
    let end = map.rows.iter().try_fold(0, |end, row| (row.range.start == end).then_some(row.range.end));
    assert_eq!(end, Some(bytes.len()), "{encoding:?} {}", bytes.escape_ascii());
    assert_eq!(map.shares.iter().map(|share| share.bytes).sum::<u64>(), bytes.len() as u64);
    let summary = Map::new(specimen, encoding, 5, None);
    assert!(
        summary.rows.len() <= 20 && summary.rows.is_sorted_by(|one, next| one.range.end <= next.range.start)
    );
    assert_eq!(summary.shares, map.shares);
    map
}

fn values(map: &Map) -> Vec<String> {
    let values = map.rows.iter().filter(|row| matches!(row.part, Part::Value | Part::Text | Part::Bytes));
    values.map(|row| format!("{} = {}", row.path, row.value)).collect()
}

#[test]
fn a_field_has_its_own_bytes_and_not_those_of_its_sub_fields() {
    let (team, json) = (proto3(TEAM), br#"{"users":[{"name":"Ada"},{"name":"Grace"}]}"#);
    let protobuf = team.convert(Plain, json, Protobuf).unwrap();
    assert_shares(tally(&team, Protobuf, &[&protobuf, &protobuf]), &[("users[].name", 24), ("users[]", 8)]);
    assert_shares(tally(&team, Plain, &[json]), &[("users[].name", 26), ("users[]", 15), ("(root)", 2)]);
    let flat = tally(&team, FlatBuffers, &[&team.convert(Plain, json, FlatBuffers).unwrap()]);
    assert_shares(flat[..2].into(), &[("users[].name", 26), ("users[]", 24)]);
    assert!(
        ["(vtables)", "(padding)", "(headers)"].iter().all(|name| flat.iter().any(|share| share.0 == *name))
    );
}

#[test]
fn paths_are_the_same_in_every_format_and_hold_no_key_or_recursion() {
    let team = proto3(TEAM);
    let json = br#"{"by_name":{"a":{"name":"A"},"b":{}},"next":{"next":{"next":{"users":[{}]}}}}"#;
    let protobuf = team.convert(Plain, json, Protobuf).unwrap();
    for wire in Wire::ALL {
        let shares = tally(&team, wire, &[&team.convert(Protobuf, &protobuf, wire).unwrap()]);
        let mut paths: Vec<_> =
            shares.into_iter().map(|share| share.0).filter(|name| !name.starts_with('(')).collect();
        paths.sort();
        assert_eq!(paths, ["by_name[]", "by_name[].name", "next", "next.users[]"], "{wire:?}");
    }
}

#[test]
fn json_of_another_shape_than_the_schema_belongs_to_the_field_that_holds_it() {
    let subject = proto3(
        r#"import "google/protobuf/struct.proto";
           message M { google.protobuf.Value any = 1; repeated Line lines = 2; Point point = 3; }
           message Line { repeated Point points = 1; }
           message Point { int32 x = 1; int32 y = 2; }"#,
    );
    let shares = |json: &str| tally(&subject, Plain, &[json.as_bytes()]);
    assert_shares(shares(r#"{"any":{"fields":[1,{"x":2}]}}"#), &[("any", 28), ("(root)", 2)]);
    assert_shares(shares(r#"{"point":{"z":[1]}} "#), &[("point", 17), ("(root)", 2), ("(whitespace)", 1)]);
    assert_shares(shares(r#"{"point":7}"#), &[("point", 9), ("(root)", 2)]);
    assert_shares(
        shares(r#"{"lines":[[{"x":1}]]}"#),
        &[("lines[]", 10), ("lines[].points[].x", 5), ("lines[].points[]", 4), ("(root)", 2)],
    );
}

#[test]
fn the_number_of_paths_is_bounded() {
    let members: Vec<_> = (0..10_000).map(|number| format!(r#""k{number}":1"#)).collect();
    let json = format!("{{{}}}", members.join(","));
    assert!(checked_map(unknown(json.as_bytes()), WireFormat::Json).shares.len() < 4200);
}

#[test]
fn random_messages_are_read_to_the_last_byte_and_recognised() {
    for mut generator in Generator::both(1) {
        for _ in rounds(40) {
            let (protobuf, subject) = (generator.root(), &generator.subject);
            for wire in Wire::ALL {
                let bytes = &subject.convert(Protobuf, &protobuf, wire).unwrap();
                let specimen = Specimen::new(bytes, Some(&subject.ty), subject.options_for(wire));
                let encoding = WireFormat::of(wire.format()).unwrap();
                let map = checked_map(specimen, encoding);
                assert!(map.damage.is_none(), "{:?}", map.damage);
                assert!(
                    map.rows.iter().all(|row| row.part != Part::Unread && !row.is_guess),
                    "{:#?}",
                    map.rows
                );
                if bytes.len() > 16 {
                    assert_eq!(
                        recognise(unknown(bytes), None),
                        Some((encoding, Fit::Whole)),
                        "{}",
                        wire.show(bytes)
                    );
                }
            }
        }
    }
}

#[test]
fn damaged_input_is_covered_in_every_encoding() {
    let (mut random, mut damaged) = (Random(2), 0);
    let formats = [Format::ProtobufStream, Format::FlatBuffersStream, Format::JsonLines];
    for mut generator in Generator::both(2) {
        for _ in rounds(12) {
            let (protobuf, subject) = (generator.root(), &generator.subject);
            let mut inputs: Vec<_> =
                Wire::ALL.map(|wire| subject.convert(Protobuf, &protobuf, wire).unwrap()).into();
            for format in formats {
                let mut converter =
                    triwire_dynamic::Converter::new(&subject.ty, Format::Protobuf, format, subject.options);
                let mut stream = Vec::new();
                (0..2).for_each(|_| converter.convert(&protobuf, &mut stream).unwrap());
                inputs.push(stream);
            }
            inputs.push(flexbuffer());
            for whole in inputs.iter().cycle().take(4 * inputs.len()) {
                let bytes = &random.damage(whole);
                for specimen in [unknown(bytes), Specimen { ty: Some(&subject.ty), ..unknown(bytes) }] {
                    recognise(specimen, None);
                    damaged += WireFormat::guessed()
                        .filter(|&each| checked_map(specimen, each).damage.is_some())
                        .count();
                }
            }
        }
    }
    assert!(damaged > 1000);
}

#[test]
fn random_records_are_recognised_in_each_framing_and_covered_when_damaged() {
    let mut random = Random(5);
    for mut generator in Generator::both(5) {
        for _ in rounds(6) {
            let messages = [(); 3].map(|()| generator.root());
            let subject = &generator.subject;
            let framings = Framing::ALL.iter().filter(|framing| framing.prefix().is_some());
            for encoding in framings.flat_map(|&framing| WireFormat::binary(Some(framing))) {
                let (format, mut bytes) = (encoding.format().unwrap(), Vec::new());
                if format.header().is_some() {
                    continue;
                }
                let mut converter =
                    triwire_dynamic::Converter::new(&subject.ty, Format::Protobuf, format, subject.options);
                messages.iter().for_each(|message| converter.convert(message, &mut bytes).unwrap());
                assert!(checked_map(unknown(&bytes), encoding).damage.is_none());
                let found = match evident_framing(unknown(&bytes)) {
                    Some(framing) => {
                        recognise_among(unknown(&bytes), None, WireFormat::binary(Some(framing)))
                    }
                    None => recognise(unknown(&bytes), None),
                };
                if messages.iter().all(|message| message.len() > 16) {
                    assert_eq!(found, Some((encoding, Fit::Whole)), "{}", bytes.escape_ascii());
                }
                checked_map(unknown(&random.damage(&bytes)), encoding);
            }
        }
    }
}

#[test]
fn noise_and_prose_are_no_format() {
    let mut random = Random(3);
    let noise = (0..500).map(|_| (0..200).map(|_| random.below(256) as u8).collect::<Vec<_>>());
    assert!(noise.filter(|bytes| recognise(unknown(bytes), None).is_some()).count() <= 5);
    for bytes in [&b"hi"[..], b"Here is some prose.\n", &[0; 100], b""] {
        assert_eq!(recognise(unknown(bytes), None), None, "{}", bytes.escape_ascii());
    }
}

#[test]
fn protobuf_is_guessed_at_without_a_schema() {
    let inner = [delimited(1, "你好".as_bytes()), tag(2, 5), 1.5f32.to_le_bytes().into()].concat();
    let bytes = [
        tag(1, 0),
        varint(-2i64 as u64),
        delimited(2, &inner),
        delimited(2, b"hi"),
        delimited(3, &[1, 2, 3]),
    ];
    let map = checked_map(unknown(&bytes.concat()), WireFormat::Protobuf);
    assert_eq!(
        values(&map),
        ["1 = -2", "2[0].1 = 你好", "2[0].2 = 1.5", "2[1] = hi", "3 = 3 bytes, or packed 1, 2, 3"]
    );
    assert_eq!(map.rows.iter().filter(|row| !row.is_guess).count(), 1);
}

#[test]
fn a_flatbuffer_is_guessed_at_without_a_schema() {
    let subject =
        fbs("table N { name: string; } table M { id: int; names: [N]; depths: [float]; } root_type M;");
    let json = r#"{"id":8,"names":[{"name":"Ἀθῆναι"}],"depths":[1.5,-2.25]}"#;
    let bytes = subject.convert(Flatc, json.as_bytes(), FlatBuffers).unwrap();
    let mut found = values(&checked_map(unknown(&bytes), WireFormat::FlatBuffers));
    found.sort();
    assert_eq!(found, ["0 = 8", "1[0].0 = Ἀθῆναι", "2[0] = 1.5", "2[1] = -2.25"]);
}

fn flexbuffer() -> Vec<u8> {
    let list = FlexValue::Vector(vec![FlexValue::Int(-4), FlexValue::String("north".into())]);
    FlexValue::Map([("depths".into(), list), ("on".into(), FlexValue::Bool(true))].into()).to_bytes().unwrap()
}

#[test]
fn a_flexbuffer_describes_itself() {
    let bytes = flexbuffer();
    assert_eq!(recognise(unknown(&bytes), None), Some((WireFormat::FlexBuffers, Fit::Whole)));
    let map = checked_map(unknown(&bytes), WireFormat::FlexBuffers);
    assert_eq!(values(&map), ["depths[1] = north", "depths[0] = -4", "on = true"]);
}

#[test]
fn what_precedes_a_cut_is_shown_at_every_level() {
    let team = proto3(TEAM);
    let whole =
        team.convert(Plain, br#"{"next":{"users":[{"name":"Ada"},{"name":"Grace"}]}}"#, Protobuf).unwrap();
    let bytes = &whole[..whole.len() - 2];
    let map = checked_map(Specimen { ty: Some(&team.ty), ..unknown(bytes) }, WireFormat::Protobuf);
    assert_eq!(values(&map), ["next.users[0].name = Ada", "next.users[1].name = Gra"]);
    let damage = map.damage.unwrap();
    assert_eq!((&*damage.path(), damage.offset()), ("next.users[1].name", Some(12)));

    let map = checked_map(unknown(b"[\"a\", \"\xff\"]"), WireFormat::Json);
    assert_eq!((values(&map), map.damage.unwrap().offset()), (vec!["[0] = a".into()], Some(7)));
}

#[test]
fn a_shared_table_is_walked_once() {
    // Each table points at the next one twice, so there are 2^50 paths to the last.
    let mut bytes = hex("10000000 0800 0c00 0400 0800 0400 0400");
    for level in 0..50u32 {
        bytes.extend([12 + 12 * level, 8, 4].map(u32::to_le_bytes).concat());
    }
    bytes.extend((4 + 12 * 50u32).to_le_bytes());
    let subject = fbs("table M { left: M; right: M; } root_type M;");
    for ty in [None, Some(&subject.ty)] {
        let map = checked_map(Specimen { ty, ..unknown(&bytes) }, WireFormat::FlatBuffers);
        assert!(map.damage.is_none(), "{:?}", map.damage);
        assert_eq!(map.rows.iter().filter(|row| row.part == Part::Start).count(), 51);
    }
}

#[test]
fn nesting_ends_at_the_limit() {
    let nested = (0..2000).fold(Vec::new(), |inner, _| delimited(1, &inner));
    let map = checked_map(unknown(&nested), WireFormat::Protobuf);
    assert_eq!((map.rows.len(), map.damage.is_none()), (101, true));
    for (byte, encoding) in [(b'[', WireFormat::Json), (0x0b, WireFormat::Protobuf)] {
        let map = checked_map(unknown(&[byte; 5000]), encoding);
        assert_eq!(map.damage.unwrap().kind(), ErrorKind::DepthLimit);
    }
}

#[test]
fn a_bare_value_does_not_unwrap_a_recursive_type_for_ever() {
    let subject = fbs(r#"table M { inner: [ubyte] (nested_flatbuffer: "M"); } root_type M;"#);
    assert_shares(tally(&subject, Plain, &[br#""AAAA""#]), &[("inner", 6)]);
}

#[test]
fn slots_that_overlap_meet_the_limit_on_expansion() {
    // A vector of tables that share a vtable, all of whose slots name the same four bytes.
    let (tables, slots) = (500u32, 2000u16);
    let mut bytes =
        [hex("0c000000 0600 0800 0400 0000 08000000 04000000"), tables.to_le_bytes().into()].concat();
    bytes.extend((0..tables).flat_map(|index| (4 * (tables + index)).to_le_bytes()));
    bytes.extend(
        (0..tables).flat_map(|index| [(8 * (tables - index)).wrapping_neg(), 7]).flat_map(u32::to_le_bytes),
    );
    bytes.extend([4 + 2 * slots, 8].into_iter().chain((0..slots).map(|_| 4)).flat_map(u16::to_le_bytes));
    let map = checked_map(unknown(&bytes), WireFormat::FlatBuffers);
    assert_eq!(map.damage.unwrap().kind(), ErrorKind::ExpansionLimit);
}
