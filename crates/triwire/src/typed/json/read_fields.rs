//! Reads the value of a field in any form, and checks a message once it has all its fields.

use super::members::read_tagged;
use super::read::Reader;
use super::slots::Object;
use super::{bare, open};
use crate::internal::rules::Bare;
use crate::typed::describe::{Field, Form};
use crate::typed::visit;
use crate::{Error, JsonStyle, Result, dispatch};

/// Reads a union, a bare type or a well-known one, and says whether that has set it.
#[inline(never)]
pub fn read_special_form(r: &mut Reader<'_>, mut object: Object<'_>, field: &Field) -> Result<bool> {
    let ty = object.ty();
    let form = match (ty.form, r.style) {
        (Form::Bare(form), JsonStyle::Plain) => Some(form),
        (Form::Union(_), style) => {
            match style {
                JsonStyle::Flatc => read_tagged(r, &mut object)?,
                _ => dispatch!(padded r.cpu, |isa| object.again().read_object(isa, r))?,
            }
            // NONE is the absence of a union, except in a list.
            return Ok(field.is_repeated() || !object.is_none());
        }
        (Form::Bare(_), _) | (_, JsonStyle::Flatc) => {
            return dispatch!(padded r.cpu, |isa| object.read_object(isa, r)).map(|()| true);
        }
        _ => None,
    };
    let start = r.input.position();
    object.enter(r)?;
    let read = match form {
        Some(Bare::Collection) => read_only_field(r, object),
        Some(Bare::Open) => open::read(r, &mut object),
        Some(form) => bare::read(r, object, form),
        None if ty.form == Form::Transparent => read_only_field(r, object),
        None => object.read_well_known(r),
    };
    read.map_err(|error| error.at(start))?;
    r.levels += 1;
    Ok(true)
}

/// Reads a message that appears as the value of its only field. Here `null` does not stand for absence.
#[inline(always)]
fn read_only_field(r: &mut Reader<'_>, mut object: Object<'_>) -> Result<()> {
    let field = &object.ty().fields[0];
    object.field_ref(0).open().map_or(Ok(()), |(value_ref, _)| r.read(value_ref, field).map(drop))
}

/// Reads the value of a field in any form, and says whether that has set it.
#[inline(never)]
pub fn general_field(r: &mut Reader<'_>, object: &mut Object<'_>, field: &'static Field) -> Result<bool> {
    r.input.peek();
    let (at, field_ref) = (r.input.position(), object.field_ref(field.index));
    let is_absent = (r.is_flatc() || !field_ref.may_hold_null()) && r.input.eat_null();
    let is_set = !is_absent
        && match field_ref.open() {
            Some((value_ref, boxed)) => r.charge(boxed.into()).and_then(|()| r.read(value_ref, field))?,
            None => object.read_member(r, field)?,
        };
    if is_set { Ok(true) } else { leave_unset(r, object, field, at) }
}

fn leave_unset(r: &Reader<'_>, object: &mut Object<'_>, field: &Field, at: u32) -> Result<bool> {
    object.clear(field.index);
    match r.style {
        JsonStyle::Proto if field.is_demanded() => Err(Error::unset().at(at)),
        JsonStyle::Plain if field.required => Err(Error::unset().at(at)),
        _ => Ok(false),
    }
}

/// Checks and completes the message at `start`, which was given the fields that are `seen`.
pub fn finish(r: &Reader<'_>, object: &mut Object<'_>, seen: &[u64], start: u32) -> Result<()> {
    if !object.is_whole(seen[0]) {
        let is_needed = match r.style {
            JsonStyle::Flatc if object.ty().form == Form::Struct => |_: &Field| true,
            JsonStyle::Proto => Field::is_demanded,
            _ => |field: &Field| field.required,
        };
        visit::check_required(object.ty(), seen, start, is_needed)?;
    }
    clear_unseen(r, object, seen);
    Ok(())
}

/// Clears the fields and oneofs that still hold an earlier message. One that has an overflow slot began anew.
fn clear_unseen(r: &Reader<'_>, object: &mut Object<'_>, seen: &[u64]) {
    if r.reuses && !object.ty().has_overflow {
        (0..object.slots() as u32)
            .filter(|&index| !visit::has(seen, index))
            .for_each(|index| object.clear(index));
    }
}
