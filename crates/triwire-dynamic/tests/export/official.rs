//! protoc and flatc accept the exports, and with them read and write triwire's bytes.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;
use triwire_schema::{Compiler, export};

use crate::invented;
use crate::pair::{Pair, hard_schemas, is_proto};
use crate::random::{Random, rounds};
use crate::support::*;

fn variable(name: &str) -> OsString {
    std::env::var_os(name).unwrap_or_else(|| panic!("{name} is not set"))
}

/// A folder in which the official tools run.
struct Bench(TempDir);

impl Bench {
    fn new(schema_name: &str, schema: &str) -> Self {
        let bench = Self(TempDir::new().unwrap());
        bench.write(schema_name, schema);
        bench
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), content).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn attempt(&self, tool: &str, arguments: &str, input: &[u8]) -> Result<Vec<u8>, String> {
        self.write("input", input);
        let mut command = Command::new(variable(tool));
        command.args(arguments.split(' ')).current_dir(&self.0);
        let done = command.stdin(File::open(self.0.path().join("input")).unwrap()).output().unwrap();
        match done.status.success() {
            true => Ok(done.stdout),
            false => Err(String::from_utf8_lossy(&[done.stdout, done.stderr].concat()).into()),
        }
    }

    #[track_caller]
    fn run(&self, tool: &str, arguments: &str, input: &[u8]) -> Vec<u8> {
        self.attempt(tool, arguments, input).unwrap_or_else(|error| panic!("{tool} {arguments}: {error}"))
    }
}

/// flatc rounds the floats that it prints, so its reading of our buffer is compared with that of its own.
fn check_with_flatc(path: &Path, messages: usize) {
    let mut pair = Pair::new(path);
    let bench = Bench::new("a.fbs", &pair.text);
    // Without `--force-defaults` it would drop -0.0 and a key of 0.
    let flags = format!("--no-warnings --force-defaults --root-type {}", pair.exported.ty.name());
    let messages: Vec<_> = rounds(messages).map(|_| pair.message([FlatBuffers, Flatc])).collect();
    for (index, (_, [ours, json])) in messages.iter().enumerate() {
        bench.write(&format!("ours{index}.bin"), ours);
        bench.write(&format!("theirs{index}.json"), json);
    }
    let files = |stem, end| (0..messages.len()).map(|it| format!(" {stem}{it}.{end}")).collect::<String>();
    bench.run("FLATC", &format!("{flags} -b a.fbs{}", files("theirs", "json")), b"");
    let buffers = files("ours", "bin") + &files("theirs", "bin");
    bench.run("FLATC", &format!("{flags} -t --raw-binary a.fbs --{buffers}"), b"");
    for (index, (protobuf, _)) in messages.iter().enumerate() {
        let theirs = FlatBuffers.show(&bench.read(&format!("theirs{index}.bin")));
        pair.generator.subject.check(FlatBuffers, &theirs, Protobuf, &Protobuf.show(protobuf));
        let [ours, theirs] =
            ["ours", "theirs"].map(|it| Flatc.show(&bench.read(&format!("{it}{index}.json"))));
        assert_eq!(ours, theirs);
    }
}

/// protoc prints a field that it does not know by its number, and does not read that back.
fn check_with_protoc(path: &Path, messages: usize) {
    let mut pair = Pair::new(path);
    let (bench, root) = (Bench::new("a.proto", &pair.text), pair.exported.ty.name().to_owned());
    for _ in rounds(messages) {
        let (_, [ours, flat]) = pair.message([Protobuf, FlatBuffers]);
        let text = bench.run("PROTOC", &format!("--decode={root} a.proto"), &ours);
        let theirs = bench.run("PROTOC", &format!("--encode={root} a.proto"), &text);
        assert_eq!(theirs, ours, "{}", String::from_utf8_lossy(&text));
        assert_eq!(pair.generator.subject.convert(Protobuf, &theirs, FlatBuffers).unwrap(), flat);
    }
}

#[test]
#[ignore = "needs flatc"]
fn flatc_reads_and_writes_our_flatbuffers_with_an_export() {
    hard_schemas("proto").iter().for_each(|path| check_with_flatc(path, 100));
    let (folder, mut random) = (TempDir::new().unwrap(), Random(2));
    rounds(25).for_each(|_| check_with_flatc(&invented::proto(&mut random, folder.path()), 3));
}

#[test]
#[ignore = "needs protoc"]
fn protoc_reads_and_writes_our_protobuf_with_an_export() {
    hard_schemas("fbs").iter().for_each(|path| check_with_protoc(path, 40));
    let (folder, mut random) = (TempDir::new().unwrap(), Random(3));
    rounds(25).for_each(|_| check_with_protoc(&invented::fbs(&mut random, folder.path()), 1));
}

#[test]
#[ignore = "needs protoc and flatc"]
fn the_official_generators_accept_hard_exports() {
    for path in hard_schemas("proto") {
        Bench::new("a.fbs", &Pair::new(&path).text).run("FLATC", "--cpp --java --rust --python a.fbs", b"");
    }
    for path in hard_schemas("fbs") {
        let bench = Bench::new("a.proto", &Pair::new(&path).text);
        bench.run("PROTOC", "--cpp_out=. --java_out=. --python_out=. a.proto", b"");
    }
}

#[test]
#[ignore = "needs protoc, flatc and the corpus"]
fn the_export_of_every_public_schema_is_valid() {
    let corpus = PathBuf::from(variable("TRIWIRE_CORPUS"));
    let manifest: Vec<Value> =
        serde_json::from_slice(&fs::read(corpus.join("manifest.json")).unwrap()).unwrap();
    let path = |value: &Value| corpus.join(value.as_str().unwrap());
    let (mut count, mut failures) = (0, Vec::new());
    for entry in manifest.iter().filter(|entry| entry["valid"] == true) {
        let (schema, folders) =
            (path(&entry["schema"]), entry["include"].as_array().unwrap().iter().map(path));
        let Ok(model) = folders.fold(Compiler::default(), Compiler::include).compile(&[&schema]) else {
            // flatc lets some of these pass, though planus keeps them as examples of mistakes.
            assert!(entry["schema"].as_str().unwrap().contains("/invalid/"), "{schema:?} does not compile");
            continue;
        };
        let (text, name, tool, flags) = match is_proto(&schema) {
            true => (export::to_fbs(&model), "a.fbs", "FLATC", "--no-warnings -b --schema"),
            false => (export::to_proto(&model), "a.proto", "PROTOC", "-o set"),
        };
        let checked = text.map_err(|error| error.to_string()).and_then(|text| {
            Compiler::default().compile_text(name, text.as_bytes()).map_err(|error| error.to_string())?;
            Bench::new(name, &text).attempt(tool, &format!("{flags} {name}"), b"")
        });
        failures.extend(checked.err().map(|error| format!("{}: {error}", entry["schema"])));
        count += 1;
    }
    assert!(count > 0 && failures.is_empty(), "{}", failures.join("\n"));
}
