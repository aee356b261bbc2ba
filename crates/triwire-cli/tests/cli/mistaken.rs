//! Input that is not what the call says it is. The message names the cause and the cure.

use crate::{Folder, LINES, gzip};

const FORMATS: [&str; 7] =
    ["json", "text", "protobuf", "flatbuffers", "jsonl", "protobuf-stream", "flatbuffers-stream"];

#[test]
fn each_format_is_recognised_when_it_is_given_as_another() {
    let folder = Folder::new();
    for actual in FORMATS {
        let is_stream = actual == "jsonl" || actual.ends_with("stream");
        let records = if is_stream { LINES } else { br#"{"id":7,"note":"seven"}"# };
        let input = folder.run(&format!("convert -s item.proto --from jsonl --to {actual}"), records).ok();
        // One JSON message is a stream too.
        for given in
            FORMATS.into_iter().filter(|&given| given != actual && (actual, given) != ("json", "jsonl"))
        {
            let run = folder.run(&format!("convert -s item.proto --from {given} --to jsonl"), &input);
            let said = run.fails(1, &["looks like", &format!("--from {actual}\n")]);
            assert_eq!(said.lines().count(), 2, "{actual} as {given}: {said}");
        }
    }
}

#[test]
fn long_compressed_and_foreign_input_is_recognised() {
    let folder = Folder::new();
    let read = |from: &str, input: &[u8]| {
        folder.run(&format!("convert -s item.proto --from {from} --to json"), input)
    };
    let long = format!("{{\"id\":7,\"note\":\"{}\"}}", "x".repeat(1 << 20));
    let flat = folder.run("convert -s item.proto --from json --to flatbuffers", &long).ok();
    read("protobuf", &flat).fails(1, &["looks like one FlatBuffer"]);
    read("json", &flat).fails(1, &["looks like one FlatBuffer"]);
    read("json", b"\x01\x02\x03").fails(1, &["looks binary"]);
    read("flatbuffers", long.as_bytes()).fails(1, &["looks like JSON"]);
    read("protobuf", b"{\"other\": 1}").fails(1, &["looks like JSON"]);
    read("json", &gzip(&LINES.repeat(100_000))).fails(1, &["--from jsonl"]);
    read("json", b"[{\"id\": 1}]").fails(1, &["--from jsonl"]);
}

#[test]
fn a_plain_mistake_is_not_taken_for_another_format() {
    let folder = Folder::new();
    for (from, input) in
        [("json", "{\"id\":"), ("json", ""), ("jsonl", "{\"id\":-1}"), ("protobuf", "\x08\x07\x12\x09")]
    {
        let said = folder.run(&format!("convert -s item.proto --from {from} --to json"), input).fails(1, &[]);
        assert!(!said.contains("looks"), "{said}");
    }
}

#[test]
fn lax_json_is_named_with_the_style_that_reads_it() {
    let (folder, line) = (Folder::new(), "convert -s item.proto --from jsonl --to protobuf");
    for text in
        ["{\"id\":7 /* c */}", "// c\n{\"id\":7}", "{\"id\":7,}", "[{\"id\":7},]", "{'id':7}", "{id:7}"]
    {
        folder.run(line, text).fails(1, &["--json-style flatc"]);
        assert_eq!(folder.run(&format!("{line} --json-style flatc"), text).ok(), b"\x08\x07");
    }
    folder.run(line, "{\"note\":'x'}").fails(1, &["single quotes"]);
    folder.run(line, "{\"nots\":1}").fails(1, &["did you mean \"note\"?"]);
}

#[test]
fn a_wrong_file_identifier_points_to_the_schema() {
    let folder = Folder::new();
    for name in ["ONE1", "TWO2"] {
        folder.write(&format!("{name}.fbs"), format!("{} file_identifier \"{name}\";", crate::FBS));
    }
    folder.run("convert -s ONE1.fbs --from json -o one.fb", "{id: 7}").ok();
    folder.run("convert one.fb -s TWO2.fbs", "").fails(1, &["\"ONE1\"", "\"TWO2\"", "--schema"]);
}

#[test]
fn what_an_editor_or_a_shell_did_is_named() {
    let folder = Folder::new();
    let cases: [(&str, &[u8], &str); 5] = [
        ("jsonl", b"{\"id\":1},\n{\"id\":2}", "put `[` before the first"),
        ("jsonl", b"{\"id\":1}\n{\0\"\0i\0d\0", "UTF-16"),
        ("json", b"# note\n{}", "starts no comment"),
        ("protobuf", b"\xff\xfe\x08\0\x07\0", "write the file again with -o"),
        ("jsonl", b"\xef\xbb\xbf{\"id\":x}", "line 1, column 7"),
    ];
    for (from, input, words) in cases {
        folder.run(&format!("convert -s item.proto --from {from} --to jsonl"), input).fails(1, &[words]);
    }
}
