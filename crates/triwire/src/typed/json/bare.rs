//! Messages that the `plain` style shows as the bare value of one field.

use super::read::{Reader, read_one};
use super::write::{Writer, bare_value};
use crate::json::choice;
use crate::simd::Isa;
use crate::typed::describe::Bare;
use crate::typed::visit::{self, Bits, Message, Mode};
use crate::{JsonStyle, Result, call};

#[inline]
pub fn write<I: Isa, M: Message>(isa: I, w: &mut Writer<'_>, message: &M, form: Bare) -> Result<()> {
    w.descend()?;
    // It is the `flatc` style that shows what a FlexBuffer holds.
    w.style = if form == Bare::FlexBuffer { JsonStyle::Flatc } else { JsonStyle::Plain };
    let (start, written) = (w.out.open(), call!(isa => bare_value(&mut *w, message))?);
    w.style = JsonStyle::Plain;
    match (written, form) {
        (Some(number), Bare::Choice) => choice::check_written(number, &w.out.out.written()[start..])?,
        (Some(_), _) => {}
        (None, Bare::Collection) => w.out.close(start, b"[]"),
        (None, _) => w.out.value().null(),
    }
    w.levels += 1;
    Ok(())
}

#[inline]
pub fn read<I: Isa, M: Message>(
    isa: I,
    r: &mut Reader<'_>,
    message: &mut M,
    mode: Mode,
    form: Bare,
) -> Result<()> {
    let field = match form {
        Bare::Collection if r.input.peek() == b'n' => {
            return Err(r.input.wrong_type("an array or an object"));
        }
        Bare::Choice | Bare::FlexBuffer if r.input.eat_null() => {
            visit::end(message, mode, M::Bits::NONE);
            return Ok(());
        }
        Bare::Choice => choice::member(r.input, |number| M::TYPE.by_number(number.into()))?,
        _ => &M::TYPE.fields[0],
    };
    r.style = if form == Bare::FlexBuffer { JsonStyle::Flatc } else { JsonStyle::Plain };
    let read = call!(isa => read_one(&mut *r, message, field, mode));
    r.style = JsonStyle::Plain;
    read.map(drop)
}
