//! The rules of JSON that generated code and the run-time engine both follow.

pub mod well_known;
