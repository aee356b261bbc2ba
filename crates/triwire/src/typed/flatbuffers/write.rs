//! Writes a FlatBuffer. Each table's parts are listed twice: for the table itself, and then for what its
//! offsets point at. Whatever is written ends on a multiple of four bytes.

use alloc::vec::Vec;
use core::cmp::Ordering;
use core::marker::PhantomData;

use super::parts::{Parts, Storable};
use super::write_sparse::{Sparse, is_sparse};
use crate::internal::flatbuffers::{Builder, SharedStrings, TableType};
use crate::internal::mem::output::{Filler, Output};
use crate::internal::rules::Offset;
use crate::internal::rules::flatbuffers::FORMAT_NAME;
use crate::typed::describe::{ELEMENT, Field};
use crate::typed::kinds::{BYTES, Value};
use crate::typed::visit::Bits;
use crate::{Error, Options, Result};

pub struct Writer<'o, D> {
    pub(super) builder: Builder<'o>,
    /// The tables that may still be entered.
    pub(super) levels: u32,
    /// The work that checking nested FlatBuffers may still take.
    pub(super) budget: u64,
    pub(super) ignore_unknown: bool,
    /// Only a root that holds `shared` strings has these, so that no other links their code.
    pub(super) shared: Option<&'o mut SharedStrings>,
    defaults: PhantomData<D>,
}

/// What becomes of a number without presence that has its default. It is a type, so that the usual writer pays
/// nothing for the choice.
pub trait Defaults {
    const ARE_STORED: bool;
}

pub struct Omitted;
pub struct Stored;

impl Defaults for Omitted {
    const ARE_STORED: bool = false;
}

impl Defaults for Stored {
    const ARE_STORED: bool = true;
}

pub trait Write<T>: Value<T> {
    /// Its size and alignment, if it lies inline.
    const INLINE: Option<(usize, usize)> = None;
    const IS_NUMBER: bool = false;
    /// Whether it may be a table or hold any, and whether an element of a vector may.
    const HOLDS_TABLES: bool = false;
    const ELEMENT_HOLDS_TABLES: bool = Self::HOLDS_TABLES;
    /// Whether a vector of these is sorted, by [`Write::compare`].
    const IS_SORTED: bool = false;

    /// Fills `bytes` with an inline value.
    fn store(_: &T, _: &mut [u8]) {}

    /// As [`Write::store`]. Without a value, the bytes are zeros or as they were.
    #[inline(always)]
    fn store_or_zeros(value: Option<&T>, bytes: &mut [u8]) {
        if let Some(value) = value {
            Self::store(value, bytes);
        }
    }

    /// The stored form of inline values, if that is how they lie in memory.
    #[inline(always)]
    fn as_stored(_: &[T]) -> Option<&[u8]> {
        None
    }

    /// Appends inline values.
    #[inline(always)]
    fn store_all(out: &mut Output<'_>, values: &[T]) {
        out.fill_each::<T, Self>(values);
    }

    /// Writes the value for the offset in `gap`.
    fn write(w: &mut Writer<'_, impl Defaults>, field: &'static Field, value: &T, gap: usize) -> Result<()>;

    /// As [`Write::write`], for an element of a vector.
    #[inline(always)]
    fn write_element(w: &mut Writer<'_, impl Defaults>, value: &T, gap: usize) -> Result<()> {
        Self::write(w, ELEMENT, value, gap)
    }

    /// As [`Write::write`], in less code, for one of the many members of a union.
    #[inline(always)]
    fn write_rare(w: &mut Writer<'_, impl Defaults>, value: &T, gap: usize) -> Result<()> {
        Self::write(w, ELEMENT, value, gap)
    }

    /// The bytes of a string.
    #[inline(always)]
    fn as_text(_: &T) -> Option<&[u8]> {
        None
    }

    fn compare(_: &T, _: &T) -> Ordering {
        Ordering::Equal
    }
}

impl<K: Write<T> + ?Sized, T> Filler<T> for K {
    const SIZE: usize = if let Some((size, _)) = K::INLINE { size } else { 1 };

    #[inline(always)]
    fn fill(item: &T, zeros: &mut [u8]) {
        K::store(item, zeros);
    }
}

pub trait TableVisitor: Sized {
    /// With `implicit`, the field has no presence: its default stands for its absence.
    fn part<K: Write<T>, T>(&mut self, field: &'static Field, value: Option<&T>, implicit: bool);

    /// The slot of the fields that are kept as Protobuf.
    #[inline(always)]
    fn overflow(&mut self) {}

    #[inline(always)]
    fn field<K: Write<T>, T>(&mut self, _: K, field: &'static Field, value: &T) {
        self.part::<K, T>(field, Some(value), !field.required);
    }

    #[inline(always)]
    fn optional<K: Write<T>, T>(&mut self, _: K, field: &'static Field, value: Option<&T>) {
        self.part::<K, T>(field, value, false);
    }
}

/// Writes with the options' choice of [`Defaults`]. Where that is a constant, the other writer is not linked.
#[inline(always)]
pub(crate) fn write_with<M: Storable>(message: &M, out: &mut Vec<u8>, options: &Options) -> Result<()> {
    if options.store_defaults {
        write_message::<M, Stored>(message, out, options)
    } else {
        write_message::<M, Omitted>(message, out, options)
    }
}

#[inline]
pub(crate) fn write_message<M: Storable, D: Defaults>(
    message: &M,
    out: &mut Vec<u8>,
    options: &Options,
) -> Result<()> {
    write_root::<M, D>(message, out, M::DESCRIPTION.identifier, (options, &mut options.limits.budget(0)))
}

/// Checking the FlatBuffers that are nested in `message` is charged to `budget`.
#[inline(always)]
pub(crate) fn write_root<M: Storable, D: Defaults>(
    message: &M,
    out: &mut Vec<u8>,
    identifier: Option<[u8; 4]>,
    (options, budget): (&Options, &mut u64),
) -> Result<()> {
    let &Options { ref limits, ignore_unknown, .. } = options;
    let mut shared;
    let mut w = Writer::<D> {
        builder: Builder::new(out, limits),
        levels: limits.table_levels(),
        budget: *budget,
        ignore_unknown,
        shared: None,
        defaults: PhantomData,
    };
    let (gap, mut nests) = (w.builder.start(options.framed, identifier), Nests(M::LAYOUT.0.is_wide()));
    if const { M::DESCRIPTION.shares_strings } {
        shared = SharedStrings::default();
        w.shared = Some(&mut shared);
        table(&mut w, message, gap)?;
        *budget = w.budget;
        w.shared.take().map_or(Ok(()), |shared| shared.write(&mut w.builder))?;
        return w.builder.finish_aligned();
    }
    message.list(&mut nests);
    if nests.0 {
        table(&mut w, message, gap)?;
        *budget = w.budget;
        return w.builder.finish_aligned();
    }
    // With one table there is no vtable to share, and none need be looked up.
    let (start, stored) = parts_of_table::<M, D, false>(&mut w, message, gap)?;
    *budget = w.budget;
    w.builder.finish_sole(start, M::LAYOUT.0, stored.as_ref()[0])
}

#[inline]
pub(super) fn table<P: Parts, D: Defaults>(w: &mut Writer<'_, D>, parts: &P, gap: usize) -> Result<()> {
    parts_of_table::<P, D, true>(w, parts, gap).map(drop)
}

/// Writes a table and all below it, and returns where it starts and which parts it stores.
#[inline(always)]
fn parts_of_table<P: Parts, D: Defaults, const SHARES_VTABLE: bool>(
    w: &mut Writer<'_, D>,
    parts: &P,
    gap: usize,
) -> Result<(usize, P::Stored)> {
    let levels = w.levels;
    w.enter(parts.has_unknown())?;
    let (ty, overflow, mut stored) = (P::LAYOUT.0, &parts.overflow(w)?, P::Stored::NONE);
    if const { is_sparse(P::LAYOUT.0) && !D::ARE_STORED } {
        let first_gap = P::Stored::write_sparse(&mut w.builder, parts, overflow, gap);
        pointees::<P, false>(w, parts, overflow, first_gap)?;
        w.levels = levels;
        return Ok((0, stored));
    }
    let (start, first_gap) = w.builder.aligned_table(
        gap,
        P::LAYOUT,
        #[inline(always)]
        |bytes| inline_parts::<P, D>(parts, overflow, bytes, &mut stored),
    );
    if SHARES_VTABLE {
        w.builder.end_wide_table(start, ty, &stored.as_ref()[..ty.words()]);
    }
    pointees::<P, false>(w, parts, overflow, start + 4 + first_gap)?;
    w.levels = levels;
    Ok((start, stored))
}

/// The bytes that the fields of a [`rare_table`] may take.
const RARE: usize = 64;

/// As [`table`]. Only what differs between types is inlined.
#[inline(always)]
pub(super) fn rare_table<M: Storable, D: Defaults>(
    w: &mut Writer<'_, D>,
    message: &M,
    gap: usize,
) -> Result<()> {
    if const { M::LAYOUT.0.size > RARE || M::DESCRIPTION.has_overflow } {
        return table(w, message, gap);
    }
    if const { M::LAYOUT.0.size == 4 } {
        return w.empty_table(gap, message.has_unknown());
    }
    let (mut stored, overflow) = (<M as Parts>::Stored::NONE, &Vec::new());
    let bytes = w.start_rare(gap, M::LAYOUT.1, message.has_unknown())?;
    let (len, first_gap) = inline_parts::<M, D>(message, overflow, bytes, &mut stored);
    let start = w.end_rare(M::LAYOUT.0, len, stored.as_ref()[0]);
    pointees::<M, true>(w, message, overflow, start + 4 + first_gap)?;
    w.levels += 1;
    Ok(())
}

impl<D> Writer<'_, D> {
    #[inline(always)]
    fn enter(&mut self, has_unknown: bool) -> Result<()> {
        self.levels = self.levels.checked_sub(1).ok_or_else(|| self.builder.limits().too_many_tables())?;
        if has_unknown && !self.ignore_unknown { Err(Error::would_lose(FORMAT_NAME)) } else { Ok(()) }
    }

    /// Enters and begins a table, and lends zeros for its fields.
    #[inline(never)]
    fn start_rare(&mut self, gap: usize, alignment: usize, has_unknown: bool) -> Result<&mut [u8; RARE]> {
        self.enter(has_unknown)?;
        self.builder.start_table(gap, alignment);
        Ok(self.builder.out.put_zeros(RARE).first_chunk_mut().expect("there are so many"))
    }

    /// Keeps `len` of those bytes, and returns where the table starts.
    #[inline(never)]
    fn end_rare(&mut self, ty: &'static TableType, len: usize, stored: u64) -> usize {
        let start = self.builder.out.len() - RARE - 4;
        self.builder.out.truncate(start + 4 + len);
        self.builder.pad(0);
        self.builder.end_table(start, ty, stored);
        start
    }

    #[inline(never)]
    fn empty_table(&mut self, gap: usize, has_unknown: bool) -> Result<()> {
        self.enter(has_unknown)?;
        let start = self.builder.start_table(gap, 4);
        self.builder.end_table(start, const { &TableType::new(&[]) }, 0);
        self.levels += 1;
        Ok(())
    }
}

/// Puts the fields of a table into `bytes`, and returns their size and where the first gap lies among them.
#[inline(always)]
fn inline_parts<P: Parts, D: Defaults>(
    parts: &P,
    overflow: &Vec<u8>,
    bytes: &mut [u8],
    stored: &mut P::Stored,
) -> (usize, usize) {
    let mut v = InlineParts::<D> {
        bytes,
        len: 0,
        is_wide: P::LAYOUT.0.is_wide(),
        bits: 0,
        stored: stored.as_mut(),
        position: 0,
        first_gap: None,
        overflow,
        defaults: PhantomData,
    };
    parts.list(&mut v);
    v.stored[0] |= v.bits;
    (v.len, v.first_gap.unwrap_or(0))
}

#[inline(always)]
fn pointees<P: Parts, const IS_RARE: bool>(
    w: &mut Writer<'_, impl Defaults>,
    parts: &P,
    overflow: &Vec<u8>,
    gap: usize,
) -> Result<()> {
    let mut v = Pointees::<_, IS_RARE> { w, gap, overflow, result: Ok(()) };
    parts.list(&mut v);
    v.result
}

/// Finds out whether a type of table can hold others.
struct Nests(bool);

impl TableVisitor for Nests {
    #[inline(always)]
    fn part<K: Write<T>, T>(&mut self, _: &'static Field, _: Option<&T>, _: bool) {
        self.0 |= K::HOLDS_TABLES;
    }
}

#[inline(always)]
pub(super) fn stored<'v, K: Value<T>, T>(
    field: &Field,
    value: Option<&'v T>,
    implicit: bool,
) -> Option<&'v T> {
    value.filter(|value| !((implicit && !field.is_key || K::IS_UNION) && K::is_default(field, value)))
}

#[inline(always)]
pub(super) fn offset_size(field: &Field) -> usize {
    if field.offset == Offset::Narrow { 4 } else { 8 }
}

/// Writes a table, with gaps for its offsets.
struct InlineParts<'b, D> {
    /// Room for every part.
    bytes: &'b mut [u8],
    len: usize,
    is_wide: bool,
    /// A bit for each stored part. A wide table has them in memory, or the compiler would run out of registers.
    bits: u64,
    stored: &'b mut [u64],
    position: usize,
    first_gap: Option<usize>,
    overflow: &'b Vec<u8>,
    defaults: PhantomData<D>,
}

impl<D: Defaults> TableVisitor for InlineParts<'_, D> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn part<K: Write<T>, T>(&mut self, field: &'static Field, value: Option<&T>, implicit: bool) {
        let size = K::INLINE.map_or(offset_size(field), |inline| inline.0);
        // Whether a part is stored is hard to predict, so each is written and then kept or not.
        match K::INLINE {
            Some(_) => K::store_or_zeros(value, &mut self.bytes[self.len..][..size]),
            None => {
                self.first_gap.get_or_insert(self.len);
                // A link fills only the lower half of a wide offset.
                self.bytes[self.len..][4..size].fill(0);
            }
        }
        let may_omit = implicit && const { !(D::ARE_STORED && K::IS_NUMBER) };
        let is_stored = stored::<K, T>(field, value, may_omit).is_some();
        self.len += size * usize::from(is_stored);
        let bit = u64::from(is_stored) << (self.position % 64);
        if self.is_wide {
            self.stored[self.position / 64] |= bit;
        } else {
            self.bits |= bit;
        }
        self.position += 1;
    }

    #[inline(always)]
    fn overflow(&mut self) {
        self.field(BYTES, ELEMENT, self.overflow);
    }
}

/// As [`Write::write`], in code that all fields of a kind share. It adds the field to an error.
#[inline(never)]
fn write_apart<K: Write<T>, T>(
    w: &mut Writer<'_, impl Defaults>,
    field: &'static Field,
    value: &T,
    gap: usize,
) -> Result<()> {
    K::write(w, field, value, gap).map_err(|error| error.in_field(field.name))
}

/// Writes what a table's offsets point at.
struct Pointees<'w, 'o, D, const IS_RARE: bool> {
    w: &'w mut Writer<'o, D>,
    gap: usize,
    overflow: &'w Vec<u8>,
    result: Result<()>,
}

impl<D: Defaults, const IS_RARE: bool> TableVisitor for Pointees<'_, '_, D, IS_RARE> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn part<K: Write<T>, T>(&mut self, field: &'static Field, value: Option<&T>, implicit: bool) {
        if const { K::INLINE.is_some() } && !field.required {
            return;
        }
        let written = match stored::<K, T>(field, value, implicit) {
            _ if self.result.is_err() => return,
            Some(value) if K::INLINE.is_none() => {
                self.gap += offset_size(field);
                let gap = self.gap - offset_size(field);
                if field.is_shared_string
                    && let (Some(shared), Some(text)) = (&mut self.w.shared, K::as_text(value))
                {
                    return shared.add(&mut self.w.builder, gap, text);
                }
                if IS_RARE {
                    self.result = write_apart::<K, T>(self.w, field.shared(), value, gap);
                    return;
                }
                K::write(self.w, field, value, gap)
            }
            None if field.required => Err(Error::unset()),
            _ => return,
        };
        if let Err(error) = written {
            self.result = Err(error.in_field(field.name));
        }
    }

    #[inline(always)]
    fn overflow(&mut self) {
        self.field(BYTES, ELEMENT, self.overflow);
    }
}
