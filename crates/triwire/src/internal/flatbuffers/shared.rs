//! The `shared` strings of a buffer that is being written.
//!
//! An offset can only point forward, so these strings are written last, after all the tables that use them.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use core::mem::replace;

use super::Builder;
use super::builder::link;
use crate::Result;

#[derive(Default)]
pub struct SharedStrings {
    /// The latest gap that waits for each string. Each gap holds the position of the one before it, or 0.
    last_gaps: BTreeMap<Box<[u8]>, u32>,
    /// The bytes of those strings, and of the copies that were not written.
    kept: usize,
    saved: u64,
}

impl SharedStrings {
    /// Keeps `text` for the offset in `gap`. The output must end on a multiple of four.
    ///
    /// A reader pays for a string at every use. So once the uses take half of a reader's budget, a copy is written,
    /// which makes the buffer and its budget larger.
    pub fn add(&mut self, builder: &mut Builder<'_>, gap: usize, text: &[u8]) {
        let size = u32::try_from(builder.out.len() + self.kept).unwrap_or(u32::MAX);
        let previous = match self.last_gaps.get_mut(text) {
            Some(_) if 2 * (self.saved + text.len() as u64) > builder.limits().budget(size) => {
                return builder.aligned_string(gap, text);
            }
            Some(last) => {
                self.saved += text.len() as u64;
                replace(last, gap as u32)
            }
            None => {
                self.kept += text.len();
                self.last_gaps.insert(text.into(), gap as u32);
                0
            }
        };
        builder.out.patch(gap, previous.to_le_bytes());
    }

    /// Appends the strings to an output that ends on a multiple of four, and fills their gaps.
    pub fn write(&self, builder: &mut Builder<'_>) -> Result<()> {
        // Positions were cut to 32 bits.
        builder.limits().check_size(builder.out.len())?;
        for (text, &last) in &self.last_gaps {
            let (start, mut gap) = (builder.out.len(), last as usize);
            while gap != 0 {
                let previous = *builder.out.written()[gap..].first_chunk().expect("a gap has four bytes");
                link(&mut builder.out, gap, start);
                gap = u32::from_le_bytes(previous) as usize;
            }
            builder.aligned_string(last as usize, text);
        }
        Ok(())
    }
}
