//! Each thread keeps the memory of the last message that it was done with, and lends it to the next.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};

use crate::job::RulesByFormat;
use crate::record::Record;

/// All that work on one message needs, apart from its type. It is boxed, as it would be slow to move.
#[derive(Clone)]
pub struct MessageState {
    /// The record has no root block while the message is empty.
    pub record: Record,
    /// A binding's encoded bytes wait here until they are copied into a value of its language.
    pub out: Vec<u8>,
    pub rules: RulesByFormat,
    /// Whether required fields may be missing.
    pub is_edited: bool,
}

thread_local! {
    /// The state is taken out while it is in use, so a second message, or another fiber, gets a new one.
    static SPARE: Cell<Option<Box<MessageState>>> = const { Cell::new(None) };
}

/// A state that goes back to its thread when it is dropped, unless it has allocated over `MOST_KEPT` bytes.
/// The option is `None` only during the drop.
#[derive(Clone)]
pub struct Pooled<const MOST_KEPT: usize>(Option<Box<MessageState>>);

impl<const MOST_KEPT: usize> Pooled<MOST_KEPT> {
    /// Takes a state with an empty record. `rules` is a function so that the rules are written straight into the
    /// box: copying them from the stack would stall on the narrow stores that had just made them.
    #[inline(always)]
    pub fn new(rules: impl Fn() -> RulesByFormat) -> Self {
        let mut state = SPARE.try_with(Cell::take).ok().flatten().unwrap_or_else(|| allocate(rules()));
        state.rules = rules();
        state.is_edited = true;
        Self(Some(state))
    }
}

#[cold]
fn allocate(rules: RulesByFormat) -> Box<MessageState> {
    Box::new(MessageState { record: Record::default(), out: Vec::new(), rules, is_edited: true })
}

impl MessageState {
    /// About how many bytes it has allocated.
    #[inline]
    pub fn capacity(&self) -> usize {
        self.record.capacity() + self.out.capacity()
    }
}

impl<const MOST_KEPT: usize> Drop for Pooled<MOST_KEPT> {
    #[inline]
    fn drop(&mut self) {
        if let Some(mut state) = self.0.take().filter(|state| state.capacity() <= MOST_KEPT) {
            state.record.clear();
            state.out.clear();
            // This fails only in a thread that is ending, which has no use for the memory.
            let _ = SPARE.try_with(|spare| spare.set(Some(state)));
        }
    }
}

impl<const MOST_KEPT: usize> Deref for Pooled<MOST_KEPT> {
    type Target = MessageState;

    #[inline(always)]
    fn deref(&self) -> &MessageState {
        self.0.as_deref().expect("it is not being dropped")
    }
}

impl<const MOST_KEPT: usize> DerefMut for Pooled<MOST_KEPT> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut MessageState {
        self.0.as_deref_mut().expect("it is not being dropped")
    }
}
