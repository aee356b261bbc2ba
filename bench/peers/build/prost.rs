//! prost's types, with serde attributes that make their JSON the `plain` style.

use std::path::Path;

use anyhow::Result;
use prost_types::FieldDescriptorProto;
use prost_types::field_descriptor_proto::{Label, Type};

/// Writes `<package>.rs` and `descriptors.bin`.
pub fn generate(schemas: &Path, out: &Path) -> Result<()> {
    let mut config = prost_build::Config::new();
    config.out_dir(out).file_descriptor_set_path(out.join("descriptors.bin"));
    config.type_attribute(".", "#[derive(serde::Serialize, serde::Deserialize)]");
    config.message_attribute(".", "#[serde(deny_unknown_fields)]");
    config.enum_attribute(".", crate::ENUM_ATTRIBUTE);

    let descriptors = config.load_fds(&[schemas.join("schema.proto")], &[schemas])?;
    for file in &descriptors.file {
        for message in &file.message_type {
            for field in &message.field {
                let path = format!(".{}.{}.{}", file.package(), message.name(), field.name());
                config.field_attribute(path, serde_attribute(field));
            }
        }
    }
    Ok(config.compile_fds(descriptors)?)
}

fn serde_attribute(field: &FieldDescriptorProto) -> String {
    let mut options = format!("rename = {:?}", field.name());
    if field.label() != Label::Required {
        options += r#", default, skip_serializing_if = "crate::plain::is_default""#;
    }
    if field.r#type() == Type::Enum {
        let name = field.type_name().rsplit('.').next().unwrap_or_default();
        options += &format!(r#", with = "crate::plain::Named::<{name}>""#);
    }
    format!("#[serde({options})]")
}
