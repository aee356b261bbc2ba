//! The rules that the schema compilers, generated code and the run-time engine have in common.

pub mod spelling;
