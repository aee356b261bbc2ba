//! The types that a schema's data is likely to be stored as.

use std::collections::HashSet;

use super::{Definition, Field, Form, Mapping};

impl Mapping {
    /// The `root_type`, or else the tables of the inputs that no other type has a field of.
    pub fn natural_roots(&self) -> Vec<usize> {
        if let Some(root) = self.root_type {
            return vec![root];
        }
        let mut used = HashSet::new();
        for (ty, message) in self.messages.iter().enumerate() {
            // A map's entry counts as part of its message, so a message with a map of itself can still be a
            // root.
            let user = message.scope.parent.filter(|_| message.form == Form::MapEntry).unwrap_or(ty);
            used.extend(message.fields.iter().filter_map(Field::message).filter(|&ty| ty != user));
        }
        self.own_tables().filter(|ty| !used.contains(ty)).collect()
    }

    /// How many types the root was chosen from, which is 1 if there is a `root_type`.
    pub fn root_choices(&self) -> usize {
        if self.root_type.is_some() { 1 } else { self.own_tables().count() }
    }

    /// The messages and tables that the inputs declare, without those that they import.
    pub fn own_tables(&self) -> impl Iterator<Item = usize> {
        (0..self.messages.len())
            .filter(|&ty| !self.is_imported(Definition::Message(ty)) && self.messages[ty].is_table())
    }
}
