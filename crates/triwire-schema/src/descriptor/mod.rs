//! Descriptor sets, the binary form of `.proto` files, in both directions.
//!
//! A set is read by restoring the text of each of its files and compiling that. So one parser
//! and one linker check every rule, and a diagnostic has a line to show.

pub mod plugin;
mod read;
mod restore;
mod spelling;
mod write;

pub(crate) use read::compile;
pub use write::{write, write_inputs};
