//! The options of JSON against Python's official printer.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use triwire_dynamic::Options;

use crate::random::{Generator, rounds};
use crate::support::*;

#[test]
#[ignore = "needs PROTOC, and in ORACLES a Python with protobuf"]
fn python_prints_the_same() {
    let [mut generator, _] = Generator::both(22);
    let mut cases = Vec::new();
    for round in rounds(200) {
        let (protobuf, defaults, enum_numbers) = (generator.root(), round & 1 != 0, round & 2 != 0);
        let options = Options::new().pretty(true).defaults(defaults).enum_numbers(enum_numbers);
        let json = Subject { options, ..generator.subject.clone() }.convert(Protobuf, &protobuf, Proto);
        cases.push((Protobuf.show(&protobuf), defaults, enum_numbers, Proto.show(&json.unwrap())));
    }
    let (folder, here) = (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")));
    fs::write(folder.path().join("cases.json"), serde_json::to_vec(&cases).unwrap()).unwrap();
    let variable = |name| env::var_os(name).unwrap_or_else(|| panic!("{name} is not set"));
    let mut protoc = Command::new(variable("PROTOC"));
    protoc.arg("-I").arg(here.join("../triwire-tests/schemas"));
    protoc.args(["--include_imports", "-oschema.binpb", "everything.proto"]);
    let mut python = Command::new(Path::new(&variable("ORACLES")).join("python/bin/python"));
    python.arg(here.join("tests/engine/json_python.py"));
    for mut command in [protoc, python] {
        assert!(command.current_dir(&folder).status().unwrap().success());
    }
}
