//! gzip and zstd, by extension and by their first bytes.

use std::io::{self, Read};
use std::path::Path;

use clap::ValueEnum;
use flate2::read::MultiGzDecoder;
use triwire_dynamic::{Limits, decompressed_limit};

use super::peek::Peek;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Compression {
    None,
    Gzip,
    Zstd,
}

impl Compression {
    pub fn by_extension(path: &Path) -> Self {
        match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "gz" || extension == "gzip" => Self::Gzip,
            Some(extension) if extension == "zst" || extension == "zstd" => Self::Zstd,
            _ => Self::None,
        }
    }

    pub(super) fn by_first_bytes(input: &mut Peek) -> io::Result<Self> {
        let (mark, compression): (&[u8], _) = match input.byte(0)? {
            Some(0x1f) => (b"\x1f\x8b\x08", Self::Gzip),
            Some(0x28) => (b"\x28\xb5\x2f\xfd", Self::Zstd),
            // A skippable frame, with which pzstd starts.
            Some(first @ 0x50..=0x5f) => (&[first, 0x2a, 0x4d, 0x18], Self::Zstd),
            _ => return Ok(Self::None),
        };
        Ok(if input.starts_with(mark)? { compression } else { Self::None })
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Gzip => "gzip",
            Self::Zstd => "zstd",
        }
    }

    pub(super) fn decoder<'a>(
        self,
        input: impl Read + Send + 'a,
        limits: &Limits,
    ) -> io::Result<Box<dyn Read + Send + 'a>> {
        Ok(match self {
            Self::None => Box::new(input),
            Self::Gzip => Box::new(MultiGzDecoder::new(input)),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::new(input)?;
                decoder.window_log_max(window_log(limits))?;
                Box::new(decoder)
            }
        })
    }

    /// Whether the first `len` bytes come out of `input`, or all that it holds.
    pub(super) fn try_on(self, input: &mut Peek, len: u64, limits: &Limits) -> io::Result<()> {
        // `Peek` keeps what is read, and input can go on without end and without output.
        const ENOUGH: u64 = 4 << 20;
        let mut start = input.take(ENOUGH);
        let outcome = io::copy(&mut self.decoder(&mut start, limits)?.take(len), &mut io::sink());
        if start.limit() == 0 { Ok(()) } else { outcome.map(drop) }
    }
}

/// zstd keeps a window of its output in memory, as large as the input asks. It may be as large as any
/// message may be, but no less than the `zstd` command accepts.
fn window_log(limits: &Limits) -> u32 {
    const LARGEST: u32 = if usize::BITS < 64 { 30 } else { 31 };
    decompressed_limit(limits, 0).max(1).ilog2().clamp(27, LARGEST)
}
