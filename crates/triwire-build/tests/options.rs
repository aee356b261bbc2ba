//! Each option gives code that clippy passes, in a `no_std` crate of edition 2021.

use std::fs;
use std::path::Path;
use std::process::Command;

use triwire_build::Config;

#[test]
#[ignore = "runs clippy on a crate of its own, which depends on serde"]
fn every_option_gives_code_without_warnings() {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("options");
    fs::create_dir_all(folder.join("src")).unwrap();
    let mut lib = String::from("#![no_std]\n#![deny(warnings)]\n");
    let mut add = |module: &str, attributes: &str, config: &Config, schema: &str| {
        let code = config.generate(&[crates.join("triwire-tests/schemas").join(schema)]).unwrap();
        fs::write(folder.join(format!("src/{module}.rs")), code).unwrap();
        lib += &format!("{attributes} pub mod {module};\n");
    };

    let (new, safe) = (Config::new, "#[forbid(unsafe_code)]");
    let serde = new().derive("", "::serde::Serialize").derive("", "::serde::Deserialize");
    let options = [
        ("all", "", new()),
        ("no_protobuf", "", new().protobuf(false)),
        ("no_flatbuffers", safe, new().flatbuffers(false)),
        ("no_json", "", new().json(false).views(false)),
        ("no_format", safe, new().protobuf(false).flatbuffers(false).json(false)),
        ("std_string", "", new().std_string(true)),
        ("with_serde", "", serde.clone()),
        ("proto_json", "", new().serde(true).shared_bytes("")),
    ];
    for (name, attributes, config) in &options {
        add(&format!("{name}_proto"), attributes, config, "names/names.proto");
        add(&format!("{name}_fbs"), attributes, config, "names/names.fbs");
    }
    let by_attribute = new().type_attribute("", "#[cfg_attr(not(test), derive(::serde::Serialize))]");
    add(
        "by_attribute",
        "",
        &by_attribute.field_attribute("unknown_fields", "#[serde(rename = \"?\")]"),
        "modern.proto",
    );
    let ordered = new().derive("contacts", "Eq").derive("contacts", "Hash");
    add("ordered", "", &ordered, "../../../examples/book/schema/book.proto");
    let by_hand = new()
        .type_attribute("contacts", "#[derive(Eq, ::core::hash::Hash)]")
        .type_attribute("contacts.Person.contact", "#[cfg_attr(test, derive(Hash))]")
        .derive("", "Eq, Hash");
    add("derived_by_hand", "", &by_hand, "../../../examples/book/schema/book.proto");
    add("corners", "", &serde.clone().shared_bytes(""), "corners.proto");
    let marked = serde
        .derive("geo.shapes.Cell", "Hash")
        .type_attribute("app", "#[non_exhaustive]")
        .field_attribute("app.M.real", "#[serde(rename = \"{\")]")
        .field_attribute("geo.shapes.Shape", "#[doc(hidden)]");
    add("marked", "", &marked, "corners.fbs");
    add("by_package", "", &new().extern_path("geo", "crate::marked::geo"), "corners.fbs");
    let by_type = new()
        .extern_path("new.style.Modern", "crate::corners::new::style::Modern")
        .extern_path(".old.Pair", "crate::Renamed");
    add("by_type", "", &by_type, "corners.proto");
    lib += "pub use corners::old::{Pair as Renamed, PairTable as RenamedTable, PairView as RenamedView};\n";

    let runtime = crates.join("triwire");
    let manifest = format!(
        r#"package = {{ name = "options", edition = "2021" }}
        workspace = {{}}
        [dependencies]
        triwire = {{ path = {runtime:?}, default-features = false, features = ["bytes", "serde"] }}
        serde = {{ version = "1", default-features = false, features = ["alloc", "derive"] }}"#
    );
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::write(folder.join("src/lib.rs"), lib).unwrap();
    fs::copy(crates.join("../Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    let mut clippy = Command::new(env!("CARGO"));
    let output = clippy.args(["clippy", "--message-format", "short"]).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn an_option_that_would_do_nothing_or_clash_is_refused() {
    let schema = Path::new(env!("CARGO_MANIFEST_DIR")).join("../triwire-tests/schemas/habits.proto");
    let cases = [
        (Config::new().shared_bytes("shop.Line.sku"), "no field of unsigned bytes"),
        (Config::new().serde(true).derive("", "serde::Serialize"), "remove `serde::Serialize`"),
        (Config::new().serde(true).json(false), "needs JSON"),
    ];
    for (config, cause) in cases {
        let error = config.generate(&[&schema]).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
