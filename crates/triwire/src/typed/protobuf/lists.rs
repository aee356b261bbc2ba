//! Reads the repeated fields of Protobuf, into a `Vec` or into a slice in the arena.

use alloc::vec::Vec;
use core::mem::needs_drop;

use super::context::{Context, STOP};
use super::for_kernel;
use super::read::{Cursor, Read};
use crate::arena::{Arena, ArenaVec};
use crate::protobuf::{Tag, leading_length, wire};
use crate::simd::{Baseline, Isa};
use crate::spare::Spare;
use crate::typed::describe::Field;
use crate::typed::filling::{Filling, Overwriting};
use crate::typed::frame::{self, aside, with_place};
use crate::typed::kinds::{Array, Bytes, Composite, List, Map, Text};
use crate::typed::number::Number;
use crate::typed::visit::{Mode, Place, Plain, Target};
use crate::{Error, call};

/// A `Vec`, or a slice that lives for `'a`.
pub trait Sequence<'a>: Default {
    type Item: Default;

    /// Begins to add to its elements, or unless merging to replace them. An [`Unfinished`] list gives its count.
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
    /// Keeps a list unfinished. Only the interpreter finishes it, so the `first` time that must take over at `next`.
    #[inline(never)]
    fn leave_unfinished(&mut self, field: &Field, count: usize, next: usize, first: bool) -> usize {
        let list = Unfinished { levels: self.levels, number: field.number, count: count as u32 };
        self.rare().unfinished.push(list);
        if first && next != STOP { self.pause(next, true) } else { next }
    }

    /// The count of the list in `field`, if it is unfinished.
    #[cold]
    #[inline(never)]
    fn resume(&mut self, field: &Field) -> Option<usize> {
        let (levels, lists) = (self.levels, self.unfinished()?);
        let own = lists.iter().rev().take_while(|list| list.levels == levels);
        let from_end = { own }.position(|list| list.number == field.number)?;
        let position = lists.len() - 1 - from_end;
        Some(lists.swap_remove(position).count as usize)
    }
}

impl<T: Default> Sequence<'_> for Vec<T> {
    type Item = T;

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

    /// An arena frees nothing, so all of the new list counts.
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

/// A kind that a list can hold.
pub trait ReadAll<'a, T: Default>: Read<'a, T> {
    const PACKS: bool = false;

    /// Reads one packed run.
    fn read_run<I: Isa>(
        _: I,
        _: &mut Context<'a>,
        _: Cursor<'a, '_>,
        _: &'static Field,
        _: &mut impl Filling<T>,
    ) -> usize {
        unreachable!("only numbers are packed")
    }

    /// Reads a packed run of up to eight bytes that has only small numbers. Any other it leaves.
    #[inline(always)]
    fn read_short_run<I: Isa>(
        _: I,
        _: &mut Context<'a>,
        _: Cursor<'a, '_>,
        _: &mut impl Filling<T>,
    ) -> Option<usize> {
        None
    }

    /// Reads the element here, and those that follow it with the same tag.
    #[inline(always)]
    fn read_all<I: Isa, const GROUP: bool>(
        isa: I,
        cx: &mut Context<'a>,
        mut from: Cursor<'a, '_>,
        field: &'static Field,
        list: &mut impl Filling<T>,
    ) -> usize {
        loop {
            if list.spare() == 0
                && !reserve(
                    list,
                    cx,
                    if GROUP { 1 } else { from.room_for_run(field, list.count(), size_of::<T>()) },
                    from.at(),
                )
            {
                return STOP;
            }
            let (element, mode) = list.next();
            let next = Self::read::<I, GROUP>(isa, cx, from, Target { field, place: Plain(element), mode });
            match from.next(field, if GROUP { wire::START_GROUP } else { Self::WIRE_TYPE }, next) {
                Some(following) => from = following,
                None if next == STOP => return in_element(cx, list.count() - 1),
                None => return next,
            }
        }
    }
}

/// Says at which element of a list the reader has stopped.
#[cold]
#[inline(never)]
pub fn in_element(cx: &mut Context<'_>, position: usize) -> usize {
    if let Some(inner) = &mut cx.rare().inner {
        inner.position = position as u32;
    }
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
    fn read_all<I: Isa, const GROUP: bool>(
        isa: I,
        cx: &mut Context<'a>,
        mut from: Cursor<'a, '_>,
        field: &'static Field,
        list: &mut impl Filling<T>,
    ) -> usize {
        with_place(
            #[inline(always)]
            |entry| loop {
                let next = Self::read::<I, GROUP>(
                    isa,
                    cx,
                    from,
                    Target { field, place: &mut *entry, mode: Mode::Fresh },
                );
                if entry.is_none() || next == STOP && !cx.is_paused() {
                    return in_element(cx, list.count());
                }
                if list.spare() == 0 && !reserve(list, cx, from.run_length(field), from.at()) {
                    return STOP;
                }
                frame::take(entry, |entry| list.push(entry));
                let Some(following) = from.next(field, wire::LENGTH, next) else { return next };
                from = following;
            },
        )
    }
}

impl Cursor<'_, '_> {
    /// The value of the field at `at`, if that is `field` again.
    #[inline(always)]
    pub(super) fn next(self, field: &Field, wire_type: u32, at: usize) -> Option<Self> {
        let spot = self.part().ahead(at)?;
        field.tag.with(wire_type).starts(*spot.first()).then(|| spot.skip(field.tag.len()))
    }

    /// How many more elements to make room for, in a list that has `count` of `size` bytes each.
    #[inline(always)]
    fn room_for_run(self, field: &Field, count: usize, size: usize) -> usize {
        const FEW: usize = 4;
        let (first, left) = (usize::from(self.first::<1>()[0]), self.part().end().saturating_sub(self.at()));
        match count {
            0 if first < 0x80 && self.next(field, wire::LENGTH, self.at() + 1 + first).is_none() => 1,
            // Counting would cost a short run more than a little spare room does.
            0 if (size / 4..FEW * first).contains(&left) => FEW,
            _ => self.run_length(field),
        }
    }

    /// How many length-delimited values of `field` lie here in a row. Each takes bytes of the input.
    #[inline(always)]
    fn run_length(self, field: &Field) -> usize {
        // The positions depend on each other, so this goes by the buffer itself, which takes the fewest steps.
        #[inline(never)]
        fn count(buffer: &[u8], mut at: usize, end: usize, tag: Tag) -> usize {
            let mut count = 1;
            while let Some((len, prefix)) =
                buffer.get(at..).and_then(<[u8]>::first_chunk).and_then(leading_length)
                && let next = at + prefix as usize + len as usize
                && next < end
                && tag
                    .starts(buffer[next..].first_chunk().copied().unwrap_or_else(|| padded(&buffer[next..])))
            {
                (at, count) = (next + tag.len(), count + 1);
            }
            count
        }
        #[cold]
        fn padded(last: &[u8]) -> [u8; 8] {
            core::array::from_fn(|at| last.get(at).copied().unwrap_or(0))
        }
        count(self.part().buffer(), self.at(), self.part().end(), field.tag.with(wire::LENGTH))
    }
}

impl<'a, K: ReadAll<'a, S::Item>, S: Sequence<'a>> Read<'a, S> for List<K> {
    const IS_PACKABLE: bool = K::PACKS;

    const WIRE_TYPE: u32 = K::WIRE_TYPE;

    #[inline(always)]
    fn read<I: Isa, const GROUP: bool>(
        isa: I,
        cx: &mut Context<'a>,
        from: Cursor<'a, '_>,
        mut into: Target<impl Place<S>>,
    ) -> usize {
        let (sequence, mode) = into.place.open(into.mode);
        enter_list::<I, K, S, GROUP>(isa, cx, sequence, &from, (into.field.shared(), mode))
    }

    #[inline(always)]
    fn read_packed<I: Isa>(
        isa: I,
        cx: &mut Context<'a>,
        from: Cursor<'a, '_>,
        mut into: Target<impl Place<S>>,
    ) -> usize {
        let (sequence, mode) = into.place.open(into.mode);
        let into = (into.field.shared(), mode);
        // A run of fixed-width numbers is one copy, which is less work than a call.
        if K::WIRE_TYPE != wire::VARINT {
            return run::<_, K, S>(isa, cx, sequence, &from, into);
        }
        for_kernel!(cx.cpu, |isa: I| varints::<_, K, S>(isa, cx, sequence, &from, into))
    }

    #[inline(always)]
    fn truncate(mut place: impl Place<S>, count: usize) {
        place.get().into_iter().for_each(|sequence| sequence.truncate(count));
    }
}

/// Fewer elements of an earlier message are dropped sooner than they are noted.
const WORTH_KEEPING: usize = 32;

/// All fields of one kind share the code that this calls.
#[inline(always)]
fn enter_list<'a, I: Isa, K: ReadAll<'a, S::Item>, S: Sequence<'a>, const GROUP: bool>(
    isa: I,
    cx: &mut Context<'a>,
    sequence: &mut S,
    from: &Cursor<'a, '_>,
    into: (&'static Field, Mode),
) -> usize {
    call!(isa => apart list::<I, K, S, GROUP>(cx, sequence, from, into))
}

#[inline(always)]
fn list<'a, I: Isa, K: ReadAll<'a, S::Item>, S: Sequence<'a>, const GROUP: bool>(
    isa: I,
    cx: &mut Context<'a>,
    sequence: &mut S,
    from: &Cursor<'a, '_>,
    (field, mode): (&'static Field, Mode),
) -> usize {
    let unfinished =
        if needs_drop::<S::Item>() && mode == Mode::Merge && cx.has_rare() { cx.resume(field) } else { None };
    let mut list = sequence.open(cx.arena, mode, unfinished);
    let next = K::read_all::<I, GROUP>(isa, cx, *from, field, &mut list);
    if list.leftovers() >= WORTH_KEEPING && next != from.part().end() || unfinished.is_some() {
        return cx.leave_unfinished(field, list.count(), next, unfinished.is_none());
    }
    list.close();
    next
}

#[inline(always)]
fn varints<'a, I: Isa, K: ReadAll<'a, S::Item>, S: Sequence<'a>>(
    isa: I,
    cx: &mut Context<'a>,
    sequence: &mut S,
    from: &Cursor<'a, '_>,
    into: (&'static Field, Mode),
) -> usize {
    call!(isa => apart short_run::<_, K, S>(cx, sequence, from, into))
}

/// Most runs are a few small numbers, which take one step and need none of a loop's registers.
#[inline(always)]
fn short_run<'a, I: Isa, K: ReadAll<'a, S::Item>, S: Sequence<'a>>(
    isa: I,
    cx: &mut Context<'a>,
    sequence: &mut S,
    from: &Cursor<'a, '_>,
    into: (&'static Field, Mode),
) -> usize {
    if I::SHUFFLES && (into.1 != Mode::Merge || sequence.has_none()) {
        let mut list = sequence.open(cx.arena, Mode::Fresh, None);
        if let Some(next) = K::read_short_run(isa, cx, *from, &mut list) {
            list.close();
            return next;
        }
    }
    call!(isa => apart run::<_, K, S>(cx, sequence, from, into))
}

#[inline(always)]
fn run<'a, I: Isa, K: ReadAll<'a, S::Item>, S: Sequence<'a>>(
    isa: I,
    cx: &mut Context<'a>,
    sequence: &mut S,
    from: &Cursor<'a, '_>,
    (field, mode): (&'static Field, Mode),
) -> usize {
    let mut list = sequence.open(cx.arena, mode, None);
    let next = K::read_run(isa, cx, *from, field, &mut list);
    list.close();
    next
}

impl<K> Array<K> {
    /// Its elements must lie together, but may come in either form.
    fn gather<'a, T: Default, const N: usize>(
        cx: &mut Context<'a>,
        mut from: (Cursor<'a, '_>, bool),
        mut into: Target<impl Place<[T; N]>>,
    ) -> usize
    where
        K: ReadAll<'a, T>,
    {
        let (field, start, mut elements) = (into.field, from.0.at(), Vec::new());
        let mut strays = Vec::new();
        let end = loop {
            let target = Target { field, place: Plain(&mut elements), mode: Mode::Merge };
            let mut next = if from.1 {
                List::<K>::read_packed(Baseline, cx, from.0, target)
            } else {
                List::<K>::read::<_, false>(Baseline, cx, from.0, target)
            };
            // The array must be whole before its struct can keep the unknown fields of an element.
            if next == STOP
                && let Some((inner, (resume, _))) = cx.rare().inner.take().zip(cx.rare().resume.take())
            {
                inner.append_to(&mut strays);
                next = resume;
            }
            from = match (from.0.next(field, K::WIRE_TYPE, next), from.0.next(field, wire::LENGTH, next)) {
                (Some(element), _) => (element, false),
                (_, Some(run)) => (run, true),
                _ => break next,
            };
        };
        let filled = match into.mode {
            _ if end == STOP => return STOP,
            Mode::Merge => Err(Error::invalid("the array is given twice")),
            _ => Self::set(&mut into.place, elements),
        };
        match filled {
            Err(error) => cx.fail(error.at(start as u32)),
            Ok(()) if strays.is_empty() => end,
            Ok(()) => {
                cx.rare().strays = strays;
                cx.pause(end, true)
            }
        }
    }
}

impl<'a, K: ReadAll<'a, T>, T: Default, const N: usize> Read<'a, [T; N]> for Array<K> {
    const IS_PACKABLE: bool = K::PACKS;

    const WIRE_TYPE: u32 = K::WIRE_TYPE;

    fn read<I: Isa, const GROUP: bool>(
        _: I,
        cx: &mut Context<'a>,
        from: Cursor<'a, '_>,
        into: Target<impl Place<[T; N]>>,
    ) -> usize {
        Self::gather(cx, (from, false), into)
    }

    fn read_packed<I: Isa>(
        _: I,
        cx: &mut Context<'a>,
        from: Cursor<'a, '_>,
        into: Target<impl Place<[T; N]>>,
    ) -> usize {
        Self::gather(cx, (from, true), into)
    }
}
