//! Places in the whole input, of which only a part is in memory.

use memchr::{memchr_iter, memrchr2};
use triwire::Error;
use triwire::internal::framing::{self, BYTE_ORDER_MARK};

/// A byte offset, and in text a line and column too.
#[derive(Clone, Copy, Debug, Default)]
pub struct Position {
    offset: u64,
    text: Option<TextPosition>,
}

#[derive(Clone, Copy, Debug)]
struct TextPosition {
    line: u64,
    column: u64,
    /// A line feed that comes next belongs to a line break that is already counted.
    after_return: bool,
}

impl Position {
    pub const START_OF_BYTES: Self = Self { offset: 0, text: None };
    pub const START_OF_TEXT: Self =
        Self { offset: 0, text: Some(TextPosition { line: 1, column: 1, after_return: false }) };

    /// The position after `bytes`, which start here.
    pub fn after(self, bytes: &[u8]) -> Self {
        let shown = bytes.strip_prefix(BYTE_ORDER_MARK).filter(|_| self.offset == 0).unwrap_or(bytes);
        Self { offset: self.offset + bytes.len() as u64, text: self.text.map(|text| text.after(shown)) }
    }

    /// As [`Position::after`], for `len` bytes that are known to be so many whole `lines`.
    pub fn after_lines(self, len: usize, lines: usize) -> Self {
        let after = |text: TextPosition| TextPosition {
            line: text.line + lines as u64,
            column: 1,
            after_return: false,
        };
        Self { offset: self.offset + len as u64, text: self.text.map(after) }
    }

    /// For an error in the input that starts here.
    pub fn locate(self, error: Error) -> Error {
        error.within(self.offset, self.text.map_or((1, 1), |text| (text.line, text.column)))
    }

    /// The place of the record with this number, which starts here.
    pub fn of_record(self, record: u64) -> Place {
        let line_and_column = self.text.map(|text| (text.line, text.column));
        Place {
            record: Some(framing::Place { record, offset: self.offset, line_and_column }),
            budget: u64::MAX,
        }
    }
}

/// Where a record lies in its input.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    record: Option<framing::Place>,
    /// What [`Converter::set_budget`](crate::Converter::set_budget) takes for a record from here.
    pub budget: u64,
}

impl Place {
    /// The place of a message that is the whole input.
    pub(super) fn alone(budget: u64) -> Self {
        Self { record: None, budget }
    }

    /// Gives an error about the record the record's number, and its position in the whole input.
    pub fn locate(self, error: Error) -> Error {
        match self.record {
            Some(place) => place.locate(error),
            None => error,
        }
    }
}

impl TextPosition {
    fn after(self, text: &[u8]) -> Self {
        let Some(&last) = text.last() else { return self };
        let text = if self.after_return { text.strip_prefix(b"\n").unwrap_or(text) } else { text };
        let lone_returns = memchr_iter(b'\r', text).filter(|at| text.get(at + 1) != Some(&b'\n'));
        let breaks = memchr_iter(b'\n', text).count() + lone_returns.count();
        let (column, last_line) = match memrchr2(b'\n', b'\r', text) {
            Some(at) => (1, &text[at + 1..]),
            None => (self.column, text),
        };
        // One line may be the whole input. Sums that fit a byte let the compiler use its widest vectors.
        let starts = |part: &[u8]| part.iter().map(|byte| u8::from(byte & 0xc0 != 0x80)).sum::<u8>();
        let characters: u64 = last_line.chunks(128).map(|part| u64::from(starts(part))).sum();
        Self { line: self.line + breaks as u64, column: column + characters, after_return: last == b'\r' }
    }
}
