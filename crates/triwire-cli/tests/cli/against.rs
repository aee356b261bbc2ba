//! `triwire check --against` and `--data`. The test target `evolution` covers the verdicts themselves.

use std::fs;

use serde_json::{Value, json};

use crate::{DELIMITED, Folder, LINES, PROTO, gzip};

impl Folder {
    fn proto(&self, name: &str, text: &str) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        self.write(name, format!("syntax = \"proto3\";\n{text}"))
    }

    /// The exit code must agree with it.
    #[track_caller]
    pub(crate) fn report(&self, line: &str, input: impl AsRef<[u8]>) -> Value {
        let output = self.run(&format!("check {line} --json"), input).0;
        let said = String::from_utf8_lossy(&output.stderr);
        let report: Value = serde_json::from_slice(&output.stdout).expect(&said);
        assert_eq!(output.status.code(), Some((report["breaks"] != json!([])).into()), "{report}");
        report
    }

    #[track_caller]
    fn breaks(&self, line: &str) -> Value {
        self.report(line, "")["breaks"].clone()
    }
}

#[test]
fn any_kind_of_schema_can_be_held_against_any_other() {
    let folder = Folder::new();
    folder.run("gen item.proto --lang descriptor -o item.binpb", "").ok();
    folder.run("gen item.fbs --lang bfbs -o item.bfbs", "").ok();
    folder.write("wide.proto", PROTO.replace("uint32", "uint64"));
    let kinds = ["item.proto", "item.fbs", "item.binpb", "item.bfbs"];
    for old in kinds {
        assert!(kinds.iter().all(|new| folder.breaks(&format!("{new} --against {old}")) == json!([])));
        assert_eq!(folder.breaks(&format!("wide.proto --against {old}")), json!(["flatbuffers"]));
    }
    let text = folder.run("check item.proto --against item.fbs", "").text();
    assert!(text.ends_with("JSON         safe (read with --json-style flatc)\n"), "{text}");
}

#[test]
fn the_verdict_on_json_follows_the_style_and_ignore_unknown() {
    let folder = Folder::new();
    folder
        .proto("old.proto", "message M { int32 a_b = 1; }")
        .proto("new.proto", "message M { int32 aB = 1; }");
    assert_eq!(folder.breaks("new.proto --against old.proto"), json!([]));
    let plain = folder.report("new.proto --against old.proto --json-style plain --ignore-unknown", "");
    assert_eq!((&plain["breaks"], &plain["json_style"]), (&json!(["json"]), &json!("plain")));
    folder.proto("none.proto", "message M { reserved 1; }");
    assert_eq!(folder.breaks("none.proto --against old.proto"), json!(["json"]));
    assert_eq!(folder.breaks("none.proto --against old.proto --ignore-unknown"), json!([]));
}

#[test]
fn hazards_are_notes_with_their_lines() {
    let folder = Folder::new();
    folder.proto("old.proto", "message M {\nreserved 2;\nint32 a = 1;\nint32 c = 3;\n}\nmessage Unused {}");
    folder.proto("new.proto", "message M {\noptional int32 a = 1;\nint32 b = 2;\n}");
    let report = folder.report("new.proto --against old.proto --ignore-unknown", "");
    let expected = [
        ("new.proto", 3, "M.a", "now has presence"),
        ("new.proto", 4, "M.b", "was reserved"),
        ("old.proto", 5, "M.c", "reserve its number"),
        ("old.proto", 7, "Unused", "the type is gone"),
    ];
    assert_eq!(
        (&report["breaks"], report["findings"].as_array().unwrap().len()),
        (&json!([]), expected.len())
    );
    for (found, (file, line, name, words)) in report["findings"].as_array().unwrap().iter().zip(expected) {
        assert_eq!(
            [&found["file"], &found["line"], &found["name"]],
            [&json!(file), &json!(line), &json!(name)]
        );
        assert!(found["reason"].as_str().unwrap().contains(words), "{found}");
    }
}

#[test]
fn roots_are_paired_across_new_names_and_type_narrows_the_check() {
    let folder = Folder::new();
    let service = |request| format!("service S {{ rpc Get({request}) returns (Kept); }} message Kept {{}}");
    let old =
        "package a; message Same { int32 s = 1; } message Was { int32 w = 1; } message Ask { int32 q = 1; }";
    let new =
        "package a; message Same { int32 s = 1; } message Is { int64 w = 1; } message Query { int32 r = 1; }";
    folder.proto("old.proto", &(old.to_owned() + &service("Ask")));
    folder.proto("new.proto", &(new.to_owned() + &service("Query")));
    for (flag, expected) in [
        ("", json!(["flatbuffers", "json"])),
        ("-t Same", json!([])),
        ("-t Was", json!(["flatbuffers"])),
        ("-t Is", json!(["flatbuffers"])),
        ("-t Query", json!(["json"])),
    ] {
        assert_eq!(folder.breaks(&format!("new.proto --against old.proto {flag}")), expected, "{flag}");
    }
    folder.write(
        "moved.proto",
        String::from_utf8(folder.read("new.proto")).unwrap().replace("package a", "package b"),
    );
    assert_eq!(folder.breaks("moved.proto --against old.proto"), json!(["flatbuffers", "json", "grpc"]));
    assert_eq!(
        folder.breaks("item.proto --against old.proto"),
        json!(["protobuf", "flatbuffers", "json", "grpc"])
    );
    folder.run("check new.proto --against old.proto -t Sane", "").fails(2, &["did you mean `Same`"]);
    folder
        .run("check item.proto --against old.proto -t Same", "")
        .fails(1, &["in the new version", "`Same`"]);
    folder.run("check new.proto --against old.proto --data - --from json", "{}").fails(2, &["--type"]);
}

#[test]
fn the_old_schema_takes_its_imports_from_its_own_tree() {
    let folder = Folder::new();
    for (tree, ty) in [("api", "int64"), ("v1", "int32")] {
        folder.proto(
            &format!("{tree}/shop/order.proto"),
            "import \"base/price.proto\"; message Order { Price p = 1; }",
        );
        folder.proto(&format!("{tree}/base/price.proto"), &format!("message Price {{ {ty} cents = 1; }}"));
    }
    folder.write("lone.proto", folder.read("v1/shop/order.proto"));
    for (old, expected) in [
        ("v1/shop/order.proto", json!(["flatbuffers"])),
        ("v1/shop/order.proto --against v1/base/price.proto", json!(["flatbuffers"])),
        ("lone.proto --against-include api", json!([])),
        ("lone.proto --against-include v1", json!(["flatbuffers"])),
    ] {
        assert_eq!(folder.breaks(&format!("api/shop/order.proto -I api --against {old}")), expected, "{old}");
    }
}

#[test]
fn an_import_from_the_new_side_is_not_called_safe() {
    let folder = Folder::new();
    let api = "import 'c.proto'; import 'google/protobuf/empty.proto'; message M { C c = 1; }";
    for name in
        ["v1/api/m.proto", "v2/api/m.proto", "copy/m.proto", "v2/common/m.proto", "v2/common/was.proto"]
    {
        folder.proto(name, api);
    }
    folder
        .proto("v1/common/c.proto", "message C { int32 a = 1; }")
        .proto("v2/common/c.proto", "message C { int64 a = 1; }");
    folder
        .proto("v2/api/all.proto", "import public 'c.proto';")
        .proto("copy/all.proto", "import public 'c.proto';");
    folder.proto("v2/api/own.proto", "message C { int64 a = 1; } message M { C c = 1; }");
    folder.write("v1/m.fbs", "include \"../item.fbs\";").write("v2/m.fbs", "include \"../item.fbs\";");
    folder.run("protoc -I v1/api -I v1/common m.proto -o v2/api/bare.binpb", "").ok();
    for line in [
        "v2/api/m.proto -I v2/common --against copy/m.proto",
        "v2/api/m.proto -I v2/common --against v2/api/bare.binpb",
        "v2/api/all.proto -I v2/common --against copy/all.proto",
        "v2/api/own.proto -I v2/common --against copy/m.proto",
        "v2/m.fbs --against v1/m.fbs",
        "v2/common/m.proto --against v2/common/was.proto",
    ] {
        let run = folder.run(&format!("check {line} --json"), "");
        assert!(run.0.stdout.is_empty(), "{line}");
        run.fails(1, &["cannot tell", "--against-include"]);
    }
    assert_eq!(
        folder.breaks("v2/api/m.proto -I v2/api -I v2/common --against v1/api/m.proto"),
        json!(["flatbuffers"])
    );
    let beside = folder.run("check v2/common/m.proto --against v2/common/was.proto", "");
    beside.fails(1, &["pass --against-include v2/common,"]);
    for line in [
        "v2/common/m.proto --against v2/common/was.proto --against-include v2/common",
        "v2/common/m.proto --against v2/common/m.proto",
        "v2/api/m.proto -I v2/common --against copy/m.proto --against-include v2/common",
    ] {
        let text = folder.run(&format!("check {line}"), "").text();
        assert!(text.starts_with("v2/common/c.proto:1: c.proto\n  note: both versions read"), "{text}");
    }
}

#[test]
fn imports_that_serve_only_options_may_be_shared() {
    let folder = Folder::new();
    folder.proto("vendor/rule.proto", "message Rule { string get = 1; }").proto(
        "vendor/marks.proto",
        "import public 'rule.proto'; import 'google/protobuf/descriptor.proto'; extend google.protobuf.MessageOptions { Rule rule = 5000; }",
    );
    let check = |body: &str| {
        let text = format!("import 'marks.proto'; message M {{ {body} }}");
        folder.proto("v1/m.proto", &text).proto("v2/m.proto", &text);
        folder.run("check v2/m.proto -I vendor --against v1/m.proto", "")
    };
    assert!(check("option (rule).get = 'a';").text().starts_with("Protobuf     safe"));
    check("Rule rule = 1;").fails(1, &["vendor/rule.proto", "--against-include vendor"]);
}

#[test]
fn a_number_that_may_mean_something_else_gets_a_note() {
    let folder = Folder::new();
    let types = "message A { int32 x = 1; } message B { int32 x = 1; }";
    folder.proto(
        "old.proto",
        &format!("{types} enum E {{ X = 0; }} message M {{ int32 age = 1; A at = 2; E e = 3; A same = 4; }}"),
    );
    folder.proto(
        "new.proto",
        &format!("{types} enum E {{ Y = 0; }} message M {{ int32 zip = 1; B at = 2; E e = 3; A same = 4; }}"),
    );
    let report = folder.report("new.proto --against old.proto", "");
    let notes = report["findings"].as_array().unwrap().iter().filter(|it| it["breaks"] == json!([]));
    let notes: Vec<_> = notes.map(|it| it["reason"].as_str().unwrap().split(':').next().unwrap()).collect();
    assert_eq!(notes, ["0 was `X`", "number 2 was of the type `A`, and is now `B`", "number 1 was `age`"]);
}

#[test]
fn the_first_record_that_differs_is_named_with_its_path_and_values() {
    let folder = Folder::new();
    let schema = |ty| {
        format!(
            "message M {{ repeated N list = 1; }} message N {{ map<string, V> map = 1; }} message V {{ {ty} v = 1; }}"
        )
    };
    folder.proto("old.proto", &schema("int64")).proto("new.proto", &schema("int32"));
    let lines = br#"{"list":[{"map":{"k":{"v":1}}}]} {"list":[{},{"map":{"k":{"v":4294967298}}}]} {}"#;
    let stream = folder.run("convert -s old.proto --from jsonl --to protobuf-stream", lines).ok();
    let report =
        folder.report("new.proto --against old.proto --data - --from protobuf-stream", gzip(&stream));
    let difference = json!({"path": "list[1].map[\"k\"].v", "old": "4294967298", "new": "2", "error": null});
    assert_eq!(report["data"], json!({"records": 2, "difference": difference}));

    let failed =
        &folder.report("new.proto --against old.proto --data - --from jsonl", lines)["data"]["difference"];
    assert_eq!((&failed["path"], &failed["old"]), (&difference["path"], &difference["old"]));
    assert!(failed["error"].as_str().unwrap().contains("record 2"), "{failed}");
}

#[test]
fn of_differences_in_many_batches_the_first_is_named() {
    let folder = Folder::new();
    folder.proto("old.proto", "message M { int64 v = 1; }").proto("new.proto", "message M { int32 v = 1; }");
    let lines = ["{\"v\":1}\n".repeat(30_000), "{\"v\":4294967298}\n".repeat(30_000)].concat();
    folder.write("data.jsonl", lines);
    assert_eq!(
        folder.report("new.proto --against old.proto --data data.jsonl", "")["data"]["records"],
        30_001
    );
}

#[test]
fn records_that_read_the_same_are_counted_and_bad_ones_are_bad_input() {
    let folder = Folder::new();
    let line = "check item.fbs --against item.proto --data -";
    let text = folder.run(&format!("{line} --from protobuf-stream"), DELIMITED).text();
    assert!(text.contains("\n2 records read the same under both schemas\n"), "{text}");
    let faulty = [b"{\"id\":true}\n", LINES].concat();
    folder.run(&format!("{line} --from jsonl"), &faulty).fails(1, &["id: ", "record 1", "--skip-bad"]);
    let (_, said) = folder.run(&format!("{line} --from jsonl --skip-bad"), &faulty).warned();
    assert!(said.contains("skipped 1 bad record of 3"), "{said}");
    folder.run(line, LINES).fails(2, &["--from"]);
    folder.run("check item.proto --from json", "").fails(2, &["--data"]);
    folder.run("check item.proto --against missing.proto", "").fails(1, &["missing.proto"]);
}

#[test]
fn control_characters_in_data_stay_off_the_terminal() {
    let folder = Folder::new();
    folder.write("moved.proto", PROTO.replace("note = 2", "note = 4"));
    let run = folder
        .run("check moved.proto --against item.proto --data - --from protobuf", b"\x12\x03\x1b\xc2\x9b");
    assert!(String::from_utf8_lossy(&run.0.stdout).contains("  old: \"\\u{1b}\\u{9b}\"\n  new: \"\"\n"));
    run.fails(1, &["breaks stored Protobuf and FlatBuffers"]);
}

#[test]
fn the_mark_of_a_bare_message_matters_in_the_plain_style() {
    let folder = Folder::new();
    let schema = |body: &str| format!("syntax = 'proto3'; message Root {{ {body} }}");
    folder.write("old.proto", schema("reserved 'triwire_bare'; oneof kind { int32 n = 2; }"));
    for body in ["oneof kind { int32 n = 2; }", "reserved 'triwire_bare'; oneof kind { int32 n = 5; }"] {
        folder.write("new.proto", schema(body));
        folder.run("check new.proto --against old.proto --json-style plain", "").fails(1, &["JSON"]);
        assert!(
            !String::from_utf8_lossy(&folder.run("check new.proto --against old.proto", "").0.stderr)
                .contains("JSON")
        );
    }
}

#[test]
fn a_renamed_root_is_found_beside_other_roots_and_inside_a_new_one() {
    let folder = Folder::new();
    let check = |old: &str, new: &str| {
        folder
            .write("old.proto", format!("syntax = 'proto3'; {old}"))
            .write("new.proto", format!("syntax = 'proto3'; {new}"));
        folder.run("check new.proto --against old.proto", "")
    };
    check("message A {} message B { string s = 1; }", "message A {} message C { int32 s = 1; int32 t = 2; }")
        .fails(1, &["Protobuf"]);
    check("message R { int32 a = 1; }", "message S { int32 a = 1; } message W { S s = 1; }").ok();
}
