//! For each edit in `edits.txt`, a record is written under the old schema and read under the new.

use std::fs;
use std::process::Command;

use tempfile::TempDir;
use triwire_dynamic::Format;
use triwire_schema::mapping::Style;

use crate::{FORMATS, Subject, encoded};

struct Edit {
    row: &'static str,
    /// For each of [`FORMATS`].
    expected: [Expected; 3],
    style: Style,
    old: Subject,
    new: Subject,
    stored: &'static str,
    meant: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
enum Expected {
    Safe,
    Misread,
    BreaksUnseen,
}

fn edits() -> impl Iterator<Item = Edit> {
    let rows = include_str!("edits.txt").lines().filter(|row| !row.is_empty() && !row.starts_with('#'));
    rows.map(|row| {
        let cells: Vec<_> = row.split(" | ").map(str::trim).collect();
        let (letters, style) = cells[0].split_once(' ').unwrap_or((cells[0], ""));
        let [old, new] = [cells[1], cells[2]].map(|text| Subject::new(source(text)).expect(row));
        let expected = ['P', 'F', 'J'].map(|letter| match letter {
            _ if letters.contains(letter) => Expected::Misread,
            _ if letters.contains(letter.to_ascii_lowercase()) => Expected::BreaksUnseen,
            _ => Expected::Safe,
        });
        let style = match style {
            "proto" => Style::Proto,
            "flatc" => Style::Flatc,
            "plain" => Style::Plain,
            _ => old.version.mapping.own_style,
        };
        Edit { row, expected, style, old, new, stored: cells[3], meant: cells[cells.len() - 1] }
    })
}

fn source(text: &str) -> String {
    if text.contains("table M") {
        return format!("{text} root_type M;");
    }
    let (syntax, body) = text.strip_prefix("2:").map_or(("proto3", text), |body| ("proto2", body));
    let imports =
        ["any", "timestamp", "wrappers"].map(|name| format!("import 'google/protobuf/{name}.proto';"));
    format!("syntax = '{syntax}'; {} message M {{ {body} }}", imports.concat())
}

impl Edit {
    fn stored(&self, format: Format) -> Vec<u8> {
        self.old.store(self.stored, (format, self.style)).expect(self.row)
    }

    /// A meaning that the new schema cannot state is never what it reads.
    fn is_misread(&self, format: Format) -> bool {
        let plain = |protobuf: &[u8]| {
            encoded(&self.new.read((Format::Protobuf, Style::Plain), protobuf)?, Format::Json)
        };
        let read = self.new.read((format, self.style), &self.stored(format));
        let read = read.and_then(|mut message| {
            message.discard_unknown().unwrap();
            plain(&encoded(&message, Format::Protobuf)?)
        });
        let meant = self.new.store(self.meant, (Format::Json, Style::Plain));
        !matches!((read, meant), (Ok(read), Ok(meant)) if read == meant)
    }

    fn data_differs(&self, format: Format, from: &str) -> bool {
        let folder = TempDir::new().unwrap();
        let (old, new) = (format!("old-{}", self.old.file), format!("new-{}", self.new.file));
        fs::write(folder.path().join(&old), &self.old.text).unwrap();
        fs::write(folder.path().join(&new), &self.new.text).unwrap();
        fs::write(folder.path().join("data"), self.stored(format)).unwrap();
        let style = format!("{:?}", self.style).to_lowercase();
        let line =
            format!("check {new} --against {old} -t M --data data --from {from} --json-style {style} --json");
        let mut command = Command::new(env!("CARGO_BIN_EXE_triwire"));
        let output = command.current_dir(&folder).args(line.split(' ')).output().unwrap();
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).expect(self.row);
        assert_eq!(report["data"]["records"], 1, "{}", self.row);
        !report["data"]["difference"].is_null()
    }
}

/// Fails with every row for which `is_right` does not hold.
fn check_all(is_right: impl Fn(&Edit, usize) -> bool) {
    let wrong = |edit: Edit| {
        let wrong = (0..3).filter(|&format| !is_right(&edit, format));
        wrong.map(|format| format!("{:?}: {}\n", FORMATS[format].0, edit.row)).collect::<String>()
    };
    let wrong: String = edits().map(wrong).collect();
    assert!(edits().count() > 100 && wrong.is_empty(), "{wrong}");
}

#[test]
fn the_table_says_what_the_engine_reads() {
    check_all(|edit, at| edit.is_misread(FORMATS[at].1) == (edit.expected[at] == Expected::Misread));
}

#[test]
fn the_verdicts_are_those_of_the_table() {
    check_all(|edit, at| {
        edit.old.check(&edit.new, edit.style).breaks(FORMATS[at].0) == (edit.expected[at] != Expected::Safe)
    });
}

#[test]
fn stored_records_differ_where_they_are_misread() {
    check_all(|edit, at| {
        let differs = edit.data_differs(FORMATS[at].1, ["protobuf", "flatbuffers", "json"][at]);
        edit.expected[at] == Expected::BreaksUnseen || differs == (edit.expected[at] == Expected::Misread)
    });
}

#[test]
fn each_schema_against_itself_has_no_finding() {
    for subject in edits().flat_map(|edit| [edit.old, edit.new]) {
        for style in [Style::Proto, Style::Flatc, Style::Plain] {
            let findings = subject.check(&subject, style).findings;
            assert!(findings.is_empty(), "{}: {findings:?}", subject.text);
        }
    }
}
