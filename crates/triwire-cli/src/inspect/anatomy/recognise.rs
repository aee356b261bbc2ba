//! Tells the format of unknown bytes, by walking them in each.

use triwire::internal::compression::Compression;
use triwire::internal::framing::{Framing, Prefix};
use triwire_dynamic::inspection::Confluent;
use triwire_dynamic::{Encoding, Format};

use super::describe::is_text;
use super::frames::Payload;
use super::piece::{LOST, Part, PathPart, Piece, Sink};
use super::{Specimen, WireFormat};

/// The weight of evidence that random bytes hardly ever reach before they break a format's rules.
const CONVINCING: u64 = 10;

/// How well bytes fit a format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// Only their name, their schema or the user speaks for it.
    Assumed,
    /// Up to some damage.
    Partial,
    /// To their end.
    Whole,
}

/// The format that fits best, if any does. `expected` is tried first, and is assumed if none fits.
pub fn recognise(specimen: Specimen<'_>, expected: Option<WireFormat>) -> Option<(WireFormat, Fit)> {
    recognise_among(specimen, expected, WireFormat::guessed())
}

/// As [`recognise`], where only `expected` and the `others` are possible.
pub fn recognise_among(
    specimen: Specimen<'_>,
    expected: Option<WireFormat>,
    others: impl Iterator<Item = WireFormat>,
) -> Option<(WireFormat, Fit)> {
    let is_text = is_text(specimen.data());
    // FlexBuffers have no schema.
    let others = others.filter(|&other| {
        Some(other) != expected && (specimen.ty.is_none() || other != WireFormat::FlexBuffers)
    });
    let (mut best, mut most) = (expected.map(|expected| (expected, Fit::Assumed)), 0);
    for encoding in expected.into_iter().chain(others) {
        let is_expected = Some(encoding) == expected;
        if !is_expected && !may_start(encoding, specimen, is_text) {
            continue;
        }
        let mut evidence = Evidence::default();
        let is_whole = specimen.try_out(encoding, &mut evidence).is_ok();
        if is_whole && (is_expected || evidence.supports_whole(encoding, specimen)) {
            return Some((encoding, Fit::Whole));
        }
        let weight = evidence.weight + head_start(encoding, specimen.bytes, is_text);
        if !is_whole && weight > most && (weight >= CONVINCING || is_expected) {
            (best, most) =
                (Some((encoding, if weight >= CONVINCING { Fit::Partial } else { Fit::Assumed })), weight);
        }
    }
    best
}

/// How well the bytes fit a format that is given.
pub fn fit(specimen: Specimen<'_>, encoding: WireFormat) -> Fit {
    let mut evidence = Evidence::default();
    match specimen.try_out(encoding, &mut evidence) {
        Ok(()) => Fit::Whole,
        Err(_) if evidence.weight >= CONVINCING => Fit::Partial,
        Err(_) => Fit::Assumed,
    }
}

/// The framing, if the bytes have a mark of it that is not there by chance, whatever its messages are.
pub fn evident_framing(specimen: Specimen<'_>) -> Option<Framing> {
    let bytes = specimen.bytes;
    let is_tfrecord =
        |at: usize| matches!(bytes.get(at..).map(|rest| Prefix::TfRecord.read(rest)), Some(Ok(Some(_))));
    // The first checksum may be the damaged one.
    let second =
        bytes.first_chunk().and_then(|&size| usize::try_from(u64::from_le_bytes(size)).ok()?.checked_add(16));
    if is_tfrecord(0) || second.is_some_and(is_tfrecord) {
        return Some(Framing::TfRecord);
    }
    let mut frames = specimen.frames(Some(Framing::Grpc)).map_while(Result::ok);
    let opaque = frames.find(|frame| frame.payload != Payload::Message)?;
    let stored = &bytes[opaque.message.start as usize..opaque.message.end as usize];
    let is_marked = match opaque.payload {
        Payload::Trailers => stored.windows(5).take(1024).any(|word| word.eq_ignore_ascii_case(b"grpc-")),
        _ => Compression::of_frame(stored) != Compression::None && opaque.size < LARGEST_LIKELY,
    };
    is_marked.then_some(Framing::Grpc)
}

/// Random bytes are seldom a smaller length, and a record that is cut short seldom has a larger one.
const LARGEST_LIKELY: u64 = 1 << 24;

/// Whether the first message in an envelope starts as the format demands.
fn starts_in_envelope(format: Format, specimen: Specimen<'_>) -> Option<bool> {
    let (mut message, size) = specimen.first_message(format.framing())?;
    // A stream of varint lengths that starts with an empty record would pass for a little of one large record.
    let found = message.len() as u64;
    if size > found.max(LARGEST_LIKELY.min(32 * found)) {
        return None;
    }
    if format.header().is_some() {
        // A count of up to three indexes is no tag, which tells the header from a length that a message follows.
        let is_likely = matches!(message, [0, 0, _, _, _, 0 | 2 | 4 | 6, ..]);
        let header = is_likely.then(|| Confluent::read(message).ok())??;
        message = (header.schema_id > 0).then(|| &message[header.len..])?;
    }
    Some(match (format.encoding(), message) {
        (Encoding::FlatBuffers, &[low, high, 0, 0, ..]) => {
            low % 4 == 0 && (4..size).contains(&u16::from_le_bytes([low, high]).into())
        }
        (Encoding::FlatBuffers, _) => false,
        (_, message) => message.first().is_none_or(|&tag| tag >= 8),
    })
}

fn may_start(encoding: WireFormat, specimen: Specimen<'_>, is_text: bool) -> bool {
    let bytes = specimen.bytes;
    match encoding {
        WireFormat::Enveloped(format) => starts_in_envelope(format, specimen) == Some(true),
        WireFormat::Json | WireFormat::JsonLines => true,
        // Letters are valid tags, so much prose is valid Protobuf. A line break is the tag of a string in field 1.
        WireFormat::Protobuf => !is_text || bytes.starts_with(b"\n"),
        // Zeros are a stream of empty records.
        WireFormat::ProtobufStream => !is_text && bytes.iter().take(3).any(|&byte| byte != 0),
        _ => !is_text,
    }
}

/// Some starts are evidence enough, however soon the damage comes.
fn head_start(encoding: WireFormat, bytes: &[u8], is_text: bool) -> u64 {
    let is_root_offset = |at| matches!(bytes.get(at..at + 4), Some([low @ 4..=64, 0, 0, 0]) if low % 4 == 0);
    let mut marks = bytes.iter().filter(|byte| !byte.is_ascii_whitespace());
    let is_telling = match encoding {
        WireFormat::Json | WireFormat::JsonLines => match (marks.next(), marks.next()) {
            (Some(b'{'), Some(b'"')) => true,
            (Some(b'{'), _) | (Some(b'['), Some(b'{' | b'[' | b'"')) => is_text,
            _ => false,
        },
        WireFormat::FlatBuffers => is_root_offset(0),
        WireFormat::FlatBuffersStream => {
            is_root_offset(4) && matches!(bytes, [_, _, _, 0, ..]) && !is_root_offset(0)
        }
        // Of the formats whose first message is not empty, only these start with four zeros.
        WireFormat::Enveloped(format) if format.framing() == Some(Framing::Grpc) || !format.is_stream() => {
            return if matches!(bytes, [0, 0, 0, 0, 1..=0xff, ..]) { CONVINCING / 2 } else { 0 };
        }
        _ => false,
    };
    if is_telling { CONVINCING } else { 0 }
}

#[derive(Default)]
struct Evidence {
    /// One for each piece that kept to the rules, and more for what is seldom there by chance.
    weight: u64,
    records: u64,
    /// The bytes that fields have.
    in_fields: usize,
    /// Only a FlexBuffer that reaches back to the first bytes has any.
    has_layout: bool,
    /// The walk is over, and looks for strings, which files of any format have.
    is_salvaging: bool,
}

impl Evidence {
    /// A walk that meets no damage is not always proof.
    fn supports_whole(&self, encoding: WireFormat, specimen: Specimen<'_>) -> bool {
        let is_mostly_fields = 2 * self.in_fields >= specimen.data().len();
        match encoding {
            _ if self.weight == 0 => false,
            WireFormat::ProtobufStream if self.records < 3 => {
                is_mostly_fields && specimen.try_out(WireFormat::Protobuf, &mut ()).is_err()
            }
            WireFormat::ProtobufStream => is_mostly_fields,
            // Very many pairs of last bytes make a FlexBuffer of one number.
            WireFormat::FlexBuffers => self.has_layout && (self.weight > 2 || specimen.data().len() <= 3),
            _ => true,
        }
    }
}

impl Sink for Evidence {
    fn enter(&mut self, step: PathPart<'_>) {
        self.records += u64::from(matches!(step, PathPart::Record(_)));
        self.is_salvaging = matches!(step, PathPart::Name(LOST));
    }

    fn piece(&mut self, piece: &Piece<'_>) {
        let len = piece.range.len();
        self.has_layout |= piece.part == Part::Layout;
        self.weight += match piece.part {
            _ if self.is_salvaging => return,
            Part::Header | Part::Padding | Part::Space | Part::Unread | Part::Layout | Part::End => return,
            Part::Text | Part::Key => (len as u64 - u64::from(piece.head)).max(1),
            _ => 1,
        };
        self.in_fields += len;
    }
}
