//! The rules of JSON that generated code and the run-time engine both follow, and the errors for breaking them.
//!
//! These are the general paths. Each reader and writer has fast paths of its own for the usual spellings.

pub mod any;
pub mod choice;
pub mod enums;
pub mod flatc;
pub mod hex;
pub mod keys;
pub mod maps;
pub mod open;
pub mod unions;
pub mod well_known;
