//! Records that are lines of text.

use super::{BYTE_ORDER_MARK, Found};
use crate::internal::simd::{BLOCK, Cpu, Isa};
use crate::{Limits, Result, dispatch};

/// Finds lines that end with LF, CRLF or the input. Blank lines and a leading byte order mark are gaps.
#[derive(Default)]
pub struct Lines {
    /// Whether the place for a byte order mark has passed.
    has_started: bool,
    /// How much of the line is known to have no line feed, so that a long line is searched only once.
    searched: usize,
}

impl Lines {
    /// Finds the line at the start of `bytes`, which are all of the input if it has `ended`. After
    /// [`Found::Incomplete`], call it again with the same bytes and more.
    #[inline]
    pub fn find(&mut self, bytes: &[u8], ended: bool, limits: &Limits) -> Result<Found> {
        if !self.has_started && bytes.starts_with(BYTE_ORDER_MARK) {
            self.has_started = true;
            return Ok(Found::Gap(BYTE_ORDER_MARK.len()));
        }
        if bytes.is_empty() || !self.has_started && !ended && BYTE_ORDER_MARK.starts_with(bytes) {
            return Ok(Found::Incomplete);
        }
        let searched = core::mem::take(&mut self.searched);
        let len = searched + Self::first_len(&bytes[searched..]);
        self.has_started = true;

        let (text, is_whole) = match &bytes[..len] {
            [text @ .., b'\r', b'\n'] | [text @ .., b'\n'] => (text, true),
            [text @ .., b'\r'] | text => (text, false),
        };
        limits.check_size(text.len())?;
        Ok(if !is_whole && !ended {
            self.searched = len;
            Found::Incomplete
        } else if text.iter().all(|byte| matches!(byte, b' ' | b'\t' | b'\r')) {
            Found::Gap(len)
        } else {
            Found::Record { message: 0..text.len(), len }
        })
    }

    /// See [`Framer::usual_len`](super::Framer::usual_len).
    #[inline(always)]
    pub(super) fn usual_len(&self, bytes: &[u8], limits: &Limits) -> Option<usize> {
        let is_fresh = self.has_started && self.searched == 0 && bytes.first()?.is_ascii_graphic();
        is_fresh.then(|| Self::first_len(bytes)).filter(|&len| len < bytes.len() && len <= limits.size())
    }

    /// The length of the first line with its line feed, or of all the bytes if they have none.
    #[inline(always)]
    pub fn first_len(bytes: &[u8]) -> usize {
        dispatch!(padded Cpu::detect(), |isa| isa.run(#[inline(always)] || first_len(isa, bytes)))
    }
}

/// Most lines end within one step, so the branch is predicted.
#[inline(always)]
fn first_len<I: Isa>(isa: I, bytes: &[u8]) -> usize {
    const STEP: usize = 4 * BLOCK;
    let (line_feeds, (steps, rest)) = (isa.load(&[b'\n'; BLOCK]), bytes.as_chunks::<STEP>());
    for (index, step) in steps.iter().enumerate() {
        let mut found = 0;
        for at in 0..STEP / BLOCK {
            found |= u128::from(isa.equal(isa.load(&step.as_chunks().0[at]), line_feeds)) << (at * BLOCK);
        }
        if found != 0 {
            return index * STEP + found.trailing_zeros() as usize + 1;
        }
    }
    rest.iter().position(|&byte| byte == b'\n').map_or(bytes.len(), |at| steps.len() * STEP + at + 1)
}
