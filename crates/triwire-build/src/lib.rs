//! Generates Rust from a `.proto` or `.fbs` schema, with no protoc or flatc.
//!
//! ```no_run
//! // build.rs
//! fn main() -> Result<(), triwire_build::Error> {
//!     triwire_build::compile(&["schema/book.proto"])
//! }
//! ```
//!
//! The crate then depends on `triwire`, and has `triwire::include_schema!("book.proto");` in a module.

#![forbid(unsafe_code)]

#[doc(hidden)]
pub mod backend;
mod build_script;
mod code;
mod config;
mod js;
mod rust;

use std::path::Path;

pub use config::Config;
pub use triwire_schema::Error;

/// Generates code for the files and all that they import, with the default [`Config`].
pub fn compile(files: &[impl AsRef<Path>]) -> Result<(), Error> {
    Config::new().compile(files)
}
