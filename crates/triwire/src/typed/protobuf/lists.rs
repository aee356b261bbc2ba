//! Reads the repeated fields of Protobuf.

use core::mem::needs_drop;

use super::context::{Context, STOP};
use super::packed::{run, varints};
use super::read::{Cursor, Decode, Read};
use super::sequence::{Sequence, reserve};
use super::write::Encode;
use super::{for_kernel, shared_list};
use crate::call;
use crate::internal::protobuf::{Tag, leading_length, wire};
use crate::internal::simd::Isa;
use crate::typed::describe::Field;
use crate::typed::filling::Filling;
use crate::typed::kinds::{Bytes, Composite, List, Map, Text};
use crate::typed::stack::{self, with_place};
use crate::typed::visit::{Mode, Place, Plain, Target};

/// A kind that a list can hold.
pub trait ReadAll<'a, T: Default>: Read<'a, T> {
    const PACKS: bool = false;
    /// Without AVX2, a vector of these goes through the [one reader](shared_list) for all types.
    const SHARES_READER: bool = false;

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

    /// Reads a packed run of up to eight bytes that has only small numbers. Any other run is left unread.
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
            if list.spare() == 0 {
                let more = if GROUP { 1 } else { from.room_for_run(field, list.count(), size_of::<T>()) };
                if !reserve(list, cx, more, from.at()) {
                    return STOP;
                }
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

/// Adds the position of the element at which the reader stopped to the error.
#[cold]
#[inline(never)]
pub fn in_element(cx: &mut Context<'_>, position: usize) -> usize {
    if let Some(inner) = &mut cx.cold().inner {
        inner.position = position as u32;
    }
    cx.explain(&|error| error.in_element(position))
}

impl<'a, T: Default> ReadAll<'a, T> for Text where Self: Read<'a, T> {}
impl<'a, C, T: Default> ReadAll<'a, T> for Bytes<C> where Self: Read<'a, T> {}

impl<'a, const FORM: u8, M: Decode<'a> + Encode> ReadAll<'a, M> for Composite<FORM> {
    const SHARES_READER: bool = <M as Decode>::DESCRIPTION.is_within_heavy;
}

impl<'a, KK, VK, T: Default> ReadAll<'a, T> for Map<KK, VK>
where
    Self: Read<'a, T>,
{
    /// Entries are read one at a time, since each may turn out to be an unknown field.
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
                let into = Target { field, place: &mut *entry, mode: Mode::Fresh };
                let next = Self::read::<I, false>(isa, cx, from, into);
                if entry.is_none() || next == STOP && !cx.is_paused() {
                    return in_element(cx, list.count());
                }
                if list.spare() == 0 && !reserve(list, cx, from.run_length(field), from.at()) {
                    return STOP;
                }
                stack::take(entry, |entry| list.push(entry));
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

    /// Whether a list that was read up to `next` keeps its `leftovers`, as more of it may follow in this message.
    #[inline(always)]
    pub(super) fn stays_unfinished(self, leftovers: usize, next: usize, unfinished: Option<usize>) -> bool {
        /// Dropping fewer leftover elements than this is quicker than keeping track of them.
        const WORTH_KEEPING: usize = 32;
        leftovers >= WORTH_KEEPING && next != self.part().end() || unfinished.is_some()
    }

    /// How many more elements to make room for, in a list that has `count` of `size` bytes each.
    #[inline(always)]
    pub(super) fn room_for_run(self, field: &Field, count: usize, size: usize) -> usize {
        const FEW: usize = 4;
        let (first, left) = (usize::from(self.first::<1>()[0]), self.part().end().saturating_sub(self.at()));
        match count {
            0 if first < 0x80 && self.next(field, wire::LENGTH, self.at() + 1 + first).is_none() => 1,
            // Counting would cost a short run more than a little spare room does.
            0 if (size / 4..FEW * first).contains(&left) => FEW,
            _ => self.run_length(field),
        }
    }

    /// Counts the length-delimited values of `field` that lie here in a row. The input's size bounds the count.
    #[inline(always)]
    fn run_length(self, field: &Field) -> usize {
        // Each position depends on the one before, so this reads the buffer directly, which takes the fewest steps.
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

/// All fields of one kind share the code that this calls.
#[inline(always)]
fn enter_list<'a, I: Isa, K: ReadAll<'a, S::Item>, S: Sequence<'a>, const GROUP: bool>(
    isa: I,
    cx: &mut Context<'a>,
    sequence: &mut S,
    from: &Cursor<'a, '_>,
    into: (&'static Field, Mode),
) -> usize {
    if const { !I::INLINES && !GROUP && K::SHARES_READER && S::IS_VEC && needs_drop::<S::Item>() } {
        sequence.as_vec().map_or(STOP, |vec| shared_list::read::<K, _>(cx, vec, from, into))
    } else {
        call!(isa => apart list::<I, K, S, GROUP>(cx, sequence, from, into))
    }
}

#[inline(always)]
fn list<'a, I: Isa, K: ReadAll<'a, S::Item>, S: Sequence<'a>, const GROUP: bool>(
    isa: I,
    cx: &mut Context<'a>,
    sequence: &mut S,
    from: &Cursor<'a, '_>,
    (field, mode): (&'static Field, Mode),
) -> usize {
    let unfinished = if needs_drop::<S::Item>() { cx.resume(field, mode) } else { None };
    let mut list = sequence.open(cx.arena, mode, unfinished);
    let next = K::read_all::<I, GROUP>(isa, cx, *from, field, &mut list);
    if from.stays_unfinished(list.leftovers(), next, unfinished) {
        return cx.leave_unfinished(field, list.count(), next, unfinished.is_none());
    }
    list.close();
    next
}
