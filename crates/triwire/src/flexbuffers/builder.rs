//! Builds a FlexBuffer from JSON. Children are written first, so that their parent knows how wide
//! its slots must be.

use alloc::collections::BTreeMap;
use alloc::string::ToString;
use alloc::vec::Vec;

use super::kind::*;
use super::sign_extend;
use crate::json::{Reader, parse_integer};
use crate::output::Output;
use crate::simd::Baseline;
use crate::{Error, Excerpt, Limits, Result};

/// Reads one JSON value, in which objects and arrays may nest `levels` deep, and appends it to `out`
/// as a FlexBuffer that is aligned from its own start. After an error `out` is as it was.
///
/// A number with no point or exponent is an integer if 64 bits hold it, and any other is a float.
/// By default the C++ verifier allows 64 levels, of which a string takes one.
pub fn from_json(reader: &mut Reader<'_>, out: &mut Vec<u8>, levels: u32, limits: &Limits) -> Result<()> {
    let mut builder = Builder { out: Output::new(out), unescaped: Vec::new(), keys: BTreeMap::new(), limits };
    let root = builder.value(reader, levels)?;
    let width = builder.slots([root].iter());
    builder.out.put([root.type_byte(width), width as u8]);
    limits.check_size(builder.out.len())?;
    builder.out.commit();
    Ok(())
}

/// What a slot will hold.
#[derive(Clone, Copy)]
enum Value {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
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
            Self::Uint(value) => unsigned(value),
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
            Self::Uint(_) => (UINT, slot_width),
            Self::Float(_) => (FLOAT, slot_width),
            Self::Offset { kind, width, .. } => (kind, width),
        };
        kind << 2 | width.ilog2() as u8
    }
}

struct Builder<'a> {
    out: Output<'a>,
    unescaped: Vec<u8>,
    /// Where each key lies. It is written once, however many maps have it.
    keys: BTreeMap<Vec<u8>, usize>,
    limits: &'a Limits,
}

impl Builder<'_> {
    fn value(&mut self, reader: &mut Reader<'_>, levels: u32) -> Result<Value> {
        match reader.peek() {
            b'{' | b'[' if levels == 0 => Err(self.limits.too_deep().at(reader.position())),
            b'{' => self.map(reader, levels - 1),
            b'[' => self.vector(reader, levels - 1),
            byte if reader.is_quote(byte) => self.string(reader),
            _ => scalar(reader),
        }
    }

    fn string(&mut self, reader: &mut Reader<'_>) -> Result<Value> {
        self.unescaped.clear();
        let text = reader.string(Baseline, &mut self.unescaped)?;
        let len = text.window(reader.buffer(), &self.unescaped).len();
        let width = self.slots([Value::Uint(len as u64)].iter());
        let at = self.out.len();
        self.out.put_window(Baseline, text.window(reader.buffer(), &self.unescaped));
        self.out.put_byte(0);
        Ok(Value::Offset { kind: STRING, at, width })
    }

    fn vector(&mut self, reader: &mut Reader<'_>, levels: u32) -> Result<Value> {
        let mut values = Vec::new();
        while reader.next_element(if values.is_empty() { b'[' } else { b',' })? {
            values.push(self.value(reader, levels).map_err(|error| error.in_element(values.len()))?);
        }
        Ok(self.untyped(VECTOR, &[], &values))
    }

    fn map(&mut self, reader: &mut Reader<'_>, levels: u32) -> Result<Value> {
        // With no NUL in a key, the order of bytes is that of `strcmp`.
        let mut members = BTreeMap::new();
        while reader.next_member(if members.is_empty() { b'{' } else { b',' })? {
            let name = self.name(reader, &members)?;
            let key = self.key(&name);
            let value =
                self.value(reader, levels).map_err(|error| error.in_field(&Excerpt(&name).to_string()))?;
            members.insert(name, (key, value));
        }
        let (keys, values): (Vec<_>, Vec<_>) = members.into_values().unzip();
        let (at, width) = self.counted(&[], &keys);
        Ok(self.untyped(
            MAP,
            &[Value::Offset { kind: VECTOR_KEY, at, width }, Value::Uint(width as u64)],
            &values,
        ))
    }

    /// The name of a member that can join `members`.
    fn name<T>(&mut self, reader: &mut Reader<'_>, members: &BTreeMap<Vec<u8>, T>) -> Result<Vec<u8>> {
        self.unescaped.clear();
        let at = reader.position();
        let name =
            reader.key(Baseline, &mut self.unescaped)?.window(reader.buffer(), &self.unescaped).bytes();
        let fault = match name {
            _ if name.contains(&0) => "holds a NUL, which a FlexBuffer's key cannot",
            _ if members.contains_key(name) => "is given twice",
            _ => return Ok(name.to_vec()),
        };
        Err(Error::invalid(format_args!("the key \"{}\" {fault}", Excerpt(name))).at(at))
    }

    fn key(&mut self, name: &[u8]) -> Value {
        let at = self.keys.get(name).copied().unwrap_or_else(|| {
            let at = self.out.len();
            self.out.put_slice(name);
            self.out.put_byte(0);
            self.keys.insert(name.to_vec(), at);
            at
        });
        Value::Offset { kind: KEY, at, width: 1 }
    }

    /// Writes a vector or a map, which has a type byte for each value.
    fn untyped(&mut self, kind: u8, prefix: &[Value], values: &[Value]) -> Value {
        let (at, width) = self.counted(prefix, values);
        self.out.put_each(values, |value| [value.type_byte(width)]);
        Value::Offset { kind, at, width }
    }

    /// Writes `prefix`, the number of `values`, and those. Returns where they start, and their width.
    fn counted(&mut self, prefix: &[Value], values: &[Value]) -> (usize, usize) {
        let width = self.slots(prefix.iter().chain(&[Value::Uint(values.len() as u64)]).chain(values));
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

fn scalar(reader: &mut Reader<'_>) -> Result<Value> {
    let start = *reader;
    let word = reader.word().window(reader.buffer(), &[]).bytes();
    let exact = match word {
        b"null" => Some(Value::Null),
        b"true" | b"false" => Some(Value::Bool(word == b"true")),
        _ => integer(word, reader.relaxed),
    };
    if let Some(value) = exact {
        return Ok(value);
    }
    *reader = start;
    let has_digits = word.iter().any(u8::is_ascii_digit);
    let float = reader.float(Baseline).map(Value::Float);
    float.map_err(|error| if has_digits { error } else { start.unexpected("a value") })
}

/// Signed wherever that holds it, as flatc has it.
fn integer(word: &[u8], relaxed: bool) -> Option<Value> {
    let has = |marks: &[u8]| word.iter().any(|byte| marks.contains(byte));
    let value = parse_integer(word, relaxed).filter(|_| has(b"xX") || !has(b".eE"))?;
    value.try_into().map(Value::Int).or_else(|_| value.try_into().map(Value::Uint)).ok()
}
