//! One type of a loaded schema.

use std::collections::BTreeSet;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use triwire::JsonStyle;
use triwire::internal::simd::Cpu;
use triwire_schema::mapping::{self, Bare, Count, Field, Required, Style};

use crate::compiled::CompiledPlan;
use crate::job::{Job, Rules};
use crate::{Error, Format, Options, SchemaError};

/// A message of a `.proto` or a table of a `.fbs`. It keeps its schema alive, and clones share it. Types are equal if
/// they are the same one of the same loaded schema.
///
/// [Reflection](crate::reflect) also gives the types of structs, unions and the entries of maps. A message of such a
/// type can be a part of another, but cannot be decoded or encoded by itself.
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

    /// The same type with only the fields that `paths` name, under their own numbers and slots. Reading passes over
    /// all else, unknown fields too, and does not check what it passes over.
    ///
    /// A path is names of the schema or keys of JSON, with dots between them. It goes through all elements of a
    /// list, all values of a map, and a union's members, which it may name or not. It ends at a well-known type.
    ///
    /// ```
    /// use triwire_dynamic::{Converter, Format, Options, Schema};
    ///
    /// let schema = Schema::from_fbs("table Dive { depth: int; note: string; } table Probe { site: string; dives: [Dive]; }")?;
    /// let depths = schema.root()?.select(&["dives.depth"])?;
    ///
    /// let (whole, mut json) = (br#"{"site": "north", "dives": [{"depth": 9, "note": "cold"}]}"#, Vec::new());
    /// Converter::new(&depths, Format::Json, Format::Json, Options::new()).convert(whole, &mut json)?;
    /// assert_eq!(json, br#"{"dives":[{"depth":9}]}"#);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn select(&self, paths: &[impl AsRef<str>]) -> Result<Self, SchemaError> {
        self.selected(paths, Required::LeftOut)
    }

    /// As [`MessageType::select`], but required fields stay too, so that what is written is valid under the whole
    /// schema.
    pub fn select_with_required(&self, paths: &[impl AsRef<str>]) -> Result<Self, SchemaError> {
        self.selected(paths, Required::Kept)
    }

    /// As [`MessageType::select`], but the keys of sorted vectors stay too, by which a comparison pairs their elements.
    #[doc(hidden)]
    pub fn select_with_keys(&self, paths: &[impl AsRef<str>]) -> Result<Self, SchemaError> {
        self.selected(paths, Required::OnlyKeys)
    }

    fn selected(&self, paths: &[impl AsRef<str>], required: Required) -> Result<Self, SchemaError> {
        let paths: Vec<_> = paths.iter().map(AsRef::as_ref).collect();
        let (mapping, index) = self.plan.mapping.select(self.index, &paths, required)?;
        Ok(Self { plan: CompiledPlan::new(mapping), index })
    }

    /// The full names of the fields that a selection has only because they are required.
    #[doc(hidden)]
    pub fn unasked_fields(&self) -> BTreeSet<String> {
        let names = self.plan.mapping.messages.iter().flat_map(|message| {
            let names = message.selection.iter().flat_map(|selection| &selection.unasked);
            names.map(|name| format!("{}.{name}", message.full_name))
        });
        names.collect()
    }

    /// The declared type that it was selected from, or else itself.
    pub(crate) fn whole(&self) -> Self {
        Self { plan: self.plan.clone(), index: self.plan.whole(self.index) }
    }

    /// Fails unless stored data can have a message of this type at its root.
    #[inline]
    pub(crate) fn check_root(&self) -> Result<(), Error> {
        if self.plan.message(self.index).is_table() { Ok(()) } else { Err(self.no_root()) }
    }

    #[cold]
    fn no_root(&self) -> Error {
        Error::invalid(format_args!(
            "`{}` is no message or table, so it cannot be stored by itself",
            self.name()
        ))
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
            store_defaults: options.store_defaults,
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

impl PartialEq for MessageType {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.plan, &other.plan) && self.index == other.index
    }
}

impl Eq for MessageType {}

impl Hash for MessageType {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}

impl fmt::Debug for MessageType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
