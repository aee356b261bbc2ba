//! Generates Rust from the schemas of each release, with today's generator.

use std::path::PathBuf;
use std::{env, error::Error, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for (schema, file) in [("0.1/proto/schema.proto", "v0_1_proto.rs"), ("0.1/fbs/schema.fbs", "v0_1_fbs.rs")]
    {
        println!("cargo:rerun-if-changed={schema}");
        fs::write(out.join(file), triwire_build::Config::new().generate(&[schema])?)?;
    }
    Ok(())
}
