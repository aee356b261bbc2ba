//! Messages.

use std::collections::{HashMap, HashSet};

use super::field::Owner;
use super::{Context, FileLinker, strict_export};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{Field, Form, Item, Message, MessageId, Span, Visibility};
use crate::proto::edition::PROTO3;
use crate::proto::features::{Exports, Style};
use crate::proto::names;
use crate::proto::numbers::options::MAP_ENTRY;
use crate::proto::options::Target;
use crate::proto::ranges::{MAX_FIELD_NUMBER, MAX_MESSAGE_SET_NUMBER, Reservations};
use crate::proto::symbols::Kind;
use crate::proto::tree::{self, Number};
use crate::proto::wire::encode;

/// The parts of a declared message that are linked later, once all types are known.
pub struct Body {
    id: MessageId,
    context: Context,
    fields: Vec<tree::Field>,
    oneofs: Vec<Item>,
    checks_json: bool,
}

impl FileLinker<'_> {
    /// Adds a message to the model, without its fields and oneofs.
    pub(super) fn declare_message(&mut self, mut tree: tree::Message) -> Result<Body> {
        let (id, mut outer) = (MessageId(self.model.messages.len()), self.context(tree.parent));
        if tree.is_map_entry {
            // An entry's name is derived from the field's, whose style is checked separately.
            outer.features.style = Style::Legacy;
        }
        let (inner, settings) = self.declare(&mut tree.item, (Target::Message, Kind::Message(id)), outer)?;
        let scope = self.type_scope(&tree.item, inner.symbol, outer, tree.visibility)?;
        if tree.visibility == Visibility::Export
            && tree.parent.is_some()
            && outer.features.exports == Exports::Strict
        {
            return Err(strict_export(&tree.item));
        }
        let (form, max) = match settings.enabled("message_set_wire_format") {
            Some(span) => (self.message_set(&tree, span)?, MAX_MESSAGE_SET_NUMBER),
            None if tree.is_map_entry => {
                let options = encode(|out| out.flag(MAP_ENTRY, true))?;
                self.model.details.options.entry((Target::Message, tree.item.span)).or_insert(options);
                (Form::MapEntry, MAX_FIELD_NUMBER)
            }
            None => (Form::Table, MAX_FIELD_NUMBER),
        };
        let (reservations, reserved) = Reservations::new(&tree.reserved, max)?;
        let extension_ranges = self.extension_ranges(id, tree.extension_ranges, max, &reservations, outer)?;
        self.check_numbers(id, &tree.fields, &reservations)?;

        let (item, fields, oneofs) = (tree.item, Vec::new(), Vec::new());
        self.model.messages.push(Message { item, scope, form, fields, oneofs, extension_ranges, reserved });
        let context = Context { message: Some(id), ..inner };
        self.contexts.push(context);
        let checks_json = settings.enabled("deprecated_legacy_json_field_conflicts").is_none();
        Ok(Body { id, context, fields: tree.fields, oneofs: tree.oneofs, checks_json })
    }

    fn message_set(&self, tree: &tree::Message, option: Span) -> Result<Form> {
        if self.edition == PROTO3 {
            return Err(Diagnostic::new(option, "a MessageSet is not allowed in proto3"));
        }
        if let Some(field) = tree.fields.first() {
            let error = Diagnostic::new(field.item.span, "a MessageSet has only extensions, not fields");
            return Err(error.related(option, "this makes it a MessageSet"));
        }
        Ok(Form::MessageSet)
    }

    fn check_numbers(
        &self,
        id: MessageId,
        fields: &[tree::Field],
        reservations: &Reservations,
    ) -> Result<()> {
        let extension_ranges = self.shared.extension_ranges.get(&id);
        let mut taken = HashMap::new();
        for field in fields {
            let Number { value, span } = field.number;
            reservations.check(&field.item, field.number)?;
            if let Some(range) = extension_ranges.and_then(|ranges| ranges.get(value)) {
                let error = Diagnostic::new(span, format!("the number {value} is set aside for extensions"));
                return Err(error.related(range.span, "in this range"));
            }
            if let Some(first) = taken.insert(value, field) {
                let error = Diagnostic::new(span, format!("the field number {value} is used twice"));
                return Err(error.related(first.number.span, format!("first by `{}`", first.item.name)));
            }
        }
        Ok(())
    }

    pub(super) fn message_body(
        &mut self,
        Body { id, context, fields, mut oneofs, checks_json }: Body,
    ) -> Result<()> {
        let items = fields.iter().map(|field| &field.item).chain(&oneofs);
        let siblings: HashSet<_> = items.map(|item| item.name.clone()).collect();
        let check_accessors = |item: &Item, style| match style {
            Style::Of2026 => names::check_accessors(item, &siblings),
            _ => Ok(()),
        };

        let mut oneof_features = Vec::new();
        for oneof in &mut oneofs {
            let features = self.declare(oneof, (Target::Oneof, Kind::Oneof), context)?.0.features;
            check_accessors(oneof, features.style)?;
            oneof_features.push(features);
        }
        let owner = if self.model[id].form == Form::MapEntry { Owner::MapEntry } else { Owner::Message };
        let link = |tree: tree::Field| {
            let features = tree.oneof.map_or(context.features, |index| oneof_features[index]);
            let (field, features) = self.field(tree, owner, Context { features, ..context })?;
            check_accessors(&field.item, features.style).map(|()| field)
        };
        let fields = fields.into_iter().map(link).collect::<Result<Vec<Field>>>()?;
        for (name, field) in names::synthetic_oneofs(&fields, &oneofs) {
            let defined = self.shared.symbols.define(context.symbol, &name, field.item.span, Kind::Oneof);
            defined.map_err(|error| {
                error.help(format!("an `optional` field implies a oneof called `{name}`"))
            })?;
        }
        if checks_json {
            names::check_json(&fields, context.features.lax_json)?;
        }
        (self.model[id].fields, self.model[id].oneofs) = (fields, oneofs);
        Ok(())
    }
}
