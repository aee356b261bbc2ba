//! Builds a FlexBuffer. Children are written first, so that their parent knows how wide its slots must be.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::kind::*;
use super::sign_extend;
use crate::internal::mem::output::Output;
use crate::{Error, Excerpt, Limits, Result};

/// What a slot will hold.
#[derive(Clone, Copy)]
pub enum Value {
    Null,
    Bool(bool),
    Int(i64),
    UInt(u64),
    Float(f64),
    /// Something that was written at `at`, with slots or a length of `width` bytes.
    Offset {
        kind: u8,
        at: usize,
        width: usize,
    },
}

impl Value {
    /// What a slot of `width` bytes at `slot` holds, or `None` if that is too narrow.
    fn bits(self, slot: usize, width: usize) -> Option<u64> {
        let unsigned = |bits: u64| (bits <= u64::MAX >> (64 - 8 * width)).then_some(bits);
        match self {
            Self::Null => Some(0),
            Self::Bool(value) => Some(value.into()),
            Self::Int(value) => (sign_extend(value as u64, width) == value).then_some(value as u64),
            Self::UInt(value) => unsigned(value),
            Self::Float(value) if width == 8 => Some(value.to_bits()),
            Self::Float(value) => {
                let narrow = value as f32;
                (width == 4 && (f64::from(narrow) == value || value.is_nan()))
                    .then(|| narrow.to_bits().into())
            }
            Self::Offset { at, .. } => unsigned((slot - at) as u64),
        }
    }

    fn type_byte(self, slot_width: usize) -> u8 {
        let (kind, width) = match self {
            Self::Null => (NULL, slot_width),
            Self::Bool(_) => (BOOL, slot_width),
            Self::Int(_) => (INT, slot_width),
            Self::UInt(_) => (UINT, slot_width),
            Self::Float(_) => (FLOAT, slot_width),
            Self::Offset { kind, width, .. } => (kind, width),
        };
        kind << 2 | width.ilog2() as u8
    }
}

/// Appends to a vector, which stays as it was unless [`Builder::finish`] succeeds. Alignment counts from there.
pub struct Builder<'a> {
    out: Output<'a>,
    /// Where each key lies. It is written once, however many maps have it.
    keys: BTreeMap<Vec<u8>, usize>,
}

impl<'a> Builder<'a> {
    pub fn new(out: &'a mut Vec<u8>) -> Self {
        Self { out: Output::new(out), keys: BTreeMap::new() }
    }

    pub fn finish(mut self, root: Value, limits: &Limits) -> Result<()> {
        let width = self.slots([root].iter());
        self.out.put([root.type_byte(width), width as u8]);
        limits.check_size(self.out.len())?;
        self.out.commit();
        Ok(())
    }

    pub fn string(&mut self, text: &[u8]) -> Value {
        let string = self.bytes(STRING, text);
        self.out.put_byte(0);
        string
    }

    pub fn blob(&mut self, bytes: &[u8]) -> Value {
        self.bytes(BLOB, bytes)
    }

    fn bytes(&mut self, kind: u8, bytes: &[u8]) -> Value {
        let width = self.slots([Value::UInt(bytes.len() as u64)].iter());
        let at = self.out.len();
        self.out.put_slice(bytes);
        Value::Offset { kind, at, width }
    }

    pub fn key(&mut self, name: &[u8]) -> Result<Value> {
        if name.contains(&0) {
            let name = Excerpt(name);
            return Err(Error::invalid(format_args!(
                "the key \"{name}\" holds a NUL, which a FlexBuffer's key cannot"
            )));
        }
        let at = self.keys.get(name).copied().unwrap_or_else(|| {
            let at = self.out.len();
            self.out.put_slice(name);
            self.out.put_byte(0);
            self.keys.insert(name.to_vec(), at);
            at
        });
        Ok(Value::Offset { kind: KEY, at, width: 1 })
    }

    pub fn vector(&mut self, values: &[Value]) -> Value {
        self.untyped(VECTOR, &[], values)
    }

    /// `members` are keys and values, sorted by the bytes of the keys. No key has a NUL, so that is also the order of
    /// `strcmp`.
    pub fn map(&mut self, members: impl IntoIterator<Item = (Value, Value)>) -> Value {
        let (keys, values): (Vec<_>, Vec<_>) = members.into_iter().unzip();
        let (at, width) = self.counted(&[], &keys);
        self.untyped(
            MAP,
            &[Value::Offset { kind: VECTOR_KEY, at, width }, Value::UInt(width as u64)],
            &values,
        )
    }

    /// Writes a vector or a map, which has a type byte for each value.
    fn untyped(&mut self, kind: u8, prefix: &[Value], values: &[Value]) -> Value {
        let (at, width) = self.counted(prefix, values);
        self.out.put_each(values, |value| [value.type_byte(width)]);
        Value::Offset { kind, at, width }
    }

    /// Writes `prefix`, the number of `values`, and those. Returns where they start, and their width.
    fn counted(&mut self, prefix: &[Value], values: &[Value]) -> (usize, usize) {
        let width = self.slots(prefix.iter().chain(&[Value::UInt(values.len() as u64)]).chain(values));
        (self.out.len() - values.len() * width, width)
    }

    /// Writes `values` in aligned slots of the narrowest width that holds them all, and returns it.
    fn slots<'v>(&mut self, values: impl Iterator<Item = &'v Value> + Clone) -> usize {
        let end = self.out.len();
        let bits = |width: usize| {
            let slots = (end.next_multiple_of(width)..).step_by(width);
            values.clone().zip(slots).map(move |(value, slot)| value.bits(slot, width))
        };
        let width = [1, 2, 4].into_iter().find(|&width| bits(width).all(|bits| bits.is_some())).unwrap_or(8);
        self.out.put_zeros(end.next_multiple_of(width) - end);
        bits(width).flatten().for_each(|bits| self.out.put_first(bits.to_le_bytes(), width));
        width
    }
}
