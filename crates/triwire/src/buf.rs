//! Writes to a `BufMut`.

use alloc::vec::Vec;

use bytes::BufMut;

use crate::internal::mem::scratch::with_scratch;
use crate::{Error, ErrorKind, Result};

/// Appends what `write` appends to a vector. Writers go back to fill in lengths, which a `BufMut` does not allow.
#[inline]
pub fn put(out: &mut impl BufMut, write: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<()> {
    with_scratch(|scratch| {
        write(scratch)?;
        let (len, room) = (scratch.len(), out.remaining_mut());
        if len > room {
            let cause = format_args!("the message takes {len} bytes, and the buffer has room for {room}");
            return Err(Error::new(ErrorKind::SizeLimit, cause));
        }
        out.put_slice(scratch);
        Ok(())
    })
}
