use serde_json::Value;

use super::{Case, in_corpus, named_by};
use crate::Folder;
use crate::flatc::{GIVEN_DEFAULTS, identifier_cases, layout, tree};

fn flatc(folder: &Folder, line: &str) {
    folder.run_other(named_by("FLATC"), line, "").warned();
}

/// Both must write files of the same names and values. flatc prints those that are binary, with `reading`.
#[track_caller]
fn same(folder: &Folder, line: &str, reading: &str) {
    let values = || -> Vec<(String, Value)> {
        let value = |(name, mut bytes): (String, Vec<u8>)| {
            if !name.ends_with(".json") {
                flatc(folder.write("buffer", bytes), &format!("-t --strict-json {reading} -- buffer"));
                bytes = folder.read("buffer.json");
            }
            // flatc leaves these bare, which is not JSON.
            let quoted = |text: String, word| text.replace(&format!(": {word}"), &format!(": \"{word}\""));
            let text = ["nan", "inf", "-inf"].into_iter().fold(String::from_utf8(bytes).unwrap(), quoted);
            (name, serde_json::from_str(&text).expect(line))
        };
        folder.take("out").into_iter().map(value).collect()
    };
    flatc(folder, &format!("-o out {line}"));
    let official = values();
    // One buffer of the corpus has a slot that its schema lacks.
    folder.run(&format!("flatc -o out --ignore-unknown {line}"), "").warned();
    let ours = values();
    assert!(ours.iter().map(|file| &file.0).eq(official.iter().map(|file| &file.0)), "{line}");
    ours.iter().zip(&official).for_each(|(ours, official)| assert_agree(&ours.1, &official.1, line));
}

/// Objects are equal in any order, and floats to the digits that flatc prints.
#[track_caller]
fn assert_agree(ours: &Value, official: &Value, place: &str) {
    match (ours, official) {
        (Value::Object(ours), Value::Object(official)) if ours.keys().eq(official.keys()) => {
            ours.iter().for_each(|(key, ours)| assert_agree(ours, &official[key], &format!("{place} {key}")))
        }
        (Value::Array(ours), Value::Array(official)) if ours.len() == official.len() => {
            ours.iter().zip(official).for_each(|(ours, official)| assert_agree(ours, official, place))
        }
        (Value::Number(ours), Value::Number(official)) if official.is_f64() => {
            let (ours, official) = (ours.as_f64().unwrap(), official.as_f64().unwrap());
            assert!((ours - official).abs() <= 1e-6 * official.abs().max(1.0), "{place}: {ours}, {official}");
        }
        _ => assert_eq!(ours, official, "{place}"),
    }
}

const MAIN: &str = "-I lib schema/main.fbs";

#[test]
#[ignore = "needs FLATC"]
fn each_flag_gives_the_files_of_flatc() {
    let folder = tree();
    folder.write("given.json", GIVEN_DEFAULTS);
    let data = "data/one.v1.json two.json given.json";
    for flags in ["", "--size-prefixed", "--defaults-json", "--force-defaults"] {
        let schema = &format!("{flags} {MAIN}");
        same(&folder, &format!("-b {schema} {data}"), schema);
        flatc(&folder, &format!("--binary -o made {schema} {data}"));
        same(&folder, &format!("--json -b {schema} -- made/one.v1.mn --strict-json made/two.mn"), schema);
        same(&folder, &format!("-t --strict-json {schema} two.json"), schema);
    }
    let part = &format!("--root-type n.Part {MAIN}");
    same(&folder, &format!("-b {part} part.json"), part);
    same(&folder, "-b whole.fbs part.json", "--raw-binary whole.fbs");
    assert_eq!(
        folder.run("flatc --version", "").warned().0,
        folder.run_other(named_by("FLATC"), "--version", "").text()
    );
}

#[test]
#[ignore = "needs FLATC"]
fn shared_strings_are_written_as_often_as_flatc_writes_them() {
    let folder = Folder::new();
    let schema =
        "table U { name: string (shared); motto: string; } table M { units: [U]; title: string (shared); }";
    let data =
        r#"{ title: "red", units: [{ name: "red", motto: "red" }, { name: "blue" }, { name: "blue" }] }"#;
    folder.write("m.fbs", format!("{schema} root_type M;")).write("m.json", data);
    same(&folder, "-b m.fbs m.json", "--raw-binary m.fbs");
    let counts = || {
        let buffer = folder.read("m.bin");
        [b"red\0", b"blue"].map(|text| buffer.windows(4).filter(|bytes| bytes == text).count())
    };
    flatc(&folder, "-b m.fbs m.json");
    let official = counts();
    folder.run("flatc -b m.fbs m.json", "").ok();
    assert_eq!((counts(), official), ([2, 1], [2, 1]));
}

#[test]
#[ignore = "needs FLATC"]
fn json_without_long_floats_has_the_bytes_of_flatc() {
    let data = format!("{MAIN} data/one.v1.json two.json");
    let buffers = format!("{MAIN} -- one.v1.mn two.mn");
    for (folder, data, buffers) in
        [(layout(), "layout.fbs layout.json", "layout.fbs -- layout.bin"), (tree(), &data, &buffers)]
    {
        flatc(&folder, &format!("-b {data}"));
        for flags in ["", "--natural-utf8", "--defaults-json"] {
            let line = format!("-t --strict-json --raw-binary -o out {flags} {buffers}");
            // With --natural-utf8, flatc leaves a control character bare, which is not JSON, and escapes a FlexBuffer.
            let text = |bytes| {
                String::from_utf8(bytes)
                    .unwrap()
                    .replace('\u{1f}', "\\u001F")
                    .replace(r#""\u00E9" }"#, r#""é" }"#)
            };
            let texts = || Vec::from_iter(folder.take("out").into_values().map(text));
            flatc(&folder, &line);
            let official = texts();
            folder.run(&format!("flatc {line}"), "").ok();
            assert_eq!(texts(), official, "{line}");
        }
    }
}

#[test]
#[ignore = "needs FLATC"]
fn flatc_demands_the_same_identifiers() {
    let folder = Folder::new();
    for (line, passes) in identifier_cases(&folder) {
        assert_eq!(folder.run_other(named_by("FLATC"), &line, "").0.status.success(), passes, "{line}");
    }
}

#[test]
#[ignore = "needs FLATC and TRIWIRE_CORPUS"]
fn binary_schemas_have_the_values_of_flatc() {
    let (folder, reflection) = (tree(), in_corpus("fbs/flatbuffers/reflection/reflection.fbs"));
    same(&folder, &format!("-b --schema {MAIN}"), &reflection);
    same(&folder, &format!("-b --schema --size-prefixed {MAIN}"), &format!("--size-prefixed {reflection}"));
    for schema in ["fbs/arrow/File.fbs", "fbs/tflite/schema.fbs"] {
        same(&folder, &format!("-b --schema {}", in_corpus(schema)), &reflection);
    }
}

#[test]
#[ignore = "needs FLATC and TRIWIRE_CORPUS"]
fn the_corpus_prints_with_the_defaults_of_flatc() {
    let folder = Folder::new();
    for case in Case::all(".fbs") {
        for sample in case.samples.iter().filter(|sample| sample.format == "flatbuffers") {
            let prefix = if sample.size_prefixed { "--size-prefixed" } else { "" };
            let flags =
                format!("-t --strict-json --defaults-json --raw-binary --root-type {}", sample.r#type);
            same(
                &folder,
                &format!("{flags} {prefix} {} -- {}", case.arguments(), in_corpus(&sample.file)),
                "",
            );
        }
    }
}
