//! The loop over the elements of an array.

use core::ops::DerefMut;

use super::Walk;
use crate::Result;
use crate::internal::json::Reader;
use crate::internal::json::reader::blanks;
use crate::internal::mem::window::{chunk, low_bits};
use crate::internal::simd::{BLOCK, Isa};

/// Where the elements of an array go, for a reader `R`.
pub trait Elements<R> {
    /// Takes an element from `input` if it has its usual form. Otherwise it takes nothing.
    #[inline(always)]
    fn quick<I: Isa>(&mut self, _: I, _: &mut R, _input: &mut Reader<'_>) -> bool {
        false
    }

    /// Reads an element in any form.
    fn general<I: Isa>(&mut self, isa: I, r: &mut R) -> Result<()>;
}

/// Reads the array at the reader's position.
#[inline(always)]
pub fn array<'a, I: Isa, R: DerefMut<Target = Walk<'a>>>(
    isa: I,
    r: &mut R,
    elements: &mut impl Elements<R>,
) -> Result<()> {
    let (mut input, mut space) = (r.input, 0);
    let mut goes_on = next(isa, &mut input, b'[', &mut space)?;
    while goes_on {
        if !elements.quick(isa, r, &mut input) {
            r.input.at = input.at;
            elements.general(isa, r)?;
            (input.buffer, input.at) = (r.input.buffer, r.input.at);
        }
        goes_on = next(isa, &mut input, b',', &mut space)?;
    }
    r.input.at = input.at;
    Ok(())
}

/// As [`Reader::next_element`]. `space` is the amount of white space before the previous element, and the next one
/// mostly has the same. With that guess, the processor can go on before the space has been counted.
#[cfg_attr(not(debug_assertions), inline(always))]
fn next<I: Isa>(isa: I, input: &mut Reader<'_>, separator: u8, space: &mut u32) -> Result<bool> {
    #[cold]
    #[inline(never)]
    fn unusual(mut input: Reader<'_>, separator: u8) -> Result<(bool, u32)> {
        Ok((input.next_element(separator)?, input.at))
    }
    let starts_value = |byte| !matches!(byte, 0..=b' ' | b']' | b'/');
    if let Some(ahead) = input.ahead()
        && let (Some(here), Some(after)) = (chunk(ahead, 0), chunk(ahead, 1))
    {
        if ahead[0] == separator {
            if starts_value(ahead[1]) {
                input.at += 1;
                return Ok(true);
            }
            let (blanks, guess) = (blanks(isa, after), *space as usize % BLOCK);
            if separator == b',' && !blanks & low_bits(guess) == 0 && starts_value(after[guess]) {
                input.at += 1 + guess as u32;
                return Ok(true);
            }
            *space = blanks.trailing_ones();
            let next = ahead[1 + *space as usize];
            if starts_value(next) || next == b']' && separator == b'[' {
                input.at += 1 + *space + u32::from(next == b']');
                return Ok(next != b']');
            }
        } else if separator == b',' {
            let len = if ahead[0] == b']' { 0 } else { blanks(isa, here).trailing_ones() };
            if ahead[len as usize] == b']' {
                input.at += len + 1;
                return Ok(false);
            }
        }
    }
    let goes_on;
    (goes_on, input.at) = unusual(Reader { ..*input }, separator)?;
    Ok(goes_on)
}
