//! *Open* messages: those whose field `triwire_others` holds the members that no other field can.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use core::ops::Range;

use crate::internal::json::{Reader, Writer, exact, parse_float};
use crate::internal::simd::Baseline;
use crate::{Error, Limits, Result};

pub const OTHERS: &str = "triwire_others";

/// Whether the next value would leave its field unset, so that it would not come back.
pub fn leaves_unset(mut input: Reader<'_>, is_repeated: bool) -> bool {
    input.eat_null()
        || is_repeated && (input.eat(b'[') && input.eat(b']') || input.eat(b'{') && input.eat(b'}'))
}

/// Whether `error` is about a number of over 53 bits, which [`OTHERS`] can hold although its own field cannot.
pub fn is_wide_number(mut input: Reader<'_>, error: &Error) -> bool {
    let Some(at) = error.offset() else { return false };
    input.seek(at as u32);
    let word = input.word().window(input.buffer(), &[]).bytes();
    let is_integer =
        super::choice::integer(word).is_some_and(|it| (i64::MIN.into()..=u64::MAX.into()).contains(&it));
    parse_float::<f64>(word, false).is_some_and(|value| {
        value.abs() >= (1u64 << 53) as f64
            && (is_integer || value.is_finite() && exact::is_double(word, value))
    })
}

/// Collects the members that no field can hold, as the text of a new object.
#[derive(Default)]
pub struct Others(Vec<u8>);

impl Others {
    /// Adds the member that starts at `start`, and that `input` has just passed.
    pub fn push(&mut self, input: &Reader<'_>, start: u32) {
        self.0.push(if self.0.is_empty() { b'{' } else { b',' });
        self.0.extend_from_slice(&input.buffer()[start as usize..input.position() as usize]);
    }

    /// `None` if it has no member.
    pub fn finish(mut self) -> Option<Vec<u8>> {
        self.0.push(b'}');
        (self.0.len() > 1).then_some(self.0)
    }
}

/// Replaces the field [`OTHERS`] by its members, in the object that was written from `start`. A member is left out
/// if a field with its key is set. That happens when a program sets a field that was read as `null`.
pub fn spread(out: &mut Writer<'_>, start: usize, limits: &Limits) -> Result<()> {
    let text = out.out.written()[start..].to_vec();
    let mut input = Reader::unchecked(&text, limits.check_size(text.len())?, false).plain(true, false);
    let mut own = members(&mut input, limits)?;
    let Some(field) = own.iter().position(|member| member.key == OTHERS.as_bytes()) else { return Ok(()) };
    input.seek(own.remove(field).value);
    let others = members(&mut input, limits).map_err(|error| error.unplaced().in_field(OTHERS))?;
    let keys: BTreeSet<_> = own.iter().map(|member| &member.key).collect();
    out.out.truncate(start);
    for member in own.iter().chain(others.iter().filter(|member| !keys.contains(&member.key))) {
        out.out.put_byte(b',');
        out.out.put_slice(&text[member.text.clone()]);
    }
    out.close(start, b"{}");
    Ok(())
}

struct Member {
    key: Vec<u8>,
    /// Where its value starts.
    value: u32,
    text: Range<usize>,
}

/// The members of an object that one of our writers has made, so its depth is already within the limit.
fn members(input: &mut Reader<'_>, limits: &Limits) -> Result<Vec<Member>> {
    let mut members = Vec::new();
    while input.next_member(if members.is_empty() { b'{' } else { b',' })? {
        let (start, mut unescaped) = (input.position() as usize, Vec::new());
        let key = input.key(Baseline, &mut unescaped)?.window(input.buffer(), &unescaped).bytes().to_vec();
        let value = input.position();
        input.skip_value(u32::MAX, limits)?;
        members.push(Member { key, value, text: start..input.position() as usize });
    }
    Ok(members)
}
