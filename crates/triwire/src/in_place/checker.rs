//! Verifies the tables of generated types.
//!
//! Its tests are as few as can be, and say only yes or no. The [`Verifier`] then says what is wrong. They
//! need no instruction set of their own, so a small table's are inlined and share loads with its accessors.

use core::ops::Range;

use super::schema::GeneratedTable;
use super::{InPlace, TableFields, UnionMembers, bytes, word};
use crate::internal::flatbuffers::{Damage, Verifier, check_oneofs, check_overflow, scan_cost};
use crate::internal::flexbuffers;
use crate::internal::mem::window::Window;
use crate::internal::rules::Offset;
use crate::internal::simd::{BLOCK, Baseline, Cpu, Isa, prefetch_start, settled};
use crate::typed::describe::{Field, Type};
use crate::{Error, Limits, Options, Result, call, dispatch};

/// The size of the widest scalar.
const SCALAR: usize = 8;

/// How many slots a vtable needs for all fields of `ty` that have their own.
const fn slots(ty: &Type) -> usize {
    let (mut slots, mut fields) = (0, ty.fields);
    while let [field, rest @ ..] = fields {
        if !field.overflows && field.slot as usize >= slots {
            slots = field.slot as usize + 1;
        }
        fields = rest;
    }
    slots
}

const fn has_oneofs(ty: &Type) -> bool {
    let mut fields = ty.fields;
    while let [Field { oneof: 0, .. }, rest @ ..] = fields {
        fields = rest;
    }
    !fields.is_empty()
}

/// Whether it pays to bound all scalars of `ty` at once.
const fn is_wide(ty: &Type) -> bool {
    ty.fields.len() > 32 && slots(ty) <= 4 * ty.fields.len()
}

/// Invariant: the buffer has at least four bytes.
pub struct Checker<'a, 'o> {
    buffer: &'a [u8],
    limits: &'o Limits,
    cpu: Option<Cpu>,
    /// The work that is still allowed. Shared data is charged at every visit, as far as it is looked at.
    budget: u64,
}

/// Where the root table lies, once it is verified as a `T`.
#[inline(always)]
pub(super) fn check_root<'a, T: TableFields<'a>>(buffer: &'a [u8], options: &Options) -> Result<usize> {
    let (verifier, limits) = (Verifier::whole(buffer, options.framed, &options.limits)?, &options.limits);
    prefetch_start(buffer);
    // `root_table` fails for a buffer of under four bytes, which establishes the checker's invariant.
    let at = verifier.root_table(options.framed, T::TYPE.identifier)? as usize;
    Checker { buffer, limits, cpu: options.cpu, budget: verifier.budget }
        .table::<T>(at, limits.table_levels())
        .map(|()| at)
}

/// Runs `verify` for the position `at`, with a verifier that has the given `budget`.
#[inline(always)]
fn with_verifier(
    (buffer, limits, budget): (&[u8], &Limits, &mut u64),
    at: usize,
    verify: impl FnOnce(&mut Verifier<'_>, u32) -> Result<()>,
) -> Result<()> {
    // A verifier spans 2 GiB, so for a far position it starts some way before that.
    let start =
        if buffer.len() > i32::MAX as usize { at.min(buffer.len()).saturating_sub(1 << 30) & !7 } else { 0 };
    let mut verifier = Verifier { budget: *budget, ..Verifier::start_of(&buffer[start..], limits) };
    let verified = verify(&mut verifier, (at - start) as u32);
    *budget = verifier.budget;
    verified.map_err(|error| error.within(start as u64, (1, 1)))
}

/// The error for a test that has failed at `at`. If `verify` finds nothing wrong there, the budget has run out.
#[cold]
#[inline(never)]
fn explain(
    buffer: &[u8],
    limits: &Limits,
    at: usize,
    verify: fn(&mut Verifier<'_>, u32) -> Result<()>,
) -> Error {
    let verified = with_verifier((buffer, limits, &mut { u64::MAX }), at, verify);
    verified.err().unwrap_or_else(|| limits.too_much_work().within(at as u64, (1, 1)))
}

/// Applies the rule on oneofs to the table at `at`, which seems to store two members of one.
#[cold]
#[inline(never)]
fn oneofs(buffer: &[u8], limits: &Limits, at: usize, schema: &GeneratedTable) -> Result<()> {
    with_verifier((buffer, limits, &mut 0), at, |Verifier { reader, .. }, at| {
        check_oneofs(schema, reader, &reader.table(at)?).map(drop)
    })
}

#[cold]
#[inline(never)]
fn past_end(buffer: &[u8], limits: &Limits, at: usize) -> Error {
    explain(buffer, limits, at, |verifier, at| Ok(verifier.reader.slice(at, u32::MAX).map(drop)?))
}

impl<'a> Checker<'a, '_> {
    /// The four bytes at `at`, if they are within the buffer.
    #[inline(always)]
    fn word(&self, at: usize) -> Option<usize> {
        // SAFETY: by the invariant the difference is exact, so they are.
        (at <= self.buffer.len() - 4).then(|| unsafe { word(self.buffer, at) })
    }

    /// As `word`, for the four bytes that a table, a vector or a string starts with.
    #[inline(always)]
    fn header(&self, at: usize) -> Option<usize> {
        if at.is_multiple_of(4) { self.word(at) } else { None }
    }

    #[inline(always)]
    fn charge(&mut self, cost: u64) -> Option<()> {
        self.budget = self.budget.checked_sub(cost)?;
        Some(())
    }

    #[inline]
    pub fn table<T: TableFields<'a>>(&mut self, at: usize, levels: u32) -> Result<()> {
        let Some(levels) = levels.checked_sub(1) else {
            return Err(self.limits.too_many_tables().at(at as u32));
        };
        // Each slot costs a test, but is charged less than its two bytes, so that a wide, sparse table passes.
        let Some((vtable, len)) =
            self.vtable(at).filter(|_| self.charge(8 + T::TYPE.fields.len() as u64 / 2).is_some())
        else {
            return Err(explain(self.buffer, self.limits, at, |verifier, at| {
                verifier.table(at, 1).map(drop)
            }));
        };
        if const { !T::SIZES.is_empty() } && self.do_all_fit(at, (vtable, len), T::SIZES) {
            return Ok(());
        }
        if const { is_wide(T::TYPE) } {
            if self.do_scalars_fit(at, (vtable, len), const { slots(T::TYPE) }) {
                return self.fields::<T>(at, (vtable, len), levels, SCALAR);
            }
            return self.all_fields::<T>(at, (vtable, len), levels);
        }
        self.fields::<T>(at, (vtable, len), levels, 0)
    }

    #[inline(never)]
    fn all_fields<T: TableFields<'a>>(
        &mut self,
        at: usize,
        vtable: (usize, usize),
        levels: u32,
    ) -> Result<()> {
        self.fields::<T>(at, vtable, levels, 0)
    }

    #[inline(always)]
    fn fields<T: TableFields<'a>>(
        &mut self,
        at: usize,
        (vtable, len): (usize, usize),
        levels: u32,
        fitting: usize,
    ) -> Result<()> {
        let mut v = TableChecker {
            room: self.buffer.len() - at,
            checker: self,
            at,
            vtable,
            len,
            fitting,
            levels,
            oneofs: 0,
            may_have_rivals: false,
            result: Ok(()),
        };
        T::check_fields(&mut v);
        let TableChecker { result, may_have_rivals, .. } = v;
        let schema = || GeneratedTable(T::TYPE.shared(), T::CLOSED_MEMBERS);
        if const { T::TYPE.has_overflow } {
            result.and_then(|()| self.overflow(at, &schema()))
        } else if const { has_oneofs(T::TYPE) } && may_have_rivals {
            result.and_then(|()| oneofs(self.buffer, self.limits, at, &schema()))
        } else {
            result
        }
    }

    /// Applies the rules on oneofs and on the overflow slot to the table at `at`.
    #[inline(never)]
    fn overflow(&mut self, at: usize, schema: &GeneratedTable) -> Result<()> {
        with_verifier((self.buffer, self.limits, &mut self.budget), at, |verifier, at| {
            check_overflow(schema, verifier, &verifier.reader.table(at)?)
        })
    }

    /// Whether the buffer surely has room for any scalar in each of the first `slots` of the table at `at`.
    #[inline(always)]
    fn do_scalars_fit(&self, at: usize, (vtable, len): (usize, usize), slots: usize) -> bool {
        let entries = &self.buffer[vtable + 4..vtable + len];
        let Some(last) = entries.len().checked_sub(BLOCK) else { return false };
        // The bitwise OR of the entries is at least as large as any of them, so it bounds them all. Loading the last
        // block twice spares a branch on the length.
        let mut bits = 0;
        for start in (0..2 * slots).step_by(BLOCK) {
            let words = entries[start.min(last)..][..BLOCK].as_chunks().0;
            bits = words.iter().fold(bits, |bits, &word| bits | u64::from_le_bytes(word));
        }
        let most = (bits | bits >> 16 | bits >> 32 | bits >> 48) as u16;
        usize::from(most) + SCALAR <= self.buffer.len() - at
    }

    /// Whether the table at `at` has a slot for each of `sizes`, with room for so many bytes where it points. With no
    /// branch in it, the loop compiles to vector instructions.
    #[inline(always)]
    fn do_all_fit(&self, at: usize, (vtable, len): (usize, usize), sizes: &[u16]) -> bool {
        if len < 4 + 2 * sizes.len() {
            return false;
        }
        let (room, mut excess) = ((self.buffer.len() - at).min(0xfffe) as u16, 0);
        for (slot, &size) in sizes.iter().enumerate() {
            // SAFETY: the entry lies within the vtable, and that within the buffer.
            let offset = u16::from_le_bytes(unsafe { bytes(self.buffer, vtable + 4 + 2 * slot) });
            excess |= offset.saturating_add(size).saturating_sub(room);
        }
        excess == 0
    }

    /// Where the vtable of the table at `at` lies, and its length.
    #[inline(always)]
    fn vtable(&self, at: usize) -> Option<(usize, usize)> {
        let vtable = settled(at.wrapping_sub(self.header(at)? as i32 as usize));
        let len = self.word(vtable)? & 0xffff;
        if len < 4 || vtable + len > self.buffer.len() || !(vtable | len).is_multiple_of(2) {
            return None;
        }
        Some((vtable, len))
    }

    /// Where the `offset` that lies at `at` points.
    #[inline(always)]
    fn target(&self, at: usize, offset: usize) -> Result<usize> {
        if offset as i32 > 0 {
            return Ok(settled(at + offset));
        }
        Err(explain(self.buffer, self.limits, at, |verifier, at| Ok(verifier.reader.follow(at).map(drop)?)))
    }

    /// As [`Checker::target`], for an offset of 64 bits.
    fn far_target(&self, at: usize, offset: u64) -> Result<usize> {
        if offset <= i32::MAX as u64 {
            return self.target(at, offset as usize);
        }
        if offset <= (self.buffer.len() - at) as u64 {
            return Ok(at + offset as usize);
        }
        let cause = "an offset points past the end of a buffer that may be truncated";
        Err(Error::malformed(0, cause).within(at as u64, (1, 1)))
    }

    /// Checks what the offset at `at` points at.
    #[inline]
    pub fn pointee<T: InPlace<'a>>(&mut self, at: usize, levels: u32) -> Result<()> {
        let offset = self.word(at).ok_or_else(|| past_end(self.buffer, self.limits, at))?;
        T::check(self, self.target(at, offset)?, levels, false)
    }

    /// Checks the vector of offsets at `at`, and what each points at.
    #[inline]
    pub(super) fn pointees<T: InPlace<'a>>(&mut self, at: usize, levels: u32, is_long: bool) -> Result<()> {
        let Range { start, end } = self.vector(at, 4, is_long)?;
        // The charge also covers the short strings among the elements, which are not charged one by one.
        self.charge(2 * scan_cost(end - start)).ok_or_else(|| self.limits.too_much_work().at(at as u32))?;
        let mut at = start;
        while at < end {
            // SAFETY: the vector lies within the buffer.
            let target = self.target(at, unsafe { word(self.buffer, at) });
            target
                .and_then(|target| T::check(self, target, levels, false))
                .map_err(|error| error.in_element((at - start) / 4))?;
            at = settled(at + 4);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn bytes(&self, at: usize, size: usize) -> Result<()> {
        if self.buffer.get(at..).is_some_and(|rest| rest.len() >= size) {
            Ok(())
        } else {
            Err(past_end(self.buffer, self.limits, at))
        }
    }

    /// The bytes of the elements of the vector at `at`.
    #[inline(always)]
    pub(super) fn vector(&self, at: usize, size: usize, is_long: bool) -> Result<Range<usize>> {
        if let Some((len, start)) = self.length(at, is_long)
            && let Some(bytes) = len.checked_mul(size)
            && bytes <= self.buffer.len() - start
        {
            return Ok(start..start + bytes);
        }
        Err(explain(self.buffer, self.limits, at, |_, at| Err(Damage::vector(at).into())))
    }

    /// The length of the vector at `at`, and where its elements start.
    #[inline(always)]
    fn length(&self, at: usize, is_long: bool) -> Option<(usize, usize)> {
        let low = self.header(at)?;
        if !is_long {
            return Some((low, at + 4));
        }
        Some((((self.word(at + 4)? as u64) << 32 | low as u64).try_into().ok()?, at + 8))
    }

    /// A short string takes a fixed amount of work, which its table or its vector has paid for.
    #[inline(always)]
    pub(super) fn string(&mut self, at: usize) -> Result<()> {
        if let Some(len) = self.header(at)
            && let end = (at + 4).wrapping_add(len)
            && (usize::BITS > 32 || end >= at + 4)
            && self.buffer.get(end) == Some(&0)
        {
            // The block that ends in the NUL lies within the buffer, even if the string comes last.
            if len < BLOCK && end >= BLOCK - 1 {
                // SAFETY: it starts at or after the buffer's start, and ends at `end`.
                let block = unsafe { bytes::<BLOCK>(self.buffer, end - (BLOCK - 1)) };
                if Baseline.high_bits(Baseline.load(&block)) >> (BLOCK - 1 - len) == 0 {
                    return Ok(());
                }
            }
            crate::unlikely();
            if self.is_utf8(at + 4, len) {
                return Ok(());
            }
        }
        Err(explain(self.buffer, self.limits, at, |verifier, at| {
            verifier.string_in_place(Baseline, at).map(drop)
        }))
    }

    /// Whether the budget allows the `len` bytes at `start`, and they are valid.
    #[inline(never)]
    fn is_utf8(&mut self, start: usize, len: usize) -> bool {
        #[inline(always)]
        fn is_valid<I: Isa>(isa: I, rest: &[u8], len: usize) -> bool {
            match rest.first_chunk() {
                Some(block) if len < BLOCK => isa.is_short_utf8(isa.load(block), len),
                _ => call!(isa => apart is_long_valid(rest, len)),
            }
        }
        #[inline(always)]
        fn is_long_valid<I: Isa>(isa: I, rest: &[u8], len: usize) -> bool {
            Window::first(rest, len).is_utf8(isa)
        }
        let Some(rest) = self.buffer.get(start..).filter(|_| self.charge(scan_cost(len)).is_some()) else {
            return false;
        };
        dispatch!(padded self.cpu.unwrap_or_else(Cpu::detect), |isa| call!(isa => apart is_valid(rest, len)))
    }

    /// Checks the FlatBuffer in `bytes`, with the budget that this one has left.
    pub(super) fn nested<T: TableFields<'a>>(&mut self, bytes: Range<usize>, levels: u32) -> Result<()> {
        let mut inner = Checker { buffer: &self.buffer[bytes.clone()], ..*self };
        // A buffer whose root is found has the four bytes that the invariant demands.
        let checked = Verifier::nested(inner.buffer, bytes.len(), self.limits, self.budget)
            .and_then(|nested| nested.map_or(Ok(()), |(_, root)| inner.table::<T>(root as usize, levels)));
        self.budget = inner.budget;
        checked.map_err(|error| error.within(bytes.start as u64, (1, 1)))
    }

    pub(super) fn flexbuffer(&mut self, bytes: Range<usize>) -> Result<()> {
        let verified = flexbuffers::verify(&self.buffer[bytes.clone()], &mut self.budget, self.limits);
        verified.map_err(|error| error.within(bytes.start as u64, (1, 1)))
    }

    /// The tag of the union `U` that lies at `at`, as a word.
    #[inline]
    fn tag<U: UnionMembers<'a>>(&self, at: usize) -> Result<u64> {
        self.bytes(at, U::TYPE.tag().size()).map(|()| U::TYPE.tag().load(&self.buffer[at..]))
    }
}

/// Checks each field that it is shown.
///
/// Invariant: `len` bytes lie at `vtable`, an even number, and `room` bytes from `at` to the buffer's end.
pub struct TableChecker<'c, 'a, 'o> {
    checker: &'c mut Checker<'a, 'o>,
    at: usize,
    room: usize,
    vtable: usize,
    len: usize,
    /// This many bytes are known to lie within the buffer wherever the slot of a field points.
    fitting: usize,
    levels: u32,
    /// A bit for each oneof that has a stored member. Oneofs after the first 64 share their bits with those.
    oneofs: u64,
    /// Whether one of those bits was set twice.
    may_have_rivals: bool,
    result: Result<()>,
}

impl<'a> TableChecker<'_, 'a, '_> {
    /// How far into the table the field in `slot` lies, or 0.
    #[inline(always)]
    fn offset(&self, slot: u16) -> usize {
        let entry = 4 + 2 * usize::from(slot);
        if entry < self.len {
            // SAFETY: by the invariant, an entry that starts within the vtable ends there.
            u16::from_le_bytes(unsafe { bytes(self.checker.buffer, self.vtable + entry) }).into()
        } else {
            0
        }
    }

    #[inline]
    fn position(&self, slot: u16) -> Option<usize> {
        Some(self.at + self.offset(slot)).filter(|&at| at != self.at)
    }

    /// Runs `check` for `field` unless an earlier field has failed, and adds the field's name to its error.
    #[inline(always)]
    fn note(&mut self, field: &Field, check: impl FnOnce(&mut Self) -> Result<()>) {
        if self.result.is_ok() {
            if field.oneof != 0 && self.offset(field.slot) != 0 {
                let bit = 1 << (field.oneof % 64);
                self.may_have_rivals |= self.oneofs & bit != 0;
                self.oneofs |= bit;
            }
            let checked = if field.required && self.offset(field.slot) == 0 {
                Err(Error::unset().at(self.at as u32))
            } else {
                check(self)
            };
            self.result = checked.map_err(|error| error.in_field(field.name));
        }
    }

    /// Fails unless `field` is stored, since otherwise the required field `name` within it is missing.
    pub(super) fn demand(&mut self, field: &Field, name: &str) {
        self.note(field, |this| match this.offset(field.slot) {
            0 => Err(Error::missing(name).at(this.at as u32)),
            _ => Ok(()),
        });
    }

    /// As [`TableChecker::field`], for the only field of a wrapper, which the path of an error does not show.
    #[inline(always)]
    pub(super) fn unnamed<T: InPlace<'a>>(&mut self, field: &Field) {
        self.result = self.value::<T>(field);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn field<T: InPlace<'a>>(&mut self, field: &'static Field) {
        self.note(
            field,
            #[inline(always)]
            |this| this.value::<T>(field),
        );
    }

    #[inline(always)]
    fn value<T: InPlace<'a>>(&mut self, field: &Field) -> Result<()> {
        let (offset, checker) = (self.offset(field.slot), &mut *self.checker);
        let (at, size) =
            (self.at + offset, T::INLINE.unwrap_or(if field.offset == Offset::Narrow { 4 } else { 8 }));
        // An absent scalar has the offset 0 and mostly passes this test too, so no branch depends on whether it is
        // stored.
        if size > self.fitting && offset + size > self.room {
            crate::unlikely();
            return if offset == 0 { Ok(()) } else { Err(past_end(checker.buffer, checker.limits, at)) };
        }
        if T::INLINE.is_some() || offset == 0 {
            return Ok(());
        }
        // SAFETY: its `size` bytes lie within the buffer.
        let target = unsafe {
            match field.offset {
                Offset::Narrow => checker.target(at, word(checker.buffer, at)),
                _ => checker.far_target(at, u64::from_le_bytes(bytes(checker.buffer, at))),
            }
        };
        T::check(checker, target?, self.levels, field.offset == Offset::WideWithLength)
    }

    #[inline]
    pub fn union<U: UnionMembers<'a>>(&mut self, field: &'static Field) {
        self.note(field, |this| {
            let tag = this.position(field.slot - 1).map_or(Ok(0), |at| this.checker.tag::<U>(at))?;
            match this.position(field.slot) {
                _ if field.required && tag == 0 => Err(Error::unset().at(this.at as u32)),
                Some(at) => U::check(this.checker, tag, at, this.levels),
                None => Ok(()),
            }
        });
    }

    pub fn unions<U: UnionMembers<'a>>(&mut self, field: &'static Field) {
        self.note(field, |this| {
            // A position beyond the verifier's reach stays beyond it, and is refused.
            let narrow = |at: usize| at.min(i32::MAX as usize) as u32;
            let [tags, values] = [field.slot - 1, field.slot].map(|slot| this.position(slot).map(narrow));
            let (checker, size) = (&mut *this.checker, U::TYPE.tag().size() as u32);
            let mut verifier =
                Verifier { budget: checker.budget, ..Verifier::start_of(checker.buffer, checker.limits) };
            let Some(values) = values else {
                return tags.map_or(Ok(()), |at| verifier.reader.lone_tag(U::TYPE.tag(), at, true).map(drop));
            };
            let (tags, values) = verifier.union_vectors(tags, values, size)?;
            checker.budget = verifier.budget;
            for (position, (tag_at, at)) in tags.positions(size).zip(values.positions(4)).enumerate() {
                let tag = checker.tag::<U>(tag_at as usize)?;
                U::check(checker, tag, at as usize, this.levels)
                    .map_err(|error| error.in_element(position))?;
            }
            Ok(())
        });
    }
}
