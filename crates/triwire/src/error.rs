//! One error type for every format. It is a pointer wide, and its place is worked out on failure.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::{self, Display, Write};
use core::ops::RangeInclusive;

#[allow(missing_docs)]
pub type Result<T> = core::result::Result<T, Error>;

/// A message could not be read or written. It shows as the field path, the cause and the position:
/// `people[3].name: the string is not valid UTF-8 (record 2, byte 117)`.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    cause: String,
    /// The parts of the path, innermost first. Each includes the `.` or the brackets that set it off.
    path: Vec<String>,
    offset: Option<u64>,
    line_and_column: Option<(u64, u64)>,
    record: Option<u64>,
}

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input breaks the rules of its format, or is cut short.
    Malformed,
    /// A value does not suit its field: another type, out of range, or text that is not UTF-8.
    InvalidValue,
    /// A required field is not set.
    MissingField,
    /// A field, slot, key or enum value is not in the schema.
    UnknownField,
    /// See [`Limits::max_depth`](crate::Limits::max_depth) and
    /// [`Limits::max_table_depth`](crate::Limits::max_table_depth).
    DepthLimit,
    /// See [`Limits::max_size`](crate::Limits::max_size).
    SizeLimit,
    /// See [`Limits::max_expansion`](crate::Limits::max_expansion).
    ExpansionLimit,
}

impl Error {
    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The way from the root to the field, such as `people[3].name`. Empty for the root itself.
    pub fn path(&self) -> String {
        join(&self.0.path)
    }

    /// The position in the input, in bytes from 0.
    pub fn offset(&self) -> Option<u64> {
        self.0.offset
    }

    /// The position in JSON or text input: the line and the character in it, both from 1.
    pub fn line_and_column(&self) -> Option<(u64, u64)> {
        self.0.line_and_column
    }

    /// The record of a stream, from 1.
    pub fn record(&self) -> Option<u64> {
        self.0.record
    }
}

/// Codecs make errors with these, and add to an error's place as they return.
#[doc(hidden)]
impl Error {
    #[cold]
    #[inline(never)]
    pub fn new(kind: ErrorKind, cause: impl Display) -> Self {
        let cause = cause.to_string();
        Self(Box::new(Details {
            kind,
            cause,
            path: Vec::new(),
            offset: None,
            line_and_column: None,
            record: None,
        }))
    }

    #[cold]
    #[inline(never)]
    pub fn malformed(at: u32, cause: impl Display) -> Self {
        Self::new(ErrorKind::Malformed, cause).at(at)
    }

    #[cold]
    #[inline(never)]
    pub fn invalid(cause: impl Display) -> Self {
        Self::new(ErrorKind::InvalidValue, cause)
    }

    #[cold]
    #[inline(never)]
    pub fn missing(name: &str) -> Self {
        Self::unset().in_field(name)
    }

    /// The error for bytes that should be one record of a stream, and that go on at `at`.
    #[cold]
    pub fn after_record(at: u32) -> Self {
        Self::malformed(at, "more bytes follow the record")
    }

    /// The error for a required field that is not set. The caller adds the field's name to the path.
    #[cold]
    #[inline(never)]
    pub fn unset() -> Self {
        Self::new(ErrorKind::MissingField, "this required field is missing")
    }

    #[cold]
    #[inline(never)]
    pub fn unknown(cause: impl Display) -> Self {
        Self::new(ErrorKind::UnknownField, cause)
    }

    /// The error for a message that holds data which the schema lacks, and which `format` has no place for.
    #[cold]
    #[inline(never)]
    pub fn would_lose(format: &str) -> Self {
        Self::unknown(format_args!(
            "the message was read with data that the schema lacks, which writing it as {format} would lose: \
            set `ignore_unknown` to drop that"
        ))
    }

    #[cold]
    #[inline(never)]
    pub fn out_of_range(value: impl Display, range: RangeInclusive<i128>) -> Self {
        Self::invalid(format_args!(
            "{value} is out of range: the field holds {} to {}",
            range.start(),
            range.end()
        ))
    }

    /// The error for `bytes` that are not UTF-8, and that start at `at` in the input.
    #[cold]
    #[inline(never)]
    pub fn not_utf8(at: u32, bytes: &[u8]) -> Self {
        let good = core::str::from_utf8(bytes).map_or_else(|error| error.valid_up_to(), str::len);
        Self::invalid("the text is not valid UTF-8").at(at + good as u32)
    }

    /// Gives a position to an error that has none.
    #[cold]
    pub fn at(mut self, offset: u32) -> Self {
        self.0.offset.get_or_insert(offset.into());
        self
    }

    /// Keeps the place of this error, and takes the kind and the cause from `other`.
    #[cold]
    pub fn caused_by(mut self, other: Self) -> Self {
        (self.0.kind, self.0.cause) = (other.0.kind, other.0.cause);
        self
    }

    /// Forgets a position that is not in the user's input.
    #[cold]
    pub fn unplaced(mut self) -> Self {
        (self.0.offset, self.0.line_and_column) = (None, None);
        self
    }

    #[cold]
    #[inline(never)]
    pub fn in_field(mut self, name: &str) -> Self {
        self.0.path.push(format!(".{name}"));
        self
    }

    /// Adds an index or a map's key.
    #[cold]
    #[inline(never)]
    pub fn in_element(mut self, index: impl Display) -> Self {
        self.0.path.push(format!("[{index}]"));
        self
    }

    /// Adds a map's key, of which a long one is cut short.
    #[cold]
    #[inline(never)]
    pub fn in_key(self, key: &dyn fmt::Debug) -> Self {
        self.in_element(Excerpt(format!("{key:?}").as_bytes()))
    }

    /// Works out the line and column of the offset in `text`.
    #[cold]
    pub fn in_text(mut self, text: &[u8]) -> Self {
        self.0.line_and_column = self.0.offset.map(|offset| {
            let before = text.get(..offset as usize).unwrap_or(text);
            let ends_line =
                |at: &usize| text[*at] == b'\n' || text[*at] == b'\r' && text.get(at + 1) != Some(&b'\n');
            let (breaks, start) =
                (0..before.len()).filter(ends_line).fold((0, 0), |(count, _), at| (count + 1, at + 1));
            let line = before.strip_prefix("\u{feff}".as_bytes()).filter(|_| start == 0);
            let characters =
                line.unwrap_or(&before[start..]).iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
            (breaks + 1, characters as u64 + 1)
        });
        self
    }

    /// Moves the position from a part of the input to the whole, in which that part starts at
    /// `offset`, and for text at the given line and column.
    #[cold]
    pub fn within(mut self, offset: u64, (first_line, first_column): (u64, u64)) -> Self {
        self.0.offset = Some(offset + self.0.offset.unwrap_or(0));
        if let Some((line, column)) = &mut self.0.line_and_column {
            *column += if *line == 1 { first_column - 1 } else { 0 };
            *line += first_line - 1;
        }
        self
    }

    #[cold]
    pub fn in_record(mut self, number: u64) -> Self {
        self.0.record = Some(number);
        self
    }
}

fn join(steps: &[String]) -> String {
    let path: String = steps.iter().rev().map(String::as_str).collect();
    path.strip_prefix('.').unwrap_or(&path).into()
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { cause, path, offset, line_and_column, record, .. } = &*self.0;
        match path.len() {
            0 => {}
            1..=24 => write!(f, "{}: ", join(path))?,
            steps => write!(f, "{} ... {}: ", join(&path[steps - 6..]), join(&path[..6]))?,
        }
        f.write_str(cause)?;
        let mut before = " (";
        if let Some(record) = record {
            write!(f, "{}record {record}", core::mem::replace(&mut before, ", "))?;
        }
        match (line_and_column, offset) {
            (Some((line, column)), _) => write!(f, "{before}line {line}, column {column})"),
            (None, Some(offset)) => write!(f, "{before}byte {offset})"),
            (None, None) => f.write_str(if record.is_some() { ")" } else { "" }),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.0.kind)
    }
}

impl core::error::Error for Error {}

/// Shows a piece of the input in a message: cut short, and with control characters escaped.
pub struct Excerpt<'a>(pub &'a [u8]);

impl Display for Excerpt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST: usize = 80;
        for character in String::from_utf8_lossy(&self.0[..self.0.len().min(MOST)]).chars() {
            match character.is_control() {
                true => write!(f, "{}", character.escape_default())?,
                false => f.write_char(character)?,
            }
        }
        f.write_str(if self.0.len() > MOST { "..." } else { "" })
    }
}
