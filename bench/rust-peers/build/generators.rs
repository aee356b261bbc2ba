//! The peers' own code generators.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};

/// Writes `buffa/`, with `String` and both kinds of view, and `buffa_compact/`, with inline strings.
pub fn buffa(schemas: &Path, out: &Path) -> Result<()> {
    let config = |folder| {
        buffa_build::Config::new()
            .files(&[schemas.join("schema.proto")])
            .includes(&[schemas])
            .out_dir(out.join(folder))
            .include_file("mod.rs")
            .preserve_unknown_fields(false)
    };
    let compact = config("buffa_compact").generate_views(false).string_type_custom("crate::buffa::Compact");
    for config in [config("buffa").lazy_views(true), compact] {
        config.compile().map_err(|error| anyhow!("buffa: {error}"))?;
    }
    Ok(())
}

/// Writes `quick_borrowed.rs` and `quick_owned.rs`.
pub fn quick_protobuf(schemas: &Path, out: &Path) -> Result<()> {
    for (file, owned) in [("quick_borrowed.rs", false), ("quick_owned.rs", true)] {
        let (input, output) = (schemas.join("schema.proto"), out.join(file));
        let config = pb_rs::ConfigBuilder::new(&[input], Some(&output), None, &[])?;
        pb_rs::types::FileDescriptor::run(
            &config.single_module(true).headers(false).dont_use_cow(owned).build(),
        )?;
    }
    Ok(())
}

/// Writes `schema_generated.rs`.
pub fn flatc(schemas: &Path, out: &Path) -> Result<()> {
    println!("cargo:rerun-if-env-changed=FLATC");
    // Without the namespace, whose module flatc would rename: `strings28` to `strings_28`.
    let schema = out.join("schema.fbs");
    fs::write(&schema, fs::read_to_string(schemas.join("schema.fbs"))?.replacen("namespace", "//", 1))?;
    let status = Command::new(env::var_os("FLATC").unwrap_or("flatc".into()))
        .args(["--rust", "--gen-object-api", "--no-warnings", "-o"])
        .args([out, &schema])
        .status()
        .context("cannot run flatc; set FLATC to its path")?;
    ensure!(status.success(), "flatc failed");
    Ok(())
}
