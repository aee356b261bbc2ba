//! `triwire inspect`

use serde_json::{Value, json};

use crate::{DELIMITED, Folder, LINES, gzip, zstd};

const ITEM: &[u8] = "\x08\x07\x12\x06你好".as_bytes();

/// The exit code and standard output.
fn inspect(flags: &str, input: impl AsRef<[u8]>) -> (i32, String) {
    let output = Folder::new().run(&format!("inspect - {flags}"), input).0;
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

fn report(flags: &str, input: impl AsRef<[u8]>) -> Value {
    serde_json::from_str(&inspect(&format!("--json {flags}"), input).1).unwrap()
}

fn converted(to: &str, lines: &[u8]) -> Vec<u8> {
    Folder::new().run(&format!("convert -s item.fbs --from jsonl --to {to}"), lines).ok()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x} ")).collect()
}

#[test]
fn a_schema_names_the_bytes() {
    let expected = r#"standard input: Protobuf, 10 bytes, as Item

offset  hex                         field   value
     0  08 07                       id      7
     2  12 06 e4 bd a0 e5 a5 bd     note    "你好"

 bytes   share  field
     8   80.0%  note
     2   20.0%  id
"#;
    assert_eq!(inspect("-s item.proto", ITEM), (0, expected.into()));
}

#[test]
fn a_flatbuffer_shows_its_layout() {
    let (code, shown) = inspect("-s item.fbs", converted("flatbuffers", br#"{"note":"hi"}"#));
    let parts =
        ["root offset, to 4", "vtable for", "offset to", "length: 2 bytes", "\"hi\"", "padding", "(vtables)"];
    assert!(code == 0 && parts.iter().all(|part| shown.contains(part)) && !shown.contains('?'), "{shown}");
}

#[test]
fn json_has_the_same_for_scripts() {
    let expected = json!({
        "wrappers": ["gzip"], "format": "protobuf", "guess": true, "bytes": 10,
        "framing": null, "header": null, "convert": ["--from", "protobuf"],
        "map": [
            {"offset": 0, "bytes": 2, "hex": "0807", "path": "1", "part": "value", "value": "7", "guess": false},
            {"offset": 2, "bytes": 8, "hex": "1206e4bda0e5a5bd", "path": "2", "part": "text", "value": "你好", "guess": true},
        ],
        "fields": [{"name": "2", "bytes": 8, "overhead": false}, {"name": "1", "bytes": 2, "overhead": false}],
        "damage": null,
    });
    assert_eq!(report("", gzip(ITEM)), expected);
}

#[test]
fn every_format_is_recognised_with_a_schema_and_without() {
    let one = br#"{"id":7,"note":"hello"}"#;
    let formats = [
        ("json", &one[..]),
        ("protobuf", one),
        ("flatbuffers", one),
        ("jsonl", LINES),
        ("protobuf-stream", LINES),
        ("flatbuffers-stream", LINES),
    ];
    for (format, lines) in formats {
        for flags in ["", "-s item.proto", "-s item.fbs"] {
            let found = report(flags, converted(format, lines));
            assert_eq!((&found["format"], &found["damage"]), (&json!(format), &Value::Null), "{flags}");
        }
    }
    assert_eq!(report("", b"on\0\x01\x04\x01\x01\x01\x01\x68\x02\x24\x01")["format"], "flexbuffers");
    assert_eq!(report("", DELIMITED)["map"][4]["record"], 2);
    assert_eq!(inspect("-s item.proto", r#"[{"id":1},{"id":2}]"#).0, 0);
}

#[test]
fn wrappers_stack() {
    let utf16 = |text: String| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()
    };
    let found = report("", utf16(hex(&zstd(&gzip(b"CAcSBuS9\noOWlvQ==\n")))));
    assert_eq!(found["wrappers"], json!(["utf-16", "hex", "zstd", "gzip", "base64"]));
    assert_eq!(found["map"][1]["value"], "你好");
    assert_eq!(report("--from json", "1208")["wrappers"], json!([]));
}

#[test]
fn damage_is_pointed_at_after_all_that_precedes_it() {
    let (code, shown) = inspect("-s item.proto", [ITEM, b"\x1a\x03\x08\x01\x0f"].concat());
    let at = |words| shown.find(words).unwrap_or_else(|| panic!("{shown}"));
    assert!(code == 1 && at("你好") < at("next.id") && at("next.id") < at("    14  0f\n        ^^ "));

    let folder = Folder::new();
    folder.run("inspect - -s item.proto", r#"{"id":"x"}"#).fails(1, &["id: expected an integer", "column 7"]);
    let long = gzip(&DELIMITED.repeat(20));
    folder.run("inspect -", &long[..long.len() - 4]).fails(1, &["the gzip data is cut short"]);
}

#[test]
fn a_large_file_is_summarised_up_to_its_damage() {
    let stream = [&DELIMITED.repeat(500), &DELIMITED[..8]].concat();
    let (code, shown) = inspect("-s item.proto", &stream);
    assert!(code == 1 && shown.lines().count() < 60, "{shown}");
    assert!(
        ["left out", "--all", "record 1000\n", "^^"].iter().all(|words| shown.contains(words)),
        "{shown}"
    );
    let (_, all) = inspect("-s item.proto --all", &stream);
    assert!(all.contains("record 500\n") && !all.contains("left out"));
}

#[test]
fn other_data_gets_a_short_dump() {
    let (code, shown) = inspect("", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR".repeat(100));
    assert!(code == 1 && shown.contains("is not Protobuf") && shown.contains("89 50 4e 47"), "{shown}");
    assert!(shown.lines().count() < 12);
    assert_eq!(report("", "Just some words.")["format"], Value::Null);
}

#[test]
fn no_control_character_reaches_the_terminal() {
    let text = "a\u{1b}[31m\u{9b}\u{7f}\u{202e}\u{2066}\rred and more";
    let key = serde_json::to_string(text).unwrap();
    let inputs = [
        [&[0x12, text.len() as u8], text.as_bytes()].concat(),
        format!("{{{key}:{key}}}").into(),
        format!("{{{key}:\u{202e}").into(),
    ];
    let folder = Folder::new();
    for (input, flags) in
        inputs.iter().flat_map(|input| ["", "--json", "-s item.proto"].map(|flags| (input, flags)))
    {
        let output = folder.run(&format!("inspect - {flags}"), input).0;
        let shown = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(
            shown.contains("\\u202e") && shown.chars().all(|next| matches!(next, ' '..='~' | '\n')),
            "{shown:?}"
        );
    }
    assert_eq!(report("", &inputs[0])["map"][0]["value"], text);
}

#[test]
fn colour_is_only_for_terminals() {
    let folder = Folder::new();
    folder.write("item.pb", ITEM);
    let has_colour = |forced: &str| {
        let mut command = folder.command("inspect item.pb");
        command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", forced).output().unwrap().stdout.contains(&0x1b)
    };
    assert!(has_colour("1") && !has_colour(""));
}

#[test]
fn compression_bombs_meet_one_limit() {
    let folder = Folder::new();
    let bomb = zstd(&zstd(&vec![0; 9 << 20]));
    folder.run("inspect - --max-expansion 1", bomb).fails(1, &["limit", "--max-expansion"]);
    let deep = (0..20).fold(ITEM.to_vec(), |inner, _| gzip(&inner));
    assert_eq!(report("", deep)["wrappers"].as_array().unwrap().len(), 8);
}

#[test]
fn wrong_calls_are_named() {
    let folder = Folder::new();
    folder.run("inspect - --from text", "id: 1").fails(2, &["text format"]);
    folder.run("inspect - -t Item", ITEM).fails(2, &["--schema"]);
    folder.run("inspect -", "").fails(1, &["is empty"]);
}

#[test]
fn mutated_input_gives_a_report_and_no_panic() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(1));
    let flat = converted("flatbuffers-stream", LINES);
    let seeds =
        [LINES.into(), DELIMITED.into(), flat[4..].into(), gzip(&flat), zstd(LINES), hex(ITEM).into(), flat];
    for seed in seeds.iter().cycle().take(140) {
        let mut input: Vec<u8> = seed.clone();
        input[random.usize(..seed.len())] = random.u8(..);
        input.truncate(random.usize(1..2 * seed.len()));
        let flags = random.choice(["", "--all", "--json", "-s item.proto", "-s item.fbs"]).unwrap();
        let output = folder.run(&format!("inspect - {flags}"), &input).0;
        assert!(
            matches!(output.status.code(), Some(0 | 1)) && !output.stdout.is_empty(),
            "{flags} {}",
            hex(&input)
        );
    }
}

#[test]
fn the_strings_of_a_flatbuffer_that_has_lost_its_vtables_are_shown() {
    let folder = Folder::new();
    let whole =
        folder.run("convert -s item.fbs --from json --to flatbuffers", "{id: 7, note: 'still here'}").ok();
    let run = folder.run("inspect - -s item.fbs --from flatbuffers", &whole[..whole.len() - 8]);
    assert!(String::from_utf8_lossy(&run.0.stdout).contains("? \"still here\""));
    run.fails(1, &["vtable"]);
}

#[test]
fn a_foreign_file_is_not_taken_for_a_damaged_one() {
    let folder = Folder::new();
    for input in [&b"fgb\x03fgb\0\x10\0\0\0a string of text\0\0\0\0"[..], b"\0\0\0\x10ftypisom\0\0\x02\0"] {
        folder.run("inspect -", input).fails(1, &["cannot tell the format"]);
    }
    assert!(folder.run("inspect -", "\n\n1234567890").text().contains("a guess"));
}
