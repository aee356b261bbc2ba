//! Bounds what one message may decompress to.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use triwire::internal::Result;
use triwire::{Error, ErrorKind, Limits};

/// The most that a message may decompress to from `compressed` bytes: what any message of that size may take.
pub fn decompressed_limit(limits: &Limits, compressed: u64) -> u64 {
    limits.budget(compressed.try_into().unwrap_or(u32::MAX))
}

/// Compares what has gone into a decompressor and what has come out, since the last record.
#[derive(Default)]
pub struct Expansion {
    /// All the bytes that the decompressor has taken. `None` if there is none.
    taken: Option<Arc<AtomicU64>>,
    taken_before: u64,
    produced: u64,
}

impl Expansion {
    pub fn new(taken: Arc<AtomicU64>) -> Self {
        Self { taken: Some(taken), ..Self::default() }
    }

    /// Counts `len` bytes that have come out.
    pub fn count(&mut self, len: usize, limits: &Limits) -> Result<()> {
        let Some(taken) = self.taken() else { return Ok(()) };
        self.produced += len as u64;
        let limit = decompressed_limit(limits, taken - self.taken_before);
        if self.produced <= limit {
            return Ok(());
        }
        let cause = format_args!("the message decompresses past the limit of {limit} bytes");
        Err(Error::new(ErrorKind::ExpansionLimit, cause))
    }

    /// The most memory that the decompressed bytes and their record may take together. It goes by the compressed
    /// size, or else the limit on expansion would apply twice over.
    pub fn budget(&self, limits: &Limits) -> u64 {
        self.taken().map_or(u64::MAX, |taken| decompressed_limit(limits, taken - self.taken_before))
    }

    pub fn restart(&mut self) {
        (self.taken_before, self.produced) = (self.taken().unwrap_or(0), 0);
    }

    fn taken(&self) -> Option<u64> {
        self.taken.as_ref().map(|taken| taken.load(Ordering::Relaxed))
    }
}
