//! Finds tables, fields and vectors in place, checking the bounds of each step.
//!
//! Tables, vectors and strings must lie on four bytes and vtables on two, as every writer puts them.
//! Wider values may lie anywhere: cutting a size prefix off, or adding one, moves them by four.

use core::ops::Range;

use crate::Error;
use crate::internal::mem::window::chunk;
use crate::internal::rules::Offset;

/// A FlatBuffer of under 2 GiB, so that adding an offset to a position cannot overflow.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    bytes: &'a [u8],
}

/// A table whose vtable lies within the buffer. The default stores nothing.
#[derive(Clone, Copy, Default)]
pub struct Table<'a> {
    pub at: u32,
    slots: &'a [[u8; 2]],
}

/// A vector whose elements lie within the buffer.
#[derive(Clone, Copy)]
pub struct Vector {
    pub start: u32,
    pub len: u32,
}

/// What is wrong with a buffer, and where. It costs nothing until it is made an [`Error`].
#[derive(Clone, Copy, Debug)]
pub struct Damage {
    at: u32,
    part: Part,
}

#[derive(Clone, Copy, Debug)]
enum Part {
    Value,
    Offset,
    Table,
    Vtable,
    Vector,
    String,
    Terminator,
}

type Result<T> = core::result::Result<T, Damage>;

impl<'a> Reader<'a> {
    #[inline(always)]
    pub fn new(bytes: &'a [u8]) -> Self {
        assert!(bytes.len() <= i32::MAX as usize);
        Self { bytes }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.bytes.len()
    }

    #[inline(always)]
    pub fn bytes<const N: usize>(&self, at: u32) -> Result<[u8; N]> {
        chunk(self.bytes, at).copied().ok_or(Damage { at, part: Part::Value })
    }

    /// The `size` bytes of a value at `at`.
    #[inline(always)]
    pub fn slice(&self, at: u32, size: u32) -> Result<&'a [u8]> {
        self.part(at, size.into(), Part::Value)
    }

    #[inline(always)]
    fn part(&self, at: u32, size: u64, part: Part) -> Result<&'a [u8]> {
        let end = usize::try_from(u64::from(at) + size).unwrap_or(usize::MAX);
        self.bytes.get(at as usize..end).ok_or(Damage { at, part })
    }

    /// Where the offset that is stored at `at` points, which whoever reads there checks.
    #[inline(always)]
    pub fn follow(&self, at: u32) -> Result<u32> {
        match i32::from_le_bytes(self.bytes(at)?) {
            offset @ 1.. => Ok(at + offset as u32),
            _ => {
                // Without this hint, the compiler builds the `Result` with no branch, and the caller then has to take
                // it apart again.
                crate::unlikely();
                Err(Damage { at, part: Part::Offset })
            }
        }
    }

    /// As [`Reader::follow`], for `offset64` and `vector64`.
    pub fn follow64(&self, at: u32) -> Result<u32> {
        if self.bytes::<8>(at)?[4..] == [0; 4] {
            self.follow(at)
        } else {
            Err(Damage { at, part: Part::Offset })
        }
    }

    /// Where the offset of a field points, which has the given `width` and is stored at `at`.
    #[inline(always)]
    pub fn follow_field(&self, width: Offset, at: u32) -> Result<u32> {
        if width == Offset::Narrow { self.follow(at) } else { self.follow64(at) }
    }

    /// The vector that such an offset points at, whose elements have `size` bytes.
    #[inline(always)]
    pub fn vector_field(&self, width: Offset, at: u32, size: u32) -> Result<Vector> {
        let at = self.follow_field(width, at)?;
        if width == Offset::WideWithLength { self.vector64(at, size) } else { self.vector(at, size) }
    }

    #[inline(always)]
    pub fn table(&self, at: u32) -> Result<Table<'a>> {
        // A vtable before the buffer's start wraps to a position of 2 GiB or more.
        let vtable = at.wrapping_sub(u32::from_le_bytes(self.header(at, Part::Table)?));
        let size = usize::from(chunk(self.bytes, vtable).map_or(0, |size| u16::from_le_bytes(*size)));
        match self.bytes.get((vtable as usize).saturating_add(4)..(vtable as usize).saturating_add(size)) {
            Some(slots) if (vtable as usize | size).is_multiple_of(2) => {
                Ok(Table { at, slots: slots.as_chunks().0 })
            }
            _ => Err(Damage { at, part: Part::Vtable }),
        }
    }

    /// The vector at `at`, whose elements have `size` bytes.
    #[inline(always)]
    pub fn vector(&self, at: u32, size: u32) -> Result<Vector> {
        let len = u32::from_le_bytes(self.header(at, Part::Vector)?);
        self.part(at, 4 + u64::from(len) * u64::from(size), Part::Vector)?;
        Ok(Vector { start: at + 4, len })
    }

    /// As [`Reader::vector`], for `vector64`.
    pub fn vector64(&self, at: u32, size: u32) -> Result<Vector> {
        let len = u32::try_from(u64::from_le_bytes(self.header(at, Part::Vector)?)).unwrap_or(u32::MAX);
        self.part(at, 8 + u64::from(len) * u64::from(size), Part::Vector)?;
        Ok(Vector { start: at + 8, len })
    }

    /// The bytes of the string at `at`, which are followed by a NUL but may not be UTF-8.
    #[inline(always)]
    pub fn string(&self, at: u32) -> Result<Range<u32>> {
        let len = u32::from_le_bytes(self.header(at, Part::String)?);
        match self.part(at, 5 + u64::from(len), Part::String)? {
            [.., 0] => Ok(at + 4..at + 4 + len),
            _ => Err(Damage { at: at + 4 + len, part: Part::Terminator }),
        }
    }

    #[inline(always)]
    fn header<const N: usize>(&self, at: u32, part: Part) -> Result<[u8; N]> {
        chunk(self.bytes, at).filter(|_| at.is_multiple_of(4)).copied().ok_or(Damage { at, part })
    }
}

impl Table<'_> {
    /// Where the field in `slot` is stored, if it is. The position is not checked yet.
    #[inline(always)]
    pub fn field(&self, slot: usize) -> Option<u32> {
        let offset = u16::from_le_bytes(*self.slots.get(slot)?);
        (offset != 0).then(|| self.at + u32::from(offset))
    }

    /// As [`Table::field`], for each slot in turn.
    #[inline(always)]
    pub fn fields(&self) -> impl ExactSizeIterator<Item = Option<u32>> {
        self.fields_from(0)
    }

    /// As [`Table::fields`], from the slot `first` on.
    #[inline(always)]
    pub fn fields_from(&self, first: usize) -> impl ExactSizeIterator<Item = Option<u32>> {
        let at = self.at;
        self.slots[first.min(self.slots.len())..]
            .iter()
            .map(move |&slot| (slot != [0; 2]).then(|| at + u32::from(u16::from_le_bytes(slot))))
    }

    /// Whether any of these slots is stored. With no branch in it, the loop compiles to vector instructions.
    pub fn stores_any(&self, slots: Range<usize>) -> bool {
        let slots = self.slots.get(slots.start..slots.end.min(self.slots.len())).unwrap_or_default();
        slots.as_flattened().iter().fold(0, |bits, byte| bits | byte) != 0
    }

    /// How many slots the vtable has.
    #[inline(always)]
    pub fn slots(&self) -> usize {
        self.slots.len()
    }
}

impl Vector {
    /// Where each element of `size` bytes lies.
    #[inline(always)]
    pub fn positions(self, size: u32) -> impl Iterator<Item = u32> {
        (0..self.len).map(move |index| self.start + index * size)
    }
}

impl Damage {
    /// For a vector at `at` that is not aligned, or does not fit.
    pub(crate) fn vector(at: u32) -> Self {
        Self { at, part: Part::Vector }
    }
}

impl From<Damage> for Error {
    #[cold]
    #[inline(never)]
    fn from(Damage { at, part }: Damage) -> Self {
        let what = match part {
            Part::Offset => return Self::malformed(at, "an offset is 0, or 2 GiB or more"),
            Part::Terminator => return Self::malformed(at, "a string does not end in a NUL"),
            Part::Vtable => {
                return Self::malformed(
                    at,
                    "the table's vtable is damaged, or lies outside a buffer that may be truncated",
                );
            }
            Part::Value => "a value",
            Part::Table => "a table",
            Part::Vector => "a vector",
            Part::String => "a string",
        };
        if at.is_multiple_of(4) || matches!(part, Part::Value) {
            Self::malformed(
                at,
                format_args!("{what} reaches past the end of the buffer, which is truncated or damaged"),
            )
        } else {
            Self::malformed(at, format_args!("an offset points at {what} that is not aligned to 4 bytes"))
        }
    }
}
