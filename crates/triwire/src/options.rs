//! How a generated type is read or written.

use crate::internal::json::layout::indent;
use crate::internal::mem::output::Output;
use crate::internal::simd::Cpu;
use crate::typed::json::{FillIn, fill_in};
use crate::well_known::AnyType;
use crate::{JsonStyle, Limits, Result};

type Indent = fn(&mut Output<'_>, &Limits) -> Result<()>;

/// Settings, which the methods whose names end in `_with` borrow, and which readers and writers keep.
///
/// ```
/// use triwire::{JsonStyle, Limits, Options};
///
/// const API: Options = Options::new().json_style(JsonStyle::Plain).limits(Limits::new().max_size(1 << 20));
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Options {
    pub(crate) limits: Limits,
    pub(crate) json_style: Option<JsonStyle>,
    // These two are functions, so that only a program that asks for them has their code.
    pub(crate) fill_in: Option<FillIn>,
    pub(crate) indent: Option<Indent>,
    pub(crate) enum_numbers: bool,
    pub(crate) hex: &'static [&'static str],
    pub(crate) ignore_unknown: bool,
    pub(crate) store_defaults: bool,
    pub(crate) framed: bool,
    pub(crate) any_types: &'static [AnyType],
    pub(crate) cpu: Option<Cpu>,
}

impl Options {
    /// One bare message, the default limits, the schema's own JSON style, and no unknown data ignored.
    pub const fn new() -> Self {
        Self {
            limits: Limits::new(),
            json_style: None,
            fill_in: None,
            indent: None,
            enum_numbers: false,
            hex: &[],
            ignore_unknown: false,
            store_defaults: false,
            framed: false,
            any_types: &[],
            cpu: None,
        }
    }

    /// Bounds on nesting, size and work.
    pub const fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// The default is [`JsonStyle::Proto`] for a type of a `.proto` and [`JsonStyle::Flatc`] for one of a `.fbs`,
    /// unless its file has the mark `triwire_plain`, as an inferred one does.
    pub const fn json_style(self, style: JsonStyle) -> Self {
        Self { json_style: Some(style), ..self }
    }

    /// JSON also shows the fields without presence that have their default, and empty lists and maps. The `flatc`
    /// style shows what flatc's `--defaults-json` does.
    pub const fn defaults(self, defaults: bool) -> Self {
        Self { fill_in: if defaults { Some(fill_in) } else { None }, ..self }
    }

    /// JSON shows each enum value as its number.
    pub const fn enum_numbers(self, enum_numbers: bool) -> Self {
        Self { enum_numbers, ..self }
    }

    /// JSON is indented by two spaces, unless it is [framed](Options::framed) as a line.
    pub const fn pretty(self, pretty: bool) -> Self {
        Self { indent: if pretty { Some(indent) } else { None }, ..self }
    }

    /// JSON spells the fields of bytes that have these names or keys in hex, in every message, on writing and on
    /// reading. Both fail for a name that no such field has.
    ///
    /// ```
    /// use triwire::well_known::BytesValue;
    /// use triwire::{Options, prelude::*};
    ///
    /// let id = BytesValue { value: vec![0xc0, 0xde], ..Default::default() };
    /// assert_eq!(id.to_json_with(&Options::new().hex(&["value"]))?, r#""c0de""#);
    /// # Ok::<(), triwire::Error>(())
    /// ```
    pub const fn hex(self, names: &'static [&'static str]) -> Self {
        Self { hex: names, ..self }
    }

    /// Drops all data that the schema lacks, on reading and on writing. Otherwise an unknown name in JSON is an
    /// error, and a message keeps the rest in its [`UnknownFields`](crate::UnknownFields).
    pub const fn ignore_unknown(self, ignore: bool) -> Self {
        Self { ignore_unknown: ignore, ..self }
    }

    /// A FlatBuffer also stores the scalars and enums without presence that have their default, so that
    /// [`Table::locate`](crate::Table::locate) finds them all. A field that is unset stays so.
    pub const fn store_defaults(self, store_defaults: bool) -> Self {
        Self { store_defaults, ..self }
    }

    /// Makes the message one record of a stream: Protobuf after its length as a varint, a FlatBuffer with
    /// a size prefix, or a line of JSON.
    pub const fn framed(self, framed: bool) -> Self {
        Self { framed, ..self }
    }

    /// Further types that an `Any` may hold in JSON. It always knows those that were generated together
    /// with the root message.
    pub const fn any_types(self, any_types: &'static [AnyType]) -> Self {
        Self { any_types, ..self }
    }

    /// Overrides the choice of instruction set, so that tests reach all of them.
    #[doc(hidden)]
    pub const fn cpu(self, cpu: Cpu) -> Self {
        Self { cpu: Some(cpu), ..self }
    }

    #[inline(always)]
    pub(crate) fn chosen_cpu(&self) -> Cpu {
        self.cpu.unwrap_or_else(Cpu::detect)
    }
}
