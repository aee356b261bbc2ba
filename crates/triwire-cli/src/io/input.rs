//! The input of a command: a file or standard input, decompressed, with a progress bar.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};
use triwire_dynamic::{Error, ErrorKind, Format, StreamError};

use super::peek::Peek;
use super::{Compression, Reader, utf16};
use crate::failure::{Failure, Result};
use crate::formats::{is_binary, other_framing};

/// What is known of the input, apart from its bytes. Dropping it clears the progress bar.
pub struct Input {
    name: String,
    format: Format,
    compression: Compression,
    /// Says why input that looked compressed was taken as it is.
    fallback: Option<String>,
    progress: Option<ProgressBar>,
}

impl Input {
    /// Also returns the bytes: decompressed, and text in UTF-8.
    pub fn open(
        path: Option<&Path>,
        format: Format,
        compression: Option<Compression>,
        show_progress: bool,
    ) -> Result<(Self, Reader)> {
        let name = path.map_or("standard input".into(), |path| path.display().to_string());
        let mut input = Self { name, format, compression: Compression::None, fallback: None, progress: None };
        let opened = input.raw(path, show_progress && format.is_stream()).and_then(|raw| {
            let bytes = input.decompressed(raw, compression, path, format)?;
            if is_binary(format) { Ok(bytes) } else { utf16::to_utf8(bytes) }
        });
        match opened {
            Ok(bytes) => Ok((input, bytes)),
            Err(error) => Err(input.explain(StreamError::Read(error))),
        }
    }

    /// Adds what is known of the input to an error met while reading it.
    pub fn explain(&self, error: StreamError) -> Failure {
        let failure = match (error, self.compression) {
            (StreamError::Read(error), Compression::None) => Failure::reading(&self.name, error),
            (StreamError::Read(error), method) => {
                Failure::reading(format_args!("{} as {}", self.name, method.name()), error)
                    .hint("if the input is not compressed, pass --decompress none")
            }
            (StreamError::Data(error), _) if may_be_misframed(&error) => {
                other_framing(self.format).into_iter().fold(error.into(), Failure::hint)
            }
            (error, _) => error.into(),
        };
        self.fallback.iter().fold(failure, Failure::hint)
    }

    fn raw(&mut self, path: Option<&Path>, show_progress: bool) -> io::Result<Reader> {
        let (raw, size, typed): (Reader, _, _) = match path {
            None => (Box::new(io::stdin()), None, io::stdin().is_terminal()),
            Some(path) => {
                let file = File::open(path)?;
                let (metadata, typed) = (file.metadata()?, file.is_terminal());
                (Box::new(file), metadata.is_file().then_some(metadata.len()), typed)
            }
        };
        if !show_progress || typed || !io::stderr().is_terminal() {
            return Ok(raw);
        }
        Ok(Box::new(self.progress.insert(progress_bar(size)).wrap_read(raw)))
    }

    fn decompressed(
        &mut self,
        raw: Reader,
        given: Option<Compression>,
        path: Option<&Path>,
        format: Format,
    ) -> io::Result<Reader> {
        let mut raw = Peek::new(raw);
        let method = given.map_or_else(|| Compression::by_first_bytes(&mut raw), Ok)?;
        let is_named = given.is_some() || path.is_some_and(|path| Compression::by_extension(path) == method);
        // Binary messages can start like compressed data. A stream may be live, so it gets a short trial.
        let in_doubt = method != Compression::None && !is_named && is_binary(format);
        let trial = if format.is_stream() { 1 } else { 256 << 10 };
        if in_doubt && let Err(error) = method.try_on(&mut raw, trial) {
            let method = method.name();
            self.fallback = Some(format!(
                "the input starts like {method} but does not decompress ({error}), so it was read as it is"
            ));
            return Ok(raw.rewind());
        }
        self.compression = method;
        method.decoder(raw.rewind())
    }
}

impl Drop for Input {
    fn drop(&mut self) {
        self.progress.iter().for_each(ProgressBar::finish_and_clear);
    }
}

/// Wrong framing shows at once, as damage or as fields that the schema lacks.
fn may_be_misframed(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Malformed | ErrorKind::UnknownField) && error.record().unwrap_or(1) == 1
}

fn progress_bar(size: Option<u64>) -> ProgressBar {
    let (bar, template) = match size {
        Some(size) => {
            (ProgressBar::new(size), "{wide_bar} {bytes} of {total_bytes}, {bytes_per_sec}, {eta} left")
        }
        None => (ProgressBar::no_length(), "{spinner} {bytes}, {bytes_per_sec}"),
    };
    bar.with_style(ProgressStyle::with_template(template).expect("the template is valid"))
}
