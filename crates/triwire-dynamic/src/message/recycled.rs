//! Hands the memory of a message that is dropped to the next one that its thread makes.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};

use crate::record::Record;

/// A thread keeps at most so many bytes, in one record.
const MOST_KEPT: usize = 256 << 10;

thread_local! {
    static SPARE: Cell<Option<Box<Record>>> = const { Cell::new(None) };
}

/// It lacks its record only while it is dropped.
#[derive(Clone)]
pub struct Recycled(Option<Box<Record>>);

impl Recycled {
    /// An empty record.
    #[inline]
    pub fn new() -> Self {
        Self(Some(SPARE.try_with(Cell::take).ok().flatten().unwrap_or_else(first)))
    }
}

#[cold]
fn first() -> Box<Record> {
    Box::default()
}

impl Drop for Recycled {
    #[inline]
    fn drop(&mut self) {
        if let Some(mut record) = self.0.take().filter(|record| record.capacity() <= MOST_KEPT) {
            record.clear();
            // A thread that is ending keeps nothing.
            let _ = SPARE.try_with(|spare| spare.set(Some(record)));
        }
    }
}

impl Deref for Recycled {
    type Target = Record;

    #[inline(always)]
    fn deref(&self) -> &Record {
        self.0.as_deref().expect("it is not being dropped")
    }
}

impl DerefMut for Recycled {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Record {
        self.0.as_deref_mut().expect("it is not being dropped")
    }
}
