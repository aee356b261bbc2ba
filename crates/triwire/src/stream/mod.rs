//! Streams of generated messages over [`std::io`]: Protobuf with a varint before each record, size-prefixed
//! FlatBuffers, JSON Lines, and binary messages in any other [`Framing`]. With the feature `tokio`, `AsyncReader`
//! and `AsyncWriter` do the same without blocking.
//!
//! ```
//! use triwire::stream::{Reader, Writer};
//! use triwire::well_known::Duration;
//!
//! let mut writer = Writer::json_lines(Vec::new());
//! writer.write(&Duration { seconds: 90, ..Default::default() })?;
//! let bytes = writer.finish()?;
//! assert_eq!(bytes, b"\"90s\"\n");
//!
//! for duration in Reader::<Duration, _>::json_lines(&bytes[..]) {
//!     assert_eq!(duration?.seconds, 90);
//! }
//! # Ok::<(), triwire::stream::Error>(())
//! ```

mod decoder;
mod encoder;
mod reader;
mod splitter;
#[cfg(feature = "tokio")]
mod tokio;
mod writer;

use core::fmt;
use std::io;

pub use reader::Reader;
pub use splitter::Record;
pub use writer::Writer;

#[cfg(feature = "tokio")]
pub use self::tokio::{AsyncReader, AsyncWriter};
pub use crate::internal::framing::Framing;

const BUFFER_SIZE: usize = 64 << 10;

/// A stream could not be read or written.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The input or the output failed.
    Io(io::Error),
    /// A record or its framing is bad. It has the record's number, and its position counts from the start
    /// of the input.
    Data(crate::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => error.fmt(f),
            Self::Data(error) => error.fmt(f),
        }
    }
}

impl core::error::Error for Error {
    fn source(&self) -> Option<&(dyn core::error::Error + 'static)> {
        match self {
            Self::Io(error) => error.source(),
            Self::Data(_) => None,
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<crate::Error> for Error {
    fn from(error: crate::Error) -> Self {
        Self::Data(error)
    }
}
