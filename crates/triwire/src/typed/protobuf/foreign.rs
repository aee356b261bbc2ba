//! Reads and writes another library's message as Protobuf, through its twin.

use super::context::{Context, STOP};
use super::lists::ReadAll;
use super::measure::Measure;
use super::read::{Cursor, Read};
use super::write::{Write, Writer};
use crate::internal::simd::Isa;
use crate::typed::describe::Field;
use crate::typed::foreign::{Foreign, Library, Twin};
use crate::typed::kinds::TableKind;
use crate::typed::visit::{Mode, Place, Plain, Target};
use crate::unknown::LOST;
use crate::{Error, Limits, Result};

/// Each further part of a message converts all that came before it, which is charged this much for each byte.
const MERGING: u64 = 16;

impl<L: Library<T>, M: Twin, T> Measure<T> for Foreign<L, M> {
    fn len(field: &Field, value: &T, levels: u32) -> usize {
        Self::twin_of(value, &Limits::new()).map_or(0, |twin| TableKind::len(field, &twin, levels))
    }
}

impl<L: Library<T>, M: Twin, T> Write<T> for Foreign<L, M> {
    #[inline(always)]
    fn write<I: Isa>(isa: I, w: &mut Writer<'_>, field: &'static Field, value: &T) -> Result<()> {
        TableKind::write(isa, w, field, &Self::twin_of(value, w.limits)?)
    }
}

impl<'a, L: Library<T>, M: Twin, T: Default> ReadAll<'a, T> for Foreign<L, M> {}

impl<'a, L: Library<T>, M: Twin, T: Default> Read<'a, T> for Foreign<L, M> {
    const IS_LARGE: bool = true;

    #[inline(always)]
    fn read<I: Isa, const GROUP: bool>(
        isa: I,
        cx: &mut Context<'a>,
        from: Cursor<'a, '_>,
        mut into: Target<impl Place<T>>,
    ) -> usize {
        let ((value, mode), budget) = (into.place.open(into.mode), cx.budget);
        let (earlier, mode) = match mode {
            Mode::Merge => {
                let bytes = L::encode(value);
                if !cx.charge(MERGING * bytes.len() as u64, from.at()) {
                    return STOP;
                }
                (Self::twin_in(&bytes, &cx.limits), mode)
            }
            _ => (Ok(M::default()), Mode::Fresh),
        };
        let fail = |cx: &mut Context<'_>, error: Error| cx.fail(error.at(from.at() as u32));
        let mut twin = match earlier {
            Ok(twin) => twin,
            Err(error) => return fail(cx, error),
        };
        let into = Target { field: into.field, place: Plain(&mut twin), mode };
        let next = TableKind::read::<I, GROUP>(isa, cx, from, into);
        if next == STOP {
            return STOP;
        }
        let has_lost;
        (*value, has_lost) = match Self::value_of(&twin, &cx.limits, (budget - cx.budget, cx.budget)) {
            Ok(converted) => converted,
            Err(error) => return fail(cx, error),
        };
        if has_lost {
            cx.cold().unknown_fields.push(LOST);
            return cx.pause(next, true);
        }
        next
    }
}
