//! Generates a client that has no transport of its own.

fn main() -> Result<(), triwire_build::Error> {
    triwire_build::Config::new().tonic(true).transport(false).compile(&["../schema/words.proto"])
}
