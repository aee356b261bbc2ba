//! Writes a message forward, in one pass.
//!
//! The length of a nested message is guessed to take one byte. Where that is wrong, a short body
//! moves up at once. Long bodies all move in one pass at the end, so that no byte is moved once for
//! each level around it.

use alloc::vec::Vec;

use crate::output::Output;
use crate::simd::{Baseline, Isa};
use crate::window::Window;
use crate::{Limits, Result};

const CONTINUES: u64 = 0x8080_8080_8080_8080;

/// Bodies of this size and more are moved at the end.
const LONG_BODY: usize = 1024;

/// A tag, encoded ahead of time: its bytes, and in the top byte their number.
#[derive(Clone, Copy, Debug)]
pub struct Tag(u64);

impl Tag {
    pub const fn new(number: u32, wire_type: u32) -> Self {
        let (mut rest, mut bytes, mut len) = (super::tag(number, wire_type) as u64, 0, 0);
        while rest >= 0x80 {
            bytes |= (rest & 0x7f | 0x80) << (8 * len);
            (rest, len) = (rest >> 7, len + 1);
        }
        Self(bytes | rest << (8 * len) | (len + 1) << 56)
    }
}

/// The start of a length-delimited value that is being written.
#[derive(Clone, Copy)]
pub struct Mark {
    start: usize,
    owed: usize,
}

pub struct Writer<'a> {
    out: Output<'a>,
    /// The start and the length of each long body.
    long_bodies: Vec<(usize, usize)>,
    /// The bytes that their lengths still need.
    owed: usize,
}

impl<'a> Writer<'a> {
    /// Appends to `vec`, which stays as it was unless [`Writer::finish`] succeeds.
    #[inline(always)]
    pub fn new(vec: &'a mut Vec<u8>) -> Self {
        Self { out: Output::new(vec), long_bodies: Vec::new(), owed: 0 }
    }

    #[inline(always)]
    pub fn tag(&mut self, tag: Tag) {
        self.out.put_first(tag.0.to_le_bytes(), (tag.0 >> 56) as usize & 7);
    }

    /// Up to eight bytes are written with no branch on their number.
    #[inline(always)]
    pub fn varint<I: Isa>(&mut self, isa: I, value: u64) {
        if value < 1 << 56 {
            let (bytes, len) = encode(isa, value);
            self.out.put_first(bytes, len);
        } else {
            self.out.put((isa.spread_septets(value) | CONTINUES).to_le_bytes());
            // The top bit both continues the ninth byte and is the tenth.
            self.out.put_first([(value >> 56) as u8, 1], 1 + (value >> 63) as usize);
        }
    }

    /// For values that mostly take one byte, such as a length or an enum.
    #[inline(always)]
    pub fn small_varint<I: Isa>(&mut self, isa: I, value: u64) {
        if value < 0x80 { self.out.put_byte(value as u8) } else { self.varint(isa, value) }
    }

    #[inline(always)]
    pub fn fixed32(&mut self, value: u32) {
        self.out.put(value.to_le_bytes());
    }

    #[inline(always)]
    pub fn fixed64(&mut self, value: u64) {
        self.out.put(value.to_le_bytes());
    }

    /// A string or bytes, after their length.
    #[inline(always)]
    pub fn bytes<I: Isa>(&mut self, isa: I, bytes: Window<'_>) {
        self.small_varint(isa, bytes.len() as u64);
        self.out.put_window(isa, bytes);
    }

    /// A packed run of fixed-width values, after its length.
    #[inline(always)]
    pub fn packed_fixed<I: Isa, T, const N: usize>(
        &mut self,
        isa: I,
        items: &[T],
        bytes: impl Fn(&T) -> [u8; N],
    ) {
        self.small_varint(isa, items.len() as u64 * N as u64);
        self.out.put_each(items, bytes);
    }

    /// Fields that are already encoded.
    #[inline]
    pub fn raw(&mut self, bytes: &[u8]) {
        self.out.put_slice(bytes);
    }

    /// Starts a value whose length is not known yet.
    #[inline(always)]
    pub fn open(&mut self) -> Mark {
        self.out.put_byte(0);
        Mark { start: self.out.len(), owed: self.owed }
    }

    #[inline(always)]
    pub fn close(&mut self, mark: Mark) {
        match self.out.len() - mark.start {
            len @ ..0x80 => self.out.patch(mark.start - 1, [len as u8]),
            len => self.close_longer(mark, len),
        }
    }

    #[inline(never)]
    fn close_longer(&mut self, mark: Mark, len: usize) {
        if len < LONG_BODY {
            self.out.put_byte(0);
            self.out.written().copy_within(mark.start..mark.start + len, mark.start + 1);
            self.out.patch(mark.start - 1, [len as u8 | 0x80, (len >> 7) as u8]);
        } else {
            let len = self.len_since(mark);
            self.long_bodies.push((mark.start, len));
            self.owed += encode(Baseline, len as u64).1 - 1;
        }
    }

    /// How much was written since `mark`.
    #[inline(always)]
    fn len_since(&self, mark: Mark) -> usize {
        self.out.len() - mark.start + self.owed - mark.owed
    }

    /// Appends what was written to the vector. With `frame`, that is one record of a stream, whose
    /// length was opened there.
    #[inline(always)]
    pub fn finish(&mut self, frame: Option<Mark>, limits: &Limits) -> Result<()> {
        limits.check_size(self.len_since(frame.unwrap_or(Mark { start: 0, owed: 0 })))?;
        if let Some(frame) = frame {
            self.close(frame);
        }
        if self.owed > 0 {
            self.insert_long_lengths();
        }
        self.out.commit();
        Ok(())
    }

    #[inline(never)]
    fn insert_long_lengths(&mut self) {
        let mut end = self.out.len();
        self.out.put_zeros(self.owed);
        self.long_bodies.sort_unstable();
        let bytes = self.out.written();
        for (start, len) in self.long_bodies.drain(..).rev() {
            let (prefix, width) = encode(Baseline, len as u64);
            bytes.copy_within(start..end, start + self.owed);
            bytes[start + self.owed - width..][..width].copy_from_slice(&prefix[..width]);
            self.owed -= width - 1;
            end = start - 1;
        }
    }
}

/// The varint of a value below 2^56, and its length.
#[inline(always)]
fn encode<I: Isa>(isa: I, value: u64) -> ([u8; 8], usize) {
    let septets = isa.spread_septets(value);
    let top_bit = (septets | 1).ilog2();
    ((septets | CONTINUES & ((1 << top_bit) - 1)).to_le_bytes(), top_bit as usize / 8 + 1)
}
