//! The lists that have a loop of their own, which a program holds only for the types that it has: those of
//! numbers, of strings and of other lists.

use alloc::vec::Vec;
use core::marker::PhantomData;

use arrayvec::ArrayVec;

use super::read::{Read, Reader};
use super::read_kinds::read_str;
use super::read_numbers::quick_number;
use super::slots::{ReadOther, ValueRef};
use crate::internal::json;
use crate::internal::json::walk::{self, Elements};
use crate::internal::simd::Isa;
use crate::typed::describe::Field;
use crate::typed::filling::{Filling, Overwriting};
use crate::typed::kinds::{Kind, OwnedStr};
use crate::typed::number::Number;
use crate::typed::visit::{Message, Mode, Place, VisitorMut};
use crate::{JsonStyle, Result, call, dispatch};

/// A list that [`Read::read_all`] reads.
pub struct OwnLoop<K>(PhantomData<K>);

impl<K: Read<T>, T: Default + 'static> ReadOther<Vec<T>> for OwnLoop<K> {
    fn read(r: &mut Reader<'_>, vec: &mut Vec<T>, field: &'static Field) -> Result<()> {
        #[inline(always)]
        fn read<I: Isa, K: Read<T>, T: Default + 'static>(
            isa: I,
            r: &mut Reader<'_>,
            vec: &mut Vec<T>,
            field: &'static Field,
        ) -> Result<()> {
            if const { I::INLINES } {
                call!(isa => K::read_all(r, vec, field))
            } else {
                general_list::<K, T>(r, vec, field)
            }
        }
        dispatch!(padded r.cpu, |isa| read::<_, K, T>(isa, r, vec, field))
    }
}

#[inline(always)]
pub fn general_list<K: Read<T>, T: Default + 'static>(
    r: &mut Reader<'_>,
    vec: &mut Vec<T>,
    field: &'static Field,
) -> Result<()> {
    r.read(ValueRef::list::<K, T>(vec), field).map(drop)
}

/// Makes room for `count` elements, if the budget allows. If it has to allocate, that is for `more` too.
#[inline(always)]
pub fn make_room<T: Default>(vec: &mut Vec<T>, count: usize, more: usize, budget: &mut u64) -> bool {
    #[inline(never)]
    fn grow<T: Default>(vec: &mut Vec<T>, more: usize, budget: &mut u64) -> bool {
        Overwriting::new(vec, Mode::Merge).grow(more, |bytes| take(budget, bytes))
    }
    vec.capacity() - vec.len() >= count || grow(vec, count + more, budget)
}

/// Counts memory that the text causes, and says whether the limit allows it.
#[inline(always)]
pub fn take(budget: &mut u64, bytes: u64) -> bool {
    budget.checked_sub(bytes).map(|left| *budget = left).is_some()
}

/// The element at `position`, which is added if it is the next and the budget allows.
#[inline(always)]
pub fn element<'v, T: Default>(vec: &'v mut Vec<T>, position: usize, budget: &mut u64) -> Option<&'v mut T> {
    // JSON does not say how many elements a list has, so the room for them is a guess.
    let more = match size_of::<T>() {
        ..=8 => 15,
        9..=256 => 3,
        _ => 0,
    };
    if position == vec.len() {
        make_room(vec, 1, more, budget).then_some(())?;
        Overwriting::new(vec, Mode::Merge).next();
    }
    vec.get_mut(position)
}

/// Reads a list of numbers. They gather on the stack, so that a short list is allocated once, at its size.
#[inline(always)]
pub fn numbers<I: Isa, N: Number>(
    isa: I,
    r: &mut Reader<'_>,
    vec: &mut Vec<N>,
    field: &'static Field,
) -> Result<()> {
    const FEW: usize = 64;
    struct Numbers<'v, N>(&'v mut Vec<N>, &'v mut ArrayVec<N, FEW>, &'static Field);
    impl<N: Number> Numbers<'_, N> {
        #[inline(always)]
        fn flush(&mut self, more: usize, r: &mut Reader<'_>) -> bool {
            let Self(vec, few, _) = self;
            let has_room = make_room(vec, few.len(), more, &mut r.budget);
            if has_room {
                vec.extend_from_slice(few);
                few.clear();
            }
            has_room
        }
    }
    impl<'a, N: Number> Elements<Reader<'a>> for Numbers<'_, N> {
        #[inline(always)]
        fn quick<I: Isa>(&mut self, isa: I, r: &mut Reader<'a>, input: &mut json::Reader<'_>) -> bool {
            if self.1.is_full() {
                crate::unlikely();
                if !self.flush(FEW, r) {
                    return false;
                }
            }
            let Some(number) = quick_number(isa, input) else { return false };
            self.1.push(number);
            true
        }

        #[inline(always)]
        fn general<I: Isa>(&mut self, _: I, r: &mut Reader<'a>) -> Result<()> {
            crate::unlikely();
            let (mut number, position) = (N::default(), self.0.len() + self.1.len());
            r.read(ValueRef::number(&mut number), self.2).map_err(|error| error.in_element(position))?;
            self.1.try_push(number).map_err(|_| r.too_much_work())
        }
    }
    vec.clear();
    let mut numbers = Numbers(vec, &mut ArrayVec::new(), field);
    walk::array(isa, r, &mut numbers)?;
    if numbers.flush(0, r) { Ok(()) } else { Err(r.too_much_work()) }
}

/// Reads a list of strings. Those that it holds already are overwritten, and the others gather on the stack.
#[inline(always)]
pub fn strings<I: Isa, S: OwnedStr>(isa: I, r: &mut Reader<'_>, vec: &mut Vec<S>) -> Result<()> {
    struct Strings<'v, S> {
        vec: &'v mut Vec<S>,
        few: &'v mut ArrayVec<S, 32>,
        count: usize,
    }
    impl<S: OwnedStr> Strings<'_, S> {
        #[inline(always)]
        fn flush(&mut self, more: usize, r: &mut Reader<'_>) -> bool {
            let has_room = make_room(self.vec, self.few.len(), more, &mut r.budget);
            has_room.then(|| self.vec.extend(self.few.drain(..))).is_some()
        }

        #[inline(always)]
        fn current(&mut self) -> Option<&mut S> {
            match self.count.checked_sub(self.vec.len()) {
                Some(at) => self.few.get_mut(at),
                None => self.vec.get_mut(self.count),
            }
        }
    }
    impl<'a, S: OwnedStr> Elements<Reader<'a>> for Strings<'_, S> {
        #[inline(always)]
        fn quick<I: Isa>(&mut self, isa: I, r: &mut Reader<'a>, input: &mut json::Reader<'_>) -> bool {
            if self.count >= self.vec.len() && (!self.few.is_full() || self.flush(self.few.len(), r)) {
                self.few.push(S::default());
            }
            let Some(string) = self.current() else { return false };
            let Some(text) = input.quick_short_text(isa) else { return false };
            string.assign(text);
            self.count += 1;
            true
        }

        #[inline(always)]
        fn general<I: Isa>(&mut self, isa: I, r: &mut Reader<'a>) -> Result<()> {
            let string = self.current().ok_or_else(|| r.too_much_work())?;
            read_str(isa, r, string).map_err(|error| error.in_element(self.count))?;
            self.count += 1;
            Ok(())
        }
    }
    let mut strings = Strings { vec, few: &mut ArrayVec::new(), count: 0 };
    walk::array(isa, r, &mut strings)?;
    strings.vec.truncate(strings.count);
    if strings.flush(0, r) { Ok(()) } else { Err(r.too_much_work()) }
}

/// Reads a list of bare collections.
#[inline(always)]
pub fn rows<I: Isa, K: Read<M>, M: Message>(
    isa: I,
    r: &mut Reader<'_>,
    vec: &mut Vec<M>,
    field: &'static Field,
) -> Result<()> {
    struct Rows<'v, M>(&'v mut Vec<M>, &'static Field);
    impl<'a, M: Message> Elements<Reader<'a>> for Rows<'_, M> {
        #[inline(always)]
        fn general<I: Isa>(&mut self, isa: I, r: &mut Reader<'a>) -> Result<()> {
            let position = self.0.len();
            let row = element(self.0, position, &mut r.budget).ok_or_else(|| r.too_much_work())?;
            let read = if r.input.quick_peek() == b'[' {
                let mut v = Row(isa, r, Ok(()));
                row.visit_mut(&mut v);
                v.2
            } else {
                r.read(ValueRef::message(row), self.1).map(drop)
            };
            read.map_err(|error| error.in_element(position))
        }
    }
    struct Row<'r, 'a, I>(I, &'r mut Reader<'a>, Result<()>);
    impl<I: Isa> VisitorMut for Row<'_, '_, I> {
        #[inline(always)]
        fn visit<K: Kind<T>, T>(&mut self, field: &'static Field, mut place: impl Place<T>) {
            let Self(isa, r, read) = self;
            let start = r.input.position();
            K::fill(&mut place);
            *read = r.descend();
            if let (Ok(()), Some(items)) = (&read, place.get()) {
                *read = K::read_inline(*isa, r, items, field).map_err(|error| error.at(start));
                r.levels += 1;
            }
        }
    }
    if r.style != JsonStyle::Plain || r.reuses {
        return general_list::<K, M>(r, vec, field);
    }
    walk::array(isa, r, &mut Rows(vec, field))
}
