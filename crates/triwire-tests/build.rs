//! Generates the types that the tests use.

use std::path::Path;
use std::{env, fs};

use triwire_build::{Config, Error, compile};

fn main() -> Result<(), Error> {
    compile(&["schemas/everything.proto"])?;
    compile(&["schemas/everything.fbs"])?;
    Config::new().std_string(true).serde(true).shared_bytes("").compile(&["schemas/corners.proto"])?;
    Config::new().serde(true).shared_bytes("").compile(&["schemas/corners.fbs"])?;
    compile(&["schemas/marked.proto"])?;
    compile(&["schemas/marked.fbs"])?;
    compile(&["schemas/large.proto"])?;
    compile(&["schemas/large.fbs"])?;
    compile(&["schemas/shared.fbs"])?;
    compile(&["schemas/older.fbs"])?;
    compile(&["schemas/wide.fbs"])?;
    compile(&["schemas/forms.proto"])?;
    Config::new().serde(true).shared_bytes("shop").compile(&["schemas/habits.proto"])?;
    Config::new().flatbuffers(false).json(false).compile(&["schemas/heavy.proto"])?;
    compile(&["schemas/names/names.proto"])?;
    compile(&["schemas/names/names.fbs"])?;
    cases()
}

/// Schemas that broke other generators. Each folder's `case.json` says how, and each becomes a module.
fn cases() -> Result<(), Error> {
    println!("cargo:rerun-if-changed=schemas/cases");
    let mut code = String::new();
    for folder in fs::read_dir("schemas/cases").unwrap().map(|entry| entry.unwrap().path()) {
        let file = ["schema.proto", "schema.fbs"]
            .map(|name| folder.join(name))
            .into_iter()
            .find(|file| file.exists());
        let name = folder.file_name().unwrap().to_string_lossy().replace('-', "_");
        code += &format!("pub mod {name} {{\n{}}}\n", Config::new().generate(&[file.unwrap()])?);
    }
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap()).join("cases.rs"), code).unwrap();
    Ok(())
}
