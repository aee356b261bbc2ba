//! Lays out JSON as flatc does.

use std::io::{self, Write};

use triwire::internal::json::layout::tokens;

/// The text is passed on in pieces of this size, since indenting can make it many times longer.
const PIECE: usize = 64 << 10;

/// Writes the compact `json`, in which a space comes before each FlexBuffer. flatc gives that one line, and
/// always escapes its text.
pub fn write(json: &[u8], natural_utf8: bool, output: &mut impl Write) -> io::Result<()> {
    let (mut text, mut depth, mut previous) = (Vec::new(), 0, 0);
    // The depth at which the FlexBuffer began, while the tokens are within one.
    let mut flexbuffer = None;
    for token in tokens(json) {
        let (is_first, is_end) = (matches!(previous, b'{' | b'['), matches!(token[0], b'}' | b']'));
        depth += usize::from(is_first);
        flexbuffer = flexbuffer.filter(|&start| depth > start || previous == b' ');
        depth -= usize::from(is_end);
        match (previous, flexbuffer) {
            (b':', _) => text.push(b' '),
            (_, Some(_)) => {
                let spaces = usize::from(is_first || previous == b',') + usize::from(is_end);
                text.resize(text.len() + spaces, b' ');
            }
            (_, None) if is_first || is_end || previous == b',' => {
                // An empty vector has an empty line.
                text.extend_from_slice(if previous == b'[' && is_end { b"\n\n" } else { b"\n" });
                text.resize(text.len() + 2 * depth, b' ');
            }
            _ => {}
        }
        match token {
            b" " => flexbuffer = Some(depth),
            [b'"', ..] => push_string(token, natural_utf8 && flexbuffer.is_none(), &mut text),
            _ => text.extend_from_slice(token),
        }
        previous = token[0];
        if text.len() >= PIECE {
            output.write_all(&text)?;
            text.clear();
        }
    }
    text.push(b'\n');
    output.write_all(&text)
}

/// flatc's escapes have upper-case digits, and stand for all that is not printable ASCII.
fn push_string(quoted: &[u8], natural_utf8: bool, text: &mut Vec<u8>) {
    if quoted.iter().fold(true, |is_plain, &byte| is_plain & (byte < 0x7f && byte != b'\\')) {
        return text.extend_from_slice(quoted);
    }
    let quoted = String::from_utf8_lossy(quoted);
    let mut letters = quoted.chars();
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => {
                let kind = letters.next().unwrap_or_default();
                text.extend([b'\\', kind as u8]);
                let digits = letters.by_ref().take(if kind == 'u' { 4 } else { 0 });
                text.extend(digits.map(|digit| digit.to_ascii_uppercase() as u8));
            }
            ..'\x7f' => text.push(letter as u8),
            _ if natural_utf8 => text.extend(letter.encode_utf8(&mut [0; 4]).bytes()),
            _ => {
                for unit in letter.encode_utf16(&mut [0; 2]) {
                    let digit = |shift: u16| b"0123456789ABCDEF"[usize::from(*unit >> shift & 15)];
                    text.extend([b'\\', b'u', digit(12), digit(8), digit(4), digit(0)]);
                }
            }
        }
    }
}
