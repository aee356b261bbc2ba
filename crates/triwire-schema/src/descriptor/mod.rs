//! Descriptor sets, the binary form of `.proto` files, in both directions.
//!
//! A set is read by restoring the text of each of its files and compiling that. So one parser
//! and one linker check every rule, and a diagnostic has a line to show.

mod comments;
pub mod plugin;
mod read;
mod restore;
mod spelling;
mod write;

pub(crate) use read::compile;
pub use write::{write, write_inputs, write_with_comments};

use crate::Compiler;

/// Whether `bytes` are exactly what [`write`] gives for some schema. They must equal protoc's bytes, so they
/// cannot carry a mark that would tell more quickly.
pub fn is_own(bytes: &[u8]) -> bool {
    let is_written = |model| write(&model).is_ok_and(|written| written == bytes);
    is_set(bytes) && Compiler::for_own_output().compile_text("set.binpb", bytes).is_ok_and(is_written)
}

/// Whether `bytes` are a descriptor set, and not other data with a list of named things.
fn is_set(bytes: &[u8]) -> bool {
    let is_proto = |name: &str| name.to_ascii_lowercase().contains(".proto");
    read::files_of(bytes).is_ok_and(|files| files.iter().any(|(name, _)| is_proto(name)))
}
