//! Finds the comments of a declaration.
//!
//! The mapping has only those that the official compiler takes for documentation. A plain comment above
//! a declaration of a `.fbs`, and one at the end of a line, are read from the source.

use crate::mapping::Declared;
use crate::source::Sources;

/// The comments above `item` and after it, without their marks.
pub fn of(item: &Declared, sources: &Sources, is_fbs: bool) -> String {
    let mut lines: Vec<_> = item.docs.lines().map(String::from).collect();
    if let Some((before, after)) = around(item, sources) {
        if is_fbs {
            lines.extend(above(before).into_iter().map(unmarked));
        }
        lines.extend(trailing(after).map(unmarked));
    }
    lines.join("\n").trim_matches('\n').to_owned()
}

/// The source before and after the name of `item`. A binary schema has none, nor has an implied item.
pub fn around<'a>(item: &Declared, sources: &'a Sources) -> Option<(&'a [u8], &'a [u8])> {
    let (before, rest) = sources.text(item.span.source).split_at_checked(item.span.start as usize)?;
    let (name, after) = rest.split_at_checked(item.span.end.checked_sub(item.span.start)? as usize)?;
    // A union's member has `_` for each dot.
    let spelled = name.iter().map(|&byte| if byte == b'.' { b'_' } else { byte });
    spelled.eq(item.name.bytes()).then_some((before, after))
}

/// The lines of comment, other than `///`, directly above a declaration that is the first on its line.
fn above(before: &[u8]) -> Vec<&[u8]> {
    let start = before.iter().rposition(|byte| b"\n{};,".contains(byte));
    let Some(start) = start.filter(|&at| before[at] == b'\n') else { return Vec::new() };
    let mut lines = before[..start].rsplit(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let mut found = Vec::new();
    while let Some(line) = lines.next() {
        if line.starts_with(b"//") {
            found.extend(Some(line).filter(|line| !line.starts_with(b"///")));
        } else if let Some(block) = block(line, &mut lines) {
            found.extend(block);
        } else {
            break;
        }
    }
    found.reverse();
    found
}

/// The lines of a `/* */` that ends in `last` and shares none with code, from the last to the first.
fn block<'a>(last: &'a [u8], earlier: impl Iterator<Item = &'a [u8]>) -> Option<Vec<&'a [u8]>> {
    let mut lines = Vec::new();
    for line in [last.strip_suffix(b"*/")?].into_iter().chain(earlier) {
        let (is_first, text) = line.strip_prefix(b"/*").map_or((false, line), |text| (true, text));
        if text.windows(2).any(|pair| pair == b"*/" || pair == b"/*") {
            return None;
        }
        lines.push(line);
        if is_first {
            return Some(lines);
        }
    }
    None
}

/// The comment that follows a declaration, or its opening brace, on the same line.
fn trailing(mut after: &[u8]) -> Option<&[u8]> {
    let (mut depth, mut has_ended) = (0_usize, false);
    loop {
        match *after {
            [b'/', b'/' | b'*', ..] if depth == 0 => break,
            [b'/', b'/' | b'*', ..] => return None,
            [b' ' | b'\t', ..] => {}
            _ if has_ended => return None,
            [quote @ (b'"' | b'\''), ref rest @ ..] => {
                let mut escaped = false;
                let is_end = |&byte: &u8| {
                    let is_end = byte == quote && !escaped;
                    escaped = byte == b'\\' && !escaped;
                    is_end
                };
                after = &rest[rest.iter().position(is_end)?..];
            }
            [b'(' | b'[', ..] => depth += 1,
            [b')' | b']', ..] => depth = depth.checked_sub(1)?,
            [b';', ..] => has_ended = true,
            [b',' | b'{', ..] if depth == 0 => has_ended = true,
            [b'\n' | b'\r' | b'}', ..] if depth == 0 => return None,
            [_, ..] => {}
            [] => return None,
        }
        after = &after[1..];
    }
    if after.starts_with(b"//") {
        return after.split(|byte| b"\n\r".contains(byte)).next();
    }
    let (block, rest) = after.split_at(after[2..].windows(2).position(|pair| pair == b"*/")? + 4);
    let ends_line = rest.iter().find(|byte| !b" \t".contains(byte)).is_none_or(|byte| b"\n\r".contains(byte));
    (ends_line && !block.contains(&b'\n')).then_some(block)
}

fn unmarked(line: &[u8]) -> String {
    let line = String::from_utf8_lossy(line);
    let text = match line.strip_prefix("//") {
        Some(text) => text.trim_start_matches('/'),
        None => {
            let text = line.strip_suffix("*/").unwrap_or(&line);
            text.strip_prefix("/*").unwrap_or(text).trim_start_matches('*')
        }
    };
    text.strip_prefix(' ').unwrap_or(text).trim_end().to_owned()
}
