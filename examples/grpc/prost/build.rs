//! prost generates the types of `money.proto`, and triwire those of `shop.proto`, which hold them.

use std::path::Path;
use std::{env, error, fs};

use triwire_build::Config;
use triwire_schema::{Compiler, descriptor};

fn main() -> Result<(), Box<dyn error::Error>> {
    let files = descriptor::write(&Compiler::default().compile(&["schemas/money.proto"])?)?;
    prost_build::Config::new().include_file("prost.rs").compile_fds(prost::Message::decode(&*files)?)?;

    let (shop, config) = (["schemas/shop.proto"], Config::new().views(false).serde(true));
    let holding = config.clone().extern_prost("acme", "::tally_prost::acme");
    let holding = holding.extern_prost("google.protobuf", "::prost_types");
    holding.tonic(true).transport(false).grpc_json(true).compile(&shop)?;
    // These hold only triwire's types, and so say what the others must read and write.
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("native.rs"), config.generate(&shop)?)?)
}
