use crate::{DELIMITED, Folder, LINES, gzip, zstd};

const TO_STREAM: &str = "convert -s item.proto --from jsonl --to protobuf-stream";

#[test]
fn formats_follow_from_extensions() {
    let folder = Folder::new();
    folder.write("in.JSON", r#"{"id": 7}"#);
    folder.run("convert in.JSON -s item.proto -o a.Fb", "").ok();
    folder.run("convert a.Fb -s item.proto -o b.ndjson.GZ", "").ok();
    folder.run("convert b.ndjson.GZ -s item.proto -o c.binpb.zst", "").ok();
    assert!(folder.read("b.ndjson.GZ").starts_with(b"\x1f\x8b"));
    assert_eq!(zstd::decode_all(&*folder.read("c.binpb.zst")).unwrap(), b"\x08\x07");
    assert_eq!(folder.run("convert c.binpb.zst -s item.proto", "").text(), "{\"id\":7}\n");
}

#[test]
fn bin_is_the_format_of_the_schema() {
    let folder = Folder::new();
    folder.run("convert -s item.proto --from json -o p.bin", r#"{"id":7}"#).ok();
    folder.run("convert p.bin -s item.proto -o f.fb", "").ok();
    folder.write("f.bin", folder.read("f.fb"));
    assert_eq!(folder.run("convert f.bin -s item.fbs --to protobuf -o -", "").ok(), folder.read("p.bin"));
    assert_eq!(folder.read("p.bin"), b"\x08\x07");
}

#[test]
fn a_json_file_may_hold_many_records() {
    let folder = Folder::new();
    folder.write("all.json", r#"[{"id": 7, "note": "é🌦"}, {"id": 8}]"#);
    assert_eq!(folder.run("convert all.json -s item.proto --to protobuf-stream", "").ok(), DELIMITED);
}

#[test]
fn a_wrong_call_says_what_to_pass() {
    let folder = Folder::new();
    folder.write("two.proto", "message A {} message B {}");
    folder.run("convert --from json --to json", "{}").fails(2, &["--schema"]);
    folder.run("compare data.pb", "").fails(2, &["--schema"]);
    folder.run("convert -s item.proto --to json", "").fails(2, &["standard input", "--from"]);
    folder.run("convert data.dat -s item.proto", "").fails(2, &["data.dat", "--from"]);
    folder.run("convert -s item.proto --from json", "{}").fails(2, &["--to"]);
    folder.run("convert -s item.proto --from json -o out.txt", "{}").fails(2, &["out.txt", "--to"]);
    folder.run("convert -s item.proto --from yaml", "").fails(2, &["protobuf-stream"]);
    folder.run("convert -s item.proto --from protobuf -t Nothing", "").fails(2, &["Nothing"]);
    folder.run("convert -s two.proto --from protobuf", "").fails(2, &["--type"]);
}

#[test]
fn bad_input_is_named_with_its_place_and_cure() {
    let folder = Folder::new();
    folder.write("bad.proto", "message A {\n  optional Missing m = 1;\n}");
    folder.run("convert -s bad.proto --from protobuf", "").fails(1, &["bad.proto:2", "Missing"]);
    folder.run("convert gone.pb -s item.proto", "").fails(1, &["cannot read gone.pb"]);
    folder
        .run(TO_STREAM, "{}\n\n{\"next\":{\"id\":true}}")
        .fails(1, &["next.id", "record 2, line 3, column 15"]);
    folder.run(TO_STREAM, r#"{"ld":1}"#).fails(1, &["ld", "--ignore-unknown"]);
    assert_eq!(folder.run(&format!("{TO_STREAM} --ignore-unknown"), r#"{"ld":1}"#).ok(), b"\0");
    folder
        .run("convert -s item.proto --from protobuf", b"\x1a\x03\x12\x01\xff")
        .fails(1, &["next.note", "byte 4"]);
    folder
        .run("convert -s item.proto --from jsonl --to protobuf", LINES)
        .fails(1, &["several", "protobuf-stream"]);
}

#[test]
fn a_stream_that_is_taken_for_one_message_is_refused_with_its_flag() {
    let folder = Folder::new();
    folder.write("ids.jsonl", "{\"id\":1}\n".repeat(3)).write("s.pbf", DELIMITED);
    folder.run("convert ids.jsonl -s item.fbs --to flatbuffers-stream -o s.fb", "").ok();
    for command in ["convert", "compare"] {
        let run = |file| folder.run(&format!("{command} {file} -s item.fbs"), "");
        run("s.fb").fails(1, &["starts with a size prefix", "--from flatbuffers-stream"]);
        run("s.pbf").fails(1, &["--from protobuf-stream"]);
    }
    folder.run("convert -s item.proto --from protobuf-stream", b"\x08\x07").fails(1, &["--from protobuf\n"]);
    // The offset of this root is also the number of bytes that follow it.
    let empty = b"\x08\0\0\0\x04\0\x04\0\x04\0\0\0";
    assert_eq!(folder.run("convert -s item.fbs --from flatbuffers", empty).text(), "{}\n");
}

#[test]
fn each_limit_has_its_flag() {
    let folder = Folder::new();
    let deep = format!("{}{{}}{}\n", r#"{"next":"#.repeat(2000), "}".repeat(2000));
    let to_flat = "convert -s item.proto --from json --to flatbuffers";
    folder.run(to_flat, &deep).fails(1, &["limit", "--max-depth"]);
    folder.run(&format!("{to_flat} --max-depth 2000"), &deep).fails(1, &["limit", "--max-table-depth"]);
    let raised = "--max-depth 2000 --max-table-depth 2001";
    let flat = folder.run(&format!("{to_flat} {raised}"), &deep).ok();
    assert!(folder.run(&format!("convert -s item.proto --from flatbuffers {raised}"), flat).text() == deep);
    folder.run(&format!("{to_flat} --max-size 1K"), &deep).fails(1, &["1024 bytes", "--max-size"]);

    let fields: String = (1..=200).map(|number| format!("optional double f{number} = {number};")).collect();
    folder
        .write("wide.proto", format!("message Wide {{ {fields} }} message All {{ repeated Wide all = 1; }}"));
    let (flood, copy) = (b"\x0a\x00".repeat(20_000), "convert -s wide.proto --from protobuf --to protobuf");
    folder.run(&format!("{copy} --max-expansion 1"), &flood).fails(1, &["limit", "--max-expansion"]);
    assert!(folder.run(&format!("{copy} --max-expansion 1000"), &flood).ok() == flood);
}

#[test]
fn the_json_style_can_be_chosen() {
    let folder = Folder::new();
    folder.write("big.proto", r#"syntax = "proto3"; message Big { int64 big_count = 1; }"#);
    let print =
        |flags| folder.run(&format!("convert -s big.proto --from protobuf {flags}"), "\x08\x05").text();
    assert_eq!(print(""), "{\"bigCount\":\"5\"}\n");
    assert_eq!(print("--json-style plain"), "{\"big_count\":5}\n");
}

#[test]
fn compressed_and_utf16_input_is_recognised() {
    let text = str::from_utf8(LINES).unwrap();
    let utf16 = |mark: &str, order: fn(u16) -> [u8; 2]| -> Vec<u8> {
        mark.encode_utf16().chain(text.encode_utf16()).flat_map(order).collect()
    };
    let little = utf16("\u{feff}", u16::to_le_bytes);
    let folder = Folder::new();
    let members = [gzip(&LINES[..5]), gzip(&LINES[5..])].concat();
    let big = utf16("\u{feff}", u16::to_be_bytes);
    for input in [members, zstd(LINES), gzip(&little), little.clone(), big] {
        assert_eq!(folder.run(TO_STREAM, input).ok(), DELIMITED);
    }
    assert_eq!(folder.run("convert -s item.proto --from protobuf-stream", zstd(DELIMITED)).ok(), LINES);
    folder.run(TO_STREAM, &little[..little.len() - 3]).fails(1, &["record"]);
    folder.run(TO_STREAM, &gzip(LINES)[..30]).fails(1, &["gzip"]);
}

#[test]
fn protobuf_may_start_like_zstd() {
    let folder = Folder::new();
    folder.write("odd.proto", "message Odd { optional int32 a = 5; optional fixed32 b = 31; }");
    let (input, print) = (b"\x28\xb5\x2f\xfd\x01\x09\0\0\0", "convert -s odd.proto --from protobuf");
    assert_eq!(folder.run(print, input).text(), "{\"a\":6069,\"b\":9}\n");
    assert_eq!(folder.run(&format!("{print} --decompress none"), input).text(), "{\"a\":6069,\"b\":9}\n");
    folder
        .run(&format!("{print} --decompress zstd"), input)
        .fails(1, &["the zstd data", "--decompress none"]);
    folder.run(print, &input[..6]).fails(1, &["starts like zstd"]);
}

#[test]
fn the_example_schemas_describe_the_same_bytes() {
    let folder = Folder::new();
    folder.write("w.proto", include_str!("../../../../examples/weather/weather.proto"));
    folder.write("w.fbs", include_str!("../../../../examples/weather/weather.fbs"));
    let reports = include_str!("../../../../examples/weather/reports.jsonl");
    for format in ["protobuf-stream", "flatbuffers-stream"] {
        let bytes = folder.run(&format!("convert -s w.proto --from jsonl --to {format}"), reports).ok();
        let back = folder.run(&format!("convert -s w.fbs --from {format}"), bytes).text();
        assert_eq!(values(&back), values(reports));
    }
}

/// With `9.0` read as `9`.
fn values(lines: &str) -> Vec<serde_json::Value> {
    lines
        .replace(".0,", ",")
        .replace(".0]", "]")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}
