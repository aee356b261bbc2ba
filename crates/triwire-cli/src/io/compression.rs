//! What the commands add to gzip and zstd: the flag's values, the names of outputs, and limits.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};
pub use triwire::internal::compression::Compression;
use triwire::internal::compression::{Packing, USUAL_WINDOW_LOG};
use triwire::internal::framing::Prefix;
use triwire_dynamic::{Error, Limits, decompressed_limit};
use zstd::zstd_safe::zstd_sys::ZSTD_ErrorCode;

use super::Reader;
use super::peek::Peek;
use crate::escape::printable;
use crate::failure::{Failure, Result};

/// The extensions of other methods and of archives.
const UNWRITTEN: &str = "7z bgz br brotli bz bz2 bzip2 deflate lz lz4 lzma lzo rar snappy sz tar tbz tbz2 tgz txz tzst xz z zip zlib zz";

pub fn parser() -> impl TypedValueParser<Value = Compression> {
    PossibleValuesParser::new(Compression::OF_FILES.map(Compression::name)).map(|name| {
        Compression::OF_FILES.into_iter().find(|method| method.name() == name).expect("it is listed")
    })
}

/// A name that promises another method is refused, as no program would open the file.
pub fn of_output(path: &Path) -> Result<Compression> {
    let extension = path.extension().unwrap_or_default();
    let Some(other) = UNWRITTEN.split(' ').find(|other| extension.eq_ignore_ascii_case(other)) else {
        return Ok(Compression::by_extension(path));
    };
    let cause = format!("cannot write {}: triwire does not make .{other} files", path.display());
    Err(Failure::new(cause).hint("name the file .gz or .zst, or pipe standard output into a compressor"))
}

pub fn of_input(input: &mut Peek) -> Compression {
    Compression::by_first_bytes((0..).map_while(|index| input.byte(index)))
}

/// Whether TFRecords are compressed with zlib, as TensorFlow can do. A length may start alike, but has its checksum.
pub fn is_zlib(input: &mut Peek) -> bool {
    let start: Vec<_> = (0..12).map_while(|index| input.byte(index)).collect();
    Compression::of_frame(&start) == Compression::Zlib && Prefix::TfRecord.read(&start).is_err()
}

/// The kind of file that the input is, if another program must unpack it.
pub fn packing_of(input: &mut Peek) -> Option<&'static Packing> {
    Packing::by_first_bytes(|at| input.byte(at))
}

/// Decompresses `input`. A fault in the data is an [`Error`] within the [`io::Error`], so that it gets a place.
pub fn decoder(method: Compression, input: Reader, limits: &Limits) -> io::Result<Reader> {
    let decoder = method.decoder(input, window_log(limits))?;
    Ok(if method == Compression::None {
        decoder
    } else {
        Box::new(Decoder { decoder, method, has_begun: false })
    })
}

/// Whether `error` comes from a [`decoder`] for `method`.
pub fn is_fault(method: Compression, error: &Error) -> bool {
    error.to_string().starts_with(&format!("the {} data is ", method.name()))
}

struct Decoder {
    decoder: Reader,
    method: Compression,
    /// Until some bytes have come out, the input may not be compressed at all.
    has_begun: bool,
}

impl Read for Decoder {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.decoder.read(buffer);
        self.has_begun |= read.is_ok();
        read.map_err(|error| {
            let state = match error.kind() {
                _ if error.raw_os_error().is_some() || is_window_too_large(&error) => return error,
                io::ErrorKind::UnexpectedEof => "cut short".into(),
                _ if self.has_begun => format!("damaged: {error}"),
                _ => return error,
            };
            let cause = Error::malformed(0, format_args!("the {} data is {state}", self.method.name()));
            io::Error::new(error.kind(), cause)
        })
    }
}

/// Fails if the input `name` starts with `bytes` that another program must unpack.
pub fn refuse_packed(name: &str, bytes: &[u8]) -> Result<()> {
    Packing::refuse(bytes).map_err(|error| Failure::reading(printable(name), error))
}

/// As [`refuse_packed`], for a file that has not been opened. A pipe is left alone, since opening one may wait.
pub fn refuse_packed_file(path: &Path) -> Result<()> {
    let mut start = Vec::new();
    if path.is_file() {
        // Whoever reads the file reports that it cannot be read.
        let _ = File::open(path).and_then(|file| file.take(16).read_to_end(&mut start));
    }
    refuse_packed(&path.to_string_lossy(), &start)
}

/// zstd's window may be a quarter of what any message may take, but no less than the `zstd` command accepts.
pub fn window_log(limits: &Limits) -> u32 {
    const LARGEST: u32 = if usize::BITS < 64 { 30 } else { 31 };
    (decompressed_limit(limits, 0) / 4).max(1).ilog2().clamp(USUAL_WINDOW_LOG, LARGEST)
}

pub fn is_window_too_large(error: &io::Error) -> bool {
    let cause = error.get_ref().and_then(|cause| cause.downcast_ref::<zstd::Error>());
    cause.is_some_and(|cause| cause.is(ZSTD_ErrorCode::ZSTD_error_frameParameter_windowTooLarge))
}

/// Checks that the first `len` bytes come out of `input`, or all that it holds.
pub fn try_out(method: Compression, input: &mut Peek, len: u64, limits: &Limits) -> io::Result<()> {
    // `Peek` keeps what is read, and input can go on without end and without output.
    const ENOUGH: u64 = 4 << 20;
    let mut start = input.take(ENOUGH);
    let outcome = io::copy(&mut method.decoder(&mut start, window_log(limits))?.take(len), &mut io::sink());
    if start.limit() == 0 { Ok(()) } else { outcome.map(drop) }
}
