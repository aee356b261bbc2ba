//! Lays out JSON as flatc does.

use std::io::{self, Write};

use triwire::internal::json::layout::{marks, new_line, put_start};
use triwire::internal::mem::output::Output;

/// The text is passed on in pieces of this size, since indenting can make it many times longer.
const PIECE: usize = 128 << 10;

/// Writes the compact `json`, in which a space comes before each FlexBuffer. flatc gives that one line.
pub fn write(json: &[u8], natural_utf8: bool, output: &mut impl Write) -> io::Result<()> {
    let (mut piece, mut escaped, mut depth, mut done) = (Vec::new(), Vec::new(), 0, 0);
    let mut pass_on = |text: &mut Output<'_>| {
        escaped.clear();
        escape(text.written(), natural_utf8, &mut escaped);
        text.truncate(0);
        output.write_all(&escaped)
    };
    // The depth at which a FlexBuffer began, while the marks are within its brackets.
    let (text, mut flexbuffer) = (&mut Output::new(&mut piece), None);
    for at in marks(json) {
        let is_end = matches!(json[at], b'}' | b']');
        let end = at + usize::from(!is_end);
        put_start(text, &json[done..], end - done);
        done = end;
        depth = depth + usize::from(matches!(json[at], b'{' | b'[')) - usize::from(is_end);
        match (json[at], flexbuffer) {
            (b':', _) if json[at + 1] == b' ' => {}
            (b' ', _) => flexbuffer = matches!(json[at + 1], b'{' | b'[').then_some(depth),
            (b':', _) => text.put_byte(b' '),
            (_, Some(start)) => {
                text.put_byte(b' ');
                flexbuffer = (depth > start).then_some(start);
            }
            // An empty vector has an empty line, and an empty table none.
            (b'[', _) if json[at + 1] == b']' => text.put_byte(b'\n'),
            (b'{', _) if json[at + 1] == b'}' => {}
            _ => new_line(text, depth),
        }
        if text.len() >= PIECE {
            pass_on(text)?;
        }
    }
    text.put_slice(&json[done..]);
    text.put_byte(b'\n');
    pass_on(text)
}

/// flatc's escapes have upper-case digits, and stand for all that is not printable ASCII.
fn escape(mut text: &[u8], natural_utf8: bool, out: &mut Vec<u8>) {
    let last_plain = if natural_utf8 { u8::MAX } else { b'~' };
    let is_plain = |&byte: &u8| (byte <= last_plain) & (byte != b'\\');
    loop {
        // With no early exit, the test of a block takes a few vector instructions.
        let is_plain_block = |block: &&[u8; 32]| block.iter().fold(true, |all, byte| all & is_plain(byte));
        let blocks = 32 * text.as_chunks().0.iter().take_while(is_plain_block).count();
        let (plain, rest) =
            text.split_at(blocks + text[blocks..].iter().take_while(|it| is_plain(it)).count());
        out.extend_from_slice(plain);
        let len = match rest {
            [] => return,
            [b'\\', b'u', ..] => {
                out.extend(b"\\u".iter().copied().chain(rest[2..6].iter().map(u8::to_ascii_uppercase)));
                6
            }
            [b'\\', letter, ..] => {
                out.extend([b'\\', *letter]);
                2
            }
            _ => {
                let len = rest.iter().take_while(|&&byte| byte > last_plain).count();
                for unit in String::from_utf8_lossy(&rest[..len]).encode_utf16() {
                    let digit = |shift: u16| b"0123456789ABCDEF"[usize::from(unit >> shift & 15)];
                    out.extend([b'\\', b'u', digit(12), digit(8), digit(4), digit(0)]);
                }
                len
            }
        };
        text = &rest[len..];
    }
}
