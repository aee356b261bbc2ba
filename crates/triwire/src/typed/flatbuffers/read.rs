//! Reads a FlatBuffer into an owned type, verifying each part before it is used.
//!
//! Whoever wants speed reads in place, so this is made for size: a type has one call for each field, to code that
//! all fields of that kind share, on every instruction set.

use alloc::vec::Vec;
use core::ops::Range;

use crate::in_place::RawTable;
use crate::internal::flatbuffers::{Table, Vector, Verifier, too_short};
use crate::internal::rules::OVERFLOW_SLOT;
use crate::typed::describe::{ELEMENT, Field, Type};
use crate::typed::kinds::Kind;
use crate::typed::owned_bytes::SharedInput;
use crate::typed::protobuf::read_overflow;
use crate::typed::visit::{self, Bits, Message, Mode, Place, Target, VisitorMut};
use crate::unknown::LOST;
use crate::{Error, Limits, Options, Result, UnknownFields};

pub struct Reader<'a> {
    pub(super) verifier: Verifier<'a>,
    pub(super) shared: SharedInput<'a>,
    /// The tables that may still be entered.
    pub(super) levels: u32,
    /// Unknown data for the tables that are being read to keep: numbers that a closed enum lacks, as Protobuf
    /// fields, and marks for the rest.
    pub(super) strays: Vec<u8>,
    pub(super) keeps_unknown: bool,
    /// Whether a table so far, or a FlatBuffer nested in one, has held unknown data.
    pub(super) has_met_unknown: bool,
    /// What went wrong in the table that is being read.
    failure: Option<Error>,
}

/// Where a field or an element lies inline, and for a union where its tag does.
#[derive(Clone, Copy)]
pub struct Source {
    pub(super) at: u32,
    pub(super) tag: Option<u32>,
}

pub trait Read<T> {
    /// Its size, if it lies inline.
    const SIZE: Option<u32> = None;
    /// The type of a union, or of the unions in a vector.
    const UNION: Option<&'static Type> = None;

    /// Returns whether it has set the field, which an unknown value does not.
    fn read(r: &mut Reader<'_>, from: Source, into: Target<&mut impl Place<T>>) -> Result<bool>;

    /// Appends the values that lie inline in `bytes`, for which `vec` has room. Returns false if the values have to be
    /// checked one by one instead.
    #[inline(always)]
    fn load_all(_vec: &mut Vec<T>, _bytes: &[u8]) -> bool {
        false
    }

    /// As [`Read::read`], for the member of a union, whose offset at `at` points at `target`.
    #[inline(always)]
    fn read_pointee(
        r: &mut Reader<'_>,
        (at, target): (u32, u32),
        into: Target<&mut impl Place<T>>,
    ) -> Result<bool> {
        // A struct too lies behind the offset.
        Self::read(r, Source { at: if Self::SIZE.is_some() { target } else { at }, tag: None }, into)
    }

    /// As [`Read::read`], for an element of a vector.
    #[inline(always)]
    fn read_element(r: &mut Reader<'_>, from: Source, into: Target<&mut impl Place<T>>) -> Result<bool> {
        Self::read(r, from, into)
    }
}

#[inline(always)]
pub(crate) fn read_root<M: Message>(
    message: &mut M,
    (buffer, shared): (&[u8], SharedInput<'_>),
    mode: Mode,
    options: &Options,
) -> Result<()> {
    let verifier = Verifier::whole(buffer, options.framed, &options.limits)?;
    let at = verifier.root_table(options.framed, M::TYPE.identifier)?;
    read_table(message, (verifier, at, shared), mode, options)
}

#[inline(always)]
pub(crate) fn read_table<M: Message>(
    message: &mut M,
    (verifier, at, shared): (Verifier<'_>, u32, SharedInput<'_>),
    mode: Mode,
    options: &Options,
) -> Result<()> {
    let r = &mut Reader::new(verifier, options.limits.table_levels(), !options.ignore_unknown);
    r.shared = shared;
    table(r, message, at, mode).map_err(|error| r.verifier.unless_beyond_reach(error))
}

/// Reads the FlatBuffer inside the bytes of a message, and drops its unknown data.
pub(crate) fn read_nested<M: Message>(
    message: &mut M,
    bytes: &[u8],
    left: (&Limits, u32, &mut u64),
) -> Result<()> {
    nested(message, bytes, left, false)?.map(drop).ok_or_else(|| too_short(0))
}

/// Reads a nested FlatBuffer with the `levels` and the `budget` that the message around it has left. Returns
/// whether it holds unknown data, or `None` if `bytes` are empty.
pub(super) fn nested<M: Message>(
    message: &mut M,
    bytes: &[u8],
    (limits, levels, budget): (&Limits, u32, &mut u64),
    keeps_unknown: bool,
) -> Result<Option<bool>> {
    let Some((verifier, root)) = Verifier::nested(bytes, bytes.len(), limits, *budget)? else {
        return Ok(None);
    };
    let mut r = Reader::new(verifier, levels, keeps_unknown);
    let read = table(&mut r, message, root, Mode::Fresh);
    *budget = r.verifier.budget;
    read.map(|()| Some(r.has_met_unknown))
}

/// A message that has only the fields in the overflow slot of `table`. Their accessors take them from it.
pub fn read_overflow_slot<M: Message>(RawTable { buffer, at }: RawTable<'_>) -> Result<M> {
    let (limits, mut message, mut seen) = (&Limits::new(), M::default(), M::Bits::NONE);
    let r = &mut Reader::new(Verifier::start_of(buffer, limits), limits.table_levels(), true);
    let table = r.verifier.table(i32::try_from(at).map_err(|_| limits.too_large())? as u32, r.levels)?;
    overflow_slot(r, &table, (&mut message, Mode::Fresh, &mut seen)).map(|()| message)
}

impl<'a> Reader<'a> {
    #[inline(always)]
    fn new(verifier: Verifier<'a>, levels: u32, keeps_unknown: bool) -> Self {
        Self {
            verifier,
            shared: None,
            levels,
            strays: Vec::new(),
            keeps_unknown,
            has_met_unknown: false,
            failure: None,
        }
    }

    /// Notes that unknown data was lost. The content of a slot cannot be copied without its type.
    #[cold]
    pub(super) fn lose(&mut self) {
        self.strays.push(LOST);
    }

    /// Reads the tag at `at` of a `union` that has no value.
    #[cold]
    #[inline(never)]
    fn lone_tag(&mut self, field: &Field, union: &Type, at: u32) -> Result<()> {
        let tag = self.verifier.reader.lone_tag(union.tag(), at, field.is_repeated())?;
        if tag != 0 && union.by_tag(tag).is_none() {
            self.lose();
        }
        Ok(())
    }

    /// Looks for data in `slots`, for which the type has no field.
    #[inline(always)]
    pub(super) fn pass_over(&mut self, table: &Table<'_>, slots: Range<usize>) {
        if slots.start < slots.end.min(table.slots()) && table.stores_any(slots) {
            self.lose();
        }
    }

    /// Moves the unknown data in `strays`, from `first` on, to the table at `at`.
    #[cold]
    #[inline(never)]
    fn hand_over(&mut self, unknown: &mut UnknownFields, first: usize, at: u32) -> Result<()> {
        self.has_met_unknown = true;
        if self.keeps_unknown {
            self.allocate(at, (2 * size_of::<Vec<u8>>() + self.strays.len() - first) as u64)?;
            unknown.extend(&self.strays[first..]);
        }
        self.strays.truncate(first);
        Ok(())
    }

    /// Where the offset of `field`, which is at `at`, points.
    #[inline]
    pub(super) fn follow(&self, field: &Field, at: u32) -> Result<u32> {
        Ok(self.verifier.reader.follow_field(field.offset, at)?)
    }

    /// The vector that the offset at `at` points at. Whoever copies it counts that memory.
    #[inline(never)]
    pub(super) fn vector(&self, field: &Field, at: u32, size: u32) -> Result<Vector> {
        Ok(self.verifier.reader.vector_field(field.offset, at, size)?)
    }

    pub(super) fn bytes(&mut self, field: &Field, at: u32) -> Result<(u32, &'a [u8])> {
        let Vector { start, len } = self.vector(field, at, 1)?;
        self.allocate(at, len.into())?;
        Ok((start, self.verifier.reader.slice(start, len)?))
    }
}

#[inline(never)]
pub(super) fn table<M: Message>(r: &mut Reader<'_>, message: &mut M, at: u32, mode: Mode) -> Result<()> {
    let mut seen = M::Bits::NONE;
    let mut v = Fields::enter(r, at, mode, seen.as_mut());
    let mut walk = Walk { fields: &mut v, next_slot: 0, is_small: const { M::TYPE.is_small() } };
    message.visit_mut(&mut walk);
    if const { M::TYPE.has_overflow } {
        walk.reach(OVERFLOW_SLOT.into(), OVERFLOW_SLOT);
    }
    let (next_slot, table) = (walk.next_slot, v.table);
    v.leave(message.unknown_mut(), next_slot)?;
    if const { M::TYPE.has_overflow } {
        overflow_slot(r, &table, (message, mode, &mut seen))?;
    }
    if const { M::TYPE.has_required } && !M::TYPE.is_satisfied_by(seen.as_ref()) {
        visit::check_required(M::TYPE, seen.as_ref(), at, |field| {
            field.required && (!field.overflows || field.is_demanded())
        })?;
    }
    Ok(())
}

/// Reads the fields that `table` keeps as Protobuf.
#[inline(always)]
fn overflow_slot<M: Message>(
    r: &mut Reader<'_>,
    table: &Table<'_>,
    into: (&mut M, Mode, &mut M::Bits),
) -> Result<()> {
    let Some(at) = table.field(OVERFLOW_SLOT.into()) else { return Ok(()) };
    let ((start, bytes), limits) = (r.bytes(ELEMENT, at)?, r.verifier.limits);
    let left = (limits, limits.levels_within(r.levels - 1), &mut r.verifier.budget);
    read_overflow(into, bytes, left, r.keeps_unknown).map_err(|error| error.within(start.into(), (1, 1)))
}

/// A table that is being read.
struct Fields<'r, 'a> {
    r: &'r mut Reader<'a>,
    /// It stores nothing once the reader has a failure.
    table: Table<'a>,
    mode: Mode,
    /// The length of `strays` when this table began. What lies before it belongs to the tables around this one.
    strays: usize,
    seen: &'r mut [u64],
}

impl<'r, 'a> Fields<'r, 'a> {
    #[inline(never)]
    fn enter(r: &'r mut Reader<'a>, at: u32, mode: Mode, seen: &'r mut [u64]) -> Self {
        let table = r.verifier.table(at, r.levels).unwrap_or_else(|error| {
            r.failure = Some(error);
            Table::default()
        });
        r.levels = r.levels.saturating_sub(1);
        Self { strays: r.strays.len(), r, table, mode, seen }
    }

    /// The type has no field from `next_slot` on.
    #[inline(never)]
    fn leave(&mut self, unknown: Option<&mut UnknownFields>, next_slot: usize) -> Result<()> {
        let Self { r, table, .. } = self;
        r.failure.take().map_or(Ok(()), Err)?;
        r.pass_over(table, next_slot..usize::MAX);
        r.levels += 1;
        let Some(unknown) = unknown else { return Ok(()) };
        if self.mode == Mode::Reuse {
            unknown.clear();
        }
        if r.strays.len() > self.strays { r.hand_over(unknown, self.strays, table.at) } else { Ok(()) }
    }

    #[inline(never)]
    fn pass_over(&mut self, slots: Range<usize>) {
        self.r.pass_over(&self.table, slots);
    }

    #[cold]
    #[inline(never)]
    fn fail(&mut self, field: &Field, error: Error) {
        (self.table, self.r.failure) = (Table::default(), Some(error.in_field(field.name)));
    }

    /// Reads a field, or else clears what it holds of an earlier message.
    #[inline(never)]
    fn field<K: Kind<T>, T>(&mut self, field: &'static Field, mut place: impl Place<T>) {
        match self.read::<K, T>(field, &mut place) {
            Ok(false) if self.mode == Mode::Reuse => place.clear(|value| K::reset(field, value)),
            Ok(_) => {}
            Err(error) => self.fail(field, error),
        }
    }

    /// Returns whether it has set the field.
    #[inline(always)]
    fn read<K: Read<T>, T>(&mut self, field: &'static Field, place: &mut impl Place<T>) -> Result<bool> {
        let slot = usize::from(field.slot);
        let tag = K::UNION.filter(|_| !field.overflows).and_then(|_| self.table.field(slot - 1));
        let Some(at) = self.table.field(slot).filter(|_| !field.overflows) else {
            if let (Some(union), Some(at)) = (K::UNION, tag) {
                self.r.lone_tag(field, union.shared(), at)?;
            }
            return Ok(false);
        };
        let is_set = K::read(self.r, Source { at, tag }, Target { field, place, mode: self.mode })?;
        if is_set {
            visit::insert(self.seen, field.index);
            visit::claim_oneof(field, self.seen).map_err(|error| error.at(at))?;
        }
        Ok(is_set)
    }
}

/// The visitor that reads each field of a type. Its own state becomes constant once it is inlined.
struct Walk<'f, 'r, 'a> {
    fields: &'f mut Fields<'r, 'a>,
    /// The slot after those of the fields so far.
    next_slot: usize,
    is_small: bool,
}

impl Walk<'_, '_, '_> {
    /// Goes on to a field that takes the slots from `first` to `last`.
    #[inline(always)]
    fn reach(&mut self, first: usize, last: u16) {
        if self.next_slot < first {
            self.fields.pass_over(self.next_slot..first);
        }
        self.next_slot = usize::from(last) + 1;
    }
}

impl VisitorMut for Walk<'_, '_, '_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<K: Kind<T>, T>(&mut self, field: &'static Field, place: impl Place<T>) {
        let has_tag = <K as Read<T>>::UNION.is_some();
        if !field.overflows {
            self.reach(usize::from(field.slot) - usize::from(has_tag), field.slot);
        }
        // Most fields of a large type are absent, and then need no call.
        let Fields { table, mode, .. } = &self.fields;
        if self.is_small || has_tag || *mode == Mode::Reuse || table.field(field.slot.into()).is_some() {
            self.fields.field::<K, T>(field.shared(), place);
        }
    }
}
