//! Where the long values end that a reader has passed over.

use alloc::vec::Vec;

/// A shorter value is passed over sooner than it is looked up.
const LONG: u32 = 256;

/// Some values are passed over before they are read. Where such values nest, each level would pass over
/// all that it holds once more, so the outermost notes where those inside it end.
///
/// Each stretch of [`LONG`] bytes has a list of the long values that start in it, with their ends.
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
