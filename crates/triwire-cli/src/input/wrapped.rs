//! Tells one Protobuf message that is broken into lines from a stream of a message a line.
//!
//! A line break may fall between two fields, and the lines then pass for records.

use std::io::Read;

use triwire_dynamic::inspection::{fields, repeats_singular};
use triwire_dynamic::{Format, Framing, Message, MessageType, Options};
use triwire_schema::saved::to_utf8;

use crate::failure::Failure;
use crate::inspect::decoded::{lines, spelled};
use crate::io::{Peek, Start};

/// The widths at which `base64`, PEM and `xxd -p` break their lines, and the command that joins them again.
fn custom(framing: Framing) -> Option<(&'static [usize], &'static str)> {
    match framing {
        Framing::Base64 => Some((&[64, 76], "base64 -d")),
        Framing::Hex => Some((&[60], "xxd -r -p")),
        _ => None,
    }
}

/// Refuses `input` if it is plainly one message. `start` keeps what is read from it.
///
/// A live stream is held up only while its lines are like those of such a message.
pub fn refusal(ty: &MessageType, framing: Framing, input: &mut Peek, start: &Start) -> Option<Failure> {
    let (widths, command) = custom(framing)?;
    loop {
        let (known, mut text) = (start.bytes().len(), Vec::new());
        to_utf8(&start.bytes()[..]).read_to_end(&mut text).ok()?;
        let whole_lines = &text[..text.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1)];
        let so_far = Parts::of(ty, whole_lines, framing, widths)?;
        if known < Start::KEPT && input.byte(known).is_some() {
            continue;
        }
        let is_all = known < Start::KEPT;
        let parts = if is_all { Parts::of(ty, &text, framing, widths)? } else { so_far };
        return parts.pass_for_records(ty, is_all).then(|| {
            let (name, width) = (framing.name(), parts.width);
            Failure::new(format_args!(
                "the input looks like one Protobuf message in {name} that is wrapped at {width} columns, but its \
                 lines also pass for records (byte 0)"
            ))
            .hint(format_args!(
                "to read one message, pipe the input through `{command}`, and pass --from protobuf in place of \
                 --from-framing; to read the records, add --from protobuf-stream"
            ))
        });
    }
}

/// The bytes that each line spells.
struct Parts {
    parts: Vec<Vec<u8>>,
    width: usize,
}

impl Parts {
    /// It is `None` if no message that a program has written and wrapped starts with these lines.
    fn of(ty: &MessageType, text: &[u8], framing: Framing, widths: &[usize]) -> Option<Self> {
        let (mut parts, mut width, mut is_over) = (Vec::new(), 0, false);
        for (_, line) in lines(text) {
            let line = line.trim_ascii();
            width = if parts.is_empty() { line.len() } else { width };
            let part = spelled(framing, line, &mut Vec::new()).ok()?.to_vec();
            if is_over || !widths.contains(&width) || line.len() > width || part.is_empty() {
                return None;
            }
            is_over = line.len() < width || line.ends_with(b"=");
            parts.push(part);
        }
        // Records that are joined are valid too, but their fields come again.
        let joined = parts.concat();
        let is_in_order = fields(&joined).flatten().map(|(tag, _)| tag >> 3).is_sorted();
        let may_be_one = is_in_order && !repeats_singular(ty, &joined) && !(is_over && parts.len() == 1);
        may_be_one.then_some(Self { parts, width })
    }

    /// If no line is valid, the first record fails and its hint tells the cause.
    fn pass_for_records(&self, ty: &MessageType, is_all: bool) -> bool {
        let mut message = Message::with_options(ty, Options::new().ignore_unknown(true));
        let mut is_valid = |bytes: &[u8]| message.decode(Format::Protobuf, bytes).is_ok();
        let has_record = self.parts.len() > 1 && self.parts.iter().any(|part| is_valid(part));
        let joined = self.parts.concat();
        // The start of a longer message may end within a field.
        let end =
            if is_all { joined.len() } else { fields(&joined).flatten().last().map_or(0, |(_, end)| end) };
        has_record && is_valid(&joined[..end])
    }
}
