//! A stream in the text format, which has a line `---` after each message. No message can hold such a line.

use triwire::Limits;
use triwire::internal::Result;
use triwire::internal::framing::{Found, Lines};

/// What ends each record.
pub const SEPARATOR: &[u8] = b"---\n";

/// The length of the message in a record.
pub fn message_len(record: &[u8]) -> usize {
    let before = record.trim_ascii_end().strip_suffix(SEPARATOR.trim_ascii_end());
    before.filter(|before| matches!(before.last(), None | Some(b'\n'))).map_or(record.len(), <[u8]>::len)
}

#[derive(Default)]
pub struct TextFramer {
    /// The start of the first line that has not been searched.
    line: usize,
    /// How much of the input is known to have no separator, so that a long record is searched only once.
    searched: usize,
}

impl TextFramer {
    /// After [`Found::Incomplete`], call it again with the same bytes and more.
    pub fn find(&mut self, bytes: &[u8], ended: bool, limits: &Limits) -> Result<Found> {
        loop {
            let end = self.searched + Lines::first_len(&bytes[self.searched..]);
            let line = &bytes[self.line..end];
            let len = if line.ends_with(b"\n") && line.trim_ascii_end() == SEPARATOR.trim_ascii_end() {
                end
            } else if line.ends_with(b"\n") {
                limits.check_size(end)?;
                (self.line, self.searched) = (end, end);
                continue;
            } else if ended {
                end
            } else {
                limits.check_size(end.saturating_sub(SEPARATOR.len()))?;
                self.searched = end;
                return Ok(Found::Incomplete);
            };
            *self = Self::default();
            return Ok(match &bytes[..len] {
                [] => Found::Incomplete,
                record if record.trim_ascii().is_empty() => Found::Gap(len),
                record => Found::Record { message: 0..message_len(record), len },
            });
        }
    }
}
