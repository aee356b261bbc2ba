//! How to read and write.

use triwire::internal::rules::json::hex;
use triwire::internal::simd::Cpu;
use triwire::{Error, JsonStyle, Limits};

use crate::MessageType;
use crate::json::options::JsonOptions;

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
    pub(crate) json: JsonOptions,
    pub(crate) ignore_unknown: bool,
    pub(crate) store_defaults: bool,
    pub(crate) keeps_bytes: bool,
    pub(crate) limits: Limits,
    pub(crate) cpu: Option<Cpu>,
}

impl Options {
    /// The schema's own JSON style, the default limits, and no unknown data ignored.
    pub const fn new() -> Self {
        Self {
            json_style: None,
            json: JsonOptions::NONE,
            ignore_unknown: false,
            store_defaults: false,
            keeps_bytes: false,
            limits: Limits::new(),
            cpu: None,
        }
    }

    /// The default is [`JsonStyle::Proto`] for a `.proto` and [`JsonStyle::Flatc`] for a `.fbs`.
    pub const fn json_style(self, style: JsonStyle) -> Self {
        Self { json_style: Some(style), ..self }
    }

    /// JSON also shows the fields without presence that have their default, and empty lists and maps. The `flatc`
    /// style shows what flatc's `--defaults-json` does.
    ///
    /// ```
    /// # use triwire_dynamic::{Format, Message, Options};
    /// let probe = triwire_dynamic::Schema::from_fbs("enum Sky: byte { Clear } table Probe { sky: Sky; }")?.root()?;
    /// let options = Options::new().defaults(true).enum_numbers(true).pretty(true);
    /// let mut json = Vec::new();
    /// Message::with_options(&probe, options).encode(Format::Json, &mut json)?;
    /// assert_eq!(json, b"{\n  \"sky\": 0\n}");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub const fn defaults(self, defaults: bool) -> Self {
        Self { json: JsonOptions { defaults, ..self.json }, ..self }
    }

    /// JSON shows each enum value as its number.
    pub const fn enum_numbers(self, enum_numbers: bool) -> Self {
        Self { json: JsonOptions { enum_numbers, ..self.json }, ..self }
    }

    /// JSON is indented by two spaces. In [`Format::JsonLines`](crate::Format::JsonLines) a record then takes
    /// several lines, which a [`Converter`](crate::Converter) reads back.
    pub const fn pretty(self, pretty: bool) -> Self {
        Self { json: JsonOptions { pretty, ..self.json }, ..self }
    }

    /// JSON spells the fields of bytes that have these names or keys in hex, in every message of the schema of
    /// `ty`, on writing and on reading. It fails for a name that no such field has.
    ///
    /// ```
    /// # use triwire_dynamic::{Converter, Format, Options};
    /// let span = triwire_dynamic::Schema::from_fbs("table Span { trace_id: [ubyte]; }")?.root()?;
    /// let options = Options::new().hex(&span, ["trace_id"])?;
    /// let mut json = Vec::new();
    /// Converter::new(&span, Format::Protobuf, Format::Json, options).convert(b"\x0a\x02\xc0\xde", &mut json)?;
    /// assert_eq!(json, br#"{"trace_id":"c0de"}"#);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn hex(self, ty: &MessageType, names: impl IntoIterator<Item: AsRef<str>>) -> Result<Self, Error> {
        let checked = |name: &str| hex::check_name(name, ty.plan.mapping.hex_names()).map(|()| name.into());
        let names = names.into_iter().map(|name| checked(name.as_ref())).collect::<Result<_, _>>()?;
        Ok(Self { json: self.json.with_hex(names), ..self })
    }

    /// Puts a space before the JSON of each FlexBuffer, which flatc lays out in a way of its own.
    #[doc(hidden)]
    pub const fn marking_flexbuffers(self) -> Self {
        Self { json: JsonOptions { marks_flexbuffers: true, ..self.json }, ..self }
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

    /// A FlatBuffer also stores the scalars and enums without presence that have their default, so that they can be
    /// changed in place. A field that is unset stays so, and a nested FlatBuffer stays as it is.
    pub const fn store_defaults(self, store_defaults: bool) -> Self {
        Self { store_defaults, ..self }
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
