//! The one loop that reads the fields of any type, in any order.
//!
//! It fills the [leaves](super::leaves) of a type by their table. For every other field it calls the type's
//! `match` on the number, whose arms go to code that all fields of a kind share.

use core::marker::PhantomData;

use super::context::{Context, STOP};
use super::general;
use super::leaves::Object;
use super::message::goes_in_order;
use super::read::{Cursor, Decode, Read, ViewReader, value};
use crate::internal::mem::input::Part;
use crate::internal::protobuf::wire;
use crate::internal::simd::Baseline;
use crate::typed::describe::{Field, Form};
use crate::typed::visit::{self, Bits, Mode, Place, Target};

/// A message that is being read, what it held before, and the fields that it has so far.
pub struct Progress<'m, 'a> {
    object: Object<'m, 'a>,
    mode: Mode,
    seen: &'m mut [u64],
}

/// Reads the length at `from`, and the message after it.
#[inline(never)]
pub fn delimited_message<'a>(
    cx: &mut Context<'a>,
    progress: &mut Progress<'_, 'a>,
    from: &Cursor<'a, '_>,
) -> usize {
    let Some((start, part)) = from.delimited(cx) else { return STOP };
    let end = message(cx, progress, part, start);
    if end == part.end() { end } else { general::unopened_group(cx, part, end) }
}

/// Reads a whole message, and returns where it has stopped.
#[inline(never)]
pub fn message<'a>(
    cx: &mut Context<'a>,
    progress: &mut Progress<'_, 'a>,
    part: Part<'a, '_>,
    start: usize,
) -> usize {
    let Some(levels) = cx.descend(start) else { return STOP };
    if progress.mode == Mode::Reuse {
        progress.show(cx, 0, Task::BEGIN_AGAIN, part.at_end());
    }
    let stop = read(cx, progress, part, start);
    if stop == STOP || !cx.ascend(levels, progress.object.ty(), progress.seen, start) {
        return STOP;
    }
    if progress.mode == Mode::Reuse {
        progress.show(cx, 0, Task::END_AGAIN, part.at_end());
    }
    stop
}

/// Reads from `at` on, and returns where it stopped. `at` may be past the end, if the field that was read last returned
/// such a position.
#[inline(never)]
pub fn read<'a>(
    cx: &mut Context<'a>,
    progress: &mut Progress<'_, 'a>,
    part: Part<'a, '_>,
    mut at: usize,
) -> usize {
    if at > part.end() {
        at = progress.after_last_field(cx, part, at);
    }
    while let Some(spot) = part.ahead(at) {
        // In a wide type, whether a tag has a second byte is hard to predict.
        let [low, high] = spot.first().map(u32::from);
        let (mut tag, mut len) =
            (low & 0x7f | (high & (low >> 7).wrapping_neg()) << 7, 1 + (low >> 7) as usize);
        if tag >= 1 << 14 {
            (tag, len) = general::long_tag(part, at);
        }
        let from = spot.skip(len % 8);
        let (next, index) = match progress.object.read_leaf(cx, tag, from) {
            Some(read) => read,
            None => progress.show(cx, tag >> 3, Task(tag & 7), from),
        };
        at = if next <= part.end() {
            visit::insert(progress.seen, index);
            next
        } else if tag & 7 == wire::END_GROUP {
            break;
        } else {
            progress.general_field(cx, part, at, (next, index))
        };
    }
    if cx.has_unfinished_work() && at != STOP {
        progress.finish(cx, part);
    }
    at
}

impl<'m, 'a> Progress<'m, 'a> {
    #[inline(always)]
    pub fn new<M: Decode<'a>>(message: &'m mut M, mode: Mode, seen: &'m mut M::Seen) -> Self {
        Self { object: Object::new(message), mode, seen: seen.as_mut() }
    }

    /// Does `task` with the field that has `number`, or with the whole message if `number` is 0. A reading task returns
    /// the next position or [`NOT_READ`], and the field's index.
    #[inline(always)]
    fn show(&mut self, cx: &mut Context<'a>, number: u32, task: Task, from: Cursor<'a, '_>) -> (usize, u32) {
        let mut v = ByNumber { cx, from, task, mode: self.mode, seen: self.seen, index: 0, next: NOT_READ };
        self.object.read_field(number, &mut v);
        (v.next, v.index)
    }

    /// Handles the field at `at`, which has stopped the reader or was not read. Returns where to go on.
    #[cold]
    #[inline(never)]
    fn general_field(
        &mut self,
        cx: &mut Context<'a>,
        part: Part<'a, '_>,
        at: usize,
        (mut next, mut index): (usize, u32),
    ) -> usize {
        let ty = self.object.ty();
        if next == NOT_READ
            && ty.form == Form::MessageSet
            && let Some((field, length, end)) = general::item(cx, ty, part, at)
        {
            (next, index) = self.show(cx, field.number, Task(wire::LENGTH), length);
            if next != STOP {
                visit::insert(self.seen, index);
                return end;
            }
        }
        if next != NOT_READ {
            return self.after_field(cx, part, index, next);
        }
        let next = general::unknown_fields(cx, ty, part, at);
        cx.set_unknown_aside();
        next
    }

    #[cold]
    #[inline(never)]
    fn after_last_field(&mut self, cx: &mut Context<'a>, part: Part<'a, '_>, stop: usize) -> usize {
        let index = self.seen[0].ilog2();
        self.seen[0] ^= 1 << index;
        self.after_field(cx, part, index, stop)
    }

    fn after_field(&mut self, cx: &mut Context<'a>, part: Part<'a, '_>, index: u32, stop: usize) -> usize {
        let (next, is_set) = general::after_field(cx, part, &self.object.ty().fields[index as usize], stop);
        if is_set {
            visit::insert(self.seen, index);
        }
        cx.set_unknown_aside();
        next
    }

    /// Ends the message's unfinished lists, and gives it its unknown fields if it has room for them.
    #[inline(never)]
    fn finish(&mut self, cx: &mut Context<'a>, part: Part<'a, '_>) {
        let levels = cx.levels;
        while let Some(list) = cx.cold().unfinished.pop_if(|list| list.levels == levels) {
            self.show(cx, list.number, Task(Task::TRUNCATE.0 + list.count), part.at_end());
        }
        if cx.cold().set_aside.last().is_some_and(|(level, _)| *level == levels) {
            self.show(cx, 0, Task::KEEP_UNKNOWN, part.at_end());
        }
    }
}

/// No field has the number and the wire type of the tag.
const NOT_READ: usize = STOP + 1;

/// What a type's function is asked to do. A value below these constants asks it to read a value of that wire type.
#[derive(Clone, Copy, PartialEq)]
struct Task(u32);

impl Task {
    const KEEP_UNKNOWN: Self = Self(8);
    /// These two come before and after reading into a reused message.
    const BEGIN_AGAIN: Self = Self(9);
    const END_AGAIN: Self = Self(10);
    /// Truncates a list. The new length is added to this constant.
    const TRUNCATE: Self = Self(1 << 31);
}

/// Reads the value after a tag into the field that it is shown, if the wire type suits that.
pub struct ByNumber<'c, 'a, 'i> {
    cx: &'c mut Context<'a>,
    from: Cursor<'a, 'i>,
    task: Task,
    mode: Mode,
    seen: &'c [u64],
    /// The field that it has read, and the position after that.
    index: u32,
    next: usize,
}

/// Shows [`ByNumber`] the fields of an `M`.
struct Taking<'v, V, M>(&'v mut V, PhantomData<M>);

impl<'a, M: Decode<'a>> ViewReader<'a> for Taking<'_, ByNumber<'_, 'a, '_>, M> {
    #[inline(always)]
    fn read<K: Read<'a, T>, T, P: Place<T>>(&mut self, field: &'static Field, place: P) {
        if const { M::DESCRIPTION.has_groups } && field.group {
            self.0.take::<K, T, P, true>(field, place);
        } else if const { P::IS_MEMBER } {
            self.0.take_member::<K, T, P>(field, place);
        } else {
            self.0.take_apart::<K, T, P>(field.shared(), place);
        }
    }
}

impl<'a> ByNumber<'_, 'a, '_> {
    /// The one function that a type has for the interpreter.
    #[inline(always)]
    pub fn show<M: Decode<'a>>(&mut self, message: &mut M, number: u32) {
        match self.task {
            _ if number != 0 => message.read_field(number, &mut Taking::<_, M>(self, PhantomData)),
            Task::KEEP_UNKNOWN => {
                if let Some(place) = message.unknown_place() {
                    self.cx.keep_unknown(place);
                }
            }
            Task::BEGIN_AGAIN if const { !goes_in_order(M::DESCRIPTION) } => message.begin(Mode::Reuse),
            Task::END_AGAIN if const { !goes_in_order(M::DESCRIPTION) } => {
                message.end(Mode::Reuse, M::Seen::copy_of(self.seen));
            }
            _ => {}
        }
    }

    /// Reads a member of a oneof. Its place has a type of its own, so members can share only the test of the wire type.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_member<K: Read<'a, T>, T, P: Place<T>>(&mut self, field: &'static Field, place: P) {
        #[inline(never)]
        fn admit(v: &mut ByNumber<'_, '_, '_>, index: u32, wire_type: u32) -> Option<Mode> {
            (v.task == Task(wire_type)).then(|| v.begin_field(index))
        }
        if let Some(mode) = admit(self, field.index, K::WIRE_TYPE) {
            self.next = K::read::<_, false>(Baseline, self.cx, self.from, Target { field, place, mode });
        }
    }

    #[inline(never)]
    fn take_apart<K: Read<'a, T>, T, P: Place<T>>(&mut self, field: &'static Field, place: P) {
        self.take::<K, T, P, false>(field, place);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take<K: Read<'a, T>, T, P: Place<T>, const GROUP: bool>(&mut self, field: &'static Field, place: P) {
        let is_packed = K::IS_PACKABLE && self.task == Task(wire::LENGTH);
        if is_packed || self.task == Task(if GROUP { wire::START_GROUP } else { K::WIRE_TYPE }) {
            let mode = self.begin_field(field.index);
            self.next = value::<_, K, T, P, GROUP>(
                Baseline,
                self.cx,
                self.from,
                Target { field, place, mode },
                is_packed,
            );
        } else if let Some(count) = self.task.0.checked_sub(Task::TRUNCATE.0) {
            K::truncate(place, count as usize);
        }
    }

    /// Notes which field is being read, and returns the mode in which to read it.
    #[inline(always)]
    fn begin_field(&mut self, index: u32) -> Mode {
        self.index = index;
        // Unlike indexing, `get` cannot panic, so the compiler can remove it for a field that ignores the mode.
        let is_seen = self.seen.get(index as usize / 64).is_some_and(|bits| bits >> (index % 64) & 1 == 1);
        if is_seen { Mode::Merge } else { self.mode }
    }
}
