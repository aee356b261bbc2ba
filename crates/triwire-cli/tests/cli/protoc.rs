//! `triwire protoc`. `official` holds it to protoc itself.

use crate::Folder;

/// `a/x.proto` imports `a/sub/y.proto`, which imports `b/z.proto`.
pub fn tree() -> Folder {
    let folder = Folder::new();
    let x = r#"
        edition = "2023";
        package p;
        import "sub/y.proto";
        import "google/protobuf/timestamp.proto";
        // The first line.
        //
        //   An indented one.
        message X { // After the brace.
          /** A block. */
          Y y = 1; // After the field.
          google.protobuf.Timestamp at = 2;
          enum Early { EARLY = 0; }
          message Inner {}
          map<string, int32> counts = 3;
          oneof choice { Early early = 7; Inner inner = 8; }
          message Late {}
          string note = 4;
          bytes raw = 5;
          repeated double reals = 6;
        }"#;
    let y = r#"syntax = "proto3"; package p; import "z.proto"; message Y { Z z = 1; optional int32 n = 2; }"#;
    folder.write("a/x.proto", x).write("a/sub/y.proto", y);
    folder.write("b/z.proto", r#"syntax = "proto2"; package p; message Z { required int32 i = 1; }"#);
    folder.write("b/x.proto", r#"syntax = "proto3"; package other;"#);
    folder
}

/// The files in the set that `line` writes.
fn names(folder: &Folder, line: &str) -> Vec<String> {
    folder.run(&format!("protoc {line}"), "").ok();
    let text = folder.run("protoc --decode_raw", folder.read("set")).text();
    text.lines().filter_map(|line| line.strip_prefix("  1: ")).map(|name| name.replace('"', "")).collect()
}

#[test]
fn a_file_is_named_from_its_include_folder_however_that_is_spelled() {
    let folder = tree();
    folder.write("flags", "-Ib\n-oset\n");
    for line in [
        "-Ib -oset b/z.proto",
        "-I b -o set z.proto",
        "-I=./b/ --descriptor_set_out=set ./b//z.proto",
        "--proto_path=a --proto_path b --descriptor_set_out set z.proto z.proto",
        "@flags z.proto",
    ] {
        assert_eq!(names(&folder, line), ["z.proto"], "{line}");
    }
    assert_eq!(names(&folder, "-oset b/z.proto"), ["b/z.proto"]);
    assert_eq!(names(&folder, "-Iv=b -oset b/z.proto"), ["v/z.proto"]);
    assert_eq!(names(&folder, "-oset google/protobuf/any.proto"), ["google/protobuf/any.proto"]);
}

#[test]
fn a_file_without_a_name_of_its_own_is_refused() {
    let folder = tree();
    folder.run("protoc -Ia -Ib -oset b/x.proto", "").fails(1, &["hidden by", "x.proto"]);
    folder.run("protoc -Ia -oset b/z.proto", "").fails(1, &["b/z.proto is in no folder"]);
    folder.run("protoc -oset none.proto", "").fails(1, &["cannot find none.proto"]);
    folder.run("protoc -oset a/x.proto", "").fails(1, &["cannot find \"sub/y.proto\""]);
    folder.run("protoc @none", "").fails(1, &["cannot read none"]);
    assert!(!folder.path("set").exists());
}

#[test]
fn imports_are_in_the_set_only_if_asked_for() {
    let folder = tree();
    assert_eq!(names(&folder, "-Ia -Ib -oset x.proto z.proto"), ["x.proto", "z.proto"]);
    assert_eq!(names(&folder, "-Ia -Ib -oset x.proto sub/y.proto"), ["sub/y.proto", "x.proto"]);
    let all = ["z.proto", "sub/y.proto", "google/protobuf/timestamp.proto", "x.proto"];
    assert_eq!(names(&folder, "-Ia -Ib -oset --include_imports x.proto"), all);
}

#[test]
fn text_is_encoded_and_decoded_with_the_habits_of_protoc() {
    let (folder, text) = (tree(), "id: 7\nnote: \"\\303\\251\"\n");
    let bytes = folder.run("protoc --encode=Item item.proto", "id: 7 note: 'é'").ok();
    assert_eq!(bytes, b"\x08\x07\x12\x02\xc3\xa9");
    assert_eq!(folder.run("protoc --decode Item item.proto", &bytes).text(), text);
    assert_eq!(folder.run("protoc --decode_raw", &bytes).text(), "1: 7\n2: \"\\303\\251\"\n");

    let map = folder.run("protoc -Ia -Ib --encode=p.X x.proto", "counts { key: 'b' } counts { key: 'a' }");
    assert_eq!(map.ok(), b"\x1a\x05\x0a\x01b\x10\x00\x1a\x05\x0a\x01a\x10\x00");
    let (text, said) = folder.run("protoc --decode=p.Z b/z.proto", "\x10\x01").warned();
    assert!(text == "2: 1\n" && said.starts_with("warning: ") && said.contains("required"), "{said}");

    assert!(folder.run("protoc --encode=p.Z b/z.proto", "").warned().1.contains("required"));

    folder.run("protoc --decode_raw", "\x0a\x05a").fails(1, &["standard input", "byte"]);
    folder.run("protoc --encode=Item item.proto", "ld: 1").fails(1, &["line 1", "`triwire convert`"]);
}

#[test]
fn every_entry_of_a_map_is_printed_in_the_order_of_the_keys() {
    let entry = |(key, value)| format!("counts {{\n  key: \"{key}\"\n  value: {value}\n}}\n");
    let (folder, given) = (tree(), [("b", 3), ("a", 2), ("b", 1)]);
    let bytes = folder.run("protoc -Ia -Ib --encode=p.X x.proto", given.map(entry).concat()).ok();
    let printed = folder.run("protoc -Ia -Ib --decode=p.X x.proto", bytes).text();
    assert_eq!(printed, [given[1], given[0], given[2]].map(entry).concat());
}

#[test]
fn text_of_many_pieces_is_whole() {
    let (bytes, lines) = (b"\x0a\x02\x08\x07".repeat(40_000), "1 {\n  1: 7\n}\n".repeat(40_000));
    assert!(tree().run("protoc --decode_raw", bytes).text() == lines);
}

#[test]
fn a_long_text_is_read_as_a_whole_one_is() {
    let folder = Folder::new();
    let fields = "repeated M m = 1; repeated string s = 2; repeated E e = 3; optional int32 n = 4;";
    folder
        .write("m.proto", format!("syntax = 'proto3'; enum E {{ A = 0; B = 1; }} message M {{ {fields} }}"));
    let parts = [
        "m {\nm <\ns: '}>]\\'#'\n>\n# }\ns: \"\\\\\"\n}\n",
        "e:\nB\n,\ne: [\nA,\nB\n]\n",
        "s: 'a'\n'b' # '{\r\nm\n{}\n",
        "e: B\n",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let body: String = (0..40_000).map(|_| parts[random.usize(..parts.len())]).collect();
    let both = |text: String| {
        ["protoc --encode=M m.proto", "convert -s m.proto -t M --from text --to protobuf"]
            .map(|line| folder.run(line, &text))
    };
    for text in [format!("n: 1\n{body}"), format!("m {{\n{body}}}"), "e: B\n".repeat(60_000)] {
        let [pieces, whole] = both(text);
        assert!(pieces.ok() == whole.ok());
    }
    for fault in ["n: 2\n", "e:\nB: 1\n", "m {\n", "}\n", "s: '\n"] {
        let [pieces, whole] =
            both(format!("n: 1\n{body}{fault}{body}")).map(|run| String::from_utf8(run.0.stderr).unwrap());
        let cause = whole.lines().next().unwrap().strip_prefix("error: ").unwrap();
        assert!(cause.contains("line") && pieces.contains(cause), "{pieces} for {cause}");
    }
}

#[test]
fn other_flags_are_refused_by_name() {
    let folder = Folder::new();
    folder.run("protoc --rust_out=. item.proto", "").fails(2, &["--rust_out", "triwire gen --lang rust"]);
    folder.run("protoc -oset item.proto --cpp_out .", "").fails(2, &["--cpp_out", "protoc itself"]);
    folder.run("protoc item.proto", "").fails(2, &["--descriptor_set_out"]);
    folder.run("protoc -oset --decode=Item item.proto", "").fails(2, &["--decode"]);
    folder.run("protoc --decode=Itme item.proto", "").fails(2, &["did you mean `Item`"]);
    assert_eq!(folder.run("protoc --version", "").warned().0, "libprotoc 35.1\n");
}
