//! How messages are stored: an encoding, and for a stream a framing.

use triwire::internal::framing::{Framing, Prefix};

/// A wire format, as one message or as a stream of records.
///
/// ```
/// use triwire_dynamic::{Format, Message, Schema};
///
/// let mut message = Message::new(&Schema::from_fbs("table Probe { depth: int; }")?.root()?);
/// message.set("depth", 9)?;
///
/// let (mut bare, mut record) = (Vec::new(), Vec::new());
/// message.encode(Format::Protobuf, &mut bare)?;
/// message.encode(Format::ProtobufStream, &mut record)?;
/// assert_eq!((bare, record), (vec![8, 9], vec![2, 8, 9]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Format {
    encoding: Encoding,
    framing: Option<Framing>,
}

/// How one message is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    /// JSON, in any style.
    Json,
    /// Protobuf's binary format.
    Protobuf,
    /// FlatBuffers.
    FlatBuffers,
    /// Protobuf's text format.
    Text,
}

#[allow(non_upper_case_globals, reason = "they are used and matched as the variants of an enum are")]
impl Format {
    /// One JSON value.
    pub const Json: Self = Self { encoding: Encoding::Json, framing: None };
    /// One Protobuf message.
    pub const Protobuf: Self = Self { encoding: Encoding::Protobuf, framing: None };
    /// One FlatBuffer.
    pub const FlatBuffers: Self = Self { encoding: Encoding::FlatBuffers, framing: None };
    /// One message in Protobuf's text format.
    pub const Text: Self = Self { encoding: Encoding::Text, framing: None };
    /// JSON values, one to a line.
    pub const JsonLines: Self = Self::Json.framed(Framing::Lines);
    /// Protobuf messages, each after its length as a varint.
    pub const ProtobufStream: Self = Self::Protobuf.framed(Framing::Prefixed(Prefix::Varint));
    /// Size-prefixed FlatBuffers.
    pub const FlatBuffersStream: Self = Self::FlatBuffers.framed(Framing::Prefixed(Prefix::LittleEndian));
}

impl Format {
    const fn framed(self, framing: Framing) -> Self {
        Self { framing: Some(framing), ..self }
    }

    /// Whether it holds any number of records, and not one message.
    #[inline]
    pub const fn is_stream(self) -> bool {
        self.framing.is_some()
    }

    /// How each message is written.
    #[doc(hidden)]
    #[inline]
    pub const fn encoding(self) -> Encoding {
        self.encoding
    }

    /// How the records are separated, if it is a stream.
    #[doc(hidden)]
    #[inline]
    pub const fn framing(self) -> Option<Framing> {
        self.framing
    }

    /// Whether it gives fields by their names.
    #[inline]
    pub(crate) fn has_names(self) -> bool {
        matches!(self.encoding, Encoding::Json | Encoding::Text)
    }

    /// Whether it is Protobuf, in binary or as text, and so has room for unknown fields and lax strings.
    #[inline]
    pub(crate) fn is_protobuf(self) -> bool {
        matches!(self.encoding, Encoding::Protobuf | Encoding::Text)
    }
}

/// Shows the name of the constant.
impl std::fmt::Debug for Format {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let framing = match self.framing {
            None => "",
            Some(Framing::Lines) => "Lines",
            Some(Framing::Prefixed(_)) => "Stream",
        };
        write!(f, "{:?}{framing}", self.encoding)
    }
}
