//! The fields that an object has given.

use alloc::boxed::Box;

const FEW: usize = 256;

/// A bit for each field of a message, and for whatever its reader counts after those.
pub struct Seen {
    few: [u64; FEW / 64],
    many: Option<Box<[u64]>>,
}

impl Seen {
    #[inline]
    pub fn new(bits: usize) -> Self {
        Self { few: [0; _], many: (bits > FEW).then(|| alloc::vec![0; bits.div_ceil(64)].into()) }
    }

    #[inline]
    pub fn words(&mut self) -> &mut [u64] {
        self.many.as_deref_mut().unwrap_or(&mut self.few)
    }
}
