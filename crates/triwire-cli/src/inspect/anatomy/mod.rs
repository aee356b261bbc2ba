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
mod json;
mod map;
mod piece;
mod protobuf;
mod recognise;
mod stream;
mod tally;
mod ty;
mod walker;

pub use describe::is_text;
pub use map::{Map, Row};
pub use piece::Part;
pub use recognise::{Fit, fit, recognise};
pub use tally::{Share, Tally};

use triwire::internal::Result;

use self::piece::Sink;
use self::ty::Type;
use self::walker::Walker;
use triwire_dynamic::inspection::settings_of;
use triwire_dynamic::{Format, JsonStyle, MessageType, Options};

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
}

impl WireFormat {
    /// Those that are least likely to fit by chance come first.
    pub const ALL: [Self; 7] = [
        Self::Json,
        Self::JsonLines,
        Self::FlatBuffersStream,
        Self::FlatBuffers,
        Self::ProtobufStream,
        Self::Protobuf,
        Self::FlexBuffers,
    ];

    /// `None` for text.
    pub fn of(format: Format) -> Option<Self> {
        Self::ALL.into_iter().find(|encoding| encoding.format() == Some(format))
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
}

impl Specimen<'_> {
    fn walk(self, encoding: WireFormat, sink: &mut dyn Sink) -> Result<()> {
        let (limits, _) = settings_of(&self.options);
        limits.check_size(self.bytes.len())?;
        let (ty, mut walker) = (self.ty.map(Type::root), Walker::new(self.bytes, 0, limits, sink));
        let outcome = match encoding {
            WireFormat::Json => walker.json(ty, self.is_relaxed(), false),
            WireFormat::JsonLines => walker.json(ty, self.is_relaxed(), true),
            WireFormat::FlatBuffersStream => walker.flatbuffers_stream(ty),
            WireFormat::FlatBuffers => walker.flatbuffer(0, ty),
            WireFormat::ProtobufStream => walker.protobuf_stream(ty),
            WireFormat::Protobuf => walker.protobuf(walker.all(), ty, limits.levels()),
            WireFormat::FlexBuffers => walker.flexbuffer(walker.all(), true),
        };
        walker.sweep(walker.all(), |_| Part::Unread);
        outcome
    }

    fn is_relaxed(self) -> bool {
        let (_, style) = settings_of(&self.options);
        style.or(self.ty.map(MessageType::json_style)) == Some(JsonStyle::Flatc)
    }
}
