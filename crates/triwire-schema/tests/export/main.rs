//! The text of exported schemas. What they mean is tested with the engine, in `triwire-dynamic`.

use triwire_schema::Compiler;
use triwire_schema::export::{to_fbs, to_proto};
use triwire_schema::model::Model;

fn compile(name: &str, text: &str) -> Model {
    Compiler::default().compile_text(name, text.as_bytes()).unwrap()
}

fn fbs(proto: &str) -> String {
    let fbs = to_fbs(&compile("a.proto", proto)).unwrap();
    compile("a.fbs", &fbs);
    fbs
}

fn proto(fbs: &str) -> String {
    let proto = to_proto(&compile("a.fbs", fbs)).unwrap();
    compile("a.proto", &proto);
    proto
}

#[track_caller]
fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

#[test]
fn library() {
    insta::assert_snapshot!(to_fbs(&compile("library.proto", include_str!("library.proto"))).unwrap());
}

#[test]
fn game() {
    insta::assert_snapshot!(to_proto(&compile("game.fbs", include_str!("game.fbs"))).unwrap());
}

#[test]
fn a_schema_is_not_exported_to_its_own_language() {
    let error = to_fbs(&compile("a.fbs", "table T {}")).unwrap_err().to_string();
    assert_holds(&error, "a.fbs is a FlatBuffers schema already");
    let error = to_proto(&compile("a.proto", "message M {}")).unwrap_err().to_string();
    assert_holds(&error, "a.proto is a Protobuf schema already");
}

#[test]
fn a_slot_or_a_tag_without_a_field_number_is_named() {
    let refusal = |text: &str| to_proto(&compile("a.fbs", text)).unwrap_err().to_string();
    let fields = |count| (0..count).map(|slot| format!("f{slot}:bool;\n")).collect::<String>();
    let error = refusal(&format!("table T {{\n{}}}", fields(19_000)));
    assert_holds(&error, "`T.f18999` has the slot 18999, and Protobuf has no field number 19000");
    assert_holds(&error, "a.fbs:19001:1");
    for tag in [-1, 19_000, 19_999, 1 << 29] {
        let error = refusal(&format!("namespace n; table T {{}} union U : int {{ T = {tag} }}"));
        assert_holds(&error, &format!("`n.U.T` has the tag {tag}, and Protobuf has no field number {tag}"));
    }
    assert_holds(&proto("table T {} union U : int { T = 536870911 }"), "T T = 536870911;");
}

#[test]
fn numbers_above_1023_are_listed_under_their_slot() {
    let text = fbs("message M { optional int32 last = 1023;\n// Far.\nrequired bool far = 5000; }");
    assert_holds(&text, "unused_1022:ubyte (deprecated);\n  last:int = null;\n");
    assert_holds(&text, "  _protobuf_fields:[ubyte];\n  //   Far.\n  //   far = 5000  // required\n}");
}

#[test]
fn defaults_are_spelled_exactly() {
    for (ty, default, expected) in [
        ("float", "nan", "nan"),
        ("float", "-inf", "-inf"),
        ("float", "-0.0", "-0.0"),
        ("float", "1e-45", "1e-45"),
        ("float", "3.4028235e38", "3.4028234663852886e38"),
        ("double", "0.1", "0.1"),
        ("long", "-9223372036854775808", "-9223372036854775808"),
        ("ulong", "0xffffffffffffffff", "18446744073709551615"),
        ("string", r#""é\x001\\""#, r#""é\0001\\""#),
    ] {
        assert_holds(
            &proto(&format!("table T {{ a:{ty} = {default}; }}")),
            &format!("[default = {expected}];"),
        );
    }
}

#[test]
fn a_root_type_is_the_only_message_that_no_other_uses() {
    let root =
        |text| fbs(&format!("edition = '2023'; {text}")).split_once("root_type ").map(|it| it.1.to_owned());
    assert_eq!(root("message A {} message B { A a = 1; map<int32, B> more = 2; }").as_deref(), Some("B;\n"));
    assert_eq!(root("message A {} message B {}"), None);
    assert_eq!(root("message A { B b = 1; } message B { A a = 1; }"), None);
}

#[test]
fn built_in_types_are_there_only_if_used() {
    let text = fbs("import 'google/protobuf/descriptor.proto'; import 'google/protobuf/wrappers.proto';
        extend google.protobuf.FieldOptions { optional bool secret = 5000; }
        message M { optional google.protobuf.BoolValue on = 1; }");
    assert_eq!(text.matches("table ").count(), 2, "{text}");
}

#[test]
fn a_comment_stays_with_its_own_declaration() {
    let text = proto(
        "// Far above.

        table T { a:int; b:string = \"// ;\\\"\"; // Of b.
          c:int; /* Of c,
          and no other. */
          d:int; /* Before e. */ e:int;
          /* Of f. */ // Or not.
          f:int (deprecated); // Has */
          g:int; /* Of g. */
        }",
    );
    let comments: Vec<_> =
        text.lines().skip(1).map(str::trim).filter(|line| line.starts_with("//")).collect();
    assert_eq!(comments, ["// Of b.", "// Has */", "// Of g."], "{text}");
    assert_holds(&text, "// Of b.\n  optional string b");
}

#[test]
fn the_comment_of_a_oneof_stands_above_its_first_field() {
    let text = fbs("message M {
          // How to pay.
          oneof payment {  // Never both.
            string card = 3;
            // In cents.
            int32 cash = 1;
          }
          oneof silent { string note = 2; }
          // Rare.
          oneof far { bool flag = 5000; }
        }");
    assert_holds(&text, "{\n  // oneof payment: How to pay.\n  // Never both.\n  /// In cents.\n  cash:");
    assert_holds(&text, "// oneof payment\n  note:string;  // oneof silent\n  card:");
    assert_holds(&text, "  // oneof far: Rare.\n");
}

#[test]
fn a_schema_without_types_still_declares_something() {
    assert_holds(&fbs("syntax = 'proto3';"), "\nnamespace;\n");
    assert_eq!(fbs("package a; service S {}").matches("namespace a;").count(), 1);
    assert_holds(&proto("namespace a;"), "syntax");
}
