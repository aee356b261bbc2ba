//! Finds the records of a JSON stream: values one after another, or the elements of arrays.
//!
//! Nothing here judges a record. A broken one is cut off somewhere past its first mistake, which
//! the JSON reader then reports.

mod broken;
mod recovery;
mod scan;

use std::ops::Range;

use triwire::internal::Result;
use triwire::internal::framing::{BYTE_ORDER_MARK, Found};
use triwire::{Error, Limits};

use recovery::{Recovery, is_log_line};
use scan::{Scan, Syntax, end_before_next_line, is_space};

pub struct JsonFramer {
    next: Next,
    syntax: Syntax,
    /// The progress through a record or a comment whose end has not arrived.
    scan: Scan,
    /// It is there only if the stream goes on after a bad record.
    recovery: Option<Recovery>,
}

/// What may come next at the top level.
#[derive(Clone, Copy, PartialEq)]
enum Next {
    RecordOrArray,
    RecordOrArrayOfObjects,
    Record,
    FirstElement,
    Element,
    Comma,
    AnotherArray,
}

impl JsonFramer {
    /// An array can stand for the stream only if the records are objects. Otherwise it is a record.
    pub fn new(records_are_objects: bool, relaxed: bool) -> Self {
        let next = if records_are_objects { Next::RecordOrArray } else { Next::Record };
        Self {
            next,
            syntax: Syntax { relaxed, line_end: b'\n', recovers: false },
            scan: Scan::default(),
            recovery: None,
        }
    }

    /// From now on, a broken record ends where the next one is sure to start. Call it before [`Self::find`].
    pub fn recover(&mut self) {
        self.recovery = Some(Recovery::new(self.syntax, self.next == Next::RecordOrArray));
    }

    /// Lets an array of objects stand for the stream, whatever the type. Call it before [`Self::find`].
    pub fn open_arrays_of_objects(&mut self) {
        self.next = Next::RecordOrArrayOfObjects;
    }

    /// Where the next record lies, if it is an object on the next line.
    #[inline]
    pub fn usual(&self, text: &[u8], limits: &Limits) -> Option<Range<usize>> {
        let is_plain = self.next == Next::Record && self.recovery.is_none() && text.len() <= limits.size();
        let line = if is_plain && text.starts_with(b"\n{") { &text[1..] } else { return None };
        end_before_next_line(line).map(|len| 1..1 + len)
    }

    pub fn find(&mut self, text: &[u8], ended: bool, limits: &Limits) -> Result<Found> {
        // It looks no further than the limit, so that the outcome does not depend on how much has arrived.
        let (text, ended) = text.get(..=limits.size()).map_or((text, ended), |window| (window, false));
        let in_array = matches!(self.next, Next::FirstElement | Next::Element | Next::Comma);
        let found = match text {
            [] if ended && in_array => {
                return Err(Error::malformed(0, "the array of records does not end with `]`"));
            }
            [] => Found::Incomplete,
            [first, ..] if is_space(*first) => {
                Found::Gap(text.iter().take_while(|&&byte| is_space(byte)).count())
            }
            _ if text.starts_with(BYTE_ORDER_MARK) && !in_array => Found::Gap(BYTE_ORDER_MARK.len()),
            [b'/'] | [0xef] | [0xef, 0xbb] if !ended => Found::Incomplete,
            [b'/', b'/' | b'*', ..] if self.syntax.relaxed => self.comment(text, ended)?,
            _ => self.punctuation_or_record(text, ended)?,
        };
        match (&found, &mut self.recovery) {
            (Found::Incomplete, _) => limits.check_size(text.len()).map(|_| found),
            (&Found::Record { len, .. }, _) => limits.check_size(len).map(|_| found),
            (&Found::Gap(len), Some(recovery)) => {
                recovery.pass(&text[..len]);
                Ok(found)
            }
            (Found::Gap(_), None) => Ok(found),
        }
    }

    fn punctuation_or_record(&mut self, text: &[u8], ended: bool) -> Result<Found> {
        const INDENT: usize = 256;
        self.next = match (self.next, text[0]) {
            (Next::RecordOrArray, b'[') if self.recovery.is_some() => match is_log_line(text) {
                None if !ended => return Ok(Found::Incomplete),
                Some(true) => return self.record(text, ended, Next::Record),
                _ => Next::FirstElement,
            },
            (Next::RecordOrArray | Next::AnotherArray, b'[') => Next::FirstElement,
            (Next::RecordOrArrayOfObjects, b'[') => {
                match text[1..].iter().take(INDENT).find(|&&byte| !is_space(byte)) {
                    None if !ended && text.len() <= INDENT => return Ok(Found::Incomplete),
                    Some(b'{') => Next::FirstElement,
                    _ => return self.record(text, ended, Next::Record),
                }
            }
            (Next::Comma, b',') => Next::Element,
            (Next::Element, b']') if !self.syntax.relaxed => {
                return Err(Error::malformed(0, "JSON allows no comma after the last record"));
            }
            (Next::FirstElement | Next::Element | Next::Comma, b']') => Next::AnotherArray,
            (Next::Comma, _) => {
                return Err(Error::malformed(0, "expected `,` or `]` after a record of the array"));
            }
            (Next::AnotherArray, _) => {
                return Err(Error::malformed(0, "expected the end of the text after the array of records"));
            }
            (Next::RecordOrArray | Next::RecordOrArrayOfObjects | Next::Record, _) => {
                return self.record(text, ended, Next::Record);
            }
            (Next::FirstElement | Next::Element, _) => return self.record(text, ended, Next::Comma),
        };
        Ok(Found::Gap(1))
    }

    fn record(&mut self, text: &[u8], ended: bool, then: Next) -> Result<Found> {
        if let (Next::Record, Some(recovery)) = (then, &mut self.recovery) {
            self.next = then;
            return Ok(recovery.record(text, ended)?.map_or(Found::Incomplete, value_of));
        }
        let may_be_line = then == Next::Record && self.scan.at == 0 && text[0] == b'{';
        let quick = may_be_line.then(|| end_before_next_line(text)).flatten();
        let Some(len) = quick.or_else(|| self.scan.value(text, self.syntax)).or(ended.then_some(text.len()))
        else {
            return Ok(Found::Incomplete);
        };
        (self.next, self.scan) = (then, Scan::default());
        Ok(value_of(len))
    }

    fn comment(&mut self, text: &[u8], ended: bool) -> Result<Found> {
        match self.scan.comment(text, 0) {
            None if !ended => Ok(Found::Incomplete),
            None if text[1] == b'*' => Err(Error::malformed(0, "the comment does not end")),
            len => {
                self.scan = Scan::default();
                Ok(Found::Gap(len.unwrap_or(text.len())))
            }
        }
    }
}

/// A JSON value has no framing of its own, so it is the whole record.
fn value_of(len: usize) -> Found {
    Found::Record { message: 0..len, len }
}
