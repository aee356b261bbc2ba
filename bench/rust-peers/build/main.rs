//! Runs the peers' code generators on each schema in `bench/workloads`, and writes what they lack.

mod checksum;
mod direct;
mod generators;
mod model;
mod plain;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use quote::quote;

use crate::model::Schema;

fn main() -> Result<()> {
    let workloads = Path::new(&env::var("CARGO_MANIFEST_DIR")?).with_file_name("workloads");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    println!("cargo:rerun-if-changed={}", workloads.display());

    let mut folders = fs::read_dir(workloads)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    folders.retain(|folder| folder.join("schema.proto").exists());
    folders.sort();
    let schemas = folders
        .iter()
        .map(|folder| generate(folder, &out).with_context(|| format!("generating {}", folder.display())))
        .collect::<Result<Vec<_>>>()?;

    let names: Vec<_> = schemas.iter().map(|schema| &schema.name).collect();
    fs::write(out.join("schemas.rs"), quote!(#(schema!(#names);)*).to_string())?;
    let checksum = checksum::generate(&schemas);
    let macros = quote! {
        #checksum

        /// `match_schema!(name, then)` is `then!(NAME)`, where `NAME` is the schema's name as an identifier.
        #[macro_export]
        macro_rules! match_schema {
            ($name:expr, $then:ident) => {
                match $name {
                    #(stringify!(#names) => $then!(#names),)*
                    name => unreachable!("no schema is named {name}"),
                }
            };
        }
    };
    Ok(fs::write(out.join("macros.rs"), macros.to_string())?)
}

fn generate(folder: &Path, out: &Path) -> Result<Schema> {
    let schema = Schema::load(folder)?;
    let out = out.join(schema.name.to_string());
    fs::create_dir_all(&out)?;
    generators::buffa(folder, &out)?;
    generators::quick_protobuf(folder, &out)?;
    generators::flatc(folder, &out)?;
    fs::write(out.join("plain.rs"), plain::generate(&schema).to_string())?;
    fs::write(out.join("direct.rs"), direct::generate(&schema).to_string())?;
    Ok(schema)
}
