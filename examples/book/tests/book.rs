//! The example runs, the guide shows its files as they are, and its streams are those of `triwire convert`.

use std::fmt::Debug;
use std::fs;
use std::io::Cursor;
use std::process::Command;

use book::{contacts::Person, library::Shelf};
use triwire::stream::{Reader, Writer};
use triwire::{FlatBuffers, Json, Protobuf};
use triwire_dynamic::{Converter, Format, Options, Schema};

#[test]
fn the_program_runs() {
    let output = Command::new(env!("CARGO_BIN_EXE_book")).output().unwrap();
    assert!(output.status.success() && output.stdout.ends_with(b"1843\n"), "{output:?}");
}

#[test]
fn the_guide_quotes_the_build_script_and_the_schemas() {
    let guide = fs::read_to_string("../../docs/rust.md").unwrap();
    for file in ["build.rs", "schema/book.proto", "schema/shelf.fbs"] {
        assert!(guide.contains(&fs::read_to_string(file).unwrap()), "{file}");
    }
}

fn streams_match<M: Protobuf + FlatBuffers + Json + PartialEq + Debug>(
    schema: &str,
    name: &str,
    lines: &str,
) {
    let ty = Schema::load(schema).unwrap().message(name).unwrap();
    let messages: Vec<_> = lines.lines().map(|line| M::from_json(line).unwrap()).collect();
    for format in [Format::ProtobufStream, Format::FlatBuffersStream, Format::JsonLines] {
        let (mut converted, converter) =
            (Vec::new(), Converter::new(&ty, Format::JsonLines, format, Options::new()));
        converter.pipe(Cursor::new(lines.to_owned()), &mut converted).unwrap();
        let (reader, mut writer) = match format {
            Format::ProtobufStream => (Reader::protobuf(&converted[..]), Writer::protobuf(Vec::new())),
            Format::FlatBuffersStream => {
                (Reader::flatbuffers(&converted[..]), Writer::flatbuffers(Vec::new()))
            }
            _ => (Reader::json_lines(&converted[..]), Writer::json_lines(Vec::new())),
        };
        assert_eq!(reader.collect::<Result<Vec<M>, _>>().unwrap(), messages, "{format:?}");
        messages.iter().for_each(|message| writer.write(message).unwrap());
        assert_eq!(writer.finish().unwrap(), converted, "{format:?}");
    }
}

#[test]
fn streams_of_a_proto_have_the_converters_bytes() {
    let lines = r#"{"name":"Ada","tags":["a","b"],"scores":{"chess":3},"phone":"42","mentor":{"id":2}}
        {}
        {"language":"","role":"ROLE_AUTHOR","lastSeen":"2001-02-03T04:05:06Z"}"#;
    streams_match::<Person>("schema/book.proto", "Person", lines);
}

#[test]
fn streams_of_a_fbs_have_the_converters_bytes() {
    let lines = r#"{"titles":[{"name":"Atlas","copies":0,"year":0,"size":{"width":1.5,"height":2}}]}
        {"titles":[]}
        {"titles":[{"name":"Notes","marks":"Signed Rare","status_type":"Loan","status":{"reader":"Ada"}}]}"#;
    streams_match::<Shelf>("schema/shelf.fbs", "Shelf", lines);
}
