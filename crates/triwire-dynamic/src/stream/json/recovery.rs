//! Finds the JSON records of a stream in which some may be broken, and learns how they are laid out.

use memchr::memchr2;
use triwire::Error;
use triwire::internal::Result;

use super::broken::{Broken, Halt, Layout};
use super::scan::{Scan, Syntax, end_before_next_line, is_line_break, is_space};

pub struct Recovery {
    layout: Layout,
    stage: Stage,
    in_indent: bool,
    /// The indentation of the last record whose brackets closed.
    last_indent: usize,
    /// How many of the bytes ahead have been covered by scans that failed, and the number of those scans.
    scanned: (usize, usize),
}

/// The progress through a record whose end has not arrived.
enum Stage {
    Brackets(Scan),
    /// The value has this length, and nothing but space follows it up to `at`.
    Closed {
        len: usize,
        at: usize,
    },
    /// Its end is looked for again when the text has the length `retry`.
    Broken {
        record: Broken,
        retry: usize,
    },
}

impl Recovery {
    pub fn new(syntax: Syntax, records_are_objects: bool) -> Self {
        let syntax = Syntax { recovers: true, ..syntax };
        let layout = Layout {
            syntax,
            records_are_objects,
            indent: 0,
            is_new: true,
            spans_lines: false,
            shares_lines: false,
        };
        Self {
            layout,
            stage: Stage::Brackets(Scan::default()),
            in_indent: true,
            last_indent: 0,
            scanned: (0, 0),
        }
    }

    /// Takes note of what lies between two records.
    pub fn pass(&mut self, gap: &[u8]) {
        self.scanned.0 = self.scanned.0.saturating_sub(gap.len());
        if !is_space(gap[0]) {
            return;
        }
        let layout = &mut self.layout;
        if let Some(at) = gap.iter().rposition(|&byte| is_line_break(byte)) {
            (layout.syntax.line_end, layout.indent, self.in_indent) = (gap[at], gap.len() - at - 1, true);
        } else if self.in_indent {
            layout.indent += gap.len();
        }
    }

    /// The length of the record that starts `text`, or `None` if it takes more text to tell.
    pub fn record(&mut self, text: &[u8], ended: bool) -> Result<Option<usize>> {
        self.layout.shares_lines |= !self.in_indent;
        let len = match self.whole_line(text).map_or_else(|| self.advance(text, ended), Ok) {
            Ok(len) => len,
            Err(Halt::Wait) => return Ok(None),
            Err(Halt::Stop) => {
                return Err(Error::malformed(
                    0,
                    "the record is broken, and its lines do not tell its own parts from the records after it",
                ));
            }
        };
        (self.stage, self.in_indent) = (Stage::Brackets(Scan::default()), false);
        self.scanned.0 = self.scanned.0.saturating_sub(len);
        Ok(Some(len))
    }

    /// Finds the end of the usual record, which is one line, without a scan.
    fn whole_line(&self, text: &[u8]) -> Option<usize> {
        let is_unread = matches!(&self.stage, Stage::Brackets(scan) if scan.at == 0);
        let is_usual =
            !self.layout.is_new && self.layout.indent == 0 && self.last_indent == 0 && self.scanned.0 == 0;
        let len = (is_unread && is_usual && text[0] == b'{').then(|| end_before_next_line(text))??;
        // Where line ends are mixed, a scan would not cut off a string here.
        let line_end = self.layout.syntax.line_end;
        let ends_line = text[len..].iter().take_while(|&&byte| is_space(byte)).any(|&byte| byte == line_end);
        (ends_line && self.layout.is_one_record(&text[..len])).then_some(len)
    }

    fn advance(&mut self, text: &[u8], ended: bool) -> std::result::Result<usize, Halt> {
        /// Up to this length, a broken record is searched again whenever text arrives. A longer one is searched again
        /// only when it has grown by an eighth.
        const SHORT: usize = 256 << 10;
        /// More scans of the same text would take quadratic time.
        const MOST_SCANS: usize = 64;
        let broken = |record| Stage::Broken { record, retry: 0 };
        let layout = &mut self.layout;
        loop {
            self.stage = match &mut self.stage {
                Stage::Brackets(_) if !layout.may_start(text[0]) => broken(Broken::default()),
                Stage::Brackets(scan) => {
                    let len =
                        scan.value(text, layout.syntax).or(ended.then_some(text.len())).ok_or(Halt::Wait)?;
                    if !scan.is_open() {
                        Stage::Closed { len, at: len }
                    } else {
                        let (ahead, scans) = self.scanned;
                        let scans = if ahead > 1 { scans + 1 } else { 0 };
                        if scans > MOST_SCANS {
                            return Err(Halt::Stop);
                        }
                        self.scanned = (ahead.max(len), scans);
                        broken(Broken { reach: len, hangs: !scan.is_in_token() })
                    }
                }
                Stage::Closed { len, at } => {
                    // A value that is indented more than the last may be the last part of one that has lost its start.
                    let is_suspect = layout.indent > self.last_indent;
                    let is_passed = |byte: &&u8| is_space(**byte) && (is_suspect || !is_line_break(**byte));
                    *at += text[*at..].iter().take_while(is_passed).count();
                    let is_on_its_line = !text[*len..*at].iter().any(|&byte| is_line_break(byte));
                    match text.get(*at) {
                        None if !ended => return Err(Halt::Wait),
                        Some(b',' | b']' | b'}') if !is_on_its_line => return Err(Halt::Stop),
                        Some(&next) if is_on_its_line && layout.is_attached(next) => {
                            match layout.shares_lines {
                                true => return Err(Halt::Stop),
                                false => broken(Broken::default()),
                            }
                        }
                        _ => {
                            layout.spans_lines |= memchr2(b'\n', b'\r', &text[..*len]).is_some();
                            (self.last_indent, layout.is_new) = (layout.indent, false);
                            return Ok(*len);
                        }
                    }
                }
                Stage::Broken { retry, .. } if text.len() < *retry && !ended => return Err(Halt::Wait),
                Stage::Broken { record, retry } => {
                    *retry = if text.len() > SHORT { text.len() + text.len() / 8 } else { 0 };
                    return record.end(layout, text, ended);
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
