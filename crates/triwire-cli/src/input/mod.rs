//! The records that a command reads: from a file or standard input, decompressed, with a progress bar.

mod prefix;
mod skipped;
mod wrapped;

use std::fs::File;
use std::io::{self, IsTerminal};
use std::mem;
use std::path::Path;
use std::sync::Arc;

use indicatif::{ProgressBar, ProgressStyle};
use triwire::internal::framing::{Base64Reader, starts_grpc_web_text};
use triwire_dynamic::{
    Error, ErrorKind, Format, Framing, MessageType, Options, Records, Rejected, StreamError,
};
use triwire_schema::saved::to_utf8;

use self::skipped::Skipped;
use crate::escape::printable;
use crate::failure::{Failure, Result, cure_for_doubt, warn};
use crate::flags::ReadingFlags;
use crate::formats::{Given, is_binary};
use crate::inspect::content::newline_len;
use crate::inspect::diagnosis::{Finding, Suspect};
use crate::inspect::recipe::without_newline;
use crate::io::{Compression, Peek, Reader, Start, compression, counted};

const NOT_COMPRESSED: &str = "if the input is not compressed, pass --decompress none";

/// Where an input stands among those of its command.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Only,
    /// One of several that are joined. It is always named, and a single message is a record.
    Joined,
    /// One of two that are compared. It is always named, and has no record that can be left out.
    Compared,
}

/// What is known of the input, apart from its records. Dropping it clears the progress bar.
pub struct Input {
    name: String,
    /// Whether an error in the data gives the name.
    is_named: bool,
    /// Whether a bad record can be left out.
    has_records: bool,
    ty: MessageType,
    format: Format,
    given: Given,
    options: Options,
    compression: Compression,
    names_style: bool,
    skips_bad: bool,
    /// Says why input that looked compressed was taken as it is.
    fallback: Option<String>,
    start: Start,
    skipped: Skipped,
    progress: Option<ProgressBar>,
}

impl Input {
    /// Also returns the records: decompressed, and text in UTF-8.
    pub fn open(
        path: Option<&Path>,
        ty: &MessageType,
        format: Format,
        flags: &ReadingFlags,
        role: Role,
        show_progress: bool,
    ) -> Result<(Self, Records<Reader>)> {
        let mut input = Self {
            name: path.map_or("standard input".into(), |path| printable(&path.to_string_lossy())),
            is_named: path.is_some() || role != Role::Only,
            has_records: role == Role::Joined || role == Role::Only && format.is_stream(),
            ty: ty.clone(),
            format,
            given: Given::new(format, flags),
            options: flags.options(),
            compression: Compression::None,
            names_style: flags.json_style.is_some(),
            skips_bad: flags.skip_bad,
            fallback: None,
            start: Start::default(),
            skipped: Skipped::default(),
            progress: None,
        };
        match input.records(path, flags, show_progress) {
            Ok(Ok(records)) => Ok((input, records)),
            Ok(Err(refusal)) => Err(refusal),
            Err(error) => Err(input.explain(StreamError::Read(error))),
        }
    }

    /// Goes on with the count of bad records that an `earlier` input has.
    pub fn after(mut self, earlier: Option<Self>) -> Self {
        self.skipped = earlier.map(|mut earlier| mem::take(&mut earlier.skipped)).unwrap_or_default();
        self
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// A writer that has crashed leaves an empty file, which would go unnoticed among others.
    pub fn warn_if_empty(&self) {
        if self.start.bytes().is_empty() {
            warn(format_args!("{} is empty", self.name), &[]);
        }
    }

    /// How many records have been left out.
    pub fn skipped(&self) -> u64 {
        self.skipped.count
    }

    /// Leaves out a bad record if the call allows that, and otherwise gives its error back.
    pub fn skip_or_fail(&mut self, error: Error) -> std::result::Result<(), Error> {
        if !self.skips_bad || !self.has_records {
            return Err(error);
        }
        self.skip(error);
        Ok(())
    }

    /// As [`Input::skip_or_fail`], for [`Records::next_or_skip`].
    pub fn skip_cut(&mut self, cut: Rejected) -> std::result::Result<(), StreamError> {
        Ok(self.skip_or_fail(cut.error)?)
    }

    /// Reports a record that is left out.
    pub fn skip(&mut self, error: Error) {
        let Some(warning) = self.skipped.note(error, self.is_named.then_some(&self.name)) else { return };
        let print = || warn(warning, &[]);
        match &self.progress {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }

    /// Reports how many records were left out, beside the `good` ones. Fails if all were.
    pub fn finish(mut self, good: u64) -> Result<()> {
        self.progress.iter().for_each(ProgressBar::finish_and_clear);
        let skipped = mem::take(&mut self.skipped);
        let all_are_bad = good == 0 && skipped.count > 0;
        skipped.report(Some(good));
        if all_are_bad {
            return Err(self
                .other_format(true)
                .into_iter()
                .fold(Failure::new("no record is good"), Failure::hint));
        }
        Ok(())
    }

    /// Adds what is known of the input to an error met while reading it.
    pub fn explain(mut self, error: StreamError) -> Failure {
        self.progress.iter().for_each(ProgressBar::finish_and_clear);
        mem::take(&mut self.skipped).report(None);
        let failure = match error {
            StreamError::Read(error) => self.unreadable(error),
            StreamError::Data(error) | StreamError::Cut(Rejected { error, .. }) => {
                self.named(self.bad(error, self.has_records && !self.skips_bad))
            }
            StreamError::Framing(error) => self.named(self.bad(error, false)),
            error => error.into(),
        };
        self.fallback.iter().fold(failure, Failure::hint)
    }

    fn named(&self, failure: Failure) -> Failure {
        if self.is_named { failure.in_file(&self.name) } else { failure }
    }

    fn unreadable(&self, error: io::Error) -> Failure {
        if self.compression == Compression::None || error.raw_os_error().is_some() {
            return Failure::reading(&self.name, error);
        }
        let hint = match compression::is_window_too_large(&error) {
            true => {
                "its window is over the limit: if you trust the input, raise that with --max-expansion 1024"
            }
            false => NOT_COMPRESSED,
        };
        Failure::reading(format_args!("{} as {}", self.name, self.compression.name()), error).hint(hint)
    }

    fn bad(&self, error: Error, can_skip: bool) -> Failure {
        if cure_for_doubt(&error).is_some() {
            return error.into();
        }
        let skip = (can_skip && (error.record().is_some() || !self.format.is_stream()))
            .then_some("to leave out bad records and go on, pass --skip-bad");
        if compression::is_fault(self.compression, &error) {
            let hint = match self.start.bytes().is_empty() {
                true => NOT_COMPRESSED.into(),
                false => format!(
                    "to take the records before that place, which no checksum vouches for, pipe the input through \
                     `{} -dc`",
                    if self.compression == Compression::Zlib { "pigz" } else { self.compression.name() }
                ),
            };
            return Failure::new(error).hint(hint);
        }
        if !is_binary(self.format) && !self.names_style && self.ty.is_marked_for_plain() {
            return Failure::new(error)
                .hint("the schema has marks for JSON as a person writes it: pass --json-style plain");
        }
        // Input in the wrong format fails at the first record, and not at the limit on expansion.
        let is_first = error.record().unwrap_or(1) == 1 && error.kind() != ErrorKind::ExpansionLimit;
        let may_be_misframed = is_binary(self.format) && error.kind() != ErrorKind::ExpansionLimit;
        let other_format = || (is_first || may_be_misframed).then(|| self.other_format(is_first))?;
        if let Some(hint) = self.added_newline(&error).or_else(other_format) {
            return Failure::new(error).hint(hint);
        }
        let may_be_misread =
            is_first && matches!(error.kind(), ErrorKind::Malformed | ErrorKind::UnknownField);
        let guess = self.given.other_readings().filter(|_| may_be_misread);
        guess.into_iter().chain(skip).fold(error.into(), Failure::hint)
    }

    /// The hint for binary input that fails only at a newline that ends it.
    fn added_newline(&self, error: &Error) -> Option<String> {
        let end = *self.start.end();
        // In a message, the newline's first byte passes for a tag, after which the error lies.
        let len = error.offset()?.checked_sub((!self.format.is_stream()).into())?;
        let newline = end.len.checked_sub(len).filter(|&rest| len > 0 && rest > 0)?;
        let is_binary =
            !self.format.is_text() && (self.format.is_stream() || self.format.bare() == Format::Protobuf);
        (is_binary && newline <= newline_len(&end.last) as u64).then(|| {
            let step = without_newline((self.compression == Compression::None).then_some(len));
            format!("the input ends with a newline: if a shell has added it, {step}")
        })
    }

    fn other_format(&self, is_first: bool) -> Option<String> {
        self.suspect(&self.start.bytes()).other_format(is_first)
    }

    fn suspect<'a>(&'a self, start: &'a [u8]) -> Suspect<'a> {
        Suspect {
            ty: &self.ty,
            options: self.options,
            given: &self.given,
            compression: self.compression,
            start,
        }
    }

    /// Why no record is to be taken from `bytes`, if their start shows that they are not in the given format.
    fn refusal(&self, bytes: &mut Peek, flags: &ReadingFlags) -> Option<Failure> {
        if flags.decompress != Some(Compression::None)
            && let Some(packing) = compression::packing_of(bytes)
        {
            return Some(Failure::reading(&self.name, io::Error::other(packing.cause())));
        }
        bytes.byte(0);
        if self.format == Format::ProtobufStream
            && flags.from_framing.is_none()
            && let Some(prefix) = prefix::foreign_prefix(&self.ty, bytes, &self.start)
        {
            return Some(self.named(prefix::refusal(prefix)));
        }
        if let Some(framing) = self.format.framing()
            && self.format == Format::Protobuf.framed(framing)
            && flags.from.is_none()
            && let Some(refusal) = wrapped::refusal(&self.ty, framing, bytes, &self.start)
        {
            return Some(self.named(refusal));
        }
        self.suspect(&self.start.bytes()).disguise().map(|Finding { what, cure }| {
            self.named(Failure::new(format_args!("the input looks like {what} (byte 0)")).hint(cure))
        })
    }

    /// The records, unless the input is refused by its start.
    fn records(
        &mut self,
        path: Option<&Path>,
        flags: &ReadingFlags,
        show_progress: bool,
    ) -> io::Result<std::result::Result<Records<Reader>, Failure>> {
        let taken = Arc::default();
        let raw = self.raw(path, show_progress && self.format.is_stream())?;
        let raw = counted(self.find_compression(raw, path, flags), Arc::clone(&taken));
        let decoder = compression::decoder(self.compression, raw, &flags.limits())?;
        let mut bytes = Peek::new(self.start.keep_from(decoder));
        if let Some(refusal) = self.refusal(&mut bytes, flags) {
            return Ok(Err(refusal));
        }
        let is_grpc_web =
            self.format.framing() == Some(Framing::Grpc) && bytes.byte(0).is_some_and(starts_grpc_web_text);
        let bytes = bytes.rewind();
        let bytes: Reader = match self.format {
            _ if is_grpc_web => Box::new(Base64Reader::new(to_utf8(bytes))),
            format if !format.is_text() => bytes,
            // The buffer takes all that has arrived, so that input which fails at once can be diagnosed.
            _ => Box::new(to_utf8(io::BufReader::with_capacity(Start::KEPT, bytes))),
        };
        let records = Records::new(&self.ty, self.format, self.options, bytes);
        let records = if flags.skip_bad && self.has_records {
            records.skipping_bad().allowing_tails(!flags.scrutiny().trailing)
        } else {
            records
        };
        Ok(Ok(if self.compression == Compression::None { records } else { records.decompressed_from(taken) }))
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

    /// Returns `raw` from its start.
    fn find_compression(&mut self, raw: Reader, path: Option<&Path>, flags: &ReadingFlags) -> Reader {
        let (given, format) = (flags.decompress, self.format);
        let mut raw = Peek::new(raw);
        let method = given.unwrap_or_else(|| compression::of_input(&mut raw));
        let is_unmarked = given.is_none() && method == Compression::None;
        let is_zlib =
            is_unmarked && format.framing() == Some(Framing::TfRecord) && compression::is_zlib(&mut raw);
        let method = if is_zlib { Compression::Zlib } else { method };
        let is_named = given.is_some() || path.is_some_and(|path| Compression::by_extension(path) == method);
        // Binary messages can start like compressed data. A stream may be live, so it gets a short trial.
        let in_doubt = method != Compression::None && !is_named && !format.is_text();
        let trial = if format.is_stream() { 1 } else { 256 << 10 };
        if in_doubt && let Err(error) = compression::try_out(method, &mut raw, trial, &flags.limits()) {
            let method = method.name();
            self.fallback = Some(format!(
                "the input starts like {method} but does not decompress ({error}), so it was read as it is"
            ));
            return raw.rewind();
        }
        self.compression = method;
        raw.rewind()
    }
}

impl Drop for Input {
    fn drop(&mut self) {
        self.progress.iter().for_each(ProgressBar::finish_and_clear);
    }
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
