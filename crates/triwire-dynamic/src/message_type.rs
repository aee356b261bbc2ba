//! One type of a loaded schema.

use std::fmt;
use std::sync::Arc;

use triwire::JsonStyle;
use triwire::internal::simd::Cpu;
use triwire_schema::mapping::{self, Bare, Count, Field, Style};

use crate::compiled::CompiledPlan;
use crate::job::{Job, Rules};
use crate::{Format, Options};

/// A message of a `.proto` or a table of a `.fbs`. It keeps its schema alive, and clones share it.
///
/// ```
/// use triwire_dynamic::{Message, MessageType, Schema};
///
/// let probe: MessageType = Schema::from_fbs("namespace sea; table Probe { site: string; }")?.root()?;
/// assert_eq!(Message::new(&probe).ty().name(), "sea.Probe");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct MessageType {
    pub(crate) plan: Arc<CompiledPlan>,
    pub(crate) index: usize,
}

impl MessageType {
    /// The full name, such as `weather.Report`.
    pub fn name(&self) -> &str {
        &self.plan.message(self.index).full_name
    }

    #[inline]
    pub(crate) fn rules(&self, options: &Options) -> Rules {
        Rules {
            cpu: options.cpu.unwrap_or_else(Cpu::detect),
            style: options.json_style.unwrap_or(self.json_style()).into(),
            json: options.json,
            keep_unknown: false,
            reject_unknown: !options.ignore_unknown,
            scrubs: options.ignore_unknown && !options.keeps_bytes && self.plan.has_inner_messages,
            keep_bad_text: true,
            limits: options.limits,
            levels: options.limits.levels(),
            budget: u64::MAX,
            is_nested: false,
        }
    }

    #[inline(always)]
    pub(crate) fn job<'a>(&'a self, rules: &'a Rules) -> Job<'a> {
        Job { plan: &self.plan, ty: self.index, rules }
    }

    /// The style of its JSON, unless [`Options`] name another.
    #[doc(hidden)]
    #[inline]
    pub fn json_style(&self) -> JsonStyle {
        self.plan.message(self.index).own_style.into()
    }

    /// The binary format that the language of its schema was made for.
    #[doc(hidden)]
    pub fn own_format(&self) -> Format {
        match self.plan.mapping.own_format {
            mapping::Format::Protobuf => Format::Protobuf,
            mapping::Format::FlatBuffers => Format::FlatBuffers,
        }
    }

    /// Whether its JSON is sure to be an object.
    pub(crate) fn json_is_object(&self, style: JsonStyle) -> bool {
        let message = self.plan.message(self.index);
        match message.bare.filter(|_| style == JsonStyle::Plain) {
            Some(Bare::Open) => true,
            Some(form) => form == Bare::Collection && message.fields[0].count == Count::Map,
            None if message.well_known.is_none() => true,
            None => matches!(self.name(), "google.protobuf.Any" | "google.protobuf.Struct"),
        }
    }

    /// Whether its schema has marks that only the `plain` style heeds, and has another style for its own.
    #[doc(hidden)]
    pub fn is_marked_for_plain(&self) -> bool {
        let has_own_key = |field: &Field| {
            let key = field.json_name(Style::Plain);
            key != field.name && key != field.json_name(Style::Proto)
        };
        let mut messages = self.plan.mapping.messages.iter();
        self.json_style() != JsonStyle::Plain
            && messages.any(|message| message.bare.is_some() || message.fields.iter().any(has_own_key))
    }
}

impl fmt::Debug for MessageType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
