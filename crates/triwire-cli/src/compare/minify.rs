//! JSON as it was given, without the layout.

/// Leaves out space and comments. `text` is valid JSON, or flatc's dialect of it.
pub fn minified(text: &[u8]) -> Vec<u8> {
    let mut rest = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let mut kept = Vec::with_capacity(rest.len());
    loop {
        let (len, is_kept) = match rest {
            [] => return kept,
            [b' ' | b'\t' | b'\n' | b'\r', ..] => (1, false),
            [b'/', b'/', ..] => (rest.iter().take_while(|byte| !b"\n\r".contains(byte)).count(), false),
            [b'/', b'*', comment @ ..] => {
                (4 + comment.windows(2).take_while(|it| it != b"*/").count(), false)
            }
            [quote @ (b'"' | b'\''), content @ ..] => (2 + string_len(content, *quote), true),
            _ => (1, true),
        };
        let part;
        (part, rest) = rest.split_at(len.min(rest.len()));
        if is_kept {
            kept.extend_from_slice(part);
        }
    }
}

fn string_len(content: &[u8], quote: u8) -> usize {
    let mut len = 0;
    while let Some(&byte) = content.get(len).filter(|&&byte| byte != quote) {
        len += 1 + usize::from(byte == b'\\');
    }
    len
}
