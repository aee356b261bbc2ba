//! Reads Protobuf.
//!
//! A *pass* goes through a type's fields once, and reads each whose tag comes next. That is all that a
//! message needs if its fields are in order. Whatever stops a pass early is left to a [`Detour`], after
//! which the next pass begins.
//!
//! Readers return the position after what they have read, or [`STOP`] with the reason in the [`Context`].
//! No tag lies there, so the rest of the pass does nothing and no field tests for an error.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::mem::{self, ManuallyDrop};
use core::ops::Range;

use super::detour::{Detour, Next};
use super::required;
use crate::arena::{Arena, ArenaVec};
use crate::input::{AHEAD, BEYOND, Input, Part, Spot};
use crate::protobuf::{Reader, wire};
use crate::simd::{Baseline, Isa};
use crate::typed::describe::{Field, Form, OVERFLOW_SLOT, Type};
use crate::typed::kinds::Kind;
use crate::typed::visit::{self, Bits, Message, Mode, Place, Plain, Target, VisitorMut};
use crate::unknown::Inner;
use crate::{Ends, Error, Limits, Options, Result, call, dispatch};

pub const STOP: usize = BEYOND;

/// An owned message, or a view of input that lives for `'a`.
pub trait Decode<'a>: Default {
    const DESCRIPTION: &'static Type;
    type Seen: Bits;

    fn read_fields(&mut self, v: &mut impl ViewReader<'a>);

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
        self.visit_mut(&mut Owned(v, PhantomData));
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
struct Owned<'v, 'a, V>(&'v mut V, PhantomData<&'a [u8]>);

impl<'a, V: ViewReader<'a>> VisitorMut for Owned<'_, 'a, V> {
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
    /// Those of the groups within groups.
    ends: Ends,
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

    /// Lends `work` the ends of groups. While there are none, nothing is allocated for them.
    #[inline(always)]
    pub(super) fn with_ends<R>(&mut self, work: impl FnOnce(&Self, &mut Ends) -> R) -> R {
        let mut ends = self.rare.as_mut().map(|rare| mem::take(&mut rare.ends)).unwrap_or_default();
        let result = work(self, &mut ends);
        if !ends.is_empty() {
            self.rare().ends = ends;
        }
        result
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
        call!(isa => body(cx, message, input.whole(), from));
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
        call!(isa => body(&mut cx, message, input.whole(), (0, Mode::Fresh)));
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
    let mut progress = Progress { stop: 0, mode, taken: Bits::NONE, seen: *seen };
    more_passes(Baseline, &mut cx, message, input.whole(), &mut progress);
    *seen = progress.seen;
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
pub(super) fn body<'a, I: Isa, M: Decode<'a>>(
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
    if const { !matches!(M::DESCRIPTION.form, Form::MessageSet) } {
        let (spot, tag) = part.spot(start);
        let mut v = Pass::<_, _, true> { isa, cx, spot, tag, is_set: false, mode, before: seen, taken: seen };
        message.read_fields(&mut v);
        (stop, seen) = (v.spot.at(), v.taken);
    }
    if stop != part.end() {
        crate::unlikely();
        let progress = &mut Progress { stop, mode, taken: seen, seen: M::Seen::NONE };
        if !call!(isa => apart more_passes(&mut *cx, &mut *message, part, &mut *progress)) {
            return STOP;
        }
        seen = progress.seen;
    }
    cx.levels = levels;
    if !seen.has_required(M::DESCRIPTION) && !cx.note_missing(M::DESCRIPTION, { seen }.as_ref(), start) {
        return STOP;
    }
    message.end(mode, seen);
    part.end()
}

/// Where the latest pass has stopped, what it has taken, and what those before it have.
struct Progress<B> {
    stop: usize,
    mode: Mode,
    taken: B,
    seen: B,
}

/// Reads to the end, and says whether it got there. These passes call the code for each field.
#[inline(always)]
fn more_passes<'a, I: Isa, M: Decode<'a>>(
    isa: I,
    cx: &mut Context<'a>,
    message: &mut M,
    whole: Part<'a, '_>,
    progress: &mut Progress<M::Seen>,
) -> bool {
    let (Progress { stop, mode, taken, seen }, mut last) = (progress, None::<Detour>);
    let is_set = const { matches!(M::DESCRIPTION.form, Form::MessageSet) };
    loop {
        if let Some(detour) = &last
            && let Some(part) = whole.before(detour.end)
        {
            let (spot, tag) = (part.spot(detour.at).0, detour.tag);
            let mut v = Pass::<_, _, false> {
                isa,
                cx,
                spot,
                tag,
                is_set,
                mode: *mode,
                before: *seen,
                taken: Bits::NONE,
            };
            message.read_fields(&mut v);
            (*stop, *taken) = (v.spot.at(), v.taken);
        }
        let next = if *stop == whole.end() {
            Next::End
        } else {
            Detour::take(&mut last, cx, (M::DESCRIPTION, whole), *stop, taken.as_mut())
        };
        *seen = seen.union(*taken);
        if cx.has_strays() {
            keep_strays(cx, message);
        }
        if !matches!(next, Next::Pass) {
            return matches!(next, Next::End);
        }
    }
}

#[cold]
fn keep_strays<'a, M: Decode<'a>>(cx: &mut Context<'a>, message: &mut M) {
    let (arena, keeps_unknown, rare) = (cx.arena, cx.keeps_unknown, cx.rare());
    if let Some(inner) = rare.inner.take() {
        inner.append_to(&mut rare.strays);
    }
    if keeps_unknown {
        if const { matches!(M::DESCRIPTION.form, Form::Struct | Form::Union(_) | Form::MapEntry) } {
            return cx.set_strays_aside();
        }
        message.keep_unknown(&rare.strays, arena);
    }
    rare.strays.clear();
}

/// Only the `FIRST` pass inlines the code for each field, and so keeps this in registers.
struct Pass<'c, 'a, 'i, I, B, const FIRST: bool> {
    isa: I,
    cx: &'c mut Context<'a>,
    spot: Spot<'a, 'i, AHEAD>,
    /// The tag there, and zeros at the end.
    tag: [u8; 8],
    /// It is a MessageSet, each of whose fields a detour finds, one byte before its value.
    is_set: bool,
    mode: Mode,
    /// The fields that earlier passes have read, and those of this one.
    before: B,
    taken: B,
}

impl<'a, I: Isa, B: Bits, const FIRST: bool> ViewReader<'a> for Pass<'_, 'a, '_, I, B, FIRST> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read<K: Read<'a, T>, T>(&mut self, field: &'static Field, place: impl Place<T>) {
        if field.number == 0
            || !(field.tag.with(K::wire_type(field)).starts(self.tag) || self.is_packed::<K, T>(field))
        {
            return;
        }
        let isa = self.isa;
        if const { FIRST && I::INLINES } {
            Self::take::<K, T>(isa, self, field, place);
        } else {
            call!(isa => apart Self::take::<K, T>(self, field, place));
        }
    }
}

impl<'a, I: Isa, B: Bits, const FIRST: bool> Pass<'_, 'a, '_, I, B, FIRST> {
    #[inline(always)]
    fn is_packed<K: Read<'a, T>, T>(&self, field: &Field) -> bool {
        K::IS_PACKABLE && field.tag.with(wire::LENGTH).starts(self.tag)
    }

    #[inline(always)]
    fn take<K: Read<'a, T>, T>(isa: I, this: &mut Self, field: &'static Field, place: impl Place<T>) {
        let from = this.spot.skip(if this.is_set { 1 } else { field.tag.len() });
        let into =
            Target { field, place, mode: if this.before.has(field.index) { Mode::Merge } else { this.mode } };
        let next = if this.is_packed::<K, T>(field) {
            K::read_packed(isa, this.cx, from, into)
        } else {
            K::read(isa, this.cx, from, into)
        };
        (this.spot, this.tag) = from.part().spot(next);
        if this.is_set {
            this.tag = [0; 8];
        }
        this.taken.insert(field.index);
    }
}
