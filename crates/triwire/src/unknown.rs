//! The Protobuf fields that a message keeps although its schema lacks them.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;

/// The encoded Protobuf fields that the schema lacks. Only Protobuf writes them again.
// It is one pointer wide, since nearly every message has none. It is never `Some` and empty.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(clippy::box_collection)]
pub struct UnknownFields(Option<Box<Vec<u8>>>);

impl UnknownFields {
    /// No fields.
    #[inline]
    pub const fn new() -> Self {
        Self(None)
    }

    /// The fields with their tags, in the order in which they were read.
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
        if !self.is_empty() {
            self.0 = None;
        }
    }

    #[cold]
    pub(crate) fn extend(&mut self, fields: &[u8]) {
        if !fields.is_empty() {
            self.0.get_or_insert_default().extend_from_slice(fields);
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
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_bytes().serialize(serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for UnknownFields {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = Vec::deserialize(deserializer)?;
        Ok(Self((!bytes.is_empty()).then(|| Box::new(bytes))))
    }
}
