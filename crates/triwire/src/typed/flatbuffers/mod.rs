//! FlatBuffers, to and from owned types. Reading in place is the work of `in_place`.

mod read;
mod read_kinds;
mod write;
mod write_kinds;
mod write_sparse;

pub use read::Read;
pub(crate) use read::{read_nested, read_root, read_table};
pub(crate) use write::write_root;
pub use write::{TableVisitor, Write};
pub use write_kinds::Tags;
pub use write_sparse::Sparse;

use super::frame::{self, with_place};
use super::kinds::{FlexBuffer, Nested, Raw};
use super::visit::Message;
use crate::{Limits, Result};

/// What bytes stand for.
pub trait Content {
    /// Checks them with the levels of tables and the budget that are left.
    #[inline(always)]
    fn check(_: &[u8], _: (&Limits, u32, &mut u64)) -> Result<()> {
        Ok(())
    }
}

impl Content for Raw {}

impl Content for FlexBuffer {
    fn check(bytes: &[u8], (limits, _, budget): (&Limits, u32, &mut u64)) -> Result<()> {
        crate::internal::flexbuffers::verify(bytes, budget, limits)
    }
}

impl<M: Message> Content for Nested<M> {
    fn check(bytes: &[u8], left: (&Limits, u32, &mut u64)) -> Result<()> {
        if bytes.is_empty() {
            Ok(())
        } else {
            with_place(|place| read_nested::<M>(frame::fill(place), bytes, left))
        }
    }
}
