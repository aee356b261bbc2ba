//! Chooses what an exported `.fbs` holds, and in which order.

use std::collections::{HashMap, HashSet};

use super::names::flattened;
use crate::export::original::Original;
use crate::mapping::{Definition, Field, Mapping};

/// All definitions but the imported ones of `google.protobuf` that nothing uses: most schemas import
/// `descriptor.proto` only for the sake of options.
///
/// Enums come first, since flatc must know one before it is used. The tables of a namespace stay together,
/// since flatc takes an early bare name and an early full name for two tables. `home` is in the middle.
pub fn definitions(schema: &Original, home: &str) -> Vec<Definition> {
    let (mapping, mut definitions) = (schema.mapping, schema.definitions());
    let is_built_in =
        |&it: &Definition| mapping.is_imported(it) && mapping.full_name(it).starts_with("google.protobuf.");
    let mut pending: Vec<_> = definitions.iter().copied().filter(|it| !is_built_in(it)).collect();
    let mut kept = HashSet::new();
    while let Some(definition) = pending.pop() {
        if kept.insert(definition) {
            pending.extend(used_by(mapping, definition));
        }
    }
    definitions.retain(|it| kept.contains(it));
    let mut ranks = HashMap::from([(home.to_owned(), 0)]);
    definitions.sort_by_cached_key(|&definition| {
        let next = ranks.len() as isize;
        let rank = *ranks.entry(flattened(mapping, definition).namespace).or_insert(next);
        match definition {
            Definition::Enum(_) => (-rank, 0),
            Definition::Message(_) => (rank, 1),
            Definition::Service(_) => (rank, 2),
        }
    });
    definitions
}

fn used_by(mapping: &Mapping, definition: Definition) -> Vec<Definition> {
    match definition {
        Definition::Enum(_) => Vec::new(),
        Definition::Message(index) => {
            let ty =
                |it: &Field| it.message().map(Definition::Message).or(it.enumeration().map(Definition::Enum));
            mapping.messages[index].fields.iter().filter_map(ty).collect()
        }
        Definition::Service(index) => {
            let types = mapping.services[index].methods.iter().flat_map(|it| [it.request, it.response]);
            types.map(Definition::Message).collect()
        }
    }
}
