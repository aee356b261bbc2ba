use crate::{Folder, gzip};

const TEXT: &str = "id: 7\nnext {\n  note: \"é\"\n}\n";
const PROTOBUF: &[u8] = b"\x08\x07\x1a\x04\x12\x02\xc3\xa9";

#[test]
fn text_follows_from_its_extensions() {
    let folder = Folder::new();
    for name in ["a.txtpb", "a.textproto", "a.textpb", "a.PBTXT"] {
        folder.run(&format!("convert -s item.proto --from protobuf -o {name}"), PROTOBUF).ok();
        assert_eq!(folder.read(name), TEXT.as_bytes());
        assert_eq!(folder.run(&format!("convert {name} -s item.fbs --to protobuf"), "").ok(), PROTOBUF);
    }
    assert_eq!(
        folder.run("convert a.txtpb -s item.proto", "").text(),
        "{\"id\":7,\"next\":{\"note\":\"é\"}}\n"
    );
}

#[test]
fn text_is_read_as_people_save_it() {
    let windows = format!("\u{feff}# A comment.\n{TEXT}").replace('\n', "\r\n");
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for input in [gzip(TEXT.as_bytes()), utf16, windows.into()] {
        assert_eq!(Folder::new().run("convert -s item.proto --from text --to text", input).text(), TEXT);
    }
}

#[test]
fn text_is_one_record_of_a_stream() {
    let folder = Folder::new();
    assert_eq!(folder.run("convert -s item.proto --from text --to jsonl", "id: 1").text(), "{\"id\":1}\n");
    assert_eq!(folder.run("convert -s item.proto --from jsonl --to text", "{\"id\":1}\n").text(), "id: 1\n");
}

#[test]
fn unknown_data_is_shown_or_refused_unless_it_is_ignored() {
    let folder = Folder::new();
    let (print, read) =
        ("convert -s item.proto --from protobuf --to text", "convert -s item.proto --from text");
    assert_eq!(folder.run(print, "\x08\x01\x78\x02").text(), "id: 1\n15: 2\n");
    assert_eq!(folder.run(&format!("{print} --ignore-unknown"), "\x08\x01\x78\x02").text(), "id: 1\n");
    folder.run(read, "id: 1\nnxet {}").fails(1, &["\"next\"", "line 2, column 1", "--ignore-unknown"]);
    assert_eq!(folder.run(&format!("{read} --ignore-unknown"), "id: 1\n15: 2").text(), "{\"id\":1}\n");
    folder.run(read, "next {".repeat(100_000)).fails(1, &["limit", "--max-depth"]);
}

#[test]
fn compare_takes_text() {
    let report = Folder::new().write("a.txtpb", TEXT).run("compare a.txtpb -s item.proto --json", "").ok();
    let report: serde_json::Value = serde_json::from_slice(&report).unwrap();
    assert_eq!(report["formats"][1]["bytes"], PROTOBUF.len());
}
