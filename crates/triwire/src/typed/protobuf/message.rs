//! Reads one message.
//!
//! A small type tries its fields in turn, which is quickest if they are in order, and may make more passes if they are not.
//! The [interpreter](super::interpreter) reads whatever is left, and all of any other type.

use core::mem::replace;

use super::context::{Context, STOP};
use super::general;
use super::interpreter::{self, Progress};
use super::read::{Cursor, Decode, Read, ViewReader, value};
use crate::call;
use crate::internal::mem::input::{AHEAD, Part, Spot};
use crate::internal::protobuf::wire;
use crate::internal::simd::Isa;
use crate::typed::describe::{Field, Form, Type};
use crate::typed::visit::{Bits, Mode, Place, Target};

/// Reads the length here, and the message after it.
#[inline(always)]
pub(super) fn delimited_message<'a, I: Isa, M: Decode<'a>>(
    isa: I,
    cx: &mut Context<'a>,
    message: &mut M,
    from: Cursor<'a, '_>,
    mode: Mode,
) -> usize {
    if const { !goes_in_order(M::DESCRIPTION) } {
        return interpreter::delimited_message(
            cx,
            &mut Progress::new(message, mode, &mut { M::Seen::NONE }),
            &from,
        );
    }
    let Some((start, part)) = from.delimited(cx) else { return STOP };
    delimited_body(isa, cx, message, part, (start, mode))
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
    let end = body(isa, cx, message, part, from);
    if end == part.end() { end } else { general::unopened_group(cx, part, end) }
}

/// Whether the fields of a type are tried in turn. In a larger one most are absent.
pub(super) const fn goes_in_order(ty: &Type) -> bool {
    matches!(ty.fields.len(), 1..=20) && !ty.is_rare && !matches!(ty.form, Form::MessageSet)
}

/// Whether fields that are out of order get another pass, which merges them as a later part of the message.
const fn takes_passes<I: Isa>(ty: &Type) -> bool {
    I::INLINES && !ty.has_required && matches!(ty.form, Form::Table)
}

/// Reads a message up to the end of `part`, or to a tag that ends a group.
#[inline(always)]
pub(super) fn body<'a, I: Isa, M: Decode<'a>>(
    isa: I,
    cx: &mut Context<'a>,
    message: &mut M,
    part: Part<'a, '_>,
    from: (usize, Mode),
) -> usize {
    if const { !goes_in_order(M::DESCRIPTION) } {
        let (mut seen, (start, mode)) = (M::Seen::NONE, from);
        interpreter::message(cx, &mut Progress::new(message, mode, &mut seen), part, start)
    } else if const { I::INLINES && M::DESCRIPTION.is_flat && M::DESCRIPTION.fields.len() <= 4 } {
        fields(isa, cx, message, part, from)
    } else if const { M::LEAVES.is_some() } {
        apart(isa, cx, message, part, from)
    } else {
        call!(isa => inline fields(cx, message, part, from))
    }
}

/// Reads a large type in a function of its own. Code that may be inlined is compiled again for each codegen unit that
/// calls it.
#[inline(always)]
fn apart<'a, I: Isa, M: Decode<'a>>(
    isa: I,
    cx: &mut Context<'a>,
    message: &mut M,
    part: Part<'a, '_>,
    from: (usize, Mode),
) -> usize {
    call!(isa => apart fields(cx, message, part, from))
}

#[inline(always)]
fn fields<'a, I: Isa, M: Decode<'a>>(
    isa: I,
    cx: &mut Context<'a>,
    message: &mut M,
    part: Part<'a, '_>,
    (start, mode): (usize, Mode),
) -> usize {
    let Some(levels) = cx.descend(start) else { return STOP };
    message.begin(mode);
    let (mut stop, mut mode) = (start, mode);
    let (mut seen, is_whole) = loop {
        let mut v = InOrder::<I, M> {
            isa,
            cx,
            at: stop,
            spot: part.at_end(),
            is_over: true,
            mode,
            seen: M::Seen::NONE,
        };
        v.go_to(stop);
        message.read_fields(&mut v);
        let has_read = replace(&mut stop, v.at) != v.at;
        if v.is_over || u32::from(v.spot.first::<1>()[0] & 7) == wire::END_GROUP {
            break (v.seen, !v.is_over || stop == part.end());
        }
        crate::unlikely();
        if const { !takes_passes::<I>(M::DESCRIPTION) } || !has_read || mode == Mode::Reuse {
            break (v.seen, false);
        }
        mode = Mode::Merge;
    };
    if !is_whole {
        crate::unlikely();
        // Only this copy has its address taken, so the other stays in a register.
        let mut more = seen;
        stop = interpreter::read(cx, &mut Progress::new(message, mode, &mut more), part, stop);
        seen = more;
    }
    if stop == STOP || !cx.ascend(levels, M::DESCRIPTION, { seen }.as_ref(), start) {
        return STOP;
    }
    message.end(mode, seen);
    stop
}

/// Reads each field that it is shown, if that field's tag comes next. This struct lives in registers.
struct InOrder<'c, 'a, 'i, I, M: Decode<'a>> {
    isa: I,
    cx: &'c mut Context<'a>,
    at: usize,
    /// The bytes at that position, unless the message has ended.
    spot: Spot<'a, 'i, AHEAD>,
    is_over: bool,
    mode: Mode,
    seen: M::Seen,
}

impl<'a, I, M: Decode<'a>> InOrder<'_, 'a, '_, I, M> {
    #[inline(always)]
    fn go_to(&mut self, at: usize) {
        let part = self.spot.part();
        (self.at, self.is_over) = (at, at >= part.end());
        self.spot = part.ahead(at).unwrap_or(part.at_end());
    }
}

impl<'a, I: Isa, M: Decode<'a>> ViewReader<'a> for InOrder<'_, 'a, '_, I, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read<K: Read<'a, T>, T, P: Place<T>>(&mut self, field: &'static Field, place: P) {
        if self.is_over {
            return;
        }
        let spot = self.spot;
        let is_packed = K::IS_PACKABLE && field.tag.with(wire::LENGTH).starts(*spot.first());
        let wire_type = if field.group { wire::START_GROUP } else { K::WIRE_TYPE };
        if field.number == 0 || !(is_packed || field.tag.with(wire_type).starts(*spot.first())) {
            return;
        }
        let (from, into) = (spot.skip(field.tag.len()), Target { field, place, mode: self.mode });
        let next = if const { M::DESCRIPTION.has_groups } && field.group {
            value::<I, K, T, P, true>(self.isa, self.cx, from, into, false)
        } else {
            value::<I, K, T, P, false>(self.isa, self.cx, from, into, is_packed)
        };
        self.go_to(next);
        self.seen.insert(field.index);
    }
}
