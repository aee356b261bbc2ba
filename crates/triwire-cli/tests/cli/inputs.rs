//! No output replaces an input of another kind.

use std::fs::{self, File};

use crate::{Folder, LINES, Run};

const OUTER: &str =
    "syntax = 'proto3'; import 'item.proto'; message Outer { uint32 id = 1; string note = 2; }";

#[test]
fn data_and_schemas_are_spared_by_any_path() {
    for (line, file) in [
        ("infer a.jsonl -o @", "a.jsonl"),
        ("infer - -o @", "a.jsonl"),
        ("compare a.jsonl --html @", "a.jsonl"),
        ("compare - --html @", "a.jsonl"),
        ("convert a.jsonl -s outer.proto --to jsonl -o @", "outer.proto"),
        ("convert a.jsonl -s outer.proto --to jsonl -o @", "item.proto"),
        ("protoc outer.proto -o @", "item.proto"),
    ] {
        let folder = Folder::new();
        let before = folder.write("a.jsonl", LINES).write("outer.proto", OUTER).read(file);
        fs::hard_link(folder.path(file), folder.path("hard")).unwrap();
        #[cfg(unix)]
        std::os::unix::fs::symlink(file, folder.path("soft")).unwrap();
        for name in [file, &format!("./{file}"), "hard", if cfg!(unix) { "soft" } else { file }] {
            let mut command = folder.command(&line.replace('@', name));
            let run = Run(command.stdin(File::open(folder.path("a.jsonl")).unwrap()).output().unwrap());
            run.fails(1, &[name, "is an input"]);
            assert_eq!(folder.read(name), before, "{line}");
        }
    }
}

#[test]
fn flatc_writes_a_file_anew_only_in_its_own_format() {
    let folder = Folder::new();
    folder.write("a.json", "{id:1}").run("flatc -b -t item.fbs a.json", "").ok();
    folder.run("flatc -b --raw-binary item.fbs -- a.bin", "").ok();
    folder.run("flatc -b --schema item.fbs", "").ok();
    folder.write("binary.json", folder.read("a.bin")).write("text.bin", "{}");
    folder.write("odd.fbs", "table T {} root_type T; file_extension \"fbs\";").write("odd.json", "{}");
    for line in [
        "-t --raw-binary item.fbs -- binary.json",
        "-b item.fbs text.bin",
        "-b odd.fbs odd.json",
        "-b --schema item.bfbs",
    ] {
        folder.run(&format!("flatc {line}"), "").fails(1, &["is an input"]);
    }
}

#[test]
fn a_page_and_a_descriptor_set_do_not_replace_a_schema() {
    let folder = Folder::new();
    folder.write("a.jsonl", LINES);
    for (line, name) in [("compare a.jsonl --html", "page"), ("protoc item.proto -o", "a.binpb")] {
        folder.run(&format!("{line} item.fbs"), "").fails(1, &["item.fbs", "it exists"]);
        for _ in 0..2 {
            folder.run(&format!("{line} {name}"), "").ok();
        }
    }
}
