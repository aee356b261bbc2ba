//! Hands the memory of a message that is dropped to the next one that its thread makes.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};

use crate::codec::Rules;
use crate::record::Record;

/// All of a message but its type. It lies in a box, as a large message would be slow to move.
#[derive(Clone)]
pub struct State {
    /// It has no root block while the message is empty.
    pub record: Record,
    /// For the binary formats, and for those with names.
    pub rules: [Rules; 2],
    /// Whether required fields may be missing.
    pub is_edited: bool,
}

/// A thread keeps at most so many bytes, in one record.
const MOST_KEPT: usize = 256 << 10;

thread_local! {
    static SPARE: Cell<Option<Box<State>>> = const { Cell::new(None) };
}

/// It lacks its state only while it is dropped.
#[derive(Clone)]
pub struct Recycled(Option<Box<State>>);

impl Recycled {
    /// With an empty record. The rules are made where they will lie, as a copy would wait for each of their bytes.
    #[inline(always)]
    pub fn new(rules: impl Fn() -> [Rules; 2]) -> Self {
        let mut state = SPARE.try_with(Cell::take).ok().flatten().unwrap_or_else(|| first(rules()));
        state.rules = rules();
        state.is_edited = true;
        Self(Some(state))
    }
}

#[cold]
fn first(rules: [Rules; 2]) -> Box<State> {
    Box::new(State { record: Record::default(), rules, is_edited: true })
}

impl Drop for Recycled {
    #[inline]
    fn drop(&mut self) {
        if let Some(mut state) = self.0.take().filter(|state| state.record.capacity() <= MOST_KEPT) {
            state.record.clear();
            // A thread that is ending keeps nothing.
            let _ = SPARE.try_with(|spare| spare.set(Some(state)));
        }
    }
}

impl Deref for Recycled {
    type Target = State;

    #[inline(always)]
    fn deref(&self) -> &State {
        self.0.as_deref().expect("it is not being dropped")
    }
}

impl DerefMut for Recycled {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut State {
        self.0.as_deref_mut().expect("it is not being dropped")
    }
}
