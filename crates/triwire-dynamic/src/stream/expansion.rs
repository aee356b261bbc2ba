//! Bounds what one message may decompress to.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use triwire::{Error, ErrorKind, Limits, Result};

/// The bytes that even the smallest input may decompress to, for each unit of expansion. Real files
/// can compress as well as hostile ones do, so it is mostly their size that tells them apart.
const ALLOWANCE: usize = 2 << 20;

/// The most that a message may decompress to from `compressed` bytes.
pub fn decompressed_limit(limits: &Limits, compressed: u64) -> u64 {
    limits.budget_for_more(usize::try_from(compressed).unwrap_or(usize::MAX).saturating_add(ALLOWANCE))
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
        if self.produced <= decompressed_limit(limits, taken - self.taken_before) {
            return Ok(());
        }
        let (factor, allowance) = (limits.budget_for_more(1), ALLOWANCE >> 20);
        Err(Error::new(
            ErrorKind::ExpansionLimit,
            format_args!(
                "the message decompresses past the limit of {factor} times (its compressed size + {allowance} MiB)"
            ),
        ))
    }

    /// The most memory and output that what has come out may cause. The limit on expansion alone would
    /// multiply with that on decompression.
    pub fn budget(&self, limits: &Limits) -> u64 {
        self.taken()
            .map_or(u64::MAX, |taken| decompressed_limit(limits, taken - self.taken_before).saturating_mul(2))
    }

    pub fn restart(&mut self) {
        (self.taken_before, self.produced) = (self.taken().unwrap_or(0), 0);
    }

    fn taken(&self) -> Option<u64> {
        self.taken.as_ref().map(|taken| taken.load(Ordering::Relaxed))
    }
}
