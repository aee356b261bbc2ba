//! Messages that the `plain` style shows as the bare value of one field.

use super::open;
use super::read::{Read, Reader, read_one};
use super::write::{Writer, bare_value, members};
use crate::json::choice;
use crate::json::open::spread;
use crate::simd::Isa;
use crate::typed::describe::{Bare, Field};
use crate::typed::kinds::Kind;
use crate::typed::visit::{self, Bits, Message, Mode, OneField, Place, Target, visit_one};
use crate::{JsonStyle, Result, call};

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn write<I: Isa, M: Message>(isa: I, w: &mut Writer<'_>, message: &M, form: Bare) -> Result<()> {
    if form == Bare::Open {
        let start = w.out.open();
        members(isa, w, message)?;
        w.out.close(start, b"{}");
        return spread(&mut w.out, start, w.limits);
    }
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

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn read<I: Isa, M: Message>(
    isa: I,
    r: &mut Reader<'_>,
    message: &mut M,
    mode: Mode,
    form: Bare,
) -> Result<()> {
    let field = match form {
        Bare::Open => return open::read(isa, r, message, mode),
        Bare::Collection if r.input.peek() == b'n' => {
            return Err(r.input.wrong_type("an array or an object"));
        }
        Bare::Collection => {
            let mut v = Collection(isa, r, mode, Ok(false));
            visit_one(message, 0, &mut v);
            return v.3.map(drop);
        }
        Bare::Choice | Bare::FlexBuffer if r.input.eat_null() => {
            visit::end(message, mode, M::Bits::NONE);
            return Ok(());
        }
        Bare::Choice => choice::member(r.input, |number| M::TYPE.by_number(number.into()))?,
        Bare::FlexBuffer => &M::TYPE.fields[0],
    };
    r.style = if form == Bare::FlexBuffer { JsonStyle::Flatc } else { JsonStyle::Plain };
    let read = call!(isa => read_one(&mut *r, message, field, mode));
    r.style = JsonStyle::Plain;
    read.map(drop)
}

/// Reads a list or a map, which is there, with no call on the way.
struct Collection<'r, 'a, I>(I, &'r mut Reader<'a>, Mode, Result<bool>);

impl<I: Isa> OneField for Collection<'_, '_, I> {
    #[inline(always)]
    fn visit<K: Kind<T>, T>(&mut self, field: &'static Field, mut place: impl Place<T>) {
        self.3 = <K as Read<T>>::read(self.0, self.1, Target { field, place: &mut place, mode: self.2 });
    }
}
