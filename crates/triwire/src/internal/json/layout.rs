//! Passes over the compact JSON that a [`Writer`](super::Writer) has made, so that no writer knows of indentation.

use core::iter;

use crate::internal::mem::output::Output;
use crate::{Limits, Result};

/// Each string, bare word and mark of punctuation in compact JSON. None is empty.
pub fn tokens(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    iter::from_fn(move || text.split_off(..token_len(text)?))
}

#[inline]
fn token_len(text: &[u8]) -> Option<usize> {
    match text.first()? {
        b'"' => {
            let mut at = 1;
            loop {
                at += text.get(at..)?.iter().position(|byte| matches!(byte, b'"' | b'\\'))?;
                if text[at] == b'"' {
                    return Some(at + 1);
                }
                at += 2;
            }
        }
        b'{' | b'}' | b'[' | b']' | b',' | b':' | b' ' => Some(1),
        _ => Some(text.iter().position(|byte| matches!(byte, b'}' | b']' | b',')).unwrap_or(text.len())),
    }
}

/// Gives each member and element in `out` a line of its own, indented by two spaces for each level.
#[inline(never)]
pub fn indent(out: &mut Output<'_>, limits: &Limits) -> Result<()> {
    let text = out.written().to_vec();
    out.truncate(0);
    let (mut depth, mut previous) = (0, 0);
    for token in tokens(&text) {
        let (is_first, is_end) = (matches!(previous, b'{' | b'['), matches!(token[0], b'}' | b']'));
        depth = depth + usize::from(is_first) - usize::from(is_end);
        if previous == b',' || is_first != is_end {
            limits.check_size(out.len())?;
            out.put_byte(b'\n');
            out.put_zeros(2 * depth).fill(b' ');
        } else if previous == b':' {
            out.put_byte(b' ');
        }
        out.put_slice(token);
        previous = token[0];
    }
    Ok(())
}
