//! Finds the records of a stream, for generated code, the engine and the command line.
//!
//! A [`Buffer`] holds the input that has arrived. A [`Framer`] looks at those bytes and says what it has [`Found`]
//! at their start. It does no reading itself, so the same framer serves a file, a live pipe and bytes in memory.
//! [`Framing::open`] then takes the message out of a record. That is the larger part of the work, and any
//! thread can do it.

mod blocks;
mod buffer;
mod framer;
mod grpc;
mod lines;
mod place;
mod prefix;
mod record;
mod spelling;
mod web_text;

use core::ops::Range;

pub use buffer::Buffer;
pub use framer::Framer;
pub use grpc::TRAILERS as GRPC_TRAILERS;
pub use lines::Lines;
pub use place::Place;
pub use prefix::{Header, Prefix};
pub use record::Opened;
pub use web_text::{Base64Reader, starts_grpc_web_text};

/// The mark with which some editors start a text in UTF-8.
pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// How a stream separates its binary messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Framing {
    /// Each message follows its length as a varint, which is Protobuf's custom.
    Varint,
    /// Each message follows its length as four big-endian bytes.
    Be32,
    /// Each message follows its length as four little-endian bytes, which is the size prefix of FlatBuffers.
    Le32,
    /// The body of a gRPC or gRPC-Web call. Compressed frames are read with the Cargo feature `compression`.
    /// Trailers are passed over, unless they say that the call failed.
    Grpc,
    /// TensorFlow's TFRecord, whose checksums are verified and written.
    TfRecord,
    /// Each message is a line of Base64. Blank lines are passed over, so an empty message is `=`.
    Base64,
    /// Each message is a line of hex. Blank lines are passed over, so an empty message is `0x`.
    Hex,
}

impl Framing {
    /// Every framing.
    pub const ALL: &[Self] =
        &[Self::Varint, Self::Be32, Self::Le32, Self::Grpc, Self::TfRecord, Self::Base64, Self::Hex];

    /// The name that the command line has for it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Varint => "varint",
            Self::Be32 => "be32",
            Self::Le32 => "le32",
            Self::Grpc => "grpc",
            Self::TfRecord => "tfrecord",
            Self::Base64 => "base64",
            Self::Hex => "hex",
        }
    }

    /// The framing that has this [name](Framing::name).
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|framing| framing.name() == name)
    }

    /// What stands before each message, unless the records are lines.
    #[doc(hidden)]
    #[inline]
    pub const fn prefix(self) -> Option<Prefix> {
        match self {
            Self::Varint => Some(Prefix::Varint),
            Self::Be32 => Some(Prefix::BigEndian),
            Self::Le32 => Some(Prefix::LittleEndian),
            Self::Grpc => Some(Prefix::Grpc),
            Self::TfRecord => Some(Prefix::TfRecord),
            Self::Base64 | Self::Hex => None,
        }
    }
}

/// What lies at the start of the unread input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Found {
    /// A whole record.
    Record {
        /// Where the message lies as it is stored, without its frame or the end of its line.
        message: Range<usize>,
        /// The number of bytes that the record takes, with its framing.
        len: usize,
    },
    /// This many bytes that belong to no record, such as a blank line.
    Gap(usize),
    /// Too little to tell, so ask again with more input. Once the input has ended, nothing is left.
    Incomplete,
}
