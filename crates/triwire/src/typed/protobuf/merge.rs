//! Merges Protobuf into a message, which an error leaves as it was.

use super::read::{read_root, unframed};
use super::write::{Unknown, to_bytes};
use crate::typed::stack::{self, with_place};
use crate::typed::visit::{Message, Mode};
use crate::{Error, ErrorKind, Options, Result};

pub(crate) fn merge<M: Message>(message: &mut M, bytes: &[u8], options: &Options) -> Result<()> {
    with_place(|place| match read::<M>(stack::fill(place), bytes, Mode::Fresh, options) {
        // The input has passed the limit, and the growth of the message's own lists is not its doing.
        Ok(()) => read(message, bytes, Mode::Merge, &options.limits(options.limits.max_expansion(u32::MAX))),
        // The message may have the required fields that the input lacks. Only reading both as one can tell.
        Err(error) if error.kind() == ErrorKind::MissingField => {
            let own = to_bytes(message, &options.limits, options.limits.levels(), Unknown::Keep);
            let both = [&own.map_err(|_| error.clone())?, unframed(bytes, options)?].concat();
            let whole = stack::fill(place);
            read(whole, &both, Mode::Fresh, &options.framed(false)).map_err(Error::unplaced)?;
            core::mem::swap(message, whole);
            Ok(())
        }
        Err(error) => Err(error),
    })
}

#[inline(never)]
fn read<M: Message>(message: &mut M, bytes: &[u8], mode: Mode, options: &Options) -> Result<()> {
    read_root(message, (bytes, None, None), mode, options)
}
