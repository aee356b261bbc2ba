//! Generates the types and the service.

fn main() -> Result<(), triwire_build::Error> {
    triwire_build::Config::new()
        .tonic(true)
        .default_stubs(true)
        .shared_bytes("shop.Order.receipt")
        .serde(true)
        .compile(&["schema/shop.proto"])
}
