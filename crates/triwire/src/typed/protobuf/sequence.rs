//! What the reader fills for a repeated field: a `Vec`, or a slice in the arena.

use alloc::vec::Vec;
use core::mem::needs_drop;

use super::context::{Context, STOP};
use crate::arena::{Arena, ArenaVec};
use crate::internal::mem::spare::Spare;
use crate::typed::describe::Field;
use crate::typed::filling::{Filling, Overwriting};
use crate::typed::number::Number;
use crate::typed::stack::aside;
use crate::typed::visit::Mode;

/// A `Vec`, or a slice that lives for `'a`.
pub trait Sequence<'a>: Default {
    type Item: Default;
    const IS_VEC: bool = false;

    fn as_vec(&mut self) -> Option<&mut Vec<Self::Item>> {
        None
    }

    /// Starts to append when merging, and otherwise to replace the elements. For an [`Unfinished`] list, the caller
    /// gives its count.
    fn open(
        &mut self,
        arena: Option<&'a Arena>,
        mode: Mode,
        unfinished: Option<usize>,
    ) -> impl Filling<Self::Item>;

    fn has_none(&self) -> bool;

    fn truncate(&mut self, _count: usize) {}
}

/// Makes room for `more` elements for the data at `at`, and says whether the limit allows it.
#[inline(always)]
pub fn reserve<T>(list: &mut impl Filling<T>, cx: &mut Context<'_>, more: usize, at: usize) -> bool {
    list.spare() >= more
        || list.grow(
            more,
            #[inline(always)]
            |bytes| cx.charge(bytes, at),
        )
}

/// A list whose elements after `count` are left from an earlier message. Some writers interleave their lists, so
/// many such elements are kept until the message ends.
pub struct Unfinished {
    pub levels: u32,
    pub number: u32,
    pub count: u32,
}

impl Context<'_> {
    /// Leaves a list unfinished. Only the interpreter can finish it, so the `first` such list makes the interpreter
    /// take over at `next`.
    #[inline(never)]
    pub(super) fn leave_unfinished(
        &mut self,
        field: &Field,
        count: usize,
        next: usize,
        first: bool,
    ) -> usize {
        let list = Unfinished { levels: self.levels, number: field.number, count: count as u32 };
        self.cold().unfinished.push(list);
        if first && next != STOP { self.pause(next, true) } else { next }
    }

    /// The count of the list in `field`, if it is unfinished.
    #[inline(always)]
    pub(super) fn resume(&mut self, field: &Field, mode: Mode) -> Option<usize> {
        if mode == Mode::Merge && self.has_cold_state() { self.take_unfinished(field) } else { None }
    }

    #[cold]
    #[inline(never)]
    fn take_unfinished(&mut self, field: &Field) -> Option<usize> {
        let (levels, lists) = (self.levels, self.unfinished()?);
        let own = lists.iter().rev().take_while(|list| list.levels == levels);
        let from_end = { own }.position(|list| list.number == field.number)?;
        let position = lists.len() - 1 - from_end;
        Some(lists.swap_remove(position).count as usize)
    }
}

impl<T: Default> Sequence<'_> for Vec<T> {
    type Item = T;
    const IS_VEC: bool = true;

    #[inline(always)]
    fn as_vec(&mut self) -> Option<&mut Vec<T>> {
        Some(self)
    }

    #[inline(always)]
    fn has_none(&self) -> bool {
        self.is_empty()
    }

    #[inline(always)]
    fn open(&mut self, _: Option<&Arena>, mode: Mode, unfinished: Option<usize>) -> impl Filling<T> {
        match unfinished {
            Some(count) => Overwriting::after(self, count),
            None => Overwriting::new(self, mode),
        }
    }

    #[inline(always)]
    fn truncate(&mut self, count: usize) {
        if const { needs_drop::<T>() } {
            Overwriting::after(self, count).close();
        }
    }
}

struct Appending<'s, 'a, T> {
    slice: &'s mut &'a [T],
    vec: ArenaVec<'a, T>,
}

impl<'a, T: Copy + Default> Sequence<'a> for &'a [T] {
    type Item = T;

    #[inline(always)]
    fn has_none(&self) -> bool {
        self.is_empty()
    }

    #[inline(always)]
    fn open(&mut self, arena: Option<&'a Arena>, mode: Mode, _: Option<usize>) -> impl Filling<T> {
        let earlier = if mode == Mode::Merge { *self } else { &[] };
        Appending { vec: ArenaVec::new(arena.expect("a view is parsed with an arena"), earlier), slice: self }
    }
}

impl<T: Copy + Default> Filling<T> for Appending<'_, '_, T> {
    #[inline(always)]
    fn count(&self) -> usize {
        self.vec.len()
    }

    #[inline(always)]
    fn spare(&self) -> usize {
        self.vec.spare()
    }

    /// An arena frees nothing, so the whole new list counts towards the limit.
    #[inline(always)]
    fn grow(&mut self, more: usize, may_take: impl FnOnce(u64) -> bool) -> bool {
        let capacity = self.count() as u64 + more.max(self.count()) as u64;
        if !may_take(capacity * size_of::<T>() as u64) {
            return false;
        }
        self.vec.grow(more);
        true
    }

    #[inline(always)]
    fn next(&mut self) -> (&mut T, Mode) {
        (
            aside::<T, _>(
                #[inline(always)]
                || self.vec.push(T::default()),
            ),
            Mode::Fresh,
        )
    }

    #[inline(always)]
    fn push(&mut self, value: T) {
        self.vec.push(value);
    }

    #[inline(always)]
    fn fill<R>(&mut self, fill: impl FnOnce(&mut Spare<'_, T>) -> R) -> R
    where
        T: Number,
    {
        self.vec.fill(fill)
    }

    #[inline(always)]
    fn extend(&mut self, bytes: &[u8])
    where
        T: Number,
    {
        self.vec.extend_from_stored(bytes);
    }

    #[inline(always)]
    fn close(self) {
        *self.slice = self.vec.finish();
    }
}
