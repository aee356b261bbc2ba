//! Loading a schema, and finding a type in it.

use std::fs;

use tempfile::TempDir;
use triwire_dynamic::{JsonStyle, MessageType, Schema, SchemaError, SchemaOptions};

use crate::support::*;

fn schema(text: &str) -> Schema {
    Schema::from_proto(&format!(r#"syntax = "proto3"; {text}"#)).unwrap()
}

fn outcome(found: Result<MessageType, SchemaError>) -> String {
    found.map_or_else(|error| error.to_string(), |ty| ty.name().into())
}

#[test]
fn a_type_is_found_by_its_full_name_or_an_unambiguous_ending() {
    let schema =
        schema("package a.b; message One { message Item {} map<int32, int32> m = 1; } message Item {}");
    for (name, full_name) in [("a.b.Item", "a.b.Item"), (".a.b.One", "a.b.One"), ("One.Item", "a.b.One.Item")]
    {
        assert_eq!(outcome(schema.message(name)), full_name);
    }
    for (name, cause) in
        [("Item", "ambiguous"), ("ne", "no message"), ("Onr", "`One`?"), ("MEntry", "no message")]
    {
        assert!(outcome(schema.message(name)).contains(cause), "{}", outcome(schema.message(name)));
    }
}

#[test]
fn the_root_is_the_only_type_that_no_other_uses() {
    for (text, expected) in [
        ("message Leaf {} message Top { Leaf leaf = 1; }", "Top"),
        ("message Top { Top next = 1; map<int32, Top> more = 2; }", "Top"),
        (r#"import "google/protobuf/any.proto"; message Top {}"#, "Top"),
    ] {
        assert_eq!(outcome(schema(text).root()), expected);
    }
    assert!(outcome(schema("message A {} message B {}").root()).contains("several possible roots: `A`, `B`"));
    assert!(outcome(schema("message A { B b = 1; } message B { A a = 1; }").root()).contains("no root"));
}

#[test]
fn a_root_type_decides_and_only_a_table_can_be_a_root() {
    let types = "struct S { x:int; } table A {} union U { A } table B { u:U; }";
    let schema = Schema::from_fbs(types).unwrap();
    assert_eq!(outcome(schema.root()), "B");
    assert!(schema.message("S").is_err() && schema.message("U").is_err());
    assert_eq!(outcome(Schema::from_fbs(&format!("{types} root_type A;")).unwrap().root()), "A");
    assert!(outcome(Schema::from_fbs("struct Root { x:int; }").unwrap().root()).contains("no root"));
}

#[test]
fn the_json_style_is_the_schemas_own() {
    assert_eq!(proto3("message M {}").ty.json_style(), JsonStyle::Proto);
    assert_eq!(fbs("table M {}").ty.json_style(), JsonStyle::Flatc);
}

#[test]
fn an_included_type_keeps_the_identifier_of_its_own_file() {
    let (folder, library) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let main = folder.path().join("main.fbs");
    fs::write(library.path().join("part.fbs"), r#"table Part {} root_type Part; file_identifier "PART";"#)
        .unwrap();
    fs::write(&main, r#"include "part.fbs"; table Side {} table M {} root_type M; file_identifier "MAIN";"#)
        .unwrap();
    assert!(Schema::load(&main).unwrap_err().to_string().contains("part.fbs"));
    let schema = Schema::load_with(&main, &SchemaOptions::new().include(library.path())).unwrap();
    assert_eq!(outcome(schema.root()), "M");
    for (name, identifier) in [("M", b"MAIN"), ("Side", b"MAIN"), ("Part", b"PART")] {
        assert_eq!(&hex(&Subject::new(schema.message(name).unwrap()).build("{}"))[4..8], identifier);
    }
}
