//! `infer`, and `compare` with no schema.

use serde_json::Value;

use crate::{Folder, LINES, gzip};

#[test]
fn the_sample_comes_back_through_the_schema_in_either_language() {
    let (folder, sample) = (Folder::new(), "[{\"a b\":[[1.5],[]],\"any\":[1,\"x\",null]},{\"n\":0}]\n");
    folder.write("data.json", sample);
    for schema in ["data.proto", "data.FBS"] {
        folder.run(&format!("infer data.json -o {schema}"), "").ok();
        folder.run(&format!("convert data.json -s {schema} -o data.bin"), "").ok();
        assert_eq!(folder.run(&format!("convert data.bin -s {schema}"), "").text(), sample);
    }
}

#[test]
fn records_give_one_schema_however_they_are_saved() {
    let folder = Folder::new();
    let expected = folder.run("infer -", LINES).text();
    assert!(expected.contains("\n  optional int32 id = 1;\n  optional string note = 2;\n}"), "{expected}");
    folder
        .write("array.jsonl", "\u{feff}[\r\n {\"id\": 7, \"note\": \"\"},\r\n {\"id\": 8}\r\n]")
        .write("log.txt", gzip(LINES));
    for file in ["array.jsonl", "log.txt"] {
        assert_eq!(folder.run(&format!("infer {file}"), "").text(), expected);
    }
}

#[test]
fn a_json_schema_is_recognised_unless_a_flag_says_otherwise() {
    let (folder, text) = (Folder::new(), r#"{"type":"object","properties":{"age":{"type":"integer"}}}"#);
    let (schema, said) = folder.run("infer - --lang fbs", text).warned();
    assert!(schema.contains("age:long = null;") && said.contains("--read-as data"), "{schema}{said}");
    assert!(folder.run("infer - --read-as data", text).text().contains("Properties properties"));
    assert!(
        folder.run("infer - --read-as json-schema", r#"{"properties":{"a":{}}}"#).text().contains("Value a")
    );
    let bounded = r#"{"type":"array","items":{"type":"number","maximum":1.79769313486232E+308}}"#;
    assert!(folder.run("infer -", bounded).warned().0.contains("double_value"));
    folder.run("infer - --read-as json-schema", "{} {}").fails(1, &["one value", "record 2"]);
}

#[test]
fn bad_input_is_named_and_can_be_skipped() {
    let (folder, input) = (Folder::new(), "{\"a\":1}\n{\"b\":tru}\n{\"c\":2}\n");
    for command in ["infer -", "compare -"] {
        folder.run(command, input).fails(1, &["b: ", "record 2, line 2, column 6", "--skip-bad"]);
        let (output, said) = folder.run(&format!("{command} --skip-bad"), input).warned();
        assert!(said.contains("1 bad record of 3") && !output.contains("sample"), "{output}{said}");
        folder.run(command, "").fails(1, &["the input has no"]);
        folder.run(&format!("{command} --from protobuf"), "").fails(2, &["only from JSON", "--schema"]);
        folder.run(&format!("{command} --json-style proto"), "{}").fails(2, &["plain"]);
    }
    folder.run("compare - -t Item", "{}").fails(2, &["--schema"]);
}

#[test]
fn compare_infers_a_schema_and_says_so() {
    let folder = Folder::new();
    assert!(folder.run("compare -", LINES).text().contains("one was inferred"));
    for (input, records, bytes) in
        [("[ {\"a\": 1}, {\"a\": null} ]", 2, 17), ("[[1], [2]]", 1, 9), ("7 8 9", 3, 3)]
    {
        let report: Value = serde_json::from_slice(&folder.run("compare - --json", input).ok()).unwrap();
        let found = (&report["inferred"], &report["records"], &report["formats"][0]["bytes"]);
        assert_eq!(found, (&true.into(), &records.into(), &bytes.into()), "{input}");
    }
}

#[test]
fn a_number_is_rounded_only_on_request() {
    let (folder, input) = (Folder::new(), "{\"wei\":1.000000000000000001}");
    for command in ["infer -", "compare -"] {
        folder.run(command, input).fails(1, &["wei: ", "--round"]);
        assert!(!folder.run(&format!("{command} --round"), input).text().contains("triwire_exact"));
    }
}

#[test]
fn an_error_deep_in_a_long_array_has_its_place() {
    let input = format!("{{\"rows\":[\n{}{{\"id\":01}}]}}", "{\"id\":1},\n".repeat(60_000));
    Folder::new().run("infer -", input).fails(1, &["rows[60000].id: ", "line 60002, column 7"]);
}

#[test]
fn the_flatc_front_heeds_no_mark() {
    let folder = Folder::new();
    folder.run("infer - -o grid.fbs", r#"{"rows":[[1]]}"#).ok();
    folder.write("data.json", "{rows:[{items:[1]}]}").run("flatc -b grid.fbs data.json", "").ok();
    assert_eq!(folder.run("convert data.bin -s grid.fbs", "").text(), "{\"rows\":[[1]]}\n");
}

#[test]
fn what_python_writes_is_read_by_every_command() {
    let (folder, sample) =
        (Folder::new(), "{\"name\": NaN, \"at\": \"2024-05-01T12:00:00Z\"}\n{\"name\": \"x\"}\n");
    folder.write("data.jsonl", sample).run("infer data.jsonl -o data.proto", "").ok();
    folder.run("convert data.jsonl -s data.proto --to protobuf-stream -o stored", "").ok();
    assert_eq!(
        folder.run("convert stored -s data.proto --from protobuf-stream", "").text(),
        sample.replace(' ', "")
    );
    for line in ["inspect data.jsonl", "inspect data.jsonl -s data.proto"] {
        assert!(folder.run(line, "").text().contains("2 records"), "{line}");
    }
}
