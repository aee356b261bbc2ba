//! Generates each peer's code for the schemas that the driver lists, and a macro call that names them.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

type Outcome<T> = Result<T, Box<dyn Error>>;
/// Gives the Rust source for a schema, with a folder for scratch files.
type Generator = fn(&Path, &Path) -> Outcome<String>;

fn main() -> Outcome<()> {
    println!("cargo:rerun-if-env-changed=INTEROP_SCHEMAS");
    let lists = PathBuf::from(env::var_os("INTEROP_SCHEMAS").ok_or("interop/run builds this crate")?);
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for (peer, generate) in [("flatbuffers", flatc as Generator), ("planus", planus), ("triwire", triwire)] {
        println!("cargo:rerun-if-changed={}", lists.join(peer).display());
        let (mut code, mut names) = (String::new(), String::new());
        for schema in fs::read_to_string(lists.join(peer))?.lines().map(Path::new) {
            let name = stem(schema)?;
            writeln!(code, "#[allow(warnings, clippy::all)] mod {name} {{ {} }}", generate(schema, &out)?)?;
            write!(names, "{name} ")?;
        }
        fs::write(out.join(format!("{peer}.rs")), format!("{code} cases!({names});"))?;
    }
    Ok(())
}

fn stem(schema: &Path) -> Outcome<&str> {
    Ok(schema.file_stem().and_then(|stem| stem.to_str()).ok_or("a schema has no name")?)
}

fn flatc(schema: &Path, out: &Path) -> Outcome<String> {
    let mut flatc = Command::new(env::var("FLATC")?);
    if !flatc.args(["--rust", "--gen-object-api", "-o"]).args([out, schema]).status()?.success() {
        return Err(format!("flatc refuses {}", schema.display()).into());
    }
    Ok(fs::read_to_string(out.join(format!("{}_generated.rs", stem(schema)?)))?)
}

fn planus(schema: &Path, _: &Path) -> Outcome<String> {
    let declarations = planus_translation::translate_files(&[schema]);
    let declarations = declarations.ok_or_else(|| format!("planus refuses {}", schema.display()))?;
    Ok(planus_codegen::generate_rust(&declarations, false)?)
}

fn triwire(schema: &Path, _: &Path) -> Outcome<String> {
    triwire_build::Config::new().json(false).compile(&[schema])?;
    Ok(format!("triwire::include_schema!({:?});", schema.file_name().ok_or("a schema has no name")?))
}
