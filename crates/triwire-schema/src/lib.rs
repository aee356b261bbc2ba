//! Compiles `.proto` and `.fbs` schemas into one model, and maps that model onto three formats.
//!
//! Programs use this crate through `triwire-dynamic`. Only [`Error`] is a stable interface: the
//! hidden items are shared among triwire's own crates, which pin this one's exact version.

#![forbid(unsafe_code)]
#![allow(missing_docs, reason = "all but `Error` is hidden, and mostly plain data")]

#[doc(hidden)]
pub mod bfbs;
mod compiler;
#[doc(hidden)]
pub mod descriptor;
mod diagnostic;
#[doc(hidden)]
pub mod evolution;
#[doc(hidden)]
pub mod export;
mod fbs;
#[doc(hidden)]
pub mod infer;
mod input;
#[doc(hidden)]
pub mod mapping;
#[doc(hidden)]
pub mod model;
mod proto;
#[doc(hidden)]
pub mod saved;
mod source;

#[doc(hidden)]
pub use compiler::Compiler;
pub use diagnostic::Error;
