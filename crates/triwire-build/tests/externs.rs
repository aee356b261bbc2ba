//! An extern path never swallows a file that was asked for, and is never ignored.

use std::fs;

use triwire_build::Config;

const FILES: [(&str, &str); 8] = [
    ("id.proto", "package acme.base; message Id { message Part {} }"),
    (
        "child.proto",
        "package acme.base.orders; import 'id.proto'; message Order { Id id = 1; enum State { NEW = 0; } }",
    ),
    ("sibling.proto", "package acme.base; import 'id.proto'; message Order { Id id = 1; }"),
    (
        "alone.proto",
        "package acme.alone; message Order { Line line = 1; } message Line {} service S { rpc Get(Order) returns (Line); }",
    ),
    (
        "timed.proto",
        "import 'google/protobuf/timestamp.proto'; import 'google/protobuf/descriptor.proto';
        message Order { google.protobuf.Timestamp at = 1; }",
    ),
    (
        "status.proto",
        "package google.rpc; import 'google/protobuf/any.proto'; message Status { google.protobuf.Any any = 1; }",
    ),
    ("id.fbs", "namespace acme; table Id {}"),
    ("child.fbs", "include 'id.fbs'; namespace acme.orders; table Order { id: acme.Id; }"),
];

fn generate(config: Config, files: &[&str]) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    let failed = ("failed.proto", "import 'status.proto'; message Order { google.rpc.Status status = 1; }");
    for (name, text) in FILES.into_iter().chain([failed]) {
        let start = if name.ends_with(".proto") { "syntax = 'proto3';" } else { "" };
        fs::write(folder.path().join(name), [start, text].concat()).unwrap();
    }
    let paths: Vec<_> = files.iter().map(|name| folder.path().join(name)).collect();
    config.generate(&paths).map_err(|error| error.to_string())
}

fn with(scope: &str, path: &str) -> Config {
    Config::new().extern_path(scope, path)
}

#[test]
fn a_package_stands_for_what_is_imported() {
    for (scope, path, file, field) in [
        ("acme.base", "::b", "child.proto", "Option<::b::Id>"),
        ("acme", "::a", "child.proto", "Option<::a::base::Id>"),
        ("", "::all", "child.proto", "Option<::all::acme::base::Id>"),
        ("acme.base", "::b", "sibling.proto", "Option<::b::Id>"),
        ("acme", "::a", "child.fbs", "Option<::a::Id>"),
        ("google", "::g", "failed.proto", "Option<::g::rpc::Status>"),
        ("google.protobuf", "::triwire::well_known", "timed.proto", "Option<tw::well_known::Timestamp>"),
    ] {
        let code = generate(with(scope, path), &[file]).unwrap();
        assert!(code.contains("pub struct Order {") && code.contains(field), "{scope} for {file}: {code}");
        assert!(!code.contains("pub struct Id {"), "{scope} for {file}");
    }
    assert!(generate(with("acme", "::a"), &["child.proto"]).unwrap().contains("pub struct State("));
}

#[test]
fn a_given_type_is_elsewhere_if_it_is_named_exactly() {
    let code = generate(with("acme.alone.Line", "::l::Line"), &["alone.proto"]).unwrap();
    assert!(code.contains("Option<::l::Line>") && !code.contains("pub struct Line {"));
    let code = generate(with("acme.base.Id", "::b::Id"), &["child.proto", "id.proto"]).unwrap();
    assert!(code.contains("Option<::b::Id>") && !code.contains("pub struct Part {"));
    let code = generate(with("acme.alone", "::l").tonic(true), &["alone.proto"]).unwrap();
    assert!(code.contains("tonic::Response<::l::Line>") && !code.contains("pub struct Order {"));
}

#[test]
fn a_path_that_cannot_be_followed_is_an_error() {
    for (config, file, words) in [
        (
            with("google.protobuf", "::prost_types"),
            "timed.proto",
            "`google.protobuf.Timestamp` always comes from",
        ),
        (with("google", "::g"), "timed.proto", "`google.protobuf.Timestamp` always comes from"),
        (with("google.protobuf.Any", "::my::Any"), "failed.proto", "`google.protobuf.Any` always comes from"),
        (with("acme", "::a"), "alone.proto", "nothing is imported"),
        (with("acme.alone", "::l"), "alone.proto", "none of them would be generated"),
        (with("acme.base.orders.Order", "::o::Order"), "child.proto", "none of them would be generated"),
        (with("acme.base", "::b").extern_path(".acme.base", "::c"), "child.proto", "another one"),
        (with("acne", "::a"), "child.proto", "no such package or type"),
    ] {
        let error = generate(config, &[file]).map(drop).unwrap_err();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_derive_or_an_attribute_for_what_is_not_generated_is_an_error() {
    let base = || with("acme.base", "::b");
    for (config, file) in [
        (base().derive("acme.base.Id", "Hash"), "child.proto"),
        (base().field_attribute("acme.base.Id.unknown_fields", "#[a]"), "child.proto"),
        (base().field_attribute("acme.base.orders.Order.State.unknown_fields", "#[a]"), "child.proto"),
        (Config::new().derive("google.protobuf.Timestamp", "Hash"), "timed.proto"),
        (Config::new().type_attribute("google.protobuf.FileOptions", "#[a]"), "timed.proto"),
        (Config::new().field_attribute("google.protobuf.Timestamp.nanos", "#[a]"), "timed.proto"),
    ] {
        let error = generate(config, &[file]).map(drop).unwrap_err();
        assert!(error.contains("is generated there"), "{error}");
    }
    let code = generate(base().derive("acme.base", "my::Trait"), &["child.proto"]).unwrap();
    let lines: Vec<_> = code.lines().map(str::trim).collect();
    let is_derived = |pair: &[&str]| pair[0].ends_with(", my::Trait)]") && pair[1] == "pub struct Order {";
    assert!(lines.windows(2).any(is_derived), "{code}");
}

fn with_prost(scope: &str, path: &str) -> Config {
    Config::new().views(false).extern_prost(scope, path)
}

#[test]
fn the_narrowest_path_says_whether_a_type_is_one_of_prost() {
    for (config, file, field) in [
        (with_prost("acme", "::p"), "child.proto", "id: Option<::p::base::Id>"),
        (
            with_prost("acme.base.Id", "::p::Key").extern_path("acme", "::t"),
            "child.proto",
            "id: Option<::p::Key>",
        ),
        (with_prost("acme", "::p").extern_path("acme.base", "::t"), "child.proto", "id: Option<::t::Id>"),
        (with_prost("google.protobuf", "::p"), "timed.proto", "at: Option<::p::Timestamp>"),
        (with_prost("google", "::p"), "failed.proto", "any: Option<tw::well_known::Any>"),
        (with_prost("acme.alone", "::p").views(true).tonic(true), "alone.proto", "Response<::p::Line>"),
    ] {
        let code = generate(config, &[file]).unwrap();
        assert!(code.contains(field), "{field}: {code}");
    }
}

#[test]
fn what_cannot_hold_a_type_of_prost_is_an_error() {
    for (config, file, words) in [
        (with_prost("acme", "::p").views(true), "child.proto", "Order.id` holds prost's `::p::base::Id`"),
        (with_prost("acme", "::p"), "child.fbs", "prost generates no types"),
        (with_prost("acme", "::p").extern_path("acme", "::p"), "child.proto", "another one"),
        (with_prost("acme", "::p").protobuf(false), "child.proto", "Protobuf, which is left out"),
        (with_prost("acne", "::p"), "child.proto", "no such package or type"),
    ] {
        let error = generate(config, &[file]).map(drop).unwrap_err();
        assert!(error.contains(words), "{error}");
    }
}
