//! Finds where a JSON value ends.

use memchr::{memchr_iter, memchr2, memchr3, memmem};

/// The end of the object that starts `text`, if it is one line and the next one starts a line. In JSON
/// `}`, a line break and `{` can only lie between two values, so this looks at opening braces alone. It
/// gives up at one that might start a record in any other way.
#[inline]
pub fn end_before_next_line(text: &[u8]) -> Option<usize> {
    for brace in memchr_iter(b'{', text).skip(1) {
        let last = text[..brace].iter().rposition(|&byte| !is_space(byte))?;
        match text[last] {
            byte if precedes_value(byte) => {}
            // A later line that has lost its start must not be blamed on this one.
            b'}' if is_line_break(text[brace - 1]) => {
                return memchr2(b'\n', b'\r', &text[..last]).is_none().then_some(last + 1);
            }
            _ => return None,
        }
    }
    None
}

/// Follows brackets, strings and comments. It resumes where it stopped, so a long record that
/// arrives in many pieces is looked at once.
#[derive(Default)]
pub struct Scan {
    /// How much has been looked at.
    pub at: usize,
    depth: usize,
    /// A bit for each of the innermost open brackets, set if it opens an array.
    arrays: u64,
    inside: Option<Token>,
    /// Just past the last byte that is neither space nor comment.
    end: usize,
}

#[derive(Clone, Copy)]
pub struct Syntax {
    /// Whether this is flatc's dialect, with its comments and trailing commas.
    pub relaxed: bool,
    /// The byte at which an unclosed string is cut off.
    pub line_end: u8,
    /// Whether an indented line too may start the next record.
    pub recovers: bool,
}

#[derive(Clone, Copy)]
enum Token {
    String { quote: u8 },
    Comment { start: usize },
}

impl Scan {
    /// The length of the value that starts `text`, or `None` if it goes on.
    pub fn value(&mut self, text: &[u8], syntax: Syntax) -> Option<usize> {
        if !matches!(text[0], b'{' | b'[' | b'"' | b'\'') {
            return self.word(text);
        }
        loop {
            let step = match self.inside {
                None => self.structure(text, syntax),
                Some(token) => self.token(text, token, syntax),
            };
            match step? {
                Progress::Ends(len) => return Some(len),
                Progress::GoesOn if self.depth == 0 && self.inside.is_none() => return Some(self.at),
                Progress::GoesOn => {}
            }
        }
    }

    /// Whether a bracket or a string was still open where the value was cut off.
    pub fn is_open(&self) -> bool {
        self.depth > 0 || self.inside.is_some()
    }

    /// Whether it was cut off in a string or a comment.
    pub fn is_in_token(&self) -> bool {
        self.inside.is_some()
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
    fn structure(&mut self, text: &[u8], syntax: Syntax) -> Option<Progress> {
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
            b'{' if at > self.end && self.starts_record(text, syntax) => {
                return Some(Progress::Ends(self.end));
            }
            open @ (b'{' | b'[') => {
                (self.depth, self.arrays) = (self.depth + 1, self.arrays << 1 | u64::from(open == b'['))
            }
            // Whatever has been shifted out may have been an array.
            b'}' | b']' => (self.depth, self.arrays) = (self.depth - 1, self.arrays >> 1 | 1 << 63),
            quote @ (b'"' | b'\'') => {
                self.inside = Some(Token::String { quote });
                // A quote was lost, so strings and brackets have changed places, and would close by chance.
                if at > 0 && (text[at - 1].is_ascii_alphabetic() || text[at - 1] == b'\\') {
                    return Some(Progress::Ends(at + 1));
                }
            }
            _ if syntax.relaxed && matches!(text.get(at + 1)?, b'/' | b'*') => {
                self.inside = Some(Token::Comment { start: at });
                return Some(Progress::GoesOn);
            }
            _ => {}
        }
        (self.at, self.end) = (at + 1, at + 1);
        Some(Progress::GoesOn)
    }

    /// Whether the brace at `self.at` starts a line, where the value so far can have no object.
    fn starts_record(&self, text: &[u8], syntax: Syntax) -> bool {
        let (last, space) = (text[self.end - 1], &text[self.end..self.at]);
        if !syntax.recovers {
            return is_line_break(text[self.at - 1]) && !precedes_value(last);
        }
        let expects_value = precedes_value(last) && (last != b',' || self.arrays & 1 == 1);
        !expects_value && space.iter().any(|&byte| is_line_break(byte))
    }

    /// Moves past the end of a string or a comment.
    #[inline]
    fn token(&mut self, text: &[u8], token: Token, syntax: Syntax) -> Option<Progress> {
        match token {
            Token::Comment { start } => self.at = self.comment(text, start)?,
            Token::String { quote } => loop {
                let Some(len) = memchr3(quote, b'\\', syntax.line_end, text.get(self.at..)?) else {
                    self.at = text.len();
                    return None;
                };
                self.at += len + 1;
                match text[self.at - 1] {
                    b'\\' => self.at += 1,
                    b'\n' | b'\r' => return Some(Progress::Ends(self.at)),
                    _ => {
                        self.end = self.at;
                        break;
                    }
                }
            },
        }
        self.inside = None;
        Some(Progress::GoesOn)
    }

    /// The end of the comment at `start`.
    pub fn comment(&mut self, text: &[u8], start: usize) -> Option<usize> {
        let from = self.at.max(start + 2);
        self.at = text.len() - 1;
        match text[start + 1] {
            b'/' => memchr2(b'\n', b'\r', &text[from..]).map(|len| from + len),
            _ => memmem::find(&text[from..], b"*/").map(|len| from + len + 2),
        }
    }
}

enum Progress {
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

pub fn precedes_value(byte: u8) -> bool {
    matches!(byte, b':' | b',' | b'[')
}

pub fn is_line_break(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}
