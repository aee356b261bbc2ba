//! Finds the records of a JSON stream: values one after another, or the elements of one array.
//!
//! Nothing here judges a record. A broken one is cut off somewhere past its first mistake, which
//! the JSON reader then reports.

use memchr::{memchr_iter, memchr2, memchr3, memmem};
use triwire::{Limits, Result};

use super::framing::{Frame, malformed};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub struct JsonFraming {
    next: Next,
    /// Whether this is flatc's dialect, with its comments and trailing commas.
    relaxed: bool,
    /// The progress through a record or a comment whose end has not arrived.
    scan: Scan,
}

/// What may come next at the top level.
#[derive(Clone, Copy, PartialEq)]
enum Next {
    RecordOrArray,
    Record,
    FirstElement,
    Element,
    Comma,
    Nothing,
}

impl JsonFraming {
    /// An array can stand for the stream only if the records are objects. Otherwise it is a record.
    pub fn new(records_are_objects: bool, relaxed: bool) -> Self {
        let next = if records_are_objects { Next::RecordOrArray } else { Next::Record };
        Self { next, relaxed, scan: Scan::default() }
    }

    pub fn next(&mut self, text: &[u8], ended: bool, limits: &Limits) -> Result<Frame> {
        let in_array = matches!(self.next, Next::FirstElement | Next::Element | Next::Comma);
        let frame = match text {
            [] if ended && in_array => return Err(malformed("the array of records does not end with `]`")),
            [] => Frame::Incomplete,
            [first, ..] if is_space(*first) => {
                Frame::Gap(text.iter().take_while(|&&byte| is_space(byte)).count())
            }
            _ if text.starts_with(BYTE_ORDER_MARK) && !in_array => Frame::Gap(BYTE_ORDER_MARK.len()),
            [b'/'] | [0xef] | [0xef, 0xbb] if !ended => Frame::Incomplete,
            [b'/', b'/' | b'*', ..] if self.relaxed => self.comment(text, ended)?,
            _ => self.punctuation_or_record(text, ended)?,
        };
        match frame {
            Frame::Incomplete => limits.check_size(text.len()).map(|_| frame),
            _ => Ok(frame),
        }
    }

    fn punctuation_or_record(&mut self, text: &[u8], ended: bool) -> Result<Frame> {
        self.next = match (self.next, text[0]) {
            (Next::RecordOrArray, b'[') => Next::FirstElement,
            (Next::Comma, b',') => Next::Element,
            (Next::Element, b']') if !self.relaxed => {
                return Err(malformed("JSON allows no comma after the last record"));
            }
            (Next::FirstElement | Next::Element | Next::Comma, b']') => Next::Nothing,
            (Next::Comma, _) => return Err(malformed("expected `,` or `]` after a record of the array")),
            (Next::Nothing, _) => {
                return Err(malformed("expected the end of the text after the array of records"));
            }
            (Next::RecordOrArray | Next::Record, _) => return Ok(self.record(text, ended, Next::Record)),
            (Next::FirstElement | Next::Element, _) => return Ok(self.record(text, ended, Next::Comma)),
        };
        Ok(Frame::Gap(1))
    }

    fn record(&mut self, text: &[u8], ended: bool, then: Next) -> Frame {
        let may_be_line = then == Next::Record && self.scan.at == 0 && text[0] == b'{';
        let quick = may_be_line.then(|| end_before_next_line(text)).flatten();
        let Some(len) = quick.or_else(|| self.scan.value(text)).or(ended.then_some(text.len())) else {
            return Frame::Incomplete;
        };
        (self.next, self.scan) = (then, Scan::default());
        Frame::Record(len)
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

/// The end of the object that starts `text`, if the next one starts a line. In JSON `}`, a line
/// break and `{` can only lie between two values, so this looks at opening braces alone. It gives
/// up at one that might start a record in any other way.
#[inline]
fn end_before_next_line(text: &[u8]) -> Option<usize> {
    for brace in memchr_iter(b'{', text).skip(1) {
        let last = text[..brace].iter().rposition(|&byte| !is_space(byte))?;
        match text[last] {
            byte if precedes_value(byte) => {}
            b'}' if is_line_break(text[brace - 1]) => return Some(last + 1),
            _ => return None,
        }
    }
    None
}

/// Follows brackets, strings and comments. It resumes where it stopped, so a long record that
/// arrives in many pieces is looked at once.
#[derive(Default)]
struct Scan {
    at: usize,
    depth: usize,
    inside: Option<Token>,
    /// Just past the last byte that is neither space nor comment.
    end: usize,
}

#[derive(Clone, Copy)]
enum Token {
    String { quote: u8 },
    Comment { start: usize },
}

impl Scan {
    /// The length of the value that starts `text`, or `None` if it goes on.
    fn value(&mut self, text: &[u8]) -> Option<usize> {
        if !matches!(text[0], b'{' | b'[' | b'"' | b'\'') {
            return self.word(text);
        }
        loop {
            let step = match self.inside {
                None => self.structure(text),
                Some(token) => self.token(text, token),
            };
            match step? {
                Step::Ends(len) => return Some(len),
                Step::GoesOn if self.depth == 0 && self.inside.is_none() => return Some(self.at),
                Step::GoesOn => {}
            }
        }
    }

    /// A number or a keyword, or else a mistake, of which enough is taken to show it.
    fn word(&mut self, text: &[u8]) -> Option<usize> {
        let is_word =
            |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"+-._/*".contains(byte);
        self.at += text[self.at..].iter().take_while(|byte| is_word(byte)).count();
        (self.at < text.len()).then_some(self.at.max(1))
    }

    /// Moves past the next bracket, or into the next string or comment.
    #[inline]
    fn structure(&mut self, text: &[u8]) -> Option<Step> {
        let rest = &text[self.at..];
        let plain =
            &rest[..rest.iter().position(|&byte| IS_STRUCTURAL[usize::from(byte)]).unwrap_or(rest.len())];
        if let Some(last) = plain.iter().rposition(|&byte| !is_space(byte)) {
            self.end = self.at + last + 1;
        }
        self.at += plain.len();
        let at = self.at;
        match *text.get(at)? {
            // A truncated line must not swallow the lines after it.
            b'{' if at > 0 && is_line_break(text[at - 1]) && !precedes_value(text[self.end - 1]) => {
                return Some(Step::Ends(self.end));
            }
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' => self.depth -= 1,
            quote @ (b'"' | b'\'') => self.inside = Some(Token::String { quote }),
            _ if matches!(text.get(at + 1)?, b'/' | b'*') => {
                self.inside = Some(Token::Comment { start: at });
                return Some(Step::GoesOn);
            }
            _ => {}
        }
        (self.at, self.end) = (at + 1, at + 1);
        Some(Step::GoesOn)
    }

    /// Moves past the end of a string or a comment.
    #[inline]
    fn token(&mut self, text: &[u8], token: Token) -> Option<Step> {
        match token {
            Token::Comment { start } => self.at = self.comment(text, start)?,
            Token::String { quote } => loop {
                let Some(len) = memchr3(quote, b'\\', b'\n', text.get(self.at..)?) else {
                    self.at = text.len();
                    return None;
                };
                self.at += len + 1;
                match text[self.at - 1] {
                    b'\\' => self.at += 1,
                    b'\n' => return Some(Step::Ends(self.at)),
                    _ => {
                        self.end = self.at;
                        break;
                    }
                }
            },
        }
        self.inside = None;
        Some(Step::GoesOn)
    }

    /// The end of the comment at `start`.
    fn comment(&mut self, text: &[u8], start: usize) -> Option<usize> {
        let from = self.at.max(start + 2);
        self.at = text.len() - 1;
        match text[start + 1] {
            b'/' => memchr2(b'\n', b'\r', &text[from..]).map(|len| from + len),
            _ => memmem::find(&text[from..], b"*/").map(|len| from + len + 2),
        }
    }
}

enum Step {
    GoesOn,
    /// The record is broken, and is cut off at this length.
    Ends(usize),
}

static IS_STRUCTURAL: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = matches!(byte, b'{' | b'}' | b'[' | b']' | b'"' | b'\'' | b'/');
        byte += 1;
    }
    table
};

fn precedes_value(byte: u8) -> bool {
    matches!(byte, b':' | b',' | b'[')
}

fn is_line_break(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}
