//! Pins each row of the mapping, and of the table of JSON styles, in both directions.
//!
//! A case in `golden/` has a schema, its equivalent in the other language, and one message in every
//! format. The binary ones are what protoc makes of `text`, and flatc of `flatc`. A line that starts
//! with two spaces continues the one before it.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::support::*;

const FROM_PROTO: &str = include_str!("golden/proto.txt");
const FROM_FBS: &str = include_str!("golden/fbs.txt");

struct Case(HashMap<String, String>);

impl Case {
    fn all(file: &str) -> impl Iterator<Item = Self> {
        file.trim().split("\n\n").map(|case| {
            let lines = case.replace(",\n  \"", ",\"").replace("\n  ", " ");
            let entry = |line: &str| line.split_once(": ").map(|(key, value)| (key.into(), value.into()));
            Self(lines.lines().map(|line| entry(line).unwrap()).collect())
        })
    }

    fn get(&self, key: &str) -> &str {
        &self.0[key]
    }

    fn message(&self, wire: Wire) -> &str {
        self.get(&format!("{wire:?}").to_lowercase())
    }

    fn fbs(&self) -> String {
        format!("{} root_type M;", fill_gaps(self.get(".fbs")))
    }

    fn check(&self, subject: &Subject) {
        println!("{}", self.get("case"));
        // A FlatBuffer's layout is free, so ours is judged by what the `.fbs` finds stored in it.
        let judge = fbs(&self.fbs());
        judge.check(FlatBuffers, self.message(FlatBuffers), Flatc, self.message(Flatc));
        for from in Wire::ALL {
            for to in from.targets().filter(|&to| to != FlatBuffers) {
                subject.check(from, self.message(from), to, self.message(to));
            }
            let ours = subject.text(from, self.message(from), FlatBuffers);
            judge.check(FlatBuffers, &ours, Flatc, self.message(Flatc));
            subject.check(FlatBuffers, &ours, Protobuf, self.message(Protobuf));
        }
    }
}

#[test]
fn a_proto_maps_as_its_equivalent_fbs() {
    Case::all(FROM_PROTO).for_each(|case| case.check(&proto(case.get(".proto"))));
}

#[test]
fn a_fbs_maps_as_its_equivalent_proto() {
    for case in Case::all(FROM_FBS) {
        case.check(&fbs(&case.fbs()));
        proto(case.get(".proto")).same(Protobuf, case.message(Protobuf), Proto, case.message(Proto));
    }
}

fn run(tool: &str, folder: &Path, arguments: &str, input: impl Into<Stdio>) -> Vec<u8> {
    let program = std::env::var_os(tool).unwrap_or_else(|| panic!("{tool} is not set"));
    let mut command = Command::new(program);
    let output = command.current_dir(folder).args(arguments.split(' ')).stdin(input).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    output.stdout
}

#[test]
#[ignore = "needs PROTOC"]
fn protoc_writes_the_golden_bytes() {
    let folder = TempDir::new().unwrap();
    let path = |name| folder.path().join(name);
    for case in Case::all(FROM_PROTO).chain(Case::all(FROM_FBS)) {
        fs::write(path("m.proto"), case.get(".proto")).unwrap();
        fs::write(path("m.txt"), case.get("text")).unwrap();
        let bytes =
            run("PROTOC", folder.path(), "--encode=M m.proto", fs::File::open(path("m.txt")).unwrap());
        assert_eq!(bytes, hex(case.message(Protobuf)), "{}", case.get("case"));
    }
}

#[test]
#[ignore = "needs FLATC"]
fn flatc_reads_the_golden_bytes_and_ours() {
    let folder = TempDir::new().unwrap();
    let path = |name| folder.path().join(name);
    let from_proto = Case::all(FROM_PROTO).map(|case| (proto(case.get(".proto")), case));
    for (subject, case) in from_proto.chain(Case::all(FROM_FBS).map(|case| (fbs(&case.fbs()), case))) {
        fs::write(path("m.fbs"), case.fbs()).unwrap();
        for bytes in [case.message(FlatBuffers), &subject.text(Protobuf, case.message(Protobuf), FlatBuffers)]
        {
            fs::write(path("m.bin"), hex(bytes)).unwrap();
            run("FLATC", folder.path(), "-t --strict-json --raw-binary m.fbs -- m.bin", Stdio::null());
            let printed: Value = serde_json::from_slice(&fs::read(path("m.json")).unwrap()).unwrap();
            let expected: Value = serde_json::from_str(case.message(Flatc)).unwrap();
            assert_eq!(printed, expected, "{}", case.get("case"));
        }
    }
}
