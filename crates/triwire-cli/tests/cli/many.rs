//! `convert` with several inputs, and what it does with bad records beyond leaving them out.

use crate::{DELIMITED, Folder, LINES, gzip};

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("1.pb", b"\x08\x01").write("2.json", "[{\"id\":2},{\"id\":3}]").write("empty.pb", "");
    folder
        .write("4.jsonl.gz", gzip(b"{\"id\":4}"))
        .write("bad.pb", b"\x12\x05a")
        .write("bad.jsonl", "{}\n{\"id\":[]}");
    folder
}

#[test]
fn files_of_any_formats_become_one_stream_in_order() {
    let (folder, convert) = (folder(), "convert -s item.proto 4.jsonl.gz 1.pb empty.pb 2.json");
    assert_eq!(folder.run(convert, "").text(), "{\"id\":4}\n{\"id\":1}\n{}\n{\"id\":2}\n{\"id\":3}\n");
    assert_eq!(folder.run(&format!("{convert} --to-framing hex"), "").text(), "0804\n0801\n0x\n0802\n0803\n");
    assert_eq!(folder.run("convert -s item.proto 1.pb 1.pb --to text", "").text(), "id: 1\n---\n".repeat(2));
    folder.write("a", DELIMITED);
    assert_eq!(
        folder.run("convert -s item.proto a - --from protobuf-stream", DELIMITED).ok(),
        LINES.repeat(2)
    );
}

#[test]
fn a_call_that_cannot_work_is_refused_before_any_output() {
    let folder = folder();
    folder.run("convert -s item.proto 1.pb 1.pb -o all.pb", "").fails(2, &["several inputs", "--to jsonl"]);
    let run = folder.run("convert -s item.proto 1.pb notes.txt", "");
    assert!(run.0.stdout.is_empty());
    run.fails(2, &["cannot tell the format of notes.txt"]);
    folder.run("convert -s item.proto 1.pb bad.jsonl -o bad.jsonl", "").fails(1, &["it is an input"]);
}

#[test]
fn an_error_names_its_file_and_leaves_the_output_as_it_was() {
    let folder = folder();
    folder.write("all.jsonl", "old");
    let run = |files: &str| folder.run(&format!("convert -s item.proto -o all.jsonl 1.pb {files}"), "");
    run("bad.jsonl").fails(1, &["error: bad.jsonl: id: ", "(record 2, line 2, column 7)"]);
    run("bad.pb").fails(1, &["error: bad.pb: note: ", "--skip-bad"]);
    run("none.pb --skip-bad").fails(1, &["cannot read none.pb"]);
    assert_eq!(folder.read("all.jsonl"), b"old");
}

#[test]
fn bad_records_and_bad_files_are_counted_together() {
    let (good, said) = folder().run("convert -s item.proto bad.pb 1.pb bad.jsonl --skip-bad", "").warned();
    assert_eq!(good, "{\"id\":1}\n{}\n");
    assert!(
        ["skipped: bad.pb: ", "skipped: bad.jsonl: ", "2 bad records of 4"]
            .iter()
            .all(|it| said.contains(it)),
        "{said}"
    );
    let said = folder().run("convert -s item.proto bad.pb bad.pb --skip-bad", "").said();
    assert!(said.contains("error: no record is good"), "{said}");
}

#[test]
fn rejects_are_a_stream_of_the_bad_records_as_they_came() {
    let folder = folder();
    let rejects = |line: &str, input: &str| {
        folder
            .run(&format!("convert -s item.proto --to jsonl --skip-bad --rejects r {line}"), input)
            .warned();
        folder.read("r")
    };
    assert_eq!(rejects("bad.jsonl bad.jsonl", ""), b"{\"id\":[]}\n".repeat(2));
    assert_eq!(rejects("--from jsonl", "[{}, {\"x\": 1},{}]"), b"{\"x\": 1}\n");
    assert_eq!(rejects("--from jsonl", "{}\n{\"id\": \n{}\n{}\n"), b"{\"id\": \n");
    assert_eq!(rejects("bad.pb 1.pb bad.pb", ""), b"\x03\x12\x05a".repeat(2));
    assert_eq!(rejects("--from text-stream", "x: 1\n---\n---\ny: 2"), b"x: 1\n---\ny: 2\n---\n");
    assert_eq!(rejects("1.pb", ""), b"");

    let run = |line: &str| folder.run(&format!("convert -s item.proto --to jsonl --skip-bad {line}"), "");
    run("bad.jsonl --rejects bad.jsonl").fails(1, &["it is an input"]);
    run("bad.jsonl --rejects new -o ./new").fails(2, &["the same place"]);
    run("bad.jsonl 1.pb --rejects r").fails(2, &["different formats"]);
    #[cfg(target_os = "linux")]
    assert!(run("bad.jsonl --rejects /dev/full -o out").said().contains("error: cannot write /dev/full"));
    assert!(!folder.path("out").exists());
}

#[test]
fn a_run_stops_at_one_bad_record_too_many() {
    let folder = folder();
    let run = |most: u32| {
        let flags = format!("--skip-bad --max-bad {most} --rejects r -o all.jsonl");
        folder.run(&format!("convert -s item.proto bad.jsonl bad.jsonl {flags}"), "")
    };
    run(0).fails(1, &["bad.jsonl: id: ", "--max-bad allows 0"]);
    assert!(run(1).said().contains("--max-bad allows 1") && !folder.path("all.jsonl").exists());
    assert_eq!(folder.read("r"), b"{\"id\":[]}\n".repeat(2));
    run(2).warned();
    assert_eq!(folder.read("all.jsonl"), b"{}\n{}\n");
}

#[test]
fn nothing_after_the_record_that_stops_a_run_is_written() {
    let lines: String = (1..2000)
        .map(|id| if id % 10 == 0 { "{\"x\":1}\n".into() } else { format!("{{\"id\":{id}}}\n") })
        .collect();
    let run = folder().run("convert -s item.proto --from jsonl --to jsonl --skip-bad --max-bad 2", lines);
    let output = String::from_utf8(run.0.stdout).unwrap();
    assert_eq!((output.lines().count(), output.lines().last()), (27, Some("{\"id\":29}")));
}

#[test]
fn a_run_that_fails_without_rejects_leaves_the_earlier_ones() {
    let folder = folder();
    folder
        .write("r", "old")
        .run("convert -s item.proto none.pb --skip-bad --rejects r", "")
        .fails(1, &["none.pb"]);
    assert_eq!(folder.read("r"), b"old");
}

#[test]
fn a_framing_passes_over_files_of_text_and_an_empty_one_is_told() {
    let folder = folder();
    folder.write("log", "0809").write("none.json", "");
    let (good, said) =
        folder.run("convert -s item.proto 4.jsonl.gz none.json log --from-framing hex", "").warned();
    assert_eq!((&*good, &*said), ("{\"id\":4}\n{\"id\":9}\n", "warning: none.json is empty\n"));
}

#[test]
fn a_named_format_passes_over_the_inputs_whose_extension_is_of_another_encoding() {
    let folder = Folder::new();
    folder.write("a.jsonl", LINES).write("b", DELIMITED);
    let joined = folder.run("convert -s item.proto a.jsonl b --from protobuf-stream", "").ok();
    assert_eq!(joined, LINES.repeat(2));
    for name in ["c.bin", "d"] {
        folder.run(&format!("convert -s item.proto a.jsonl --to flatbuffers-stream -o {name}"), "").ok();
    }
    assert_eq!(folder.run("convert -s item.proto c.bin d --from flatbuffers-stream", "").ok(), joined);
    folder.run("diff -s item.proto c.bin d --from flatbuffers-stream", "").ok();
}
