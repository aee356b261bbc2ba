//! Generates Rust from the schemas.

fn main() -> Result<(), triwire_build::Error> {
    triwire_build::compile(&["schema/book.proto"])?;
    triwire_build::compile(&["schema/shelf.fbs"])
}
