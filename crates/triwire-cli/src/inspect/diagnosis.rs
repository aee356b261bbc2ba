//! Works out, after a failure, whether the input is in another format than the one it was read as.

use std::io::Read;

use triwire_dynamic::inspection::describe;
use triwire_dynamic::{Converter, Encoding, Format, MessageType, Options, Records};
use triwire_schema::saved::{missing_mark, to_utf8};

use super::anatomy::{Specimen, recognise};
use super::prefix::{OtherPrefix, other_prefix};
use crate::formats::is_binary;
use crate::io::Start;

const REENCODED: &str = "the input starts as UTF-16 text does: PowerShell's > turns binary output into that, \
                         and damages it; write the file again with -o";

/// The start of an input that could not be read.
pub struct FailedInput<'a> {
    pub ty: &'a MessageType,
    pub options: Options,
    pub start: &'a [u8],
}

impl FailedInput<'_> {
    /// What the input is, if not `given`, and the flag that says so.
    pub fn other_format(&self, given: Format) -> Option<String> {
        let text = self.text();
        if self.converts(given, &text) {
            return None;
        }
        if !is_binary(given)
            && let Some(cause) = missing_mark(&text)
        {
            return Some(cause.into());
        }
        // Wider lengths also pass for varints, between empty records.
        if let OtherPrefix::Perhaps(Some(prefix)) =
            other_prefix(self.ty, self.start, self.start.len() < Start::KEPT)
            && given.framing() != Some(prefix.framing())
        {
            return Some(format!(
                "the input looks like {}: pass --from-framing {}",
                describe(prefix),
                prefix.framing().name()
            ));
        }
        // The text format has no walker, so only its reader can tell it.
        let as_text = || self.converts(Format::Text, &text).then_some(Format::Text);
        let Some(format) = self.guess(given, &text).or_else(as_text) else {
            if is_binary(given) && self.start.starts_with(b"\xff\xfe") {
                return Some(REENCODED.into());
            }
            let is_no_text = !is_binary(given) && has_controls(&text);
            return is_no_text.then(|| {
                "the input looks binary: pass --from protobuf or flatbuffers, or their -stream forms".into()
            });
        };
        let (what, name) = match format {
            Format::Json => ("JSON", "json"),
            Format::JsonLines => ("a stream of JSON records", "jsonl"),
            Format::FlatBuffers => ("one FlatBuffer, with no size prefix", "flatbuffers"),
            Format::FlatBuffersStream => ("a stream of size-prefixed FlatBuffers", "flatbuffers-stream"),
            Format::Protobuf => ("one Protobuf message, with no length before it", "protobuf"),
            Format::ProtobufStream => {
                ("a stream of Protobuf records, each after its length", "protobuf-stream")
            }
            _ => ("Protobuf's text format", "text"),
        };
        Some(format!("the input looks like {what}: pass --from {name}"))
    }

    /// The format that `inspect` would name, if it is not `given` and the hint is unlikely to mislead.
    fn guess(&self, given: Format, text: &[u8]) -> Option<Format> {
        let (guess, _) = recognise(Specimen { bytes: text, ty: Some(self.ty), options: self.options }, None)?;
        let (guess, is_evident) = match guess.format()? {
            // What is wrong with one JSON message may be that it is several, or an array of them.
            Format::Json | Format::JsonLines if given.encoding() == Encoding::Json => {
                (Format::JsonLines, false)
            }
            guess @ (Format::Json | Format::JsonLines) => {
                (guess, text.iter().any(|byte| b"{[".contains(byte)))
            }
            guess @ (Format::FlatBuffers | Format::FlatBuffersStream) => {
                (guess, given.encoding() != guess.encoding())
            }
            guess => (guess, false),
        };
        // Almost any bytes may be Protobuf, and damage can pass for a change of framing, so these must convert.
        (guess != given && (is_evident || self.converts(guess, text))).then_some(guess)
    }

    /// The start of the input, as UTF-8 if it is in UTF-16.
    fn text(&self) -> Vec<u8> {
        let mut text = Vec::new();
        to_utf8(self.start).read_to_end(&mut text).expect("memory can be read");
        text
    }

    /// Whether the input converts with nothing unknown in it: all of it, or two records.
    fn converts(&self, format: Format, text: &[u8]) -> bool {
        let bytes = if is_binary(format) { self.start } else { text };
        let options = self.options.ignore_unknown(false);
        let mut converter = Converter::new(self.ty, format, Format::Json, options);
        let (mut records, mut found) = (Records::new(self.ty, format, options, bytes), 0);
        while found < 2 {
            let mut json = Vec::new();
            match records.next_record() {
                // Zeros and blanks pass for empty messages in several formats.
                Ok(Some((record, _))) if converter.convert(record, &mut json).is_ok() => {
                    found += usize::from(json != b"{}" || format.encoding() == Encoding::Json)
                }
                Ok(None) => return found > 0,
                _ => return false,
            }
        }
        true
    }
}

/// No text starts with control characters, and almost all binary data does.
fn has_controls(text: &[u8]) -> bool {
    text.iter().take(32).any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
}
