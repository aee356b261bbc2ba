//! Faults in what the input is decoded from, such as gzip.
//!
//! A decoder reports one as an [`io::Error`] that holds an [`Error`], which then gets its place in the input.

use std::io;

use triwire::Error;

use super::StreamError;

pub struct Fault {
    pub error: Error,
    /// Whether the input has only ended too soon, so that all before is sound.
    pub is_cut: bool,
}

impl Fault {
    /// Any other failure to read stays one.
    pub fn of(error: io::Error) -> Result<Self, StreamError> {
        let is_cut = error.kind() == io::ErrorKind::UnexpectedEof;
        error.downcast().map(|error| Self { error, is_cut }).map_err(StreamError::Read)
    }
}
