//! Reads a long text a piece at a time. A piece is some whole fields of the root.

use std::io::Read;

use memchr::memchr3;

use super::read;
use super::scanner::{IN_WORD, comment_len};
use crate::StreamError;
use crate::job::Job;
use crate::record::{Leniency, ROOT, Record};
use crate::stream::Position;

/// This much text stays in the processor's cache until it is read.
const PIECE: usize = 128 << 10;

/// Whether [`last_field`] must look at a byte.
static IS_MARK: [bool; 256] = {
    let (marks, mut all, mut at) = (b"{}<>[]\"'#\n", [false; 256], 0);
    while at < marks.len() {
        all[marks[at] as usize] = true;
        at += 1;
    }
    all
};

/// Replaces the record with the message in `input`, and returns the length of that.
pub fn root(job: &Job<'_>, record: &mut Record, mut input: impl Read) -> Result<usize, StreamError> {
    let (limits, shape) = (&job.rules.limits, &job.plan.layout(job.ty).shape);
    let (mut text, mut start, mut len) = (Vec::new(), Position::START_OF_TEXT, 0);
    record.copy_input(&[]);
    record.arena.reset(record.bytes.len(), limits.budget(0), limits);
    record.arena.block(shape)?;
    loop {
        // A text with no place to cut doubles, so that searching it again takes linear time.
        let wanted = PIECE.max(text.len()) as u64;
        let more = input.by_ref().take(wanted).read_to_end(&mut text).map_err(StreamError::Read)?;
        let budget = limits.budget(len as u32);
        len += more;
        record.arena.grant(limits.budget(limits.check_size(len)?) - budget);
        let Some(end) = (if more == 0 { Some(text.len()) } else { last_field(&text) }) else { continue };
        read::piece(job, &mut record.arena, &text, end)
            .map_err(|error| start.locate(error.in_text(&text)))?;
        if more == 0 {
            break;
        }
        start = start.after(&text[..end]);
        text.drain(..end);
    }
    record.arena.close(shape, ROOT, 0);
    record.finish(job.plan, job.ty, limits, Leniency::PROTOBUF).map_err(triwire::Error::unplaced)?;
    Ok(len)
}

/// The start of the last line but the first that is sure to start a field of the root, if the text is valid.
fn last_field(text: &[u8]) -> Option<usize> {
    let (mut rest, mut depth, mut found) = (text, 0, None);
    while let Some(at) = rest.iter().position(|&byte| IS_MARK[usize::from(byte)]) {
        let mark = rest[at];
        rest = &rest[at + 1..];
        match mark {
            b'\n' if depth == 0 && starts_field(rest) => found = Some(text.len() - rest.len()),
            b'\n' => {}
            b'{' | b'<' | b'[' => depth += 1,
            b'}' | b'>' | b']' => depth -= 1,
            b'#' => rest = &rest[comment_len(rest)..],
            quote => rest = after_string(rest, quote),
        }
    }
    found
}

/// No value is followed by a colon or a bracket.
fn starts_field(line: &[u8]) -> bool {
    let name = line.iter().take_while(|&&byte| IN_WORD[usize::from(byte)]).count();
    name > 0 && matches!(line[name..], [b':' | b'{', ..] | [b' ', b':' | b'{', ..])
}

fn after_string(mut rest: &[u8], quote: u8) -> &[u8] {
    while let Some(at) = memchr3(quote, b'\\', b'\n', rest) {
        if rest[at] != b'\\' {
            return &rest[at + 1..];
        }
        rest = rest.get(at + 2..).unwrap_or_default();
    }
    &[]
}
