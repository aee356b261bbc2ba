//! How each kind of field is read from a FlatBuffer.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::fmt::Debug;
use core::mem::ManuallyDrop;

use super::Content;
use super::read::{Read, Reader, Source, table};
use crate::in_place::Inline;
use crate::internal::mem::input;
use crate::internal::simd::Baseline;
use crate::typed::describe::{ELEMENT, Field, Type};
use crate::typed::entry::Entry;
use crate::typed::filling::{Filling, Overwriting};
use crate::typed::kinds::{
    Array, Boxed, Bytes, Kind, List, Map, Numeric, OwnedStr, Struct, TableKind, Text, Union, Value,
};
use crate::typed::number::Number;
use crate::typed::owned_bytes::OwnedBytes;
use crate::typed::protobuf::write_field;
use crate::typed::stack::{self, aside, with_place};
use crate::typed::visit::{Message, Mode, OneField, Place, Plain, Target, open_box, visit_one};
use crate::{Error, Result};

/// What an allocation takes beside its content. Shared data can cause a great many small ones.
const ALLOCATION: u64 = 24;

impl Reader<'_> {
    /// Counts an allocation of `bytes` that the data at `at` causes.
    #[inline(always)]
    pub(super) fn allocate(&mut self, at: u32, bytes: u64) -> Result<()> {
        self.verifier.charge(at, ALLOCATION + bytes)
    }

    #[inline(always)]
    fn inline<T: Inline>(&self, at: u32) -> Result<T> {
        Ok(T::load(self.verifier.reader.slice(at, T::SIZE as u32)?))
    }
}

impl<const E: u8, N: Number> Read<N> for Numeric<E> {
    const SIZE: Option<u32> = Some(N::SIZE as u32);

    #[inline(always)]
    fn load_all(vec: &mut Vec<N>, bytes: &[u8]) -> bool {
        let takes_any = const { !matches!(N::ENUM, Some(declared) if declared.closed) };
        takes_any && Struct::load_all(vec, bytes)
    }

    #[inline(always)]
    fn read(r: &mut Reader<'_>, from: Source, into: Target<&mut impl Place<N>>) -> Result<bool> {
        let value = r.inline(from.at)?;
        if const { N::ENUM.is_some() } && !into.field.is_map_value && !Self::is_declared(&value) {
            r.strays.extend(write_field::<Self, N>(into.field, &value)?);
            return Ok(false);
        }
        into.place.set(value);
        Ok(true)
    }
}

impl<M: Inline> Read<M> for Struct {
    const SIZE: Option<u32> = Some(M::SIZE as u32);

    #[inline(always)]
    fn load_all(vec: &mut Vec<M>, bytes: &[u8]) -> bool {
        aside::<M, _>(|| vec.extend(bytes.chunks_exact(M::SIZE).map(M::load)));
        true
    }

    #[inline(always)]
    fn read(r: &mut Reader<'_>, from: Source, into: Target<&mut impl Place<M>>) -> Result<bool> {
        aside::<M, _>(
            #[inline(always)]
            || r.inline(from.at).map(|value| into.place.set(value)),
        )?;
        Ok(true)
    }
}

/// An array is part of its struct, which loads it.
impl<K, T: Inline, const N: usize> Read<[T; N]> for Array<K> {
    fn read(r: &mut Reader<'_>, from: Source, into: Target<&mut impl Place<[T; N]>>) -> Result<bool> {
        Struct::read(r, from, into)
    }
}

impl<S: OwnedStr> Read<S> for Text {
    #[inline(always)]
    fn read(r: &mut Reader<'_>, from: Source, into: Target<&mut impl Place<S>>) -> Result<bool> {
        #[inline]
        fn text<S: OwnedStr>(r: &mut Reader<'_>, value: &mut S, field: &Field, at: u32) -> Result<()> {
            let range = r.verifier.reader.string(r.follow(field, at)?)?;
            r.allocate(at, range.len() as u64)?;
            let rest = &r.verifier.buffer[range.start as usize..];
            match input::Text::at_start(Baseline, rest, range.len()) {
                Some(text) => value.assign(text),
                None => {
                    let bytes = &rest[..range.len()];
                    value.assign_str(str::from_utf8(bytes).map_err(|_| Error::not_utf8(range.start, bytes))?);
                }
            }
            Ok(())
        }
        text(r, into.place.open(into.mode).0, into.field, from.at).map(|()| true)
    }
}

impl<C: Content, T: OwnedBytes> Read<T> for Bytes<C> {
    #[inline]
    fn read(r: &mut Reader<'_>, from: Source, into: Target<&mut impl Place<T>>) -> Result<bool> {
        let (start, bytes) = r.bytes(into.field, from.at)?;
        let left = (r.verifier.limits, r.levels, &mut r.verifier.budget);
        let has_unknown = C::check(bytes, left).map_err(|error| error.within(start.into(), (1, 1)))?;
        into.place.open(into.mode).0.assign(bytes, r.shared);
        if const { C::IS_MESSAGE } && has_unknown {
            r.has_met_unknown = true;
            let left = (r.verifier.limits, r.levels, &mut r.verifier.budget);
            if !r.keeps_unknown
                && let Some(known) = C::without_unknown(bytes, left)?
            {
                into.place.set(T::from_vec(known));
            }
        }
        Ok(true)
    }

    fn read_element(r: &mut Reader<'_>, from: Source, into: Target<&mut impl Place<T>>) -> Result<bool> {
        let wrapper = r.verifier.table(r.follow(ELEMENT, from.at)?, r.levels)?;
        r.pass_over(&wrapper, 1..usize::MAX);
        match wrapper.field(0) {
            Some(at) => return Self::read(r, Source { at, ..from }, into),
            None => into.place.open(into.mode).0.empty(),
        }
        Ok(true)
    }
}

impl<M: Message> Read<M> for TableKind {
    #[inline(always)]
    fn read(r: &mut Reader<'_>, from: Source, into: Target<&mut impl Place<M>>) -> Result<bool> {
        Self::read_pointee(r, (from.at, r.follow(ELEMENT, from.at)?), into)
    }

    #[inline(always)]
    fn read_pointee(
        r: &mut Reader<'_>,
        (_, at): (u32, u32),
        into: Target<&mut impl Place<M>>,
    ) -> Result<bool> {
        let (message, mode) = into.place.open(into.mode);
        table(r, message, at, mode).map(|()| true)
    }
}

impl<K: Read<T>, T: Default> Read<Box<T>> for Boxed<K> {
    const SIZE: Option<u32> = K::SIZE;

    #[inline(always)]
    fn read(r: &mut Reader<'_>, from: Source, into: Target<&mut impl Place<Box<T>>>) -> Result<bool> {
        r.allocate(from.at, size_of::<T>() as u64)?;
        let (value, mode) = open_box(into.place, into.mode);
        K::read(r, from, Target { field: into.field, place: &mut Plain(value), mode })
    }
}

/// An unknown tag is NONE, with a mark of the loss. A value without a tag is NONE too.
impl<M: Message> Read<M> for Union {
    const UNION: Option<&'static Type> = Some(M::TYPE);

    #[inline(always)]
    fn read(r: &mut Reader<'_>, from: Source, into: Target<&mut impl Place<M>>) -> Result<bool> {
        let (union, mode) = into.place.open(into.mode);
        member(r, union, from, mode)
    }

    #[inline(always)]
    fn read_element(r: &mut Reader<'_>, from: Source, into: Target<&mut impl Place<M>>) -> Result<bool> {
        Self::read(r, from, into).map(|_| true)
    }
}

#[inline(never)]
fn member<M: Message>(r: &mut Reader<'_>, union: &mut M, from: Source, mode: Mode) -> Result<bool> {
    struct Member<'r, 'a>(&'r mut Reader<'a>, (u32, u32), Mode, ManuallyDrop<Result<bool>>);
    impl OneField for Member<'_, '_> {
        #[inline(always)]
        fn visit<K: Kind<T>, T>(&mut self, _: &'static Field, mut place: impl Place<T>) {
            let into = Target { field: ELEMENT, place: &mut place, mode: self.2 };
            self.3 = ManuallyDrop::new(<K as Read<T>>::read_pointee(self.0, self.1, into));
        }
    }
    let tag = r.verifier.reader.union_tag(M::TYPE.tag(), from.tag)?;
    let Some(field) = M::TYPE.by_tag(tag) else {
        aside::<M, _>(|| *union = M::default());
        if tag != 0 {
            r.lose();
        }
        // A member from a newer schema satisfies a required union, unless it is dropped.
        return Ok(tag != 0 && r.keeps_unknown);
    };
    let target = r.follow(ELEMENT, from.at)?;
    let mut v = Member(r, (from.at, target), mode, ManuallyDrop::new(Ok(false)));
    visit_one(union, field.index, &mut v);
    ManuallyDrop::into_inner(v.3)
}

impl<K: Read<T>, T: Default> Read<Vec<T>> for List<K> {
    const UNION: Option<&'static Type> = K::UNION;

    #[inline(always)]
    fn read(r: &mut Reader<'_>, from: Source, into: Target<&mut impl Place<Vec<T>>>) -> Result<bool> {
        elements::<K, T>(r, into.place.open(into.mode).0, from, into.field).map(|()| true)
    }
}

#[inline(never)]
fn elements<K: Read<T>, T: Default>(
    r: &mut Reader<'_>,
    vec: &mut Vec<T>,
    from: Source,
    field: &'static Field,
) -> Result<()> {
    let size = K::SIZE.unwrap_or(4);
    let tag_size = const { if let Some(union) = K::UNION { Some(union.tag().size() as u32) } else { None } };
    let (tags, values) = match tag_size {
        Some(size) => {
            r.verifier.union_vectors(from.tag, from.at, size).map(|(tags, values)| (tags.start, values))?
        }
        None => (0, r.vector(field, from.at, size)?),
    };
    r.allocate(from.at, u64::from(values.len) * size_of::<T>() as u64)?;
    let mut list = Overwriting::new(vec, Mode::Reuse);
    if list.spare() < values.len as usize {
        list.grow(values.len as usize, |_| true);
    }
    // Inline values have no allocations to reuse, so the vector is empty by now.
    if K::SIZE.is_some() && K::load_all(vec, r.verifier.reader.slice(values.start, values.len * size)?) {
        return Ok(());
    }
    let mut list = Overwriting::new(vec, Mode::Reuse);
    // An inline element needs `field` to report an unknown enum number. Any other gets `ELEMENT`, since only the
    // field's own offset can be a wide one.
    let field = if K::SIZE.is_some() { field } else { ELEMENT };
    for (position, at) in (0..).zip(values.positions(size)) {
        let (from, (element, mode)) =
            (Source { at, tag: tag_size.map(|size| tags + position * size) }, list.next());
        if !K::read_element(r, from, Target { field, place: &mut Plain(element), mode })
            .map_err(|error| error.in_element(position))?
        {
            list.undo();
        }
    }
    list.close();
    Ok(())
}

impl<KK, VK, K, V> Read<BTreeMap<K, V>> for Map<KK, VK>
where
    KK: Kind<K> + 'static,
    VK: Kind<V> + 'static,
    K: Default + Ord + Debug + 'static,
    V: Default + 'static,
{
    #[inline]
    fn read(r: &mut Reader<'_>, from: Source, into: Target<&mut impl Place<BTreeMap<K, V>>>) -> Result<bool> {
        let (field, map) = (into.field, into.place.open(into.mode).0);
        let entries = r.vector(field, from.at, 4)?;
        r.allocate(from.at, Map::<KK, VK>::memory::<K, V>(entries.len as usize))?;
        map.clear();
        with_place(
            #[inline(always)]
            |place| {
                for (position, at) in entries.positions(4).enumerate() {
                    let entry = stack::fill::<Entry<KK, VK, K, V>>(place);
                    let read = r.follow(ELEMENT, at).and_then(|start| {
                        table(&mut *r, &mut *entry, start, Mode::Fresh)?;
                        entry.check_value(field).map_err(|error| error.at(start))
                    });
                    read.map_err(|error| error.at(at).in_element(position))?;
                    if VK::is_declared(&entry.value) {
                        stack::take(place, |entry| drop(map.insert(entry.key, entry.value)));
                    } else {
                        let stray = stack::take(place, |entry| {
                            write_field::<Self, _>(field, &(entry.key, entry.value))
                        });
                        r.strays.extend(stray.transpose()?.unwrap_or_default());
                    }
                }
                Ok(true)
            },
        )
    }
}
