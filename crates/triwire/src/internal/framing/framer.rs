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

    /// Finds the record at the start of `bytes`, which are all of the input if it has `ended`. After
    /// [`Found::Incomplete`], call it again with the same bytes and more.
    #[inline]
    pub fn find(&mut self, bytes: &[u8], ended: bool, limits: &Limits) -> Result<Found> {
        match self {
            Self::Prefixed(prefix) => prefix.find(bytes, ended, limits),
            Self::Lines(lines) => lines.find(bytes, ended, limits),
            Self::Spelled(lines) => {
                // The longest spelling of a byte is `0x0a, `. The message's own size is checked once it is decoded.
                let longest = limits.max_size(limits.size().saturating_mul(6).saturating_add(64));
                lines.find(bytes, ended, &longest).map_err(|_| limits.too_large())
            }
        }
    }
}
