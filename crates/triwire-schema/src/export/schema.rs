//! A mapping, together with the declarations that it came from.

use std::collections::{HashMap, HashSet};

use super::comments;
use crate::mapping::{Format, Mapping};
use crate::model::{Constant, FileId, Item, Model, Scope};

pub struct Schema<'a> {
    pub model: &'a Model,
    pub mapping: Mapping,
    /// For each message of the mapping, in the order of its fields.
    pub members: Vec<Vec<Member<'a>>>,
    inputs: HashSet<FileId>,
    /// For each enum, the first name of each word.
    value_names: Vec<HashMap<u64, &'a str>>,
}

/// The declaration of a field, an extension or a member of a union.
pub struct Member<'a> {
    pub item: &'a Item,
    /// Its number, slot or tag in its own language.
    pub id: i128,
    pub default: Option<&'a Constant>,
}

/// Something that has a name of its own, by its position in the mapping or, for a service, in the model.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Definition {
    Message(usize),
    Enum(usize),
    Service(usize),
}

impl<'a> Schema<'a> {
    pub fn new(model: &'a Model) -> Self {
        let value_names = model.enums.iter().map(|declared| {
            declared.values.iter().rev().map(|value| (value.number as u64, &*value.item.name)).collect()
        });
        Self {
            model,
            mapping: Mapping::new(model),
            members: members(model),
            inputs: model.input_set(),
            value_names: value_names.collect(),
        }
    }

    pub fn definitions(&self) -> impl Iterator<Item = Definition> + use<> {
        let enums = (0..self.model.enums.len()).map(Definition::Enum);
        let messages = (0..self.mapping.messages.len()).map(Definition::Message);
        enums.chain(messages).chain((0..self.model.services.len()).map(Definition::Service))
    }

    pub fn declaration(&self, definition: Definition) -> (&'a Item, &'a Scope) {
        let Model { messages, unions, enums, services, .. } = self.model;
        match definition {
            Definition::Message(index) => match index.checked_sub(messages.len()) {
                Some(index) => (&unions[index].item, &unions[index].scope),
                None => (&messages[index].item, &messages[index].scope),
            },
            Definition::Enum(index) => (&enums[index].item, &enums[index].scope),
            Definition::Service(index) => (&services[index].item, &services[index].scope),
        }
    }

    /// Whether it comes from an import, and not from a file that was asked for.
    pub fn is_imported(&self, definition: Definition) -> bool {
        !self.inputs.contains(&self.declaration(definition).1.file)
    }

    /// Sorts as the source does, with the files that were asked for first.
    pub fn position(&self, definition: Definition) -> impl Ord + use<> {
        let (item, scope) = self.declaration(definition);
        (self.is_imported(definition), scope.file, item.span.start)
    }

    pub fn value_name(&self, enumeration: usize, word: u64) -> Option<&'a str> {
        self.value_names[enumeration].get(&word).copied()
    }

    pub fn comment(&self, item: &Item) -> String {
        comments::of(item, &self.model.sources, self.mapping.own_format == Format::FlatBuffers)
    }

    /// The files that were asked for, without their folders, which differ from machine to machine.
    pub fn input_names(&self) -> String {
        let name = |&input: &FileId| self.model[input].name.rsplit(['/', '\\']).next().unwrap_or_default();
        self.model.inputs.iter().map(name).collect::<Vec<_>>().join(", ")
    }
}

fn members(model: &Model) -> Vec<Vec<Member<'_>>> {
    let mut members: Vec<Vec<_>> = model.messages.iter().map(|_| Vec::new()).collect();
    let own = model.messages.iter().enumerate();
    let own = own.flat_map(|(index, message)| message.fields.iter().map(move |field| (index, field)));
    for (index, field) in own.chain(model.extensions.iter().map(|it| (it.extends.0, &it.field))) {
        members[index].push(Member {
            item: &field.item,
            id: field.id.into(),
            default: field.default.as_ref(),
        });
    }
    members.extend(model.unions.iter().map(|union| {
        union.members.iter().map(|it| Member { item: &it.item, id: it.tag, default: None }).collect()
    }));
    members.iter_mut().for_each(|members| members.sort_by_key(|member| member.id));
    members
}
