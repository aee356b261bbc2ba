//! What a message keeps of the data that its schema lacks.
//!
//! It is a run of [`Entry`]s. Most are encoded Protobuf fields. The others start with a byte that would be a
//! tag with the field number 0, which no field has.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;
use core::mem::ManuallyDrop;

use crate::internal::protobuf::Reader;
use crate::{Error, Limits, Result};

/// The data of a newer schema that a message was read with.
///
/// Protobuf's unknown fields are written again as Protobuf, and JSON leaves them out. Any other writing would
/// lose them, and fails. So does writing a binary format after a FlatBuffer had unknown slots or union members,
/// since those cannot be kept. [`UnknownFields::clear`] allows it for one message, and
/// [`Options::ignore_unknown`](crate::Options::ignore_unknown) for all.
// It is one pointer wide, since nearly every message has none. It is never `Some` and empty.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(clippy::box_collection)]
pub struct UnknownFields(ManuallyDrop<Option<Box<Vec<u8>>>>);

impl Drop for UnknownFields {
    #[inline]
    fn drop(&mut self) {
        self.clear();
    }
}

impl UnknownFields {
    /// No fields.
    #[inline]
    pub const fn new() -> Self {
        Self(ManuallyDrop::new(None))
    }

    /// The fields with their tags, in the order in which they were read. Among them may be notes on the unknown
    /// data of a FlatBuffer, a struct or a union, which are not Protobuf. A view's `unknown_fields` takes both.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_ref().map_or(&[], |bytes| bytes)
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Drops them all.
    #[inline]
    pub fn clear(&mut self) {
        // Every message type inlines `clear`, so this is kept to one call. The C ABI tells the compiler that the call
        // cannot unwind.
        #[cold]
        #[inline(never)]
        #[allow(clippy::box_collection)]
        extern "C" fn free(_: Box<Vec<u8>>) {}
        if !self.is_empty()
            && let Some(bytes) = self.0.take()
        {
            free(bytes);
        }
    }

    #[cold]
    pub(crate) fn extend(&mut self, fields: &[u8]) {
        if !fields.is_empty() {
            self.0.get_or_insert_default().extend_from_slice(fields);
        }
    }
}

/// An [`Entry::Lost`] is this one byte.
pub(crate) const LOST: u8 = 0;
/// The first byte of an [`Entry::Inner`].
const INNER: u8 = 1;

pub(crate) enum Entry<'a> {
    Field(&'a [u8]),
    /// The input held data that could not be kept.
    Lost,
    Inner(Inner<&'a [u8]>),
}

/// The unknown data of a struct or a union. Those have no room for it, so the table around them keeps it.
pub(crate) struct Inner<Bytes> {
    /// The number of the field that holds it, and its position there, or 0.
    pub number: u32,
    pub position: u32,
    /// A fingerprint of the value as it was read, so that its unknown data is never put back into another value.
    pub fingerprint: u64,
    /// The unknown data, which is again a run of entries.
    pub unknown: Bytes,
}

impl Inner<Vec<u8>> {
    pub fn append_to(self, entries: &mut Vec<u8>) {
        entries.push(INNER);
        entries.extend(
            [self.number, self.position, self.unknown.len() as u32].map(u32::to_le_bytes).as_flattened(),
        );
        entries.extend(self.fingerprint.to_le_bytes());
        entries.extend(self.unknown);
    }
}

impl<'a> Entry<'a> {
    /// Calls `visit` for each in `entries`. They can be damaged only in a view that was made by hand.
    pub fn each(mut entries: &'a [u8], mut visit: impl FnMut(Self) -> Result<()>) -> Result<()> {
        while !entries.is_empty() {
            let damaged = || Error::invalid("the message's unknown fields are no valid Protobuf");
            visit(Self::take(&mut entries).ok_or_else(damaged)?)?;
        }
        Ok(())
    }

    fn take(entries: &mut &'a [u8]) -> Option<Self> {
        fn bytes<const N: usize>(entries: &mut &[u8]) -> Option<[u8; N]> {
            entries.split_off(..N)?.try_into().ok()
        }
        match entries[0] {
            LOST => bytes::<1>(entries).map(|_| Self::Lost),
            INNER => {
                bytes::<1>(entries)?;
                let [number, position, len] = [(); 3].map(|()| bytes(entries).map(u32::from_le_bytes));
                let (fingerprint, unknown) =
                    (u64::from_le_bytes(bytes(entries)?), entries.split_off(..len? as usize)?);
                Some(Self::Inner(Inner { number: number?, position: position?, fingerprint, unknown }))
            }
            _ => {
                let mut input = Reader::new(entries, 0..entries.len().min(i32::MAX as usize) as u32);
                let tag = input.tag().ok()?;
                input.skip(tag, 0, u32::MAX, &Limits::new()).ok()?;
                entries.split_off(..input.position() as usize).map(Self::Field)
            }
        }
    }
}

impl fmt::Debug for UnknownFields {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_bytes().fmt(f)
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for UnknownFields {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> core::result::Result<S::Ok, S::Error> {
        self.as_bytes().serialize(serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for UnknownFields {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> core::result::Result<Self, D::Error> {
        let bytes = Vec::deserialize(deserializer)?;
        Ok(Self(ManuallyDrop::new((!bytes.is_empty()).then(|| Box::new(bytes)))))
    }
}
