//! Reads and writes owned types as FlatBuffers, and writes views. The module `in_place` reads without copying.

mod content;
mod foreign;
mod parts;
mod read;
mod read_kinds;
mod write;
mod write_kinds;
mod write_maps;
mod write_sparse;

pub use content::Content;
pub use parts::Storable;
pub use read::{Read, read_overflow_slot};
pub(crate) use read::{read_nested, read_root, read_table};
pub(crate) use write::{Omitted, write_message, write_root, write_with};
pub use write::{TableVisitor, Write};
pub use write_kinds::Tags;
pub use write_sparse::Sparse;
