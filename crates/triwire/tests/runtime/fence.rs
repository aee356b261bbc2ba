//! Memory between two pages that cannot be read, so that a load outside a slice ends the test.

use region::{Allocation, Protection, page};

pub struct Fence(Allocation);

impl Fence {
    /// The longest input that it takes: a whole number of pages, whatever their size.
    const ROOM: usize = 1 << 20;

    pub fn new() -> Self {
        let pages = region::alloc(Self::ROOM + 2 * page::size(), Protection::READ_WRITE).unwrap();
        for guard in [0, page::size() + Self::ROOM] {
            // SAFETY: the page is part of the allocation, and nothing refers to it.
            unsafe { region::protect(pages.as_ptr::<u8>().add(guard), page::size(), Protection::NONE) }
                .unwrap();
        }
        Self(pages)
    }

    /// Shows `test` a copy that starts after the one page, and a copy that ends before the other. So as
    /// the length varies, the second takes every alignment.
    pub fn at_both_edges(&mut self, bytes: &[u8], mut test: impl FnMut(&[u8])) {
        // SAFETY: these are the pages between the two, which start as zeros and which `self` owns.
        let room = unsafe {
            std::slice::from_raw_parts_mut(self.0.as_mut_ptr::<u8>().add(page::size()), Self::ROOM)
        };
        for start in [0, Self::ROOM - bytes.len()] {
            let copy = &mut room[start..][..bytes.len()];
            copy.copy_from_slice(bytes);
            test(copy);
        }
    }
}
