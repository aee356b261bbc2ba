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
pub mod options;
mod parser;
mod proto_path;
mod ranges;
mod symbols;
mod tree;

use std::collections::HashMap;

pub(crate) use self::imports::{compile, compile_restored, is_import_path};
pub(crate) use self::link::MAX_FULL_NAME;
pub(crate) use self::options::Target;
pub(crate) use self::proto_path::ProtoPath;
pub(crate) use self::tree::PRIMITIVES;
use crate::model::{Extension, Span};

/// What only a descriptor needs to know. A declaration goes by the span of its name.
#[derive(Debug, Default)]
pub(crate) struct Details {
    /// Each declaration's options, encoded. A file's span is the empty one at its start.
    pub options: HashMap<(Target, Span), Vec<u8>>,
    /// Which of its enum's values a field names as its default: aliases share a number.
    pub enum_defaults: HashMap<Span, usize>,
    /// Extensions whose number one in an earlier file has taken. protoc reads data by the earlier.
    pub shadowed_extensions: Vec<Extension>,
}
