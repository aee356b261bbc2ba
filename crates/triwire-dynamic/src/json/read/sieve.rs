//! Finds the few members of an object that a selection keeps, without reading the others.
//!
//! It looks at 64 bytes at a time, and follows only strings and brackets. Any text in which it could miss a key
//! is left to the walk, which also says what is wrong with it.

use foldhash::HashMap;
use smallvec::SmallVec;
use triwire::call;
use triwire::internal::Result;
use triwire::internal::mem::window::{chunk, low_bits};
use triwire::internal::simd::{BLOCK, Isa};
use triwire_schema::mapping::Style;

use super::Reader;
use crate::record::Arena;

const WIDTH: usize = 2 * BLOCK;

/// Each key takes comparisons at every step, so with more the walk is as fast.
const MOST_KEYS: usize = 12;

pub struct Sieve {
    keys: Vec<Key>,
}

struct Key {
    /// The key in quotes, and a colon.
    label: Box<[u8]>,
    /// The first block of the label.
    head: [u8; BLOCK],
    /// The position of its field.
    index: u32,
    /// Blocks of its first and of its last byte.
    ends: [[u8; BLOCK]; 2],
}

/// The position of each field that an object has, and where its value starts.
type Members = SmallVec<[(u32, u32); MOST_KEYS]>;

impl<I: Isa> Reader<'_, I> {
    /// Reads an object whose type is a selection.
    #[inline(always)]
    pub(super) fn selection(&mut self, arena: &mut Arena, ty: u32) -> Result<u64> {
        let (table, mut members) = (&self.tables.messages[ty as usize], Members::new());
        let (first, start, is_relaxed) =
            (self.input.peek(), self.input.position(), self.rules.style == Style::Flatc);
        let end = match &table.sieve {
            Some(sieve) if first == b'{' => {
                sieve.sift(self.isa, self.input.buffer(), start, is_relaxed, &mut members)
            }
            _ => None,
        };
        let Some(end) = end else { return call!(self.object(arena, ty)) };
        let block = self.enter(arena, table)?;
        for &(index, at) in &members {
            self.input.seek(at);
            self.general_field(arena, table, &table.steps[index as usize], block)?;
            self.input.next_member(b',')?;
        }
        self.input.seek(end);
        Ok(self.leave(arena, table, block, start))
    }
}

impl Key {
    /// Whether its label stands at `at` in the padded `text`.
    #[inline(always)]
    fn starts<I: Isa>(&self, isa: I, text: &[u8], at: u32) -> bool {
        let (short, rest) =
            (low_bits(self.label.len().min(BLOCK)), &self.label[self.label.len().min(BLOCK)..]);
        matches!(chunk(text, at), Some(block) if isa.equal(isa.load(block), isa.load(&self.head)) & short == short)
            && (rest.is_empty() || text[at as usize..].starts_with(&self.label))
    }
}

impl Sieve {
    /// `None` unless the keys are few, short, and have no character that is commonly escaped.
    pub fn new(keys: &HashMap<Box<[u8]>, u32>) -> Option<Self> {
        let key = |name: &[u8], index| {
            let is_plain = |byte: &u8| matches!(byte, b' '..=b'~') && !br#""\/"#.contains(byte);
            let ends = [*name.first()?, *name.last()?].map(|byte| [byte; BLOCK]);
            let label: Box<[u8]> = [b"\"", name, b"\":"].concat().into();
            let head = std::array::from_fn(|at| label.get(at).copied().unwrap_or(0));
            (name.len() < WIDTH && name.iter().all(is_plain)).then_some(Key { label, head, index, ends })
        };
        Some(Self { keys: keys.iter().map(|(name, &index)| key(name, index)).collect::<Option<_>>()? })
            .filter(|_| keys.len() <= MOST_KEYS)
    }

    /// Adds the members of the object at `start` in the padded `text`, and returns where that ends.
    #[inline(always)]
    fn sift<I: Isa>(
        &self,
        isa: I,
        text: &[u8],
        start: u32,
        is_relaxed: bool,
        members: &mut Members,
    ) -> Option<u32> {
        // What the bytes before a step mean for it: all ones inside a string, and otherwise the lowest bit.
        let (mut in_string, mut after_quote, mut after_backslash) = (0, 0, 0);
        let (mut at, mut depth) = (start, 0);
        loop {
            let bytes = Bytes::load(isa, text, at)?;
            let (mut quotes, backslashes) = (bytes.find(b'"'), bytes.find(b'\\'));
            if backslashes | after_backslash != 0 {
                quotes &= !self.escaped(&text[at as usize..], backslashes, &mut after_backslash)?;
            }
            let strings = running_parity(quotes) ^ in_string;
            // A colon that follows no quote may belong to a bare key.
            let mut odd = bytes.find(b':') & !(quotes << 1 | after_quote);
            if is_relaxed {
                odd |= bytes.find(b'\'') | bytes.find(b'/');
            }
            if odd & !strings != 0 {
                return None;
            }
            let folded = Bytes::load_folded(isa, text, at)?;
            let (openers, closers) = (folded.find(b'{'), folded.find(b'}'));
            let (second, mut candidates) = (Bytes::load(isa, text, at + 1)?, 0);
            for Key { label, ends: [first, last], .. } in &self.keys {
                candidates |=
                    second.equal(first) & Bytes::load(isa, text, at + label.len() as u32 - 3)?.equal(last);
            }
            let mut marks = (openers | closers) & !strings | candidates & quotes & strings;
            while marks != 0 {
                let (bit, mark) = (marks.trailing_zeros(), at + marks.trailing_zeros());
                depth = depth + (openers >> bit & 1) - (closers >> bit & 1);
                if depth == 0 {
                    return (text[mark as usize] == b'}').then_some(mark + 1);
                }
                if (depth == 1) & (quotes >> bit & 1 == 1)
                    && let Some(key) = self.keys.iter().find(|key| key.starts(isa, text, mark))
                {
                    // A key that is given over and over must not take memory.
                    (members.len() < MOST_KEYS)
                        .then(|| members.push((key.index, mark + key.label.len() as u32)))?;
                }
                marks &= marks - 1;
            }
            (in_string, after_quote, at) = ((strings as i64 >> 63) as u64, quotes >> 63, at + WIDTH as u32);
        }
    }

    /// The mask of the bytes that a backslash escapes. `None` if an escape stands for a character of a key.
    #[inline(never)]
    fn escaped(&self, text: &[u8], backslashes: u64, after_backslash: &mut u64) -> Option<u64> {
        let mut escaped = std::mem::take(after_backslash);
        let mut left = backslashes & !escaped;
        while left != 0 {
            let bit = left.trailing_zeros();
            if let [b'u', b'0', b'0', high, low, ..] = text[bit as usize + 1..] {
                let byte = char::from(high).to_digit(16)? << 4 | char::from(low).to_digit(16)?;
                if self.keys.iter().any(|key| key.label.contains(&(byte as u8))) {
                    return None;
                }
            }
            (escaped, *after_backslash, left) =
                (escaped | 2 << bit, u64::from(bit == 63), left & !(3 << bit));
        }
        Some(escaped)
    }
}

/// The bytes of one step, in registers.
#[derive(Clone, Copy)]
struct Bytes<I: Isa>(I, I::Block, I::Block);

impl<I: Isa> Bytes<I> {
    #[inline(always)]
    fn load(isa: I, text: &[u8], at: u32) -> Option<Self> {
        let bytes: &[u8; WIDTH] = chunk(text, at)?;
        Some(Self(isa, isa.load(bytes.first_chunk()?), isa.load(bytes.last_chunk()?)))
    }

    /// With the bit set that makes `[` a `{`, and `]` a `}`.
    #[inline(always)]
    fn load_folded(isa: I, text: &[u8], at: u32) -> Option<Self> {
        let mut bytes: [u8; WIDTH] = *chunk(text, at)?;
        for byte in &mut bytes {
            *byte |= 0x20;
        }
        Self::load(isa, &bytes, 0)
    }

    #[inline(always)]
    fn find(self, byte: u8) -> u64 {
        self.equal(&[byte; BLOCK])
    }

    #[inline(always)]
    fn equal(self, block: &[u8; BLOCK]) -> u64 {
        let (Self(isa, low, high), block) = (self, self.0.load(block));
        u64::from(isa.equal(low, block)) | u64::from(isa.equal(high, block)) << BLOCK
    }
}

/// Each bit says whether an odd number of bits is set up to and including it.
#[inline(always)]
fn running_parity(mut bits: u64) -> u64 {
    for shift in [1, 2, 4, 8, 16, 32] {
        bits ^= bits << shift;
    }
    bits
}
