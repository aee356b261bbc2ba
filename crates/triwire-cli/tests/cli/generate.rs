//! `triwire gen`

use std::fs;

use crate::Folder;

const ORDER: &str = r#"syntax = "proto3"; package shop; import "money.proto";
message Order { string note = 1; acme.Money total = 2; }
message Refund { string reason = 1; }"#;
const MONEY: &str = r#"syntax = "proto3"; package acme; message Money { int64 cents = 1; }"#;

fn shop() -> Folder {
    let folder = Folder::new();
    folder.write("order.proto", ORDER).write("money.proto", MONEY);
    folder
}

/// The code, from a run that prints nothing.
#[track_caller]
fn code(folder: &Folder, arguments: &str) -> String {
    assert_eq!(folder.run(&format!("gen {arguments} --lang rust -o src/out"), "").text(), "");
    String::from_utf8(folder.read("src/out/mod.rs")).unwrap()
}

/// The line after each that is `line`.
fn lines_after<'a>(code: &'a str, line: &str) -> Vec<&'a str> {
    let lines = || code.lines().map(str::trim);
    lines().zip(lines().skip(1)).filter(|pair| pair.0 == line).map(|pair| pair.1).collect()
}

#[test]
fn it_writes_what_the_library_generates_into_a_new_folder() {
    let folder = shop();
    for schema in ["item.proto", "item.fbs", "order.proto"] {
        let expected = triwire_build::Config::new().generate(&[folder.path(schema)]).unwrap();
        assert_eq!(code(&folder, schema), expected);
        assert_eq!(fs::read_dir(folder.path("src/out")).unwrap().count(), 1);
    }
}

#[test]
fn several_schemas_and_their_imports_are_generated_once_each() {
    let code = code(&shop(), "order.proto item.proto money.proto");
    for name in ["Order", "Item", "Money"] {
        assert_eq!(code.matches(&format!("pub struct {name} {{")).count(), 1, "{name}");
    }
}

#[test]
fn include_folders_come_before_the_schemas_own() {
    let folder = shop();
    fs::create_dir(folder.path("vendor")).unwrap();
    folder.write("vendor/money.proto", MONEY.replace("cents", "pence"));
    assert!(code(&folder, "order.proto").contains("pub cents: i64"));
    assert!(code(&folder, "order.proto -I vendor").contains("pub pence: i64"));
}

#[test]
fn parts_can_be_left_out() {
    let marks =
        ["tw::Protobuf for", "ItemView", "tw::FlatBuffers for", "ItemTable", "unsafe {", "tw::Json for"];
    for (flags, expected) in [
        ("", [true; 6]),
        ("--without views", [true, false, true, true, true, true]),
        ("--without protobuf", [false, false, true, true, true, true]),
        ("--without flatbuffers,json", [true, true, false, false, false, false]),
        ("--without json --without views", [true, false, true, true, true, false]),
    ] {
        let code = code(&Folder::new(), &format!("item.proto {flags}"));
        assert_eq!(marks.map(|mark| code.contains(mark)), expected, "{flags}");
    }
}

#[test]
fn strings_and_derives_can_be_chosen() {
    let folder = Folder::new();
    assert!(code(&folder, "item.proto").contains("pub note: Str,"));
    let code = code(&folder, "item.proto --std-string --derive Eq,Item=Hash --derive Clone");
    assert!(code.contains("pub note: String,"));
    assert_eq!(lines_after(&code, "#[derive(Clone, Debug, PartialEq, Eq, Hash)]"), ["pub struct Item {"]);
}

#[test]
fn services_are_generated_on_request() {
    let folder = shop();
    let till = r#"syntax = "proto3"; package till; import "order.proto"; import "money.proto";
        service Till { rpc Pay(shop.Order) returns (acme.Money); }"#;
    folder.write("till.proto", till).write("mall.proto", r#"syntax = "proto3"; import "till.proto";"#);
    for (arguments, expected) in [
        ("till.proto", false),
        ("till.proto --tonic", true),
        ("till.proto --tonic --extern-path till=::other::till", true),
        ("mall.proto --tonic", true),
        ("mall.proto --tonic --extern-path till=::other::till", false),
        ("order.proto --tonic", false),
    ] {
        let code = code(&folder, arguments);
        let found = ["tonic", "pub struct TillClient", "pub trait Till"].map(|mark| code.contains(mark));
        assert_eq!(found, [expected; 3], "{arguments}");
    }
}

#[test]
fn a_service_that_cannot_be_generated_is_refused() {
    let folder = Folder::new();
    let proto = |request| {
        format!(
            "syntax = 'proto3'; message M {{ map<bool, M> m = 1; }} service S {{ rpc Get({request}) returns (M); }}"
        )
    };
    folder.write("s.proto", proto("M")).write("entry.proto", proto("M.MEntry"));
    folder.write("s.fbs", "table M {} rpc_service S { Get(M): M; }");
    let gen_with = |arguments| folder.run(&format!("gen {arguments} --lang rust -o out --tonic"), "");
    gen_with("s.proto --without protobuf").fails(1, &["`S`", "Protobuf", "left out"]);
    gen_with("s.fbs --without flatbuffers").fails(1, &["`S`", "FlatBuffers", "left out"]);
    gen_with("entry.proto").fails(1, &["`S.Get`", "`M.MEntry`"]);
    gen_with("s.proto --grpc-json --without json").fails(1, &["JSON", "left out"]);
    gen_with("s.proto --view-requests S --without views").fails(1, &["`S.Get`", "views", "left out"]);
    gen_with("s.proto --table-requests S --without flatbuffers").fails(1, &["`S.Get`", "tables", "left out"]);
    gen_with("s.proto --view-requests S --table-requests S").fails(1, &["`S`", "both"]);
    gen_with("s.proto --view-requests M").fails(1, &["`M`", "no gRPC method"]);
}

#[test]
fn each_flag_for_services_changes_their_code() {
    let folder = Folder::new();
    folder.write("s.proto", "syntax = 'proto3'; message M {} service S { rpc Get(M) returns (stream M); }");
    let plain = code(&folder, "s.proto --tonic");
    for (flags, mark) in [
        ("--without transport", "tonic::transport"),
        ("--default-stubs", "type GetStream"),
        ("--grpc-json", "fn json("),
        ("--view-requests=", "Owned<super::MView<'static>>"),
        ("--view-requests S --table-requests S.Get", "OwnedTable<super::MTable<'static>>"),
    ] {
        assert_ne!(
            code(&folder, &format!("s.proto --tonic {flags}")).contains(mark),
            plain.contains(mark),
            "{flags}"
        );
    }
}

#[test]
fn attributes_keep_to_their_scope() {
    let flags = r#"--type-attribute shop=#[must_use] --field-attribute shop.Order.note=#[doc="a=b"]"#;
    let code = code(&shop(), &format!("order.proto {flags}"));
    assert_eq!(lines_after(&code, "#[must_use]"), ["pub struct Order {", "pub struct Refund {"]);
    assert_eq!(lines_after(&code, r#"#[doc="a=b"]"#), ["pub note: Str,"]);
}

#[test]
fn a_mistyped_scope_is_refused() {
    let gen_with = |flag| shop().run(&format!("gen order.proto --lang rust -o out {flag}"), "");
    gen_with("--type-attribute shop.Ord=#[must_use]").fails(1, &["`shop.Ord`", "no type"]);
    gen_with("--field-attribute shop.Order.notes=#[doc(hidden)]")
        .fails(1, &["`shop.Order.notes`", "no field"]);
}

#[test]
fn an_extern_path_replaces_a_package() {
    let folder = shop();
    let code = code(&folder, "order.proto --extern-path acme=::money::acme");
    assert!(code.contains("pub total: Option<::money::acme::Money>,") && !code.contains("pub struct Money"));
    folder.run("gen order.proto --lang rust -o out --extern-path acne=::money", "").fails(1, &["`acne`"]);
}

#[test]
fn a_bad_schema_is_shown_in_place_and_the_old_code_stays() {
    let folder = shop();
    let before = code(&folder, "order.proto");
    folder.write("money.proto", "syntax = \"proto3\";\npackage acme;\nmessage Money { Cents cents = 1; }");
    folder.write("bad.fbs", "table A {\n  b: Missing;\n}");
    for (schema, words) in [
        ("order.proto", ["money.proto:3:17", "Cents cents = 1;", "^^^^^"]),
        ("bad.fbs", ["bad.fbs:2:6", "b: Missing;", "^^^^^^^"]),
    ] {
        folder.run(&format!("gen {schema} --lang rust -o src/out"), "").fails(1, &words);
        assert_eq!(folder.read("src/out/mod.rs"), before.as_bytes());
    }
}

#[test]
fn a_file_that_cannot_be_read_or_written_is_named() {
    let folder = Folder::new();
    folder.write("order.proto", ORDER);
    folder.run("gen absent.proto --lang rust -o out", "").fails(1, &["absent.proto"]);
    folder.run("gen order.proto --lang rust -o out", "").fails(1, &["money.proto", "order.proto:1:"]);
    assert!(!folder.path("out").exists());
    folder.run("gen item.proto --lang rust -o item.fbs", "").fails(1, &["cannot write item.fbs"]);
}

#[test]
fn an_exported_schema_is_printed_unless_a_file_is_named() {
    let folder = Folder::new();
    for (call, declaration) in
        [("gen item.proto --lang fbs", "table Item {"), ("gen item.fbs --lang proto", "message Item {")]
    {
        assert_eq!(folder.run(&format!("{call} -o exported"), "").text(), "");
        let exported = String::from_utf8(folder.read("exported")).unwrap();
        assert!(exported.contains(declaration), "{exported}");
        assert_eq!(folder.run(call, "").text(), exported);
    }
}

#[test]
fn javascript_is_named_after_the_first_schema_and_imports_the_runtime_that_is_given() {
    let folder = shop();
    for (flags, runtime) in [("", "triwire/v1"), (" --runtime /lib/v1.js", "/lib/v1.js")] {
        assert_eq!(folder.run(&format!("gen order.proto item.proto --lang js -o out{flags}"), "").text(), "");
        assert_eq!(fs::read_dir(folder.path("out")).unwrap().count(), 2);
        let [code, types] =
            ["out/order.mjs", "out/order.d.mts"].map(|file| String::from_utf8(folder.read(file)).unwrap());
        assert!(code.contains(&format!(" from \"{runtime}\";")), "{code}");
        for name in ["Order", "Item", "Money"] {
            assert!(code.contains(&format!("export const {name}Protobuf ")), "{name}");
            assert!(types.contains(&format!("export interface {name} {{")), "{name}");
        }
    }
}

#[test]
fn javascript_refuses_a_field_with_the_key_of_unknown_fields() {
    let folder = Folder::new();
    folder.write("m.proto", r#"syntax = "proto3"; message M { bool a = 1 [json_name = "$unknown"]; }"#);
    folder.run("gen m.proto --lang js -o out", "").fails(1, &["`M`", "$unknown"]);
    assert!(!folder.path("out").exists());
}

#[test]
fn a_wrong_call_exits_with_2() {
    let folder = Folder::new();
    for (arguments, word) in [
        ("--lang rust -o out", "<SCHEMA>"),
        ("item.proto -o out", "--lang"),
        ("item.proto --lang rust", "--output"),
        ("item.proto --lang js", "--output"),
        ("item.proto --lang js -o out --std-string", "--lang rust"),
        ("item.proto --lang rust -o out --runtime v1.js", "--lang js"),
        ("item.proto --lang descriptor", "--output"),
        ("item.fbs --lang bfbs", "--output"),
        ("item.proto --lang cobol -o out", "rust"),
        ("item.proto --lang rust -o out --without xml", "flatbuffers"),
        ("item.proto --lang rust -o out --extern-path acme", "no `=`"),
    ] {
        folder.run(&format!("gen {arguments}"), "").fails(2, &[word]);
    }
    assert!(!folder.path("out").exists());
}
