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
    let (len, last_start) = (text.len() / 4 * 3, text.len().saturating_sub(BLOCK));
    let out = at_least(out, len + BLOCK);
    for (index, block) in text[..text.len() - 4].as_chunks().0.iter().enumerate() {
        *out[index * IN_BASE64..].first_chunk_mut()? = isa.decode_base64(isa.load(block), BLOCK)?;
    }
    // The last block overlaps those before it.
    let block = match text.last_chunk() {
        Some(block) => isa.load(block),
        None => isa.load_short(text),
    };
    *out[last_start / 4 * 3..].first_chunk_mut()? =
        isa.decode_base64(block, text.len() - last_start - padding)?;
    Some(len - padding)
}

/// As [`decode_base64`].
#[inline(always)]
pub fn decode_hex<I: Isa>(isa: I, text: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    let last = text.last_chunk().filter(|_| I::SPELLS && text.len().is_multiple_of(2))?;
    let out = at_least(out, text.len() / 2);
    let blocks: &mut [[u8; IN_HEX]] = out.as_chunks_mut().0;
    for (index, block) in text.as_chunks().0.iter().enumerate() {
        blocks[index] = isa.decode_hex(isa.load(block))?;
    }
    *out.last_chunk_mut()? = isa.decode_hex(isa.load(last))?;
    Some(out.len())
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

/// The first `len` bytes. The vector keeps its length, so that the next line need not zero it again.
#[inline(always)]
fn at_least(out: &mut Vec<u8>, len: usize) -> &mut [u8] {
    if out.len() < len {
        out.resize(len, 0);
    }
    &mut out[..len]
}
