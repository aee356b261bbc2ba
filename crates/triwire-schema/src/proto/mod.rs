//! The `.proto` compiler.
//!
//! [`imports`] finds the files and has [`parser`] turn each into a [`tree`]. Once a file's imports
//! are in the model, [`link`] resolves its names and features, checks it and adds it too.

pub mod builtin;
pub mod edition;
mod features;
mod imports;
mod lexer;
mod link;
pub mod names;
pub(crate) mod numbers;
pub mod options;
mod parser;
mod proto_path;
pub(crate) mod ranges;
mod symbols;
mod tree;
pub(crate) mod wire;

pub(crate) use self::imports::{compile, compile_restored, is_import_path};
pub(crate) use self::link::MAX_FULL_NAME;
pub(crate) use self::options::Target;
pub(crate) use self::proto_path::ProtoPath;
pub(crate) use self::tree::PRIMITIVES;
