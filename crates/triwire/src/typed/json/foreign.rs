//! Reads and writes another library's message as JSON, through its twin.

use super::read::{Read, Reader};
use super::slots::{ReadOther, ValueRef};
use super::write::{Before, Write, Writer};
use crate::Result;
use crate::internal::simd::Isa;
use crate::typed::describe::Field;
use crate::typed::foreign::{Foreign, Library, Twin};
use crate::typed::kinds::TableKind;
use crate::typed::visit::{Mode, Place};

impl<L: Library<T>, M: Twin, T> Write<T> for Foreign<L, M> {
    #[inline(always)]
    fn write<I: Isa>(isa: I, w: &mut Writer<'_>, before: Before, value: &T) -> Result<()> {
        TableKind::write(isa, w, before, &Self::twin_of(value, w.limits)?)
    }
}

impl<L: Library<T>, M: Twin, T: Default> Read<T> for Foreign<L, M> {
    const HOLDS_NULL: bool = <TableKind as Read<M>>::HOLDS_NULL;

    fn value_ref(value: &mut T) -> ValueRef<'_> {
        ValueRef::other::<Self, _>(value)
    }

    fn fill(place: &mut impl Place<T>) {
        place.open(Mode::Fresh);
    }
}

impl<L: Library<T>, M: Twin, T> ReadOther<T> for Foreign<L, M> {
    fn read(r: &mut Reader<'_>, value: &mut T, field: &'static Field) -> Result<()> {
        let (at, budget, mut twin) = (r.input.position(), r.budget, M::default());
        r.read(ValueRef::message(&mut twin), field)?;
        let converted =
            Self::whole_value_of(&twin, r.limits, (budget - r.budget, r.budget), r.ignore_unknown);
        *value = converted.map_err(|error| error.at(at))?;
        Ok(())
    }
}
