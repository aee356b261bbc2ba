//! Why a stream stopped.

use std::{fmt, io};

use triwire::Error;

/// A stream could not be read or converted.
#[derive(Debug)]
#[non_exhaustive]
pub enum StreamError {
    /// The input could not be read.
    Read(io::Error),
    /// The output could not be written.
    Write(io::Error),
    /// A message or a record is bad. The position counts from the start of the input.
    Data(Error),
    /// The end of a record cannot be found, or not within the limits, so no later one can be read.
    Framing(Error),
    /// The output is one message, but the stream is empty.
    NoRecord,
    /// The output is one message, but the stream has more.
    SeveralRecords,
    /// No thread could be started, perhaps because the depth limits ask for too large a stack.
    Thread(io::Error),
}

impl fmt::Display for StreamError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read(error) => write!(f, "cannot read the input: {error}"),
            Self::Write(error) => write!(f, "cannot write the output: {error}"),
            Self::Data(error) | Self::Framing(error) => error.fmt(f),
            Self::NoRecord => f.write_str("the output is one message, but the input has no record"),
            Self::SeveralRecords => {
                f.write_str("the output is one message, but the input has several records")
            }
            Self::Thread(error) => write!(f, "cannot start a thread: {error}"),
        }
    }
}

impl std::error::Error for StreamError {}

impl From<Error> for StreamError {
    fn from(error: Error) -> Self {
        Self::Data(error)
    }
}
