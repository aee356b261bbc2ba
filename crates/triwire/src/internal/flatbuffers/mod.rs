//! The layout of FlatBuffers and its rules, for generated code and the engine alike.

mod aligned;
mod builder;
mod presence;
mod reader;
mod shared;
mod table_type;
mod unions;
mod verifier;
mod vtables;

pub use builder::Builder;
pub(crate) use presence::each_overflow_field;
pub use presence::{FieldSchema, TableSchema, check_oneofs, check_overflow};
pub use reader::{Damage, Reader, Table, Vector};
pub use shared::SharedStrings;
pub use table_type::TableType;
pub(crate) use verifier::too_short;
pub use verifier::{Verifier, scan_cost};
