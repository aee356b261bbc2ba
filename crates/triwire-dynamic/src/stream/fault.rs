//! Faults in what the input is decoded from, such as gzip.
//!
//! A decoder reports one as an [`io::Error`] that holds an [`Error`], which then gets its place in the input. None is
//! ever skipped. Even data that only seems cut short has had no checksum tested, and may have been appended to.

use std::io;

use triwire::Error;

use super::StreamError;

/// The fault within `error`. Any other failure to read stays one.
pub fn fault_of(error: io::Error) -> Result<Error, StreamError> {
    error.downcast().map_err(StreamError::Read)
}
