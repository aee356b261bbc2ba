//! Reads a FlexBuffer one value at a time, and checks each part as it is reached.
//!
//! Alignment and the order of keys are not checked, since nothing here depends on them.

use alloc::string::ToString;
use core::fmt::Display;
use core::ops::Range;

use super::kind::*;
use super::{Levels, sign_extend};
use crate::{Error, Excerpt, Limits, Result};

/// A value, whose members are not read yet.
pub enum Item<'a> {
    Null,
    Bool(bool),
    Int(i64),
    UInt(u64),
    Float(f64),
    Text(&'a str),
    Blob(&'a [u8]),
    Members(Members<'a>),
}

/// The slots of a vector or a map. No position among them overflows.
#[derive(Clone, Copy)]
pub struct Members<'a> {
    first: Slot,
    len: usize,
    types: Types<'a>,
    keys: Option<Slot>,
}

#[derive(Clone, Copy)]
enum Types<'a> {
    /// One kind for all elements.
    All(u8),
    /// A type byte for each.
    Each(&'a [u8]),
}

impl Members<'_> {
    pub fn is_map(&self) -> bool {
        self.keys.is_some()
    }

    /// Where the member at `index`, or its offset, lies.
    pub fn slot(&self, index: usize) -> Range<usize> {
        self.first.forward(index).at..self.first.forward(index + 1).at
    }
}

/// The place of a number or an offset, which may lie outside the buffer.
#[derive(Clone, Copy)]
struct Slot {
    at: usize,
    width: usize,
}

impl Slot {
    fn back(self, slots: usize) -> Result<Self> {
        let at = self.at.checked_sub(slots * self.width).ok_or_else(|| outside(self.at))?;
        Ok(Self { at, ..self })
    }

    fn forward(self, slots: usize) -> Self {
        Self { at: self.at + slots * self.width, ..self }
    }
}

/// Each byte that it visits is taken from `budget`.
pub struct Reader<'a, 'r> {
    bytes: &'a [u8],
    levels: Levels,
    budget: &'r mut u64,
    limits: &'r Limits,
}

/// Checks all of the FlexBuffer in `bytes`, unless they are empty. The work is taken from `budget`.
pub fn verify(bytes: &[u8], budget: &mut u64, limits: &Limits) -> Result<()> {
    fn all<'a>(reader: &mut Reader<'a, '_>, item: Item<'a>) -> Result<()> {
        let Item::Members(members) = item else { return Ok(()) };
        reader.each(members, |reader, _, item| all(reader, item))
    }
    if bytes.is_empty() {
        return Ok(());
    }
    let (mut reader, root) = Reader::open(bytes, u32::MAX, budget, limits)?;
    all(&mut reader, root)
}

impl<'a, 'r> Reader<'a, 'r> {
    /// Reads the root. Whatever holds the FlexBuffer lets it nest `levels` deep.
    pub fn open(
        bytes: &'a [u8],
        levels: u32,
        budget: &'r mut u64,
        limits: &'r Limits,
    ) -> Result<(Self, Item<'a>)> {
        limits.check_size(bytes.len())?;
        let [rest @ .., type_byte, width] = bytes else {
            return Err(malformed(0, "is too short: it has at least 3 bytes"));
        };
        let width = check_width(rest.len() + 1, (*width).into())?;
        let mut reader = Self { bytes, levels: Levels::for_reading(levels, limits), budget, limits };
        let root = reader.item(Slot { at: rest.len(), width }.back(1)?, *type_byte)?;
        Ok((reader, root))
    }

    /// Shows `visit` each member, with its key if it has one.
    pub fn each(
        &mut self,
        members: Members<'a>,
        mut visit: impl FnMut(&mut Self, Option<&'a str>, Item<'a>) -> Result<()>,
    ) -> Result<()> {
        let levels = self.levels;
        self.levels = levels.descend(self.limits).map_err(|error| error.at(members.first.at as u32))?;
        for index in 0..members.len {
            let key = members.keys.map(|keys| self.follow(keys.forward(index), 1)).transpose()?;
            let key = key.map(|key| self.key(key.at)).transpose()?;
            let type_byte = match members.types {
                Types::All(kind) => kind << 2,
                Types::Each(type_bytes) => type_bytes[index],
            };
            let item = self.item(members.first.forward(index), type_byte);
            item.and_then(|item| visit(self, key, item)).map_err(|error| match key {
                Some(key) => error.in_field(&Excerpt(key.as_bytes()).to_string()),
                None => error.in_element(index),
            })?;
        }
        self.levels = levels;
        Ok(())
    }

    fn item(&mut self, slot: Slot, type_byte: u8) -> Result<Item<'a>> {
        match type_byte >> 2 {
            kind @ (NULL..=FLOAT | BOOL) => self.scalar(slot, kind),
            kind @ (KEY..=BLOB | VECTOR_BOOL) => {
                let target = self.follow(slot, 1 << (type_byte & 3))?;
                self.referent(target, kind)
            }
            other => Err(malformed(slot.at, format_args!("has a value of the unknown type {other}"))),
        }
    }

    fn scalar(&mut self, slot: Slot, kind: u8) -> Result<Item<'a>> {
        let bits = self.number(slot)?;
        Ok(match (kind, slot.width) {
            (NULL, _) => Item::Null,
            (BOOL, _) => Item::Bool(bits != 0),
            (INT, width) => Item::Int(sign_extend(bits, width)),
            (UINT, _) => Item::UInt(bits),
            // The width tells nothing of the precision: any double is stored narrow if it fits.
            (_, 4) => Item::Float(f32::from_bits(bits as u32).into()),
            (_, 8) => Item::Float(f64::from_bits(bits)),
            _ => return Err(malformed(slot.at, "has a float of fewer than 4 bytes")),
        })
    }

    /// A value that an offset led to.
    fn referent(&mut self, target: Slot, kind: u8) -> Result<Item<'a>> {
        Ok(Item::Members(match kind {
            KEY => return self.key(target.at).map(Item::Text),
            STRING => return self.string(target).map(Item::Text),
            INDIRECT_INT..=INDIRECT_FLOAT => return self.scalar(target, kind - INDIRECT_INT + INT),
            BLOB => return self.count(target, 1).and_then(|len| self.visit(target.at, len)).map(Item::Blob),
            MAP => self.map(target)?,
            VECTOR => self.untyped_vector(target)?,
            VECTOR_INT..=VECTOR_KEY => self.typed_vector(target, kind - VECTOR_INT + INT)?,
            VECTOR_STRING => self.typed_vector(target, KEY)?,
            VECTOR_INT2..=VECTOR_FLOAT4 => {
                let (len, element) = ((kind - VECTOR_INT2) / 3 + 2, (kind - VECTOR_INT2) % 3 + INT);
                Members { first: target, len: len.into(), types: Types::All(element), keys: None }
            }
            _ => self.typed_vector(target, BOOL)?,
        }))
    }

    fn key(&mut self, at: usize) -> Result<&'a str> {
        let len = self.bytes[at..].iter().position(|&byte| byte == 0);
        self.text(at, len.ok_or_else(|| malformed(at, "has a key that does not end in a NUL"))?)
    }

    fn string(&mut self, start: Slot) -> Result<&'a str> {
        let len = self.count(start, 1)?;
        match self.bytes.get(start.at + len) {
            Some(0) => self.text(start.at, len),
            _ => Err(malformed(start.at + len, "has a string that does not end in a NUL")),
        }
    }

    fn text(&mut self, at: usize, len: usize) -> Result<&'a str> {
        let bytes = self.visit(at, len)?;
        str::from_utf8(bytes).map_err(|_| Error::not_utf8(at as u32, bytes))
    }

    /// A map is a vector of values, after the offset and the width of a vector of keys.
    fn map(&mut self, first: Slot) -> Result<Members<'a>> {
        let (values, width) = (self.untyped_vector(first)?, first.back(2)?);
        let width = check_width(width.at, self.number(width)?)?;
        let keys = self.follow(first.back(3)?, width)?;
        if self.count(keys, width)? != values.len {
            return Err(malformed(first.at, "has a map whose keys and values differ in number"));
        }
        Ok(Members { keys: Some(keys), ..values })
    }

    fn typed_vector(&mut self, first: Slot, element: u8) -> Result<Members<'a>> {
        Ok(Members { first, len: self.count(first, first.width)?, types: Types::All(element), keys: None })
    }

    fn untyped_vector(&mut self, first: Slot) -> Result<Members<'a>> {
        let len = self.count(first, first.width)?;
        Ok(Members { first, len, types: Types::Each(self.visit(first.forward(len).at, len)?), keys: None })
    }

    /// The number that comes before `first`, if so many elements of `size` bytes fit after it.
    fn count(&mut self, first: Slot, size: usize) -> Result<usize> {
        let slot = first.back(1)?;
        let (count, most) = (self.number(slot)?, (self.bytes.len() - first.at) / size);
        if count <= most as u64 { Ok(count as usize) } else { Err(outside(slot.at)) }
    }

    /// Where the offset in `slot` points.
    fn follow(&mut self, slot: Slot, width: usize) -> Result<Slot> {
        let at = (slot.at as u64).checked_sub(self.number(slot)?).ok_or_else(|| outside(slot.at))?;
        Ok(Slot { at: at as usize, width })
    }

    fn number(&mut self, slot: Slot) -> Result<u64> {
        Ok(self.visit(slot.at, slot.width)?.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    }

    fn visit(&mut self, at: usize, len: usize) -> Result<&'a [u8]> {
        let bytes = self.bytes.get(at..at + len).ok_or_else(|| outside(at))?;
        // A visit costs far more than each byte that it reads, so it has a fixed charge too.
        self.charge(8 + len).map(|()| bytes).map_err(|error| error.at(at as u32))
    }

    pub fn charge(&mut self, bytes: usize) -> Result<()> {
        *self.budget = self.budget.checked_sub(bytes as u64).ok_or_else(|| self.limits.too_much_work())?;
        Ok(())
    }
}

fn check_width(at: usize, width: u64) -> Result<usize> {
    match width {
        1 | 2 | 4 | 8 => Ok(width as usize),
        _ => Err(malformed(at, format_args!("has a width of {width}, not 1, 2, 4 or 8"))),
    }
}

#[cold]
fn outside(at: usize) -> Error {
    malformed(at, "reaches outside its bytes: it is truncated or damaged")
}

#[cold]
fn malformed(at: usize, fault: impl Display) -> Error {
    Error::malformed(at as u32, format_args!("the FlexBuffer {fault}"))
}
