//! `triwire check`

use crate::Folder;

#[test]
fn valid_schemas_of_both_languages_pass_and_each_mistake_is_shown() {
    let folder = Folder::new();
    folder.write("good.proto", "syntax = \"proto3\"; message A {}");
    folder.write("good.fbs", "table A {}");
    folder.write("bad.proto", "syntax = \"proto3\"; message A { B b = 1; }");
    folder.write("bad.fbs", "table A { b: B; }");
    folder.write("notes.txt", "no schema");
    folder.run("check good.proto good.fbs", "").ok();
    folder.run("check bad.proto good.fbs bad.fbs", "").fails(1, &["bad.proto:1:32", "bad.fbs:1:14"]);
    folder.run("check notes.txt", "").fails(1, &["notes.txt is not a .proto"]);
}

#[test]
fn json_lists_the_mistakes() {
    let folder = Folder::new();
    folder.write("bad.fbs", "table A { b: B; }");
    let parse = |bytes: &[u8]| serde_json::from_slice::<serde_json::Value>(bytes).unwrap();
    let valid = parse(&folder.run("check item.fbs --json", "").ok());
    assert_eq!(valid, serde_json::json!({"breaks": [], "errors": []}));
    let run = folder.run("check item.fbs bad.fbs --json", "");
    assert!(parse(&run.0.stdout)["errors"][0].as_str().unwrap().contains("bad.fbs:1:14"));
    run.fails(1, &["bad.fbs:1:14"]);
}
