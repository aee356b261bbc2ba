//! Passes over the compact JSON that a [`Writer`](super::Writer) has made, so that no writer knows of indentation.

use core::{iter, mem};

use crate::internal::mem::output::Output;
use crate::internal::simd::{BLOCK, Baseline, Isa};
use crate::{Limits, Result};

/// The position of each bracket, comma, colon and space outside the strings of `text`.
#[inline(always)]
pub fn marks(text: &[u8]) -> impl Iterator<Item = usize> {
    let (mut scanner, mut end, mut found) = (Scanner::default(), 0, 0);
    iter::from_fn(move || {
        while found == 0 {
            found = scanner.marks_at_start(text.get(end..)?);
            end += BLOCK;
        }
        let at = end - BLOCK + found.trailing_zeros() as usize;
        found &= found - 1;
        Some(at)
    })
}

/// What the blocks that it has seen mean for the next.
#[derive(Default)]
struct Scanner {
    /// All ones inside a string.
    in_string: u32,
    /// 1 if the next byte is escaped.
    escaped: u32,
}

impl Scanner {
    /// A bit for each mark in the first block of `text`.
    #[inline(always)]
    fn marks_at_start(&mut self, text: &[u8]) -> u32 {
        let block = Baseline.load(&text.first_chunk().copied().unwrap_or_else(|| padded(text)));
        let find = |byte: u8| Baseline.equal(block, Baseline.load(&[byte; BLOCK]));
        let mut escaped = mem::take(&mut self.escaped);
        let mut backslashes = find(b'\\') & !escaped;
        while backslashes != 0 {
            let bit = backslashes.trailing_zeros();
            (escaped, self.escaped) = (escaped | 2 << bit, u32::from(bit == u32::BITS - 1));
            backslashes &= !(3 << bit);
        }
        // Each bit comes to say whether an odd number of quotes lies before it.
        let parity = [1, 2, 4, 8, 16].iter().fold(find(b'"') & !escaped, |bits, shift| bits ^ bits << shift);
        let strings = parity ^ self.in_string;
        self.in_string = (strings as i32 >> 31) as u32;
        (find(b'{') | find(b'}') | find(b'[') | find(b']') | find(b',') | find(b':') | find(b' ')) & !strings
    }
}

#[cold]
fn padded(text: &[u8]) -> [u8; BLOCK] {
    let mut block = [0; BLOCK];
    block[..text.len()].copy_from_slice(text);
    block
}

/// Appends the first `len` bytes of `text`, which are usually few.
#[inline(always)]
pub fn put_start(out: &mut Output<'_>, text: &[u8], len: usize) {
    match text.first_chunk::<BLOCK>() {
        Some(block) if len <= BLOCK => out.put_first(*block, len),
        _ => out.put_slice(&text[..len]),
    }
}

/// Begins a line, with two spaces for each level.
#[inline(always)]
pub fn new_line(out: &mut Output<'_>, depth: usize) {
    const LINE: [u8; BLOCK] = *b"\n                               ";
    out.put_first(LINE, BLOCK.min(1 + 2 * depth));
    if 2 * depth >= BLOCK {
        out.put_zeros(1 + 2 * depth - BLOCK).fill(b' ');
    }
}

/// Gives each member and element in `out` a line of its own.
#[inline(never)]
pub fn indent(out: &mut Output<'_>, limits: &Limits) -> Result<()> {
    let text = out.written().to_vec();
    out.truncate(0);
    let (mut depth, mut done) = (0, 0);
    for at in marks(&text) {
        // The line breaks after a comma or an opening bracket, and before a closing one.
        let end;
        (end, depth) = match text[at] {
            b':' => {
                put_start(out, &text[done..], at + 1 - done);
                out.put_byte(b' ');
                done = at + 1;
                continue;
            }
            b',' => (at + 1, depth),
            b'{' | b'[' if !matches!(text[at + 1], b'}' | b']') => (at + 1, depth + 1),
            b'}' | b']' if !matches!(text[at - 1], b'{' | b'[') => (at, depth - 1),
            _ => continue,
        };
        put_start(out, &text[done..], end - done);
        limits.check_size(out.len())?;
        new_line(out, depth);
        done = end;
    }
    out.put_slice(&text[done..]);
    Ok(())
}
