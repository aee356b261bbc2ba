//! Reads a FlatBuffer into an owned type, verifying each part before it is used.

use alloc::vec::Vec;
use core::ops::Range;

use crate::flatbuffers::{Table, Vector, Verifier};
use crate::simd::{Baseline, Isa};
use crate::typed::describe::{Field, OVERFLOW_SLOT, Offset};
use crate::typed::kinds::Kind;
use crate::typed::protobuf::read_overflow;
use crate::typed::visit::{self, Bits, Message, Mode, Place, Target, VisitorMut};
use crate::unknown::LOST;
use crate::{Error, Limits, Options, Result, UnknownFields, call, dispatch};

pub struct Reader<'a> {
    pub(super) verifier: Verifier<'a>,
    /// The tables that may still be entered.
    pub(super) levels: u32,
    /// Unknown data for the tables that are being read to keep: numbers that a closed enum lacks, as Protobuf
    /// fields, and marks for the rest.
    pub(super) strays: Vec<u8>,
    keeps_unknown: bool,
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
    /// For a union or a vector of them, the size of a tag.
    const TAG_SIZE: Option<u32> = None;

    /// Returns whether it has set the field, which an unknown value does not.
    fn read<I: Isa>(isa: I, r: &mut Reader<'_>, from: Source, into: Target<impl Place<T>>) -> Result<bool>;

    /// As [`Read::read`], for an element of a vector.
    #[inline(always)]
    fn read_element<I: Isa>(
        isa: I,
        r: &mut Reader<'_>,
        from: Source,
        into: Target<impl Place<T>>,
    ) -> Result<bool> {
        Self::read(isa, r, from, into)
    }
}

#[inline(always)]
pub(crate) fn read_root<M: Message>(
    message: &mut M,
    buffer: &[u8],
    mode: Mode,
    options: &Options,
) -> Result<()> {
    let verifier = Verifier::whole(buffer, options.framed, &options.limits)?;
    let at = verifier.root_table(options.framed, M::TYPE.identifier)?;
    read_table(message, (verifier, at), mode, options)
}

#[inline(always)]
pub(crate) fn read_table<M: Message>(
    message: &mut M,
    (verifier, at): (Verifier<'_>, u32),
    mode: Mode,
    options: &Options,
) -> Result<()> {
    let r = &mut Reader::new(verifier, options.limits.table_levels(), !options.ignore_unknown);
    dispatch!(padded options.chosen_cpu(), |isa| call!(isa => table(&mut *r, message, at, mode)))
        .map_err(|error| r.verifier.unless_beyond_reach(error))
}

/// Reads the FlatBuffer inside the bytes of a message, with the `levels` and the `budget` that that has left.
/// Its unknown data is dropped.
pub(crate) fn read_nested<M: Message>(
    message: &mut M,
    bytes: &[u8],
    (limits, levels, budget): (&Limits, u32, &mut u64),
) -> Result<()> {
    let verifier = Verifier { budget: *budget, ..Verifier::whole(bytes, false, limits)? };
    let (isa, mut r) = (Baseline, Reader::new(verifier, levels, false));
    let read = r.verifier.root(0, None).and_then(|at| call!(isa => table(&mut r, message, at, Mode::Fresh)));
    *budget = r.verifier.budget;
    read
}

impl<'a> Reader<'a> {
    #[inline(always)]
    fn new(verifier: Verifier<'a>, levels: u32, keeps_unknown: bool) -> Self {
        Self { verifier, levels, strays: Vec::new(), keeps_unknown }
    }

    /// Without its type, what a slot holds cannot be copied. So it leaves a mark.
    #[cold]
    pub(super) fn lose(&mut self) {
        self.strays.push(LOST);
    }

    /// Looks for data in `slots`, for which the type has no field.
    #[inline(always)]
    pub(super) fn pass_over(&mut self, table: &Table<'_>, slots: Range<usize>) {
        #[inline(never)]
        fn look(r: &mut Reader<'_>, table: &Table<'_>, slots: Range<usize>) {
            if table.stores_any(slots) {
                r.lose();
            }
        }
        if slots.start < slots.end && slots.start < table.slots() {
            look(self, table, slots);
        }
    }

    /// Gives the table at `at` the strays from `first` on.
    #[cold]
    #[inline(never)]
    fn hand_over(&mut self, unknown: &mut UnknownFields, first: usize, at: u32) -> Result<()> {
        if self.keeps_unknown {
            self.allocate(at, (2 * size_of::<Vec<u8>>() + self.strays.len() - first) as u64)?;
            unknown.extend(&self.strays[first..]);
        }
        self.strays.truncate(first);
        Ok(())
    }

    /// Where the offset of `field`, which is at `at`, points.
    #[inline(always)]
    pub(super) fn follow(&self, field: &Field, at: u32) -> Result<u32> {
        let reader = self.verifier.reader;
        Ok(if field.offset == Offset::Narrow { reader.follow(at) } else { reader.follow64(at) }?)
    }

    /// The vector that the offset at `at` points at. Whoever copies it counts that memory.
    #[inline(never)]
    pub(super) fn vector(&self, field: &Field, at: u32, size: u32) -> Result<Vector> {
        Ok(match (field.offset, self.follow(field, at)?) {
            (Offset::WideWithLength, at) => self.verifier.reader.vector64(at, size),
            (_, at) => self.verifier.reader.vector(at, size),
        }?)
    }

    pub(super) fn bytes(&mut self, field: &Field, at: u32) -> Result<(u32, &'a [u8])> {
        let Vector { start, len } = self.vector(field, at, 1)?;
        self.allocate(at, len.into())?;
        Ok((start, self.verifier.reader.slice(start, len)?))
    }

    #[inline(never)]
    pub(super) fn enter(&mut self, at: u32) -> Result<Table<'a>> {
        let table = self.verifier.table(at, self.levels)?;
        self.levels -= 1;
        Ok(table)
    }
}

#[inline(always)]
pub(super) fn table<I: Isa, M: Message>(
    isa: I,
    r: &mut Reader<'_>,
    message: &mut M,
    at: u32,
    mode: Mode,
) -> Result<()> {
    let (table, strays) = (r.enter(at)?, r.strays.len());
    visit::begin(message, mode);
    let mut v = Fields { isa, r, table, mode, next_slot: 0, seen: M::Bits::NONE, result: Ok(()) };
    message.visit_mut(&mut v);
    let (mut seen, mut next_slot) = v.result.map(|()| (v.seen, v.next_slot))?;
    if const { M::TYPE.has_overflow } {
        r.pass_over(&table, next_slot..OVERFLOW_SLOT.into());
        next_slot = usize::from(OVERFLOW_SLOT) + 1;
    }
    r.pass_over(&table, next_slot..usize::MAX);
    if let Some(unknown) = message.unknown_mut().filter(|_| r.strays.len() > strays) {
        r.hand_over(unknown, strays, at)?;
    }
    if const { M::TYPE.has_overflow }
        && let Some(at) = table.field(OVERFLOW_SLOT.into())
    {
        let ((start, bytes), limits) = (r.bytes(crate::typed::describe::ELEMENT, at)?, r.verifier.limits);
        let left = (limits, limits.levels_within(r.levels), &mut r.verifier.budget);
        read_overflow((message, mode, &mut seen), bytes, left, r.keeps_unknown)
            .map_err(|error| error.within(start.into(), (1, 1)))?;
    }
    if !seen.has_required(M::TYPE) {
        visit::check_required(M::TYPE, { seen }.as_ref(), at, |field| {
            field.required && (!field.overflows || field.is_demanded())
        })?;
    }
    visit::end(message, mode, seen);
    r.levels += 1;
    Ok(())
}

struct Fields<'r, 'a, I, B> {
    isa: I,
    r: &'r mut Reader<'a>,
    table: Table<'a>,
    mode: Mode,
    /// The slot after those of the fields so far.
    next_slot: usize,
    seen: B,
    result: Result<()>,
}

impl<I: Isa, B: Bits> Fields<'_, '_, I, B> {
    #[inline(always)]
    fn read<K: Read<T>, T>(&mut self, field: &'static Field, place: impl Place<T>) -> Result<()> {
        let first_slot = usize::from(field.slot) - usize::from(K::TAG_SIZE.is_some());
        self.r.pass_over(&self.table, self.next_slot..first_slot);
        self.next_slot = usize::from(field.slot) + 1;
        let tag = K::TAG_SIZE.and_then(|_| self.table.field(first_slot));
        let Some(at) = self.table.field(field.slot.into()) else {
            let is_lone = K::TAG_SIZE.is_some() && tag.is_some() && field.is_repeated();
            return if is_lone { self.r.verifier.union_vectors(tag, None, 1).map(drop) } else { Ok(()) };
        };
        if K::read(self.isa, self.r, Source { at, tag }, Target { field, place, mode: self.mode })? {
            self.seen.insert(field.index);
            visit::claim_oneof(field, self.seen.as_mut()).map_err(|error: Error| error.at(at))?;
        }
        Ok(())
    }
}

impl<I: Isa, B: Bits> VisitorMut for Fields<'_, '_, I, B> {
    #[inline(always)]
    fn visit<K: Kind<T>, T>(&mut self, field: &'static Field, place: impl Place<T>) {
        self.isa.step(
            self,
            field,
            place,
            #[inline(always)]
            |this, field, place| {
                if this.result.is_ok()
                    && !field.overflows
                    && let Err(error) = this.read::<K, T>(field, place)
                {
                    this.result = Err(error.in_field(field.name));
                }
            },
        );
    }
}
