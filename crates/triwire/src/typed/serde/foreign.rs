//! Another library's message takes the general path.

use serde::Serializer;

use super::read::Read;
use super::write::{Write, Writer};
use crate::typed::foreign::{Foreign, Library, Twin};

impl<L: Library<T>, M: Twin, T: Default> Read<T> for Foreign<L, M> {}

impl<L: Library<T>, M: Twin, T> Write<T> for Foreign<L, M> {
    fn write<S: Serializer>(value: &T, serializer: S, w: Writer<'_>) -> Result<S::Ok, S::Error> {
        w.general::<Self, T, S>(value, serializer)
    }
}
