//! Protobuf's text format, to and from a record. It goes by the mapping alone, with no tables.

mod decimal;
mod literal;
pub mod pieces;
mod print;
pub mod read;
pub mod records;
mod scanner;
pub mod write;
mod write_unknown;
