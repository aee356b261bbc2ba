//! How large Ruby's values are, for the limit on expansion.

use std::cell::Cell;
use std::convert::Infallible;

use foldhash::HashSet;
use triwire::Limits;
use triwire::internal::Result;

use crate::object::Object;

/// The bytes of the smallest object on Ruby's heap, and about what `malloc` adds to a block.
const SLOT: u64 = 40;
const MALLOC: u64 = 16;

/// A Hash of up to so many pairs has a plain table for all of them.
const FEW_PAIRS: usize = 8;
const SMALL_HASH: u64 = 160;
/// From Ruby 3.3 on that table lies in the object, even while it is empty.
const EMPTY_HASH: u64 =
    if rb_sys::RUBY_API_VERSION_MAJOR > 3 || rb_sys::RUBY_API_VERSION_MINOR >= 3 { SMALL_HASH } else { SLOT };

/// The memory that the objects of one message may still take. They can be many times the size of their record.
pub struct Allowance<'a> {
    left: Cell<u64>,
    limits: &'a Limits,
}

impl<'a> Allowance<'a> {
    pub fn new(bytes: u64, limits: &'a Limits) -> Self {
        Self { left: Cell::new(bytes), limits }
    }

    #[inline(always)]
    fn take(&self, bytes: u64) -> Result<()> {
        self.left.set(self.left.get().checked_sub(bytes).ok_or_else(|| self.limits.too_much_work())?);
        Ok(())
    }

    #[inline(always)]
    pub fn string(&self, len: usize) -> Result<()> {
        self.take(SLOT + len as u64)
    }

    #[inline(always)]
    pub fn array(&self, len: usize) -> Result<()> {
        self.take(SLOT + 8 * len as u64)
    }

    #[inline(always)]
    pub fn hash(&self, pairs: usize) -> Result<()> {
        self.take(match pairs {
            0 => EMPTY_HASH,
            1..=FEW_PAIRS => SMALL_HASH + MALLOC,
            _ => SMALL_HASH + 32 * pairs.next_power_of_two() as u64,
        })
    }

    /// Only some numbers are objects on the heap.
    #[inline(always)]
    pub fn number(&self, number: Object) -> Result<Object> {
        if number.is_immediate() { Ok(number) } else { self.take(SLOT).map(|()| number) }
    }

    pub fn time(&self) -> Result<()> {
        self.take(3 * SLOT)
    }
}

/// About the size of `value` as a message, if a part that it holds many times counts once.
///
/// It makes no object and runs no Ruby code, so the collector cannot move those that it has noted.
#[cold]
pub fn distinct_size(value: Object) -> usize {
    const HEADER: usize = 8;

    let (mut size, mut seen, mut pending) = (0, HashSet::default(), vec![value]);
    while let Some(object) = pending.pop() {
        size += HEADER + object.as_string().map_or(0, |string| string.with_bytes(<[u8]>::len));
        let mut note = |part: Object| {
            size += 1;
            if !part.is_immediate() && seen.insert(part) {
                pending.push(part);
            }
        };
        if let Some(array) = object.as_array() {
            (0..).map_while(|index| array.get(index)).for_each(note);
        } else if let Some(hash) = object.as_hash() {
            let Ok(()) = hash.each(|key, value| {
                [key, value].into_iter().for_each(&mut note);
                Ok::<_, Infallible>(())
            });
        }
    }
    size
}
