//! Finds where a broken JSON record ends.
//!
//! Its brackets mean nothing, so it is taken a line at a time. A later line that starts a value is either the
//! next record or a part of this one. A part is told by what stands before it, by the comma or bracket after it,
//! and by its indentation. Where these disagree the stream stops, as a guess could lose a record or invent one.

use memchr::{memchr_iter, memchr2};

use super::scan::{Scan, Syntax, is_line_break, is_space, precedes_value};

/// What has been learnt so far about how the stream lays out its records.
pub struct Layout {
    pub syntax: Syntax,
    pub records_are_objects: bool,
    /// The space before the first record of this line.
    pub indent: usize,
    /// No record has closed yet, so the input may start in the middle of one.
    pub is_new: bool,
    /// Some record has taken several lines.
    pub spans_lines: bool,
    /// Some line has held several records.
    pub shares_lines: bool,
}

impl Layout {
    pub fn may_start(&self, byte: u8) -> bool {
        if self.records_are_objects { byte == b'{' } else { !matches!(byte, b',' | b':' | b']' | b'}') }
    }

    /// Whether `byte`, coming after a value on the same line, shows that the value is not a record.
    pub fn is_attached(&self, byte: u8) -> bool {
        !(self.may_start(byte) || is_line_break(byte) || byte == b'/' && self.syntax.relaxed)
    }

    /// Whether the stream is one record to a line, and `line` closes as many brackets as it opens.
    pub fn is_one_record(&self, line: &[u8]) -> bool {
        // Only bit 0x20 tells a square bracket from a brace. Summing in bytes lets the compiler use its widest vectors.
        let change = |byte: u8| u8::from(byte | 0x20 == b'{').wrapping_sub(u8::from(byte | 0x20 == b'}'));
        let depth = line.iter().fold(0u8, |depth, &byte| depth.wrapping_add(change(byte)));
        depth == 0 && line.ends_with(b"}") && !self.spans_lines && !self.shares_lines
    }
}

pub enum Halt {
    /// More text is needed to find the end of the record.
    Wait,
    /// The end of the record cannot be found with certainty.
    Stop,
}

/// What the scan of a broken record found.
#[derive(Default)]
pub struct Broken {
    /// How far its brackets and quotes made sense.
    pub reach: usize,
    /// Whether only brackets were open at `reach`, and no string or comment.
    pub hangs: bool,
}

/// What follows a value that starts a line.
#[derive(Clone, Copy, PartialEq)]
enum Sequel {
    /// Its brackets or quotes do not close.
    Unclosed,
    /// More text follows on its line, so it is not a good record.
    Attached,
    /// A line that may go on with a value around it.
    Enclosing,
    /// Another record, or the end.
    Free,
}

struct Value {
    end: usize,
    sequel: Sequel,
    /// Where the text goes on after it.
    next: usize,
}

#[derive(Clone, Copy)]
struct Text<'a> {
    bytes: &'a [u8],
    ended: bool,
    layout: &'a Layout,
}

impl Broken {
    /// The length of the record, which starts `bytes`.
    pub fn end(&self, layout: &Layout, bytes: &[u8], ended: bool) -> Result<usize, Halt> {
        let len = self.last_line(Text { bytes, ended, layout })?;
        // Records that share a line with the broken one cannot be told from its parts.
        let follows_object =
            |brace: usize| bytes[..brace].iter().rfind(|byte| !matches!(byte, b' ' | b'\t')) == Some(&b'}');
        let mut braces = memchr_iter(b'{', &bytes[..len]).filter(|&brace| brace > 0);
        if braces.any(|brace| layout.shares_lines || follows_object(brace)) {
            Err(Halt::Stop)
        } else {
            Ok(len)
        }
    }

    /// Where its last line ends.
    fn last_line(&self, text: Text<'_>) -> Result<usize, Halt> {
        /// Each is scanned to its end, so more could take quadratic time.
        const MOST_OPEN_PARTS: usize = 64;
        let Text { bytes, layout, .. } = text;
        let (mut end, mut open_parts) = (text.line_end(0)?, 0);
        let hangs = self.hangs && !layout.is_one_record(bytes[..end].trim_ascii_end());
        // Whether the record is known to take several lines, and to indent them.
        let (mut spans, mut indents) = (layout.spans_lines, false);
        loop {
            let at = text.skip(end, is_space)?;
            let Some(&first) = bytes.get(at) else { return Ok(end) };
            let is_deeper =
                bytes[..at].iter().rev().take_while(|&&byte| !is_line_break(byte)).count() > layout.indent;
            let before = bytes[..end].trim_ascii_end();
            let is_led = before.last().is_some_and(|&byte| precedes_value(byte));
            let is_in_reach = at < self.reach;
            let part_end = if !layout.may_start(first) {
                let is_key = first == b'"' && (spans || is_in_reach);
                if !(is_deeper || is_key || matches!(first, b',' | b']' | b'}')) {
                    return Ok(end);
                }
                at
            } else {
                let is_awaited = hangs && before.len() <= self.reach;
                if !(spans || is_deeper || is_led || is_awaited || layout.is_new && self.reach == 0) {
                    return Ok(end);
                }
                let value = text.value(at)?;
                let is_expected = hangs && is_in_reach || spans && is_led;
                match value.sequel {
                    Sequel::Attached if spans || is_deeper || is_in_reach => value.end,
                    Sequel::Enclosing if spans && is_deeper => value.end,
                    Sequel::Enclosing => return Err(Halt::Stop),
                    Sequel::Unclosed if open_parts == MOST_OPEN_PARTS => return Err(Halt::Stop),
                    Sequel::Unclosed if spans && is_deeper || hangs && is_in_reach => {
                        open_parts += 1;
                        at
                    }
                    Sequel::Unclosed | Sequel::Attached => return Ok(end),
                    Sequel::Free if is_deeper && (spans || is_expected) => return Err(Halt::Stop),
                    Sequel::Free if !is_expected || indents => return Ok(end),
                    Sequel::Free if !spans && text.are_lines(at, &value)? => return Ok(end),
                    Sequel::Free => return Err(Halt::Stop),
                }
            };
            (end, spans, indents) = (text.line_end(part_end)?, true, indents || is_deeper);
        }
    }
}

impl Text<'_> {
    /// The position of the first byte from `at` that fails the test, or the end.
    fn skip(self, at: usize, test: impl Fn(u8) -> bool) -> Result<usize, Halt> {
        let found = self.bytes[at..].iter().position(|&byte| !test(byte));
        self.or_end(found.map(|len| at + len))
    }

    fn or_end(self, found: Option<usize>) -> Result<usize, Halt> {
        found.or(self.ended.then_some(self.bytes.len())).ok_or(Halt::Wait)
    }

    fn line_end(self, at: usize) -> Result<usize, Halt> {
        self.skip(at, |byte| !is_line_break(byte))
    }

    fn spans_lines(self, start: usize, end: usize) -> bool {
        memchr2(b'\n', b'\r', &self.bytes[start..end]).is_some()
    }

    fn value(self, at: usize) -> Result<Value, Halt> {
        let (mut scan, layout) = (Scan::default(), self.layout);
        let end = self.or_end(scan.value(&self.bytes[at..], layout.syntax).map(|len| at + len))?;
        if scan.is_open() {
            return Ok(Value { end, sequel: Sequel::Unclosed, next: end });
        }
        let mut next = self.skip(end, is_space)?;
        while layout.syntax.relaxed && self.bytes.get(next) == Some(&b'/') {
            self.or_end(self.bytes.get(next + 1).and(Some(next)))?;
            let Some(b'/' | b'*') = self.bytes.get(next + 1) else { break };
            next = self.skip(self.or_end(Scan::default().comment(self.bytes, next))?, is_space)?;
        }
        let sequel = match self.bytes.get(next) {
            Some(&byte) if !self.spans_lines(end, next) && layout.is_attached(byte) => Sequel::Attached,
            Some(b',' | b']' | b'}') => Sequel::Enclosing,
            Some(b'"') if layout.records_are_objects => Sequel::Enclosing,
            _ => Sequel::Free,
        };
        Ok(Value { end, sequel, next })
    }

    /// Whether the value at `at` and the next are laid out as JSON Lines, and not as parts that lack a comma.
    fn are_lines(self, at: usize, first: &Value) -> Result<bool, Halt> {
        if self.spans_lines(at, first.end) {
            return Ok(false);
        }
        if !self.bytes.get(first.next).is_some_and(|&byte| self.layout.may_start(byte)) {
            return Ok(true);
        }
        let second = self.value(first.next)?;
        Ok(match second.sequel {
            Sequel::Unclosed => true,
            Sequel::Free => !self.spans_lines(first.next, second.end),
            Sequel::Attached | Sequel::Enclosing => false,
        })
    }
}
