//! `triwire flatc`. `official` holds it to flatc itself.

use crate::Folder;

pub fn tree() -> Folder {
    let folder = Folder::new();
    let main = r#"
        include "part.fbs";
        namespace n;
        attribute "mine";
        enum Colour: byte { Red, Green }
        union Either { Part }
        /// The root.
        table Main (mine: "yes") {
          count: int = 5;
          maybe: int = null;
          colour: Colour = Green;
          old: int = 9 (deprecated);
          name: string;
          either: Either;
          parts: [Part];
          inner: [ubyte] (nested_flatbuffer: "Part");
          real: float = 1.5;
        }
        root_type Main;
        file_identifier "MAIN";
        file_extension "mn";"#;
    folder.write("schema/main.fbs", main).write("lib/part.fbs", "namespace n; table Part { x: int = 3; }");
    folder.write("data/one.v1.json", "{ name: \"é\", parts: [{}, { x: 4 }], inner: {} } // Lax.");
    folder.write("two.json", r#"{"count": 6, "old": 1, "either_type": "Part", "either": {"x": 1}}"#);
    folder.write("part.json", "{ x: 8 }").write("whole.fbs", "table T { x: int; } root_type T; { \"x\": 4 }");
    folder
}

/// The JSON that a call writes, without its layout.
fn json(folder: &Folder, line: &str, file: &str) -> String {
    folder.run(&format!("flatc --natural-utf8 {line}"), "").ok();
    String::from_utf8(folder.read(file)).unwrap().split_whitespace().collect()
}

/// A folder with `layout.json`, which has all that flatc lays out in a way of its own, and `layout.fbs`.
pub fn layout() -> Folder {
    let folder = Folder::new();
    let schema = r#"
        table T { t: T; ints: [int]; none: [int]; many: [ubyte] (flexbuffer); one: [ubyte] (flexbuffer); text: string; }
        root_type T;"#;
    let data = r#"
        { t: { t: {}, one: 1 }, ints: [1, 2], none: [], many: { a: [1, [], {}], b: "é" }, one: "x",
          text: "é😀\u007f\u001f\\u001f \"[,:" }"#;
    folder.write("layout.fbs", schema).write("layout.json", data);
    folder
}

#[test]
fn json_has_the_layout_and_the_escapes_of_flatc() {
    let folder = layout();
    folder.run("flatc -t layout.fbs layout.json", "").ok();
    let expected = r#"{
  "t": {
    "t": {
    },
    "one": 1
  },
  "ints": [
    1,
    2
  ],
  "none": [

  ],
  "many": { "a": [ 1, [  ], {  } ], "b": "\u00E9" },
  "one": "x",
  "text": "\u00E9\uD83D\uDE00\u007F\u001F\\u001f \"[,:"
}
"#;
    assert_eq!(String::from_utf8(folder.read("layout.json")).unwrap(), expected);
}

const MAIN: &str = "-I lib schema/main.fbs";
pub const GIVEN_DEFAULTS: &str = r#"{"count": 5, "parts": [{"x": 3}, {}]}"#;

#[test]
fn files_are_named_after_their_inputs() {
    let folder = tree();
    folder.write("item.json", "{id: 7}");
    let line = format!("flatc --binary -o out/deep {MAIN} data/one.v1.json two.json item.fbs item.json");
    folder.run(&line, "").ok();
    assert_eq!(folder.read("out/deep/two.mn")[4..8], *b"MAIN");
    let one = json(&folder, &format!("--json {MAIN} -- out/deep/one.v1.mn"), "one.v1.json");
    assert_eq!(one, r#"{"name":"é","parts":[{},{"x":4}],"inner":{}}"#);
    let line = "-t item.fbs -- out/deep/item.bin --raw-binary -o back";
    assert_eq!(json(&folder, line, "back/item.json"), r#"{"id":7}"#);
    assert_eq!(json(&folder, "-t whole.fbs", "whole.json"), r#"{"x":4}"#);
}

#[test]
fn defaults_are_printed_in_every_table() {
    let folder = tree();
    let line = format!("-t --defaults-json -o out {MAIN} data/one.v1.json two.json");
    assert_eq!(
        json(&folder, &line, "out/one.v1.json"),
        r#"{"count":5,"maybe":null,"colour":"Green","name":"é","either_type":"NONE","parts":[{"x":3},{"x":4}],"inner":{"x":3},"real":1.5}"#
    );
    assert_eq!(
        json(&folder, &line, "out/two.json"),
        r#"{"count":6,"maybe":null,"colour":"Green","old":1,"either_type":"Part","either":{"x":1},"real":1.5}"#
    );
}

#[test]
fn force_defaults_stores_the_scalars_that_are_given() {
    let folder = tree();
    folder.write("given.json", GIVEN_DEFAULTS);
    let stored = |flag| json(&folder, &format!("-t {flag} -o out {MAIN} given.json"), "out/given.json");
    assert_eq!(stored(""), r#"{"parts":[{},{}]}"#);
    assert_eq!(stored("--force-defaults"), r#"{"count":5,"parts":[{"x":3},{}]}"#);
}

#[test]
fn a_root_type_has_the_identifier_of_the_schema_which_raw_binary_passes_over() {
    let folder = tree();
    folder.run(&format!("flatc -b --size-prefixed --root-type Part {MAIN} part.json"), "").ok();
    let bytes = folder.read("part.mn");
    assert_eq!((bytes[0] as usize + 4, &bytes[8..12]), (bytes.len(), &b"MAIN"[..]));

    folder.write("other.mn", [&bytes[..8], b"ELSE", &bytes[12..]].concat());
    let line = format!("-t --size-prefixed --root-type n.Part {MAIN} -- other.mn");
    folder.run(&format!("flatc {line}"), "").fails(1, &["other.mn", "ELSE"]);
    assert_eq!(json(&folder, &format!("--raw-binary {line}"), "other.json"), r#"{"x":8}"#);
}

/// Calls that read a buffer of each identifier under each schema, and whether flatc lets them pass.
pub fn identifier_cases(folder: &Folder) -> Vec<(String, bool)> {
    let mut cases = Vec::new();
    for name in ["ONE1", "TWO2"] {
        folder.write(&format!("{name}.fbs"), format!("{} file_identifier \"{name}\";", crate::FBS));
    }
    for prefix in ["", "--size-prefixed"] {
        for writer in ["ONE1", "TWO2", "item"] {
            let made = format!("{writer}{}", prefix.len());
            folder
                .write("a.json", "{id: 7}")
                .run(&format!("flatc -b {prefix} -o {made} {writer}.fbs a.json"), "")
                .ok();
            for (reader, raw) in
                [("ONE1", ""), ("item", ""), ("ONE1", "--raw-binary"), ("item", "--raw-binary")]
            {
                let passes = !raw.is_empty() || (reader, writer) == ("ONE1", "ONE1");
                // Where neither has an identifier, the two differ.
                if passes || (reader, writer) != ("item", "item") {
                    cases.push((format!("-t -o out {raw} {prefix} {reader}.fbs -- {made}/a.bin"), passes));
                }
            }
        }
    }
    cases
}

#[test]
fn a_buffer_needs_the_identifier_of_the_schema_or_raw_binary() {
    let folder = Folder::new();
    for (line, passes) in identifier_cases(&folder) {
        match passes {
            true => assert_eq!(json(&folder, &line, "out/a.json"), r#"{"id":7}"#),
            false => drop(folder.run(&format!("flatc {line}"), "").fails(1, &["identifier", "--raw-binary"])),
        }
    }
    assert_eq!(json(&folder, "-t -o out item.fbs -- item0/a.bin", "out/a.json"), r#"{"id":7}"#);
}

#[test]
fn a_binary_schema_serves_as_its_text_does() {
    let folder = tree();
    folder.run(&format!("flatc -b --schema {MAIN} item.fbs"), "").ok();
    let has = |word: &str| folder.read("main.bfbs").windows(word.len()).any(|it| it == word.as_bytes());
    assert!(has("mine") && !has("nested_flatbuffer") && !has("The root"));
    folder.run("flatc -b main.bfbs two.json", "").ok();
    assert!(folder.path("two.mn").exists() && folder.path("item.bfbs").exists());
}

#[test]
fn what_the_json_would_lack_is_dropped_only_if_asked_for() {
    let folder = Folder::new();
    folder.write("old.fbs", "table Item { id: uint; } root_type Item;").write("a.json", "{id: 1, note: ''}");
    folder.run("flatc -b item.fbs a.json", "").ok();
    folder.write("twice.bin", folder.read("a.bin").repeat(2));
    for (files, flag, written) in [
        ("old.fbs -- a.bin", "--ignore-unknown", ("out/a.json", r#"{"id":1}"#)),
        ("old.fbs a.json", "--ignore-unknown", ("out/a.json", r#"{"id":1}"#)),
        ("item.fbs -- twice.bin", "--ignore-trailing", ("out/twice.json", r#"{"id":1,"note":""}"#)),
    ] {
        let refusal = folder.run(&format!("flatc -t -b -o refused {files}"), "");
        assert!(!String::from_utf8_lossy(&refusal.0.stderr).contains("triwire convert"));
        refusal.fails(1, &[flag]);
        assert_eq!(json(&folder, &format!("-t -o out {flag} {files}"), written.0), written.1);
    }
    assert!(!folder.path("refused").exists());
    assert_eq!(json(&folder, "-t -o out --unknown-json old.fbs a.json", "out/a.json"), r#"{"id":1}"#);
    folder.run("flatc -b -o copy old.fbs -- twice.bin", "").ok();
    assert_eq!(folder.read("copy/twice.bin"), folder.read("twice.bin"));
}

#[test]
fn damage_is_an_error() {
    let folder = Folder::new();
    folder.write("a.json", "{id: 1, note: ''}").run("flatc -b item.fbs a.json", "").ok();
    folder.write("cut.bin", &folder.read("a.bin")[..10]).write("bad.json", "{id: -1}");
    folder.run("flatc -b -o out --raw-binary item.fbs -- cut.bin", "").fails(1, &["cut.bin", "byte"]);
    folder.run("flatc -b -o out item.fbs bad.json", "").fails(1, &["bad.json", "line 1"]);
    assert!(!folder.path("out").exists());
}

#[test]
fn other_flags_are_refused_by_name() {
    let folder = Folder::new();
    folder.run("flatc --rust item.fbs", "").fails(2, &["--rust", "triwire gen --lang rust"]);
    folder.run("flatc -t item.fbs -- a.bin -c", "").fails(2, &["take -c", "flatc itself"]);
    folder.run("flatc item.fbs", "").fails(2, &["--binary"]);
    folder.run("flatc -b a.json item.fbs", "").fails(2, &["a.json", ".fbs"]);
    folder.run("flatc -b --schema item.fbs a.json", "").fails(2, &["--schema", "a.json"]);
    assert_eq!(folder.run("flatc --version", "").warned().0, "flatc version 25.12.19\n");
}
