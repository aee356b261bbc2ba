//! FlexBuffers: verified, as a tree, and as the JSON that stands for them in the flatc style.
//!
//! A value lies in a slot that is as wide as its parent says: a scalar itself, and anything else as
//! an offset backward. A type byte holds the value's kind and the width of what it points at. The
//! root's slot, type byte and width end the buffer.

mod builder;
mod parser;
mod printer;
mod reader;
mod value;

pub use parser::from_json;
pub use printer::to_json;
pub use reader::{Item, Reader, verify};
pub use value::FlexValue;

use crate::{Error, ErrorKind, Limits, Result};

/// The maps and vectors that may still be entered, by the FlexBuffer's own limit and by that of the JSON around it.
#[derive(Clone, Copy)]
struct Levels {
    own: u32,
    around: u32,
}

impl Levels {
    fn for_reading(around: u32, limits: &Limits) -> Self {
        Self { own: limits.table_levels(), around }
    }

    /// A writer gets one level less, since the official verifier counts a string as a level too.
    fn for_writing(around: u32, limits: &Limits) -> Self {
        Self { own: limits.table_levels().saturating_sub(1), around }
    }

    fn descend(self, limits: &Limits) -> Result<Self> {
        let around = self.around.checked_sub(1).ok_or_else(|| limits.too_deep())?;
        let own = self.own.checked_sub(1).ok_or_else(|| {
            let limit = limits.table_levels();
            Error::new(
                ErrorKind::DepthLimit,
                format_args!("the FlexBuffer nests deeper than the limit of {limit} for tables"),
            )
        })?;
        Ok(Self { own, around })
    }
}

/// The upper six bits of a type byte.
mod kind {
    pub const NULL: u8 = 0;
    pub const INT: u8 = 1;
    pub const UINT: u8 = 2;
    pub const FLOAT: u8 = 3;
    pub const KEY: u8 = 4;
    pub const STRING: u8 = 5;
    pub const INDIRECT_INT: u8 = 6;
    pub const INDIRECT_FLOAT: u8 = 8;
    pub const MAP: u8 = 9;
    pub const VECTOR: u8 = 10;
    pub const VECTOR_INT: u8 = 11;
    pub const VECTOR_KEY: u8 = 14;
    /// Deprecated, since nothing says how wide the lengths of its strings are.
    pub const VECTOR_STRING: u8 = 15;
    /// From here come vectors of 2, 3 and 4 elements, each of `INT`, `UINT` and `FLOAT`.
    pub const VECTOR_INT2: u8 = 16;
    pub const VECTOR_FLOAT4: u8 = 24;
    pub const BLOB: u8 = 25;
    pub const BOOL: u8 = 26;
    pub const VECTOR_BOOL: u8 = 36;
}

/// The signed number in the low `width` bytes of `bits`.
fn sign_extend(bits: u64, width: usize) -> i64 {
    let unused = 64 - 8 * width;
    (bits << unused) as i64 >> unused
}
