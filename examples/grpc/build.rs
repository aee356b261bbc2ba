//! Generates Rust from the schemas.

use std::path::Path;
use std::{env, error, fs};

fn main() -> Result<(), Box<dyn error::Error>> {
    let config = triwire_build::Config::new().tonic(true);
    config.compile(&["schema/words.proto"])?;

    // Only the tests use these.
    config.compile(&["schema/words.fbs"])?;
    for schema in ["names.proto", "names.fbs", "dialects.fbs", "wide.proto", "older.fbs", "newer.fbs"] {
        config.compile(&[Path::new("tests/schemas").join(schema)])?;
    }
    config.clone().flatbuffers(false).compile(&["tests/schemas/no_package.proto"])?;
    config.clone().protobuf(false).compile(&["tests/schemas/no_namespace.fbs"])?;
    config
        .clone()
        .include("schema")
        .extern_path("words", "::tally::words")
        .compile(&["tests/schemas/borrower.proto"])?;
    let depot = config.clone().default_stubs(true).grpc_json(true).table_requests("depot.Depot.Table");
    let depot = depot.view_requests("depot.Depot.View").view_requests("depot.Depot.ViewAll");
    depot.shared_bytes("depot").compile(&["tests/schemas/depot.proto"])?;

    let (shop, types) = (["tests/schemas/shop.fbs"], triwire_build::Config::new().std_string(true));
    types.derive("", "serde::Serialize").derive("", "serde::Deserialize").compile(&shop)?;
    let service = config.extern_path("shop", "crate::options::types::shop").generate(&shop)?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("shop_service.fbs.rs"), service)?)
}
