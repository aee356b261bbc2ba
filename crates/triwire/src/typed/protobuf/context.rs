//! The state of one call to the reader.
//!
//! Readers return the position after what they have read, or [`STOP`] with the reason in the [`Context`]. No tag lies
//! at that position, so the loop over the fields ends there, and no field has to test for an error.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::mem::ManuallyDrop;
use core::ops::Range;

use super::read::UnknownPlace;
use super::required;
use super::sequence::Unfinished;
use crate::arena::Arena;
use crate::internal::mem::input::BEYOND;
use crate::internal::simd::Cpu;
use crate::typed::describe::{Field, Type};
use crate::typed::owned_bytes::SharedInput;
use crate::typed::visit;
use crate::unknown::Inner;
use crate::{Error, Limits, Result, UnknownFields};

pub const STOP: usize = BEYOND;

pub struct Context<'a> {
    pub(super) arena: Option<&'a Arena>,
    pub(super) shared: SharedInput<'a>,
    pub(super) limits: Limits,
    /// The levels of messages that may still be entered.
    pub(super) levels: u32,
    /// The bytes that may still be allocated.
    pub(super) budget: u64,
    pub(super) keeps_unknown: bool,
    /// The instruction set for the kernels.
    pub(super) cpu: Cpu,
    /// [`Context::finish`] drops this. Having no destructor saves a call for every message.
    cold: ManuallyDrop<Option<Box<ColdState>>>,
}

#[derive(Default)]
pub(super) struct ColdState {
    pub error: Option<Error>,
    /// Where to go on after a stop that was no error, and whether the field that made it is set.
    pub resume: Option<(usize, bool)>,
    /// Unknown fields, for the message that is being read to keep.
    pub unknown_fields: Vec<u8>,
    /// Unknown fields that belong to one of the message's structs or unions.
    pub inner: Option<Inner<Vec<u8>>>,
    /// The unknown fields of the messages that are being read, each with its level.
    pub set_aside: Vec<(u32, Vec<u8>)>,
    /// The start of a message, and the position of a required field that this part of it lacks.
    pub missing: Vec<(u32, u32)>,
    /// The members of oneofs that turned out to be unknown fields, and so replace no other member. Each is the position
    /// of its tag, or for a number that a closed enum lacks, of the number's last byte.
    pub refused: Vec<u32>,
    pub unfinished: Vec<Unfinished>,
}

impl<'a> Context<'a> {
    #[inline(always)]
    pub(super) fn new(
        arena: Option<&'a Arena>,
        (limits, levels, budget): (Limits, u32, u64),
        keeps_unknown: bool,
        cpu: Cpu,
    ) -> Self {
        Self {
            arena,
            shared: None,
            limits,
            levels,
            budget,
            keeps_unknown,
            cpu,
            cold: ManuallyDrop::new(None),
        }
    }

    #[inline(always)]
    pub(super) fn has_cold_state(&self) -> bool {
        self.cold.is_some()
    }

    /// The lists of the messages that are being read, which still have elements of an earlier message.
    #[inline(always)]
    pub(super) fn unfinished(&mut self) -> Option<&mut Vec<Unfinished>> {
        self.cold.as_mut().map(|cold| &mut cold.unfinished)
    }

    #[cold]
    #[inline(never)]
    pub(super) fn cold(&mut self) -> &mut ColdState {
        self.cold.get_or_insert_default()
    }

    /// Whether any message that is being read has something left to do at its end.
    #[inline(always)]
    pub(super) fn has_unfinished_work(&self) -> bool {
        self.cold.as_ref().is_some_and(|cold| !cold.unfinished.is_empty() || !cold.set_aside.is_empty())
    }

    #[inline(always)]
    pub(super) fn has_unknown(&self) -> bool {
        self.cold.as_ref().is_some_and(|cold| !cold.unknown_fields.is_empty() || cold.inner.is_some())
    }

    #[cold]
    #[inline(never)]
    pub(super) fn fail(&mut self, error: Error) -> usize {
        let cold = self.cold();
        (cold.error, cold.resume) = (Some(error), None);
        STOP
    }

    /// Adds to the error, if the reader has stopped for one.
    #[cold]
    #[inline(never)]
    pub(super) fn explain(&mut self, add: &dyn Fn(Error) -> Error) -> usize {
        self.cold().error = self.cold().error.take().map(add);
        STOP
    }

    /// Stops the reader so that the message can take its unknown fields. Reading goes on at `next`.
    #[cold]
    #[inline(never)]
    pub(super) fn pause(&mut self, next: usize, is_set: bool) -> usize {
        self.cold().resume = Some((next, is_set));
        STOP
    }

    #[cold]
    pub(super) fn is_paused(&mut self) -> bool {
        self.cold().resume.is_some()
    }

    /// Keeps the unknown fields until the message that is being read has ended.
    #[cold]
    #[inline(never)]
    pub(super) fn set_unknown_aside(&mut self) {
        let (levels, keeps_unknown, cold) = (self.levels, self.keeps_unknown, self.cold());
        if let Some(inner) = cold.inner.take() {
            inner.append_to(&mut cold.unknown_fields);
        }
        match cold.set_aside.last_mut() {
            _ if !keeps_unknown || cold.unknown_fields.is_empty() => cold.unknown_fields.clear(),
            Some((level, unknown_fields)) if *level == levels => {
                unknown_fields.append(&mut cold.unknown_fields)
            }
            _ => cold.set_aside.push((levels, core::mem::take(&mut cold.unknown_fields))),
        }
    }

    /// Gives the message that is being read what was set aside for it.
    #[inline(always)]
    pub(super) fn keep_unknown(&mut self, place: UnknownPlace<'_, 'a>) {
        // These are two functions, so that a program that has no views links no arena.
        #[inline(never)]
        fn owned(cx: &mut Context<'_>, kept: &mut UnknownFields) {
            kept.extend(&cx.cold().set_aside.pop().unwrap_or_default().1);
        }
        #[inline(never)]
        fn view<'a>(cx: &mut Context<'a>, kept: &mut &'a [u8]) {
            if let (Some((_, unknown_fields)), Some(arena)) = (cx.cold().set_aside.pop(), cx.arena) {
                *kept = arena.extend(kept, &unknown_fields);
            }
        }
        match place {
            UnknownPlace::Owned(kept) => owned(self, kept),
            UnknownPlace::View(kept) => view(self, kept),
        }
    }

    /// Takes the unknown fields that were set aside for the message which has just ended.
    #[inline(always)]
    pub(super) fn take_unknown(&mut self) -> Option<Vec<u8>> {
        #[cold]
        #[inline(never)]
        fn take(cx: &mut Context<'_>) -> Option<Vec<u8>> {
            let levels = cx.levels;
            cx.cold().set_aside.pop_if(|(level, _)| *level < levels).map(|(_, unknown_fields)| unknown_fields)
        }
        if self.has_cold_state() { take(self) } else { None }
    }

    /// Counts memory that the data at `at` causes, and says whether the limit allows it.
    #[inline(always)]
    pub(super) fn charge(&mut self, bytes: u64, at: usize) -> bool {
        match self.budget.checked_sub(bytes) {
            Some(left) => self.budget = left,
            None => return self.fail_limit(Limits::too_much_work, at) != STOP,
        }
        true
    }

    #[cold]
    #[inline(never)]
    fn fail_limit(&mut self, error: fn(&Limits) -> Error, at: usize) -> usize {
        self.fail(error(&self.limits).at(at as u32))
    }

    /// Enters the message at `start`, and returns the levels that there were, unless it lies too deep.
    #[inline(always)]
    pub(super) fn descend(&mut self, start: usize) -> Option<u32> {
        let levels = self.levels;
        if levels == 0 {
            self.fail_limit(Limits::too_deep, start);
            return None;
        }
        self.levels = levels - 1;
        Some(levels)
    }

    /// Leaves the message at `start`, which has the fields `seen`, and says whether the reader may go on.
    #[inline(always)]
    pub(super) fn ascend(&mut self, levels: u32, ty: &Type, seen: &[u64], start: usize) -> bool {
        self.levels = levels;
        ty.is_satisfied_by(seen) || self.note_missing(ty, seen, start)
    }

    /// Notes the required fields that are missing. They are no error yet, as a later part of the message may bring
    /// them.
    #[cold]
    #[inline(never)]
    fn note_missing(&mut self, ty: &Type, seen: &[u64], start: usize) -> bool {
        let lacks = |field: &&Field| field.is_demanded() && !visit::has(seen, field.index);
        ty.fields.iter().filter(lacks).all(|field| {
            self.cold().missing.push((start as u32, field.index));
            self.charge(8, start)
        })
    }

    /// Asks for a check of the required fields at the end. An absent value needs one, because its default may lack
    /// them.
    #[cold]
    pub(super) fn suspect(&mut self) {
        self.cold().missing.push((u32::MAX, 0));
    }

    /// Returns the result of reading a message of type `ty` from `body`.
    #[inline(always)]
    pub(super) fn finish(&mut self, ty: &'static Type, buffer: &[u8], body: Range<usize>) -> Result<()> {
        #[cold]
        #[inline(never)]
        fn settle(
            cold: &mut Option<Box<ColdState>>,
            ty: &'static Type,
            buffer: &[u8],
            body: Range<usize>,
        ) -> Result<()> {
            let ColdState { error, missing, refused, .. } = *cold.take().unwrap_or_default();
            error.map_or_else(|| required::check(ty, buffer, body, missing, refused), Err)
        }
        if self.cold.is_none() { Ok(()) } else { settle(&mut self.cold, ty, buffer, body) }
    }
}
