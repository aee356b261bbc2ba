//! Writes a message forward, in one pass.
//!
//! The length of a nested message is guessed to take one byte. Where that is wrong, a short body
//! moves up at once. Long bodies all move in one pass at the end, so that no byte is moved once for
//! each level around it.

use alloc::vec::Vec;

use super::CONTINUES;
use super::varints::{GROUP, write_group};
use crate::internal::mem::output::{Output, Room};
use crate::internal::mem::window::Window;
use crate::internal::simd::{BLOCK, Baseline, Isa};
use crate::{Limits, Result};

/// Bodies of this size and more are moved at the end.
const LONG_BODY: usize = 1024;

/// A tag, encoded ahead of time: its bytes, and in the top byte their number.
#[derive(Clone, Copy, Debug)]
pub struct Tag(u64);

impl Tag {
    pub const fn new(number: u32, wire_type: u32) -> Self {
        let (mut rest, mut bytes, mut len) = ((number as u64) << 3 | wire_type as u64, 0, 0);
        while rest >= 0x80 {
            bytes |= (rest & 0x7f | 0x80) << (8 * len);
            (rest, len) = (rest >> 7, len + 1);
        }
        Self(bytes | rest << (8 * len) | (len + 1) << 56)
    }

    /// The same number with another wire type.
    #[inline(always)]
    pub(crate) const fn with(self, wire_type: u32) -> Self {
        Self(self.0 & !7 | wire_type as u64)
    }

    #[inline(always)]
    pub(crate) const fn len(self) -> usize {
        (self.0 >> 56) as usize & 7
    }

    /// The tag's bytes, followed by others that mean nothing.
    #[inline(always)]
    pub(crate) const fn bytes(self) -> [u8; 8] {
        self.0.to_le_bytes()
    }

    #[inline(always)]
    pub(crate) fn put<'o, 'a>(self, room: Room<'o, 'a>) -> Room<'o, 'a> {
        // With the length masked off, a constant tag fits in the instruction that stores it.
        room.put_first((self.0 << 8 >> 8).to_le_bytes(), self.len())
    }

    #[inline(always)]
    pub(crate) fn starts(self, bytes: [u8; 8]) -> bool {
        (u64::from_le_bytes(bytes) ^ self.0) & u64::MAX.wrapping_shr((8 * self.len() as u32).wrapping_neg())
            == 0
    }
}

/// The start of a length-delimited value that is being written.
#[derive(Clone, Copy)]
pub struct Mark(usize);

/// A body whose length takes more than the one byte that was left for it.
#[derive(Clone, Copy)]
struct LongBody {
    start: usize,
    len: usize,
    /// How many more bytes the lengths need: this body's, and those of all bodies that ended before it.
    owed: usize,
}

pub struct Writer<'a> {
    out: Output<'a>,
    /// They are listed in the order in which they ended.
    long_bodies: Vec<LongBody>,
}

impl<'a> Writer<'a> {
    /// Appends to `vec`, which stays as it was unless [`Writer::finish`] succeeds.
    #[inline(always)]
    pub fn new(vec: &'a mut Vec<u8>) -> Self {
        Self { out: Output::new(vec), long_bodies: Vec::new() }
    }

    /// Begins a field with its tag.
    #[inline(always)]
    pub fn field(&mut self, tag: Tag) -> Value<'_, 'a> {
        Value { room: tag.put(self.room()) }
    }

    #[inline(always)]
    pub(crate) fn room(&mut self) -> Room<'_, 'a> {
        self.out.room_by_call()
    }

    /// Begins a value that has no tag.
    #[inline(always)]
    pub fn value(&mut self) -> Value<'_, 'a> {
        Value { room: self.out.room() }
    }

    /// Writes the varints of a packed run, after its length was opened. `word` gives the number to write for an item.
    #[inline(always)]
    pub fn varints<I: Isa, T: Copy>(&mut self, isa: I, items: &[T], word: impl Fn(T) -> u64) {
        let mut done = 0;
        // The last group overlaps the one before it, which spares a loop over the rest.
        while I::SHUFFLES
            && done < items.len()
            && let end = items.len().min(done + GROUP)
            && let Some(group) = items[..end].last_chunk::<GROUP>()
        {
            let (mut narrow, mut bits) = ([0; GROUP], 0);
            for index in 0..GROUP {
                (narrow[index], bits) = (word(group[index]) as u32, bits | word(group[index]));
            }
            if bits < 1 << 28 {
                write_group(isa, &mut self.out, narrow, done + GROUP - end);
            } else {
                let mut room = self.out.room();
                for &item in &items[done..end] {
                    room = varint(isa, room, word(item));
                }
                room.done();
            }
            done = end;
        }
        for &item in &items[done..] {
            self.value().varint(isa, word(item));
        }
    }

    /// How many bytes were written so far. The lengths of long bodies are added only at the end.
    #[inline(always)]
    pub fn written(&self) -> usize {
        self.out.len()
    }

    /// Appends fields that are already encoded.
    #[inline]
    pub fn raw(&mut self, bytes: &[u8]) {
        self.out.put_slice(bytes);
    }

    #[inline(always)]
    pub fn close(&mut self, Mark(start): Mark) {
        match self.out.written().get_mut(start - 1..) {
            Some([length, body @ ..]) if body.len() < 0x80 => *length = body.len() as u8,
            _ => self.close_long(start),
        }
    }

    #[cold]
    #[inline(never)]
    fn close_long(&mut self, start: usize) {
        let len = self.out.len() - start;
        if len < LONG_BODY {
            self.out.put_byte(0);
            let bytes = &mut self.out.written()[start - 1..];
            bytes.copy_within(1..=len, 2);
            bytes[..2].copy_from_slice(&[len as u8 | 0x80, (len >> 7) as u8]);
            return;
        }
        // The long bodies inside this one are the last in the list.
        let bodies = &mut self.long_bodies;
        let len = len + owed(bodies) - owed(&bodies[..bodies.partition_point(|body| body.start < start)]);
        bodies.push(LongBody { start, len, owed: owed(bodies) + encode(Baseline, len as u64).1 - 1 });
    }

    /// Appends what was written to the vector. With `prefix`, that is one record of a stream, whose
    /// length was opened there.
    #[inline(always)]
    pub fn finish(&mut self, prefix: Option<Mark>, limits: &Limits) -> Result<()> {
        if prefix.is_some() || self.long_bodies.capacity() > 0 {
            return self.finish_lengths(prefix, limits);
        }
        limits.check_size(self.out.len())?;
        self.out.commit();
        Ok(())
    }

    #[inline(never)]
    fn finish_lengths(&mut self, prefix: Option<Mark>, limits: &Limits) -> Result<()> {
        limits.check_size(self.out.len() - prefix.map_or(0, |prefix| prefix.0) + owed(&self.long_bodies))?;
        if let Some(prefix) = prefix {
            self.close(prefix);
        }
        if !self.long_bodies.is_empty() {
            self.out.put_zeros(owed(&self.long_bodies));
            insert_long_lengths(self.out.written(), core::mem::take(&mut self.long_bodies));
        }
        self.out.commit();
        Ok(())
    }
}

#[inline(always)]
fn owed(bodies: &[LongBody]) -> usize {
    bodies.last().map_or(0, |body| body.owed)
}

/// Inserts the lengths of `bodies`. The room for them is at the end of `bytes`.
#[inline(never)]
fn insert_long_lengths(bytes: &mut [u8], mut bodies: Vec<LongBody>) {
    let mut owed = owed(&bodies);
    let mut end = bytes.len() - owed;
    // Bytes move from the last to the first, so a body waits until those inside it have moved.
    let mut waiting = Vec::<LongBody>::new();
    loop {
        let is_inside = |body: &mut LongBody| waiting.last().is_none_or(|outer| outer.start < body.start);
        if let Some(body) = bodies.pop_if(is_inside) {
            waiting.push(body);
            continue;
        }
        let Some(LongBody { start, len, .. }) = waiting.pop() else { return };
        let (prefix, width) = encode(Baseline, len as u64);
        bytes.copy_within(start..end, start + owed);
        bytes[start + owed - width..][..width].copy_from_slice(&prefix[..width]);
        owed -= width - 1;
        end = start - 1;
    }
}

/// The place for one value.
#[must_use]
pub struct Value<'o, 'a> {
    room: Room<'o, 'a>,
}

impl Value<'_, '_> {
    /// Writes no value, as after a tag that starts or ends a group.
    #[inline(always)]
    pub fn nothing(self) {
        self.room.done();
    }

    /// Up to eight bytes are written with no branch on their number.
    #[inline(always)]
    pub fn varint<I: Isa>(self, isa: I, value: u64) {
        varint(isa, self.room, value).done();
    }

    /// For values that mostly take one byte, such as a bool or an enum.
    #[inline(always)]
    pub fn small_varint<I: Isa>(self, isa: I, value: u64) {
        small_varint(isa, self.room, value).done();
    }

    #[inline(always)]
    pub fn fixed32(self, value: u32) {
        self.room.put(value.to_le_bytes()).done();
    }

    #[inline(always)]
    pub fn fixed64(self, value: u64) {
        self.room.put(value.to_le_bytes()).done();
    }

    /// A string or bytes, after their length.
    #[inline(always)]
    pub fn bytes<I: Isa>(self, isa: I, bytes: Window<'_>) {
        if bytes.len() <= BLOCK {
            self.room.put([bytes.len() as u8]).put_window(isa, bytes).done();
        } else {
            small_varint(isa, self.room, bytes.len() as u64).put_window(isa, bytes).done();
        }
    }

    /// As [`Value::bytes`], for the start of a block.
    #[inline(always)]
    pub fn short(self, block: &[u8; BLOCK], len: usize) {
        self.room.put([len as u8]).put_first(*block, len).done();
    }

    /// As [`Value::bytes`], for a slice that has no padding after it.
    #[inline(always)]
    pub fn slice(self, bytes: &[u8]) {
        #[inline(never)]
        fn long(out: &mut Output<'_>, bytes: &[u8]) {
            varint(Baseline, out.room(), bytes.len() as u64).done().put_slice(bytes);
        }
        if bytes.len() < 0x80 {
            self.room.put([bytes.len() as u8]).put_blocks(bytes).done();
        } else {
            long(self.room.done(), bytes);
        }
    }

    /// A packed run of fixed-width values, after its length.
    #[inline(always)]
    pub fn packed_fixed<I: Isa, T, const N: usize>(self, isa: I, items: &[T], bytes: impl Fn(&T) -> [u8; N]) {
        small_varint(isa, self.room, items.len() as u64 * N as u64).done().put_each(items, bytes);
    }

    /// Starts a value whose length is not known yet, for [`Writer::close`] to end.
    #[inline(always)]
    pub fn open(self) -> Mark {
        Mark(self.room.put([0]).done().len())
    }
}

#[inline(always)]
fn varint<'o, 'a, I: Isa>(isa: I, room: Room<'o, 'a>, value: u64) -> Room<'o, 'a> {
    if value < 1 << 56 {
        let (bytes, len) = encode(isa, value);
        return room.put_first(bytes, len);
    }
    let (bytes, len) = encode_long(isa, value);
    put_long(room, value, (u64::from_le_bytes(bytes), len))
}

/// The first eight bytes of the varint of a value from 2^56 on, and its length.
#[inline(always)]
fn encode_long<I: Isa>(isa: I, value: u64) -> ([u8; 8], usize) {
    ((isa.spread_septets(value) | CONTINUES).to_le_bytes(), 9 + (value >> 63) as usize)
}

/// The varint of `value`, given its first eight bytes and its length.
#[inline(always)]
fn put_long<'o, 'a>(room: Room<'o, 'a>, value: u64, (first, len): (u64, usize)) -> Room<'o, 'a> {
    // The value's top bit is both the continuation bit of the ninth byte and the content of the tenth.
    let bytes = (u128::from(first) | u128::from(value >> 56 | 0x100) << 64).to_le_bytes();
    room.put_first(*bytes.first_chunk::<10>().expect("it has more"), len.min(10))
}

/// Writes a varint with little inlined code, since a generated type has many. `is_small` says that the value mostly
/// takes one byte.
#[inline(always)]
pub(crate) fn compact_varint<'o, 'a, I: Isa>(
    isa: I,
    room: Room<'o, 'a>,
    value: u64,
    is_small: bool,
) -> Room<'o, 'a> {
    /// Returns the first eight bytes of the varint, and its whole length.
    #[cold]
    #[inline(never)]
    fn encode_by_call(value: u64) -> (u64, usize) {
        let (bytes, len) =
            if value < 1 << 56 { encode(Baseline, value) } else { encode_long(Baseline, value) };
        (u64::from_le_bytes(bytes), len)
    }
    match value {
        ..0x80 if is_small => room.put([value as u8]),
        _ if !is_small && (I::INLINES || value < 1 << 56) => varint(isa, room, value),
        _ => put_long(room, value, encode_by_call(value)),
    }
}

#[inline(always)]
fn small_varint<'o, 'a, I: Isa>(isa: I, room: Room<'o, 'a>, value: u64) -> Room<'o, 'a> {
    if value < 0x80 { room.put([value as u8]) } else { varint(isa, room, value) }
}

/// The varint of a value below 2^56, and its length.
#[inline(always)]
fn encode<I: Isa>(isa: I, value: u64) -> ([u8; 8], usize) {
    /// For each count of leading zeros, the varint's continuation bits and how many of them there are.
    static SHAPES: ([u64; 65], [u8; 65]) = {
        let (mut shapes, mut zeros) = (([0; 65], [0; 65]), 8);
        while zeros < 64 {
            let len = (64 - zeros as u32).div_ceil(7);
            (shapes.0[zeros], shapes.1[zeros]) = (CONTINUES & ((1 << (8 * len - 8)) - 1), len as u8 - 1);
            zeros += 1;
        }
        shapes
    };
    let zeros = value.leading_zeros() as usize;
    ((isa.spread_septets(value) | SHAPES.0[zeros]).to_le_bytes(), usize::from(SHAPES.1[zeros]) % 8 + 1)
}
