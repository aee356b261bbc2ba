//! Where the model declares what the mapping holds, for the names, comments and defaults that only it has.

use std::collections::HashMap;

use crate::model::{Constant, Field, Item, MessageId, Model, Scope};

/// The declaration of a message or a union of the mapping.
pub fn declared(model: &Model, ty: usize) -> (&Item, &Scope) {
    match model.messages.get(ty) {
        Some(message) => (&message.item, &message.scope),
        None => {
            (&model.unions[ty - model.messages.len()].item, &model.unions[ty - model.messages.len()].scope)
        }
    }
}

pub struct Origins<'a> {
    model: &'a Model,
    extensions: HashMap<MessageId, Vec<&'a Field>>,
}

impl<'a> Origins<'a> {
    pub fn new(model: &'a Model) -> Self {
        let mut extensions = HashMap::<_, Vec<_>>::new();
        for extension in &model.extensions {
            extensions.entry(extension.extends).or_default().push(&extension.field);
        }
        Self { model, extensions }
    }

    /// The declaration and the declared default of each field of a type, in the order of the mapping.
    pub fn fields(&self, ty: usize) -> impl Iterator<Item = (&'a Item, Option<&'a Constant>)> + use<'a> {
        let mut fields: Vec<(i128, _, _)> = match self.model.messages.get(ty) {
            Some(message) => {
                let extensions = self.extensions.get(&MessageId(ty)).into_iter().flatten().copied();
                let all = message.fields.iter().chain(extensions);
                all.map(|field| (field.id.into(), &field.item, field.default.as_ref())).collect()
            }
            None => {
                let members = &self.model.unions[ty - self.model.messages.len()].members;
                members.iter().map(|member| (member.tag, &member.item, None)).collect()
            }
        };
        fields.sort_by_key(|field| field.0);
        fields.into_iter().map(|(_, item, default)| (item, default))
    }
}
