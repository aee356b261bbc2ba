//! The best way to reuse a message of protobuf-v4.

use protobuf::{Message, ParseError};

/// `clear_and_parse` frees nothing: upb's arena grows until the message is dropped. Starting a new message
/// after this much input keeps the arena in the cache, where a longer life would time page faults.
const INPUT_PER_ARENA: usize = 8 * 1024;

/// A message that is parsed into again and again.
#[derive(Default)]
pub struct ReusedUpb<M> {
    /// The last record.
    pub message: M,
    parsed: usize,
}

impl<M: Message> ReusedUpb<M> {
    /// Replaces the message's value.
    #[inline]
    pub fn parse(&mut self, input: &[u8]) -> Result<(), ParseError> {
        if self.parsed >= INPUT_PER_ARENA {
            *self = Self::default();
        }
        self.parsed += input.len();
        self.message.clear_and_parse(input)
    }
}
