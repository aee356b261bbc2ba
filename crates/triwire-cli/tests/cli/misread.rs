//! Input that is valid as what the call says, and is more likely something else.

use crate::{FBS, Folder, gzip};

fn flat(folder: &Folder, schema: &str, to: &str, json: &str) -> Vec<u8> {
    folder.run(&format!("convert -s {schema} --from json --to {to}"), json).ok()
}

/// `{id: 7}` as a builder that works backward lays it out, with `first` as what it made first.
fn built_backward(first: &[u8]) -> Vec<u8> {
    [b"\x0c\0\0\0\0\0\x06\0\x08\0\x04\0\x06\0\0\0\x07\0\0\0", first].concat()
}

const READ: &str = "convert -s item.fbs --from flatbuffers";

#[test]
fn bytes_after_a_flatbuffer_are_named() {
    let folder = Folder::new();
    let ours = flat(&folder, "item.fbs", "flatbuffers", "{id: 7}");
    let prefixed = flat(&folder, "item.fbs", "flatbuffers-stream", "{id: 8}");
    let tails: [(&[u8], &str); 8] = [
        (&ours, "another FlatBuffer"),
        (&built_backward(b""), "another FlatBuffer"),
        (&prefixed, "a size-prefixed FlatBuffer"),
        (b"PK\x03\x04\x14\0\0\0labels.txt", "a zip archive"),
        (&gzip(b"more"), "gzip data"),
        (b"signed by the build", "text"),
        (b"\n", "1 byte of text"),
        (b"\xde\xad\xbe\xef", "other data"),
    ];
    for first in [ours.clone(), built_backward(b""), built_backward(b"\x0a\0\0\0never used\0\0")] {
        assert_eq!(folder.run(READ, [&first[..], &[0; 13]].concat()).text(), "{\"id\":7}\n");
        for (tail, looks) in tails {
            for padding in [0, 8] {
                let (input, at) = ([&first, &vec![0; padding], tail].concat(), first.len() + padding);
                let words = [looks, &format!("(byte {at})"), "--ignore-trailing"];
                folder.run(&format!("{READ} --ignore-unknown"), &input).fails(1, &words);
                assert_eq!(folder.run(&format!("{READ} --ignore-trailing"), &input).text(), "{\"id\":7}\n");
            }
        }
    }
    folder.write("two.fb", ours.repeat(2));
    folder.run("compare two.fb -s item.fbs", "").fails(1, &["another FlatBuffer"]);
    folder.run("check item.fbs --data two.fb", "").fails(1, &["another FlatBuffer"]);
    folder.run("check item.fbs --data two.fb --ignore-trailing", "").ok();
    folder.run("flatc -t --raw-binary item.fbs -- two.fb", "").fails(1, &["another FlatBuffer"]);
}

#[test]
fn what_a_builder_left_at_the_end_is_no_tail() {
    let folder = Folder::new();
    let parts: [&[u8]; 8] = [
        // The last element of a vector of tables looks like the offset of a root.
        b"\x01\0\0\0\x08\0\0\0\x04\0\x04\0\x04\0\0\0",
        b"\x02\0\0\0\x08\0\0\0\x05\0\0\0\x04\0\x04\0\0\0\0\0",
        b"\x05\0\0\0never\0\0\0",
        b"\x02\0\0\0\x01\0\0\0\xff\xff\xff\xff",
        b"\x03\0\0\0\xfe\x02\x03\0",
        b"\x01\0\0\0\0\0\0\0\0\0\xf8\x3f",
        &built_backward(b"")[4..],
        b"\x01\0\0\0\x04\0\0\0\x01\0\0\0a\0\0\0",
    ];
    for part in parts {
        let input = [built_backward(part), built_backward(b"")].concat();
        folder.run(READ, input).fails(1, &["20 bytes of another FlatBuffer"]);
    }
    for (first, second) in parts.iter().flat_map(|first| parts.map(|second| (first, second))) {
        assert_eq!(folder.run(READ, built_backward(&[first, second].concat())).text(), "{\"id\":7}\n");
    }
}

#[test]
fn the_data_of_unknown_slots_is_no_tail() {
    let folder = Folder::new();
    folder.write("old.fbs", "table Item { id: uint; } root_type Item;");
    // Its note is a nested FlatBuffer, to the eye.
    let head = b"\x0c\0\0\0\x08\0\x0c\0\x04\0\x08\0\x08\0\0\0\x07\0\0\0\x04\0\0\0\x14\0\0\0";
    let newer = [head, &built_backward(b"")[..]].concat();
    let line = "convert -s old.fbs --from flatbuffers --ignore-unknown";
    assert_eq!(folder.run(line, &newer).text(), "{\"id\":7}\n");
    folder.run(line, newer.repeat(2)).fails(1, &["another FlatBuffer", "(byte 48)"]);
}

#[test]
fn a_size_prefix_may_not_cover_more_than_its_buffer() {
    let folder = Folder::new();
    let record = flat(&folder, "item.fbs", "flatbuffers-stream", "{id: 7}");
    let mut stream = record.repeat(3);
    stream[record.len()] += record.len() as u8;
    let line = "convert -s item.fbs --from flatbuffers-stream";
    folder.run(line, &stream).fails(1, &["a size-prefixed FlatBuffer", "record 2"]);
}

#[test]
fn an_identifier_needs_a_schema_that_has_it() {
    let folder = Folder::new();
    folder.write("other.fbs", format!("{FBS} file_identifier \"ELSE\";"));
    for format in ["flatbuffers", "flatbuffers-stream"] {
        folder.write("other", flat(&folder, "other.fbs", format, "{id: 7}"));
        for schema in ["item.fbs", "item.proto"] {
            for line in [format!("convert other -s {schema}"), format!("check {schema} --data other")] {
                folder
                    .run(&format!("{line} --from {format}"), "")
                    .fails(1, &["\"ELSE\"", "--allow-identifier"]);
                folder.run(&format!("{line} --from {format} --allow-identifier"), "").ok();
            }
        }
    }
    // A vtable of 8,224 bytes for a table of as many reads as four spaces.
    let mut wide = [&8228u32.to_le_bytes()[..], b"    \x04\0"].concat();
    wide.resize(8228, 0);
    wide.extend(8224u32.to_le_bytes().into_iter().chain([7]));
    wide.resize(8228 + 8224, 0);
    assert_eq!(folder.run(READ, wide).text(), "{\"id\":7}\n");
}

const TICKET: &str = r#"syntax = "proto3"; message Ticket { string id = 1; uint32 seat = 3; }"#;

#[test]
fn a_stream_that_is_also_one_message_needs_its_format_named() {
    let folder = Folder::new();
    folder.write("t.proto", TICKET);
    for count in [2, 6, 40_000] {
        folder.write("ids.pb", b"\x0a\x0a\x08ticket-1".repeat(count));
        let words = [&format!("`id` {count} times"), "--from protobuf-stream", "--from protobuf\n"];
        folder.run("convert ids.pb -s t.proto", "").fails(1, &words);
        folder.run("check t.proto --data ids.pb", "").fails(1, &words);
        let lines =
            |from| folder.run(&format!("convert ids.pb -s t.proto --from {from}"), "").text().lines().count();
        assert_eq!((lines("protobuf"), lines("protobuf-stream")), (1, count));
    }
    // As one message, each record is a field that the schema lacks.
    folder.write("ids.pb", b"\x12\x0a\x10ticket-01\x2a\x05-seat".repeat(3));
    folder.run("convert ids.pb -s t.proto -o out.pb", "").fails(1, &["unknown field 2", "protobuf-stream"]);
}

#[test]
fn messages_that_are_joined_still_merge() {
    let folder = Folder::new();
    folder.write("t.proto", TICKET);
    for len in 1..40u8 {
        let message = [&[0x0a, len], &b"x".repeat(len.into())[..], b"\x18\x05"].concat();
        let merged =
            folder.write("t.pb", message.repeat(3)).run("convert t.pb -s t.proto --to protobuf", "").ok();
        assert_eq!(merged, message);
    }
}

fn framed(name: &str, notes: &[usize]) -> Vec<u8> {
    let frame = |&len: &usize| {
        let mut body = Vec::new();
        for _ in 0..len.div_ceil(100) {
            body.extend([&[0x12, len.min(100) as u8], &b"n".repeat(len.min(100))[..]].concat());
        }
        let size = body.len() as u32;
        match name {
            "gRPC" => [&[0], &size.to_be_bytes()[..], &body].concat(),
            "be32" => [&size.to_be_bytes()[..], &body].concat(),
            _ => [&size.to_le_bytes()[..], &body].concat(),
        }
    };
    notes.iter().flat_map(frame).collect()
}

#[test]
fn wider_lengths_are_named_and_give_no_record() {
    let folder = Folder::new();
    let sizes: [&[usize]; 7] =
        [&[4], &[4; 5], &[0, 4, 0], &[200, 3, 900], &[5; 30_000], &[300_000, 4], &[4, 300_000]];
    for name in ["gRPC", "be32", "le32"] {
        for input in sizes.map(|sizes| framed(name, sizes)) {
            for from in ["protobuf-stream", "protobuf-stream --skip-bad", "protobuf", "flatbuffers"] {
                let run = folder.run(&format!("convert -s item.proto --from {from}"), &input);
                assert!(run.0.stdout.is_empty());
                assert!(!run.fails(1, &[name]).contains("protobuf-stream"));
            }
        }
    }
    let line = "convert -s item.proto --from protobuf-stream";
    let (whole, trailers) = (framed("gRPC", &[4; 5]), b"\x80\0\0\0\x0fgrpc-status:0\r\n");
    for input in [gzip(&whole), whole[..whole.len() - 2].into(), [&whole[..], trailers].concat()] {
        folder.run(line, input).fails(1, &["gRPC", "--from-framing varint"]);
    }
    assert_eq!(folder.run(&format!("{line} --from-framing varint"), whole).text().lines().count(), 25);
}

#[test]
fn a_stream_may_be_mostly_empty_records() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(12));
    for (count, one_in) in [(5, 999), (40, 2), (40, 5), (1000, 3), (1000, 20), (300_000, 4), (300_000, 500)] {
        let record = |_| if random.u32(..one_in) == 0 { vec![2, 8, random.u8(1..100)] } else { vec![0] };
        let stream: Vec<_> = (0..count).flat_map(record).collect();
        assert!(
            folder.run("convert -s item.proto --from protobuf-stream --to protobuf-stream", &stream).ok()
                == stream
        );
    }
}

#[test]
fn several_json_values_are_not_one_message() {
    let folder = Folder::new();
    for text in ["{\"id\":1}\n{\"id\":2}", "{\"id\":1}{\"id\":2}", "[{\"id\":1},{\"id\":2}]"] {
        for schema in ["item.proto", "item.fbs"] {
            folder
                .write("two.json", text)
                .run(&format!("convert two.json -s {schema} -o out.pb"), "")
                .fails(1, &["jsonl"]);
        }
    }
}

#[test]
fn a_root_that_was_chosen_is_told() {
    let folder = Folder::new();
    folder.write(
        "two.proto",
        r#"syntax = "proto3"; package p; message Part {} message Whole { Part part = 1; }"#,
    );
    folder.write("two.fbs", "table Part {} table Whole { part: Part; }").write("a.json", "{}");
    folder.write("named.fbs", "table Part {} table Whole { part: Part; } root_type Whole;");
    let said = |line: &str| String::from_utf8(folder.run(line, "").0.stderr).unwrap();
    for line in [
        "convert a.json -s two.proto --to json",
        "inspect a.json -s two.proto",
        "compare a.json -s two.fbs",
        "check two.proto --data a.json",
        "flatc -b two.fbs a.json",
    ] {
        assert!(
            said(line).starts_with("note: the root type is `") && said(line).contains("Whole`, of 2"),
            "{line}"
        );
    }
    for schema in ["two.proto -t Whole", "named.fbs", "item.proto"] {
        assert_eq!(said(&format!("convert a.json --to json -s {schema}")), "");
    }
}
