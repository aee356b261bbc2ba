//! The flags of `convert` for JSON. The engine's tests cover what each of them prints.

use crate::Folder;

const CONVERT: &str = "convert -s span.proto";

fn folder() -> Folder {
    let folder = Folder::new();
    let fields = "bytes trace_id = 1; bytes span_id = 2; enum Kind { NONE = 0; } Kind kind = 3;";
    folder.write("span.proto", format!(r#"syntax = "proto3"; message Span {{ {fields} }}"#));
    folder
}

#[test]
fn a_stream_is_printed_with_all_of_them_and_read_back() {
    let (folder, stream) = (folder(), b"\x04\x0a\x02\xc0\xde\x03\x12\x01\xff");
    let flags = "--defaults --enum-numbers --pretty --hex trace_id,spanId";
    let json = folder.run(&format!("{CONVERT} --from protobuf-stream {flags}"), stream).text();
    let record = |trace, span| {
        format!("{{\n  \"traceId\": \"{trace}\",\n  \"spanId\": \"{span}\",\n  \"kind\": 0\n}}\n")
    };
    assert_eq!(json, record("c0de", "") + &record("", "ff"));
    let back = format!("{CONVERT} --from jsonl --to protobuf-stream --hex trace_id --hex span_id");
    assert_eq!(folder.run(&back, json).ok(), stream);
}

#[test]
fn a_misspelt_field_is_a_wrong_call() {
    let line = format!("{CONVERT} --from protobuf --hex trace_id,spn_id");
    folder().run(&line, "").fails(2, &["spn_id", r#"did you mean "span_id""#]);
}

#[test]
fn a_flag_that_changes_nothing_gets_a_warning() {
    let (_, said) = folder().run(&format!("{CONVERT} --from protobuf --to text --defaults"), "").warned();
    assert_eq!(said, "warning: --defaults changes nothing, since the output is not JSON\n");
}
