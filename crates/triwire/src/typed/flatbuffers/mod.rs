//! Reads and writes owned types as FlatBuffers. The module `in_place` reads a FlatBuffer without copying it.

mod content;
mod read;
mod read_kinds;
mod write;
mod write_kinds;
mod write_sparse;

pub use content::Content;
pub use read::{Read, read_overflow_slot};
pub(crate) use read::{read_nested, read_root, read_table};
pub(crate) use write::write_root;
pub use write::{TableVisitor, Write};
pub use write_kinds::Tags;
pub use write_sparse::Sparse;
