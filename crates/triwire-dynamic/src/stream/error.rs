//! Why a stream stopped.

use std::{fmt, io};

use triwire::Error;

use super::Rejected;

/// A stream could not be read or converted.
///
/// Beside the causes below, the output may be one message while the input has no record or several, and the
/// system may refuse a thread. The error's text says so.
///
/// ```
/// use triwire_dynamic::{Converter, Format, Options, Schema, StreamError};
///
/// let probe = Schema::from_fbs("table Probe { site: string; depths: [int]; }")?.root()?;
/// let converter = Converter::new(&probe, Format::JsonLines, Format::ProtobufStream, Options::new());
///
/// match converter.pipe(&b"{}\n{\"depths\": [4, []]}\n"[..], Vec::new()) {
///     Err(StreamError::Data(error)) => assert_eq!((error.record(), &*error.path()), (Some(2), "depths[1]")),
///     other => panic!("{other:?}"),
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
    #[doc(hidden)]
    Thread(io::Error),
    /// The input ends within a record, and bad records are being skipped. Nothing can have followed it.
    #[doc(hidden)]
    Cut(Rejected),
    /// A bad record could not be stored.
    #[doc(hidden)]
    WriteRejected(io::Error),
}

impl StreamError {
    /// Gives a record that is cut short to `skipped`, and any other error back.
    #[doc(hidden)]
    pub fn or_skip(self, skipped: impl FnOnce(Rejected) -> Result<(), Self>) -> Result<(), Self> {
        if let Self::Cut(rejected) = self { skipped(rejected) } else { Err(self) }
    }
}

impl fmt::Display for StreamError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read(error) => write!(f, "cannot read the input: {error}"),
            Self::Write(error) => write!(f, "cannot write the output: {error}"),
            Self::WriteRejected(error) => write!(f, "cannot write a bad record: {error}"),
            Self::Data(error) | Self::Framing(error) | Self::Cut(Rejected { error, .. }) => error.fmt(f),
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
