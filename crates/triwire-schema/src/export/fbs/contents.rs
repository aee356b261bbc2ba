//! Chooses what an exported `.fbs` holds, and in which order.

use std::collections::{HashMap, HashSet};

use super::names::flattened;
use crate::export::schema::{Definition, Schema};
use crate::mapping::{Form, Kind, Number};

/// All definitions but the imported ones of `google.protobuf` that nothing uses: most schemas import
/// `descriptor.proto` only for the sake of options.
///
/// Enums come first, since flatc must know one before it is used. The tables of a namespace stay together,
/// since flatc takes an early bare name and an early full name for two tables. `home` is in the middle.
pub fn definitions(schema: &Schema, home: &str) -> Vec<Definition> {
    let is_built_in = |&it: &Definition| {
        schema.is_imported(it) && schema.declaration(it).1.full_name.starts_with("google.protobuf.")
    };
    let mut pending: Vec<_> = schema.definitions().filter(|it| !is_built_in(it)).collect();
    let mut kept = HashSet::new();
    while let Some(definition) = pending.pop() {
        if kept.insert(definition) {
            pending.extend(used_by(schema, definition));
        }
    }
    let mut definitions: Vec<_> = schema.definitions().filter(|it| kept.contains(it)).collect();
    definitions.sort_by_key(|&definition| schema.position(definition));
    let mut ranks = HashMap::from([(home.to_owned(), 0)]);
    definitions.sort_by_cached_key(|&definition| {
        let next = ranks.len() as isize;
        let rank = *ranks.entry(flattened(schema, definition).namespace).or_insert(next);
        match definition {
            Definition::Enum(_) => (-rank, 0),
            Definition::Message(_) => (rank, 1),
            Definition::Service(_) => (rank, 2),
        }
    });
    definitions
}

/// The schema's only message that no other uses, if there is just one.
pub fn root(schema: &Schema) -> Option<Definition> {
    let messages = || (0..schema.mapping.messages.len()).map(Definition::Message);
    let mut used = HashSet::new();
    for (index, message) in schema.model.messages.iter().enumerate() {
        // A map's entry belongs to the message around it, which may thus use itself.
        let is_entry = schema.mapping.messages[index].form == Form::MapEntry;
        let user = message.scope.parent.filter(|_| is_entry).map_or(index, |parent| parent.0);
        let types = used_by(schema, Definition::Message(index));
        used.extend(types.into_iter().filter(|&ty| ty != Definition::Message(user)));
    }
    let mut roots = messages().filter(|it| !schema.is_imported(*it) && !used.contains(it));
    roots.next().filter(|_| roots.next().is_none())
}

fn used_by(schema: &Schema, definition: Definition) -> Vec<Definition> {
    match definition {
        Definition::Enum(_) => Vec::new(),
        Definition::Message(index) => {
            let types = schema.mapping.messages[index].fields.iter().filter_map(|field| match field.kind {
                Kind::Message { index, .. } => Some(Definition::Message(index)),
                Kind::Number(Number { enumeration, .. }) => enumeration.map(Definition::Enum),
                Kind::String { .. } | Kind::Bytes(_) => None,
            });
            types.collect()
        }
        Definition::Service(index) => {
            let types = schema.model.services[index].methods.iter().flat_map(|it| [it.request, it.response]);
            types.map(|ty| Definition::Message(ty.0)).collect()
        }
    }
}
