//! What the search for a record finds, in any format.

use triwire::{Error, ErrorKind};

/// What lies at the start of the unread input.
pub enum Frame {
    /// A record of this length, with its prefix if it has one.
    Record(usize),
    /// This many bytes that lie between records.
    Gap(usize),
    /// Too little to tell. Once the input has ended, this means that nothing is left.
    Incomplete,
}

pub fn malformed(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Malformed, cause)
}
