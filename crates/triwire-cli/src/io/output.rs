//! The output of a command: standard output, a device or a file, compressed if its name says so.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Stdout, Write};
use std::path::{Path, PathBuf};

use flate2::write::GzEncoder;

use super::protected::spare_inputs;
use super::replacement::Replacement;
use super::{Compression, check_close, compression};
use crate::failure::{Failure, Result};

/// A file stays as it was unless [`Output::finish`] is called. One that is protected is refused.
pub struct Output {
    name: String,
    path: Option<PathBuf>,
    is_terminal: bool,
    encoder: Encoder,
}

enum Encoder {
    Plain(Destination),
    Gzip(Box<GzEncoder<Destination>>),
    Zstd(zstd::Encoder<'static, Destination>),
}

enum Destination {
    Stdout(Stdout),
    /// A device, a pipe or an open descriptor, which a rename would destroy or miss.
    InPlace(File),
    Replaced(Replacement),
}

/// Prints a report, with its colours where they are wanted.
pub fn print(text: &str) -> Result<()> {
    writeln!(anstream::stdout(), "{text}").map_err(|error| Failure::writing("standard output", error))
}

/// Makes a folder, and those around it, unless they exist.
pub fn create_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).map_err(|error| Failure::writing(folder.display(), error))
}

impl Output {
    pub fn create(path: Option<&Path>) -> Result<Self> {
        Self::new(path, path.map_or(Ok(Compression::None), compression::of_output)?)
    }

    /// An output that is not compressed, whatever its name ends in.
    pub fn uncompressed(path: &Path) -> Result<Self> {
        Self::new(Some(path), Compression::None)
    }

    fn new(path: Option<&Path>, compression: Compression) -> Result<Self> {
        path.map_or(Ok(()), spare_inputs)?;
        let name = path.map_or("standard output".into(), |path| path.display().to_string());
        let fail = |error| Failure::writing(&name, error);
        let destination =
            path.map_or(Ok(Destination::Stdout(io::stdout())), Destination::open).map_err(fail)?;
        let is_terminal = destination.is_terminal();
        let encoder = match compression {
            Compression::None | Compression::Zlib => Encoder::Plain(destination),
            Compression::Gzip => Encoder::Gzip(Box::new(GzEncoder::new(destination, Default::default()))),
            Compression::Zstd => {
                let mut encoder =
                    zstd::Encoder::new(destination, zstd::DEFAULT_COMPRESSION_LEVEL).map_err(fail)?;
                encoder.include_checksum(true).map_err(fail)?;
                Encoder::Zstd(encoder)
            }
        };
        Ok(Self { name, path: path.map(Path::to_owned), is_terminal, encoder })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Writes all that there is, and finishes.
    pub fn write_whole(self, bytes: &[u8]) -> Result<()> {
        // More may have been read since the output was made.
        self.path.as_deref().map_or(Ok(()), spare_inputs)?;
        self.end_with(bytes)
    }

    /// Writes the last bytes, and finishes.
    pub fn end_with(mut self, bytes: &[u8]) -> Result<()> {
        let name = self.name().to_owned();
        self.write_all(bytes).and_then(|()| self.finish()).map_err(|error| Failure::writing(name, error))
    }

    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    pub fn finish(self) -> io::Result<()> {
        let destination = match self.encoder {
            Encoder::Plain(destination) => destination,
            Encoder::Gzip(encoder) => encoder.finish()?,
            Encoder::Zstd(encoder) => encoder.finish()?,
        };
        match destination {
            Destination::Stdout(mut stdout) => stdout.flush().and_then(|()| check_close(&stdout)),
            Destination::InPlace(file) => check_close(&file),
            Destination::Replaced(replacement) => replacement.commit(),
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.encoder {
            Encoder::Plain(destination) => destination.write(bytes),
            Encoder::Gzip(encoder) => encoder.write(bytes),
            Encoder::Zstd(encoder) => encoder.write(bytes),
        }
    }

    /// Leaves a compressor alone: flushing one costs space, and makes its bytes depend on timing.
    fn flush(&mut self) -> io::Result<()> {
        match &mut self.encoder {
            Encoder::Plain(destination) => destination.flush(),
            Encoder::Gzip(_) | Encoder::Zstd(_) => Ok(()),
        }
    }
}

impl Destination {
    fn open(path: &Path) -> io::Result<Self> {
        let target = follow_links(path)?;
        if ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].iter().any(|name| target == Path::new(name)) {
            return Ok(Self::Stdout(io::stdout()));
        }
        // Opening it also refuses a file that the user may not write, as a shell would.
        let existing = match File::options().append(true).open(&target) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            opened => Some(opened?),
        };
        let metadata = existing.as_ref().and_then(|file| file.metadata().ok()).filter(fs::Metadata::is_file);
        match existing {
            Some(file) if metadata.is_none() || is_descriptor(&target) => Ok(Self::InPlace(file)),
            _ => Replacement::new(target, metadata.as_ref()).map(Self::Replaced),
        }
    }

    fn is_terminal(&self) -> bool {
        match self {
            Self::Stdout(stdout) => stdout.is_terminal(),
            Self::InPlace(file) => file.is_terminal(),
            Self::Replaced(_) => false,
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Stdout(stdout) => stdout,
            Self::InPlace(file) => file,
            Self::Replaced(replacement) => replacement.file(),
        }
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

/// Where a chain of symbolic links ends, which need not exist.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    const LONGEST_CHAIN: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..LONGEST_CHAIN {
        match fs::read_link(&path) {
            Ok(next) if !is_descriptor(&path) => path = path.with_file_name("").join(next),
            _ => return Ok(path),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// Whether `path` leads to an open descriptor, such as `/dev/stdout`.
pub(super) fn is_appended(path: &Path) -> bool {
    follow_links(path).is_ok_and(|target| is_descriptor(&target))
}

fn is_descriptor(path: &Path) -> bool {
    ["/dev/fd", "/dev/stdout", "/dev/stderr", "/proc"].iter().any(|folder| path.starts_with(folder))
}
