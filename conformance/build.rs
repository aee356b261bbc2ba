//! Generates Rust for the runner's protocol and for the suite's messages.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use triwire_build::Config;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo:rerun-if-env-changed=CONFORMANCE_INCLUDE");
    let include = env::var_os("CONFORMANCE_INCLUDE").and_then(|folder| fs::canonicalize(folder).ok());
    let include = include.ok_or("CONFORMANCE_INCLUDE must name the folder of the suite's schemas")?;
    // `testee-dynamic` loads them from there when it runs.
    println!("cargo:rustc-env=SUITE_INCLUDE={}", include.display());

    let config = Config::new().include(&include).flatbuffers(false).views(false);
    // What is only imported from this folder is taken for protoc's own, and is generated only as far as it is used.
    let mut files = vec![PathBuf::from("suite.proto")];
    for entry in fs::read_dir(include.join("google/protobuf"))? {
        files.push(entry?.path());
    }
    files[1..].sort();
    config.clone().serde(true).compile(&files)?;
    config.json(false).std_string(true).compile(&[include.join("conformance/conformance.proto")])?;
    Ok(())
}
