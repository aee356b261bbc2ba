//! The values that the `flatc` style spells in a way of its own, apart from [unions](super::unions).

use alloc::format;
use alloc::vec::Vec;
use core::mem::replace;
use core::ops::DerefMut;

use crate::Result;
use crate::internal::json::Reader;
use crate::internal::json::walk::Walk;
use crate::internal::rules::{Hash, Scalar, WRAPPED_BYTES_NAME};
use crate::internal::simd::Baseline;

/// Reads a string and returns its hash, if a string comes next. In the other styles that is an integer in quotes.
pub fn read_hashed(input: &mut Reader<'_>, hash: Hash, scalar: Scalar) -> Result<Option<u64>> {
    let first = input.peek();
    if !(input.relaxed && input.is_quote(first)) {
        return Ok(None);
    }
    Ok(Some(scalar.load(&hash.of(&input.scalar_text("a string")?, scalar.size()).to_le_bytes())))
}

/// Reads the table around an element of `repeated bytes`, and has `read` read the bytes if there are any.
pub fn read_wrapped_bytes<'a, R: DerefMut<Target = Walk<'a>>>(
    r: &mut R,
    read: &mut dyn FnMut(&mut R) -> Result<()>,
) -> Result<()> {
    let mut separator = b'{';
    while r.input.next_member(separator)? {
        let (before, mut unescaped) = (r.input, Vec::new());
        let key = r.input.key(Baseline, &mut unescaped)?.window(r.input.buffer(), &unescaped);
        if replace(&mut separator, b',') == b',' || key.bytes() != WRAPPED_BYTES_NAME.as_bytes() {
            return Err(before.unexpected(&format!("only the key \"{WRAPPED_BYTES_NAME}\"")));
        }
        if !r.input.eat_null() {
            read(r)?;
        }
    }
    Ok(())
}

/// Reads a struct that is given as an array of its `members` in their order, and has `read` read each.
pub fn read_struct_array<'a, R: DerefMut<Target = Walk<'a>>, M>(
    r: &mut R,
    mut members: impl Iterator<Item = M>,
    mut read: impl FnMut(&mut R, M) -> Result<()>,
) -> Result<()> {
    let mut separator = b'[';
    while r.input.next_element(replace(&mut separator, b','))? {
        let member =
            members.next().ok_or_else(|| r.input.unexpected("`]` after the struct's last member"))?;
        read(r, member)?;
    }
    Ok(())
}
