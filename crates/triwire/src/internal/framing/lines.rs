//! Records that are lines of text.

use std::io::BufRead;

use super::{BYTE_ORDER_MARK, Found};
use crate::{Limits, Result};

/// Finds lines that end with LF, CRLF or the input. Blank lines and a leading byte order mark are gaps.
#[derive(Default)]
pub struct Lines {
    /// Whether the place for a byte order mark has passed.
    has_started: bool,
    /// How much of the line is known to have no line feed, so that a long line is searched only once.
    searched: usize,
}

impl Lines {
    /// Finds the line at the start of `bytes`, which are all of the input if it has `ended`. After
    /// [`Found::Incomplete`], call it again with the same bytes and more.
    #[inline]
    pub fn find(&mut self, bytes: &[u8], ended: bool, limits: &Limits) -> Result<Found> {
        if !self.has_started && bytes.starts_with(BYTE_ORDER_MARK) {
            self.has_started = true;
            return Ok(Found::Gap(BYTE_ORDER_MARK.len()));
        }
        if bytes.is_empty() || !self.has_started && !ended && BYTE_ORDER_MARK.starts_with(bytes) {
            return Ok(Found::Incomplete);
        }
        let searched = core::mem::take(&mut self.searched);
        let len = searched + Self::first_len(&bytes[searched..]);
        self.has_started = true;

        let line = bytes[..len].strip_suffix(b"\n");
        let text = line.unwrap_or(bytes);
        let text = text.strip_suffix(b"\r").unwrap_or(text);
        limits.check_size(text.len())?;
        Ok(if line.is_none() && !ended {
            self.searched = len;
            Found::Incomplete
        } else if text.iter().all(|byte| matches!(byte, b' ' | b'\t' | b'\r')) {
            Found::Gap(len)
        } else {
            Found::Record { message: 0..text.len(), len }
        })
    }

    /// The length of the first line with its line feed, or of all the bytes if they have none.
    #[inline]
    pub fn first_len(bytes: &[u8]) -> usize {
        // This reaches the standard library's `memchr`, and a slice cannot fail to be read.
        { bytes }.skip_until(b'\n').unwrap_or(bytes.len())
    }
}
