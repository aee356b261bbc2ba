//! Base64 and hex as people copy them: from a terminal, a URL, a header or a program's source.

use std::borrow::Cow;
use std::io::Read;
use std::iter;

use triwire::internal::framing::{Base64Reader, Framing, Prefix, starts_grpc_web_text};

use super::decoded::spelled;

/// How the digits stand in the text.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// Alone on one line.
    Line,
    /// Alone, but broken into lines or padded in parts.
    Broken,
    /// With a name, quotes or escapes.
    Embedded,
}

/// The bytes that `text` spells in the digits of `framing`, if it does.
pub fn decode(text: &str, framing: Framing) -> Option<(Vec<u8>, Layout)> {
    if let Some(alone) = digits(text, framing) {
        return Some(alone);
    }
    // A header may have a name and a value that has one too, as a cookie does.
    let values = iter::successors(Some(parameter(text)), |text| after_name(text)).take(3).map(unquoted);
    let is_number = |value: &str| value.bytes().all(|byte| byte.is_ascii_digit());
    let mut values = values.map(unescaped).filter(|value| value != text && !is_number(value));
    values.find_map(|value| digits(&value, framing)).map(|(bytes, _)| (bytes, Layout::Embedded))
}

fn digits(text: &str, framing: Framing) -> Option<(Vec<u8>, Layout)> {
    const LINE_ENDS: [char; 2] = ['\n', '\r'];
    let (text, layout) = match text.contains(LINE_ENDS) {
        true if framing == Framing::Base64 => {
            (text.split(LINE_ENDS).map(str::trim).collect(), Layout::Broken)
        }
        true => (Cow::from(text.replace(LINE_ENDS, " ")), Layout::Broken),
        false => (Cow::from(text), Layout::Line),
    };
    let mut bytes = Vec::new();
    let layout = match spelled(framing, text.as_bytes(), &mut bytes).map(<[u8]>::len) {
        Ok(len) => {
            bytes.truncate(len);
            layout
        }
        Err(_) if framing == Framing::Base64 => {
            bytes = grpc_web(text.as_bytes())?;
            Layout::Broken
        }
        Err(_) => return None,
    };
    (!bytes.is_empty()).then_some((bytes, layout))
}

/// Only gRPC-Web has padding in the middle.
fn grpc_web(text: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    text.first().filter(|&&first| starts_grpc_web_text(first))?;
    Base64Reader::new(text).read_to_end(&mut bytes).ok()?;
    Prefix::Grpc.read(&bytes).ok()?.and(Some(bytes))
}

/// The data of a `data:` URL, or the longest part of a query or a list of cookies.
fn parameter(text: &str) -> &str {
    let start = &text.as_bytes()[..text.len().min(LONGEST_NAME)];
    let after = |mark: &[u8]| start.windows(mark.len()).position(|it| it == mark).map(|at| at + mark.len());
    let rest = &text[after(b";base64,").or_else(|| after(b"?")).unwrap_or(0)..];
    rest.split(['&', ';']).max_by_key(|part| part.len()).unwrap_or(rest).trim()
}

/// With room for the path of a URL.
const LONGEST_NAME: usize = 512;

/// What follows `name:` or `name=`.
fn after_name(text: &str) -> Option<&str> {
    let end = text.bytes().take(LONGEST_NAME).position(|byte| b":=\n".contains(&byte))?;
    let value = text[end..].strip_prefix([':', '='])?;
    // Padding is followed by more padding, by the end of its line, or by more Base64 after whole groups of digits.
    let is_last_digit = |digit: char| "AEIMQUYcgkosw048".contains(digit);
    let is_padding = value.starts_with(['=', '\r', '\n'])
        || end % 4 == 3 && text[..end].ends_with(is_last_digit) && text[..end].contains(char::is_uppercase);
    let value = (text[end..].starts_with(':') || !is_padding).then(|| value.trim_start())?;
    Some(value.strip_prefix("Bearer ").unwrap_or(value))
}

fn unquoted(text: &str) -> &str {
    text.trim_end_matches(',').trim_matches(['"', '\'', '`'])
}

/// Undoes the escapes that URLs and JSON have for the characters of Base64.
fn unescaped(text: &str) -> Cow<'_, str> {
    const ESCAPES: [(&str, &str); 9] = [
        ("%3D", "="),
        ("%2B", "+"),
        ("%2F", "/"),
        ("%0D", ""),
        ("%0A", ""),
        ("\\u003D", "="),
        ("\\u002B", "+"),
        ("\\/", "/"),
        ("\\n", ""),
    ];
    if !text.contains(['%', '\\']) {
        return text.into();
    }
    let undo = |text: String, (escape, plain): (&str, &str)| {
        text.replace(escape, plain).replace(&escape.to_lowercase(), plain)
    };
    ESCAPES.into_iter().fold(text.into(), undo).into()
}
