//! An export, compiled by triwire, reads and writes what the first schema does.

use std::path::Path;

use tempfile::TempDir;

use crate::invented;
use crate::pair::{Pair, hard_schemas, is_proto};
use crate::random::{Random, rounds};
use crate::support::*;

/// Returns how many names had to change.
fn check(path: &Path, messages: usize) -> usize {
    let mut pair = Pair::new(path);
    let (binary, json) = if is_proto(path) { (FlatBuffers, Flatc) } else { (Protobuf, Proto) };
    for _ in rounds(messages) {
        let (_, [bytes, text]) = pair.message([binary, json]);
        pair.exported.same(binary, &binary.show(&bytes), json, &json.show(&text));
    }
    pair.text.matches(" in the .").count()
}

#[test]
fn an_exported_fbs_has_the_same_flatbuffers_and_flatc_json() {
    for path in hard_schemas("proto") {
        check(&path, 30);
    }
}

#[test]
fn an_exported_proto_has_the_same_protobuf_and_protojson() {
    for path in hard_schemas("fbs") {
        check(&path, 30);
    }
}

#[test]
fn names_that_clash_at_random_change_no_meaning() {
    let (folder, mut random) = (TempDir::new().unwrap(), Random(1));
    for invent in [invented::proto, invented::fbs] {
        let changed: usize = rounds(8).map(|_| check(&invent(&mut random, folder.path()), 3)).sum();
        assert!(changed > 40, "only {changed} names clashed");
    }
}

#[test]
fn a_name_that_flatc_derives_from_another_gives_way() {
    let subject = proto2(
        "message M { optional int32 a_length = 1; optional bytes a = 2; optional int32 b = 3; extensions 4; }
        extend M { optional int32 b = 4; }",
    );
    subject.same(Protobuf, "0801 1200 1803 2004", Flatc, r#"{"a_length_":1,"a":[],"b":3,"b_":4}"#);
}
