//! The traits that the reader needs of a message and of a kind of field, and the reader's entry points.

use alloc::vec::Vec;
use core::marker::PhantomData;

use super::context::Context;
use super::for_type;
use super::interpreter::{self, Progress};
use super::leaves::Leaves;
use super::message::delimited_body;
use crate::arena::Arena;
use crate::internal::flatbuffers::each_overflow_field;
use crate::internal::mem::input::{AHEAD, Input, Spot};
use crate::internal::protobuf::{Reader, wire};
use crate::internal::simd::{Baseline, Cpu, Isa};
use crate::typed::describe::{Field, Type};
use crate::typed::kinds::Kind;
use crate::typed::owned_bytes::SharedInput;
use crate::typed::visit::{self, Bits, Message, Mode, Place, Plain, Target, VisitorMut};
use crate::{Limits, Options, Result, UnknownFields, call};

/// An owned message, or a view of input that lives for `'a`.
pub trait Decode<'a>: Default {
    const DESCRIPTION: &'static Type;
    /// See [`Message::LEAVES`].
    const LEAVES: Option<Leaves<Self, &'a str>> = None;
    type Seen: Bits;

    /// Shows the reader each field in turn.
    fn read_fields(&mut self, v: &mut impl ViewReader<'a>);

    /// Shows it the field that has this number, if any does.
    fn read_field(&mut self, number: u32, v: &mut impl ViewReader<'a>);

    #[inline(always)]
    fn unknown_place(&mut self) -> Option<UnknownPlace<'_, 'a>> {
        None
    }

    #[inline(always)]
    fn begin(&mut self, _: Mode) {}

    #[inline(always)]
    fn end(&mut self, _: Mode, _: Self::Seen) {}
}

/// Where a table keeps its unknown fields.
pub enum UnknownPlace<'m, 'a> {
    Owned(&'m mut UnknownFields),
    View(&'m mut &'a [u8]),
}

impl<'a, M: Message> Decode<'a> for M {
    const DESCRIPTION: &'static Type = M::TYPE;
    const LEAVES: Option<Leaves<Self, &'a str>> = Leaves::for_any_input(<M as Message>::LEAVES);
    type Seen = M::Bits;

    #[inline(always)]
    fn read_fields(&mut self, v: &mut impl ViewReader<'a>) {
        self.visit_mut(&mut Showing(v, PhantomData));
    }

    #[inline(always)]
    fn read_field(&mut self, number: u32, v: &mut impl ViewReader<'a>) {
        self.visit_number(number, &mut Showing(v, PhantomData));
    }

    #[inline(always)]
    fn unknown_place(&mut self) -> Option<UnknownPlace<'_, 'a>> {
        self.unknown_mut().map(UnknownPlace::Owned)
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
    fn read<K: Read<'a, T>, T, P: Place<T>>(&mut self, field: &'static Field, place: P);

    #[inline(always)]
    fn field<K: Read<'a, T>, T>(&mut self, _: K, field: &'static Field, value: &mut T) {
        self.read::<K, T, _>(field, Plain(value));
    }

    #[inline(always)]
    fn optional<K: Read<'a, T>, T>(&mut self, _: K, field: &'static Field, place: impl Place<T>) {
        self.read::<K, T, _>(field, place);
    }
}

/// Shows a reader the fields of an owned message.
struct Showing<'v, 'a, V>(&'v mut V, PhantomData<&'a [u8]>);

impl<'a, V: ViewReader<'a>> VisitorMut for Showing<'_, 'a, V> {
    #[inline(always)]
    fn visit<K: Kind<T>, T>(&mut self, field: &'static Field, place: impl Place<T>) {
        self.0.read::<K, T, _>(field, place);
    }
}

pub trait Read<'a, T> {
    /// Whether this is a list of numbers, which may also come as one packed run.
    const IS_PACKABLE: bool = false;
    /// Whether reading takes so much code that all fields of this kind should share one copy.
    const IS_LARGE: bool = false;
    /// The wire type of its values, unless they are groups.
    const WIRE_TYPE: u32 = wire::LENGTH;

    fn read<I: Isa, const GROUP: bool>(
        isa: I,
        cx: &mut Context<'a>,
        from: Cursor<'a, '_>,
        into: Target<impl Place<T>>,
    ) -> usize;

    /// As [`Read::read`], after the tag of a packed run.
    #[inline(always)]
    fn read_packed<I: Isa>(
        isa: I,
        cx: &mut Context<'a>,
        from: Cursor<'a, '_>,
        into: Target<impl Place<T>>,
    ) -> usize {
        Self::read::<I, false>(isa, cx, from, into)
    }

    /// Drops the elements of a list after the first `count`.
    #[inline(always)]
    fn truncate(_: impl Place<T>, _count: usize) {}
}

/// Reads the value of a field, as a `GROUP` or as a packed run if it is one.
#[inline(always)]
pub(super) fn value<'a, I: Isa, K: Read<'a, T>, T, P: Place<T>, const GROUP: bool>(
    isa: I,
    cx: &mut Context<'a>,
    from: Cursor<'a, '_>,
    into: Target<P>,
    is_packed: bool,
) -> usize {
    #[inline(always)]
    fn shared<'a, I: Isa, K: Read<'a, T>, T, const GROUP: bool>(
        isa: I,
        cx: &mut Context<'a>,
        from: &Cursor<'a, '_>,
        place: impl Place<T>,
        (field, mode): (&'static Field, Mode),
    ) -> usize {
        K::read::<I, GROUP>(isa, cx, *from, Target { field, place, mode })
    }
    if K::IS_PACKABLE && is_packed {
        K::read_packed(isa, cx, from, into)
    } else if const { K::IS_LARGE && !P::IS_MEMBER } {
        call!(isa => apart shared::<I, K, T, GROUP>(cx, &from, into.place, (into.field.shared(), into.mode)))
    } else {
        K::read::<I, GROUP>(isa, cx, from, into)
    }
}

/// The value after a tag.
pub type Cursor<'a, 'i> = Spot<'a, 'i, { AHEAD - 8 }>;

#[inline(always)]
pub(crate) fn read_root<'a, M: Decode<'a>>(
    message: &mut M,
    (bytes, arena, shared): (&'a [u8], Option<&'a Arena>, SharedInput<'a>),
    mode: Mode,
    options: &Options,
) -> Result<()> {
    let limits = options.limits;
    let start = if options.framed { unframe(bytes, &limits)? } else { 0 };
    let budget = limits.budget(limits.check_size(bytes.len() - start)?);
    let mut cx =
        Context::new(arena, (limits, limits.levels(), budget), !options.ignore_unknown, options.chosen_cpu());
    cx.shared = shared;
    for_type!(
        !M::DESCRIPTION.is_heavy,
        cx.cpu,
        |isa| call!(isa => inline whole(&mut cx, message, bytes, (start, mode)))
    );
    cx.finish(M::DESCRIPTION, bytes, start..bytes.len())
}

#[inline(always)]
fn whole<'a, I: Isa, M: Decode<'a>>(
    isa: I,
    cx: &mut Context<'a>,
    message: &mut M,
    bytes: &'a [u8],
    from: (usize, Mode),
) {
    let mut tail = [[0; AHEAD]; 2];
    delimited_body(isa, cx, message, Input::new(bytes, &mut tail).whole(), from);
}

/// Reads a message that lies inside the bytes of another, with the `levels` and the `budget` that the outer one has
/// left. Its unknown fields are dropped.
pub(crate) fn read_nested<M: Message>(
    message: &mut M,
    bytes: &[u8],
    (limits, levels, budget): (&Limits, u32, &mut u64),
) -> Result<()> {
    limits.check_size(bytes.len())?;
    let mut cx = Context::new(None, (*limits, levels, *budget), false, Cpu::detect());
    if cx.charge(bytes.len() as u64, 0) {
        whole(Baseline, &mut cx, message, bytes, (0, Mode::Fresh));
    }
    *budget = cx.budget;
    cx.finish(M::TYPE, bytes, 0..bytes.len())
}

/// The message in `bytes`, without the length that the options may put before it.
pub(super) fn unframed<'a>(bytes: &'a [u8], options: &Options) -> Result<&'a [u8]> {
    Ok(if options.framed { &bytes[unframe(bytes, &options.limits)?..] } else { bytes })
}

/// Where the message of one record starts.
fn unframe(bytes: &[u8], limits: &Limits) -> Result<usize> {
    let len = i32::try_from(bytes.len()).map_err(|_| limits.too_large())? as u32;
    Ok(Reader::new(bytes, 0..len).whole_record()?.start as usize)
}

/// Reads the fields that a FlatBuffer keeps as Protobuf, and adds them to those `seen` of their table.
pub(crate) fn read_overflow<M: Message>(
    (message, mode, seen): (&mut M, Mode, &mut M::Bits),
    bytes: &[u8],
    (limits, levels, budget): (&Limits, u32, &mut u64),
    keeps_unknown: bool,
) -> Result<()> {
    check_overflow(M::TYPE, bytes, seen.as_mut(), limits)?;
    let mut cx = Context::new(None, (*limits, levels, *budget), keeps_unknown, Cpu::detect());
    let mut tail = [[0; AHEAD]; 2];
    let input = Input::new(bytes, &mut tail);
    // The check has skipped every field, so no stray end of a group can stop the reader.
    interpreter::read(&mut cx, &mut Progress::new(message, mode, seen), input.whole(), 0);
    *budget = cx.budget;
    cx.finish(M::TYPE, bytes, 0..bytes.len())
}

/// Applies the rules of FlatBuffers to the overflow slot: no second member of a oneof, and no field that has a slot of
/// its own.
fn check_overflow(ty: &Type, bytes: &[u8], seen: &mut [u64], limits: &Limits) -> Result<()> {
    let (input, mut members) = (Reader::new(bytes, 0..limits.check_size(bytes.len())?), Vec::new());
    each_overflow_field(input, limits, |number, at| {
        let member = ty.by_number(number.into()).filter(|field| field.oneof != 0);
        if let Some(field) = member.filter(|field| !members.contains(&field.index)) {
            visit::claim_oneof(field, seen).map_err(|error| error.at(at).in_field(field.name))?;
            members.push(field.index);
        }
        Ok(())
    })
}
