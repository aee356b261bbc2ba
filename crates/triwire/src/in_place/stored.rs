//! Changes a scalar in place.
//!
//! In a hostile buffer a scalar may share its bytes with an offset, so a change can undo what was
//! verified. It therefore needs the buffer to itself, and whoever reads it next must verify it again.

#![deny(unsafe_code)]

use core::marker::PhantomData;

use super::{Inline, RawTable};
use crate::Error;

/// Names a scalar, enum or struct field `T` of the table of `M`, for [`Table::locate`](crate::Table::locate).
#[derive(Debug)]
pub struct Slot<M, T>(u16, PhantomData<fn() -> (M, T)>);

impl<M, T> Clone for Slot<M, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M, T> Copy for Slot<M, T> {}

impl<M, T> Slot<M, T> {
    #[doc(hidden)]
    pub const fn new(slot: u16) -> Self {
        Self(slot, PhantomData)
    }

    pub(crate) fn locate(self, table: RawTable<'_>) -> Option<Stored<T>> {
        Some(Stored::new(table.buffer, table.position(self.0)?))
    }
}

/// The place of a `T` in a buffer. It does not borrow the buffer, which can then be changed.
#[derive(Clone, Copy, Debug)]
pub struct Stored<T> {
    address: usize,
    value: PhantomData<T>,
}

impl<T> Stored<T> {
    pub(super) fn new(buffer: &[u8], at: usize) -> Self {
        Self { address: buffer.as_ptr().addr() + at, value: PhantomData }
    }
}

impl<T: Inline> Stored<T> {
    /// Overwrites the value. It is an error unless `buffer` is the very memory that it was found in.
    ///
    /// That is told by the address alone: if the memory holds another message by now, this damages it.
    pub fn set(self, buffer: &mut [u8], value: T) -> Result<(), Error> {
        let at = self.address.wrapping_sub(buffer.as_ptr().addr());
        let bytes = buffer.get_mut(at..).and_then(|rest| rest.get_mut(..T::SIZE));
        value.store(bytes.ok_or_else(|| Error::invalid("the value was located in another buffer"))?);
        Ok(())
    }
}
