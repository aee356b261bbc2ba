//! Looks ahead in input that cannot seek.

use std::io::{self, Cursor, Read};

use super::Reader;

/// Keeps what it reads, so that reading can start over.
pub struct Peek {
    seen: Vec<u8>,
    at: usize,
    rest: Reader,
}

impl Peek {
    pub fn new(input: Reader) -> Self {
        Self { seen: Vec::new(), at: 0, rest: input }
    }

    /// Reads no further than it takes to tell, so a live pipe is not kept waiting.
    pub fn starts_with(&mut self, pattern: &[u8]) -> io::Result<bool> {
        for (index, expected) in pattern.iter().enumerate() {
            if self.byte(index)? != Some(*expected) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn byte(&mut self, index: usize) -> io::Result<Option<u8>> {
        let lacking = (index + 1).saturating_sub(self.seen.len());
        self.rest.by_ref().take(lacking as u64).read_to_end(&mut self.seen)?;
        Ok(self.seen.get(index).copied())
    }

    /// The whole input, from its start.
    pub fn rewind(self) -> Reader {
        Box::new(Cursor::new(self.seen).chain(self.rest))
    }
}

impl Read for Peek {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = if self.at < self.seen.len() {
            (&self.seen[self.at..]).read(buffer)?
        } else {
            let len = self.rest.read(buffer)?;
            self.seen.extend_from_slice(&buffer[..len]);
            len
        };
        self.at += len;
        Ok(len)
    }
}
