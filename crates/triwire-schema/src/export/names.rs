//! Keeps names apart.

use std::collections::HashSet;

/// The identifiers of one scope: names, and what generated code derives from them.
#[derive(Default)]
pub struct Taken(HashSet<String>);

impl Taken {
    /// Takes all of `identifiers`, or none if one is taken already.
    pub fn take(&mut self, identifiers: impl IntoIterator<Item = String>) -> bool {
        let identifiers: Vec<_> = identifiers.into_iter().collect();
        let are_free = !identifiers.iter().any(|identifier| self.0.contains(identifier));
        if are_free {
            self.0.extend(identifiers);
        }
        are_free
    }
}

/// The first of `name`, `name_`, `name_2`, `name_3` and so on that `accept` accepts.
pub fn first_variant(name: &str, mut accept: impl FnMut(&str) -> bool) -> String {
    (0..).map(|count| variant(name, count)).find(|it| accept(it)).expect("a schema has fewer names than that")
}

pub fn variant(name: &str, count: u32) -> String {
    match count {
        0 => name.to_owned(),
        1 => format!("{name}_"),
        _ => format!("{name}_{count}"),
    }
}

pub fn join(namespace: &str, name: &str) -> String {
    if namespace.is_empty() { name.into() } else { format!("{namespace}.{name}") }
}

/// Whether `name` is one of the words of `list`.
pub fn is_among(list: &str, name: &str) -> bool {
    list.split(' ').any(|word| word == name)
}
