//! Checks the bytes of `nested_flatbuffer` and `flexbuffer` fields, and drops unknown data from the former.

use alloc::vec::Vec;

use super::{Omitted, read, write_root};
use crate::ErrorKind::{DepthLimit, ExpansionLimit, SizeLimit};
use crate::typed::kinds::{FlexBuffer, Nested, Raw};
use crate::typed::stack::{self, with_place};
use crate::typed::visit::Message;
use crate::{Error, Limits, Options, Result};

/// What the bytes of a field hold. Each method takes the levels and the budget that the message around them has left.
pub trait Content {
    /// Whether they are a message, and so may hold unknown data.
    const IS_MESSAGE: bool = false;

    /// Fails unless the bytes are valid, and returns whether they hold unknown data.
    #[inline(always)]
    fn check(_: &[u8], _: (&Limits, u32, &mut u64)) -> Result<bool> {
        Ok(false)
    }

    /// The message without its unknown data, if it has some. Other bytes must stay as they are, since they may be
    /// signed. That includes bytes that are no valid message.
    #[inline(always)]
    fn without_unknown(_: &[u8], _: (&Limits, u32, &mut u64)) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }
}

impl Content for Raw {}

impl Content for FlexBuffer {
    fn check(bytes: &[u8], (limits, _, budget): (&Limits, u32, &mut u64)) -> Result<bool> {
        crate::internal::flexbuffers::verify(bytes, budget, limits).map(|()| false)
    }
}

impl<M: Message> Content for Nested<M> {
    const IS_MESSAGE: bool = true;

    fn check(bytes: &[u8], left: (&Limits, u32, &mut u64)) -> Result<bool> {
        // Unknown data is kept, so that a member from a newer schema satisfies a required union.
        with_place(|place| Ok(read::nested::<M>(stack::fill(place), bytes, left, true)? == Some(true)))
    }

    #[cold]
    #[inline(never)]
    fn without_unknown(
        bytes: &[u8],
        (limits, levels, budget): (&Limits, u32, &mut u64),
    ) -> Result<Option<Vec<u8>>> {
        let levels = levels.min(limits.table_levels());
        match Self::check(bytes, (limits, levels, budget)) {
            Ok(true) => {}
            Err(error) if matches!(error.kind(), DepthLimit | ExpansionLimit | SizeLimit) => {
                return Err(error.unplaced());
            }
            _ => return Ok(None),
        }
        // The identifier is kept, since the program that opens the buffer may demand it.
        let identifier = M::TYPE.identifier.filter(|identifier| bytes.get(4..8) == Some(identifier));
        let mut known = Vec::new();
        with_place(|place| {
            let message = stack::fill::<M>(place);
            read::nested(message, bytes, (limits, levels, budget), false)?;
            write_root::<M, Omitted>(
                message,
                &mut known,
                identifier,
                (&Options::new().limits(*limits), budget),
            )
        })
        .map_err(Error::unplaced)?;
        *budget = budget.checked_sub(known.len() as u64).ok_or_else(|| limits.too_much_work())?;
        Ok(Some(known))
    }
}
