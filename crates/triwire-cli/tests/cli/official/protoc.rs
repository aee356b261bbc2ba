use std::fs;

use super::{Case, in_corpus, named_by};
use crate::Folder;
use crate::protoc::tree;

/// Holds the verdict, standard output and the file `set` to protoc's. Returns the output, if it succeeded.
#[track_caller]
fn same(folder: &Folder, line: &str, input: impl AsRef<[u8]>) -> Option<Vec<u8>> {
    let outcome = |run: crate::Run| {
        let set = fs::read(folder.path("set")).inspect(|_| fs::remove_file(folder.path("set")).unwrap());
        (run.0.status.success().then_some(run.0.stdout), set.ok())
    };
    let official = outcome(folder.run_other(named_by("PROTOC"), line, &input));
    assert!(outcome(folder.run(&format!("protoc {line}"), &input)) == official, "{line}");
    official.0
}

#[test]
#[ignore = "needs PROTOC"]
fn each_spelling_gives_the_set_of_protoc() {
    let folder = tree();
    folder.write("flags", "-Ia\n--proto_path=b\n").write("w.proto", r#"import "v/z.proto";"#);
    let absolute = folder.path("b").display().to_string();
    for line in [
        "-Ia -Ib -oset x.proto z.proto",
        "-Ia:b -o set x.proto z.proto sub/y.proto",
        "-I=a -I b: --descriptor_set_out=set z.proto a/x.proto x.proto --include_imports",
        "--proto_path=./a/ --proto_path b --descriptor_set_out set a//sub/./y.proto",
        "-Inone -Ib -Ia -oset x.proto",
        "@flags -oset x.proto",
        "-oset ./b/z.proto item.proto",
        "-Iv=b -I. -oset --include_imports w.proto b/z.proto",
        "-Iv/z.proto=b/z.proto -oset v/z.proto",
        "-Ia/../b -oset a/../b/z.proto",
        "-oset google/protobuf/timestamp.proto",
        &format!("-I{absolute} -oset {absolute}/z.proto"),
        "--version",
    ] {
        assert!(same(&folder, line, "").is_some(), "{line}");
    }
    for line in [
        "-Ia:b -oset b/x.proto",
        "-Ia -oset b/z.proto",
        "-Ib -oset a/../b/z.proto",
        "-I. -Ib -oset a/x.proto",
        "-I. -Ib -oset b/z.proto z.proto",
        &format!("-Ib -oset {absolute}/z.proto"),
        "-oset",
        "item.proto",
        "--decode_raw item.proto",
        "-oset --decode=Item item.proto",
    ] {
        assert!(same(&folder, line, "").is_none(), "{line}");
    }
}

#[test]
#[ignore = "needs PROTOC"]
fn messages_are_encoded_and_decoded_as_by_protoc() {
    let folder = tree();
    for text in [
        "",
        r#"y { z { i: -1 } n: 0 } at { seconds: 9 } note: "é🌦\n" raw: "\377\0" reals: [0.1, -inf, 1e300]"#,
        "counts { key: 'b' value: 2 } counts { value: 1 } counts { key: 'a' }",
        "counts { key: 'b' value: 3 } counts { key: 'a' } counts { key: 'b' value: 1 }",
        "y { z {} }",
    ] {
        let bytes = same(&folder, "-Ia:b --encode=p.X x.proto", text).unwrap();
        let bytes = [&bytes[..], b"\x78\x01"].concat();
        same(&folder, "-Ia:b --decode p.X x.proto", &bytes).unwrap();
        same(&folder, "--decode_raw", &bytes).unwrap();
    }
}

#[test]
#[ignore = "needs PROTOC and TRIWIRE_CORPUS"]
fn the_corpus_gives_the_bytes_of_protoc() {
    let (folder, mut encoded) = (Folder::new(), 0);
    for case in Case::all(".proto") {
        let schema = case.arguments();
        same(&folder, &format!("-oset {schema}"), "").unwrap();
        for sample in case.samples.iter().filter(|sample| sample.format == "protobuf") {
            let (bytes, ty) = (fs::read(in_corpus(&sample.file)).unwrap(), &sample.r#type);
            println!("{}", sample.file);
            same(&folder, "--decode_raw", &bytes).unwrap();
            let text = same(&folder, &format!("--decode={ty} {schema}"), &bytes).unwrap();
            // Both refuse the text of an unknown field, so only some samples come back.
            encoded += usize::from(same(&folder, &format!("--encode={ty} {schema}"), text).is_some());
        }
    }
    assert!(encoded > 10, "only {encoded} samples came back from text");
}
