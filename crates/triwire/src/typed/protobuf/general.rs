//! What the reader's loop leaves to code that all types share: errors, unknown fields, long tags, the ends of
//! groups and the items of a MessageSet.

use super::context::{Context, STOP};
use super::read::Cursor;
use crate::internal::mem::input::Part;
use crate::internal::protobuf::message_set::{self, Item};
use crate::internal::protobuf::{Reader, tag, truncated, wire};
use crate::typed::describe::{Field, Form, Type};

pub fn reader<'a>(part: Part<'a, '_>, at: usize) -> Reader<'a> {
    Reader::new(part.buffer(), at as u32..part.end() as u32)
}

/// The tag at `at` and its length. A damaged one is 0, which no field has.
#[cold]
#[inline(never)]
pub fn long_tag(part: Part<'_, '_>, at: usize) -> (u32, usize) {
    let mut input = reader(part, at);
    input.tag().map_or((0, 0), |tag| (tag, input.position() as usize - at))
}

/// Handles the position `stop` that a field has returned, which is past the end. If that was no error, returns where to
/// go on and whether the field is set.
#[cold]
#[inline(never)]
pub fn after_field(cx: &mut Context<'_>, part: Part<'_, '_>, field: &Field, stop: usize) -> (usize, bool) {
    if stop != STOP {
        cx.fail(truncated(part.end() as u32));
    }
    let Some((next, was_set)) = cx.cold().resume.take() else {
        return (cx.explain(&|error| error.in_field(field.name)), false);
    };
    if field.oneof != 0 && !was_set {
        cx.cold().refused.push(next as u32 - 1);
    }
    (next, was_set)
}

/// Sets the field at `at` aside, and those after it whose numbers the type lacks. Returns the position after them.
#[cold]
#[inline(never)]
pub fn unknown_fields(cx: &mut Context<'_>, ty: &Type, part: Part<'_, '_>, at: usize) -> usize {
    let (mut input, mut end) = (reader(part, at), at);
    while !input.at_end() {
        let tag = input.tag();
        let known = tag.as_ref().ok().and_then(|tag| ty.by_number((tag >> 3).into()));
        let ends_group = tag.as_ref().is_ok_and(|tag| tag & 7 == wire::END_GROUP);
        if end > at && (known.is_some() || ends_group || ty.form == Form::MessageSet) {
            break;
        }
        if let Err(error) = tag.and_then(|tag| input.skip(tag, end as u32, cx.levels, &cx.limits)) {
            return cx.fail(error);
        }
        // The number is that of a oneof's member, but the wire type is not.
        if known.is_some_and(|field| field.oneof != 0) {
            cx.cold().refused.push(end as u32);
        }
        end = input.position() as usize;
    }
    cx.cold().unknown_fields.extend_from_slice(&part.buffer()[at..end]);
    end
}

/// Makes the error for a message that has stopped at `at`, before its end.
#[cold]
#[inline(never)]
pub fn unopened_group(cx: &mut Context<'_>, part: Part<'_, '_>, at: usize) -> usize {
    if at == STOP {
        return STOP;
    }
    let mut input = reader(part, at);
    let skipped = input.tag().and_then(|tag| input.skip(tag, at as u32, 0, &cx.limits));
    cx.fail(skipped.expect_err("a message stops early only at the end of a group"))
}

/// Takes the tag at `at` that ends the group in `field`, and returns the position after it.
#[inline(always)]
pub fn end_group(cx: &mut Context<'_>, part: Part<'_, '_>, at: usize, field: &Field) -> usize {
    #[cold]
    #[inline(never)]
    fn general(cx: &mut Context<'_>, part: Part<'_, '_>, at: usize, number: u32) -> usize {
        if at == part.end() {
            return cx.fail(Reader::unclosed_group(tag(number, wire::START_GROUP), at as u32));
        }
        match (at != STOP).then(|| long_tag(part, at)) {
            Some((found, len)) if found == tag(number, wire::END_GROUP) => at + len,
            _ => unopened_group(cx, part, at),
        }
    }
    let (end, next) = (field.tag.with(wire::END_GROUP), at + field.tag.len());
    if part.ahead(at).is_some_and(|spot| end.starts(*spot.first())) && next <= part.end() {
        next
    } else {
        general(cx, part, at, field.number)
    }
}

/// Reads the MessageSet item at `at`, if it is well formed and the set knows its number. Returns its field, the length
/// of its message, and its end.
pub fn item<'a, 'i>(
    cx: &Context<'_>,
    ty: &Type,
    part: Part<'a, 'i>,
    at: usize,
) -> Option<(&'static Field, Cursor<'a, 'i>, usize)> {
    let mut input = reader(part, at);
    let (tag, content) = (input.tag().ok().filter(|&tag| tag == message_set::START)?, input);
    input.skip(tag, at as u32, cx.levels, &cx.limits).ok()?;
    let item = Item::read(content)?;
    Some((
        ty.by_number(item.number)?,
        part.ahead(item.length_at as usize)?.skip(0),
        input.position() as usize,
    ))
}
