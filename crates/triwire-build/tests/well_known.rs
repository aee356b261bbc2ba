//! The runtime's well-known types are this generator's output. `TRIWIRE_BLESS=1` writes them anew.

use std::path::Path;
use std::{env, fs};

#[test]
fn the_runtime_holds_what_the_generator_writes() {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    // Their descriptor must name the files as an import does.
    let root = tempfile::tempdir().unwrap();
    fs::create_dir_all(root.path().join("google/protobuf")).unwrap();
    let files = ["any", "duration", "empty", "field_mask", "struct", "timestamp", "wrappers"].map(|name| {
        let copy = root.path().join(format!("google/protobuf/{name}.proto"));
        fs::copy(crates.join(format!("triwire-schema/src/proto/builtin/{name}.proto")), &copy).unwrap();
        copy
    });
    let mut config = triwire_build::Config::new().include(root.path()).for_runtime();
    let without_floats = "Any Duration Empty FieldMask Timestamp Int64Value UInt64Value Int32Value UInt32Value \
        BoolValue StringValue BytesValue";
    for name in without_floats.split(' ') {
        for derive in ["PartialOrd", "Ord"] {
            config = config.derive(&format!("google.protobuf.{name}"), derive);
        }
    }
    let code = config.generate(&files).unwrap();
    let path = crates.join("triwire/src/well_known/generated.rs");
    if env::var_os("TRIWIRE_BLESS").is_some() {
        fs::write(&path, &code).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap().replace('\r', "") == code,
        "run this test with TRIWIRE_BLESS=1"
    );
}
