//! gzip and zstd, for schemas, files and the frames of gRPC.

#[cfg(feature = "compression")]
mod gzip;
mod packing;
#[cfg(feature = "compression")]
mod zlib;

use std::boxed::Box;
use std::io::{self, Read};
use std::path::Path;

pub use packing::Packing;

/// A method of compression.
#[derive(Clone, Copy, PartialEq)]
pub enum Compression {
    /// The data is as it stands.
    None,
    /// Any number of gzip members.
    Gzip,
    /// Any number of zstd frames.
    Zstd,
    /// What gRPC calls deflate. Its mark is too short for files to be recognised by it.
    Zlib,
}

/// The logarithm of the largest window that the `zstd` command accepts by default.
pub const USUAL_WINDOW_LOG: u32 = 27;

impl Compression {
    /// The methods that a file may have.
    pub const OF_FILES: [Self; 3] = [Self::None, Self::Gzip, Self::Zstd];

    /// The name that messages and flags have for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Gzip => "gzip",
            Self::Zstd => "zstd",
            Self::Zlib => "deflate",
        }
    }

    /// The method that the end of a file's name promises.
    pub fn by_extension(path: &Path) -> Self {
        match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "gz" || extension == "gzip" => Self::Gzip,
            Some(extension) if extension == "zst" || extension == "zstd" => Self::Zstd,
            _ => Self::None,
        }
    }

    /// Takes no more of `bytes` than it needs to tell, since they may come from a live pipe.
    pub fn by_first_bytes(bytes: impl IntoIterator<Item = u8>) -> Self {
        let mut bytes = bytes.into_iter();
        let (rest, method): (&[u8], _) = match bytes.next() {
            Some(0x1f) => (b"\x8b\x08", Self::Gzip),
            Some(0x28) => (b"\xb5\x2f\xfd", Self::Zstd),
            // This is a skippable frame, with which pzstd starts.
            Some(0x50..=0x5f) => (b"\x2a\x4d\x18", Self::Zstd),
            _ => return Self::None,
        };
        if rest.iter().all(|&expected| bytes.next() == Some(expected)) { method } else { Self::None }
    }

    /// The method that `bytes` start with.
    pub fn of(bytes: &[u8]) -> Self {
        Self::by_first_bytes(bytes.iter().copied())
    }

    /// The method of a gRPC frame that is marked as compressed. Only a header of the call names it, and a capture
    /// of the body lacks that.
    pub fn of_frame(bytes: &[u8]) -> Self {
        match *bytes {
            [first, second, ..] if first & 0x8f == 8 && u16::from_be_bytes([first, second]) % 31 == 0 => {
                Self::Zlib
            }
            _ => Self::of(bytes),
        }
    }

    /// zstd keeps a window of its output in memory, as large as the input asks, up to `2^window_log` bytes.
    #[cfg_attr(not(feature = "compression"), expect(unused_variables))]
    pub fn decoder<'a>(
        self,
        input: impl Read + Send + 'a,
        window_log: u32,
    ) -> io::Result<Box<dyn Read + Send + 'a>> {
        match self {
            Self::None => Ok(Box::new(input)),
            #[cfg(feature = "compression")]
            Self::Gzip => Ok(Box::new(gzip::Members::new(input))),
            #[cfg(feature = "compression")]
            Self::Zstd => {
                let mut decoder = zstd::Decoder::new(input)?;
                decoder.window_log_max(window_log)?;
                Ok(Box::new(decoder))
            }
            #[cfg(feature = "compression")]
            Self::Zlib => Ok(Box::new(zlib::Whole::new(input))),
            #[cfg(not(feature = "compression"))]
            _ => Err(io::Error::other(std::format!(
                "it is compressed with {}: decompress it, or turn on the Cargo feature `compression`",
                self.name()
            ))),
        }
    }
}
