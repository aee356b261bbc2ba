//! Bad records in a stream.

use crate::{Folder, gzip};

const COPY: &str = "convert -s item.proto --from jsonl --to jsonl";

#[test]
fn bad_records_are_left_out_reported_and_counted() {
    let input = "{\"id\":1}\n{\"id\":\n{\"id\":2}\n\n{\"note\":\"open\n{\"ld\":9}\n{\"id\":3}";
    let (output, said) = Folder::new().run(&format!("{COPY} --skip-bad"), gzip(input.as_bytes())).warned();
    assert_eq!(output, "{\"id\":1}\n{\"id\":2}\n{\"id\":3}\n");
    let expected = [
        "record 2, line 2",
        "record 4, line 5",
        "record 5, line 6",
        "3 bad records of 6",
        "--ignore-unknown",
    ];
    assert_eq!(said.lines().count(), expected.len(), "{said}");
    assert!(said.lines().zip(expected).all(|(line, words)| line.contains(words)), "{said}");
}

#[test]
fn only_the_first_are_shown_and_none_is_no_news() {
    let (folder, line) = (Folder::new(), "convert -s item.proto --from protobuf-stream --skip-bad");
    let (output, said) = folder.run(line, b"\x02\x08\x01\x01\x0f".repeat(1000)).warned();
    assert_eq!((output.lines().count(), said.lines().count()), (1000, 21));
    assert!(
        said.contains("(record 2, byte 4)") && said.contains("skipped 1000 bad records of 2000"),
        "{said}"
    );
    assert_eq!(folder.run(line, b"\x02\x08\x01").text(), "{\"id\":1}\n");
}

#[test]
fn a_run_without_one_good_record_fails_and_keeps_the_old_output() {
    let folder = Folder::new();
    let run = folder.write("out.jsonl", "old").run(&format!("{COPY} --skip-bad -o out.jsonl"), "1\n2\n");
    assert!(String::from_utf8_lossy(&run.0.stderr).contains("error: no record is good"));
    assert_eq!((run.0.status.code(), folder.read("out.jsonl")), (Some(1), b"old".into()));
}

#[test]
fn a_line_that_has_lost_its_start_is_not_blamed_on_the_one_before() {
    Folder::new().run(COPY, "{\"id\":1}\n\"id\":2}\n{\"id\":3}\n").fails(1, &["record 2, line 2"]);
}

#[test]
fn broken_framing_still_stops_the_run() {
    let folder = Folder::new();
    let line = "convert -s item.proto --from protobuf-stream --skip-bad -o out.jsonl";
    folder.run(line, b"\x02\x08\x01\x09\x08").fails(1, &["truncated", "record 2"]);
    assert!(!folder.path("out.jsonl").exists());
}

#[test]
fn a_length_that_swallows_a_good_record_stops_the_run() {
    let line = "convert -s item.proto --from protobuf-stream --skip-bad";
    let input = b"\x02\x08\x01\x05\x08\x02\x02\x08\x03\x02\x08\x04";
    Folder::new().run(line, input).fails(1, &["its length may be wrong", "record 2"]);
}

#[test]
fn a_record_that_converts_never_stops_the_run() {
    let folder = Folder::new();
    folder.write("m.proto", "syntax = 'proto3'; message M { uint32 id = 1; }");
    // The vtable gives a size that leaves out the table's one field.
    let understated = b"\x14\0\0\0\x0c\0\0\0\x06\0\x04\0\x04\0\0\0\x08\0\0\0\x07\0\0\0";
    let with_tail = [&b"\x2c\0\0\0\x0c\0\0\0\x06\0\x08"[..], &understated[11..], understated].concat();
    // From its tag on, the unknown field 2 also reads as a record of 18 bytes.
    let newer = b"\x15\x08\x07\x12\x08\x81\x01\x08\x01\x08\x01\x08\x01\x08\x07\x08\x07\x08\x07\x08\x87\x01";
    for (flags, record) in [
        ("--from flatbuffers-stream --to jsonl", &understated[..]),
        ("--from flatbuffers-stream --to jsonl --ignore-trailing", &with_tail),
        ("--from protobuf-stream --to jsonl --ignore-unknown", newer),
        ("--from protobuf-stream --to protobuf-stream", newer),
    ] {
        let run = |more| folder.run(&format!("convert -s m.proto {flags} {more}"), record.repeat(2)).ok();
        assert_eq!(run("--skip-bad"), run(""), "{flags}");
    }
}

#[test]
fn the_flag_is_offered_only_where_it_helps() {
    let folder = Folder::new();
    folder.run(COPY, "{}\n{\"id\":true}").fails(1, &["--skip-bad"]);
    folder.run("compare - -s item.proto --from jsonl", "{}\n{\"id\":true}").fails(1, &["--skip-bad"]);
    for (from, input) in [("jsonl", "[{} {}]"), ("json", "{\"id\":true}"), ("protobuf-stream", "\0\x09")] {
        let said =
            folder.run(&format!("convert -s item.proto --from {from} --to jsonl"), input).fails(1, &[]);
        assert!(!said.contains("--skip-bad"), "{said}");
    }
}

#[test]
fn the_wrong_format_is_named_when_no_record_is_good() {
    let run = Folder::new().run(&format!("{COPY} --skip-bad"), crate::DELIMITED);
    let said = String::from_utf8_lossy(&run.0.stderr);
    assert!(run.0.stdout.is_empty() && said.ends_with("pass --from protobuf-stream\n"), "{said}");
}

#[test]
fn compare_measures_the_good_records() {
    let line = "compare - -s item.proto --from jsonl --skip-bad --json";
    let (output, said) = Folder::new().run(line, "{\"id\":1}\n{\"id\"\n{\"id\":2}\n").warned();
    assert!(output.contains(r#""records":2,"records_read":3,"sampled":false"#), "{output}");
    assert!(said.contains("record 2, line 2") && said.contains("skipped 1 bad record of 3"), "{said}");
}

#[test]
fn a_line_of_a_log_opens_no_array() {
    let (folder, line) = (Folder::new(), format!("{COPY} --skip-bad"));
    for first in ["[INFO] started", "[2026/01/01 09:00] {export}"] {
        let (output, said) = folder.run(&line, format!("{first}\n{{\"id\":1}}\n")).warned();
        assert!(output == "{\"id\":1}\n" && said.contains("1 bad record of 2"), "{said}");
    }
    assert_eq!(folder.run(&line, "[] \n[{\"id\":1}]").text(), "{\"id\":1}\n");
}
