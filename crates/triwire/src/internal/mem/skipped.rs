//! Remembers where the long values end that a reader has skipped.

use alloc::vec::Vec;

/// Skipping a shorter value again is quicker than looking it up.
const LONG: u32 = 256;

/// Some values are skipped first and read later. Where such values nest, each level would skip all of its content once
/// more, which takes quadratic time. So the outermost skip notes where the values inside it end.
///
/// Each stretch of `LONG` bytes has a list of the long values that start in it, with their ends.
#[derive(Default)]
pub struct SkippedValues(Vec<Vec<(u32, u32)>>);

impl SkippedValues {
    pub(crate) fn of(&self, start: u32) -> Option<u32> {
        self.0.get((start / LONG) as usize)?.iter().find(|value| value.0 == start).map(|value| value.1)
    }

    pub(crate) fn note(&mut self, start: u32, end: u32) {
        if end - start >= LONG && self.of(start).is_none() {
            let stretch = (start / LONG) as usize;
            self.0.resize_with(self.0.len().max(stretch + 1), Vec::new);
            self.0[stretch].push((start, end));
        }
    }
}
