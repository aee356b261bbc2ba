//! Holds verdicts against those of flatc.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;
use triwire_schema::Compiler;
use triwire_schema::model::Model;

use crate::{TOPICS, invalid_schemas};

/// flatc accepts this struct that contains itself.
pub const UNSOUND: &str = "fbs/planus/invalid/struct_self_reference.fbs";

/// flatc refuses these only because they refer ahead to one table by both its bare and its full name.
const SOUND: [&str; 4] = ["include_helpers", "include_test1.fbs", "include_test2.fbs", "include_test3.fbs"];

pub fn path_from(variable: &str) -> PathBuf {
    env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set")).into()
}

pub struct Schema {
    pub path: PathBuf,
    include: Vec<PathBuf>,
}

impl Schema {
    pub fn write(folder: &TempDir, text: &str) -> Self {
        let path = folder.path().join("test.fbs");
        fs::write(&path, text).unwrap();
        Self { path, include: Vec::new() }
    }

    pub fn compile(&self) -> Result<Model, triwire_schema::Error> {
        self.include.iter().fold(Compiler::default(), Compiler::include).compile(&[&self.path])
    }

    /// The binary schema that flatc writes into `folder`, if it accepts this one.
    pub fn run_flatc(&self, folder: &TempDir, flags: &[&str]) -> Option<PathBuf> {
        let include = self.include.iter().flat_map(|folder| [OsStr::new("-I"), folder.as_os_str()]);
        let run = flatc(folder)
            .args(["-b", "--schema"])
            .args(flags)
            .args(include)
            .arg(&self.path)
            .output()
            .unwrap();
        let output = folder.path().join(self.path.file_name().unwrap()).with_extension("bfbs");
        run.status.success().then_some(output)
    }
}

pub fn flatc(output: &TempDir) -> Command {
    let mut command = Command::new(path_from("FLATC"));
    command.arg("-o").arg(output.path());
    command
}

/// Each `.fbs` of the corpus, and whether flatc accepts it.
pub fn corpus() -> Vec<(Schema, bool)> {
    let root = path_from("TRIWIRE_CORPUS");
    let path = |name: &Value| root.join(name.as_str().unwrap());
    let schema = |entry: &Value| Schema {
        path: path(&entry["schema"]),
        include: list(&entry["include"]).map(path).collect(),
    };
    let manifest = read_json(&root.join("manifest.json"));
    let all = list(&manifest).map(|entry| (schema(entry), entry["valid"] == true));
    let schemas: Vec<_> = all.filter(|(schema, _)| schema.path.extension().unwrap() == "fbs").collect();
    assert!(!schemas.is_empty());
    schemas
}

pub fn read_json(path: &Path) -> Value {
    // flatc prints these bare, which is not JSON.
    let quote =
        |text: String, word| text.replace(&format!("_real\": {word}"), &format!("_real\": \"{word}\""));
    let text = ["nan", "inf", "-inf"].into_iter().fold(fs::read_to_string(path).unwrap(), quote);
    serde_json::from_str(&text).unwrap()
}

pub fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap().iter()
}

#[test]
#[ignore = "needs TRIWIRE_CORPUS"]
fn the_corpus_gets_the_verdicts_of_flatc() {
    let planus = path_from("TRIWIRE_CORPUS").join("fbs/planus/valid");
    let wrong = corpus().into_iter().filter_map(|(schema, valid)| {
        let valid = valid || SOUND.iter().any(|name| schema.path.starts_with(planus.join(name)));
        let error = schema.compile().err();
        (error.is_none() != (valid && !schema.path.ends_with(UNSOUND))).then_some((schema.path, error))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
#[ignore = "needs FLATC"]
fn flatc_refuses_the_invalid_schemas() {
    let folder = TempDir::new().unwrap();
    for topic in TOPICS {
        for text in invalid_schemas(topic) {
            let accepted = Schema::write(&folder, &text).run_flatc(&folder, &[]).is_some();
            assert_eq!(accepted, topic == "beyond_flatc", "{text}");
        }
    }
}
