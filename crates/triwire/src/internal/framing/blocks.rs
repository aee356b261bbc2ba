//! Base64 and hex in their usual forms, a block at a time.
//!
//! In a short line, a library's call and its loop over the last bytes would cost more than all the rest. Each function
//! gives `None` where it leaves the work to the library.

use std::vec::Vec;

use crate::internal::simd::{BLOCK, Isa};

/// The bytes that a block of each stands for.
const IN_BASE64: usize = BLOCK / 4 * 3;
const IN_HEX: usize = BLOCK / 2;

/// Puts the bytes at the start of `out`, and returns how many they are.
#[inline(always)]
pub fn decode_base64<I: Isa>(isa: I, text: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    let &[before, last] = text.last_chunk().filter(|_| I::SPELLS && text.len().is_multiple_of(4))?;
    let padding = usize::from(last == b'=') + usize::from((before == b'=') & (last == b'='));
    gather::<I, IN_BASE64>(isa, text, text.len() - padding, out).then_some(text.len() / 4 * 3 - padding)
}

/// As [`decode_base64`].
#[inline(always)]
pub fn decode_hex<I: Isa>(isa: I, text: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    let is_usual = I::SPELLS && text.len() >= BLOCK && text.len().is_multiple_of(2);
    (is_usual && gather::<I, IN_HEX>(isa, text, text.len(), out)).then_some(text.len() / 2)
}

/// Decodes each block to `STEP` bytes at the start of `out`, and returns whether the first `digits` are all valid.
#[inline(always)]
fn gather<I: Isa, const STEP: usize>(isa: I, text: &[u8], digits: usize, out: &mut Vec<u8>) -> bool {
    // The vector keeps its length, so that the next line need not zero it again.
    let room = text.len().div_ceil(BLOCK) * STEP + BLOCK;
    if out.len() < room {
        out.resize(room, 0);
    }
    let out = &mut out[..];
    let Some(last) = text.last_chunk() else {
        return decode::<I, STEP>(isa, isa.load_short(text), digits, out);
    };
    let mut is_valid = true;
    for (index, block) in text[..text.len() - 2].as_chunks().0.iter().enumerate() {
        is_valid &= decode::<I, STEP>(isa, isa.load(block), BLOCK, &mut out[index * STEP..]);
    }
    // The last block overlaps those before it.
    let (start, block) = (text.len() - BLOCK, isa.load(last));
    let decoded = if STEP == IN_HEX { start / 2 } else { start / 4 * 3 };
    is_valid & decode::<I, STEP>(isa, block, digits - start, &mut out[decoded..])
}

#[inline(always)]
fn decode<I: Isa, const STEP: usize>(isa: I, text: I::Block, digits: usize, out: &mut [u8]) -> bool {
    let (bytes, is_valid) =
        if STEP == IN_HEX { isa.decode_hex(text) } else { isa.decode_base64(text, digits) };
    let len = STEP.next_power_of_two();
    out[..len].copy_from_slice(&isa.to_bytes(bytes)[..len]);
    is_valid
}

/// Replaces the bytes of `out` from `start` on with their line.
#[inline(always)]
pub fn encode_base64<I: Isa>(isa: I, out: &mut Vec<u8>, start: usize) -> Option<()> {
    let len = Some(out.len() - start).filter(|&len| I::SPELLS && len > 0)?;
    let line = spread::<I, IN_BASE64>(isa, out, start);
    // The padding takes no branch, since the line feed replaces what is too much.
    let (digits, end) = (len + len.div_ceil(3), 4 * len.div_ceil(3));
    (line[digits], line[(digits + 1).min(end)]) = (b'=', b'=');
    line[end] = b'\n';
    out.truncate(start + end + 1);
    Some(())
}

/// As [`encode_base64`].
#[inline(always)]
pub fn encode_hex<I: Isa>(isa: I, out: &mut Vec<u8>, start: usize) -> Option<()> {
    let len = Some(out.len() - start).filter(|&len| I::SPELLS && len > 0)?;
    spread::<I, IN_HEX>(isa, out, start)[2 * len] = b'\n';
    out.truncate(start + 2 * len + 1);
    Some(())
}

/// Spells each `STEP` bytes as a block, and leaves room after them. It goes backward, so that the text can take the
/// place of the bytes.
#[inline(always)]
fn spread<I: Isa, const STEP: usize>(isa: I, out: &mut Vec<u8>, start: usize) -> &mut [u8] {
    let blocks = (out.len() - start).div_ceil(STEP);
    out.resize(start + blocks * BLOCK + 1, 0);
    let line = &mut out[start..];
    for index in (0..blocks).rev() {
        let bytes = isa.load(line[index * STEP..].first_chunk().expect("it has grown"));
        let text = if STEP == IN_HEX { isa.encode_hex(bytes) } else { isa.encode_base64(bytes) };
        line[index * BLOCK..][..BLOCK].copy_from_slice(&text);
    }
    line
}
