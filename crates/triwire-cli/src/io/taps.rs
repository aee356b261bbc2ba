//! Readers that tell what has passed through them, also after another thread has taken them.

use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Reader;

/// Adds the number of bytes that are read to `count`.
pub fn counted(input: Reader, count: Arc<AtomicU64>) -> Reader {
    Box::new(Tap(input, move |bytes: &[u8]| {
        count.fetch_add(bytes.len() as u64, Ordering::Relaxed);
    }))
}

/// The first bytes of an input, which a pipe does not give twice.
#[derive(Clone, Default)]
pub struct Start {
    kept: Arc<Mutex<Vec<u8>>>,
    end: Arc<Mutex<End>>,
}

/// How many bytes of an input have been read, and the last of them.
#[derive(Clone, Copy, Default)]
pub struct End {
    pub len: u64,
    pub last: [u8; 2],
}

impl Start {
    pub const KEPT: usize = 256 << 10;

    pub fn keep_from(&self, input: Reader) -> Reader {
        let start = self.clone();
        Box::new(Tap(input, move |bytes: &[u8]| {
            let (mut kept, mut end) = (start.bytes(), start.end());
            let room = Self::KEPT - kept.len();
            kept.extend_from_slice(&bytes[..bytes.len().min(room)]);
            end.len += bytes.len() as u64;
            end.last = bytes.iter().rev().take(2).rfold(end.last, |[_, before], &byte| [before, byte]);
        }))
    }

    pub fn bytes(&self) -> MutexGuard<'_, Vec<u8>> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn end(&self) -> MutexGuard<'_, End> {
        self.end.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Tap<F>(Reader, F);

impl<F: FnMut(&[u8])> Read for Tap<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&len| self.1(&buffer[..len]))
    }
}
