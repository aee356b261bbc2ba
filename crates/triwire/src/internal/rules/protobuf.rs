//! How the values of a schema lie in Protobuf, and the errors for those that do not fit.

use super::{IntegerEncoding, OVERFLOW_SLOT, Scalar};
use crate::internal::protobuf::unzigzag;
use crate::{Error, ErrorKind, Result};

/// The word for the varint `raw`. An integer of 8 or 16 bits is read as one of 32, so it may be out of range.
#[inline(always)]
pub fn word_of_varint(scalar: Scalar, encoding: IntegerEncoding, raw: u64) -> u64 {
    match (scalar, encoding) {
        (Scalar::Bool, _) => (raw != 0).into(),
        (Scalar::I32, IntegerEncoding::ZigZag) => unzigzag((raw as u32).into()) as u64,
        (_, IntegerEncoding::ZigZag) => unzigzag(raw) as u64,
        (Scalar::I64 | Scalar::U64, _) => raw,
        _ if scalar.is_signed() => raw as i32 as u64,
        _ => (raw as u32).into(),
    }
}

/// Fails if an integer of 8 or 16 bits cannot hold `word`.
#[inline]
pub fn check_range(scalar: Scalar, word: u64) -> Result<u64> {
    match scalar.range() {
        Some(range) if !range.contains(&scalar.integer(word)) => {
            Err(Error::out_of_range(scalar.integer(word), range))
        }
        _ => Ok(word),
    }
}

/// Fails if the field at `at` in the overflow slot has a `number` that belongs in a slot of its own.
pub fn check_overflow_number(number: u32, at: u32) -> Result<()> {
    if number > OVERFLOW_SLOT.into() {
        return Ok(());
    }
    let cause = format_args!("slot {OVERFLOW_SLOT} holds field {number}, but is only for higher numbers");
    Err(Error::malformed(at, cause))
}

/// The error for a packed run of `len` bytes, whose values have `size` bytes each.
#[cold]
pub fn uneven_run(len: usize, size: usize) -> Error {
    Error::new(
        ErrorKind::Malformed,
        format_args!("{len} packed bytes are no whole number of {size}-byte values"),
    )
}

/// What identifies a field in its own schema.
pub enum FieldId {
    Number(u32),
    Slot(u16),
    UnionTag(u64),
}

/// The error for a field that is set, and that Protobuf has no number for.
#[cold]
pub fn no_number(id: FieldId) -> Error {
    let (what, id) = match id {
        FieldId::Number(number) => ("field", number.into()),
        FieldId::Slot(slot) => ("slot", slot.into()),
        FieldId::UnionTag(tag) => ("union tag", tag as i64),
    };
    Error::invalid(format_args!("{what} {id} has no legal Protobuf field number"))
}
