//! Records that follow their length.

use core::ops::Range;
use std::vec::Vec;

use crc::{CRC_32_ISCSI, Crc, Table};

use super::{Found, Framing, grpc};
use crate::internal::simd::{Cpu, Isa};
use crate::{Error, Limits, Result, dispatch};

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
    /// As eight little-endian bytes and their checksum. The checksum of the message follows the message.
    TfRecord,
}

/// A prefix that has been read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// The number of bytes in the prefix itself.
    pub len: usize,
    /// The number of bytes that it says will follow.
    pub size: u64,
    /// The number of bytes that end the record, after those.
    pub footer: usize,
    /// Whether those bytes are compressed or are gRPC's trailers, and so cannot be read as a message.
    pub is_opaque: bool,
}

impl Prefix {
    /// The framing that has this prefix.
    pub fn framing(self) -> Framing {
        *Framing::ALL.iter().find(|framing| framing.prefix() == Some(self)).expect("each prefix has one")
    }

    /// The message and the length of the record that starts `bytes`, if it is whole and holds its message as it is.
    #[inline(always)]
    pub(super) fn usual(self, bytes: &[u8], limits: &Limits) -> Option<(Range<usize>, usize)> {
        let (start, size, footer) = match (self, bytes) {
            (Self::Varint, &[size @ ..0x80, ..]) => (1, size.into(), 0),
            (Self::Varint, &[low, high @ ..0x80, ..]) => (2, u32::from(low & 0x7f) | u32::from(high) << 7, 0),
            (Self::LittleEndian, &[a, b, c, d, ..]) => (4, u32::from_le_bytes([a, b, c, d]), 0),
            (Self::BigEndian, &[a, b, c, d, ..]) => (4, u32::from_be_bytes([a, b, c, d]), 0),
            (Self::Grpc, &[0, a, b, c, d, ..]) => (5, u32::from_be_bytes([a, b, c, d]), 0),
            (Self::TfRecord, &[a, b, c, d, 0, 0, 0, 0, ..]) if Self::starts_tfrecord(bytes) => {
                (12, u32::from_le_bytes([a, b, c, d]), 4)
            }
            _ => return None,
        };
        let size = size as usize;
        (size <= limits.size() && size + footer <= bytes.len() - start)
            .then(|| (start..start + size, start + size + footer))
    }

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
            found if found >= size + header.footer => {
                let message = header.len..header.len + size;
                let len = message.end + header.footer;
                // Trailers of a failed call count as a record, which is an error when it is opened.
                let is_gap = header.is_opaque
                    && bytes[0] == grpc::TRAILERS
                    && grpc::check_status(&bytes[message.clone()]).is_ok();
                Ok(if is_gap { Found::Gap(len) } else { Found::Record { message, len } })
            }
            found if ended => Err(header.truncated(found as u64)),
            _ => Ok(Found::Incomplete),
        }
    }

    /// Reads the prefix at the start of `bytes`. It is `None` if they end inside it.
    #[inline]
    pub fn read(self, bytes: &[u8]) -> Result<Option<Header>> {
        let word = |at: usize, read: fn([u8; 4]) -> u32, is_opaque| {
            Some(Header {
                len: at + 4,
                size: read(*bytes.get(at..)?.first_chunk()?).into(),
                footer: 0,
                is_opaque,
            })
        };
        match self {
            Self::Varint => varint(bytes),
            Self::LittleEndian => Ok(word(0, u32::from_le_bytes, false)),
            Self::BigEndian => Ok(word(0, u32::from_be_bytes, false)),
            Self::Grpc => match bytes.first() {
                None => Ok(None),
                Some(&flags @ (0 | grpc::COMPRESSED | grpc::TRAILERS)) => {
                    Ok(word(1, u32::from_be_bytes, flags != 0))
                }
                Some(_) => Err(Error::malformed(0, "the gRPC frame has unknown flags")),
            },
            Self::TfRecord => tfrecord(bytes),
        }
    }

    /// Whether `bytes` start with a length and its checksum, which hardly happens by chance.
    #[inline]
    pub fn starts_tfrecord(bytes: &[u8]) -> bool {
        bytes.split_first_chunk::<8>().is_some_and(|(size, rest)| rest.first_chunk() == Some(&checksum(size)))
    }

    /// How many more bytes the record that starts with `bytes` is sure to have, for a reader that must not
    /// read past its end. There are none once [`Prefix::find`] can tell what it is.
    pub fn lacking(self, bytes: &[u8], limits: &Limits) -> usize {
        match self.read(bytes) {
            Ok(None) => self.least_len().saturating_sub(bytes.len()).max(1),
            Ok(Some(Header { len, size, footer, .. })) if size <= limits.size() as u64 => {
                (len + size as usize + footer).saturating_sub(bytes.len())
            }
            _ => 0,
        }
    }

    /// The number of bytes in the prefix. Only a varint can have more.
    #[inline]
    fn least_len(self) -> usize {
        match self {
            Self::Varint => 1,
            Self::LittleEndian | Self::BigEndian => 4,
            Self::Grpc => 5,
            Self::TfRecord => 12,
        }
    }

    /// Appends the room for the prefix of a message. A varint is guessed to take one byte.
    #[inline]
    pub(super) fn reserve(self, out: &mut Vec<u8>) {
        let end = out.len() + self.least_len();
        out.extend_from_slice(&[0; 12]);
        out.truncate(end);
    }

    /// Fills the `room` before the message that ends `out`, and ends its record.
    #[inline]
    pub(super) fn close(self, out: &mut Vec<u8>, room: Range<usize>) {
        let size = (out.len() - room.end) as u32;
        let last_word = room.end.saturating_sub(4)..room.end;
        match self {
            Self::Varint => {
                let len = (size | 1).ilog2() / 7 + 1;
                let byte = |index| (size >> (7 * index)) as u8 & 0x7f | u8::from(index + 1 < len) << 7;
                out.splice(room, (0..len).map(byte));
            }
            Self::LittleEndian => out[last_word].copy_from_slice(&size.to_le_bytes()),
            Self::BigEndian | Self::Grpc => out[last_word].copy_from_slice(&size.to_be_bytes()),
            Self::TfRecord => {
                let size = u64::from(size).to_le_bytes();
                out[room.start..last_word.start].copy_from_slice(&size);
                out[last_word].copy_from_slice(&checksum(&size));
                out.extend_from_slice(&checksum(&out[room.end..]));
            }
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
        if found >= size {
            return Error::malformed(0, "the record is truncated: the input ends inside its checksum");
        }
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
            return Ok(Some(Header { len: index + 1, size, footer: 0, is_opaque: false }));
        }
    }
    match bytes.len() {
        ..LONGEST => Ok(None),
        _ => Err(Error::malformed(0, "the length of the record is a varint of more than 5 bytes")),
    }
}

#[inline]
fn tfrecord(bytes: &[u8]) -> Result<Option<Header>> {
    match bytes.split_first_chunk().and_then(|(size, rest)| Some((size, rest.first_chunk()?))) {
        None => Ok(None),
        Some((size, sum)) if checksum(size) == *sum => {
            Ok(Some(Header { len: 12, size: u64::from_le_bytes(*size), footer: 4, is_opaque: false }))
        }
        Some(_) => Err(Error::malformed(0, "the checksum of the TFRecord's length is wrong")),
    }
}

/// The CRC-32C of `bytes`, masked as TFRecord prescribes.
#[inline]
pub(super) fn checksum(bytes: &[u8]) -> [u8; 4] {
    static CRC: Crc<u32, Table<16>> = Crc::<u32, Table<16>>::new(&CRC_32_ISCSI);
    let crc = dispatch!(padded Cpu::detect(), |isa| isa.run(#[inline(always)] || isa.crc32c(bytes)));
    crc.unwrap_or_else(|| CRC.checksum(bytes)).rotate_right(15).wrapping_add(0xa282_ead8).to_le_bytes()
}
