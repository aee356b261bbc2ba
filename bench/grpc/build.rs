//! Generates the collector with tonic's own generator, and twice with triwire.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

const SCHEMA: [&str; 1] = ["collector.proto"];

fn main() -> Result<()> {
    println!("cargo:rerun-if-env-changed=TRIWIRE_CORPUS");
    let corpus = env::var_os("TRIWIRE_CORPUS").context("TRIWIRE_CORPUS must name the corpus folder")?;
    let otlp = Path::new(&corpus).join("proto/opentelemetry");

    let mut prost = prost_build::Config::new();
    prost.retain_enum_prefix().include_file("prost.rs");
    let includes = [PathBuf::from("."), otlp.clone()];
    tonic_prost_build::configure().compile_with_config(prost, &SCHEMA.map(PathBuf::from), &includes)?;

    let config = triwire_build::Config::new().include(otlp).tonic(true);
    config.compile(&SCHEMA)?;
    let viewing =
        config.view_requests("").extern_path("opentelemetry", "crate::generated::triwire::opentelemetry");
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("viewing.rs"), viewing.generate(&SCHEMA)?)?)
}
