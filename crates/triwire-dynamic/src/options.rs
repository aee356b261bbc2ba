//! What to read or write, and how.

use triwire::simd::Cpu;
use triwire::{JsonStyle, Limits};

/// A wire format, as one message or as a stream of records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// One JSON value.
    Json,
    /// One Protobuf message.
    Protobuf,
    /// One FlatBuffer.
    FlatBuffers,
    /// JSON values, one to a line.
    JsonLines,
    /// Protobuf messages, each after its length as a varint.
    ProtobufStream,
    /// Size-prefixed FlatBuffers.
    FlatBuffersStream,
}

impl Format {
    /// Whether it holds any number of records, and not one message.
    pub fn is_stream(self) -> bool {
        matches!(self, Self::JsonLines | Self::ProtobufStream | Self::FlatBuffersStream)
    }

    pub(crate) fn is_json(self) -> bool {
        matches!(self, Self::Json | Self::JsonLines)
    }

    pub(crate) fn is_protobuf(self) -> bool {
        matches!(self, Self::Protobuf | Self::ProtobufStream)
    }
}

/// Settings for reading and writing.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Options {
    pub(crate) json_style: Option<JsonStyle>,
    pub(crate) ignore_unknown: bool,
    pub(crate) limits: Limits,
    pub(crate) cpu: Option<Cpu>,
}

impl Options {
    /// The schema's own JSON style, the default limits, and no unknown data ignored.
    pub fn new() -> Self {
        Self::default()
    }

    /// The default is [`JsonStyle::Proto`] for a `.proto` and [`JsonStyle::Flatc`] for a `.fbs`.
    pub fn json_style(self, style: JsonStyle) -> Self {
        Self { json_style: Some(style), ..self }
    }

    /// Drops the fields, slots, keys and enum values that the schema lacks and the target cannot
    /// hold, where they would otherwise be an error.
    pub fn ignore_unknown(self, ignore: bool) -> Self {
        Self { ignore_unknown: ignore, ..self }
    }

    /// Bounds on nesting, size and work.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Overrides the choice of instruction set, so that tests reach all of them.
    #[doc(hidden)]
    pub fn cpu(self, cpu: Cpu) -> Self {
        Self { cpu: Some(cpu), ..self }
    }
}
