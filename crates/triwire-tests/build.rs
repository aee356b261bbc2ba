//! Generates the types that the tests use.

use triwire_build::{Config, Error, compile};

fn main() -> Result<(), Error> {
    compile(&["../triwire-dynamic/tests/engine/schemas/everything.proto"])?;
    compile(&["../triwire-dynamic/tests/engine/schemas/everything.fbs"])?;
    Config::new().std_string(true).compile(&["schemas/corners.proto"])?;
    compile(&["schemas/corners.fbs"])?;
    compile(&["schemas/names/names.proto"])?;
    compile(&["schemas/names/names.fbs"])
}
