//! gzip and zstd, for schemas and for data.

use std::io::{self, Read};
use std::path::Path;

use super::has_extension;

#[derive(Clone, Copy, PartialEq)]
pub enum Compression {
    None,
    Gzip,
    Zstd,
}

/// The logarithm of the largest window that the `zstd` command accepts by default.
pub const USUAL_WINDOW_LOG: u32 = 27;

impl Compression {
    pub const ALL: [Self; 3] = [Self::None, Self::Gzip, Self::Zstd];

    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Gzip => "gzip",
            Self::Zstd => "zstd",
        }
    }

    pub fn by_extension(path: &Path) -> Self {
        if has_extension(path, &["gz", "gzip"]) {
            Self::Gzip
        } else if has_extension(path, &["zst", "zstd"]) {
            Self::Zstd
        } else {
            Self::None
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

    pub fn of(bytes: &[u8]) -> Self {
        Self::by_first_bytes(bytes.iter().copied())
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
            Self::Gzip => Ok(Box::new(super::gzip::Members::new(input))),
            #[cfg(feature = "compression")]
            Self::Zstd => {
                let mut decoder = zstd::Decoder::new(input)?;
                decoder.window_log_max(window_log)?;
                Ok(Box::new(decoder))
            }
            #[cfg(not(feature = "compression"))]
            _ => Err(io::Error::other(format!(
                "it is compressed with {}: decompress it, or turn on the Cargo feature `compression`",
                self.name()
            ))),
        }
    }
}
