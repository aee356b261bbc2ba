//! The one form that every reader builds and every writer walks.
//!
//! A record is bytes and words. The bytes are a copy of the input, followed by padding that lets
//! every string be loaded a whole block at a time, and by any text that reading had to make. Each
//! field is one word: a number, the position of a block, or the [`Span`] of a string or a list.

mod arena;
mod finish;
mod view;

use std::ops::Range;

pub use arena::Arena;
pub use finish::Leniency;
use triwire::Limits;
use triwire::internal::Result;
use triwire::internal::mem::output::copy_padded;
pub use view::View;

/// Zeros after the bytes, so that a wide load from any of them stays in the buffer. The widest is that
/// of [`Arena::copy_words`], which is why there are more than the runtime's readers need.
pub const PADDING: [u8; 128] = [0; 128];

/// The position of a message's first word. The root's is 0.
pub type Block = u32;

/// The first words of a block, and whatever follows. A byte indexes them with no check.
pub type Cells = [u64; 256];

pub const ROOT: Block = 0;

#[derive(Clone, Default)]
pub struct Record {
    pub bytes: Vec<u8>,
    pub arena: Arena,
}

/// A range of a record's bytes or words.
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    #[inline(always)]
    pub fn of(word: u64) -> Self {
        Self { start: word as u32, len: (word >> 32) as u32 }
    }

    #[inline(always)]
    pub fn word(self) -> u64 {
        u64::from(self.start) | u64::from(self.len) << 32
    }

    #[inline(always)]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

/// The word for a range.
#[inline(always)]
pub fn span(range: Range<u32>) -> u64 {
    Span { start: range.start, len: range.end - range.start }.word()
}

impl Record {
    /// Replaces the bytes with a padded copy of `input`.
    #[inline(always)]
    pub fn copy_input(&mut self, input: &[u8]) {
        copy_padded::<{ PADDING.len() }>(input, &mut self.bytes);
    }

    /// Replaces the bytes with `input`, and pads it.
    pub fn take_input(&mut self, input: Vec<u8>) {
        self.bytes = input;
        self.bytes.reserve_exact(PADDING.len());
        self.bytes.extend(PADDING);
    }

    /// The length of the input, until reading adds to the bytes.
    #[inline(always)]
    pub fn input_len(&self) -> usize {
        self.bytes.len() - PADDING.len()
    }

    /// Moves the text that the arena made to where its spans point.
    #[inline(always)]
    pub fn settle(&mut self, limits: &Limits) -> Result<()> {
        if !self.arena.made.is_empty() {
            self.arena.made.extend(PADDING);
            self.bytes.append(&mut self.arena.made);
            self.arena.made_at = self.bytes.len().try_into().map_err(|_| limits.too_large())?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn view(&self) -> View<'_> {
        View { bytes: &self.bytes, words: self.arena.words() }
    }

    /// Whether it has no root.
    pub fn is_empty(&self) -> bool {
        self.arena.top() == 0
    }

    #[inline]
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.arena.clear();
    }

    /// About how many bytes it has allocated.
    #[inline]
    pub fn capacity(&self) -> usize {
        self.bytes.capacity() + self.arena.capacity()
    }

    /// The bytes that may be made of a record that was given `budget`. The record is still in memory then, so
    /// together they get one and a half budgets and not two.
    #[inline(always)]
    pub fn room_beside(&self, budget: u64) -> u64 {
        (budget / 2).saturating_add(self.arena.budget_left())
    }

    /// The bytes that it fills.
    pub fn size(&self) -> u64 {
        self.bytes.len() as u64 + 8 * u64::from(self.arena.top())
    }
}
