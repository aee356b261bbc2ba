//! Loads a schema, and finds its message types.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use triwire::JsonStyle;
use triwire::spelling::closest;
use triwire_schema::Compiler;
use triwire_schema::mapping::{Bare, Count, Field, Form, Mapping, Style};
use triwire_schema::model::Model;

use crate::SchemaError;
use crate::plan::Plan;

/// A compiled `.proto` or `.fbs`, with all that it imports. Clones share it.
#[derive(Clone)]
pub struct Schema {
    pub(crate) plan: Arc<Plan>,
    /// The types that [`Schema::root`] may mean.
    roots: Arc<[usize]>,
}

/// A message of a `.proto` or a table of a `.fbs`. It keeps its schema alive, and clones share it.
#[derive(Clone)]
pub struct MessageType {
    pub(crate) plan: Arc<Plan>,
    pub(crate) index: usize,
}

/// Settings for compiling a schema.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SchemaOptions(Compiler);

impl SchemaOptions {
    /// No include folder, and the default limit.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a folder to search for imports. A schema's own folder is searched last.
    pub fn include(self, folder: impl Into<PathBuf>) -> Self {
        Self(self.0.include(folder))
    }

    /// How deep the declarations of messages, and structs, may nest. The default is 31.
    ///
    /// The values of options may nest as deep, or 100 levels if that is more.
    pub fn max_depth(self, levels: u32) -> Self {
        Self(self.0.max_depth(levels as usize))
    }
}

impl Schema {
    /// Compiles a `.proto`, a `.fbs`, a descriptor set or a `.bfbs`. Imports are looked for in its folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, SchemaError> {
        Self::load_with(path, &SchemaOptions::new())
    }

    /// As [`Schema::load`], with options.
    pub fn load_with(path: impl AsRef<Path>, options: &SchemaOptions) -> Result<Self, SchemaError> {
        options.0.compile(&[path]).map(|model| Self::new(&model))
    }

    /// Compiles the text of a `.proto`. It may import the well-known types.
    pub fn from_proto(text: &str) -> Result<Self, SchemaError> {
        Self::from_proto_with(text, &SchemaOptions::new())
    }

    /// As [`Schema::from_proto`], with options.
    pub fn from_proto_with(text: &str, options: &SchemaOptions) -> Result<Self, SchemaError> {
        options.0.compile_text("schema.proto", text.as_bytes()).map(|model| Self::new(&model))
    }

    /// Compiles the text of a `.fbs`.
    pub fn from_fbs(text: &str) -> Result<Self, SchemaError> {
        Self::from_fbs_with(text, &SchemaOptions::new())
    }

    /// As [`Schema::from_fbs`], with options.
    pub fn from_fbs_with(text: &str, options: &SchemaOptions) -> Result<Self, SchemaError> {
        options.0.compile_text("schema.fbs", text.as_bytes()).map(|model| Self::new(&model))
    }

    /// For a schema that is compiled already.
    #[doc(hidden)]
    pub fn new(model: &Model) -> Self {
        Self::with_mapping(model, Mapping::new(model))
    }

    /// For the mapping of `model`, after it was changed to follow a habit of protoc or flatc.
    #[doc(hidden)]
    pub fn with_mapping(model: &Model, mapping: Mapping) -> Self {
        let roots = match model.inputs.iter().find_map(|&input| model[input].root_type) {
            Some(root) => [root.0].into(),
            None => unused_types(model, &mapping).into(),
        };
        Self { plan: Arc::new(Plan::new(mapping)), roots }
    }

    /// The type that has this full name, or the only one whose name ends in it.
    pub fn message(&self, name: &str) -> Result<MessageType, SchemaError> {
        let name = name.strip_prefix('.').unwrap_or(name);
        if let Some(index) = self.plan.find(name) {
            return Ok(self.ty(index));
        }
        let full_name = |index: usize| self.plan.message(index).full_name.as_str();
        let ends_in_name =
            |&index: &usize| full_name(index).strip_suffix(name).is_some_and(|rest| rest.ends_with('.'));
        let cause = match &self.plan.roots().filter(ends_in_name).collect::<Vec<_>>()[..] {
            &[index] => return Ok(self.ty(index)),
            [] => {
                let names = || self.plan.roots().map(full_name);
                let hint = closest(name, names().chain(names().filter_map(|name| name.rsplit('.').next())));
                let hint = hint.map_or(String::new(), |hint| format!("; did you mean `{hint}`?"));
                format!("the schema has no message or table `{name}`{hint}")
            }
            several => format!("`{name}` is ambiguous: it may mean {}", self.list(several)),
        };
        Err(SchemaError::new(cause))
    }

    /// The schema's `root_type`, or else its only message that no other uses. If all are used, it is `Root`.
    pub fn root(&self) -> Result<MessageType, SchemaError> {
        Err(SchemaError::new(match &*self.roots {
            &[index] => return Ok(self.ty(index)),
            [] => "the schema has no root: it declares no message or table that no other uses".into(),
            several => format!("the schema has several possible roots: {}", self.list(several)),
        }))
    }

    fn ty(&self, index: usize) -> MessageType {
        MessageType { plan: self.plan.clone(), index }
    }

    fn list(&self, types: &[usize]) -> String {
        const SHOWN: usize = 8;
        let names =
            types.iter().take(SHOWN).map(|&index| format!("`{}`", self.plan.message(index).full_name));
        let more = (types.len() > SHOWN).then(|| format!("and {} more", types.len() - SHOWN));
        names.chain(more).collect::<Vec<_>>().join(", ")
    }
}

/// The types of the file itself that no other type has a field of.
fn unused_types(model: &Model, mapping: &Mapping) -> Vec<usize> {
    let mut used = HashSet::new();
    for (index, message) in mapping.messages.iter().enumerate() {
        // A map's entry belongs to the message around it, which may thus use itself.
        let parent = model.messages.get(index).and_then(|declared| declared.scope.parent);
        let user = parent.filter(|_| message.form == Form::MapEntry).map_or(index, |parent| parent.0);
        used.extend(message.fields.iter().filter_map(|field| field.message()).filter(|&ty| ty != user));
    }
    let inputs = model.input_set();
    let is_own = |index: usize| inputs.contains(&model.messages[index].scope.file);
    let is_root = |&index: &usize| {
        is_own(index) && !used.contains(&index) && Plan::can_be_root(&mapping.messages[index])
    };
    let roots: Vec<_> = (0..model.messages.len()).filter(is_root).collect();
    // Where all are used, the root is among types that use each other, and only its name can tell.
    let is_named_root = |&index: &usize| is_own(index) && model.messages[index].item.name == "Root";
    if roots.is_empty() { (0..model.messages.len()).filter(is_named_root).collect() } else { roots }
}

impl MessageType {
    /// The full name, such as `weather.Report`.
    pub fn name(&self) -> &str {
        &self.plan.message(self.index).full_name
    }

    /// The style of its JSON, unless [`Options`](crate::Options) name another.
    pub fn json_style(&self) -> JsonStyle {
        match self.plan.mapping.own_style {
            Style::Flatc => JsonStyle::Flatc,
            _ => JsonStyle::Proto,
        }
    }

    /// Whether its JSON is sure to be an object.
    pub(crate) fn json_is_object(&self, style: JsonStyle) -> bool {
        let message = self.plan.message(self.index);
        match message.bare.filter(|_| style == JsonStyle::Plain) {
            Some(form) => form == Bare::Collection && message.fields[0].count == Count::Map,
            None if message.well_known.is_none() => true,
            None => matches!(self.name(), "google.protobuf.Any" | "google.protobuf.Struct"),
        }
    }

    /// Whether its schema has marks that only the `plain` style heeds.
    #[doc(hidden)]
    pub fn is_marked_for_plain(&self) -> bool {
        let has_own_key = |field: &Field| {
            let key = field.json_name(Style::Plain);
            key != field.name && key != field.json_name(Style::Proto)
        };
        let mut messages = self.plan.mapping.messages.iter();
        messages.any(|message| message.bare.is_some() || message.fields.iter().any(has_own_key))
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.plan.roots().map(|index| self.ty(index))).finish()
    }
}

impl fmt::Debug for MessageType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
