//! Runs each peer's code generator on each schema in `bench/workloads`.

mod planus;
mod prost;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Error, Result};
use quote::{format_ident, quote};

fn main() -> Result<()> {
    let workloads = Path::new(&env::var("CARGO_MANIFEST_DIR")?).with_file_name("workloads");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    println!("cargo:rerun-if-changed={}", workloads.display());

    let names = schema_names(&workloads)?;
    for name in &names {
        generate(&workloads.join(name), &out.join(name)).with_context(|| format!("generating {name}"))?;
    }
    let modules: Vec<_> = names.iter().map(|name| format_ident!("{name}")).collect();
    let list = quote! {
        #(schema!(#modules);)*

        /// An array of `function::<S>`, for every [`Schema`] `S`.
        #[macro_export]
        macro_rules! for_each_schema {
            ($function:ident) => { [#($function::<$crate::#modules::Types>),*] };
        }
    };
    Ok(fs::write(out.join("schemas.rs"), list.to_string())?)
}

/// Both generators turn an enum value `HOME` into a variant `Home`.
const ENUM_ATTRIBUTE: &str = r#"#[serde(rename_all = "SCREAMING_SNAKE_CASE")]"#;

/// A schema's folder, its package and its namespace all have the same name.
fn schema_names(workloads: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(workloads)? {
        let entry = entry?;
        if entry.path().join("schema.proto").exists() {
            names.push(entry.file_name().to_string_lossy().into_owned());
        }
    }
    names.sort();
    Ok(names)
}

fn generate(schemas: &Path, out: &Path) -> Result<()> {
    fs::create_dir_all(out)?;
    prost::generate(schemas, out)?;
    planus::generate(schemas, out)?;
    protobuf_codegen::CodeGen::new()
        .include(schemas)
        .input("schema.proto")
        .output_dir(out.join("upb"))
        .generate_and_compile()
        .map_err(Error::msg)
}
