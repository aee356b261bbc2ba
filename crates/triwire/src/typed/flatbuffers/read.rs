//! Reads a FlatBuffer into an owned type, verifying each part before it is used.

use alloc::vec::Vec;

use crate::flatbuffers::{Table, Vector, Verifier};
use crate::simd::{Baseline, Isa};
use crate::typed::describe::{Field, OVERFLOW_SLOT, Offset};
use crate::typed::kinds::Kind;
use crate::typed::protobuf::read_overflow;
use crate::typed::visit::{self, Bits, Message, Mode, Place, Target, VisitorMut};
use crate::{Error, Limits, Options, Result, call, dispatch};

pub struct Reader<'a> {
    pub(super) verifier: Verifier<'a>,
    /// The tables that may still be entered.
    pub(super) levels: u32,
    /// Numbers that a closed enum lacks, as Protobuf fields, for the tables that are being read to keep.
    pub(super) strays: Vec<u8>,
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
    let r = &mut Reader { verifier, levels: options.limits.table_levels(), strays: Vec::new() };
    dispatch!(padded options.chosen_cpu(), |isa| call!(isa => table(r, message, at, mode)))
}

/// Reads the FlatBuffer inside the bytes of a message, with the `levels` and the `budget` that that has left.
pub(crate) fn read_nested<M: Message>(
    message: &mut M,
    bytes: &[u8],
    (limits, levels, budget): (&Limits, u32, &mut u64),
) -> Result<()> {
    let verifier = Verifier { budget: *budget, ..Verifier::whole(bytes, false, limits)? };
    let (isa, mut r) = (Baseline, Reader { verifier, levels, strays: Vec::new() });
    let read = r.verifier.root(0, None).and_then(|at| call!(isa => table(&mut r, message, at, Mode::Fresh)));
    *budget = r.verifier.budget;
    read
}

impl<'a> Reader<'a> {
    /// Where the offset of `field`, which is at `at`, points.
    #[inline(always)]
    pub(super) fn follow(&self, field: &Field, at: u32) -> Result<u32> {
        let reader = self.verifier.reader;
        Ok(if field.offset == Offset::Narrow { reader.follow(at) } else { reader.follow64(at) }?)
    }

    /// The vector that the offset at `at` points at.
    #[inline(never)]
    pub(super) fn vector(&mut self, field: &Field, at: u32, size: u32) -> Result<Vector> {
        match (field.offset, self.follow(field, at)?) {
            (Offset::WideWithLength, at) => self.verifier.vector64(at, size),
            (_, at) => self.verifier.vector(at, size),
        }
    }

    pub(super) fn bytes(&mut self, field: &Field, at: u32) -> Result<(u32, &'a [u8])> {
        let Vector { start, len } = self.vector(field, at, 1)?;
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
    let mut v = Fields { isa, r, table, mode, seen: M::Bits::NONE, result: Ok(()) };
    message.visit_mut(&mut v);
    let mut seen = v.result.map(|()| v.seen)?;
    if let Some(unknown) = message.unknown_mut().filter(|_| r.strays.len() > strays) {
        unknown.extend(&r.strays.split_off(strays));
    }
    if const { M::TYPE.has_overflow }
        && let Some(at) = table.field(OVERFLOW_SLOT.into())
    {
        let ((start, bytes), limits) = (r.bytes(crate::typed::describe::ELEMENT, at)?, r.verifier.limits);
        let left = (limits, limits.levels_within(r.levels), &mut r.verifier.budget);
        read_overflow((message, mode, &mut seen), bytes, left)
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
    seen: B,
    result: Result<()>,
}

impl<I: Isa, B: Bits> Fields<'_, '_, I, B> {
    #[inline(always)]
    fn read<K: Read<T>, T>(&mut self, field: &'static Field, place: impl Place<T>) -> Result<()> {
        let tag = K::TAG_SIZE.and_then(|_| self.table.field(usize::from(field.slot) - 1));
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
