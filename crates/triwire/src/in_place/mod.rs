//! Reads a FlatBuffer in place, with no checks, once it is verified.
//!
//! A *verified* `T` at some position of a buffer is one for which [`InPlace::check`] has succeeded, or
//! would. Each type here holds such a position, and the buffer stays borrowed meanwhile.

mod castable;
mod checker;
mod inline;
mod schema;
mod stored;
mod unions;
mod vector;
mod wrappers;

pub use castable::Castable;
pub use checker::{Checker, TableChecker};
pub use inline::{Byte, Inline, load};
pub(crate) use inline::{as_stored, extend_from_stored, load_all};
pub use schema::ClosedMembers;
pub use stored::{Slot, Stored};
pub use unions::{UnionElements, UnionVector};
pub use vector::{Element, Elements, Keyed, Vector};
pub use wrappers::{BytesTable, EntryTable, FlexBuffer, NestedBuffer};

use core::hint::select_unpredictable;
use core::slice::from_raw_parts;

use crate::typed::describe::Type;
use crate::typed::number::Number;
use crate::{Options, Result};

/// What an accessor returns.
///
/// # Safety
/// `read` must be sound wherever `check` succeeds.
pub unsafe trait InPlace<'a>: Sized {
    /// Its size, if it lies inline and not behind an offset.
    const INLINE: Option<usize> = None;
    /// Its type, if it is a generated table.
    const TABLE: Option<&'static Type> = None;

    /// `levels` is how many more tables may nest. With `is_long`, the value is a vector whose length has 64 bits.
    fn check(checker: &mut Checker<'a, '_>, at: usize, levels: u32, is_long: bool) -> Result<()>;

    /// # Safety
    /// A verified value must lie at `at`.
    unsafe fn read(buffer: &'a [u8], at: usize, is_long: bool) -> Self;
}

/// A generated table.
///
/// # Safety
/// `check_fields` must check each field of `TYPE` as the type that its accessor reads, check no other, and be all
/// that its [`InPlace::check`] asks of the table. `SIZES` must be true of those types.
pub unsafe trait TableFields<'a>: Copy {
    const TYPE: &'static Type;
    /// The size of the field in each slot, if all lie inline and none is required or in a oneof.
    const SIZES: &'static [u16] = &[];
    const CLOSED_MEMBERS: ClosedMembers = &[];

    fn check_fields(v: &mut TableChecker<'_, 'a, '_>);
}

/// A generated union.
///
/// # Safety
/// `read` must read each member as the type that `check` checks it as.
pub unsafe trait UnionMembers<'a>: Default {
    const TYPE: &'static Type;

    /// Checks the member that has this tag, if any does, whose offset is at `at`.
    fn check(_checker: &mut Checker<'a, '_>, _tag: u64, _at: usize, _levels: u32) -> Result<()> {
        Ok(())
    }

    /// # Safety
    /// The offset of a verified member with this tag must lie at `at`.
    unsafe fn read(_buffer: &'a [u8], _tag: u64, _at: usize) -> Self {
        Self::default()
    }
}

#[inline(always)]
pub(crate) fn verify_root<'a, T: TableFields<'a> + InPlace<'a>>(
    buffer: &'a [u8],
    options: &Options,
) -> Result<T> {
    // SAFETY: it has just been verified there.
    checker::check_root::<T>(buffer, options).map(|at| unsafe { T::read(buffer, at, false) })
}

/// # Safety
/// `N` bytes must lie at `at`.
#[inline(always)]
unsafe fn bytes<const N: usize>(buffer: &[u8], at: usize) -> [u8; N] {
    debug_assert!(at + N <= buffer.len());
    // SAFETY: the caller's promise.
    unsafe { buffer.as_ptr().add(at).cast::<[u8; N]>().read() }
}

/// # Safety
/// Four bytes must lie at `at`.
#[inline(always)]
unsafe fn word(buffer: &[u8], at: usize) -> usize {
    // SAFETY: the caller's promise.
    u32::from_le_bytes(unsafe { bytes(buffer, at) }) as usize
}

/// The offset or the length at `at`, which has 64 bits if it `is_wide`.
///
/// # Safety
/// It must lie there, and have been verified, so that it fits a `usize`.
#[inline(always)]
unsafe fn number(buffer: &[u8], at: usize, is_wide: bool) -> usize {
    // SAFETY: the caller's promise.
    unsafe { if is_wide { u64::from_le_bytes(bytes(buffer, at)) as usize } else { word(buffer, at) } }
}

/// What the offset at `at` points at.
///
/// # Safety
/// The offset must lie there, and point at a verified `T`.
#[inline(always)]
pub unsafe fn follow<'a, T: InPlace<'a>>(buffer: &'a [u8], at: usize) -> T {
    // SAFETY: the caller's promise.
    unsafe { T::read(buffer, at + word(buffer, at), false) }
}

/// # Safety
/// A verified `T` must lie at `at` if it is inline, and otherwise its offset.
#[inline(always)]
unsafe fn value<'a, T: InPlace<'a>>(buffer: &'a [u8], at: usize) -> T {
    // SAFETY: the caller's promise.
    unsafe { if T::INLINE.is_some() { T::read(buffer, at, false) } else { follow(buffer, at) } }
}

/// Invariant: a table lies at `at`, and its vtable within the buffer.
#[derive(Clone, Copy)]
pub struct RawTable<'a> {
    pub(crate) buffer: &'a [u8],
    pub(crate) at: usize,
}

impl<'a> RawTable<'a> {
    /// # Safety
    /// A verified table must lie at `at`.
    #[inline(always)]
    pub unsafe fn new(buffer: &'a [u8], at: usize) -> Self {
        Self { buffer, at }
    }

    /// How far into the table the field in `slot` lies, or 0.
    #[inline(always)]
    fn offset(self, slot: u16) -> usize {
        let entry = 4 + 2 * usize::from(slot);
        // SAFETY: by the invariant. A vtable's size is even, so an entry that starts within it ends there.
        unsafe {
            let vtable = self.at.wrapping_sub(i32::from_le_bytes(bytes(self.buffer, self.at)) as usize);
            if entry >= u16::from_le_bytes(bytes(self.buffer, vtable)).into() {
                return 0;
            }
            u16::from_le_bytes(bytes(self.buffer, vtable + entry)).into()
        }
    }

    /// Where the field in `slot` is stored, if it is.
    #[inline(always)]
    fn position(self, slot: u16) -> Option<usize> {
        let offset = self.offset(slot);
        (offset != 0).then_some(self.at + offset)
    }

    /// # Safety
    /// The slot must have been checked as a `T`.
    #[inline(always)]
    pub unsafe fn get<T: InPlace<'a>>(self, slot: u16) -> Option<T> {
        // SAFETY: the caller's promise.
        Some(unsafe { value(self.buffer, self.position(slot)?) })
    }

    /// As [`RawTable::get`], for a number of a wide table. Which of those are stored is hard to predict, so no
    /// branch depends on it.
    ///
    /// # Safety
    /// The slot must have been checked as an `N`.
    #[inline(always)]
    pub unsafe fn get_or<N: Number>(self, slot: u16, default: N) -> N {
        let (offset, word) = (self.offset(slot), default.to_word());
        // SAFETY: a stored number lies at its offset, by the caller's promise. An absent one is not read if it is
        // longer than the four bytes that every table has.
        unsafe {
            let stored = self.buffer.as_ptr().add(self.at + offset);
            N::from_word(if N::SIZE <= 4 {
                select_unpredictable(offset == 0, word, N::SCALAR.load(from_raw_parts(stored, N::SIZE)))
            } else {
                let default = word.to_le_bytes();
                N::SCALAR.load(from_raw_parts(select_unpredictable(offset == 0, default.as_ptr(), stored), 8))
            })
        }
    }

    /// # Safety
    /// As [`RawTable::get`], for `offset64`, or if it `IS_LONG` for `vector64`.
    #[inline(always)]
    pub unsafe fn far<const IS_LONG: bool, T: InPlace<'a>>(self, slot: u16) -> Option<T> {
        const { assert!(T::INLINE.is_none()) };
        let at = self.position(slot)?;
        // SAFETY: the caller's promise.
        Some(unsafe { T::read(self.buffer, at + number(self.buffer, at, true), IS_LONG) })
    }

    /// # Safety
    /// The slot must have been checked as the union `U`.
    #[inline(always)]
    pub unsafe fn union<U: UnionMembers<'a>>(self, slot: u16) -> U {
        let (Some(tag), Some(at)) = (self.position(slot - 1), self.position(slot)) else {
            return U::default();
        };
        // SAFETY: the caller's promise.
        unsafe { U::read(self.buffer, U::TYPE.tag().load(&self.buffer[tag..]), at) }
    }

    /// # Safety
    /// The slot must have been checked as a vector of the union `U`.
    #[inline(always)]
    pub unsafe fn unions<U: UnionMembers<'a>>(self, slot: u16) -> Option<UnionVector<'a, U>> {
        let (tags, values) = (self.position(slot - 1)?, self.position(slot)?);
        // SAFETY: the caller's promise.
        Some(unsafe {
            UnionVector::new(self.buffer, tags + word(self.buffer, tags), values + word(self.buffer, values))
        })
    }
}

// SAFETY: `check` finds the length, and as many bytes of UTF-8.
unsafe impl<'a> InPlace<'a> for &'a str {
    #[inline(always)]
    fn check(checker: &mut Checker<'a, '_>, at: usize, _: u32, _: bool) -> Result<()> {
        checker.string(at)
    }

    #[inline(always)]
    unsafe fn read(buffer: &'a [u8], at: usize, _: bool) -> Self {
        // SAFETY: the caller's promise.
        unsafe { str::from_utf8_unchecked(<&[u8]>::read(buffer, at, false)) }
    }
}

// SAFETY: `check` finds the length, and as many bytes.
unsafe impl<'a, B: Byte> InPlace<'a> for &'a [B] {
    #[inline(always)]
    fn check(checker: &mut Checker<'a, '_>, at: usize, _: u32, is_long: bool) -> Result<()> {
        checker.vector(at, 1, is_long).map(drop)
    }

    #[inline(always)]
    unsafe fn read(buffer: &'a [u8], at: usize, is_long: bool) -> Self {
        let start = at + if is_long { 8 } else { 4 };
        // SAFETY: the caller's promise.
        B::from_unsigned(unsafe { buffer.get_unchecked(start..start + number(buffer, at, is_long)) })
    }
}

// SAFETY: `check` finds all of its bytes, and it takes any.
unsafe impl<'a, T: Inline> InPlace<'a> for T {
    const INLINE: Option<usize> = {
        // Safe code can implement `Inline`, and the checker adds this size to a position.
        assert!(T::SIZE <= i32::MAX as usize);
        Some(T::SIZE)
    };

    #[inline(always)]
    fn check(checker: &mut Checker<'a, '_>, at: usize, _: u32, _: bool) -> Result<()> {
        checker.bytes(at, T::SIZE)
    }

    #[inline(always)]
    unsafe fn read(buffer: &'a [u8], at: usize, _: bool) -> Self {
        // SAFETY: the caller's promise.
        T::load(unsafe { buffer.get_unchecked(at..at + T::SIZE) })
    }
}
