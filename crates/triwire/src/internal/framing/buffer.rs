//! The input that has arrived and has not been used yet.

use core::ops::Range;
use core::task::{Poll, ready};
use std::io::{self, Read};
use std::vec::Vec;

use crate::internal::mem::growth;

/// Keeps unused input in one piece. It grows with what arrives, and never by what a record claims.
#[derive(Default)]
pub struct Buffer {
    bytes: Vec<u8>,
    pending: Range<usize>,
    /// Nothing is read after the end, although a terminal or a growing file would give more.
    has_ended: bool,
}

impl Buffer {
    /// The bytes that have been read and not consumed.
    #[inline]
    pub fn pending(&self) -> &[u8] {
        &self.bytes[self.pending.clone()]
    }

    /// Whether the pending bytes are all that is left of the input.
    #[inline]
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Removes the first `len` pending bytes, and lends them.
    #[inline]
    pub fn consume(&mut self, len: usize) -> &[u8] {
        let start = self.pending.start;
        self.pending.start += len;
        &self.bytes[start..self.pending.start]
    }

    /// Removes the first `len` pending bytes, and returns where they lie in `other`, whose content is replaced. The
    /// two swap their memory if that leaves less to copy.
    pub fn hand_over(&mut self, len: usize, other: &mut Vec<u8>) -> Range<usize> {
        /// One large record must not leave its room behind in every vector that passes through.
        const KEPT: usize = 1 << 20;
        let (given, rest) =
            (self.pending.start..self.pending.start + len, self.pending.start + len..self.pending.end);
        let copied = if len > rest.len() { rest.clone() } else { given.clone() };
        // The length stays where it can, since room to read into must otherwise be zeroed again.
        other.resize(other.len().min(KEPT).max(copied.len()), 0);
        other.shrink_to(2 * copied.len().max(KEPT));
        other[..copied.len()].copy_from_slice(&self.bytes[copied]);
        if len > rest.len() {
            core::mem::swap(&mut self.bytes, other);
            self.pending = 0..rest.len();
            return given;
        }
        self.pending = rest;
        0..len
    }

    /// Drops the pending bytes, and ends the input.
    pub fn abandon(&mut self) {
        (self.pending, self.has_ended) = (0..0, true);
    }

    /// Reads up to `most` bytes in one call, so that a live stream is not held up, and returns how many came.
    /// An interrupted read gives none, and does not end the input.
    pub fn read_from(&mut self, input: &mut dyn Read, most: usize) -> io::Result<usize> {
        match self.poll_read(&mut |room| Poll::Ready(input.read(room)), most) {
            Poll::Ready(read) => read,
            Poll::Pending => unreachable!("this input is always ready"),
        }
    }

    /// As [`Buffer::read_from`], for an input that may not be ready.
    pub fn poll_read(
        &mut self,
        input: &mut dyn FnMut(&mut [u8]) -> Poll<io::Result<usize>>,
        most: usize,
    ) -> Poll<io::Result<usize>> {
        if self.pending.start > 0 {
            self.bytes.copy_within(self.pending.clone(), 0);
            self.pending = 0..self.pending.len();
        }
        let room = self.pending.end..self.pending.end + most;
        if let Some(lacking) = room.end.checked_sub(self.bytes.len()) {
            if room.end > self.bytes.capacity() {
                self.bytes
                    .try_reserve_exact(growth::step(self.bytes.len(), 1, lacking))
                    .map_err(io::Error::from)?;
            }
            self.bytes.resize(room.end, 0);
        }
        match ready!(input(&mut self.bytes[room.clone()])) {
            Ok(0) => self.has_ended = true,
            Ok(len) => self.pending.end += len,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Poll::Ready(Err(error)),
        }
        Poll::Ready(Ok(self.pending.end - room.start))
    }
}
