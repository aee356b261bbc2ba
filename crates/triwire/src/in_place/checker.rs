//! Verifies the tables of generated types. Each quick test leaves it to the [`Verifier`] to say what is wrong.

#![deny(unsafe_code)]

use super::{InPlace, TableFields, UnionMembers};
use crate::flatbuffers::{Table, Vector, Verifier};
use crate::input::{Input, Part};
use crate::simd::{BLOCK, Baseline, Isa};
use crate::typed::describe::{Field, Offset};
use crate::{Error, Options, Result, call, dispatch};

pub struct Checker<'a, 'i> {
    buffer: Part<'a, 'i>,
    verifier: Verifier<'i>,
    /// The tables that may still be entered.
    levels: u32,
}

/// Where the root table lies, once it is verified as a `T`.
#[inline(always)]
pub(super) fn check_root<'a, T: TableFields<'a>>(buffer: &'a [u8], options: &Options) -> Result<u32> {
    let verifier = Verifier::whole(buffer, options.framed, &options.limits)?;
    let (at, mut tail) = (verifier.root_table(options.framed, T::TYPE.identifier)?, [[0; BLOCK]; 2]);
    let input = Input::new(buffer, &mut tail);
    let checker = &mut Checker { buffer: input.whole(), verifier, levels: options.limits.table_levels() };
    dispatch!(padded options.chosen_cpu(), |isa| checker.table::<T>(isa, at)).map(|()| at)
}

impl<'a> Checker<'a, '_> {
    #[inline(always)]
    pub fn table<T: TableFields<'a>>(&mut self, isa: impl Isa, at: u32) -> Result<()> {
        call!(isa => table::<_, T>(self, at))
    }

    /// Checks what the offset at `at` points at.
    #[inline(always)]
    pub fn pointee<T: InPlace<'a>>(&mut self, isa: impl Isa, at: u32) -> Result<()> {
        T::check(isa, self, self.verifier.reader.follow(at)?, false)
    }

    #[inline(always)]
    pub(super) fn bytes(&mut self, at: u32, size: usize) -> Result<()> {
        Ok(self.verifier.reader.slice(at, size as u32).map(drop)?)
    }

    #[inline(always)]
    pub(super) fn vector(&mut self, at: u32, size: usize, is_long: bool) -> Result<Vector> {
        if is_long { self.verifier.vector64(at, size as u32) } else { self.verifier.vector(at, size as u32) }
    }

    /// A short string takes a fixed amount of work, which its table or its vector has paid for.
    #[inline(always)]
    pub(super) fn string<I: Isa>(&mut self, isa: I, at: u32) -> Result<()> {
        if let Ok(len) = self.verifier.reader.bytes(at)
            && let (start, len) = (at as usize + 4, u32::from_le_bytes(len) as usize)
            && let Some(text) = self.buffer.short_ascii(isa, start, len)
            && text.head()[len % BLOCK] == 0
            && start + len < self.buffer.end()
            && at.is_multiple_of(4)
        {
            return Ok(());
        }
        call!(isa => any_string(self, at))
    }

    /// Checks the FlatBuffer in `bytes`, with the levels and the budget that this one has left.
    pub(super) fn nested<T: TableFields<'a>>(&mut self, isa: impl Isa, bytes: Vector) -> Result<()> {
        let (buffer, mut tail) =
            (&self.buffer.buffer()[bytes.start as usize..][..bytes.len as usize], [[0; BLOCK]; 2]);
        let (input, verifier) =
            (Input::new(buffer, &mut tail), Verifier::new(buffer, bytes.len, self.verifier.limits));
        let inner = &mut Checker { buffer: input.whole(), verifier, levels: self.levels };
        inner.verifier.budget = self.verifier.budget;
        let checked = inner.verifier.root(0, None).and_then(|at| inner.table::<T>(isa, at));
        self.verifier.budget = inner.verifier.budget;
        checked.map_err(|error| error.within(bytes.start.into(), (1, 1)))
    }

    fn tag<U: UnionMembers<'a>>(&self, at: u32) -> Result<u64> {
        Ok(U::TYPE.tag().load(self.verifier.reader.slice(at, U::TYPE.tag().size() as u32)?))
    }
}

#[inline(always)]
fn any_string<I: Isa>(isa: I, checker: &mut Checker<'_, '_>, at: u32) -> Result<()> {
    #[cold]
    #[inline(never)]
    fn explain(verifier: &mut Verifier<'_>, at: u32) -> Result<()> {
        verifier.string(Baseline, at).map(drop)
    }
    if let Ok(range) = checker.verifier.reader.string(at)
        && let Some(left) = checker.verifier.budget.checked_sub(range.len() as u64)
        && checker.buffer.text(isa, range.start as usize, range.len()).is_some()
    {
        checker.verifier.budget = left;
        return Ok(());
    }
    explain(&mut checker.verifier, at)
}

#[inline(always)]
fn table<'a, I: Isa, T: TableFields<'a>>(isa: I, checker: &mut Checker<'a, '_>, at: u32) -> Result<()> {
    let table = checker.verifier.table(at, checker.levels)?;
    checker.levels -= 1;
    let mut v = TableChecker { isa, checker, table, result: Ok(()) };
    T::check_fields(&mut v);
    v.result?;
    checker.levels += 1;
    Ok(())
}

/// Checks each field that it is shown.
pub struct TableChecker<'c, 'a, 'i, I> {
    isa: I,
    checker: &'c mut Checker<'a, 'i>,
    table: Table<'i>,
    result: Result<()>,
}

impl<'a, I: Isa> TableChecker<'_, 'a, '_, I> {
    #[inline(always)]
    pub fn field<T: InPlace<'a>>(&mut self, field: &'static Field) {
        self.check(
            field,
            #[inline(always)]
            |this, field, at| {
                let (Some(at), reader) = (at, this.checker.verifier.reader) else { return Ok(()) };
                let at = match field.offset {
                    _ if T::INLINE.is_some() => at,
                    Offset::Narrow => reader.follow(at)?,
                    _ => reader.follow64(at)?,
                };
                T::check(this.isa, this.checker, at, field.offset == Offset::WideWithLength)
            },
        );
    }

    #[inline(always)]
    pub fn union<U: UnionMembers<'a>>(&mut self, field: &'static Field) {
        self.check(
            field,
            #[inline(always)]
            |this, field, at| match (this.table.field(usize::from(field.slot) - 1), at) {
                (Some(tag), Some(at)) => U::check(this.isa, this.checker, this.checker.tag::<U>(tag)?, at),
                _ => Ok(()),
            },
        );
    }

    #[inline(always)]
    pub fn unions<U: UnionMembers<'a>>(&mut self, field: &'static Field) {
        self.check(
            field,
            #[inline(always)]
            |this, field, at| {
                let (tags, size) =
                    (this.table.field(usize::from(field.slot) - 1), U::TYPE.tag().size() as u32);
                if tags.or(at).is_none() {
                    return Ok(());
                }
                let (tags, values) = this.checker.verifier.union_vectors(tags, at, size)?;
                tags.positions(size).zip(values.positions(4)).enumerate().try_for_each(
                    |(position, (tag, at))| {
                        U::check(this.isa, this.checker, this.checker.tag::<U>(tag)?, at)
                            .map_err(|error| error.in_element(position))
                    },
                )
            },
        );
    }

    #[inline(always)]
    fn check(
        &mut self,
        field: &'static Field,
        check: impl FnOnce(&mut Self, &'static Field, Option<u32>) -> Result<()>,
    ) {
        self.isa.step(
            self,
            field,
            check,
            #[inline(always)]
            |this, field, check| {
                if this.result.is_ok() {
                    let checked = match this.table.field(field.slot.into()) {
                        None if field.required => Err(Error::unset().at(this.table.at)),
                        at => check(this, field, at),
                    };
                    if let Err(error) = checked {
                        this.result = Err(error.in_field(field.name));
                    }
                }
            },
        );
    }
}
