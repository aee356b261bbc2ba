//! gzip and zstd, by extension and by their first bytes.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use clap::ValueEnum;
use flate2::bufread::GzDecoder;
use triwire_dynamic::{Limits, decompressed_limit};

use super::peek::Peek;
use crate::failure::{Failure, Result};

/// The extensions of other methods and of archives.
const UNWRITTEN: &str = "7z bgz br brotli bz bz2 bzip2 deflate lz lz4 lzma lzo rar snappy sz tar tbz tbz2 tgz txz tzst xz z zip zlib zz";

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

    /// A name that promises another method is refused, as no program would open the file.
    pub fn of_output(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default();
        let Some(other) = UNWRITTEN.split(' ').find(|other| extension.eq_ignore_ascii_case(other)) else {
            return Ok(Self::by_extension(path));
        };
        let cause = format!("cannot write {}: triwire does not make .{other} files", path.display());
        Err(Failure::new(cause).hint("name the file .gz or .zst, or pipe standard output into a compressor"))
    }

    /// For input that is in memory.
    pub fn of(bytes: &[u8]) -> Self {
        let start = io::Cursor::new(bytes[..bytes.len().min(4)].to_vec());
        Self::by_first_bytes(&mut Peek::new(Box::new(start))).unwrap_or(Self::None)
    }

    pub fn by_first_bytes(input: &mut Peek) -> io::Result<Self> {
        let (mark, compression): (&[u8], _) = match input.byte(0)? {
            Some(0x1f) => (b"\x1f\x8b\x08", Self::Gzip),
            Some(0x28) => (b"\x28\xb5\x2f\xfd", Self::Zstd),
            // A skippable frame, with which pzstd starts.
            Some(first @ 0x50..=0x5f) => (&[first, 0x2a, 0x4d, 0x18], Self::Zstd),
            _ => return Ok(Self::None),
        };
        Ok(if input.starts_with(mark)? { compression } else { Self::None })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Gzip => "gzip",
            Self::Zstd => "zstd",
        }
    }

    pub fn decoder<'a>(
        self,
        input: impl Read + Send + 'a,
        limits: &Limits,
    ) -> io::Result<Box<dyn Read + Send + 'a>> {
        Ok(match self {
            Self::None => Box::new(input),
            Self::Gzip => {
                Box::new(GzipMembers(Some(GzDecoder::new(BufReader::with_capacity(32 << 10, input)))))
            }
            Self::Zstd => {
                let mut decoder = zstd::Decoder::new(input)?;
                decoder.window_log_max(window_log(limits))?;
                Box::new(decoder)
            }
        })
    }

    /// Whether the first `len` bytes come out of `input`, or all that it holds.
    pub fn try_on(self, input: &mut Peek, len: u64, limits: &Limits) -> io::Result<()> {
        // `Peek` keeps what is read, and input can go on without end and without output.
        const ENOUGH: u64 = 4 << 20;
        let mut start = input.take(ENOUGH);
        let outcome = io::copy(&mut self.decoder(&mut start, limits)?.take(len), &mut io::sink());
        if start.limit() == 0 { Ok(()) } else { outcome.map(drop) }
    }
}

/// One gzip member after another. Like the `gzip` command it passes over zeros, with which files are padded.
struct GzipMembers<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for GzipMembers<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let len = member.read(buffer)?;
            if len > 0 || buffer.is_empty() {
                return Ok(len);
            }
            let rest = member.get_mut().fill_buf()?;
            match rest.iter().take_while(|&&byte| byte == 0).count() {
                0 if rest.is_empty() => self.0 = None,
                0 => self.0 = self.0.take().map(|ended| GzDecoder::new(ended.into_inner())),
                zeros => member.get_mut().consume(zeros),
            }
        }
        Ok(0)
    }
}

/// zstd keeps a window of its output in memory, as large as the input asks. It may be a quarter of what
/// any message may take, but no less than the `zstd` command accepts.
fn window_log(limits: &Limits) -> u32 {
    const LARGEST: u32 = if usize::BITS < 64 { 30 } else { 31 };
    (decompressed_limit(limits, 0) / 4).max(1).ilog2().clamp(27, LARGEST)
}
