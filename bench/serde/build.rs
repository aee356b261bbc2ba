//! Runs both generators on the Protobuf schemas of the `real` suite.

#[expect(dead_code, reason = "these generators need no root type")]
#[path = "../real-peers/build/schemas.rs"]
mod schemas;

use std::path::PathBuf;
use std::{env, fs};

use anyhow::Result;

fn main() -> Result<()> {
    // pbjson has no groups, which message2 consists of.
    let is_wanted = |schema: &&schemas::Schema| {
        matches!(schema.format, schemas::Format::Protobuf) && schema.set != "message2"
    };
    for schema in schemas::all()?.iter().filter(is_wanted) {
        let out = PathBuf::from(env::var("OUT_DIR")?).join(schema.set);
        fs::create_dir_all(&out)?;
        let config = triwire_build::Config::new().include(&schema.include).flatbuffers(false).views(false);
        fs::write(out.join("triwire.rs"), config.serde(true).generate(&[&schema.file])?)?;

        let descriptors = out.join("descriptors.bin");
        prost_build::Config::new()
            .out_dir(&out)
            .compile_well_known_types()
            .include_file("prost.rs")
            .file_descriptor_set_path(&descriptors)
            .compile_protos(&[&schema.file], &[&schema.include])?;
        let mut pbjson = pbjson_build::Builder::new();
        pbjson.out_dir(&out).register_descriptors(&fs::read(descriptors)?)?.build(&["."])?;
        // Each package's traits go into the module of its types.
        for path in fs::read_dir(&out)?.map(|entry| entry.map(|entry| entry.path())) {
            if let Some(package) = path?.to_string_lossy().strip_suffix(".serde.rs") {
                let [types, traits] = ["rs", "serde.rs"].map(|ending| format!("{package}.{ending}"));
                fs::write(&types, fs::read_to_string(&types)? + &fs::read_to_string(traits)?)?;
            }
        }
    }
    Ok(())
}
