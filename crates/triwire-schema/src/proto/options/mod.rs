//! Options.
//!
//! The [`standard`] ones shape their declaration, so they are read first, into [`Settings`]. Custom
//! ones are extensions that the same file may define, so the [`Interpreter`] reads them once the file
//! is linked. It then encodes both kinds as a descriptor holds them.
//!
//! These cases differ from protoc on purpose:
//!
//! - protoc accepts an option outside its `targets` in an imported file. It is refused here, so that a
//!   file has one verdict however it is reached.
//! - protoc drops all that follows a `#` in a value, and the sign of `-{}`. Both are refused here.
//! - protoc aborts on an option that is set field by field and lacks a required one, or whose proto3 string
//!   is not UTF-8. Both are errors here.
//! - protoc truncates the number of a MessageSet item above 2^29 - 1 that is set by a path. It is kept here.
//! - Where two extensions have one number and the second is set, protoc writes the value by the first one's
//!   definition. Here it is written by its own, against which it was checked.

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
