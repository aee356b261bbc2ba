//! Generates Rust from the schemas.

fn main() -> Result<(), triwire_build::Error> {
    triwire_build::compile(&["schema/clinic.proto"])?;
    triwire_build::compile(&["schema/game.fbs"])
}
