//! How messages are stored: an encoding, and for a stream a framing.

use triwire::stream::Framing;

/// A wire format, as one message or as a stream of records.
///
/// ```
/// use triwire_dynamic::{Format, Framing, Message, Schema};
///
/// let mut message = Message::new(&Schema::from_fbs("table Probe { depth: int; }")?.root()?);
/// message.set("depth", 9)?;
///
/// let (mut bare, mut record, mut frame) = (Vec::new(), Vec::new(), Vec::new());
/// message.encode(Format::Protobuf, &mut bare)?;
/// message.encode(Format::ProtobufStream, &mut record)?;
/// message.encode(Format::Protobuf.framed(Framing::Grpc), &mut frame)?;
/// assert_eq!((bare, record, frame), (vec![8, 9], vec![2, 8, 9], vec![0, 0, 0, 0, 2, 8, 9]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Format {
    encoding: Encoding,
    is_stream: bool,
    /// A stream that has none has the framing that is usual for its encoding, which the codecs handle themselves.
    other_framing: Option<Framing>,
    header: Option<Header>,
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

/// What stands before each message, within its frame. Headers are only read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Header {
    /// The header of Confluent's serializers for Kafka: a zero, the id of the schema, and the position of the
    /// message's type in its file. It is an error if another message of the `.proto` has that position.
    Confluent,
    /// The same, for a `.proto` that has its messages in another order than the registered one.
    ConfluentUnchecked,
}

#[allow(non_upper_case_globals, reason = "they are used and matched as the variants of an enum are")]
impl Format {
    /// One JSON value.
    pub const Json: Self = Self::of(Encoding::Json);
    /// One Protobuf message.
    pub const Protobuf: Self = Self::of(Encoding::Protobuf);
    /// One FlatBuffer.
    pub const FlatBuffers: Self = Self::of(Encoding::FlatBuffers);
    /// One message in Protobuf's text format.
    pub const Text: Self = Self::of(Encoding::Text);
    /// JSON values, one to a line.
    pub const JsonLines: Self = Self::Json.as_stream();
    /// Protobuf messages, each after its length as a varint.
    pub const ProtobufStream: Self = Self::Protobuf.as_stream();
    /// Size-prefixed FlatBuffers.
    pub const FlatBuffersStream: Self = Self::FlatBuffers.as_stream();
    /// Messages in Protobuf's text format, each followed by a line `---`. The last one may lack it.
    pub const TextStream: Self = Self::Text.as_stream();
}

impl Format {
    const fn of(encoding: Encoding) -> Self {
        Self { encoding, is_stream: false, other_framing: None, header: None }
    }

    /// A stream of the same messages in `framing`.
    pub fn framed(self, framing: Framing) -> Self {
        let is_usual = self.bare().as_stream().framing() == Some(framing);
        Self { is_stream: true, other_framing: (!is_usual).then_some(framing), ..self }
    }

    /// The same format with a header before each message.
    pub const fn after_header(self, header: Header) -> Self {
        Self { header: Some(header), ..self }
    }

    /// Whether it holds any number of records, and not one message.
    #[inline]
    pub const fn is_stream(self) -> bool {
        self.is_stream
    }

    /// A stream of the same messages, in the usual framing unless it has another.
    #[doc(hidden)]
    pub const fn as_stream(self) -> Self {
        Self { is_stream: true, ..self }
    }

    /// One of its messages, with nothing around it.
    #[doc(hidden)]
    #[inline]
    pub const fn bare(self) -> Self {
        Self::of(self.encoding)
    }

    /// How each message is written.
    #[doc(hidden)]
    #[inline]
    pub const fn encoding(self) -> Encoding {
        self.encoding
    }

    /// How the records are separated, if it is a stream and they are not plain text.
    #[doc(hidden)]
    #[inline]
    pub const fn framing(self) -> Option<Framing> {
        match (self.other_framing, self.encoding) {
            (None, Encoding::Protobuf) if self.is_stream => Some(Framing::Varint),
            (None, Encoding::FlatBuffers) if self.is_stream => Some(Framing::Le32),
            (framing, _) => framing,
        }
    }

    /// What stands before each message.
    #[doc(hidden)]
    #[inline]
    pub const fn header(self) -> Option<Header> {
        self.header
    }

    /// Whether the file is text, which people may save in another encoding.
    #[doc(hidden)]
    pub fn is_text(self) -> bool {
        self.framing().map_or(self.has_names(), |framing| framing.prefix().is_none())
    }

    /// Whether there is more around a message than its codec handles.
    #[doc(hidden)]
    #[inline]
    pub fn has_envelope(self) -> bool {
        self.other_framing.is_some() || self.header.is_some()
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

/// Shows the expression that makes it.
impl std::fmt::Debug for Format {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?}", self.encoding)?;
        match self.other_framing {
            Some(framing) => write!(f, ".framed({framing:?})")?,
            None if !self.is_stream => {}
            None => f.write_str(if self.encoding == Encoding::Json { "Lines" } else { "Stream" })?,
        }
        self.header.map_or(Ok(()), |header| write!(f, ".after_header({header:?})"))
    }
}
