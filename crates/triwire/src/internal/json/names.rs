//! The names of a small enum, which are compared all at once.

use super::{Fragment, Reader};
use crate::internal::simd::Isa;

/// This many names are compared at once, so that no branch depends on which of them comes.
const GROUP: usize = 4;

/// Up to eight names in quotes, and their words.
pub struct QuotedNames {
    groups: [[Fragment; GROUP]; 2],
    words: [[u64; GROUP]; 2],
}

impl QuotedNames {
    pub const MOST: usize = 2 * GROUP;

    /// For the first [`QuotedNames::MOST`] of `values`.
    pub const fn new(values: &[(&str, u64)]) -> Self {
        let (mut names, mut at) = (Self { groups: [[Fragment::NONE; GROUP]; 2], words: [[0; GROUP]; 2] }, 0);
        while at < values.len() && at < Self::MOST {
            names.groups[at / GROUP][at % GROUP] = Fragment::around(b"\"", values[at].0, b"\"");
            names.words[at / GROUP][at % GROUP] = values[at].1;
            at += 1;
        }
        names
    }

    /// Takes the name that comes next, if it is one of them.
    #[inline(always)]
    pub fn take<I: Isa>(&self, isa: I, input: &mut Reader<'_>) -> Option<u64> {
        for (group, words) in self.groups.iter().zip(&self.words) {
            if let Some(position) = input.quick_choice(isa, group) {
                return Some(words[position]);
            }
        }
        None
    }
}
