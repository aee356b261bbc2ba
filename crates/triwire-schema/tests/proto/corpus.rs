//! Public schemas, against protoc.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use triwire_schema::model::Model;
use triwire_schema::{Compiler, Error, descriptor};

use crate::descriptors::{assert_describes, mapping, mapping_without_options};
use crate::{compile, load, protoc, protoc_on_text};

struct Schema {
    path: PathBuf,
    include: Vec<PathBuf>,
    is_valid: bool,
}

impl Schema {
    fn compile(&self) -> Result<Model, Error> {
        self.include.iter().fold(Compiler::default(), Compiler::include).compile(&[&self.path])
    }
}

fn schemas() -> Vec<Schema> {
    let corpus = PathBuf::from(std::env::var_os("TRIWIRE_CORPUS").expect("TRIWIRE_CORPUS is not set"));
    let manifest: Vec<Value> =
        serde_json::from_slice(&fs::read(corpus.join("manifest.json")).unwrap()).unwrap();
    let path = |value: &Value| corpus.join(value.as_str().unwrap());
    let schemas = manifest.iter().map(|entry| Schema {
        path: path(&entry["schema"]),
        include: entry["include"].as_array().unwrap().iter().map(path).collect(),
        is_valid: entry["valid"] == true,
    });
    let schemas: Vec<_> = schemas.filter(|it| it.path.extension().unwrap() == "proto").collect();
    assert!(!schemas.is_empty());
    schemas
}

#[test]
#[ignore = "needs the corpus"]
fn every_schema_gets_the_verdict_of_protoc() {
    let disagreement = |schema: &Schema| {
        let result = schema.compile();
        (schema.is_valid != result.is_ok()).then(|| format!("{}: {:?}", schema.path.display(), result.err()))
    };
    let disagreements: Vec<_> = schemas().iter().filter_map(disagreement).collect();
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

#[test]
#[ignore = "needs protoc and the corpus"]
fn every_schema_has_the_descriptors_of_protoc_which_serve_in_its_place() {
    for schema in schemas().iter().filter(|schema| schema.is_valid) {
        let (name, compiled) = (schema.path.to_str().unwrap(), schema.compile().unwrap());
        let set = protoc(&schema.include, &["--include_imports", name]).expect(name);
        assert_describes(&compiled, &set, name);
        let loaded = load(&set).expect(name);
        assert!(descriptor::write(&loaded).unwrap() == set, "{name} is written differently");
        assert!(mapping(&loaded) == mapping(&compiled), "{name} is mapped differently");

        let full = protoc(
            &schema.include,
            &["--include_imports", "--include_source_info", "--retain_options", name],
        );
        let loaded = load(&full.unwrap()).expect(name);
        assert_eq!(loaded.inputs, compiled.inputs, "{name}");
        let is_same = mapping_without_options(&loaded) == mapping_without_options(&compiled);
        assert!(is_same, "{name} is mapped differently with its source info");
    }
}

#[test]
#[ignore = "needs protoc"]
fn built_in_files_declare_what_the_official_ones_do() {
    let names = "any api duration empty field_mask source_context struct timestamp type wrappers descriptor \
                 compiler/plugin c_sharp_features cpp_features go_features java_features";
    let text: String =
        names.split(' ').map(|name| format!("import 'google/protobuf/{name}.proto';")).collect();
    let ours = facts(&descriptor::write(&compile(&text).unwrap()).unwrap());
    let official = facts(&protoc_on_text(&text).unwrap());
    for (ours, official) in ours.chunks(20).zip(official.chunks(20)) {
        assert_eq!(ours, official);
    }
    assert_eq!(ours.len(), official.len());
}

/// The lines of a set in text format, less the sentences in its options.
fn facts(set: &[u8]) -> Vec<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, set).unwrap();
    let mut protoc = Command::new(std::env::var_os("PROTOC").unwrap());
    protoc.args(["--decode=google.protobuf.FileDescriptorSet", "google/protobuf/descriptor.proto"]);
    let output = protoc.stdin(File::open(&file).unwrap()).output().unwrap();
    assert!(output.status.success());
    let fact = |line: &str| match line.trim().split_once(':') {
        Some((name @ ("deprecation_warning" | "removal_error"), _)) => name.to_owned(),
        _ => line.trim().to_owned(),
    };
    String::from_utf8(output.stdout).unwrap().lines().map(fact).collect()
}
