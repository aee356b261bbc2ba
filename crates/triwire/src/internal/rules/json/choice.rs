//! The members of a *choice*: a oneof that `plain` JSON shows as the bare value of its member.
//!
//! A member's field number says which kind of JSON value it holds.

use crate::Result;
use crate::internal::json::{Reader, Writer, parse_integer};

pub const BOOL: u32 = 1;
pub const SIGNED: u32 = 2;
pub const UNSIGNED: u32 = 3;
pub const FLOAT: u32 = 4;
pub const STRING: u32 = 5;
pub const ARRAY: u32 = 6;
pub const OBJECT: u32 = 7;

/// The member for the next value, which is not `null`. `find` looks one up by its number.
pub fn member<T>(mut input: Reader<'_>, find: impl Fn(u32) -> Option<T>) -> Result<T> {
    let (first, start) = (input.peek(), input);
    let candidates: &[u32] = match first {
        b't' | b'f' => &[BOOL],
        b'"' => &[STRING],
        b'[' => &[ARRAY],
        b'{' => &[OBJECT],
        b'-' | b'0'..=b'9' => match integer(input.word().window(input.buffer(), &[]).bytes()) {
            Some(value) if i64::try_from(value).is_ok() => &[SIGNED, UNSIGNED, FLOAT],
            Some(value) if u64::try_from(value).is_ok() => &[UNSIGNED, FLOAT, SIGNED],
            _ => &[FLOAT, SIGNED, UNSIGNED],
        },
        b'N' | b'I' => &[FLOAT],
        _ => return Err(start.unexpected("a value")),
    };
    let found = candidates.iter().find_map(|&number| find(number));
    found.ok_or_else(|| start.wrong_type("a kind of value that the choice has a member for"))
}

/// A number that is written as an integer. `-0` is not one, since only a float keeps its sign.
pub fn integer(word: &[u8]) -> Option<i128> {
    let is_plain = word != b"-0" && !word.iter().any(|byte| matches!(byte, b'.' | b'e' | b'E'));
    parse_integer(word, false).filter(|_| is_plain)
}

/// Completes the member with this `number`, which was written from `start`.
pub fn finish(out: &mut Writer<'_>, start: usize, number: u32) {
    if number == FLOAT {
        unquote_float(out, start);
    }
}

/// Takes the quotes off a NaN or an infinity that was written from `start`, where it would be read back as a string.
pub fn unquote_float(out: &mut Writer<'_>, start: usize) {
    if let text @ [b'"', .., b'"'] = &mut out.out.written()[start..] {
        let len = text.len() - 2;
        text.copy_within(1.., 0);
        out.out.truncate(start + len);
    }
}
