//! Reads the fixed arrays of structs, which Protobuf has as repeated fields.

use alloc::vec::Vec;

use super::context::{Context, STOP};
use super::lists::ReadAll;
use super::read::{Cursor, Read};
use crate::Error;
use crate::internal::protobuf::wire;
use crate::internal::simd::{Baseline, Isa};
use crate::typed::kinds::{Array, List};
use crate::typed::visit::{Mode, Place, Plain, Target};

impl<K> Array<K> {
    /// Reads the elements of an array. They must lie together, but may be packed or not.
    fn gather<'a, T: Default, const N: usize>(
        cx: &mut Context<'a>,
        mut from: (Cursor<'a, '_>, bool),
        mut into: Target<impl Place<[T; N]>>,
    ) -> usize
    where
        K: ReadAll<'a, T>,
    {
        let (field, start, mut elements) = (into.field, from.0.at(), Vec::new());
        let mut unknown_fields = Vec::new();
        let end = loop {
            let target = Target { field, place: Plain(&mut elements), mode: Mode::Merge };
            let mut next = if from.1 {
                List::<K>::read_packed(Baseline, cx, from.0, target)
            } else {
                List::<K>::read::<_, false>(Baseline, cx, from.0, target)
            };
            // The array must be whole before its struct can keep the unknown fields of an element.
            if next == STOP
                && let Some((inner, (resume, _))) = cx.cold().inner.take().zip(cx.cold().resume.take())
            {
                inner.append_to(&mut unknown_fields);
                next = resume;
            }
            from = match (from.0.next(field, K::WIRE_TYPE, next), from.0.next(field, wire::LENGTH, next)) {
                (Some(element), _) => (element, false),
                (_, Some(run)) => (run, true),
                _ => break next,
            };
        };
        let filled = match into.mode {
            _ if end == STOP => return STOP,
            Mode::Merge => Err(Error::invalid("the array is given twice")),
            _ => Self::set(&mut into.place, elements),
        };
        match filled {
            Err(error) => cx.fail(error.at(start as u32)),
            Ok(()) if unknown_fields.is_empty() => end,
            Ok(()) => {
                cx.cold().unknown_fields = unknown_fields;
                cx.pause(end, true)
            }
        }
    }
}

impl<'a, K: ReadAll<'a, T>, T: Default, const N: usize> Read<'a, [T; N]> for Array<K> {
    const IS_PACKABLE: bool = K::PACKS;
    const WIRE_TYPE: u32 = K::WIRE_TYPE;

    fn read<I: Isa, const GROUP: bool>(
        _: I,
        cx: &mut Context<'a>,
        from: Cursor<'a, '_>,
        into: Target<impl Place<[T; N]>>,
    ) -> usize {
        Self::gather(cx, (from, false), into)
    }

    fn read_packed<I: Isa>(
        _: I,
        cx: &mut Context<'a>,
        from: Cursor<'a, '_>,
        into: Target<impl Place<[T; N]>>,
    ) -> usize {
        Self::gather(cx, (from, true), into)
    }
}
