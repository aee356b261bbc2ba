//! What people capture and paste. `inspect` shows it, and a command that fails on it says how to read it.

use base64::prelude::*;
use serde_json::{Value, json};

use crate::framings::{FRAMINGS, grpc, stream};
use crate::{Folder, gzip, zstd};

const RECORDS: [&str; 3] = [r#"{"id":7,"note":"thé"}"#, r#"{"id":8,"next":{"note":"inner"}}"#, r#"{"id":9}"#];
const ITEM: &[u8] = b"\x08\x07\x12\x10I? or so? why>>!";
/// Schema 7, and the first message of its file.
const CONFLUENT: &[u8] = b"\0\0\0\0\x07\0";
const TRAILERS: &[u8] = b"\x80\0\0\0\x0fgrpc-status:0\r\n";

fn lines() -> String {
    RECORDS.join("\n") + "\n"
}

fn messages(folder: &Folder, format: &str) -> [Vec<u8>; 3] {
    RECORDS.map(|json| folder.run(&format!("convert -s item.proto --from json --to {format}"), json).ok())
}

fn report(folder: &Folder, flags: &str, input: impl AsRef<[u8]>) -> Value {
    serde_json::from_slice(&folder.run(&format!("inspect - --json {flags}"), input).0.stdout).unwrap()
}

fn shows(report: &Value, value: &str) -> bool {
    report["map"].as_array().unwrap().iter().any(|row| row["value"].as_str().unwrap().contains(value))
}

/// Converts the input with the arguments that its report gives.
fn converted_as_told(folder: &Folder, report: &Value, input: impl AsRef<[u8]>) -> String {
    let arguments = report["convert"].as_array().unwrap().iter().map(|word| word.as_str().unwrap());
    folder.run(&format!("convert -s item.proto {}", Vec::from_iter(arguments).join(" ")), input).text()
}

/// The `flags` of a call, changed as the hint in what it `said` asks. The hint must not repeat any of them.
fn as_hinted(flags: &str, said: &str) -> String {
    let hint = said.lines().find(|line| line.starts_with("hint:")).unwrap_or_else(|| panic!("{said}"));
    let (hint, left_out) = hint.split_once("leave out ").unwrap_or((hint, ""));
    let passed = hint.split_once("pass ").map_or("", |(_, flags)| flags.split(',').next().unwrap());
    let given = Vec::from_iter(flags.split_whitespace());
    let kept = given.chunks(2).filter(|flag| {
        assert!(!format!("{passed} ").contains(&(flag.join(" ") + " ")), "{flags}: {said}");
        !format!("{passed} {left_out} ").contains(&format!("{} ", flag[0]))
    });
    kept.map(|flag| flag.join(" ") + " ").collect::<String>() + passed
}

#[test]
fn inspect_tells_each_framing_and_the_flags_that_read_it() {
    let folder = Folder::new();
    for format in ["protobuf", "flatbuffers"] {
        let bare = messages(&folder, format);
        for (framing, header) in FRAMINGS.into_iter().flat_map(|it| [(it, &[][..]), (it, CONFLUENT)]) {
            let input = stream(framing, &bare.each_ref().map(|message| [header, message].concat()));
            let given = format!("--from-framing {framing}");
            for flags in ["", "-s item.proto", "-s item.fbs", &given] {
                let found = report(&folder, flags, &input);
                let told = ["format", "framing", "damage"].map(|key| &found[key]);
                assert_eq!(
                    json!(told),
                    json!([format!("{format}-stream"), framing, null]),
                    "{flags} {found}"
                );
                assert_eq!(found["header"].is_null(), header.is_empty());
                assert!(shows(&found, "thé") && shows(&found, "inner"), "{found}");
                if flags.is_empty() {
                    assert_eq!(converted_as_told(&folder, &found, &input), lines());
                }
            }
        }
    }
}

#[test]
fn a_confluent_header_shows_its_schema_and_its_indexes() {
    let folder = Folder::new();
    let input = [b"\0\0\x01\x86\xa1\x04\x02\x06", ITEM].concat();
    let expected = json!({"name": "confluent", "schema_id": 100_001, "indexes": [1, 3]});
    for flags in ["", "--from-header confluent", "--from protobuf --from-header confluent"] {
        assert_eq!(report(&folder, flags, &input)["header"], expected);
    }
    let shown = folder.run("inspect -", [CONFLUENT, ITEM].concat()).text();
    let words = ["schema id 7, message indexes [0]", "pass --from protobuf --from-header confluent\n"];
    assert!(words.iter().all(|words| shown.contains(words)), "{shown}");
    folder
        .run("inspect - --from-header confluent", ITEM)
        .fails(1, &["does not start with a Confluent header"]);
}

#[test]
fn grpc_is_shown_compressed_with_its_trailers_and_as_text() {
    let folder = Folder::new();
    let [first, second, third] = messages(&folder, "protobuf");
    let frames = [grpc(1, &gzip(&first)), grpc(0, &second), grpc(1, &zstd(&third)), TRAILERS.into()];
    let parts = frames.each_ref().map(|frame| BASE64_STANDARD.encode(frame));
    for input in [frames.concat(), parts.concat().into(), parts.join("\r\n").into()] {
        for flags in ["", "-s item.proto", "--from-framing grpc"] {
            let found = report(&folder, flags, &input);
            assert!(
                ["thé", "inner", "decompress", "grpc-status:0"].iter().all(|it| shows(&found, it)),
                "{found}"
            );
            assert_eq!(
                (&found["damage"], converted_as_told(&folder, &found, &input)),
                (&Value::Null, lines())
            );
        }
    }
    assert!(folder.run("inspect -", TRAILERS).text().contains("gRPC"));
    assert_eq!(report(&folder, "", &grpc(0, ITEM)[..16])["framing"], "grpc");
    let failed = [grpc(0, &first), grpc(0x80, b"grpc-status: 13\r\ngrpc-message: disk full\r\n")];
    folder.run("inspect -", failed.concat()).fails(1, &["status 13", "disk full"]);
    let broken = [frames[0].clone(), grpc(1, &gzip(&second)[..20])];
    folder.run("inspect -", broken.concat()).fails(1, &["as gzip", "record 2"]);
    let bombs = grpc(1, &zstd(&vec![0; 5 << 20])).repeat(50);
    folder.run("inspect - --max-expansion 1", bombs).fails(1, &["limit", "--max-expansion"]);
}

#[test]
fn damage_is_found_in_each_framing() {
    let folder = Folder::new();
    for framing in FRAMINGS {
        let input = stream(framing, &[ITEM, ITEM, ITEM, b"\x08\x01\x0f", ITEM]);
        let found = report(&folder, "", &input);
        assert_eq!(found["framing"], framing);
        assert!(found["damage"]["message"].as_str().unwrap().contains("record 4"), "{found}");
    }
    let whole = stream("tfrecord", &[ITEM; 3]);
    for (at, words) in [(9, "length is wrong (record 1"), (60, "data is wrong (record 2")] {
        let mut damaged = whole.clone();
        damaged[at] ^= 1;
        folder.run("inspect -", damaged).fails(1, &["checksum", words]);
    }
    let misspelt = [stream("base64", &[ITEM; 3]), b"\nCA!g\n".into()].concat();
    folder.run("inspect -", misspelt).fails(1, &["line 5", "found `!`"]);
}

#[test]
fn base64_is_read_as_it_is_pasted() {
    let (folder, text) = (Folder::new(), BASE64_STANDARD.encode(ITEM));
    assert!(["+", "/", "="].iter().all(|digit| text.contains(digit)), "{text}");
    let escaped = text.replace('+', "%2B").replace('/', "%2f").replace('=', "%3D");
    let url_safe = BASE64_URL_SAFE_NO_PAD.encode(ITEM);
    for pasted in [
        format!("{url_safe}\n"),
        format!("  {}\r\n  {}\r\n", &text[..12], &text[12..]),
        format!("\"{text}\"\n"),
        format!("'{url_safe}'"),
        format!("\"payload\": \"{}\",", text.replace('/', "\\/")),
        format!("grpc-status-details-bin: {url_safe}\r\n"),
        format!("name={text}"),
        format!("Cookie: state={escaped}; Path=/"),
        format!("https://example.com/find?hl=en&q={escaped}&n=1"),
        format!("data:application/x-protobuf;base64,{text}"),
        escaped,
    ] {
        for flags in ["", "-s item.proto"] {
            let found = report(&folder, flags, &pasted);
            assert!(found["wrappers"] == json!(["base64"]) && shows(&found, "why>>"), "{pasted}: {found}");
        }
        let run = folder.run("convert -s item.proto --from protobuf", &pasted);
        run.fails(1, &["base64 around", "--from-framing base64"]);
    }
    for other in ["title: Some words", "a=1&b=2", "size: 2048", "\"hello there\"", "{\"data\": \"CAcSAmhp\"}"]
    {
        assert_eq!(report(&folder, "", other)["wrappers"], json!([]), "{other}");
    }
}

#[test]
fn one_message_on_several_lines_is_not_taken_for_records() {
    let (folder, packed) = (Folder::new(), b"\x08\x96\x01".repeat(50));
    let wrapped = Vec::from_iter(packed.chunks(57).map(|line| BASE64_STANDARD.encode(line)));
    for text in [&wrapped.join("\n"), "08 07\n12 02 68 69\n"] {
        for line_end in ["\n", "\r\n", "\r"] {
            let text = text.replace('\n', line_end);
            assert_eq!(report(&folder, "", &text)["format"], "protobuf", "{text:?}");
        }
    }
    assert_eq!(report(&folder, "", "08 07\n08 09\n")["framing"], "hex");
}

#[test]
fn a_magic_prefix_is_passed_over_and_named() {
    let folder = Folder::new();
    let [flat, ..] = messages(&folder, "flatbuffers");
    let marks: [&[u8]; 6] =
        [b"k8s\0", b"ACME", b"MAGIC\x01", b"PB\x01\0", b"\x89LOG\r\n", b"\xca\xfe\xba\xbe"];
    for (mark, data) in marks.into_iter().flat_map(|mark| [(mark, ITEM), (mark, &flat)]) {
        let (input, cure) = ([mark, data].concat(), format!("`tail -c +{}`", mark.len() + 1));
        let shown = folder.run("inspect -", &input).text();
        assert!(shown.contains("magic prefix") && shown.contains(&cure), "{shown}");
        folder.run("convert -s item.proto --from protobuf", &input).fails(1, &["magic prefix", &cure]);
    }
    for damaged in [&b"\xaf9alpha beta\x08\x01\x10\x02\x18\x03"[..], b"\xed\xc8\xaf\xae\x08\x01"] {
        assert_eq!(report(&folder, "-s item.proto", damaged)["wrappers"], json!([]));
    }
    let cut = report(&folder, "", [b"k8s\0", &ITEM[..18]].concat());
    assert!(cut["wrappers"] == json!(["magic"]) && !cut["damage"].is_null(), "{cut}");
}

#[test]
fn a_newline_that_a_shell_added_is_named() {
    let folder = Folder::new();
    let [flat, ..] = messages(&folder, "flatbuffers");
    for newline in ["\n", "\r\n"] {
        let framed = FRAMINGS[..5].iter().map(|it| (stream(it, &[ITEM; 3]), format!("--from-framing {it}")));
        let others = [
            (ITEM.into(), "--from protobuf".into()),
            (ITEM.repeat(20_000), "--from protobuf".into()),
            (stream("le32", &[&flat; 2]), "--from flatbuffers-stream".into()),
        ];
        for (data, flags) in framed.chain(others) {
            let (input, cure) = ([&data, newline.as_bytes()].concat(), format!("`head -c {}`", data.len()));
            let run = folder.run("inspect -", &input);
            assert!(String::from_utf8_lossy(&run.0.stdout).contains(&cure), "{flags}");
            run.fails(1, &["newline", &format!("(byte {})", data.len())]);
            folder.run(&format!("convert -s item.proto {flags}"), &input).fails(1, &["newline", &cure]);
        }
        let input = [&flat, newline.as_bytes()].concat();
        let found = report(&folder, "", &input);
        assert!(shows(&found, "a newline") && found["damage"].is_null(), "{found}");
        assert_eq!(converted_as_told(&folder, &found, &input).trim(), RECORDS[0]);
    }
    assert!(
        !folder.run("convert -s item.proto --from protobuf", "\x12\x05a\n").fails(1, &[]).contains("newline")
    );
}

#[test]
fn what_another_program_must_unpack_is_named() {
    let packed: [(&[u8], &str); 5] = [
        (b"\xfd7zXZ\0\0\x04\xe6\xd6\xb4\x46", "`xz -dc`"),
        (b"BZh91AY&SY\x19\x93\x9b\x6b", "`bzip2 -dc`"),
        (b"\x04\x22\x4d\x18\x64\x40\xa7", "`lz4 -dc`"),
        (b"PK\x03\x04\x0a\0\0\0", "`unzip -p`"),
        (b"\xff\x06\0\0sNaPpY\x01", "snappy"),
    ];
    for (bytes, cure) in packed {
        let folder = Folder::new();
        folder.write("data.xyz", bytes).write("data.json", bytes).write("packed.proto", bytes);
        for line in [
            "inspect -",
            "convert data.xyz -s item.proto",
            "convert -s item.proto --from protobuf-stream --skip-bad",
            "compare data.json",
            "infer data.json",
            "check item.proto --data data.json",
            "check packed.proto",
            "protoc --decode_raw",
            "protoc --encode Item item.proto",
            "flatc -b item.fbs data.json",
        ] {
            folder.run(line, bytes).fails(1, &[cure]);
        }
    }
    let encoded = BASE64_STANDARD.encode(packed[0].0);
    assert_eq!(report(&Folder::new(), "", encoded)["wrappers"], json!(["base64", "xz"]));
}

/// Reads each framing of `format` with the flags of every other, and then as the hint says.
fn follow_hints(format: &str) {
    let folder = Folder::new();
    let bare = messages(&folder, format);
    let mut calls = Vec::from(FRAMINGS.map(|framing| format!("--from {format} --from-framing {framing}")));
    calls.extend(["json", "protobuf", "flatbuffers", "protobuf-stream"].map(|from| format!("--from {from}")));
    calls.push("--from-header confluent".into());
    for (framing, header) in FRAMINGS.into_iter().flat_map(|it| [(it, &[][..]), (it, CONFLUENT)]) {
        let input = stream(framing, &bare.each_ref().map(|message| [header, message].concat()));
        for flags in &calls {
            let is_varint = format == "protobuf" && flags.ends_with("protobuf-stream") && framing == "varint";
            // To name varints is to insist on them.
            let is_insisting = flags.ends_with("varint") && ["be32", "grpc", "le32"].contains(&framing);
            if header.is_empty() && (flags.ends_with(framing) || is_varint) || is_insisting {
                continue;
            }
            let run =
                folder.run(&format!("convert -s item.proto --to jsonl --ignore-unknown {flags}"), &input);
            assert!(run.0.stdout.is_empty(), "{framing} {header:?} as {flags}");
            let said = run.fails(1, &[]);
            let run = folder.run(&format!("convert -s item.proto {}", as_hinted(flags, &said)), &input);
            assert_eq!(
                String::from_utf8_lossy(&run.0.stdout),
                lines(),
                "{framing} {header:?} as {flags}: {said}"
            );
        }
    }
}

#[test]
fn protobuf_in_a_wrong_framing_gives_no_record_and_a_hint_that_works() {
    follow_hints("protobuf");
}

#[test]
fn flatbuffers_in_a_wrong_framing_give_no_record_and_a_hint_that_works() {
    follow_hints("flatbuffers");
}

#[test]
fn every_command_hints_where_an_extension_misleads() {
    let folder = Folder::new();
    folder.write("a.bin", stream("tfrecord", &[ITEM])).write("b.pb", [CONFLUENT, ITEM].concat());
    folder.write("c.tfrecord", stream("grpc", &[ITEM])).write("d.txtpb", "id: 7\n---\nid: 8\n---\n");
    for (file, flags) in [
        ("a.bin", "pass --from-framing tfrecord\n"),
        ("b.pb", "pass --from-header confluent\n"),
        ("c.tfrecord", "pass --from-framing grpc\n"),
        ("d.txtpb", "pass --from text-stream\n"),
    ] {
        for command in ["convert -s item.proto", "compare -s item.proto", "check item.proto --data"] {
            folder.run(&format!("{command} {file}"), "").fails(1, &[flags]);
        }
    }
}

#[test]
fn hex_that_is_also_a_message_in_base64_is_refused() {
    // As Base64, the line is a field of eight bytes that the schema lacks.
    let line = "convert -s tag.proto --from-framing base64 --to protobuf-stream";
    let folder = Folder::new();
    folder.write("tag.proto", "syntax = 'proto3'; message Tag { string name = 1; }");
    folder.run(line, "0a06616263646566\n").fails(1, &["looks like hex", "--from-framing hex"]);
}
