//! Messages as lines of Base64 or hex.

use std::sync::LazyLock;
use std::vec::Vec;

use base64::Engine;
use base64::engine::general_purpose::PAD;

use super::blocks;
use crate::internal::json::decode_base64;
use crate::internal::simd::{Cpu, Isa};
use crate::{Error, Result, dispatch};

/// A blank line is no record, so an empty message needs a spelling.
const EMPTY_BASE64: &[u8] = b"=";
const EMPTY_HEX: &[u8] = b"0x";

#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_feature = "neon")))]
static BASE64: LazyLock<base64::engine::Simd> = LazyLock::new(|| base64::engine::Simd::standard(PAD));
#[cfg(not(any(target_arch = "x86_64", all(target_arch = "aarch64", target_feature = "neon"))))]
static BASE64: LazyLock<base64::engine::GeneralPurpose> =
    LazyLock::new(|| base64::engine::GeneralPurpose::new(&base64::alphabet::STANDARD, PAD));

/// Calls a function of [`blocks`] with the best instruction set.
macro_rules! in_blocks {
    ($function:ident($($argument:expr),*)) => {
        dispatch!(padded Cpu::detect(), |isa| isa.run(#[inline(always)] || blocks::$function(isa, $($argument),*)))
    };
}

/// Puts the message of a line at the start of `out`, and returns its length. The line may be in either alphabet, with
/// or without padding.
#[inline]
pub fn read_base64(line: &[u8], out: &mut Vec<u8>) -> Result<usize> {
    let ([text @ .., b'\r', b'\n'] | [text @ .., b'\n'] | text) = line;
    in_blocks!(decode_base64(text, out)).map_or_else(|| read_any_base64(line, out).map(|()| out.len()), Ok)
}

#[inline(never)]
fn read_any_base64(line: &[u8], out: &mut Vec<u8>) -> Result<()> {
    let text = line.trim_ascii();
    out.clear();
    if BASE64.decode_vec(text, out).is_ok() {
        return Ok(());
    }
    out.clear();
    if text == EMPTY_BASE64 || decode_base64(text, out).is_ok() {
        return Ok(());
    }
    Err(misspelt(line, "Base64", |byte| byte.is_ascii_alphanumeric() || b"+/-_=".contains(&byte)))
}

/// As [`read_base64`], for hex as programs print it: `0a03`, `0a 03`, `0a:03`, `0x0a, 0x03` or `\x0a\x03`.
#[inline]
pub fn read_hex(line: &[u8], out: &mut Vec<u8>) -> Result<usize> {
    let ([text @ .., b'\r', b'\n'] | [text @ .., b'\n'] | text) = line;
    in_blocks!(decode_hex(text, out)).map_or_else(|| read_any_hex(line, out).map(|()| out.len()), Ok)
}

#[inline(never)]
fn read_any_hex(line: &[u8], out: &mut Vec<u8>) -> Result<()> {
    // A carriage return is none. It would join the messages of a file whose lines end in one.
    const SEPARATORS: &[u8] = b" \t,:\\";
    let append = |word: &[u8], out: &mut Vec<u8>| {
        let digits = match word {
            [b'0', b'x' | b'X', digits @ ..] | [b'x', digits @ ..] | digits => digits,
        };
        let start = out.len();
        out.resize(start + digits.len() / 2, 0);
        const_hex::decode_to_slice(digits, &mut out[start..]).is_ok()
    };
    out.clear();
    if append(line.trim_ascii(), out) {
        return Ok(());
    }
    out.clear();
    let mut words = line.trim_ascii().split(|byte| SEPARATORS.contains(byte));
    if words.all(|word| append(word, out)) {
        return Ok(());
    }
    Err(misspelt(line, "hex", |byte| byte.is_ascii_hexdigit() || byte == b'x' || SEPARATORS.contains(&byte)))
}

#[cold]
fn misspelt(line: &[u8], name: &str, is_digit: fn(u8) -> bool) -> Error {
    let indent = line.len() - line.trim_ascii_start().len();
    let error = match line.trim_ascii().iter().position(|&byte| !is_digit(byte)) {
        Some(at) => {
            let found = line[indent + at].escape_ascii();
            Error::malformed((indent + at) as u32, format_args!("expected {name}, found `{found}`"))
        }
        None => Error::malformed(0, format_args!("the line is not whole {name}, and may be cut short")),
    };
    error.in_text(line)
}

/// Replaces the message that ends `out`, from `start` on, with its line.
pub fn respell_as_base64(out: &mut Vec<u8>, start: usize) {
    if in_blocks!(encode_base64(out, start)).is_some() {
        return;
    }
    respell(
        out,
        start,
        EMPTY_BASE64,
        |len| len.div_ceil(3) * 4,
        |message, text| {
            BASE64.encode_slice(message, text).expect("three bytes take four characters");
        },
    )
}

/// As [`respell_as_base64`].
pub fn respell_as_hex(out: &mut Vec<u8>, start: usize) {
    if in_blocks!(encode_hex(out, start)).is_some() {
        return;
    }
    respell(
        out,
        start,
        EMPTY_HEX,
        |len| 2 * len,
        |message, text| {
            const_hex::encode_to_slice(message, text).expect("a byte takes two digits");
        },
    )
}

#[inline(always)]
fn respell(
    out: &mut Vec<u8>,
    start: usize,
    empty: &[u8],
    text_len: fn(usize) -> usize,
    spell: fn(&[u8], &mut [u8]),
) {
    let (end, len) = (out.len(), text_len(out.len() - start));
    if len == 0 {
        out.extend_from_slice(empty);
    } else {
        // The message moves behind the place of its text, so no other buffer is needed.
        out.resize(start + len, 0);
        out.extend_from_within(start..end);
        let (text, message) = out[start..].split_at_mut(len);
        spell(message, text);
        out.truncate(start + len);
    }
    out.push(b'\n');
}
