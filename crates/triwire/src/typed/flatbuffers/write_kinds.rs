//! How each kind of field is written to a FlatBuffer.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cmp::Ordering;
use core::marker::PhantomData;
use core::ops::Deref;

use super::Content;
use super::parts::Storable;
use super::write::{Defaults, TableVisitor, Write, Writer, rare_table, table};
use crate::in_place::{Byte, Inline, as_stored};
use crate::internal::mem::output::Output;
use crate::internal::rules::Offset;
use crate::internal::simd::prefetch_pages_after;
use crate::typed::describe::{ELEMENT, Field};
use crate::typed::kinds::{
    AnyStr, Array, Boxed, Bytes, List, Numeric, Struct, TableKind, Text, Union, Value, union_tag,
};
use crate::typed::number::Number;
use crate::typed::owned_bytes::OwnedBytes;
use crate::typed::visit::Message;
use crate::{Error, Result};

impl<D> Writer<'_, D> {
    /// Fails if `more` bytes would pass the limit on size. A view may borrow the same data many times over, so its
    /// own size does not bound the output.
    #[inline(always)]
    pub(super) fn check_room(&self, more: usize) -> Result<()> {
        // The first four bytes may be a size prefix, which does not count.
        self.builder.limits().check_size(more.saturating_add(self.builder.out.len() - 4)).map(drop)
    }

    #[inline(always)]
    pub(super) fn start_vector(&mut self, field: &Field, gap: usize, len: usize, align: usize) {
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

    fn write(w: &mut Writer<'_, impl Defaults>, _: &'static Field, value: &N, gap: usize) -> Result<()> {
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

    fn write(w: &mut Writer<'_, impl Defaults>, _: &'static Field, value: &M, gap: usize) -> Result<()> {
        w.out_of_line(value, gap)
    }

    fn compare(a: &M, b: &M) -> Ordering {
        a.compare_keys(b)
    }
}

/// An array is part of its struct, which stores it.
impl<K, T: Inline, const N: usize> Write<[T; N]> for Array<K> {
    fn write(w: &mut Writer<'_, impl Defaults>, _: &'static Field, value: &[T; N], gap: usize) -> Result<()> {
        w.out_of_line(value, gap)
    }
}

impl<S: AnyStr> Write<S> for Text {
    #[inline(always)]
    fn write(w: &mut Writer<'_, impl Defaults>, _: &'static Field, value: &S, gap: usize) -> Result<()> {
        match value.block() {
            Some((block, len)) => w.builder.short_string(gap, block, len),
            None => {
                if const { S::IS_BORROWED } {
                    w.check_room(value.text().len())?;
                }
                w.builder.aligned_string(gap, value.text().as_bytes());
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn as_text(value: &S) -> Option<&[u8]> {
        Some(value.text().as_bytes())
    }
}

impl<C: Content> Bytes<C> {
    #[inline(always)]
    fn write_bytes(w: &mut Writer<'_, impl Defaults>, field: &Field, bytes: &[u8], gap: usize) -> Result<()> {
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
}

impl<C: Content, T: OwnedBytes> Write<T> for Bytes<C> {
    const ELEMENT_HOLDS_TABLES: bool = true;

    #[inline]
    fn write(w: &mut Writer<'_, impl Defaults>, field: &'static Field, value: &T, gap: usize) -> Result<()> {
        Self::write_bytes(w, field, value.bytes(), gap)
    }

    fn write_element(w: &mut Writer<'_, impl Defaults>, value: &T, gap: usize) -> Result<()> {
        let gap = w.builder.bytes_wrapper(gap, w.levels)?;
        Self::write(w, ELEMENT, value, gap)
    }
}

impl<C: Content, B: Byte> Write<&[B]> for Bytes<C> {
    const ELEMENT_HOLDS_TABLES: bool = true;

    #[inline]
    fn write(
        w: &mut Writer<'_, impl Defaults>,
        field: &'static Field,
        value: &&[B],
        gap: usize,
    ) -> Result<()> {
        w.check_room(value.len())?;
        Self::write_bytes(w, field, B::to_unsigned(value), gap)
    }

    fn write_element(w: &mut Writer<'_, impl Defaults>, value: &&[B], gap: usize) -> Result<()> {
        let gap = w.builder.bytes_wrapper(gap, w.levels)?;
        Self::write(w, ELEMENT, value, gap)
    }
}

impl<M: Storable> Write<M> for TableKind {
    const HOLDS_TABLES: bool = true;
    const IS_SORTED: bool = M::Layout::HAS_KEY;

    #[inline(always)]
    fn write(w: &mut Writer<'_, impl Defaults>, _: &'static Field, value: &M, gap: usize) -> Result<()> {
        table(w, value, gap)
    }

    #[inline(always)]
    fn write_rare(w: &mut Writer<'_, impl Defaults>, value: &M, gap: usize) -> Result<()> {
        rare_table(w, value, gap)
    }

    #[inline]
    fn compare(a: &M, b: &M) -> Ordering {
        a.order(b)
    }
}

impl<K: Write<T>, T> Write<Box<T>> for Boxed<K> {
    const HOLDS_TABLES: bool = true;

    #[inline(always)]
    fn write(
        w: &mut Writer<'_, impl Defaults>,
        field: &'static Field,
        value: &Box<T>,
        gap: usize,
    ) -> Result<()> {
        K::write(w, field, value, gap)
    }

    #[inline(always)]
    fn write_rare(w: &mut Writer<'_, impl Defaults>, value: &Box<T>, gap: usize) -> Result<()> {
        K::write_rare(w, value, gap)
    }
}

impl<K: Write<T>, T> Write<&T> for Boxed<K> {
    const HOLDS_TABLES: bool = true;

    #[inline(always)]
    fn write(w: &mut Writer<'_, impl Defaults>, field: &'static Field, value: &&T, gap: usize) -> Result<()> {
        w.check_room(0)?;
        K::write(w, field, value, gap)
    }
}

/// NONE, which only a vector can hold, keeps the offset 0.
impl<M: Storable> Write<M> for Union {
    const HOLDS_TABLES: bool = true;

    #[inline(always)]
    fn write(w: &mut Writer<'_, impl Defaults>, _: &'static Field, value: &M, gap: usize) -> Result<()> {
        struct Member<'w, 'o, D, M>(&'w mut Writer<'o, D>, usize, Result<()>, PhantomData<M>);
        impl<D: Defaults, M: Storable> TableVisitor for Member<'_, '_, D, M> {
            #[inline(always)]
            fn part<K: Write<T>, T>(&mut self, _: &'static Field, value: Option<&T>, _: bool) {
                if let Some(value) = value {
                    self.2 = if const { M::DESCRIPTION.is_small() } {
                        K::write(self.0, ELEMENT, value, self.1)
                    } else {
                        K::write_rare(self.0, value, self.1)
                    };
                }
            }
        }
        #[inline(never)]
        fn member<M: Storable>(w: &mut Writer<'_, impl Defaults>, union: &M, gap: usize) -> Result<()> {
            let mut v = Member(w, gap, Ok(()), PhantomData::<M>);
            union.visit_parts(&mut v);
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

impl<M: Storable> Write<M> for Tags<Union> {
    const INLINE: Option<(usize, usize)> = Some((M::DESCRIPTION.tag().size(), M::DESCRIPTION.tag().size()));

    #[inline(always)]
    fn store(value: &M, bytes: &mut [u8]) {
        bytes.copy_from_slice(&union_tag(value).to_le_bytes()[..M::DESCRIPTION.tag().size()]);
    }

    fn write(_: &mut Writer<'_, impl Defaults>, _: &'static Field, _: &M, _: usize) -> Result<()> {
        unreachable!("a tag lies inline")
    }
}

impl<M: Storable, L: Deref<Target = [M]>> Write<L> for Tags<List<Union>>
where
    Self: Value<L>,
{
    fn write(w: &mut Writer<'_, impl Defaults>, _: &'static Field, values: &L, gap: usize) -> Result<()> {
        w.start_vector(ELEMENT, gap, values.len(), M::DESCRIPTION.tag().size());
        Tags::<Union>::store_all(&mut w.builder.out, values);
        w.builder.pad(0);
        Ok(())
    }
}

impl<K: Write<T>, T> Write<Vec<T>> for List<K> {
    const HOLDS_TABLES: bool = K::ELEMENT_HOLDS_TABLES;

    #[inline(always)]
    fn write(
        w: &mut Writer<'_, impl Defaults>,
        field: &'static Field,
        values: &Vec<T>,
        gap: usize,
    ) -> Result<()> {
        vector::<K, T>(w, field, values, gap)
    }
}

impl<K: Write<T>, T> Write<&[T]> for List<K> {
    const HOLDS_TABLES: bool = K::ELEMENT_HOLDS_TABLES;

    #[inline(always)]
    fn write(
        w: &mut Writer<'_, impl Defaults>,
        field: &'static Field,
        values: &&[T],
        gap: usize,
    ) -> Result<()> {
        w.check_room(values.len().saturating_mul(K::INLINE.map_or(4, |inline| inline.0)))?;
        vector::<K, T>(w, field, values, gap)
    }
}

#[inline(always)]
fn vector<K: Write<T>, T>(
    w: &mut Writer<'_, impl Defaults>,
    field: &Field,
    values: &[T],
    gap: usize,
) -> Result<()> {
    let align = K::INLINE.map_or(4, |inline| inline.1);
    if let Some(bytes) = K::as_stored(values) {
        w.plain_vector(field, gap, (values.len(), bytes), align);
        return Ok(());
    }
    w.start_vector(field, gap, values.len(), align);
    if const { K::IS_SORTED } && !values.is_sorted_by(|a, b| K::compare(a, b).is_le()) {
        return sorted::<K, T>(w, values);
    }
    elements::<K, T>(w, values)
}

#[inline]
fn elements<K: Write<T>, T>(w: &mut Writer<'_, impl Defaults>, values: &[T]) -> Result<()> {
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
fn sorted<K: Write<T>, T>(w: &mut Writer<'_, impl Defaults>, values: &[T]) -> Result<()> {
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
pub(super) fn stable_order(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<_> = (0..len).collect();
    order.sort_by(|&a, &b| compare(a, b));
    order
}
