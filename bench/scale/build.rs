//! Generates the types of the messages that are measured.

fn main() -> Result<(), triwire_build::Error> {
    triwire_build::Config::new().views(false).compile(&["scale.proto"])
}
