//! What each byte of a message is for.
//!
//! A walker for each format cuts the input into pieces, by its schema or by guesswork, and shows them to a
//! sink. Every byte is in exactly one piece, in damaged input too. [`Tally`] adds the pieces up by field,
//! [`Map`] lists them, and `recognise` weighs them to tell the format.
//!
//! The walkers check no more than they need to find their way. Whether a message is valid is for a reader to say.
//!
//! The tests and the fuzz target include this folder by its path, so it uses nothing else of the command line.

mod describe;
mod flatbuffers;
mod flatbuffers_guess;
mod flexbuffers;
mod frames;
mod json;
mod map;
mod piece;
mod protobuf;
mod recognise;
mod stream;
mod tally;
mod ty;
mod walker;

pub use describe::{is_prose, is_text};
pub use frames::Payload;
pub use map::{Map, Row};
pub use piece::Part;
pub use recognise::{Fit, evident_framing, fit, recognise, recognise_among};
pub use tally::{Share, Tally};

use std::ops::Range;

use triwire::internal::Result;

use self::piece::{Piece, Sink};
use self::ty::Type;
use self::walker::Walker;
use triwire_dynamic::inspection::settings_of;
use triwire_dynamic::{Encoding, Format, Framing, Header, JsonStyle, MessageType, Options};

/// The formats that can be walked: all but text, and FlexBuffers too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WireFormat {
    Json,
    JsonLines,
    FlatBuffersStream,
    FlatBuffers,
    ProtobufStream,
    Protobuf,
    FlexBuffers,
    /// Protobuf or FlatBuffers in another framing than the usual one, or after a header.
    Enveloped(Format),
}

impl WireFormat {
    /// Those that have no envelope. The least likely to fit by chance come first.
    pub const ALL: [Self; 7] = [
        Self::Json,
        Self::JsonLines,
        Self::FlatBuffersStream,
        Self::FlatBuffers,
        Self::ProtobufStream,
        Self::Protobuf,
        Self::FlexBuffers,
    ];

    /// All that are tried on bytes of which nothing is known, in the same order.
    pub fn guessed() -> impl Iterator<Item = Self> {
        const FRAMINGS: [Option<Framing>; 5] =
            [Some(Framing::Grpc), Some(Framing::Be32), Some(Framing::Le32), Some(Framing::Varint), None];
        let enveloped =
            FRAMINGS.into_iter().flat_map(Self::binary).filter(|it| matches!(it, Self::Enveloped(_)));
        let (unlikely, likely) = Self::ALL.split_at(4);
        unlikely.iter().copied().chain(enveloped).chain(likely.iter().copied())
    }

    /// FlatBuffers and Protobuf in a framing or alone, with a header and without.
    pub fn binary(framing: Option<Framing>) -> impl Iterator<Item = Self> {
        [Format::FlatBuffers, Format::Protobuf]
            .into_iter()
            .map(move |format| framing.map_or(format, |framing| format.framed(framing)))
            .flat_map(|format| [format, format.after_header(Header::Confluent)])
            .filter_map(Self::of)
    }

    /// `None` for text, and for JSON in an envelope.
    pub fn of(format: Format) -> Option<Self> {
        let is_binary = matches!(format.encoding(), Encoding::Protobuf | Encoding::FlatBuffers);
        let plain = Self::ALL.into_iter().find(|encoding| encoding.format() == Some(format));
        plain.or(is_binary.then_some(Self::Enveloped(format)))
    }

    /// `None` for FlexBuffers, which have no schema.
    pub fn format(self) -> Option<Format> {
        Some(match self {
            Self::Json => Format::Json,
            Self::JsonLines => Format::JsonLines,
            Self::FlatBuffersStream => Format::FlatBuffersStream,
            Self::FlatBuffers => Format::FlatBuffers,
            Self::ProtobufStream => Format::ProtobufStream,
            Self::Protobuf => Format::Protobuf,
            Self::FlexBuffers => return None,
            Self::Enveloped(format) => format,
        })
    }
}

/// Bytes to walk, and what is known of them.
#[derive(Clone, Copy)]
pub struct Specimen<'a> {
    /// One message, or a whole stream.
    pub bytes: &'a [u8],
    /// Without a type, the structure is guessed.
    pub ty: Option<&'a MessageType>,
    /// The limits, and whether JSON is in flatc's dialect.
    pub options: Options,
    /// Where the messages lie, if they have been decoded in their places: from lines, or from compressed frames.
    pub decoded: &'a [Range<u32>],
    /// How many of the last bytes are a newline that belongs to no message.
    pub newline: usize,
}

impl<'a> Specimen<'a> {
    pub fn new(bytes: &'a [u8], ty: Option<&'a MessageType>, options: Options) -> Self {
        Self { bytes, ty, options, decoded: &[], newline: 0 }
    }

    /// The bytes before the newline.
    pub fn data(self) -> &'a [u8] {
        &self.bytes[..self.bytes.len() - self.newline]
    }

    /// Shows every byte to the sink.
    fn walk(self, encoding: WireFormat, sink: &mut dyn Sink) -> Result<()> {
        let outcome = self.walk_and(encoding, sink, |walker| walker.sweep(walker.all(), |_| Part::Unread));
        if self.newline > 0 {
            let range = self.data().len() as u32..self.bytes.len() as u32;
            sink.piece(&Piece::new(range, Part::Unread, &|| {
                "a newline, which a shell may have added".into()
            }));
        }
        outcome
    }

    /// Goes only as far as the bytes can be read, so a wrong format takes little time.
    fn try_out(self, encoding: WireFormat, sink: &mut dyn Sink) -> Result<()> {
        self.walk_and(encoding, sink, |_| {})
    }

    fn walk_and(self, encoding: WireFormat, sink: &mut dyn Sink, finish: fn(&mut Walker<'_>)) -> Result<()> {
        let (limits, _) = settings_of(&self.options);
        limits.check_size(self.bytes.len())?;
        let (ty, mut walker) = (self.ty.map(Type::root), Walker::new(self.data(), 0, limits, sink));
        let outcome = match encoding.format() {
            Some(Format::Json) => walker.json(ty, self.json_style(), false),
            Some(Format::JsonLines) => walker.json(ty, self.json_style(), true),
            Some(Format::FlatBuffers) => walker.flatbuffer(0, ty),
            Some(format) => walker.frames(self.frames(format.framing()), format, ty),
            None => walker.flexbuffer(walker.all(), true),
        };
        finish(&mut walker);
        outcome
    }

    /// JSON that has no schema is in the plain style, as it is for `infer`.
    fn json_style(self) -> JsonStyle {
        let (_, style) = settings_of(&self.options);
        style.or(self.ty.map(MessageType::json_style)).unwrap_or(JsonStyle::Plain)
    }
}
