//! Runs triwire's code generator, with its default settings, on the schemas of each data set that is built.

#[path = "../real-peers/build/schemas.rs"]
#[expect(dead_code, reason = "triwire's generator needs no root type")]
mod schemas;

use std::path::PathBuf;
use std::{env, fs};

use anyhow::Result;
use triwire_build::Config;

fn main() -> Result<()> {
    for schema in schemas::all()? {
        if env::var_os(format!("CARGO_FEATURE_{}", schema.set.to_uppercase())).is_some() {
            let out = PathBuf::from(env::var("OUT_DIR")?).join(schema.folder());
            fs::create_dir_all(&out)?;
            fs::write(
                out.join("triwire.rs"),
                Config::new().include(&schema.include).generate(&[&schema.file])?,
            )?;
        }
    }
    Ok(())
}
