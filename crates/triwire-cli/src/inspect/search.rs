//! Unwraps the input until a format fits.

use std::cell::Cell;
use std::io::{self, Read};

use triwire::ErrorKind;
use triwire::internal::compression::Packing;
use triwire::internal::mem::growth;
use triwire_dynamic::inspection::settings_of;
use triwire_dynamic::{Error, Format, Framing, Header, Limits, MessageType, Options, decompressed_limit};

use super::anatomy::{
    Fit, Payload, Specimen, WireFormat, evident_framing, fit, is_prose, recognise, recognise_among,
};
use super::content::{Content, newline_len};
use super::decoded::{Decoded, lines, spelled};
use super::magic;
use super::pasted::{self, Layout};
use super::wrapper::{Wrapper, from_utf16};
use crate::io::{Compression, compression};

/// A gzip file can hold itself.
const MOST_WRAPPERS: usize = 8;

/// Hex comes last, and so wins a tie, as it is valid Base64 too.
const SPELLINGS: [Framing; 2] = [Framing::Base64, Framing::Hex];

/// What is known of the input before it is looked at.
#[derive(Clone, Copy, Default)]
pub struct Clues {
    /// The format that the user has named, which leaves nothing to guess.
    pub given: Option<WireFormat>,
    pub framing: Option<Framing>,
    pub header: Option<Header>,
    /// The format that the file's name or the schema suggests.
    pub expected: Option<WireFormat>,
    pub decompress: Option<Compression>,
}

pub struct Search<'a> {
    pub ty: Option<&'a MessageType>,
    pub options: Options,
    pub clues: Clues,
    /// The most that the input may decompress to.
    pub allowance: u64,
    /// All wrappers draw on the one allowance, so that their ratios do not multiply.
    decompressed: Cell<u64>,
    limits: Limits,
}

impl<'a> Search<'a> {
    pub fn new(ty: Option<&'a MessageType>, options: Options, clues: Clues, size: usize) -> Self {
        let (options, limits) = (options.ignore_unknown(true), *settings_of(&options).0);
        let allowance = decompressed_limit(&limits, size as u64);
        Self { ty, options, clues, allowance, decompressed: Cell::new(0), limits }
    }

    pub fn specimen(&self, content: &'a Content) -> Specimen<'a> {
        let Content { bytes, decoded, newline, .. } = content;
        Specimen { decoded, newline: *newline, ..Specimen::new(bytes, self.ty, self.options) }
    }

    pub fn open(&self, bytes: Vec<u8>) -> Result<Content, Error> {
        self.unwrap(bytes, 0)
    }

    fn unwrap(&self, bytes: Vec<u8>, depth: usize) -> Result<Content, Error> {
        if depth == MOST_WRAPPERS {
            return self.bare(bytes);
        }
        let named = self.clues.decompress.filter(|&method| depth == 0 || method == Compression::None);
        if let Some(packing) = Packing::of(&bytes).filter(|_| named != Some(Compression::None)) {
            return Ok(Content { bytes, packing: Some(packing), ..Content::default() });
        }
        match named.unwrap_or_else(|| Compression::of(&bytes)) {
            Compression::None => self.unwrap_text(bytes, depth),
            method => self.unwrap_compressed(bytes, method, depth),
        }
    }

    /// Text can be hex or Base64 by chance, so it is decoded only if that gives no worse a fit. Of the readings
    /// that fit equally well, the last one wins.
    fn unwrap_text(&self, bytes: Vec<u8>, depth: usize) -> Result<Content, Error> {
        let (size, mut inner) = (bytes.len(), Vec::new());
        inner.extend(from_utf16(&bytes).map(|text| (Wrapper::Utf16, text)));
        if let Some(framing) = self.clues.framing.filter(|framing| framing.prefix().is_none()) {
            return Ok(match inner.pop() {
                Some((wrapper, text)) => {
                    self.lines(Decoded::of_lines(&text, framing), framing).wrapped(wrapper, size)
                }
                None => self.lines(Decoded::of_lines(&bytes, framing), framing),
            });
        }
        let (mut first, mut last) = (None, None);
        let text = str::from_utf8(&bytes).map(|text| text.trim_start_matches('\u{feff}').trim());
        if let Some(text) = text.ok().filter(|text| !text.starts_with(['{', '['])) {
            if let Some(framing) = self.spelling_of_lines(&bytes) {
                let decoded = Decoded::of_lines(&bytes, framing);
                let is_one_message = decoded.is_one_message(framing);
                match self.lines(decoded, framing) {
                    content if content.bytes.is_empty() => {}
                    content if is_one_message => first = Some(content),
                    content if content.fit() == Some(Fit::Whole) => return Ok(content),
                    content => last = Some(content),
                }
            }
            inner.extend(SPELLINGS.into_iter().filter_map(|framing| {
                pasted::decode(text, framing)
                    .map(|(bytes, layout)| (Wrapper::Spelled(framing, layout), bytes))
            }));
        }
        let mut readings = Vec::from_iter([self.bare(bytes)?].into_iter().chain(first));
        for (wrapper, decoded) in inner {
            // Many a line of text ends in a word that is Base64.
            let least = if matches!(wrapper, Wrapper::Spelled(_, Layout::Embedded)) {
                Fit::Partial
            } else {
                Fit::Assumed
            };
            let content = self.unwrap(decoded, depth + 1)?.wrapped(wrapper, size);
            readings.extend((content.likelihood() >= Some(least)).then_some(content));
        }
        let readings = readings.into_iter().chain(last);
        Ok(readings.max_by_key(Content::likelihood).expect("the bare bytes are one reading"))
    }

    /// The spelling in which most of the first lines are whole messages, as those of one wrapped message seldom are.
    fn spelling_of_lines(&self, text: &[u8]) -> Option<Framing> {
        const JUDGED: usize = 16;
        /// Random bytes of this length are hardly ever a message.
        const LONG: usize = 8;
        if self.clues.given.is_some() || self.clues.framing.is_some() {
            return None;
        }
        let first = Vec::from_iter(lines(text).take(JUDGED).map(|(_, line)| line));
        let is_message = |bytes: &[u8]| {
            let specimen = Specimen::new(bytes, None, self.options);
            (bytes.is_empty() || !is_prose(bytes))
                && WireFormat::binary(None).any(|format| fit(specimen, format) == Fit::Whole)
        };
        SPELLINGS.into_iter().rev().filter(|_| first.len() > 1).find(|&framing| {
            let size = |line| {
                spelled(framing, line, &mut Vec::new()).ok().filter(|it| is_message(it)).map(<[u8]>::len)
            };
            match Vec::from_iter(first.iter().copied().map(size))[..] {
                [Some(LONG..), None] => true,
                ref sizes => 2 * sizes.iter().flatten().count() > sizes.len(),
            }
        })
    }

    fn lines(&self, decoded: Decoded, framing: Framing) -> Content {
        let content = self.identified(decoded, Some(framing));
        let best = if content.fault.is_some() { Fit::Partial } else { Fit::Whole };
        Content { format: content.format.map(|(format, fit)| (format, fit.min(best))), ..content }
    }

    fn unwrap_compressed(&self, bytes: Vec<u8>, method: Compression, depth: usize) -> Result<Content, Error> {
        let (room, mut inner) = (self.room(), Vec::new());
        let outcome = self.decompress(method, &bytes, room.min(i32::MAX as u64) + 1, &mut inner);
        if inner.len() as u64 > room {
            let cause = format!("the input decompresses past the limit of {} bytes", self.allowance);
            return Err(Error::new(ErrorKind::ExpansionLimit, cause));
        }
        self.limits.check_size(inner.len())?;
        self.decompressed.set(self.decompressed.get() + inner.len() as u64);
        let fault =
            outcome.err().map(|error| format!("the {} data is cut short or damaged: {error}", method.name()));
        if inner.is_empty() && fault.is_some() {
            // A binary message can start like compressed data.
            let bare = self.framed(bytes)?;
            return Ok(if bare.fit() == Some(Fit::Whole) {
                bare
            } else {
                Content { format: None, fault, ..bare }
            });
        }
        let content = self.unwrap(inner, depth + 1)?.wrapped(Wrapper::Compressed(method), bytes.len());
        Ok(Content { fault: fault.or(content.fault), ..content })
    }

    /// What is left of the allowance.
    fn room(&self) -> u64 {
        self.allowance.saturating_sub(self.decompressed.get())
    }

    /// Appends all that comes out before a fault.
    fn decompress(&self, method: Compression, bytes: &[u8], most: u64, out: &mut Vec<u8>) -> io::Result<()> {
        const PART: usize = 256 << 10;
        let mut input = method.decoder(bytes, compression::window_log(&self.limits))?.take(most);
        loop {
            growth::reserve(out, PART + 1);
            if input.by_ref().take(PART as u64).read_to_end(out)? < PART {
                return Ok(());
            }
        }
    }

    /// The bytes as they are, or those after a magic prefix.
    fn bare(&self, bytes: Vec<u8>) -> Result<Content, Error> {
        /// A prefix is first tried with so many bytes, since most files that have one hold something else.
        const TRIED: usize = 64 << 10;
        let plain = self.framed(bytes)?;
        if plain.fit() == Some(Fit::Whole) || !plain.decoded.is_empty() {
            return Ok(plain);
        }
        for len in magic::lengths(&plain.bytes) {
            let (mark, rest) = plain.bytes.split_at(len);
            if rest.len() > TRIED && self.framed(rest[..TRIED].into())?.fit() < Some(Fit::Partial) {
                continue;
            }
            let content = self.framed(rest.into())?;
            let least = if magic::is_evident(mark) { Fit::Partial } else { Fit::Whole };
            if content.fit() >= Some(least) {
                return Ok(content.wrapped(Wrapper::Magic(mark.into()), plain.bytes.len()));
            }
        }
        Ok(plain)
    }

    /// The bytes in any framing that has a prefix, or in none.
    fn framed(&self, bytes: Vec<u8>) -> Result<Content, Error> {
        let specimen = Specimen::new(&bytes, self.ty, self.options);
        let framing = match self.clues.given {
            Some(given) => given.format().and_then(Format::framing),
            None => self.clues.framing.or_else(|| evident_framing(specimen)),
        };
        let mut payloads = specimen.frames(framing).map_while(|frame| Some(frame.ok()?.payload));
        if framing == Some(Framing::Grpc) && payloads.any(|payload| payload == Payload::Compressed) {
            let decoded = Decoded::of_grpc(specimen, &self.limits, self.room())?;
            self.decompressed.set(self.decompressed.get() + decoded.bytes.len() as u64);
            return Ok(self.identified(decoded, framing));
        }
        drop(payloads);
        Ok(self.identified(Decoded { bytes, ..Decoded::default() }, framing))
    }

    /// Finds the format, and whether a shell has added a newline to binary data.
    fn identified(&self, Decoded { bytes, messages, fault }: Decoded, framing: Option<Framing>) -> Content {
        let content = Content { bytes, decoded: messages, fault, ..Content::default() };
        let specimen = self.specimen(&content);
        let (len, format) = (specimen.bytes.len(), self.format(specimen, framing));
        let is_whole = |newline| match format {
            // A FlatBuffer is whole with any bytes after it, but its own size is aligned.
            Some((WireFormat::FlatBuffers, Fit::Whole)) => len % 4 == 0 || (len - newline) % 2 != 0,
            _ => matches!(format, Some((_, Fit::Whole))),
        };
        let after_messages = &specimen.bytes[specimen.decoded.last().map_or(0, |last| last.end as usize)..];
        let without = |newline| match self.format(Specimen { newline, ..specimen }, framing)? {
            (WireFormat::Json | WireFormat::JsonLines, _) => None,
            format @ (_, fit) => (fit == Fit::Whole).then_some((Some(format), newline)),
        };
        let (format, newline) = (1..=newline_len(after_messages))
            .filter(|&newline| newline < len && !is_whole(newline) && !is_prose(specimen.bytes))
            .find_map(without)
            .unwrap_or((format, 0));
        Content { format, newline, ..content }
    }

    /// The format that fits best among those that the clues and the `framing` allow.
    fn format(&self, specimen: Specimen<'_>, framing: Option<Framing>) -> Option<(WireFormat, Fit)> {
        let Clues { given, header, expected, .. } = self.clues;
        if let Some(given) = given {
            return Some((given, fit(specimen, given)));
        }
        if framing.is_none() && header.is_none() {
            return recognise(specimen, expected);
        }
        let narrowed = |format: Format| {
            let format = framing.map_or(format, |framing| format.framed(framing));
            WireFormat::of(header.map_or(format, |header| format.after_header(header)))
        };
        let expected = expected.and_then(WireFormat::format).and_then(narrowed);
        let others = match framing {
            Some(_) => Vec::from_iter(WireFormat::binary(None)),
            None => WireFormat::guessed().collect(),
        };
        let others = others.into_iter().filter_map(|other| narrowed(other.format()?));
        let (format, fit) = recognise_among(specimen, expected.or(narrowed(Format::Protobuf)), others)?;
        // A framing that was not given has shown itself.
        Some((format, if framing == self.clues.framing { fit } else { fit.max(Fit::Partial) }))
    }
}
