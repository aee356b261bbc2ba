//! Several schemas, `--select` and `check --formats`.

use crate::{DELIMITED, Folder, LINES, PROTO};

const PARCEL: &str = r#"syntax = "proto3"; import "google/protobuf/any.proto";
    message Parcel { repeated google.protobuf.Any contents = 1; }"#;

#[test]
fn an_any_may_be_of_any_schema_and_the_root_is_that_of_the_first() {
    let folder = Folder::new();
    folder
        .write("parcel.proto", PARCEL)
        .write("tag.fbs", "enum E: byte { A, B } table In { e: E; } table Tag { inner: In; }");
    folder
        .write("van.proto", r#"syntax = "proto3"; import "parcel.proto"; message Van { Parcel load = 1; }"#);
    folder.run("gen item.proto --lang descriptor -o item.binpb", "").ok();
    let json = concat!(
        r#"{"contents":[{"@type":"x/Van","load":{}},{"@type":"x/Item","next":{"id":7}},"#,
        r#"{"@type":"x/Tag","inner":{"e":"B"}}]}"#,
        "\n"
    );
    let printed = json.replace(r#""B""#, "1");
    let convert = |flags: &str, input| folder.run(&format!("convert --from json --to json {flags}"), input);
    for item in ["item.proto", "item.binpb"] {
        assert_eq!(
            convert(&format!("-s parcel.proto -s tag.fbs -s van.proto -s {item}"), json).text(),
            printed
        );
    }
    assert_eq!(convert("-s item.binpb -s van.proto -s tag.fbs --type Parcel", json).text(), printed);
    convert("-s parcel.proto -s van.proto", json).fails(1, &["x/Item", "another --schema"]);
    convert("-s parcel.proto -s item.proto -o item.proto", "{}").fails(1, &["it is an input"]);
}

#[test]
fn a_later_schema_may_extend_the_first() {
    let folder = Folder::new();
    folder.write("base.proto", r#"syntax = "proto2"; message Base { optional int32 id = 1; extensions 5; }"#);
    folder.write(
        "more.proto",
        r#"syntax = "proto2"; package p; import "base.proto"; extend Base { optional int32 x = 5; }"#,
    );
    let run =
        folder.run("convert --from protobuf -s base.proto -s more.proto --select [p.x]", b"\x08\x01\x28\x02");
    assert_eq!(run.text(), "{\"[p.x]\":2}\n");
}

#[test]
fn a_selection_goes_from_any_stream_to_any_other() {
    let folder = Folder::new();
    let convert = |flags: &str, input: &[u8]| folder.run(&format!("convert -s item.proto {flags}"), input);
    let buffers = convert("--from jsonl --to flatbuffers-stream", LINES).ok();
    for (from, input) in [("jsonl", LINES), ("protobuf-stream", DELIMITED), ("flatbuffers-stream", &buffers)]
    {
        assert_eq!(
            convert(&format!("--from {from} --to protobuf-stream --select id"), input).ok(),
            b"\x02\x08\x07\x02\x08\x08"
        );
        let run =
            convert(&format!("--from {from} --to jsonl --select next.id --select note --skip-bad"), input);
        assert_eq!(run.text(), "{\"note\":\"é🌦\"}\n{}\n");
    }
    convert("--from jsonl --to jsonl --select id,next.ntoe", LINES)
        .fails(2, &["next.ntoe", "did you mean \"note\""]);
    assert_eq!(
        convert("--from jsonl --to jsonl --select note --defaults", b"{\"id\":1}").text(),
        "{\"note\":\"\"}\n"
    );
    // What is left out must not pass for bytes that follow the buffer, nor hide those that do.
    let trailed =
        [&convert("--from json --to flatbuffers", b"{\"note\":\"x\"}").ok(), &b"some more text"[..]].concat();
    convert("--from flatbuffers --select id", &trailed).fails(1, &["--ignore-trailing"]);
}

#[test]
fn binary_output_keeps_required_fields_and_says_so() {
    let folder = Folder::new();
    folder.write("r.fbs", "table R { id: int; name: string (required); note: string; }");
    let json = r#"{"id":1,"name":"a","note":"b"}"#;
    assert_eq!(folder.run("convert -s r.fbs --from json --to json --select id", json).text(), "{\"id\":1}\n");
    let (_, said) = folder.run("convert -s r.fbs --from json -o r.fb --select id", json).warned();
    assert_eq!(said, "note: the output also keeps what the schema requires: `R.name`\n");
    assert_eq!(folder.run("convert r.fb -s r.fbs", "").text(), "{\"id\":1,\"name\":\"a\"}\n");
}

#[test]
fn only_the_chosen_formats_decide_a_check() {
    let folder = Folder::new();
    folder
        .write("wide.proto", PROTO.replace("uint32", "uint64"))
        .write("renamed.proto", PROTO.replace("note", "text"));
    folder.write("lines.jsonl", LINES);
    let check = |line: &str| folder.run(&format!("check --against item.proto {line}"), "");
    assert!(
        check("wide.proto --formats protobuf")
            .text()
            .contains("FlatBuffers  breaks, but is not among --formats")
    );
    check("wide.proto --formats protobuf,flatbuffers").fails(1, &["breaks stored FlatBuffers"]);
    assert!(
        check("renamed.proto --formats protobuf,grpc --data lines.jsonl --json")
            .text()
            .contains(r#"{"breaks":["json"]"#)
    );
    check("renamed.proto --formats json --data lines.jsonl").fails(1, &["breaks stored JSON"]);
    check("wide.proto --formats proto").fails(2, &["protobuf, flatbuffers, json, grpc"]);
}

#[test]
fn a_confluent_header_names_the_whole_type_of_a_selection() {
    let folder = Folder::new();
    folder.write("two.proto", format!("{PROTO} message Other {{ int32 a = 1; int32 b = 2; }}"));
    let convert =
        |input: &[u8]| folder.run("convert -s two.proto -t Other --from-header confluent --select b", input);
    assert_eq!(convert(b"\0\0\0\0\x07\x02\x02\x08\x01\x10\x02").text(), "{\"b\":2}\n");
    convert(b"\0\0\0\0\x07\0\x08\x01").fails(1, &["names `Item`"]);
}
