//! Messages that the `plain` style shows as the bare value of one field.

use super::read::Reader;
use super::read_fields::general_field;
use super::slots::Object;
use super::write::{Writer, bare_value, members};
use crate::internal::rules::Bare;
use crate::internal::rules::json::choice;
use crate::internal::rules::json::open::spread;
use crate::internal::simd::Isa;
use crate::typed::visit::Message;
use crate::{JsonStyle, Result, call};

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn write<I: Isa, M: Message>(isa: I, w: &mut Writer<'_>, message: &M, form: Bare) -> Result<()> {
    if form == Bare::Open {
        let start = w.out.open();
        members(isa, w, message, start)?;
        w.out.close(start, b"{}");
        return spread(&mut w.out, start, w.limits);
    }
    w.descend()?;
    // It is the `flatc` style that shows what a FlexBuffer holds.
    w.style = if form == Bare::FlexBuffer { JsonStyle::Flatc } else { JsonStyle::Plain };
    let (start, written) = (w.out.open(), call!(isa => bare_value(&mut *w, message))?);
    w.style = JsonStyle::Plain;
    match (written, form) {
        (Some(number), Bare::Choice) => choice::finish(&mut w.out, start, number),
        (Some(_), _) => {}
        (None, Bare::Collection) => w.out.close(start, b"[]"),
        (None, _) => w.out.value().null(),
    }
    w.levels += 1;
    Ok(())
}

/// Reads a choice or a bare FlexBuffer.
pub fn read(r: &mut Reader<'_>, mut object: Object<'_>, form: Bare) -> Result<()> {
    if r.input.eat_null() {
        (0..object.slots() as u32).for_each(|index| object.clear(index));
        return Ok(());
    }
    let ty = object.ty();
    let field = match form {
        Bare::Choice => choice::member(r.input, |number| ty.by_number(number.into()))?,
        _ => &ty.fields[0],
    };
    // Only the `flatc` style reads a FlexBuffer as JSON. That learns no gaps, so none is kept under the wrong style.
    r.style = if form == Bare::FlexBuffer { JsonStyle::Flatc } else { JsonStyle::Plain };
    let read = general_field(r, &mut object, field);
    r.style = JsonStyle::Plain;
    read.map(drop)
}
