//! The pairs of types from which a walk starts.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use super::findings::Findings;
use super::{Change, Format, Pair, Version};
use crate::mapping::{Definition, Form, Message};

impl Change<'_> {
    /// Each root of the old schema with the type that now reads it, even if that has another name.
    ///
    /// Two `root_type`s go together. Otherwise a root goes with the type of its full name, or else the only new
    /// root with its last name, or else the only new type with its fields' names. If one root is then left on
    /// each side, those two go together.
    pub(super) fn roots(self) -> Vec<Pair> {
        let Self { old, new, .. } = self;
        if let (Some(old), Some(new)) = (old.mapping.root_type, new.mapping.root_type) {
            return vec![Pair { old, new }];
        }
        let is_fresh = |ty: &usize| old.find(&new.message(*ty).full_name).is_none();
        let mut fresh_roots: Vec<_> = new.roots.iter().copied().filter(is_fresh).collect();
        let fresh: Vec<_> = (0..new.mapping.messages.len())
            .filter(|&ty| new.message(ty).is_table())
            .filter(is_fresh)
            .collect();
        let by_name = unique(new, &fresh_roots, short_name);
        let by_fields = [&fresh_roots, &fresh].map(|types| unique(new, types, field_names));
        let successor = |ty: usize| {
            let (message, names) = (old.message(ty), field_names(old.message(ty)));
            let guesses =
                [by_name.get(short_name(message)), by_fields[0].get(&names), by_fields[1].get(&names)];
            new.find(&message.full_name).or(guesses.into_iter().find_map(|guess| *guess?))
        };
        let (mut pairs, mut left) = (Vec::new(), Vec::new());
        for &ty in &old.roots {
            match successor(ty) {
                Some(new) => pairs.push(Pair { old: ty, new }),
                None => left.push(ty),
            }
        }
        let taken: HashSet<_> = pairs.iter().map(|pair| pair.new).collect();
        fresh_roots.retain(|ty| !taken.contains(ty));
        if let (&[old], &[new]) = (&left[..], &fresh_roots[..]) {
            pairs.push(Pair { old, new });
        }
        pairs
    }

    /// The types that have the same full name in both.
    pub(super) fn namesakes(self) -> Vec<Pair> {
        let pair = |old: usize| Some(Pair { old, new: self.new.find(&self.old.message(old).full_name)? });
        self.stored_types().filter_map(pair).collect()
    }

    /// The types of the old schema that may be stored by themselves. Imported types of `google.protobuf` are
    /// left out, or every change to a custom option would count.
    pub(super) fn stored_types(self) -> impl Iterator<Item = usize> {
        (0..self.old.mapping.messages.len()).filter(move |&ty| {
            let message = self.old.message(ty);
            let is_built_in = self.old.mapping.is_imported(Definition::Message(ty))
                && message.full_name.starts_with("google.protobuf.");
            !is_built_in && !matches!(message.form, Form::MapEntry | Form::Union { .. })
        })
    }

    /// Reports the old roots that are gone. A type that nothing uses may never have been stored, so this is a
    /// break only if no root is left.
    pub(super) fn unpaired_roots(self, pairs: &[Pair], findings: &mut Findings) {
        let paired: HashSet<_> = pairs.iter().map(|pair| pair.old).collect();
        let (kept, gone): (Vec<_>, Vec<_>) =
            self.old.roots.iter().copied().partition(|ty| paired.contains(ty));
        for ty in gone {
            for format in Format::STORED {
                let reason = "the type is gone, so nothing reads the records of it that may be stored";
                findings.add(self.old.type_site(ty), kept.is_empty().then_some(format), reason.into());
            }
        }
    }
}

pub(super) fn short_name(message: &Message) -> &str {
    &message.declared.name
}

fn field_names(message: &Message) -> Vec<&str> {
    message.fields.iter().map(|field| field.name.as_str()).collect()
}

/// For each key, the type that has it, unless several do.
fn unique<'a, K: Eq + Hash>(
    version: &'a Version,
    types: &[usize],
    key: impl Fn(&'a Message) -> K,
) -> HashMap<K, Option<usize>> {
    let mut found = HashMap::new();
    for &ty in types {
        found.entry(key(version.message(ty))).and_modify(|only| *only = None).or_insert(Some(ty));
    }
    found
}
