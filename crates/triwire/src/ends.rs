//! Where the long values end that a reader has passed over.

use alloc::collections::BTreeMap;

/// A shorter value is passed over sooner than it is looked up.
const LONG: u32 = 256;

/// Some values are passed over before they are read. Where such values nest, each level would pass over
/// all that it holds once more, so the outermost notes where those inside it end.
#[derive(Default)]
pub struct Ends(Option<BTreeMap<u32, u32>>);

impl Ends {
    pub(crate) fn of(&self, start: u32) -> Option<u32> {
        self.0.as_ref()?.get(&start).copied()
    }

    pub(crate) fn note(&mut self, start: u32, end: u32) {
        if end - start >= LONG {
            self.0.get_or_insert_default().insert(start, end);
        }
    }
}
