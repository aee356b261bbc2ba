//! The fronts against protoc and flatc, and the plugin under protoc and buf.

mod flatc;
mod plugin;
mod protoc;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::Deserialize;

use crate::Folder;

fn named_by(variable: &str) -> PathBuf {
    env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set")).into()
}

/// An entry of the corpus' manifest.
#[derive(Deserialize)]
struct Case {
    schema: String,
    include: Vec<String>,
    valid: bool,
    #[serde(default)]
    samples: Vec<Sample>,
}

#[derive(Deserialize)]
struct Sample {
    file: String,
    format: String,
    r#type: String,
    #[serde(default)]
    size_prefixed: bool,
}

impl Case {
    /// The valid schemas that have samples and this extension.
    fn all(extension: &str) -> Vec<Self> {
        let manifest = fs::read(named_by("TRIWIRE_CORPUS").join("manifest.json")).unwrap();
        let mut cases: Vec<Self> = serde_json::from_slice(&manifest).unwrap();
        cases.retain(|case| case.valid && case.schema.ends_with(extension) && !case.samples.is_empty());
        assert!(cases.len() > 5);
        cases
    }

    fn arguments(&self) -> String {
        let folders: String =
            self.include.iter().map(|folder| format!("-I {} ", in_corpus(folder))).collect();
        folders + &in_corpus(&self.schema)
    }
}

fn in_corpus(path: &str) -> String {
    named_by("TRIWIRE_CORPUS").join(path).display().to_string()
}

impl Folder {
    /// Removes a folder of output, and returns its files by their names.
    fn take(&self, name: &str) -> BTreeMap<String, Vec<u8>> {
        let file = |path: &Path| (path.file_name().unwrap().display().to_string(), fs::read(path).unwrap());
        let files =
            fs::read_dir(self.path(name)).unwrap().map(|entry| file(&entry.unwrap().path())).collect();
        fs::remove_dir_all(self.path(name)).unwrap();
        files
    }
}
