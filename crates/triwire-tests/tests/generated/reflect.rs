//! A generated type's descriptor says what its schema's text does.

use std::path::Path;

use triwire::{Descriptor, Reflect, well_known};
use triwire_dynamic::Schema;
use triwire_schema::Compiler;
use triwire_schema::mapping::Mapping;
use triwire_tests::{fbs, fbs_corners, fbs_marked, proto, proto_corners, proto_marked};

/// The name, the comment and the layout of each type and of its members.
fn outline(mapping: &Mapping) -> Vec<String> {
    let mut lines = Vec::new();
    for it in &mapping.messages {
        lines.push(format!("{} {:?} {:?} {:?}", it.full_name, it.declared.docs, it.form, it.own_style));
        lines.extend(
            it.oneofs.iter().map(|oneof| format!("{}.{} {:?}", it.full_name, oneof.name, oneof.docs)),
        );
        lines.extend(it.fields.iter().map(|field| {
            format!(
                "{}.{} {:?} {:?} {:?}",
                it.full_name, field.name, field.declared.docs, field.number, field.place
            )
        }));
    }
    for it in &mapping.enums {
        lines.push(format!("{} {:?}", it.full_name, it.declared.docs));
        lines.extend(it.values.iter().map(|value| format!("{} {:?}", value.name(), value.declared.docs)));
    }
    lines.sort();
    lines
}

#[track_caller]
fn assert_describes<T: Reflect>(file: &str, full_name: &str) {
    assert_eq!(T::FULL_NAME, full_name);
    assert_eq!(matches!(T::DESCRIPTOR, Descriptor::Bfbs(_)), file.ends_with(".fbs"));
    assert_eq!(Schema::from_descriptor(T::DESCRIPTOR).unwrap().message(full_name).unwrap().name(), full_name);
    let text =
        Compiler::default().compile(&[Path::new(env!("CARGO_MANIFEST_DIR")).join("schemas").join(file)]);
    let binary = Compiler::default().compile_text("schema", T::DESCRIPTOR.bytes());
    assert_eq!(outline(&Mapping::new(&binary.unwrap())), outline(&Mapping::new(&text.unwrap())), "{file}");
}

#[test]
fn a_descriptor_has_the_types_and_the_comments_of_the_text() {
    assert_describes::<proto::M>("everything.proto", "M");
    assert_describes::<fbs::M>("everything.fbs", "M");
    assert_describes::<proto_corners::old::M>("corners.proto", "old.M");
    assert_describes::<fbs_corners::app::M>("corners.fbs", "app.M");
    assert_describes::<proto_marked::M>("marked.proto", "M");
    assert_describes::<fbs_marked::M>("marked.fbs", "M");
}

#[test]
fn enums_and_the_well_known_types_have_theirs() {
    assert_eq!(fbs_corners::geo::shapes::Side::FULL_NAME, "geo.shapes.Side");
    assert_eq!(proto_corners::old::Color::DESCRIPTOR, proto_corners::old::M::DESCRIPTOR);
    let schema = Schema::from_descriptor(well_known::Timestamp::DESCRIPTOR).unwrap();
    assert_eq!(schema.message(well_known::Timestamp::FULL_NAME).unwrap().name(), "google.protobuf.Timestamp");
}
