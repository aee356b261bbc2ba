//! `protoc-gen-triwire`, on requests that are made here. `official` runs it under protoc and buf.

use serde_json::{Value, json};

use crate::{Folder, PLUGIN};

const SCHEMA: &str = "-s plugin.proto --json-style plain";

/// The response to a request for `item.proto`, whose source info gives `Item` two comments, and puts an enum first.
fn respond(folder: &Folder, parameter: &str) -> Value {
    folder.write("plugin.proto", r#"import "google/protobuf/compiler/plugin.proto";"#);
    folder.run("protoc -o set.pb item.proto", "").ok();
    let set = folder.run(&format!("convert set.pb {SCHEMA} -t FileDescriptorSet"), "").ok();
    let mut files = serde_json::from_slice::<Value>(&set).unwrap()["file"].take();
    let item = json!({"path": [4, 0], "span": [2, 0, 9], "leading_comments": " Above.\n", "trailing_comments": " After.\n"});
    files[0]["source_code_info"] = json!({"location": [item, {"path": [5, 0], "span": [0, 19, 39]}]});

    let request = json!({
        "file_to_generate": ["item.proto"], "parameter": parameter, "proto_file": files, "compiler_version": {"major": 7}
    });
    let encode = format!("convert {SCHEMA} -t CodeGeneratorRequest --from json --to protobuf");
    let response = folder.run_other(PLUGIN, "", folder.run(&encode, request.to_string()).ok()).ok();
    let decode = format!("convert {SCHEMA} -t CodeGeneratorResponse --from protobuf");
    serde_json::from_slice(&folder.run(&decode, response).ok()).unwrap()
}

#[test]
fn it_writes_what_gen_writes_with_the_same_flags() {
    let folder = Folder::new();
    folder.write(
        "item.proto",
        crate::PROTO.replace("message Item {", "enum Kind { K = 0; }\n// Above.\nmessage Item { // After.\n"),
    );
    let attribute = r#"type-attribute=Item=#[doc(alias("a,\")","b"))]"#;
    for (parameter, flags, names) in [
        ("", "--lang rust -o out", &["mod.rs"][..]),
        (
            &*format!("{attribute},std-string,without=json,without=views"),
            &*format!("--lang rust --{attribute} --std-string --without json,views -o out"),
            &["mod.rs"],
        ),
        ("lang=js,runtime=./v1.js", "--lang js --runtime ./v1.js -o out", &["item.mjs", "item.d.mts"]),
        ("lang=fbs", "--lang fbs -o out/item.fbs", &["item.fbs"]),
    ] {
        folder.run(&format!("gen item.proto {flags}"), "").ok();
        let text = |name| String::from_utf8(folder.read(&format!("out/{name}"))).unwrap();
        let files: Vec<_> = names.iter().map(|name| json!({"name": name, "content": text(name)})).collect();
        assert!(text(names.last().unwrap()).contains("Above."));
        let expected =
            json!({"supported_features": 3, "minimum_edition": 998, "maximum_edition": 1001, "file": files});
        assert_eq!(respond(&folder, parameter), expected, "{parameter}");
    }
}

#[test]
fn a_mistake_is_reported_in_the_response() {
    let folder = Folder::new();
    for (parameter, words) in [
        ("std-strings", "--std-strings"),
        ("lang=bfbs", "lang=rust"),
        ("runtime=x", "--lang js"),
        ("extern-path=none=::x", "`none`"),
    ] {
        let response = respond(&folder, parameter);
        assert!(
            response["error"].as_str().unwrap().contains(words) && response["file"].is_null(),
            "{response}"
        );
    }
    folder.run_other(PLUGIN, "", "what is this?").fails(1, &["no request"]);
    folder.run_other(PLUGIN, "", "\x08\x01").fails(1, &["no request"]);
    folder.run_other(PLUGIN, "--wrong", "").fails(2, &["--wrong"]);
}
