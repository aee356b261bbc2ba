//! Verifies a FlexBuffer while it prints it.

use alloc::string::ToString;
use core::fmt::Display;

use super::kind::*;
use super::sign_extend;
use crate::json::Writer;
use crate::simd::Baseline;
use crate::{Error, Excerpt, JsonStyle, Limits, Result};

/// Writes the FlexBuffer in `bytes` as one JSON value, in which maps and vectors may nest `levels`
/// deep. Each byte that is visited or written is taken from `budget`.
///
/// A blob is a string if it is UTF-8, as flatc has it, and otherwise an array of numbers. Alignment
/// and the order of keys are not checked, since nothing here depends on them.
pub fn to_json(
    bytes: &[u8],
    out: &mut Writer<'_>,
    levels: u32,
    budget: &mut u64,
    limits: &Limits,
) -> Result<()> {
    limits.check_size(bytes.len())?;
    let [rest @ .., type_byte, width] = bytes else {
        return Err(malformed(0, "is too short: it has at least 3 bytes"));
    };
    let width = check_width(rest.len() + 1, (*width).into())?;
    let root = Slot { at: rest.len(), width }.back(1)?;
    Printer { bytes, charged: out.out.len(), out, budget, limits }.value(root, *type_byte, levels)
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

/// Slots in a row. No position among them overflows.
#[derive(Clone, Copy)]
struct Vector<'a> {
    first: Slot,
    len: usize,
    types: Types<'a>,
}

#[derive(Clone, Copy)]
enum Types<'a> {
    /// One kind for all elements.
    All(u8),
    /// A type byte for each.
    Each(&'a [u8]),
}

struct Printer<'a, 'w> {
    bytes: &'a [u8],
    out: &'a mut Writer<'w>,
    /// How much of `out` has been taken from the budget, or was there before.
    charged: usize,
    budget: &'a mut u64,
    limits: &'a Limits,
}

impl<'a> Printer<'a, '_> {
    fn value(&mut self, slot: Slot, type_byte: u8, levels: u32) -> Result<()> {
        match type_byte >> 2 {
            kind @ (NULL..=FLOAT | BOOL) => self.scalar(slot, kind)?,
            kind @ (KEY..=BLOB | VECTOR_BOOL) => {
                let target = self.follow(slot, 1 << (type_byte & 3))?;
                self.referent(target, kind, levels)?;
            }
            other => return Err(malformed(slot.at, format_args!("has a value of the unknown type {other}"))),
        }
        let written = self.out.out.len() - core::mem::replace(&mut self.charged, self.out.out.len());
        self.charge(slot.at, written)
    }

    fn scalar(&mut self, slot: Slot, kind: u8) -> Result<()> {
        let bits = self.number(slot)?;
        match (kind, slot.width) {
            (NULL, _) => self.out.out.put(*b"null"),
            (BOOL, _) => self.out.value().bool(bits != 0),
            (INT, width) => self.out.value().signed(Baseline, sign_extend(bits, width)),
            (UINT, _) => self.out.value().unsigned(Baseline, bits),
            // The width tells nothing of the precision: any double is stored narrow if it fits.
            (_, 4) => {
                self.out.value().float(Baseline, f64::from(f32::from_bits(bits as u32)), JsonStyle::Flatc)
            }
            (_, 8) => self.out.value().float(Baseline, f64::from_bits(bits), JsonStyle::Flatc),
            _ => return Err(malformed(slot.at, "has a float of fewer than 4 bytes")),
        }
        Ok(())
    }

    /// A value that an offset led to.
    fn referent(&mut self, target: Slot, kind: u8, levels: u32) -> Result<()> {
        let vector = match kind {
            KEY => return self.key(target.at).map(drop),
            STRING => return self.string(target),
            INDIRECT_INT..=INDIRECT_FLOAT => return self.scalar(target, kind - INDIRECT_INT + INT),
            BLOB => return self.blob(target, levels),
            MAP => return self.map(target, levels),
            VECTOR => self.untyped_vector(target)?,
            VECTOR_INT..=VECTOR_KEY => self.typed_vector(target, kind - VECTOR_INT + INT)?,
            VECTOR_STRING => self.typed_vector(target, KEY)?,
            VECTOR_INT2..=VECTOR_FLOAT4 => {
                let (len, element) = ((kind - VECTOR_INT2) / 3 + 2, (kind - VECTOR_INT2) % 3 + INT);
                Vector { first: target, len: len.into(), types: Types::All(element) }
            }
            _ => self.typed_vector(target, BOOL)?,
        };
        self.items(vector, None, levels)
    }

    fn key(&mut self, at: usize) -> Result<&'a [u8]> {
        let len = self.bytes[at..].iter().position(|&byte| byte == 0);
        self.text(at, len.ok_or_else(|| malformed(at, "has a key that does not end in a NUL"))?)
    }

    fn string(&mut self, start: Slot) -> Result<()> {
        let len = self.count(start, 1)?;
        match self.bytes.get(start.at + len) {
            Some(0) => self.text(start.at, len).map(drop),
            _ => Err(malformed(start.at + len, "has a string that does not end in a NUL")),
        }
    }

    fn text(&mut self, at: usize, len: usize) -> Result<&'a [u8]> {
        let bytes = self.visit(at, len)?;
        let text = str::from_utf8(bytes).map_err(|_| Error::not_utf8(at as u32, bytes))?;
        self.out.value().string(Baseline, text.into());
        Ok(bytes)
    }

    fn blob(&mut self, start: Slot, levels: u32) -> Result<()> {
        let len = self.count(start, 1)?;
        if str::from_utf8(&self.bytes[start.at..][..len]).is_ok() {
            return self.text(start.at, len).map(drop);
        }
        self.items(Vector { first: Slot { width: 1, ..start }, len, types: Types::All(UINT) }, None, levels)
    }

    /// A map is a vector of values, after the offset and the width of a vector of keys.
    fn map(&mut self, first: Slot, levels: u32) -> Result<()> {
        let (values, width) = (self.untyped_vector(first)?, first.back(2)?);
        let width = check_width(width.at, self.number(width)?)?;
        let keys = self.follow(first.back(3)?, width)?;
        if self.count(keys, width)? != values.len {
            return Err(malformed(first.at, "has a map whose keys and values differ in number"));
        }
        self.items(values, Some(keys), levels)
    }

    /// An object if there are `keys`, or else an array.
    fn items(&mut self, values: Vector<'a>, keys: Option<Slot>, levels: u32) -> Result<()> {
        let levels =
            levels.checked_sub(1).ok_or_else(|| self.limits.too_deep().at(values.first.at as u32))?;
        let start = self.out.open();
        for index in 0..values.len {
            self.out.element().open();
            let name = keys.map(|keys| self.name(keys.forward(index))).transpose()?;
            let type_byte = match values.types {
                Types::All(kind) => kind << 2,
                Types::Each(type_bytes) => type_bytes[index],
            };
            self.value(values.first.forward(index), type_byte, levels).map_err(|error| match name {
                Some(name) => error.in_field(&Excerpt(name).to_string()),
                None => error.in_element(index),
            })?;
        }
        self.out.close(start, if keys.is_some() { b"{}" } else { b"[]" });
        Ok(())
    }

    /// A member's name, with the colon after it.
    fn name(&mut self, slot: Slot) -> Result<&'a [u8]> {
        let at = self.follow(slot, 1)?.at;
        self.key(at).inspect(|_| self.out.out.put_byte(b':'))
    }

    fn typed_vector(&mut self, first: Slot, element: u8) -> Result<Vector<'a>> {
        Ok(Vector { first, len: self.count(first, first.width)?, types: Types::All(element) })
    }

    fn untyped_vector(&mut self, first: Slot) -> Result<Vector<'a>> {
        let len = self.count(first, first.width)?;
        Ok(Vector { first, len, types: Types::Each(self.visit(first.forward(len).at, len)?) })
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
        self.charge(at, len).map(|()| bytes)
    }

    fn charge(&mut self, at: usize, bytes: usize) -> Result<()> {
        let left = self.budget.checked_sub(bytes as u64);
        *self.budget = left.ok_or_else(|| self.limits.too_much_work().at(at as u32))?;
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
