//! Where a record lies in its stream.

use crate::Error;

/// The start of a record.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// The number of the record, from 1.
    pub record: u64,
    /// The number of bytes before it.
    pub offset: u64,
    /// Both count from 1. A binary stream has neither.
    pub line_and_column: Option<(u64, u64)>,
}

impl Place {
    /// Gives an error about the record the record's number, and its position in the whole stream.
    #[cold]
    pub fn locate(self, error: Error) -> Error {
        // An error from writing or from the framing has no position in the text, so it gets the record's.
        let lacks_line = self.line_and_column.is_some() && error.line_and_column().is_none();
        let error = if lacks_line { error.unplaced().at(0).in_text(b"") } else { error };
        error.within(self.offset, self.line_and_column.unwrap_or((1, 1))).in_record(self.record)
    }
}
