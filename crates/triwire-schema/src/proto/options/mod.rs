//! Options.
//!
//! The [`standard`] ones shape their declaration, so they are read first, into [`Settings`]. Custom
//! ones are extensions that the same file may define, so the [`Interpreter`] reads them once the file
//! is linked. It then encodes both kinds as a descriptor holds them.

mod catalog;
mod interpreter;
pub mod literal;
mod settings;
pub mod standard;
mod usage;
mod values;

pub use self::catalog::Catalog;
pub use self::interpreter::Interpreter;
pub use self::settings::{Setting, Settings, Value, is_named};
pub use self::standard::{Target, is_options_message};
