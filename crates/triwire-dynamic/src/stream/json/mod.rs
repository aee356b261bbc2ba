//! Finds the records of a JSON stream: values one after another, or the elements of arrays.
//!
//! Nothing here judges a record. A broken one is cut off somewhere past its first mistake, which
//! the JSON reader then reports.

mod broken;
mod recovery;
mod scan;

use triwire::Limits;
use triwire::internal::Result;

use super::frame::{Frame, malformed};
use recovery::{Recovery, is_log_line};
use scan::{Scan, Syntax, end_before_next_line, is_space};

pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub struct JsonFraming {
    next: Next,
    syntax: Syntax,
    /// The progress through a record or a comment whose end has not arrived.
    scan: Scan,
    /// Only if the stream goes on after a bad record.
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

impl JsonFraming {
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

    /// Has a broken record end where the next one is sure to start. Call it before [`Self::next`].
    pub fn recover(&mut self) {
        self.recovery = Some(Recovery::new(self.syntax, self.next == Next::RecordOrArray));
    }

    /// For records of any type. Call it before [`Self::next`].
    pub fn open_arrays_of_objects(&mut self) {
        self.next = Next::RecordOrArrayOfObjects;
    }

    pub fn next(&mut self, text: &[u8], ended: bool, limits: &Limits) -> Result<Frame> {
        // It looks no further than the limit, so that the outcome does not depend on how much has arrived.
        let (text, ended) = text.get(..=limits.size()).map_or((text, ended), |window| (window, false));
        let in_array = matches!(self.next, Next::FirstElement | Next::Element | Next::Comma);
        let frame = match text {
            [] if ended && in_array => return Err(malformed("the array of records does not end with `]`")),
            [] => Frame::Incomplete,
            [first, ..] if is_space(*first) => {
                Frame::Gap(text.iter().take_while(|&&byte| is_space(byte)).count())
            }
            _ if text.starts_with(BYTE_ORDER_MARK) && !in_array => Frame::Gap(BYTE_ORDER_MARK.len()),
            [b'/'] | [0xef] | [0xef, 0xbb] if !ended => Frame::Incomplete,
            [b'/', b'/' | b'*', ..] if self.syntax.relaxed => self.comment(text, ended)?,
            _ => self.punctuation_or_record(text, ended)?,
        };
        match (&frame, &mut self.recovery) {
            (Frame::Incomplete, _) => limits.check_size(text.len()).map(|_| frame),
            (&Frame::Record(len), _) => limits.check_size(len).map(|_| frame),
            (&Frame::Gap(len), Some(recovery)) => {
                recovery.pass(&text[..len]);
                Ok(frame)
            }
            (Frame::Gap(_), None) => Ok(frame),
        }
    }

    fn punctuation_or_record(&mut self, text: &[u8], ended: bool) -> Result<Frame> {
        const INDENT: usize = 256;
        self.next = match (self.next, text[0]) {
            (Next::RecordOrArray, b'[') if self.recovery.is_some() => match is_log_line(text) {
                None if !ended => return Ok(Frame::Incomplete),
                Some(true) => return self.record(text, ended, Next::Record),
                _ => Next::FirstElement,
            },
            (Next::RecordOrArray | Next::AnotherArray, b'[') => Next::FirstElement,
            (Next::RecordOrArrayOfObjects, b'[') => {
                match text[1..].iter().take(INDENT).find(|&&byte| !is_space(byte)) {
                    None if !ended && text.len() <= INDENT => return Ok(Frame::Incomplete),
                    Some(b'{') => Next::FirstElement,
                    _ => return self.record(text, ended, Next::Record),
                }
            }
            (Next::Comma, b',') => Next::Element,
            (Next::Element, b']') if !self.syntax.relaxed => {
                return Err(malformed("JSON allows no comma after the last record"));
            }
            (Next::FirstElement | Next::Element | Next::Comma, b']') => Next::AnotherArray,
            (Next::Comma, _) => return Err(malformed("expected `,` or `]` after a record of the array")),
            (Next::AnotherArray, _) => {
                return Err(malformed("expected the end of the text after the array of records"));
            }
            (Next::RecordOrArray | Next::RecordOrArrayOfObjects | Next::Record, _) => {
                return self.record(text, ended, Next::Record);
            }
            (Next::FirstElement | Next::Element, _) => return self.record(text, ended, Next::Comma),
        };
        Ok(Frame::Gap(1))
    }

    fn record(&mut self, text: &[u8], ended: bool, then: Next) -> Result<Frame> {
        if let (Next::Record, Some(recovery)) = (then, &mut self.recovery) {
            self.next = then;
            return Ok(recovery.record(text, ended)?.map_or(Frame::Incomplete, Frame::Record));
        }
        let may_be_line = then == Next::Record && self.scan.at == 0 && text[0] == b'{';
        let quick = may_be_line.then(|| end_before_next_line(text)).flatten();
        let Some(len) = quick.or_else(|| self.scan.value(text, self.syntax)).or(ended.then_some(text.len()))
        else {
            return Ok(Frame::Incomplete);
        };
        (self.next, self.scan) = (then, Scan::default());
        Ok(Frame::Record(len))
    }

    fn comment(&mut self, text: &[u8], ended: bool) -> Result<Frame> {
        match self.scan.comment(text, 0) {
            None if !ended => Ok(Frame::Incomplete),
            None if text[1] == b'*' => Err(malformed("the comment does not end")),
            len => {
                self.scan = Scan::default();
                Ok(Frame::Gap(len.unwrap_or(text.len())))
            }
        }
    }
}
