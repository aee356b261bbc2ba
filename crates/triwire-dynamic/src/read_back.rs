//! Keeps a writer from writing what a reader with the same limits would refuse.
//!
//! Output that is denser than the input may expand past the limit when it is read. Only reading it can tell. So the
//! output is read back whenever the record takes over half the memory that the output's size would allow.

use triwire::internal::Result;

use crate::Format;
use crate::job::{Job, Rules};
use crate::record::Record;

/// The record that the output was written from.
pub enum Written<'a> {
    Kept(&'a Record),
    /// The record is no longer needed, so reading back can reuse its memory.
    Spent(&'a mut Record),
}

impl Written<'_> {
    /// Cuts off the message at `start` in `out` if it cannot be read back.
    #[inline(always)]
    pub fn check(self, job: Job<'_>, format: Format, out: &mut Vec<u8>, start: usize) -> Result<()> {
        let words = match &self {
            Self::Kept(record) => record.arena.top(),
            Self::Spent(record) => record.arena.top(),
        };
        if 16 * u64::from(words) <= job.rules.limits.budget((out.len() - start) as u32) {
            return Ok(());
        }
        self.read(job, format, out, start)
    }

    #[cold]
    fn read(self, job: Job<'_>, format: Format, out: &mut Vec<u8>, start: usize) -> Result<()> {
        let record = if let Self::Spent(record) = self { record } else { &mut Record::default() };
        let rules = &Rules { keep_unknown: false, reject_unknown: false, budget: u64::MAX, ..*job.rules };
        record.decode(Job { rules, ..job }, format, &out[start..]).map_err(|error| {
            out.truncate(start);
            error.unplaced()
        })
    }
}
