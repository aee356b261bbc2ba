//! The records of an input, one at a time.

use std::io::Read;

use triwire::{Error, Limits};

use super::framing::starts_size_prefixed;
use super::splitter::{Batch, READ_SIZE, Splitter};
use super::{Place, StreamError};
use crate::{Format, MessageType, Options};

/// Reads the records of a stream in constant memory, without decoding them. In a format that is no
/// stream, the whole input is the one record.
///
/// It buffers the input itself. After an error it gives no more records.
pub struct Records<R>(Source<R>);

enum Source<R> {
    Stream { splitter: Splitter<R>, batch: Batch },
    Single { input: Option<R>, format: Format, limits: Limits, bytes: Vec<u8> },
}

impl<R: Read> Records<R> {
    /// For `input` that holds messages of type `ty` in `format`.
    pub fn new(ty: &MessageType, format: Format, options: Options, input: R) -> Self {
        Self(match format.is_stream() {
            true => Source::Stream {
                splitter: Splitter::new(ty, format, options, input),
                batch: Batch::default(),
            },
            false => Source::Single { input: Some(input), format, limits: options.limits, bytes: Vec::new() },
        })
    }

    /// The next record, or `None` at the end. Its bytes are what [`Message::decode`](crate::Message::decode)
    /// takes in the same format: a message with its length prefix, or one JSON value.
    pub fn next_record(&mut self) -> Result<Option<(&[u8], Place)>, StreamError> {
        match &mut self.0 {
            Source::Stream { splitter, batch } => {
                // With no room, a batch holds one record.
                splitter.fill(batch, 0)?;
                Ok((batch.len() > 0).then(|| (batch.record(0), batch.place(0))))
            }
            Source::Single { input, format, limits, bytes } => {
                let Some(input) = input.take() else { return Ok(None) };
                *bytes = read_message(input, *format, limits)?;
                Ok(Some((bytes, Place::ALONE)))
            }
        }
    }
}

/// Reads all of `input`, but stops soon after the size limit.
pub fn read_message(mut input: impl Read, format: Format, limits: &Limits) -> Result<Vec<u8>, StreamError> {
    let mut bytes = Vec::new();
    loop {
        let len = input.by_ref().take(READ_SIZE as u64).read_to_end(&mut bytes).map_err(StreamError::Read)?;
        limits.check_size(bytes.len())?;
        if len < READ_SIZE {
            break;
        }
    }
    if format == Format::FlatBuffers && starts_size_prefixed(&bytes) {
        return Err(
            Error::malformed(0, "the FlatBuffer starts with a size prefix, as those of a stream do").into()
        );
    }
    Ok(bytes)
}
