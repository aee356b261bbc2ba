//! Finds the records of a stream, for generated code, the engine and the command line.
//!
//! A [`Buffer`] holds the input that has arrived. A framer looks at those bytes and says what it has [`Found`]
//! at their start. It does no reading itself, so the same framer serves a file, a live pipe and bytes in memory.
//!
//! A new kind of length is a new [`Prefix`], and needs only an arm in [`Prefix::read`]. A new kind of line needs
//! only a decoding of what [`Lines`] finds.

#[cfg(feature = "std")]
mod buffer;
#[cfg(feature = "std")]
mod lines;
mod place;
mod prefix;

use core::ops::Range;

#[cfg(feature = "std")]
pub use buffer::Buffer;
#[cfg(feature = "std")]
pub use lines::Lines;
pub use place::Place;
pub use prefix::{Header, Prefix};

/// The mark with which some editors start a text in UTF-8.
pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// How a stream separates its records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Framing {
    /// Each record follows its length.
    Prefixed(Prefix),
    /// Each record is a line of text.
    Lines,
}

/// What lies at the start of the unread input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Found {
    /// A whole record.
    Record {
        /// Where the message lies, without its prefix or the end of its line.
        message: Range<usize>,
        /// The number of bytes that the record takes, with its framing.
        len: usize,
    },
    /// This many bytes that belong to no record, such as a blank line.
    Gap(usize),
    /// Too little to tell, so ask again with more input. Once the input has ended, nothing is left.
    Incomplete,
}
