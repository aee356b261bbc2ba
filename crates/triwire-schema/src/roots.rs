//! The types that a schema's data is likely to be stored as.

use std::collections::HashSet;

use crate::mapping::{Form, Mapping};
use crate::model::Model;

/// The `root_type`, or else the tables of the inputs that no other type has a field of.
pub fn natural_roots(model: &Model, mapping: &Mapping) -> Vec<usize> {
    if let Some(root) = model.root_type() {
        return vec![root.0];
    }
    let mut used = HashSet::new();
    for (ty, message) in mapping.messages.iter().enumerate() {
        // A map's entry belongs to the message around it, which may thus use itself.
        let parent = model.messages.get(ty).and_then(|declared| declared.scope.parent);
        let user = parent.filter(|_| message.form == Form::MapEntry).map_or(ty, |parent| parent.0);
        used.extend(message.fields.iter().filter_map(|field| field.message()).filter(|&ty| ty != user));
    }
    own_tables(model, mapping).filter(|ty| !used.contains(ty)).collect()
}

/// Among how many types a root is chosen. A `root_type` leaves no choice.
pub fn root_choices(model: &Model, mapping: &Mapping) -> usize {
    if model.root_type().is_some() { 1 } else { own_tables(model, mapping).count() }
}

/// The messages and tables that the inputs declare, without those that they import.
pub fn own_tables(model: &Model, mapping: &Mapping) -> impl Iterator<Item = usize> {
    let inputs = model.input_set();
    (0..model.messages.len())
        .filter(move |&ty| inputs.contains(&model.messages[ty].scope.file) && mapping.messages[ty].is_table())
}
