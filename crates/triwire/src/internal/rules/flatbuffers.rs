//! The errors for values that break a rule of FlatBuffers. The rules themselves are in
//! [`flatbuffers`](crate::internal::flatbuffers).

use crate::Error;

/// What [`Error::would_lose`] calls the format.
pub const FORMAT_NAME: &str = "a FlatBuffer";

/// The error for the second member of a oneof, which only Protobuf lets replace the first. The engine also gives the
/// `names` of the first member and of the oneof. Generated code does not store the names of its oneofs.
#[cold]
#[inline(never)]
pub fn second_member(names: Option<(&str, &str)>) -> Error {
    match names {
        Some((first, oneof)) => {
            Error::invalid(format_args!("`{first}` is set too, and `{oneof}` holds only one of them"))
        }
        None => Error::invalid("another member of its oneof is set too"),
    }
}

/// The error for an array of a struct that is given `found` elements where it has `len`.
#[cold]
#[inline(never)]
pub fn wrong_length(len: usize, found: usize) -> Error {
    Error::invalid(format_args!("the array must have {len} elements, not {found}"))
}
