//! Records that follow their length.

use super::Found;
use crate::{Error, Limits, Result};

/// How the length of a record is written before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Prefix {
    /// As a varint, which is Protobuf's custom.
    Varint,
    /// As four little-endian bytes, which is the size prefix of FlatBuffers.
    LittleEndian,
    /// As four big-endian bytes.
    BigEndian,
    /// As a byte of flags and four big-endian bytes.
    Grpc,
}

/// A prefix that has been read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// The number of bytes in the prefix itself.
    pub len: usize,
    /// The number of bytes that it says will follow.
    pub size: u64,
    /// Whether those bytes are compressed or are gRPC's trailers, and so cannot be read as a message.
    pub is_opaque: bool,
}

impl Prefix {
    /// Finds the record at the start of `bytes`, which are all of the input if it has `ended`.
    ///
    /// A record over the size limit is refused by its length alone, before any more of it arrives.
    #[inline]
    pub fn find(self, bytes: &[u8], ended: bool, limits: &Limits) -> Result<Found> {
        let Some(header) = self.read(bytes)? else {
            return if ended && !bytes.is_empty() { Err(Self::truncated()) } else { Ok(Found::Incomplete) };
        };
        let size = limits.check_size(header.size.try_into().unwrap_or(usize::MAX))? as usize;
        match bytes.len() - header.len {
            found if found >= size => {
                let len = header.len + size;
                Ok(Found::Record { message: header.len..len, len })
            }
            found if ended => Err(header.truncated(found as u64)),
            _ => Ok(Found::Incomplete),
        }
    }

    /// Reads the prefix at the start of `bytes`. It is `None` if they end inside it.
    #[inline]
    pub fn read(self, bytes: &[u8]) -> Result<Option<Header>> {
        let word = |at: usize, read: fn([u8; 4]) -> u32, is_opaque| {
            Some(Header { len: at + 4, size: read(*bytes.get(at..)?.first_chunk()?).into(), is_opaque })
        };
        match self {
            Self::Varint => varint(bytes),
            Self::LittleEndian => Ok(word(0, u32::from_le_bytes, false)),
            Self::BigEndian => Ok(word(0, u32::from_be_bytes, false)),
            Self::Grpc => match bytes.first() {
                None => Ok(None),
                Some(&flags @ (0 | 1 | 0x80)) => Ok(word(1, u32::from_be_bytes, flags != 0)),
                Some(_) => Err(Error::malformed(0, "the gRPC frame has unknown flags")),
            },
        }
    }

    /// The error for input that ends inside a prefix.
    #[cold]
    pub fn truncated() -> Error {
        Error::malformed(0, "the input ends inside the length of a record")
    }
}

impl Header {
    /// The error for input that ends after only `found` bytes of the message.
    #[cold]
    pub fn truncated(self, found: u64) -> Error {
        let size = self.size;
        Error::malformed(
            0,
            format_args!(
                "the record is truncated: its length is {size} bytes, but the input ends after {found}"
            ),
        )
    }
}

#[inline]
fn varint(bytes: &[u8]) -> Result<Option<Header>> {
    const LONGEST: usize = 5;
    let mut size = 0;
    for (index, byte) in bytes.iter().take(LONGEST).enumerate() {
        size |= u64::from(byte & 0x7f) << (7 * index);
        if byte & 0x80 == 0 {
            return Ok(Some(Header { len: index + 1, size, is_opaque: false }));
        }
    }
    match bytes.len() {
        ..LONGEST => Ok(None),
        _ => Err(Error::malformed(0, "the length of the record is a varint of more than 5 bytes")),
    }
}
