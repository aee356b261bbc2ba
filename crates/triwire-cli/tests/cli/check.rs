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
