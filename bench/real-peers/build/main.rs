//! Runs the peers' code generators on each data set's schemas, and writes every library's checksum.

mod flat;
mod flatbuffers_checksum;
#[path = "../../rust-peers/build/generators.rs"]
mod generators;
mod plain;
mod protobuf_checksum;
mod quick;
mod schemas;

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs};

use anyhow::{Context, Error, Result};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::flat::Flat;
use crate::schemas::{Format, Schema};

fn main() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut arms = Vec::new();
    for schema in schemas::all()? {
        let (set, out) = (format_ident!("{}", schema.set), out.join(schema.folder()));
        fs::create_dir_all(&out)?;
        let arm = match schema.format {
            Format::Protobuf => protobuf(&schema, &out).map(|items| quote!((#set, protobuf) => { #items };)),
            Format::FlatBuffers => {
                flatbuffers(&schema, &out).map(|items| quote!((#set, flatbuffers) => { #items };))
            }
            Format::Json => json(&schema, &out).map(|()| quote!()),
        };
        arms.push(arm.with_context(|| format!("generating {}", schema.file.display()))?);
    }
    let triwire_checksum = quote! {
        /// `triwire_checksum!(SET, FORMAT)` declares `checksum`, for triwire's code in the module `generated`.
        #[macro_export]
        macro_rules! triwire_checksum { #(#arms)* }
    };
    Ok(fs::write(out.join("macros.rs"), triwire_checksum.to_string())?)
}

/// Gives triwire's checksum.
fn protobuf(schema: &Schema, out: &Path) -> Result<TokenStream> {
    let flat = Flat::load(schema)?;
    let folder = &out.join("flat");
    write_backdated(folder, "schema.proto", &flat.to_string())?;
    prost_build::Config::new().out_dir(out).compile_protos(&[folder.join("schema.proto")], &[folder])?;
    generators::buffa(folder, out)?;
    let ungrouped = &out.join("ungrouped");
    write_backdated(ungrouped, "schema.proto", &flat.without_groups().to_string())?;
    generators::quick_protobuf(ungrouped, out)?;
    quick::mend(schema.set, out)?;
    protobuf_codegen::CodeGen::new()
        .include(folder)
        .input("schema.proto")
        .output_dir(out.join("upb"))
        .generate_and_compile()
        .map_err(Error::msg)?;
    fs::write(out.join("checksums.rs"), protobuf_checksum::peers(&flat).to_string())?;
    Ok(protobuf_checksum::triwire(&flat))
}

/// The generators tell cargo to watch their input and its folder. If those were newer than the start of this script,
/// every build would run it and compile the peers again.
fn write_backdated(folder: &Path, name: &str, text: &str) -> Result<()> {
    let file = folder.join(name);
    fs::create_dir_all(folder)?;
    fs::write(&file, text)?;
    for path in [&file, folder] {
        fs::File::open(path)?.set_modified(SystemTime::UNIX_EPOCH)?;
    }
    Ok(())
}

/// Gives triwire's checksum.
fn flatbuffers(schema: &Schema, out: &Path) -> Result<TokenStream> {
    let copy = out.join("schema.fbs");
    fs::write(&copy, for_planus(&fs::read_to_string(&schema.file)?))?;
    let declarations = planus_translation::translate_files(&[copy]).context("planus refused the schema")?;
    let code = planus_codegen::generate_rust(&declarations, false).map_err(Error::msg)?;
    // Nothing here uses them, and they are slow to compile.
    fs::write(out.join("planus.rs"), code.replace("::serde::Serialize, ::serde::Deserialize", ""))?;
    generators::flatc(out, out)?;
    let walk = flatbuffers_checksum::Walk::new(&declarations, schema.root)?;
    fs::write(out.join("checksums.rs"), walk.peers().to_string())?;
    Ok(walk.triwire())
}

/// planus refuses `force_align` on a vector, and `deprecated` on anything but a field.
/// The comments go too, as they are no Rust documentation.
fn for_planus(schema: &str) -> String {
    let code: Vec<_> =
        schema.lines().map(|line| line.split_once("//").map_or(line, |(code, _)| code)).collect();
    let edits = [
        ("(force_align: 4)", ""),
        ("(force_align: 16)", ""),
        ("(deprecated),", ","),
        ("(deprecated) {", "{"),
    ];
    edits.iter().fold(code.join("\n"), |text, (old, new)| text.replace(old, new))
}

fn json(schema: &Schema, out: &Path) -> Result<()> {
    let files = prost_build::Config::new().load_fds(&[&schema.file], &[&schema.include])?.file;
    Ok(fs::write(out.join("plain.rs"), plain::generate(schema.set, &files[0])?.to_string())?)
}
