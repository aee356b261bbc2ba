//! Files as people save them give the result of the clean file.

use crate::{DELIMITED, Folder, LINES, gzip, zstd};

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

/// With each line end in each encoding, and each of those in another container.
fn saved(text: &str) -> Vec<Vec<u8>> {
    type Container = fn(&[u8]) -> Vec<u8>;
    let containers: [Container; 4] = [
        <[u8]>::to_vec,
        |bytes| [gzip(&bytes[..5]), gzip(b""), gzip(&bytes[5..])].concat(),
        zstd,
        |bytes| [&b"\x5e\x2a\x4d\x18\x01\0\0\0x"[..], &zstd(&bytes[..5]), &zstd(&bytes[5..])].concat(),
    ];
    let encoded = [text.trim().into(), text.replace('\n', "\r\n"), text.replace('\n', "\r")].map(|text| {
        let marked = format!("\u{feff}{text}");
        let (little, big) = (u16::to_le_bytes, u16::to_be_bytes);
        let wide = [utf16(&marked, little), utf16(&marked, big)];
        [text.into_bytes(), marked.into_bytes()].into_iter().chain(wide)
    });
    let files = encoded.into_iter().flatten().zip(containers.iter().cycle());
    files.flat_map(|(bytes, container)| [container(&bytes), bytes]).collect()
}

#[test]
fn records_in_any_layout_encoding_and_container() {
    let folder = Folder::new();
    let lines = str::from_utf8(LINES).unwrap();
    let pretty = lines.replace('{', "{\n  ").replace(',', ",\n  ").replace('}', "\n}");
    let array = format!("[\n{}]\n", pretty.replacen('}', "},", 1));
    for file in [lines.replace('\n', "\n \n"), pretty, array].iter().flat_map(|text| saved(text)) {
        folder.write("IN.JSONL", &file);
        let converted = folder.run("convert IN.JSONL -s item.proto --to protobuf-stream", "").ok();
        assert_eq!(converted, DELIMITED, "{}", file.escape_ascii());
    }
}

#[test]
fn one_message_in_any_encoding_and_container() {
    let folder = Folder::new();
    for (format, text) in [("json", "{\n\"id\": 7\n}\n"), ("text", "# Seven\nid: 7\n")] {
        for file in saved(text) {
            let converted = folder.run(&format!("convert -s item.fbs --from {format} --to protobuf"), &file);
            assert_eq!(converted.ok(), b"\x08\x07", "{}", file.escape_ascii());
        }
    }
}

#[test]
fn schemas_and_their_imports_in_any_encoding_and_container() {
    let proto = [
        "syntax = \"proto3\";\nimport \"part.proto\";\n\n// Café\n// two\nmessage A {\n  B b = 1; // After\n}\n",
        "syntax = \"proto3\";\n/* One\n * more */\nmessage B {}\n",
    ];
    let fbs = [
        "include \"part.fbs\";\n\n// Café\n// two\ntable A {\n  b: B; // After\n}\n",
        "/// One\n/// more\ntable B {}\n",
    ];
    let folder = Folder::new();
    for (language, other, [main, part]) in [("proto", "fbs", proto), ("fbs", "proto", fbs)] {
        let export = |main: &[u8], part: &[u8]| {
            folder.write(&format!("main.{language}"), main).write(&format!("part.{language}"), part);
            folder.run(&format!("gen main.{language} --lang {other}"), "").text()
        };
        let clean = export(main.as_bytes(), part.as_bytes());
        assert!(["Café", "two", "After", "more"].iter().all(|word| clean.contains(word)), "{clean}");
        for (main, part) in saved(main).into_iter().zip(saved(part)) {
            assert_eq!(export(&main, &part), clean, "{}", main.escape_ascii());
        }
    }
}

#[test]
fn the_name_of_a_schema_may_be_in_upper_case_and_tell_its_compression() {
    let folder = Folder::new();
    folder.run("gen item.proto --lang descriptor -o set.binpb.gz", "").ok();
    folder.run("gen item.fbs --lang bfbs -o item.bfbs.zst", "").ok();
    folder.write("A.PROTO.GZ", gzip(crate::PROTO.as_bytes())).write("B.FBS", crate::FBS);
    for schema in ["set.binpb.gz", "item.bfbs.zst", "A.PROTO.GZ", "B.FBS"] {
        let line = format!("convert -s {schema} --from jsonl --to protobuf-stream");
        assert_eq!(folder.run(&line, LINES).ok(), DELIMITED);
    }
}

#[test]
fn a_damaged_schema_file_is_named() {
    let folder = Folder::new();
    folder.write("odd.proto", b"\xff\xfem\0e").run("check odd.proto", "").fails(1, &["odd.proto:1:1"]);
    folder.write("cut.fbs", &gzip(crate::FBS.as_bytes())[..20]);
    folder.run("check cut.fbs", "").fails(1, &["cannot read cut.fbs"]);
    folder.write("bomb.fbs", zstd(&[b' '; 1 << 20]).repeat(10_000));
    folder.run("check bomb.fbs", "").fails(1, &["limit"]);
}

#[test]
fn an_exact_number_may_be_written_in_any_way() {
    let folder = Folder::new();
    for style in ["proto", "flatc", "plain"] {
        let line = format!("convert -s item.proto --from jsonl --to protobuf-stream --json-style {style}");
        let numbers = r#"{"id":"10"} {"id":10.0} {"id":1e1} {"id":"1.0E+1"}"#;
        assert_eq!(folder.run(&line, numbers).ok(), b"\x02\x08\x0a".repeat(4), "{style}");
        folder.run(&line, r#"{"id":10.5}"#).fails(1, &["id", "10.5"]);
    }
}

#[test]
fn utf16_without_a_mark_is_named() {
    let (folder, cause) = (Folder::new(), ["UTF-16 without a byte order mark"]);
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        for (from, text) in [("json", "{\"id\":1}"), ("jsonl", "{\"id\":1}\n{}\n"), ("text", "id: 1")] {
            let line = format!("convert -s item.proto --from {from} --to protobuf-stream");
            folder.run(&line, utf16(text, order)).fails(1, &cause);
        }
        folder.write("wide.fbs", utf16(crate::FBS, order)).run("check wide.fbs", "").fails(1, &cause);
    }
}
