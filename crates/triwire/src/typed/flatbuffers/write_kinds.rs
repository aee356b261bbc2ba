//! How each kind of field is written to a FlatBuffer.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::cmp::Ordering;
use core::fmt::Debug;
use core::marker::PhantomData;

use super::Content;
use super::write::{Parts, TableVisitor, Write, Writer, rare_table, table};
use crate::in_place::{Byte, Inline, as_stored};
use crate::internal::flatbuffers::TableType;
use crate::internal::mem::output::Output;
use crate::internal::rules::Offset;
use crate::internal::simd::prefetch_pages_after;
use crate::typed::describe::{ELEMENT, Field};
use crate::typed::entry::{KEY, VALUE};
use crate::typed::kinds::{
    AnyStr, Array, Boxed, Bytes, Kind, List, Map, Numeric, Struct, TableKind, Text, Union, Value, union_tag,
};
use crate::typed::number::Number;
use crate::typed::visit::{Message, Visitor};
use crate::{Error, Result};

impl Writer<'_> {
    #[inline(always)]
    fn start_vector(&mut self, field: &Field, gap: usize, len: usize, align: usize) {
        match (field.offset, align.max(field.align.into())) {
            (Offset::WideWithLength, align) => self.builder.start_vector64(gap, len, align),
            (_, align) => self.builder.aligned_vector(gap, len, align),
        }
    }

    /// Writes a vector of `len` elements whose stored form is `bytes`.
    #[inline(always)]
    fn plain_vector(&mut self, field: &Field, gap: usize, (len, bytes): (usize, &[u8]), align: usize) {
        if field.offset != Offset::WideWithLength {
            return self.builder.plain_vector(gap, (len, bytes), align.max(field.align.into()));
        }
        self.start_vector(field, gap, len, align);
        self.builder.out.put_slice(bytes);
        self.builder.pad(0);
    }

    /// Writes a value that is otherwise inline, as a union holds a struct.
    fn out_of_line<T: Inline>(&mut self, value: &T, gap: usize) -> Result<()> {
        value.store(self.builder.union_struct(gap, T::SIZE, T::ALIGN));
        Ok(())
    }
}

impl<const E: u8, N: Number> Write<N> for Numeric<E> {
    const INLINE: Option<(usize, usize)> = Some((N::SIZE, N::ALIGN));
    const IS_NUMBER: bool = true;

    /// Whether there is a value is hard to predict, so no branch depends on it.
    #[inline(always)]
    fn store_or_zeros(value: Option<&N>, bytes: &mut [u8]) {
        N::from_word(value.map_or(0, |value| value.to_word())).store(bytes);
    }

    #[inline(always)]
    fn store(value: &N, bytes: &mut [u8]) {
        value.store(bytes);
    }

    #[inline(always)]
    fn as_stored(values: &[N]) -> Option<&[u8]> {
        as_stored(values)
    }

    #[inline(always)]
    fn store_all(out: &mut Output<'_>, values: &[N]) {
        match const { N::SIZE } {
            1 => out.put_each(values, |value| [value.to_word() as u8]),
            2 => out.put_each(values, |value| (value.to_word() as u16).to_le_bytes()),
            4 => out.put_each(values, |value| (value.to_word() as u32).to_le_bytes()),
            _ => out.put_each(values, |value| value.to_word().to_le_bytes()),
        }
    }

    fn write(w: &mut Writer<'_>, _: &'static Field, value: &N, gap: usize) -> Result<()> {
        w.out_of_line(value, gap)
    }
}

impl<M: Message + Inline> Write<M> for Struct {
    const INLINE: Option<(usize, usize)> = Some((M::SIZE, M::ALIGN));
    const IS_SORTED: bool = M::HAS_KEY;

    #[inline(always)]
    fn store(value: &M, bytes: &mut [u8]) {
        bytes.fill(0);
        value.store(bytes);
    }

    fn write(w: &mut Writer<'_>, _: &'static Field, value: &M, gap: usize) -> Result<()> {
        w.out_of_line(value, gap)
    }

    fn compare(a: &M, b: &M) -> Ordering {
        a.compare_keys(b)
    }
}

/// An array is part of its struct, which stores it.
impl<K, T: Inline, const N: usize> Write<[T; N]> for Array<K> {
    fn write(w: &mut Writer<'_>, _: &'static Field, value: &[T; N], gap: usize) -> Result<()> {
        w.out_of_line(value, gap)
    }
}

impl<S: AnyStr> Write<S> for Text {
    #[inline(always)]
    fn write(w: &mut Writer<'_>, _: &'static Field, value: &S, gap: usize) -> Result<()> {
        match value.block() {
            Some((block, len)) => w.builder.short_string(gap, block, len),
            None => w.builder.aligned_string(gap, value.text().as_bytes()),
        }
        Ok(())
    }
}

impl<C: Content, B: Byte> Write<Vec<B>> for Bytes<C> {
    const ELEMENT_HOLDS_TABLES: bool = true;

    #[inline]
    fn write(w: &mut Writer<'_>, field: &'static Field, value: &Vec<B>, gap: usize) -> Result<()> {
        let bytes = B::to_unsigned(value);
        // The other formats carry any bytes here, which a reader of this buffer would refuse.
        w.budget = w.budget.saturating_add(w.builder.limits().budget_for_more(bytes.len()));
        let limits = w.builder.limits();
        let has_unknown = C::check(bytes, (limits, w.levels, &mut w.budget)).map_err(Error::unplaced)?;
        if const { C::IS_MESSAGE }
            && has_unknown
            && w.ignore_unknown
            && let Some(known) = C::without_unknown(bytes, (limits, w.levels, &mut w.budget))?
        {
            w.plain_vector(field, gap, (known.len(), &known), 1);
            return Ok(());
        }
        w.plain_vector(field, gap, (bytes.len(), bytes), 1);
        Ok(())
    }

    fn write_element(w: &mut Writer<'_>, value: &Vec<B>, gap: usize) -> Result<()> {
        let gap = w.builder.bytes_wrapper(gap, w.levels)?;
        Self::write(w, ELEMENT, value, gap)
    }
}

impl<M: Message> Write<M> for TableKind {
    const HOLDS_TABLES: bool = true;
    const IS_SORTED: bool = M::HAS_KEY;

    #[inline(always)]
    fn write(w: &mut Writer<'_>, _: &'static Field, value: &M, gap: usize) -> Result<()> {
        table(w, value, gap)
    }

    #[inline(always)]
    fn write_rare(w: &mut Writer<'_>, value: &M, gap: usize) -> Result<()> {
        rare_table(w, value, gap)
    }

    #[inline]
    fn compare(a: &M, b: &M) -> Ordering {
        a.compare_keys(b)
    }
}

impl<K: Write<T>, T> Write<Box<T>> for Boxed<K> {
    const HOLDS_TABLES: bool = true;

    #[inline(always)]
    fn write(w: &mut Writer<'_>, field: &'static Field, value: &Box<T>, gap: usize) -> Result<()> {
        K::write(w, field, value, gap)
    }

    #[inline(always)]
    fn write_rare(w: &mut Writer<'_>, value: &Box<T>, gap: usize) -> Result<()> {
        K::write_rare(w, value, gap)
    }
}

/// NONE, which only a vector can hold, keeps the offset 0.
impl<M: Message> Write<M> for Union {
    const HOLDS_TABLES: bool = true;

    #[inline(always)]
    fn write(w: &mut Writer<'_>, _: &'static Field, value: &M, gap: usize) -> Result<()> {
        struct Member<'w, 'o, M>(&'w mut Writer<'o>, usize, Result<()>, PhantomData<M>);
        impl<M: Message> Visitor for Member<'_, '_, M> {
            #[inline(always)]
            fn visit<K: Kind<T>, T>(&mut self, _: &'static Field, value: Option<&T>, _: bool) {
                if let Some(value) = value {
                    self.2 = if const { M::TYPE.is_small() } {
                        <K as Write<T>>::write(self.0, ELEMENT, value, self.1)
                    } else {
                        K::write_rare(self.0, value, self.1)
                    };
                }
            }
        }
        #[inline(never)]
        fn member<M: Message>(w: &mut Writer<'_>, union: &M, gap: usize) -> Result<()> {
            let mut v = Member(w, gap, Ok(()), PhantomData::<M>);
            union.visit(&mut v);
            v.2
        }
        member(w, value, gap)
    }
}

/// The part of a table that holds the tag of a union, or the tags of a vector of them.
pub struct Tags<K>(pub K);

impl<K: Value<T>, T> Value<T> for Tags<K> {
    const IS_UNION: bool = K::IS_UNION;

    #[inline(always)]
    fn is_default(field: &Field, value: &T) -> bool {
        K::is_default(field, value)
    }
}

impl<M: Message> Write<M> for Tags<Union> {
    const INLINE: Option<(usize, usize)> = Some((M::TYPE.tag().size(), M::TYPE.tag().size()));

    #[inline(always)]
    fn store(value: &M, bytes: &mut [u8]) {
        bytes.copy_from_slice(&union_tag(value).to_le_bytes()[..M::TYPE.tag().size()]);
    }

    fn write(_: &mut Writer<'_>, _: &'static Field, _: &M, _: usize) -> Result<()> {
        unreachable!("a tag lies inline")
    }
}

impl<M: Message> Write<Vec<M>> for Tags<List<Union>> {
    fn write(w: &mut Writer<'_>, _: &'static Field, values: &Vec<M>, gap: usize) -> Result<()> {
        w.start_vector(ELEMENT, gap, values.len(), M::TYPE.tag().size());
        Tags::<Union>::store_all(&mut w.builder.out, values);
        w.builder.pad(0);
        Ok(())
    }
}

impl<K: Write<T>, T> Write<Vec<T>> for List<K> {
    const HOLDS_TABLES: bool = K::ELEMENT_HOLDS_TABLES;

    #[inline(always)]
    fn write(w: &mut Writer<'_>, field: &'static Field, values: &Vec<T>, gap: usize) -> Result<()> {
        let align = K::INLINE.map_or(4, |inline| inline.1);
        if let Some(bytes) = K::as_stored(values) {
            w.plain_vector(field, gap, (values.len(), bytes), align);
            return Ok(());
        }
        w.start_vector(field, gap, values.len(), align);
        if const { K::IS_SORTED } && !values.is_sorted_by(|a, b| K::compare(a, b).is_le()) {
            return sorted::<K, T>(w, values);
        }
        elements::<K, T>(w, values.as_slice())
    }
}

#[inline]
fn elements<K: Write<T>, T>(w: &mut Writer<'_>, values: &[T]) -> Result<()> {
    if const { K::INLINE.is_some() } {
        K::store_all(&mut w.builder.out, values);
        if const { matches!(K::INLINE, Some((size, _)) if size % 4 != 0) } {
            w.builder.pad(0);
        }
        return Ok(());
    }
    let first = w.builder.gaps(values.len());
    for (position, value) in values.iter().enumerate() {
        prefetch_pages_after::<1, T>(value, size_of::<T>());
        K::write_element(w, value, first + 4 * position).map_err(|error| error.in_element(position))?;
    }
    Ok(())
}

/// As [`elements`], in the order of their keys. Equal keys keep their order.
#[inline(never)]
fn sorted<K: Write<T>, T>(w: &mut Writer<'_>, values: &[T]) -> Result<()> {
    let order = stable_order(values.len(), &|a, b| K::compare(&values[a], &values[b]));
    let first = w.builder.gaps(if K::INLINE.is_some() { 0 } else { values.len() });
    for (position, index) in order.into_iter().enumerate() {
        match K::INLINE {
            Some(_) => K::store_all(&mut w.builder.out, &values[index..=index]),
            None => K::write_element(w, &values[index], first + 4 * position)
                .map_err(|error| error.in_element(index))?,
        }
    }
    w.builder.pad(0);
    Ok(())
}

/// It is not generic, since a sort is a lot of code.
fn stable_order(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<_> = (0..len).collect();
    order.sort_by(|&a, &b| compare(a, b));
    order
}

struct Entry<'e, KK, VK, K, V>(&'e K, &'e V, PhantomData<(KK, VK)>);

impl<KK: Write<K>, VK: Write<V>, K, V> Entry<'_, KK, VK, K, V> {
    /// The size of the key and of the value, and whether the value is written first.
    const SIZES: (u16, u16, bool) = {
        const fn rank(inline: Option<(usize, usize)>) -> (u16, usize) {
            match inline {
                Some((size, _)) => (size as u16, 2 * size),
                // Offsets come first among the parts of four bytes.
                None => (4, 9),
            }
        }
        let (key, value) = (rank(KK::INLINE), rank(VK::INLINE));
        (key.0, value.0, value.1 > key.1)
    };
    const FIELDS: &'static [(u16, u16)] = &match Self::SIZES {
        (key, value, true) => [(1, value), (0, key)],
        (key, value, false) => [(0, key), (1, value)],
    };
    const TYPE: &'static TableType = &TableType::new(Self::FIELDS);
}

impl<KK: Write<K>, VK: Write<V>, K, V> Parts for Entry<'_, KK, VK, K, V> {
    const LAYOUT: (&'static TableType, usize) = (Self::TYPE, if Self::FIELDS[0].1 == 8 { 8 } else { 4 });
    type Stored = [u64; 1];

    #[inline(always)]
    fn list(&self, v: &mut impl TableVisitor) {
        if Self::SIZES.2 {
            v.part::<VK, V>(VALUE, Some(self.1), true);
        }
        v.part::<KK, K>(KEY, Some(self.0), true);
        if !Self::SIZES.2 {
            v.part::<VK, V>(VALUE, Some(self.1), true);
        }
    }
}

impl<KK: Write<K>, VK: Write<V>, K: Debug, V> Write<BTreeMap<K, V>> for Map<KK, VK> {
    const HOLDS_TABLES: bool = true;

    #[inline]
    fn write(w: &mut Writer<'_>, field: &'static Field, map: &BTreeMap<K, V>, gap: usize) -> Result<()> {
        w.start_vector(field, gap, map.len(), 4);
        let first = w.builder.gaps(map.len());
        for (position, (key, value)) in map.iter().enumerate() {
            let entry = &Entry::<KK, VK, K, V>(key, value, PhantomData);
            table(&mut *w, entry, first + 4 * position).map_err(|error| error.in_key(key))?;
        }
        Ok(())
    }
}
