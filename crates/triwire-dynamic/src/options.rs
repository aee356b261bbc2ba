//! How to read and write.

use triwire::internal::simd::Cpu;
use triwire::{JsonStyle, Limits};

/// Settings for reading and writing.
///
/// ```
/// use triwire_dynamic::{JsonStyle, Limits, Options};
///
/// const API: Options = Options::new().json_style(JsonStyle::Plain).limits(Limits::new().max_size(1 << 20));
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Options {
    pub(crate) json_style: Option<JsonStyle>,
    pub(crate) ignore_unknown: bool,
    pub(crate) keeps_bytes: bool,
    pub(crate) limits: Limits,
    pub(crate) cpu: Option<Cpu>,
}

impl Options {
    /// The schema's own JSON style, the default limits, and no unknown data ignored.
    pub const fn new() -> Self {
        Self { json_style: None, ignore_unknown: false, keeps_bytes: false, limits: Limits::new(), cpu: None }
    }

    /// The default is [`JsonStyle::Proto`] for a `.proto` and [`JsonStyle::Flatc`] for a `.fbs`.
    pub const fn json_style(self, style: JsonStyle) -> Self {
        Self { json_style: Some(style), ..self }
    }

    /// Drops the fields, slots, keys and enum values that the schema lacks, whatever the target. Otherwise
    /// Protobuf keeps its own, and losing any is an error.
    ///
    /// Reading then also drops it from each `Any` of a known type, and from each nested FlatBuffer.
    ///
    /// ```
    /// # use triwire_dynamic::{ErrorKind, Format, Message, Options};
    /// # let probe = triwire_dynamic::Schema::from_fbs("table Probe { site: string; depths: [int]; }")?.root()?;
    /// let json = br#"{"site": "north", "owner": "Ada"}"#;
    /// let refused = Message::new(&probe).decode(Format::Json, json).unwrap_err();
    /// assert_eq!(refused.kind(), ErrorKind::UnknownField);
    ///
    /// Message::with_options(&probe, Options::new().ignore_unknown(true)).decode(Format::Json, json)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub const fn ignore_unknown(self, ignore: bool) -> Self {
        Self { ignore_unknown: ignore, ..self }
    }

    /// Bounds on nesting, size and work.
    pub const fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Drops nothing from inside bytes, as generated code drops nothing from an `Any`. Tests compare the two.
    #[doc(hidden)]
    pub const fn keeping_bytes(self) -> Self {
        Self { keeps_bytes: true, ..self }
    }

    /// Overrides the choice of instruction set, so that tests reach all of them.
    #[doc(hidden)]
    pub const fn cpu(self, cpu: Cpu) -> Self {
        Self { cpu: Some(cpu), ..self }
    }
}
