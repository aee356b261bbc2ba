//! Finds the JSON records after a broken one.
//!
//! The brackets of a broken record mean nothing, so its layout has to tell where it ends: it is its
//! line, with the lines after it that are indented deeper or close a bracket. Where records start
//! in one column and their insides are indented, it swallows no later record, and no object inside it
//! passes for one.

use super::scan::{Scan, Syntax, end_before_next_line, is_line_break, is_space};

pub struct Recovery {
    syntax: Syntax,
    records_are_objects: bool,
    stage: Stage,
    /// The space before the first record of this line.
    indent: usize,
    in_indent: bool,
    /// The bytes ahead that a failed scan has covered. Scanning them again could take quadratic time.
    suspect: usize,
}

/// The progress through a record whose end has not arrived.
enum Stage {
    Brackets(Scan),
    /// The value has this length, and nothing but blanks follows it up to `at`.
    Closed {
        len: usize,
        at: usize,
    },
    /// The record goes on at least to `at`.
    Line {
        at: usize,
    },
    /// The last line ends at `len`, and only space follows it up to `at`.
    NextLine {
        len: usize,
        at: usize,
    },
}

impl Recovery {
    pub fn new(syntax: Syntax, records_are_objects: bool) -> Self {
        let stage = Stage::Brackets(Scan::default());
        Self { syntax, records_are_objects, stage, indent: 0, in_indent: true, suspect: 0 }
    }

    /// Takes note of what lies between two records.
    pub fn pass(&mut self, gap: &[u8]) {
        self.suspect = self.suspect.saturating_sub(gap.len());
        if !is_space(gap[0]) {
            return;
        }
        if let Some(at) = gap.iter().rposition(|&byte| is_line_break(byte)) {
            (self.syntax.line_end, self.indent, self.in_indent) = (gap[at], gap.len() - at - 1, true);
        } else if self.in_indent {
            self.indent += gap.len();
        }
    }

    /// The length of the record that starts `text`, or `None` if it takes more text to tell.
    pub fn record(&mut self, text: &[u8], ended: bool) -> Option<usize> {
        let len = self.whole_line(text).or_else(|| self.advance(text, ended))?;
        (self.stage, self.in_indent) = (Stage::Brackets(Scan::default()), false);
        self.suspect = self.suspect.saturating_sub(len);
        Some(len)
    }

    /// The quick way, for the usual record.
    fn whole_line(&self, text: &[u8]) -> Option<usize> {
        let is_new = matches!(&self.stage, Stage::Brackets(scan) if scan.at == 0) && self.suspect == 0;
        let len = (is_new && text[0] == b'{').then(|| end_before_next_line(text))??;
        // Where line ends are mixed, a scan would not cut off a string here.
        let ends_line =
            text[len..].iter().take_while(|&&byte| is_space(byte)).any(|&byte| byte == self.syntax.line_end);
        ends_line.then_some(len)
    }

    fn advance(&mut self, text: &[u8], ended: bool) -> Option<usize> {
        const BROKEN: Stage = Stage::Line { at: 0 };
        loop {
            self.stage = match &mut self.stage {
                Stage::Brackets(_) if self.suspect > 0 || self.records_are_objects && text[0] != b'{' => {
                    BROKEN
                }
                Stage::Brackets(scan) => match scan.value(text, self.syntax).or(ended.then_some(text.len()))?
                {
                    len if scan.is_open() => {
                        self.suspect = len;
                        BROKEN
                    }
                    len if self.records_are_objects => Stage::Closed { len, at: len },
                    len => return Some(len),
                },
                Stage::Closed { len, at } => match skip(text, at, |byte| matches!(byte, b' ' | b'\t')) {
                    None => return ended.then_some(*len),
                    Some(b'\n' | b'\r' | b'{') => return Some(*len),
                    Some(b'/') if self.syntax.relaxed => return Some(*len),
                    Some(_) => {
                        self.suspect = *len;
                        BROKEN
                    }
                },
                Stage::Line { at } => match skip(text, at, |byte| !is_line_break(byte)) {
                    None => return ended.then_some(*at),
                    Some(_) => Stage::NextLine { len: *at, at: *at },
                },
                Stage::NextLine { len, at } => {
                    let Some(first) = skip(text, at, is_space) else { return ended.then_some(*len) };
                    let indent = text[..*at].iter().rev().take_while(|&&byte| !is_line_break(byte)).count();
                    if indent <= self.indent && !matches!(first, b'}' | b']') {
                        return Some(*len);
                    }
                    Stage::Line { at: *at }
                }
            };
        }
    }
}

/// Whether a first line that starts with `[` is like `[INFO] started`, and so opens no array of records.
/// `None` if it takes more text to tell.
pub fn is_log_line(text: &[u8]) -> Option<bool> {
    const ENOUGH: usize = 256;
    let mut label_has_ended = false;
    for &byte in text.iter().take(ENOUGH) {
        match (label_has_ended, byte) {
            (_, b'\n' | b'\r') | (false, b'{') | (true, b'/') => return Some(false),
            (false, _) => label_has_ended = byte == b']',
            (true, b' ' | b'\t') => {}
            (true, _) => return Some(true),
        }
    }
    (text.len() >= ENOUGH).then_some(false)
}

/// Moves `at` past the bytes that pass the test, and returns the next.
fn skip(text: &[u8], at: &mut usize, test: impl Fn(u8) -> bool) -> Option<u8> {
    *at += text[*at..].iter().take_while(|&&byte| test(byte)).count();
    text.get(*at).copied()
}
