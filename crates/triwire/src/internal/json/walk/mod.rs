//! The one reader of objects and arrays, for generated code and the run-time engine alike.
//!
//! It knows the text between values, and what a key may not be: unknown, or given twice. Where the values go is up to
//! the [`Fields`] or the [`Elements`] that it is given.

mod array;
#[allow(unsafe_code)]
mod gaps;
mod object;
mod seen;
mod skip;

use alloc::vec::Vec;
use core::mem::MaybeUninit;

pub use self::array::{Elements, array};
use self::gaps::Place;
pub use self::gaps::{Gaps, Meaning, Owner};
pub use self::object::{Fields, Key, object, object_inline};
pub use self::seen::Seen;
use super::Reader;
use crate::internal::mem::output;
use crate::internal::mem::skipped::SkippedValues;
use crate::internal::mem::window::PADDING;
use crate::{Limits, Result};

/// Space for a padded copy of the text: on the stack for a short text, and otherwise on the heap.
pub(crate) type Room = ([MaybeUninit<u8>; 2048 + PADDING], Vec<u8>);

/// How far a text has been read. Each reader has one, and derefs to it.
pub struct Walk<'a> {
    pub input: Reader<'a>,
    pub limits: &'a Limits,
    /// The levels of messages that may still be entered.
    pub levels: u32,
    pub ignore_unknown: bool,
    gaps: &'a Gaps,
    /// The place of the value that comes next.
    place: Place<'a>,
    /// The ends of the values that have been passed over, and will be read later.
    skipped: SkippedValues,
    /// This is set if the text has no padding, and is worth copying once its end is near.
    pub(crate) room: Option<&'a mut Room>,
}

impl<'a> Walk<'a> {
    #[inline(always)]
    pub fn new(
        input: Reader<'a>,
        gaps: &'a Gaps,
        limits: &'a Limits,
        levels: u32,
        ignore_unknown: bool,
    ) -> Self {
        Self {
            input,
            limits,
            levels,
            ignore_unknown,
            gaps,
            place: gaps.root(),
            skipped: SkippedValues::default(),
            room: None,
        }
    }

    /// Returns a walk over `text`, which was put together from parts of this walk's text.
    pub(crate) fn over<'t>(&self, text: &'t [u8]) -> Walk<'t>
    where
        'a: 't,
    {
        Walk { input: self.input.over(text), skipped: SkippedValues::default(), room: None, ..*self }
    }

    /// Goes on in a copy with padding, if the end is near and that pays. Says whether it does.
    #[inline]
    pub(crate) fn pad(&mut self) -> bool {
        let is_near = self.input.buffer().len() - self.input.position() as usize <= 2 * PADDING;
        let Some((stack, heap)) = self.room.take_if(|_| is_near) else { return false };
        self.input = self.input.moved_to(output::pad(self.input.buffer(), stack, heap));
        true
    }

    #[inline(always)]
    pub fn descend(&mut self) -> Result<()> {
        self.levels =
            self.levels.checked_sub(1).ok_or_else(|| self.limits.too_deep().at(self.input.position()))?;
        Ok(())
    }

    /// How deep brackets may nest here. A level of messages may take an array and an object.
    #[inline(always)]
    pub fn brackets(&self) -> u32 {
        self.levels.saturating_add(1).saturating_mul(2)
    }
}
