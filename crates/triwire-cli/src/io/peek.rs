//! Looks ahead in input that cannot seek.

use std::io::{self, Cursor, Read};

use super::Reader;
use super::taps::Start;

/// Keeps what it reads, so that reading can start over.
pub struct Peek {
    seen: Vec<u8>,
    at: usize,
    rest: Reader,
    /// What ended the look ahead. It is met again in its place, after the bytes before it.
    failure: Option<io::Error>,
}

impl Peek {
    pub fn new(input: Reader) -> Self {
        Self { seen: Vec::new(), at: 0, rest: input, failure: None }
    }

    /// Takes all that has arrived, so that input which fails at once is still there to be diagnosed.
    pub fn byte(&mut self, index: usize) -> Option<u8> {
        while self.seen.len() <= index && self.failure.is_none() {
            let mut arrived = vec![0; Start::KEPT];
            match self.rest.read(&mut arrived) {
                Ok(0) => break,
                Ok(len) => self.seen.extend_from_slice(&arrived[..len]),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => self.failure = Some(error),
            }
        }
        self.seen.get(index).copied()
    }

    /// The whole input, from its start.
    pub fn rewind(self) -> Reader {
        Box::new(Cursor::new(self.seen).chain(Failed(self.failure)).chain(self.rest))
    }
}

/// Gives its error, if it has one, and then ends.
struct Failed(Option<io::Error>);

impl Read for Failed {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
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
