//! Objects that wait to be handled together.

use std::mem::MaybeUninit;
use std::slice;

use rb_sys::VALUE;

/// The objects lie in the batch itself, so the collector finds and pins those of a batch on the stack. They are
/// raw values, so the unsafe code that uses them must say where the batch lies.
pub struct Batch {
    objects: [MaybeUninit<VALUE>; Self::SIZE],
    len: usize,
}

impl Batch {
    const SIZE: usize = 32;

    #[inline(always)]
    pub fn new() -> Self {
        Self { objects: [MaybeUninit::uninit(); Self::SIZE], len: 0 }
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.len == Self::SIZE
    }

    #[inline(always)]
    pub fn push(&mut self, object: VALUE) {
        self.objects[self.len].write(object);
        self.len += 1;
    }

    /// Empties the batch. The objects stay where they are until the next push.
    #[inline(always)]
    pub fn take(&mut self) -> &[VALUE] {
        let len = std::mem::take(&mut self.len);
        // SAFETY: that many have been written.
        unsafe { slice::from_raw_parts(self.objects.as_ptr().cast(), len) }
    }
}
