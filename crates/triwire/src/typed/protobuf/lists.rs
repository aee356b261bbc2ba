//! Reads the repeated fields of Protobuf, into a `Vec` or into a slice in the arena.

use alloc::vec::Vec;

use super::read::{Context, Cursor, Read, STOP};
use crate::arena::{Arena, ArenaVec};
use crate::protobuf::{leading_length, wire};
use crate::simd::Isa;
use crate::typed::describe::Field;
use crate::typed::filling::{Filling, Overwriting};
use crate::typed::kinds::{Array, Bytes, Composite, List, Map, Text};
use crate::typed::visit::{Mode, Place, Plain, Target};
use crate::{Error, call};

/// A `Vec`, or a slice that lives for `'a`.
pub trait Sequence<'a>: Default {
    type Item: Default;

    /// Begins to add to its elements, or unless merging to replace them.
    fn open(&mut self, arena: Option<&'a Arena>, mode: Mode) -> impl Filling<Self::Item>;
}

/// Makes room for `more` elements for the data at `at`, and says whether the limit allows it.
#[inline(always)]
pub fn reserve<T>(list: &mut impl Filling<T>, cx: &mut Context<'_>, more: usize, at: usize) -> bool {
    if list.spare() < more {
        if !cx.charge(more.max(list.count()) as u64 * size_of::<T>() as u64, at) {
            return false;
        }
        list.grow(more);
    }
    true
}

impl<T: Default> Sequence<'_> for Vec<T> {
    type Item = T;

    #[inline(always)]
    fn open(&mut self, _: Option<&Arena>, mode: Mode) -> impl Filling<T> {
        Overwriting::new(self, mode)
    }
}

struct Appending<'s, 'a, T> {
    slice: &'s mut &'a [T],
    vec: ArenaVec<'a, T>,
}

impl<'a, T: Copy + Default> Sequence<'a> for &'a [T] {
    type Item = T;

    #[inline(always)]
    fn open(&mut self, arena: Option<&'a Arena>, _: Mode) -> impl Filling<T> {
        Appending { vec: ArenaVec::new(arena.expect("a view is parsed with an arena"), self), slice: self }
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

    #[inline(always)]
    fn grow(&mut self, more: usize) {
        self.vec.grow(more);
    }

    #[inline(always)]
    fn next(&mut self) -> (&mut T, Mode) {
        (self.vec.push(T::default()), Mode::Fresh)
    }

    #[inline(always)]
    fn push(&mut self, value: T) {
        self.vec.push(value);
    }

    #[inline(always)]
    fn close(self) {
        *self.slice = self.vec.finish();
    }
}

/// A kind that a list can hold.
pub trait ReadAll<'a, T: Default>: Read<'a, T> {
    const PACKS: bool = false;

    /// Reads the element here, and those that follow it with the same tag.
    #[inline(always)]
    fn read_all<I: Isa>(
        isa: I,
        cx: &mut Context<'a>,
        mut from: Cursor<'a, '_>,
        field: &'static Field,
        list: &mut impl Filling<T>,
    ) -> usize {
        loop {
            if list.spare() == 0
                && !reserve(list, cx, if field.group { 1 } else { from.run_length(field) }, from.at)
            {
                return STOP;
            }
            let (element, mode) = list.next();
            let next = Self::read(isa, cx, from, Target { field, place: Plain(element), mode });
            match from.next(field, Self::wire_type(field), next) {
                Some(following) => from = following,
                None if next == STOP => return in_element(cx, list.count() - 1),
                None => return next,
            }
        }
    }
}

#[cold]
#[inline(never)]
pub fn in_element(cx: &mut Context<'_>, position: usize) -> usize {
    cx.explain(&|error| error.in_element(position))
}

impl<'a, T: Default> ReadAll<'a, T> for Text where Self: Read<'a, T> {}
impl<'a, C, T: Default> ReadAll<'a, T> for Bytes<C> where Self: Read<'a, T> {}
impl<'a, const FORM: u8, T: Default> ReadAll<'a, T> for Composite<FORM> where Self: Read<'a, T> {}

impl<'a, KK, VK, T: Default> ReadAll<'a, T> for Map<KK, VK>
where
    Self: Read<'a, T>,
{
    /// One at a time, since an entry may turn out to be an unknown field.
    #[inline(always)]
    fn read_all<I: Isa>(
        isa: I,
        cx: &mut Context<'a>,
        mut from: Cursor<'a, '_>,
        field: &'static Field,
        list: &mut impl Filling<T>,
    ) -> usize {
        loop {
            let mut entry = None;
            let next = Self::read(isa, cx, from, Target { field, place: &mut entry, mode: Mode::Fresh });
            let Some(entry) = entry.filter(|_| next != STOP) else { return in_element(cx, list.count()) };
            if list.spare() == 0 && !reserve(list, cx, from.run_length(field), from.at) {
                return STOP;
            }
            list.push(entry);
            let Some(following) = from.next(field, wire::LENGTH, next) else { return next };
            from = following;
        }
    }
}

impl Cursor<'_, '_> {
    /// The value of the field at `at`, if that is `field` again.
    #[inline(always)]
    pub(super) fn next(self, field: &Field, wire_type: u32, at: usize) -> Option<Self> {
        let ahead = self.part.ahead(at)?;
        field.tag.with(wire_type).starts(ahead).then(|| Self::after(field, self.part, at, ahead))
    }

    /// How many length-delimited values of `field` lie here in a row. Each takes bytes of the input.
    #[inline(always)]
    fn run_length(mut self, field: &Field) -> usize {
        let mut count = 1;
        while let Some((len, prefix)) = leading_length(&[self.ahead[0], self.ahead[1]])
            && let Some(next) = self.next(field, wire::LENGTH, self.at + (prefix + len) as usize)
        {
            (self, count) = (next, count + 1);
        }
        count
    }
}

impl<'a, K: ReadAll<'a, S::Item>, S: Sequence<'a>> Read<'a, S> for List<K> {
    const IS_PACKABLE: bool = K::PACKS;

    #[inline(always)]
    fn wire_type(field: &Field) -> u32 {
        K::wire_type(field)
    }

    #[inline(always)]
    fn read<I: Isa>(
        isa: I,
        cx: &mut Context<'a>,
        from: Cursor<'a, '_>,
        mut into: Target<impl Place<S>>,
    ) -> usize {
        let (sequence, mode) = into.place.open(into.mode);
        call!(isa => list::<_, K, S>(cx, sequence, from, (into.field, mode)))
    }
}

#[inline(always)]
fn list<'a, I: Isa, K: ReadAll<'a, S::Item>, S: Sequence<'a>>(
    isa: I,
    cx: &mut Context<'a>,
    sequence: &mut S,
    from: Cursor<'a, '_>,
    (field, mode): (&'static Field, Mode),
) -> usize {
    let mut list = sequence.open(cx.arena, mode);
    let next = K::read_all(isa, cx, from, field, &mut list);
    list.close();
    next
}

impl<'a, K: ReadAll<'a, T>, T: Default, const N: usize> Read<'a, [T; N]> for Array<K> {
    const IS_PACKABLE: bool = K::PACKS;

    #[inline(always)]
    fn wire_type(field: &Field) -> u32 {
        K::wire_type(field)
    }

    /// Its elements must lie together.
    #[inline(always)]
    fn read<I: Isa>(
        isa: I,
        cx: &mut Context<'a>,
        from: Cursor<'a, '_>,
        mut into: Target<impl Place<[T; N]>>,
    ) -> usize {
        let mut elements = Vec::new();
        let next =
            call!(isa => list::<_, K, Vec<T>>(&mut *cx, &mut elements, from, (into.field, Mode::Fresh)));
        let filled = match into.mode {
            _ if next == STOP => return STOP,
            Mode::Merge => Err(Error::invalid("the array is given twice")),
            _ => Self::exactly(elements).map(|array| into.place.set(array)),
        };
        filled.map_or_else(|error| cx.fail(error.at(from.at as u32)), |()| next)
    }
}
