//! Indexes of the model, so that reading an option takes no time that grows with the schema.

use std::collections::{HashMap, HashSet};

use super::Settings;
use super::usage::{Support, Usage};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{EnumId, EnumValue, Extension, Item, MessageId, Model, Presence, Span, Type};

#[derive(Default)]
pub struct Catalog {
    /// By the span of a declaration's name, where its options say anything.
    usages: HashMap<Span, Usage>,
    /// Positions in an enum. A number stands for the first value that has it.
    values_by_name: HashMap<(EnumId, String), usize>,
    values_by_number: HashMap<(EnumId, i128), usize>,
    /// The distinct lifetimes of each enum's values. There are few, however many values the enum has.
    value_supports: HashMap<EnumId, Vec<Support>>,
    /// The extensions that are declared in their own type, by extendee and type.
    set_items: HashMap<(MessageId, MessageId), usize>,
    /// An index of fields for each message that an option has used.
    shapes: HashMap<MessageId, Shape>,
}

/// The fields of a message, as positions in its list.
pub struct Shape {
    pub by_name: HashMap<String, usize>,
    /// The other names that text format takes: a group's type name, or a reserved name, which maps to `None`.
    pub in_text_format: HashMap<String, Option<usize>>,
    pub required: Vec<usize>,
}

impl Catalog {
    pub fn add_usage(&mut self, name: Span, settings: &Settings) -> Result<()> {
        let usage = Usage::read(settings)?;
        if usage != Usage::default() {
            self.usages.insert(name, usage);
        }
        Ok(())
    }

    pub fn add_enum(&mut self, id: EnumId, values: &[EnumValue]) {
        for (position, value) in values.iter().enumerate() {
            self.values_by_name.insert((id, value.item.name.clone()), position);
            self.values_by_number.entry((id, value.number)).or_insert(position);
        }
        let mut seen = HashSet::from([Default::default()]);
        let supports = values.iter().map(|value| self.usage(&value.item).support);
        let supports = supports.filter(|support| seen.insert(support.lifetime)).collect();
        self.value_supports.insert(id, supports);
    }

    /// Refuses a field whose enum has values that outlive it.
    pub fn check_lifetimes(&self, field: &Item, id: EnumId) -> Result<()> {
        let outer = self.usage(field).support;
        self.value_supports[&id].iter().try_for_each(|value| value.check_within(outer))
    }

    pub fn add_extension(&mut self, position: usize, extension: &Extension) {
        if let Some(parent) = extension.scope.parent.filter(|&id| extension.field.ty == Type::Message(id)) {
            self.set_items.entry((extension.extends, parent)).or_insert(position);
        }
    }

    pub(super) fn usage(&self, item: &Item) -> Usage {
        self.usages.get(&item.span).copied().unwrap_or_default()
    }

    /// The position of the value that is named at `span`.
    pub fn value_named(&self, model: &Model, id: EnumId, name: &str, span: Span) -> Result<usize> {
        self.values_by_name.get(&(id, name.to_owned())).copied().ok_or_else(|| {
            Diagnostic::new(span, format!("`{}` has no value `{name}`", model[id].item.name))
                .suggest(name, model[id].values.iter().map(|value| value.item.name.as_str()))
        })
    }

    pub(super) fn value_numbered(&self, id: EnumId, number: i128) -> Option<usize> {
        self.values_by_number.get(&(id, number)).copied()
    }

    /// The extension of a MessageSet that text format may call by its type.
    pub(super) fn set_item(&self, set: MessageId, ty: MessageId) -> Option<usize> {
        self.set_items.get(&(set, ty)).copied()
    }

    pub(super) fn shape(&mut self, model: &Model, id: MessageId) -> &Shape {
        self.shapes.entry(id).or_insert_with(|| {
            let fields = || model[id].fields.iter().enumerate();
            let groups =
                fields().filter_map(|(at, it)| Some((model.group_name(id, it)?.to_owned(), Some(at))));
            let reserved = model[id].reserved.names.iter().map(|name| (name.clone(), None));
            Shape {
                by_name: fields().map(|(at, it)| (it.item.name.clone(), at)).collect(),
                in_text_format: reserved.chain(groups).collect(),
                required: fields().filter(|it| it.1.presence == Presence::Required).map(|it| it.0).collect(),
            }
        })
    }
}
