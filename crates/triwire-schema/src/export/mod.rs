//! Writes a schema in the other language: the *equivalent schema* of `docs/mapping.md`.
//!
//! Like a generator of code, it works from the mapping. It reads the source only for plain comments.

mod comments;
mod fbs;
mod literals;
mod names;
mod original;
mod proto;
pub(crate) mod text;

pub(crate) use self::fbs::{Gap, Gaps};
use self::original::Original;
use crate::Error;
use crate::mapping::{Format, Mapping};
use crate::model::Model;

/// The `.fbs` with which flatc reads and writes the FlatBuffers of a `.proto`.
pub fn to_fbs(model: &Model) -> Result<String, Error> {
    to_sparse_fbs(model, None)
}

/// With `gaps`, the unused slots go there and are left out of the text.
pub(crate) fn to_sparse_fbs(model: &Model, gaps: Option<&mut Gaps>) -> Result<String, Error> {
    let mapping = Mapping::new(model);
    let schema = Original::new(&mapping, &model.sources);
    if mapping.own_format == Format::FlatBuffers {
        return Err(own_language(&schema, "FlatBuffers", "a .fbs is made from a .proto or a descriptor set"));
    }
    fbs::write(&schema, gaps)
}

/// The `.proto` with which protoc reads and writes the Protobuf of a `.fbs`.
pub fn to_proto(model: &Model) -> Result<String, Error> {
    let mapping = Mapping::new(model);
    let schema = Original::new(&mapping, &model.sources);
    if mapping.own_format == Format::Protobuf {
        return Err(own_language(&schema, "Protobuf", "a .proto is made from a .fbs or a .bfbs"));
    }
    proto::write(&schema).map_err(|diagnostic| diagnostic.render(&model.sources))
}

/// Whether `text` starts as every export does. Releases must agree on that, to replace each other's files.
pub fn is_export(text: &[u8]) -> bool {
    let first = String::from_utf8_lossy(text.split(|&byte| byte == b'\n').next().unwrap_or_default());
    first.starts_with("// The ") && first.contains(", as triwire reads and writes ")
}

fn own_language(schema: &Original, format: &str, rule: &str) -> Error {
    Error::new(format!("{} is a {format} schema already: {rule}", schema.input_names()))
}
