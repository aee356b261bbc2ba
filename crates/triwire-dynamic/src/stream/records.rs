//! The records of an input, one at a time.

use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use triwire::internal::mem::growth;
use triwire::{Error, Limits};

use super::expansion::Expansion;
use super::fault::fault_of;
use super::framer::starts_size_prefixed;
use super::resync::Resync;
use super::splitter::{Batch, READ_SIZE, Splitter};
use super::{Place, Rejected, StreamError};
use crate::{Format, MessageType, Options};

/// Reads the records of a stream in constant memory, without decoding them. In a format that is not a
/// stream, the whole input is the one record.
///
/// It buffers the input itself. After an error it gives no more records.
pub struct Records<R> {
    pub(super) source: Source<R>,
    pub(super) skip_bad: bool,
    /// Whether a bad record must be reported before the output of any later one is handed on.
    pub(super) may_stop: bool,
}

pub(super) enum Source<R> {
    Stream { input: R, splitter: Box<Splitter>, batch: Batch },
    Single { whole: Option<Whole<R>>, bytes: Vec<u8> },
}

impl<R: Read> Records<R> {
    /// For `input` that holds messages of type `ty` in `format`.
    pub fn new(ty: &MessageType, format: Format, options: Options, input: R) -> Self {
        let source = if format.is_stream() {
            Source::Stream {
                input,
                splitter: Box::new(Splitter::new(ty, format, options)),
                batch: Batch::default(),
            }
        } else {
            let whole = Whole { input, format, limits: options.limits, expansion: Expansion::default() };
            Source::Single { whole: Some(whole), bytes: Vec::new() }
        };
        Self { source, skip_bad: false, may_stop: false }
    }

    /// For a reader that goes on after a bad record. A single message counts as a record too.
    pub fn skipping_bad(mut self) -> Self {
        if let Source::Stream { splitter, .. } = &mut self.source {
            splitter.recover();
        }
        Self { skip_bad: true, ..self }
    }

    /// For a reader that may end the stream at a bad record, and then wants nothing of the later ones.
    pub fn stopping_exactly(self) -> Self {
        Self { may_stop: true, ..self }
    }

    /// Says whether data may follow the FlatBuffer in a record. If not, such data is a sign of a wrong length.
    /// Call it after [`Records::skipping_bad`].
    #[doc(hidden)]
    pub fn allowing_tails(mut self, allows: bool) -> Self {
        if let Some(resync) = self.resync() {
            resync.allows_tails = allows;
        }
        self
    }

    pub(super) fn resync(&mut self) -> Option<&mut Resync> {
        if let Source::Stream { splitter, .. } = &mut self.source { splitter.resync() } else { None }
    }

    /// Takes the elements for the records, whatever the type, if the JSON is an array that starts with an object.
    pub fn opening_arrays_of_objects(mut self) -> Self {
        if let Source::Stream { splitter, .. } = &mut self.source
            && let Some(json) = splitter.json()
        {
            json.open_arrays_of_objects();
        }
        self
    }

    /// For input from a decompressor, which counts in `taken` the bytes that it reads.
    pub fn decompressed_from(mut self, taken: Arc<AtomicU64>) -> Self {
        match &mut self.source {
            Source::Stream { splitter, .. } => splitter.expansion = Expansion::new(taken),
            Source::Single { whole: Some(whole), .. } => whole.expansion = Expansion::new(taken),
            Source::Single { whole: None, .. } => {}
        }
        self
    }

    /// Hands a stream to a reader that finds the records itself, and needs none of them whole. `take` is given
    /// what has arrived, and whether that is all. It returns how much it has used, and is given the rest again.
    #[doc(hidden)]
    pub fn in_pieces(self, take: impl FnMut(&[u8], bool) -> Result<usize, Error>) -> Result<(), StreamError> {
        let Source::Stream { mut input, mut splitter, .. } = self.source else {
            panic!("the format must be a stream")
        };
        splitter.in_pieces(&mut input, take)
    }

    /// The next record, or `None` at the end. Its bytes are what [`Message::decode`](crate::Message::decode)
    /// takes in the same format: a message with its frame, or one JSON value.
    pub fn next_record(&mut self) -> Result<Option<(&[u8], Place)>, StreamError> {
        match &mut self.source {
            Source::Stream { input, splitter, batch } => {
                // A batch that aims at a weight of zero holds one record.
                splitter.fill(input, batch, 0)?;
                Ok((batch.len() > 0).then(|| batch.place(0)).map(|place| (batch.record(0), place)))
            }
            Source::Single { whole, bytes } => {
                let Some(whole) = whole.take() else { return Ok(None) };
                let budget;
                (*bytes, budget) = whole.read()?;
                Ok(Some((bytes, Place::alone(budget))))
            }
        }
    }

    /// As [`Records::next_record`], but a last record that is cut short goes to `skipped` if bad ones are skipped.
    pub fn next_or_skip(
        &mut self,
        skipped: impl FnOnce(Rejected) -> Result<(), StreamError>,
    ) -> Result<Option<(&[u8], Place)>, StreamError> {
        self.next_record().or_else(|error| error.or_skip(skipped).map(|()| None))
    }
}

/// Input that is one message.
pub(super) struct Whole<R> {
    input: R,
    format: Format,
    limits: Limits,
    expansion: Expansion,
}

impl<R: Read> Whole<R> {
    /// Reads all of it, but stops soon after a limit. Also returns its [`Expansion::budget`].
    pub fn read(mut self) -> Result<(Vec<u8>, u64), StreamError> {
        let mut bytes = Vec::new();
        loop {
            growth::reserve(&mut bytes, READ_SIZE + 1);
            let mut part = self.input.by_ref().take(READ_SIZE as u64);
            let len = match part.read_to_end(&mut bytes) {
                Ok(len) => len,
                Err(error) => return Err(fault_of(error)?.within(bytes.len() as u64, (1, 1)).into()),
            };
            self.limits.check_size(bytes.len())?;
            self.expansion.count(len, &self.limits)?;
            if len < READ_SIZE {
                break;
            }
        }
        if self.format == Format::FlatBuffers && starts_size_prefixed(&bytes) {
            let cause = "the FlatBuffer starts with a size prefix, as those of a stream do";
            return Err(Error::malformed(0, cause).into());
        }
        Ok((bytes, self.expansion.budget(&self.limits)))
    }
}
