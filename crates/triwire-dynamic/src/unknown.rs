//! Data that the schema lacks and that cannot be kept: it is refused or dropped, as the rules say.

use triwire::{Error, Result};
use triwire_schema::mapping::Field;

use crate::codec::Rules;
use crate::plan::Plan;

/// For a number that the closed enum of `field` lacks.
pub fn undeclared_error(plan: &Plan, field: &Field, word: u64) -> Error {
    let name = plan.closed_enum(field).map_or("", |enumeration| &plan.mapping.enums[enumeration].full_name);
    Error::unknown(format_args!(
        "unknown enum value {}: `{name}` is closed, and has no such number",
        word as i64
    ))
}

impl Rules {
    /// For unknown data that cannot be kept.
    pub fn drop_unknown(&self, error: impl FnOnce() -> Error) -> Result<()> {
        if self.reject_unknown { Err(error()) } else { Ok(()) }
    }
}
