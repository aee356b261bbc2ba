//! Reads Protobuf.
//!
//! The reader jumps to each field by its number, so their order does not matter. A small type first tries its
//! fields in turn, which is quicker and is all that it needs if they are in order.
//!
//! Readers return the position after what they have read, or [`STOP`] with the reason in the [`Context`].
//! No tag lies there, so the loop over the fields ends and no field tests for an error.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::mem::ManuallyDrop;
use core::ops::Range;

use super::{required, unusual};
use crate::arena::{Arena, ArenaVec};
use crate::input::{AHEAD, BEYOND, Input, Part, Spot};
use crate::protobuf::{Reader, wire};
use crate::simd::{Baseline, Isa};
use crate::typed::describe::{Field, Form, OVERFLOW_SLOT, Type};
use crate::typed::kinds::Kind;
use crate::typed::visit::{self, Bits, Message, Mode, Place, Plain, Target, VisitorMut};
use crate::unknown::Inner;
use crate::{Error, Limits, Options, Result, call, dispatch};

pub const STOP: usize = BEYOND;

/// An owned message, or a view of input that lives for `'a`.
pub trait Decode<'a>: Default {
    const DESCRIPTION: &'static Type;
    type Seen: Bits;

    /// Shows the reader each field in turn.
    fn read_fields(&mut self, v: &mut impl ViewReader<'a>);

    /// Shows it the field that has this number, if any does.
    fn read_field(&mut self, number: u32, v: &mut impl ViewReader<'a>);

    /// Where a view keeps its unknown fields.
    fn unknown_slice(&mut self) -> Option<&mut &'a [u8]> {
        None
    }

    fn keep_unknown(&mut self, fields: &[u8], arena: Option<&'a Arena>) {
        let (Some(kept), Some(arena)) = (self.unknown_slice(), arena) else { return };
        let mut all = ArenaVec::new(arena, kept);
        if all.spare() < fields.len() {
            all.grow(fields.len());
        }
        all.extend_from_stored(fields);
        *kept = all.finish();
    }

    fn begin(&mut self, _: Mode) {}

    fn end(&mut self, _: Mode, _: Self::Seen) {}
}

impl<'a, M: Message> Decode<'a> for M {
    const DESCRIPTION: &'static Type = M::TYPE;
    type Seen = M::Bits;

    #[inline(always)]
    fn read_fields(&mut self, v: &mut impl ViewReader<'a>) {
        self.visit_mut(&mut Showing(v, PhantomData));
    }

    #[inline(always)]
    fn read_field(&mut self, number: u32, v: &mut impl ViewReader<'a>) {
        self.visit_number(number, &mut Showing(v, PhantomData));
    }

    #[inline]
    fn keep_unknown(&mut self, fields: &[u8], _: Option<&Arena>) {
        if let Some(unknown) = self.unknown_mut() {
            unknown.extend(fields);
        }
    }

    #[inline(always)]
    fn begin(&mut self, mode: Mode) {
        visit::begin(self, mode);
    }

    #[inline(always)]
    fn end(&mut self, mode: Mode, seen: M::Bits) {
        visit::end(self, mode, seen);
    }
}

/// Reads each field that it is shown, if that comes next.
pub trait ViewReader<'a> {
    fn read<K: Read<'a, T>, T>(&mut self, field: &'static Field, place: impl Place<T>);

    #[inline(always)]
    fn field<K: Read<'a, T>, T>(&mut self, _: K, field: &'static Field, value: &mut T) {
        self.read::<K, T>(field, Plain(value));
    }

    #[inline(always)]
    fn optional<K: Read<'a, T>, T>(&mut self, _: K, field: &'static Field, place: impl Place<T>) {
        self.read::<K, T>(field, place);
    }
}

/// Shows a reader the fields of an owned message.
struct Showing<'v, 'a, V>(&'v mut V, PhantomData<&'a [u8]>);

impl<'a, V: ViewReader<'a>> VisitorMut for Showing<'_, 'a, V> {
    #[inline(always)]
    fn visit<K: Kind<T>, T>(&mut self, field: &'static Field, place: impl Place<T>) {
        self.0.read::<K, T>(field, place);
    }
}

pub trait Read<'a, T> {
    /// It is a list of numbers, which may also come as one packed run.
    const IS_PACKABLE: bool = false;

    #[inline(always)]
    fn wire_type(_: &Field) -> u32 {
        wire::LENGTH
    }

    fn read<I: Isa>(isa: I, cx: &mut Context<'a>, from: Cursor<'a, '_>, into: Target<impl Place<T>>)
    -> usize;

    /// As [`Read::read`], after the tag of a packed run.
    #[inline(always)]
    fn read_packed<I: Isa>(
        isa: I,
        cx: &mut Context<'a>,
        from: Cursor<'a, '_>,
        into: Target<impl Place<T>>,
    ) -> usize {
        Self::read(isa, cx, from, into)
    }
}

/// The value after a tag.
pub type Cursor<'a, 'i> = Spot<'a, 'i, { AHEAD - 8 }>;

pub struct Context<'a> {
    pub(super) arena: Option<&'a Arena>,
    pub(super) limits: Limits,
    /// The levels of messages that may still be entered.
    pub(super) levels: u32,
    /// The bytes that may still be allocated.
    budget: u64,
    keeps_unknown: bool,
    /// [`Context::finish`] takes it, which spares every message a call to drop nothing.
    rare: ManuallyDrop<Option<Box<Rare>>>,
}

#[derive(Default)]
pub(super) struct Rare {
    pub error: Option<Error>,
    /// Where to go on after a stop that was no error, and whether the field that made it is set.
    pub resume: Option<(usize, bool)>,
    /// Unknown fields, for the message that is being read to keep.
    pub strays: Vec<u8>,
    /// The same, for one of its structs or unions.
    pub inner: Option<Inner<Vec<u8>>>,
    /// The strays of the structs, unions and map entries that are being read, each with its level.
    pub homeless: Vec<(u32, Vec<u8>)>,
    /// The start of a message, and the position of a required field that this part of it lacks.
    pub missing: Vec<(u32, u32)>,
    /// The members of oneofs that turned out to be unknown fields, and so replace no other: where the tag
    /// starts, or for a number that a closed enum lacks, its last byte.
    pub refused: Vec<u32>,
}

impl<'a> Context<'a> {
    #[inline(always)]
    fn new(
        arena: Option<&'a Arena>,
        (limits, levels, budget): (Limits, u32, u64),
        keeps_unknown: bool,
    ) -> Self {
        Self { arena, limits, levels, budget, keeps_unknown, rare: ManuallyDrop::new(None) }
    }

    #[inline(always)]
    pub(super) fn has_rare(&self) -> bool {
        self.rare.is_some()
    }

    #[cold]
    pub(super) fn rare(&mut self) -> &mut Rare {
        self.rare.get_or_insert_default()
    }

    #[inline(always)]
    pub(super) fn has_strays(&self) -> bool {
        self.rare.as_ref().is_some_and(|rare| !rare.strays.is_empty() || rare.inner.is_some())
    }

    #[cold]
    #[inline(never)]
    pub(super) fn fail(&mut self, error: Error) -> usize {
        let rare = self.rare();
        (rare.error, rare.resume) = (Some(error), None);
        STOP
    }

    /// Adds to the error, if the reader has stopped for one.
    #[cold]
    #[inline(never)]
    pub(super) fn explain(&mut self, add: &dyn Fn(Error) -> Error) -> usize {
        self.rare().error = self.rare().error.take().map(add);
        STOP
    }

    /// Stops so that the message can keep the strays, and has it go on at `next`.
    #[cold]
    pub(super) fn pause(&mut self, next: usize, is_set: bool) -> usize {
        self.rare().resume = Some((next, is_set));
        STOP
    }

    #[cold]
    pub(super) fn is_paused(&mut self) -> bool {
        self.rare().resume.is_some()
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

    /// A later part of the message may still bring them, so they are no error yet.
    #[cold]
    #[inline(never)]
    fn note_missing(&mut self, ty: &Type, seen: &[u64], start: usize) -> bool {
        let lacks = |field: &&Field| field.is_demanded() && !visit::has(seen, field.index);
        ty.fields.iter().filter(lacks).all(|field| {
            self.rare().missing.push((start as u32, field.index));
            self.charge(8, start)
        })
    }

    /// For a value that is absent, and whose default may lack required fields.
    #[cold]
    pub(super) fn suspect(&mut self) {
        self.rare().missing.push((u32::MAX, 0));
    }

    /// The verdict on the message of type `ty` that has been read from `body`.
    #[inline(always)]
    fn finish(&mut self, ty: &'static Type, buffer: &[u8], body: Range<usize>) -> Result<()> {
        #[cold]
        #[inline(never)]
        fn settle(
            rare: &mut Option<Box<Rare>>,
            ty: &'static Type,
            buffer: &[u8],
            body: Range<usize>,
        ) -> Result<()> {
            let Rare { error, missing, refused, .. } = *rare.take().unwrap_or_default();
            error.map_or_else(|| required::check(ty, buffer, body, missing, refused), Err)
        }
        if self.rare.is_none() { Ok(()) } else { settle(&mut self.rare, ty, buffer, body) }
    }
}

#[inline(always)]
pub(crate) fn read_root<'a, M: Decode<'a>>(
    message: &mut M,
    (bytes, arena): (&'a [u8], Option<&'a Arena>),
    mode: Mode,
    options: &Options,
) -> Result<()> {
    #[inline(always)]
    fn root<'a, I: Isa, M: Decode<'a>>(
        isa: I,
        cx: &mut Context<'a>,
        message: &mut M,
        bytes: &'a [u8],
        from: (usize, Mode),
    ) {
        let mut tail = [[0; AHEAD]; 2];
        let input = Input::new(bytes, &mut tail);
        delimited_body(isa, cx, message, input.whole(), from);
    }
    let limits = options.limits;
    let start = if options.framed { unframe(bytes, &limits)? } else { 0 };
    let budget = limits.budget(limits.check_size(bytes.len() - start)?);
    let mut cx = Context::new(arena, (limits, limits.levels(), budget), !options.ignore_unknown);
    dispatch!(padded options.chosen_cpu(), |isa| call!(isa => root(&mut cx, message, bytes, (start, mode))));
    cx.finish(M::DESCRIPTION, bytes, start..bytes.len())
}

/// Reads the message inside the bytes of another, with the `levels` and the `budget` that that one has left.
/// Its unknown fields are dropped.
pub(crate) fn read_nested<M: Message>(
    message: &mut M,
    bytes: &[u8],
    (limits, levels, budget): (&Limits, u32, &mut u64),
) -> Result<()> {
    limits.check_size(bytes.len())?;
    let mut tail = [[0; AHEAD]; 2];
    let mut cx = Context::new(None, (*limits, levels, *budget), false);
    let (isa, input) = (Baseline, Input::new(bytes, &mut tail));
    if cx.charge(bytes.len() as u64, 0) {
        delimited_body(isa, &mut cx, message, input.whole(), (0, Mode::Fresh));
    }
    *budget = cx.budget;
    cx.finish(M::TYPE, bytes, 0..bytes.len())
}

/// Where the message of one record starts.
fn unframe(bytes: &[u8], limits: &Limits) -> Result<usize> {
    let len = i32::try_from(bytes.len()).map_err(|_| limits.too_large())? as u32;
    match Reader::new(bytes, 0..len).delimited()? {
        body if body.end == len => Ok(body.start as usize),
        body => Err(Error::malformed(body.end, "more bytes follow the record")),
    }
}

/// Reads the fields that a FlatBuffer keeps as Protobuf, and adds them to those `seen` of their table.
pub(crate) fn read_overflow<M: Message>(
    (message, mode, seen): (&mut M, Mode, &mut M::Bits),
    bytes: &[u8],
    (limits, levels, budget): (&Limits, u32, &mut u64),
    keeps_unknown: bool,
) -> Result<()> {
    check_overflow(M::TYPE, bytes, seen.as_mut(), limits)?;
    let mut cx = Context::new(None, (*limits, levels, *budget), keeps_unknown);
    let mut tail = [[0; AHEAD]; 2];
    let input = Input::new(bytes, &mut tail);
    // No group ends there, since the check has passed over each field.
    by_number(Baseline, &mut cx, message, input.whole(), &mut (0, mode, seen));
    *budget = cx.budget;
    cx.finish(M::TYPE, bytes, 0..bytes.len())
}

/// The rules of FlatBuffers hold there too: no second member of a oneof, and no field that has a slot.
fn check_overflow(ty: &Type, bytes: &[u8], seen: &mut [u64], limits: &Limits) -> Result<()> {
    let (mut input, mut members) = (Reader::new(bytes, 0..limits.check_size(bytes.len())?), Vec::new());
    while !input.at_end() {
        let (at, tag) = (input.position(), input.tag()?);
        if tag >> 3 <= OVERFLOW_SLOT.into() {
            let cause =
                format_args!("slot {OVERFLOW_SLOT} holds field {}, but is only for higher numbers", tag >> 3);
            return Err(Error::malformed(at, cause));
        }
        let member = ty.by_number((tag >> 3).into()).filter(|field| field.oneof != 0);
        if let Some(field) = member.filter(|field| !members.contains(&field.index)) {
            visit::claim_oneof(field, seen).map_err(|error| error.at(at).in_field(field.name))?;
            members.push(field.index);
        }
        input.skip(tag, at, limits.levels(), limits)?;
    }
    Ok(())
}

/// Reads the message from `start` to the end of `part`.
#[inline(always)]
pub(super) fn delimited_body<'a, I: Isa, M: Decode<'a>>(
    isa: I,
    cx: &mut Context<'a>,
    message: &mut M,
    part: Part<'a, '_>,
    from: (usize, Mode),
) -> usize {
    let end = enter(isa, cx, message, part, from);
    if end == part.end() { end } else { unusual::unopened_group(cx, part, end) }
}

/// Reads a message up to the end of `part`, or to a tag that ends a group. Every caller shares its code.
#[inline(always)]
pub(super) fn enter<'a, I: Isa, M: Decode<'a>>(
    isa: I,
    cx: &mut Context<'a>,
    message: &mut M,
    part: Part<'a, '_>,
    from: (usize, Mode),
) -> usize {
    call!(isa => body(cx, message, part, from))
}

/// Whether the fields of a type are tried in turn. In a larger one most are absent.
const fn goes_in_order<I: Isa>(ty: &Type) -> bool {
    I::INLINES && ty.fields.len() <= 10 && !matches!(ty.form, Form::MessageSet)
}

#[inline(always)]
fn body<'a, I: Isa, M: Decode<'a>>(
    isa: I,
    cx: &mut Context<'a>,
    message: &mut M,
    part: Part<'a, '_>,
    (start, mode): (usize, Mode),
) -> usize {
    let levels = cx.levels;
    if levels == 0 {
        return cx.fail_limit(Limits::too_deep, start);
    }
    cx.levels = levels - 1;
    message.begin(mode);
    let (mut stop, mut seen) = (start, M::Seen::NONE);
    if const { goes_in_order::<I>(M::DESCRIPTION) } {
        let (spot, tag) = part.spot(start);
        let mut v = InOrder { isa, cx, spot, tag, mode, seen };
        message.read_fields(&mut v);
        (stop, seen) = (v.spot.at(), v.seen);
        if stop != part.end() && u32::from(v.tag[0] & 7) != wire::END_GROUP {
            crate::unlikely();
            let mut more = seen;
            stop =
                call!(isa => apart out_of_order(&mut *cx, &mut *message, part, &mut (stop, mode, &mut more)));
            seen = more;
        }
    } else {
        stop = by_number(isa, cx, message, part, &mut (stop, mode, &mut seen));
    }
    if stop == STOP {
        return STOP;
    }
    cx.levels = levels;
    if !seen.has_required(M::DESCRIPTION) && !cx.note_missing(M::DESCRIPTION, { seen }.as_ref(), start) {
        return STOP;
    }
    message.end(mode, seen);
    stop
}

/// Where a message goes on, what it held before, and the fields that have been read.
type Progress<'s, B> = (usize, Mode, &'s mut B);

/// Goes on where [`InOrder`] has stopped.
#[inline(always)]
fn out_of_order<'a, I: Isa, M: Decode<'a>>(
    isa: I,
    cx: &mut Context<'a>,
    message: &mut M,
    part: Part<'a, '_>,
    progress: &mut Progress<'_, M::Seen>,
) -> usize {
    if progress.0 > part.end() {
        // It went in the order of the fields, so the last of them has stopped it.
        let seen = &mut progress.2.as_mut()[0];
        let (field, is_set) = (&M::DESCRIPTION.fields[seen.ilog2() as usize], &mut false);
        progress.0 = unusual::after_field(cx, part, (field, is_set), progress.0);
        *seen &= !(u64::from(!*is_set) << field.index);
        keep_strays(cx, message);
    }
    by_number(isa, cx, message, part, progress)
}

/// Reads fields in any order, and returns where it has stopped.
#[inline(always)]
fn by_number<'a, I: Isa, M: Decode<'a>>(
    isa: I,
    cx: &mut Context<'a>,
    message: &mut M,
    part: Part<'a, '_>,
    (at, mode, seen): &mut Progress<'_, M::Seen>,
) -> usize {
    let (mut at, mode, ty) = (*at, *mode, M::DESCRIPTION);
    while let Some(spot) = part.ahead(at) {
        let (tag, len) = match *spot.first() {
            [low @ ..0x80, _] => (low.into(), 1),
            [low, high @ ..0x80] => (u32::from(low & 0x7f) | u32::from(high) << 7, 2),
            _ => unusual::long_tag(part, at),
        };
        let (from, wire_type) = (spot.skip(len % 8), tag & 7);
        let mut v = ByNumber { isa, cx, from, wire_type, mode, seen: &**seen, index: 0, next: NOT_READ };
        message.read_field(tag >> 3, &mut Taking::<_, M>(&mut v, PhantomData));
        if const { matches!(M::DESCRIPTION.form, Form::MessageSet) }
            && let Some((field, length, end)) = unusual::item(v.cx, ty, part, at)
        {
            (v.from, v.wire_type) = (length, wire::LENGTH);
            message.read_field(field.number, &mut Taking::<_, M>(&mut v, PhantomData));
            v.next = if v.next == STOP { STOP } else { end };
        }
        let (next, index) = (v.next, v.index);
        if next <= part.end() {
            seen.insert(index);
            at = next;
            continue;
        }
        crate::unlikely();
        if next != NOT_READ {
            let is_set = &mut false;
            at = unusual::after_field(cx, part, (&ty.fields[index as usize], is_set), next);
            seen.as_mut()[index as usize / 64] |= u64::from(*is_set) << (index % 64);
        } else if wire_type == wire::END_GROUP {
            break;
        } else {
            at = unusual::unknown_fields(cx, ty, part, at);
        }
        keep_strays(cx, message);
    }
    at
}

#[cold]
#[inline(never)]
fn keep_strays<'a, M: Decode<'a>>(cx: &mut Context<'a>, message: &mut M) {
    let (arena, keeps_unknown, rare) = (cx.arena, cx.keeps_unknown, cx.rare());
    if let Some(inner) = rare.inner.take() {
        inner.append_to(&mut rare.strays);
    }
    if keeps_unknown && !rare.strays.is_empty() {
        if const { matches!(M::DESCRIPTION.form, Form::Struct | Form::Union(_) | Form::MapEntry) } {
            return cx.set_strays_aside();
        }
        message.keep_unknown(&rare.strays, arena);
    }
    rare.strays.clear();
}

/// Reads each field that it is shown, if its tag comes next. It lives in registers.
struct InOrder<'c, 'a, 'i, I, B> {
    isa: I,
    cx: &'c mut Context<'a>,
    spot: Spot<'a, 'i, AHEAD>,
    /// The tag there, and zeros at the end.
    tag: [u8; 8],
    mode: Mode,
    seen: B,
}

impl<'a, I: Isa, B: Bits> ViewReader<'a> for InOrder<'_, 'a, '_, I, B> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read<K: Read<'a, T>, T>(&mut self, field: &'static Field, place: impl Place<T>) {
        let is_packed = K::IS_PACKABLE && field.tag.with(wire::LENGTH).starts(self.tag);
        if field.number == 0 || !(is_packed || field.tag.with(K::wire_type(field)).starts(self.tag)) {
            return;
        }
        let (from, into) = (self.spot.skip(field.tag.len()), Target { field, place, mode: self.mode });
        let next = value::<I, K, T>(self.isa, self.cx, from, into, is_packed);
        (self.spot, self.tag) = from.part().spot(next);
        self.seen.insert(field.index);
    }
}

/// No field has the number and the wire type of the tag.
const NOT_READ: usize = STOP + 1;

/// Reads the value after a tag into the field that it is shown, if the wire type suits that.
struct ByNumber<'c, 'a, 'i, I, B> {
    isa: I,
    cx: &'c mut Context<'a>,
    from: Cursor<'a, 'i>,
    wire_type: u32,
    mode: Mode,
    seen: &'c B,
    /// The field that it has read, and the position after that.
    index: u32,
    next: usize,
}

/// Shows [`ByNumber`] a field of `M`. Where that is seldom needed, it calls code that all fields of a kind share.
struct Taking<'v, V, M>(&'v mut V, PhantomData<M>);

impl<'a, I: Isa, M: Decode<'a>> ViewReader<'a> for Taking<'_, ByNumber<'_, 'a, '_, I, M::Seen>, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read<K: Read<'a, T>, T>(&mut self, field: &'static Field, place: impl Place<T>) {
        if const { I::INLINES && !goes_in_order::<I>(M::DESCRIPTION) } {
            ByNumber::take::<K, T>(self.0.isa, self.0, field, place);
        } else {
            self.0.take_apart::<K, T>(field, place);
        }
    }
}

impl<'a, I: Isa, B: Bits> ByNumber<'_, 'a, '_, I, B> {
    #[inline(always)]
    fn take_apart<K: Read<'a, T>, T>(&mut self, field: &'static Field, place: impl Place<T>) {
        let isa = self.isa;
        call!(isa => apart Self::take::<K, T>(self, field, place));
    }

    #[inline(always)]
    fn take<K: Read<'a, T>, T>(isa: I, this: &mut Self, field: &'static Field, place: impl Place<T>) {
        let is_packed = K::IS_PACKABLE && this.wire_type == wire::LENGTH;
        if is_packed || this.wire_type == K::wire_type(field) {
            this.index = field.index;
            let mode = if this.seen.has(field.index) { Mode::Merge } else { this.mode };
            this.next = value::<I, K, T>(isa, this.cx, this.from, Target { field, place, mode }, is_packed);
        }
    }
}

#[inline(always)]
fn value<'a, I: Isa, K: Read<'a, T>, T>(
    isa: I,
    cx: &mut Context<'a>,
    from: Cursor<'a, '_>,
    into: Target<impl Place<T>>,
    is_packed: bool,
) -> usize {
    if is_packed { K::read_packed(isa, cx, from, into) } else { K::read(isa, cx, from, into) }
}
