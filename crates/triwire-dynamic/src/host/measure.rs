//! The size of a host's value, from which its budget for expansion follows.

use foldhash::HashSet;
use triwire::internal::Result;

use super::traits::Source;

/// What a value that is not immediate counts for, beside its content.
const HEADER: usize = 8;

/// About the size of `value` as a message, if a part that it holds many times counts once. Whatever lies deeper
/// than `levels` of messages, or than the stack allows, is left out, since it cannot be encoded either.
#[cold]
pub fn distinct_size<S: Source>(source: &mut S, value: &S::Value, levels: u32) -> Result<usize> {
    let mut measure = Measure { size: 0, seen: HashSet::default() };
    // A level of messages may take two of values: a list, and the message in it.
    measure.add(source, value, levels.saturating_mul(2))?;
    Ok(measure.size)
}

struct Measure {
    size: usize,
    /// The identities of the values that have been counted.
    seen: HashSet<usize>,
}

impl Measure {
    fn add<S: Source>(&mut self, source: &mut S, value: &S::Value, depth_left: u32) -> Result<()> {
        self.size += 1;
        if source.is_immediate(value) || !self.seen.insert(source.identity(value)) {
            return Ok(());
        }
        self.size += HEADER + source.as_bytes(value).or_else(|| source.as_utf8(value)).map_or(0, <[u8]>::len);
        let Some(left) = depth_left.checked_sub(1).filter(|_| !source.is_stack_low()) else { return Ok(()) };
        match source.list_len(value) {
            Some(len) => {
                source.each_element(value, len, |source, _, element| self.add(source, element, left))
            }
            None if source.is_map(value) => source.each_pair(value, |source, key, value| {
                self.add(source, key, left)?;
                self.add(source, value, left)
            }),
            None => Ok(()),
        }
    }
}
