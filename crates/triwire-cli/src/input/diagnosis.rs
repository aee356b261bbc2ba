//! Works out, after a failure, whether the input is in another format than the one it was read as.

use std::io::{Cursor, Read};

use triwire_dynamic::Format::{
    FlatBuffers, FlatBuffersStream, Json, JsonLines, Protobuf, ProtobufStream, Text,
};
use triwire_dynamic::{Converter, Format, MessageType, Options, OtherFrames, Records, other_frames};

use crate::formats::is_binary;
use crate::io::{Start, to_utf8};

const REENCODED: &str = "the input starts as UTF-16 text does: PowerShell's > turns binary output into that, \
                         and damages it; write the file again with -o";

/// The start of an input that could not be read.
pub struct Evidence<'a> {
    pub ty: &'a MessageType,
    pub options: Options,
    pub start: &'a [u8],
}

impl Evidence<'_> {
    /// What the input is, if not `given`, and the flag that says so.
    pub fn other_format(&self, given: Format) -> Option<String> {
        // Those that are least likely to fit by chance come first.
        const TRIED: [Format; 7] =
            [Json, JsonLines, FlatBuffersStream, FlatBuffers, ProtobufStream, Protobuf, Text];
        let text = self.text();
        let bytes = |format| if is_binary(format) { self.start } else { &text };
        if self.fits(given, bytes(given)) {
            return None;
        }
        // Wider lengths also pass for varints, between empty records.
        if let OtherFrames::Perhaps(Some(frames)) =
            other_frames(self.ty, self.start, self.start.len() < Start::KEPT)
        {
            return Some(format!("the input looks like {frames}, which triwire does not read"));
        }
        let fitting = TRIED.into_iter().find(|&format| self.fits(format, bytes(format)));
        let Some(format) = fitting.or_else(|| self.by_looks(given, &text)) else {
            if is_binary(given) && self.start.starts_with(b"\xff\xfe") {
                return Some(REENCODED.into());
            }
            let is_no_text = !is_binary(given) && has_controls(&text);
            return is_no_text.then(|| {
                "the input looks binary: pass --from protobuf or flatbuffers, or their -stream forms".into()
            });
        };
        let (what, name) = match format {
            Json => ("JSON", "json"),
            JsonLines => ("a stream of JSON records", "jsonl"),
            FlatBuffers => ("one FlatBuffer, with no size prefix", "flatbuffers"),
            FlatBuffersStream => ("a stream of size-prefixed FlatBuffers", "flatbuffers-stream"),
            Protobuf => ("one Protobuf message, with no length before it", "protobuf"),
            ProtobufStream => ("a stream of Protobuf records, each after its length", "protobuf-stream"),
            _ => ("Protobuf's text format", "text"),
        };
        Some(format!("the input looks like {what}: pass --from {name}"))
    }

    /// As much as can be read as text.
    fn text(&self) -> Vec<u8> {
        let mut text = Vec::new();
        let _ = to_utf8(Box::new(Cursor::new(self.start.to_vec())))
            .and_then(|mut all| all.read_to_end(&mut text));
        text
    }

    /// Whether `bytes` convert with nothing unknown in them: all of them, or two records.
    fn fits(&self, format: Format, bytes: &[u8]) -> bool {
        let options = self.options.ignore_unknown(false);
        let mut converter = Converter::new(self.ty, format, Json, options);
        let (mut records, mut found) = (Records::new(self.ty, format, options, bytes), 0);
        while found < 2 {
            let mut json = Vec::new();
            match records.next_record() {
                // Zeros and blanks pass for empty messages in several formats.
                Ok(Some((record, _))) if converter.convert(record, &mut json).is_ok() => {
                    found += usize::from(json != b"{}" || matches!(format, Json | JsonLines))
                }
                Ok(None) => return found > 0,
                _ => return false,
            }
        }
        true
    }

    /// For a message that is too long to try, or that does not suit the schema.
    fn by_looks(&self, given: Format, text: &[u8]) -> Option<Format> {
        let unmarked = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        let mut marks = unmarked.iter().filter(|byte| !byte.is_ascii_whitespace());
        let opens_json = matches!(
            (marks.next(), marks.next()),
            (Some(b'{'), Some(b'"' | b'}')) | (Some(b'['), Some(b'{'))
        );
        match (given, self.start) {
            (Json | JsonLines, _) => None,
            _ if opens_json && !has_controls(text) => Some(Json),
            // The small, aligned offset of a root. Protobuf has no tag of zero.
            (Protobuf | ProtobufStream, [low @ 4..=252, 0, 0, 0, _, _, _, _, ..]) if low % 4 == 0 => {
                Some(FlatBuffers)
            }
            _ => None,
        }
    }
}

/// No text starts with control characters, and almost all binary data does.
fn has_controls(text: &[u8]) -> bool {
    text.iter().take(32).any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
}
