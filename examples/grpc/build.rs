//! Generates Rust from the schemas.

fn main() -> Result<(), triwire_build::Error> {
    let config = triwire_build::Config::new().tonic(true);
    config.compile(&["schema/words.proto"])?;

    // Only the tests use these.
    for schema in ["schema/words.fbs", "tests/schemas/names.proto", "tests/schemas/names.fbs"] {
        config.compile(&[schema])?;
    }
    config.clone().flatbuffers(false).compile(&["tests/schemas/no_package.proto"])?;
    config.clone().protobuf(false).compile(&["tests/schemas/no_namespace.fbs"])?;
    config.include("schema").extern_path("words", "::tally::words").compile(&["tests/schemas/borrower.proto"])
}
