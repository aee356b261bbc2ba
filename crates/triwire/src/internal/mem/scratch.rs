//! A buffer that each thread keeps, for output that is then copied elsewhere.

use alloc::vec::Vec;

/// Lends `work` an empty buffer, which mostly has room already.
#[cfg(feature = "std")]
#[inline]
pub fn with_scratch<T>(work: impl FnOnce(&mut Vec<u8>) -> T) -> T {
    use core::cell::Cell;

    const MOST_KEPT: usize = 4 << 20;
    std::thread_local! {
        static KEPT: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
    }
    let mut buffer = KEPT.try_with(Cell::take).unwrap_or_default();
    let result = work(&mut buffer);
    if buffer.capacity() <= MOST_KEPT {
        buffer.clear();
        _ = KEPT.try_with(|kept| kept.set(buffer));
    }
    result
}

/// Lends `work` an empty buffer. Without `std` there are no threads to keep one.
#[cfg(not(feature = "std"))]
#[inline]
pub fn with_scratch<T>(work: impl FnOnce(&mut Vec<u8>) -> T) -> T {
    work(&mut Vec::new())
}
