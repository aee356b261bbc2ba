//! Finds the records of any framing.

use super::{Found, Framing, Lines, Prefix};
use crate::{Limits, Result};

/// Finds one record after another.
pub enum Framer {
    /// Each record follows its length.
    Prefixed(Prefix),
    /// Each line is a message as it stands.
    Lines(Lines),
    /// Each line spells a message in Base64 or hex.
    Spelled(Lines),
}

impl Framer {
    /// For the start of a stream.
    pub fn new(framing: Framing) -> Self {
        framing.prefix().map_or_else(|| Self::Spelled(Lines::default()), Self::Prefixed)
    }

    /// The length of the record that starts `bytes`, if it is whole and has the usual form. This is a short cut for
    /// [`Framer::find`], which takes any.
    #[inline(always)]
    pub fn usual_len(&self, bytes: &[u8], limits: &Limits) -> Option<usize> {
        match self {
            Self::Prefixed(prefix) => prefix.usual(bytes, limits).map(|(_, len)| len),
            Self::Lines(lines) | Self::Spelled(lines) => lines.usual_len(bytes, limits),
        }
    }

    /// Finds the record at the start of `bytes`, which are all of the input if it has `ended`. After
    /// [`Found::Incomplete`], call it again with the same bytes and more.
    #[inline]
    pub fn find(&mut self, bytes: &[u8], ended: bool, limits: &Limits) -> Result<Found> {
        match self {
            Self::Prefixed(prefix) => prefix.find(bytes, ended, limits),
            Self::Lines(lines) => lines.find(bytes, ended, limits),
            Self::Spelled(lines) => {
                lines.find(bytes, ended, &for_spelling(limits)).map_err(|_| limits.too_large())
            }
        }
    }

    /// The most bytes that a line may have before its end, if the records are lines.
    pub fn longest_line(&self, limits: &Limits) -> Option<usize> {
        match self {
            Self::Prefixed(_) => None,
            Self::Lines(_) => Some(limits.size()),
            Self::Spelled(_) => Some(for_spelling(limits).size()),
        }
    }
}

/// The longest spelling of a byte is `0x0a, `. The message's own size is checked once it is decoded.
#[inline]
fn for_spelling(limits: &Limits) -> Limits {
    limits.max_size(limits.size().saturating_mul(6).saturating_add(64))
}
