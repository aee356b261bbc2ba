//! `triwire diff`

use serde_json::{Value, json};

use crate::{DELIMITED, Folder, LINES, Run};

/// Standard output, from a run that found a difference.
#[track_caller]
fn differs(run: Run) -> String {
    assert_eq!((run.0.status.code(), &*run.said()), (Some(1), ""));
    String::from_utf8(run.0.stdout).unwrap()
}

#[test]
fn the_same_records_in_any_two_formats_have_nothing_to_show() {
    let folder = Folder::new();
    folder.write("a.jsonl", LINES).write("varints", DELIMITED).write("varints.pb", DELIMITED);
    folder.write("array.json", r#"[{"note":"é🌦","id":7},{"id":8,"note":""}]"#);
    folder.run("convert a.jsonl -s item.proto --to flatbuffers-stream --to-framing grpc -o frames", "").ok();
    for line in [
        "a.jsonl array.json",
        "a.jsonl varints --from protobuf-stream",
        "varints.pb a.jsonl --from-framing varint",
        "varints.pb - --from protobuf-stream",
        "varints frames --from protobuf-stream --b-format flatbuffers --b-framing grpc",
    ] {
        assert_eq!(folder.run(&format!("diff -s item.proto {line}"), DELIMITED).text(), "", "{line}");
    }
    let report = folder.run("diff a.jsonl array.json -s item.proto --json", "").text();
    assert_eq!(report, "{\"differences\":[],\"records\":{\"a\":2,\"b\":2}}\n");
}

#[test]
fn records_are_numbered_and_a_longer_stream_is_told() {
    let folder = Folder::new();
    folder
        .write("a.jsonl", LINES)
        .write("b.jsonl", r#"{"id":7,"note":"é🌦"} {"note":"\u001b\u009b","next":{"id":1}} {}"#);
    let expected = r#"- a.jsonl
+ b.jsonl

record 2: id
- 8
+ 0

record 2: note
- ""
+ "\u001b\u009b"

record 2: next
- not set
+ {"id":1}

1 of 2 records differs
a.jsonl has 2 records, but b.jsonl has 3 records
"#;
    assert_eq!(differs(folder.run("diff a.jsonl b.jsonl -s item.proto", "")), expected);
    let report = differs(folder.run("diff b.jsonl a.jsonl -s item.proto --json --select note,next", ""));
    let differences = json!([{"record": 2, "path": "note", "a": "\u{1b}\u{9b}", "b": ""}, {"record": 2, "path": "next", "a": {"id": 1}}]);
    assert_eq!(
        serde_json::from_str::<Value>(&report).unwrap(),
        json!({"differences": differences, "records": {"a": 3, "b": 2}})
    );

    folder.write("none.jsonl", "");
    assert_eq!(
        differs(folder.run("diff none.jsonl a.jsonl -s item.proto", "")),
        "none.jsonl has 0 records, but a.jsonl has 2 records\n"
    );
    let mut coloured = folder.command("diff a.jsonl b.jsonl -s item.proto");
    let coloured = differs(Run(coloured.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1").output().unwrap()));
    assert!(coloured.contains("\x1b[31m- 8\x1b[0m\n\x1b[32m+ 0\x1b[0m"), "{coloured}");
}

#[test]
fn a_long_value_is_shown_around_its_first_difference() {
    let (folder, padding) = (Folder::new(), "é".repeat(1000));
    for name in ["cat", "dog"] {
        folder.write(&format!("{name}.json"), format!(r#"{{"note":"{padding}{name}{padding}"}}"#));
    }
    let report = differs(folder.run("diff cat.json dog.json -s item.proto", ""));
    assert!(
        ["\nnote\n- ...é", "écaté", "édogé", "é...\n"].iter().all(|it| report.contains(it))
            && report.len() < 600,
        "{report}"
    );
}

#[test]
fn trouble_is_not_taken_for_a_difference() {
    let folder = Folder::new();
    folder.write("a.jsonl", LINES).write("bad.jsonl", [LINES, b"{\"id\":true}"].concat());
    let said = folder.run("diff a.jsonl bad.jsonl -s item.proto", "").fails(2, &["bad.jsonl", "record 3"]);
    assert!(!said.contains("--skip-bad"), "{said}");
    folder.run("diff a.jsonl missing.pb -s item.proto", "").fails(2, &["missing.pb"]);
    folder.run("diff a.jsonl a.jsonl -s missing.proto", "").fails(2, &["missing.proto"]);
    folder.run("diff - - --from json -s item.proto", "").fails(2, &["standard input"]);

    folder.write("old.fbs", "table Item { id: uint; }");
    folder.run("convert -s item.fbs --from json -o new.fb", r#"{"note":"x"}"#).ok();
    folder.run("diff new.fb new.fb -s old.fbs", "").fails(2, &["cannot be compared", "--ignore-unknown"]);
    folder.run("diff new.fb new.fb -s old.fbs --ignore-unknown", "").ok();
}

#[test]
fn bytes_are_read_and_shown_in_hex_if_asked() {
    let folder = Folder::new();
    folder.write("span.proto", r#"syntax = "proto3"; message Span { bytes id = 1; }"#);
    folder.write("a.json", r#"{"id":"c0de"}"#).write("b.pb", b"\x0a\x02\xc0\xdf");
    assert!(
        differs(folder.run("diff a.json b.pb -s span.proto --hex id", ""))
            .ends_with("- \"c0de\"\n+ \"c0df\"\n")
    );
}

#[test]
fn a_selection_pairs_the_elements_of_a_vector_by_their_keys() {
    let folder = Folder::new();
    folder.write("k.fbs", "table B { k: int (key); v: int; } table M { bs: [B]; } root_type M;");
    folder
        .write("1.json", "{bs: [{k: 1, v: 1}, {k: 2, v: 2}]}")
        .write("2.json", "{bs: [{k: 2, v: 1}, {k: 1, v: 2}]}");
    folder.run("convert -s k.fbs 2.json -o 2.fb", "").ok();
    folder.run("diff -s k.fbs --select bs.v 2.json 2.fb", "").ok();
    assert_eq!(folder.run("diff -s k.fbs --select bs.v 1.json 2.json", "").0.status.code(), Some(1));
}

#[test]
fn the_second_input_has_flags_and_hints_of_its_own() {
    let folder = Folder::new();
    folder.write("a.jsonl", "{\"id\":5}").write("b", "0000000007000805");
    folder.run("diff -s item.proto a.jsonl b --b-framing hex", "").fails(2, &["--b-header confluent"]);
    folder.run("diff -s item.proto a.jsonl b --b-framing hex --b-header confluent", "").ok();
}
