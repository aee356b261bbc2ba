//! The FlatBuffers layout.

mod aligned;
mod builder;
mod reader;
mod table_type;
mod verifier;
mod vtables;

pub use builder::Builder;
pub use reader::{Damage, Reader, Table, Vector};
pub use table_type::TableType;
pub use verifier::{Verifier, scan_cost};

/// The table around each element of `repeated bytes`.
pub const BYTES_WRAPPER: &TableType = &TableType::new(&[(0, 4)]);
