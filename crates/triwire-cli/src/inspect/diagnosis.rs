//! Works out whether the input is in another format than the one it is read as.

use std::io::Read;

use triwire::internal::framing::Prefix;
use triwire_dynamic::inspection::describe;
use triwire_dynamic::{Converter, Encoding, Format, Framing, Header, MessageType, Options, Records};
use triwire_schema::saved::{missing_mark, to_utf8};

use super::anatomy::{Fit, is_text};
use super::content::Content;
use super::prefix::{OtherPrefix, other_prefix};
use super::recipe::{self, Recipe};
use super::search::{Clues, Search};
use super::wrapper::Wrapper;
use crate::formats::{Given, is_binary};
use crate::io::{Compression, Start};

const REENCODED: &str = "the input starts as UTF-16 text does: PowerShell's > turns binary output into that, \
                         and damages it; write the file again with -o";

/// The start of an input that may be misread.
pub struct Suspect<'a> {
    pub ty: &'a MessageType,
    pub options: Options,
    pub given: &'a Given,
    /// What has been undone to get the start.
    pub compression: Compression,
    pub start: &'a [u8],
}

/// What an input is, and what would read it.
pub struct Finding {
    pub what: String,
    pub cure: String,
}

impl Finding {
    pub fn hint(self) -> String {
        format!("the input looks like {}: {}", self.what, self.cure)
    }
}

impl Suspect<'_> {
    /// Before any record is read: what the input surely is, if it might pass for the given format and is not that.
    pub fn disguise(&self) -> Option<Finding> {
        let (given, start) = (self.given.format, self.start);
        let is_tfrecord = Prefix::starts_tfrecord(start);
        let may_pass = match given.framing() {
            _ if !is_binary(given) => false,
            framing if is_tfrecord => framing != Some(Framing::TfRecord),
            // Letters are valid tags, and hex is valid Base64.
            _ if is_text(&start[..start.len().min(32)]) => true,
            // The zeros of another prefix pass for empty records, or for the start of a header.
            Some(Framing::Varint) => start.starts_with(&[0]) && !self.given.names_framing(),
            Some(Framing::Grpc) => start.starts_with(&[0; 5]),
            Some(_) => start.starts_with(&[0; 4]),
            None => start.starts_with(&[0]) && given.header().is_some(),
        };
        if !may_pass || !is_tfrecord && self.converts(given, start) {
            return None;
        }
        let content = self.content()?;
        // Records in the given spelling may look like the lines of one wrapped message, so that is only a hint.
        let is_respelled = Recipe::of(&content)?.format.framing() != given.framing()
            && !content
                .wrappers
                .iter()
                .any(|(wrapper, _)| Some(wrapper.name()) == given.framing().map(Framing::name));
        (is_respelled && self.is_certain(&content)).then(|| self.enveloped(content)).flatten()
    }

    /// After a failure: a hint at what the input is, if not the given format. Only a framing or a wrapper explains a
    /// failure that is not at the first record.
    pub fn other_format(&self, is_first: bool) -> Option<String> {
        let given = self.given.format;
        if self.converts(given, self.start) {
            return None;
        }
        let text = as_utf8(self.start);
        if is_first
            && !is_binary(given)
            && let Some(cause) = missing_mark(&text)
        {
            return Some(cause.into());
        }
        // The text format has no walker, so only its reader can tell it.
        if is_first && let Some(format) = self.text_format(&text) {
            return Some(self.plain(format).hint());
        }
        let content = self.content();
        let guess = content.as_ref().filter(|_| is_first).and_then(|content| self.guess(content, &text));
        // A first record that is longer than the start cannot be tried.
        let is_likely = |content: &Content| is_first && self.is_cut() || self.is_likely(content);
        if let Some(finding) = content.filter(is_likely).and_then(|it| self.enveloped(it)) {
            return Some(finding.hint());
        }
        if !is_first {
            return None;
        }
        // Wider lengths also pass for varints, between empty records.
        if let OtherPrefix::Perhaps(Some(prefix)) = other_prefix(self.ty, self.start, !self.is_cut())
            && (given.encoding(), given.framing()) != (Encoding::Protobuf, Some(prefix.framing()))
        {
            let cure = self.cure(&Recipe::plain(Format::Protobuf.framed(prefix.framing())));
            return Some(Finding { what: describe(prefix).into(), cure }.hint());
        }
        match guess {
            Some(format) => Some(self.plain(format).hint()),
            None if is_binary(given) => self.start.starts_with(b"\xff\xfe").then(|| REENCODED.into()),
            None => has_controls(&text).then(|| {
                "the input looks binary: pass --from protobuf or flatbuffers, or their -stream forms".into()
            }),
        }
    }

    /// Whether the input may go on after the start.
    fn is_cut(&self) -> bool {
        self.start.len() >= Start::KEPT
    }

    /// What `inspect` would find.
    fn content(&self) -> Option<Content> {
        let search = Search::new(Some(self.ty), self.options, Clues::default(), self.start.len());
        search.open(self.start.into()).ok().filter(|content| content.format.is_some())
    }

    /// Frames and headers do not add up by chance, and bytes from a wrong spelling do not convert by chance.
    fn is_certain(&self, content: &Content) -> bool {
        let Some((format, fit)) = content.format.and_then(|(format, fit)| Some((format.format()?, fit)))
        else {
            return false;
        };
        let unchecked = format.header().map_or(format, |_| format.after_header(Header::ConfluentUnchecked));
        let stored = if content.decoded.is_empty() {
            &content.bytes[..content.bytes.len() - content.newline]
        } else {
            self.start
        };
        fit == Fit::Whole && format.has_envelope()
            || format.framing() == Some(Framing::TfRecord)
            || self.converts(unchecked, stored)
    }

    fn is_likely(&self, content: &Content) -> bool {
        /// So many random bytes are hardly ever a message.
        const LONG: usize = 16;
        content.fit() == Some(Fit::Whole) && content.bytes.len() >= LONG
            || content.is_compressed()
            || self.is_certain(content)
    }

    /// For content that has more around it than a plain format does.
    fn enveloped(&self, content: Content) -> Option<Finding> {
        let format = content.format?.0.format()?;
        if is_plain(&content, format) {
            return None;
        }
        let wrappers = content.wrappers.iter().map(|(wrapper, _)| wrapper.description() + " around ");
        let inner = if is_binary(format) { recipe::describe(format) } else { plain_words(format).into() };
        let newline = if content.newline > 0 { ", and a newline that a shell may have added" } else { "" };
        let what = wrappers.collect::<String>() + &inner + newline;
        let content = match self.compression {
            Compression::None => content,
            method => content.wrapped(Wrapper::Compressed(method), 0),
        };
        let recipe = Recipe::of(&content)?;
        (recipe.format != self.given.as_checked() || !recipe.steps.is_empty())
            .then(|| Finding { what, cure: self.cure(&recipe) })
    }

    fn plain(&self, format: Format) -> Finding {
        Finding { what: plain_words(format).into(), cure: self.cure(&Recipe::plain(format)) }
    }

    fn cure(&self, recipe: &Recipe) -> String {
        let (flags, left_out) = self.given.changes_for(recipe.format, self.ty.own_format());
        recipe.words(&flags, &left_out)
    }

    /// The text format, or a stream of it, if the input is that and is not given so.
    fn text_format(&self, text: &[u8]) -> Option<Format> {
        let lines = text.split_inclusive(|&byte| byte == b'\n');
        let len = lines.take_while(|line| line.trim_ascii() != b"---").map(<[u8]>::len).sum();
        let format = if len < text.len() { Format::TextStream } else { Format::Text };
        let is_evident = || len < text.len() && self.converts(Format::TextStream, text);
        (format != self.given.format && (self.converts(Format::Text, &text[..len]) || is_evident()))
            .then_some(format)
    }

    /// The plain format that `inspect` would name, if it is not the given one and the hint is unlikely to mislead.
    fn guess(&self, content: &Content, text: &[u8]) -> Option<Format> {
        let given = self.given.format;
        let (guess, is_evident) = match content.format?.0.format().filter(|&it| is_plain(content, it))? {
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
        (guess != given && (is_evident || self.converts(guess, self.start))).then_some(guess)
    }

    /// Whether `bytes` convert with nothing unknown in them: all of them, or two records.
    fn converts(&self, format: Format, bytes: &[u8]) -> bool {
        let input: Box<dyn Read> = if format.is_text() { Box::new(to_utf8(bytes)) } else { Box::new(bytes) };
        let options = self.options.ignore_unknown(false);
        let mut converter = Converter::new(self.ty, format, Format::Json, options);
        let (mut records, mut found) = (Records::new(self.ty, format, options, input), 0);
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

/// Whether a name for `--from` is all that it takes to read the content.
fn is_plain(content: &Content, format: Format) -> bool {
    let is_saved_text = |(wrapper, _): &(Wrapper, _)| *wrapper == Wrapper::Utf16 && !is_binary(format);
    !format.has_envelope() && content.newline == 0 && content.wrappers.iter().all(is_saved_text)
}

fn plain_words(format: Format) -> &'static str {
    match format {
        Format::Json => "JSON",
        Format::JsonLines => "a stream of JSON records",
        Format::FlatBuffers => "one FlatBuffer, with no size prefix",
        Format::FlatBuffersStream => "a stream of size-prefixed FlatBuffers",
        Format::Protobuf => "one Protobuf message, with no length before it",
        Format::ProtobufStream => "a stream of Protobuf records, each after its length",
        Format::TextStream => "a stream of records in Protobuf's text format, with lines --- between them",
        _ => "Protobuf's text format",
    }
}

fn as_utf8(bytes: &[u8]) -> Vec<u8> {
    let mut text = Vec::new();
    to_utf8(bytes).read_to_end(&mut text).expect("memory can be read");
    text
}

/// No text starts with control characters, and almost all binary data does.
fn has_controls(text: &[u8]) -> bool {
    text.iter().take(32).any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
}
