//! Identifiers for types and fields, which both compilers and their generators accept.

use std::collections::HashSet;

use triwire::internal::rules::json::open::OTHERS;

use super::Language;
use super::draft::{Count, Field, Message, Scalar, Type};
use super::shapes::{ShapeId, Shapes};
use crate::mapping::Bare;
use crate::mapping::marks::{EXACT, PLAIN};
use crate::mapping::names::{Namespace, Variants};
use crate::source::is_identifier;

pub const ROOT: &str = "Root";
const LONGEST_TYPE_NAME: usize = 60;

pub struct TypeNames(Namespace);

impl TypeNames {
    pub fn new(shapes: &Shapes, root: ShapeId) -> Self {
        let mut taken = HashSet::from([ROOT.into(), "EntriesEntry".into(), pascal_case(OTHERS) + "Entry"]);
        let (mut pending, mut seen) = (vec![root], HashSet::new());
        while let Some(id) = pending.pop() {
            let (shape, is_new) = (&shapes[id], seen.insert(shapes.shape_id(id)));
            pending.extend(shape.array.filter(|_| is_new));
            for (key, child) in shape.object.filter(|_| is_new).iter().flat_map(|&it| shapes[it].children()) {
                // flatc refuses a table with the name of a field, and protoc declares a type for each map's
                // entry.
                taken.insert(key.into());
                let is_map = shapes[child].object.is_some_and(|object| shapes[object].map.is_some());
                taken.extend(is_map.then(|| pascal_case(key) + "Entry"));
                pending.push(child);
            }
        }
        Self(Namespace::new(Variants(|name, attempt| format!("{name}{}", attempt + 1))).reserving(taken))
    }

    /// Takes the name `word` if it is free, or else `owner` followed by `word`, or else `word` with a number.
    pub fn take(&mut self, word: &str, owner: &str) -> String {
        let word = &word[..word.len().min(LONGEST_TYPE_NAME)];
        let qualified = Some(format!("{owner}{word}")).filter(|name| name.len() <= LONGEST_TYPE_NAME);
        let free = [word.to_owned()].into_iter().chain(qualified).find(|name| !self.0.has(name));
        self.0.claim(free.as_deref().unwrap_or(word))
    }
}

/// A key that is a free identifier is its own name. Any other gets one in snake case.
pub fn of_fields(Message { fields, bare, .. }: &Message, language: Language) -> Vec<String> {
    let mut taken = Namespace::new(Variants(|name, attempt| format!("{name}_{}", attempt + 1)))
        .reserving([OTHERS, PLAIN, EXACT].map(|mark| mark.replace('_', "")));
    let stems = |name: &str, field: &Field| {
        // Generators drop underscores and change case, and derive further names from some fields.
        let stem = name.replace('_', "").to_ascii_lowercase();
        let suffixes: &[&str] = match (language, field.count, field.ty) {
            (Language::Proto, Count::Map { .. }, _) => &["", "entry"],
            (Language::Fbs, Count::List, _) => &["", "length"],
            (Language::Fbs, _, Type::Scalar(Scalar::String)) => &["", "bytevector"],
            _ => &[""],
        };
        suffixes.iter().map(move |suffix| format!("{stem}{suffix}"))
    };
    let is_legal = |key: &str| {
        is_identifier(key) && key != ROOT && key.trim_start_matches('_').starts_with(char::is_alphabetic)
    };
    let is_others = |field: &Field| *bare == Some(Bare::Open) && field.key == OTHERS;
    let own: Vec<_> = fields
        .iter()
        .map(|it| is_others(it) || is_legal(&it.key) && taken.take(stems(&it.key, it)))
        .collect();
    let name = |(field, is_own): (&Field, bool)| {
        if is_own {
            return field.key.clone();
        }
        let base = match words(&field.key).collect::<Vec<_>>().join("_").to_ascii_lowercase() {
            name if name.is_empty() => format!("field_{}", field.number),
            name if name.starts_with(char::is_numeric) => format!("field_{name}"),
            name => name,
        };
        taken.claim_with(&base, |name| stems(name, field))
    };
    fields.iter().zip(own).map(name).collect()
}

pub fn pascal_case(key: &str) -> String {
    let name: String = words(key).map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect();
    if name.starts_with(char::is_alphabetic) { name } else { format!("Item{name}") }
}

/// The name for one element of a list that has this name.
pub fn singular(name: &str) -> String {
    const ENDINGS: [(&str, &str); 11] = [
        ("hildren", "hild"),
        ("ies", "y"),
        ("sses", "ss"),
        ("uses", "us"),
        ("ches", "ch"),
        ("shes", "sh"),
        ("xes", "x"),
        ("ss", "ss"),
        ("us", "us"),
        ("is", "is"),
        ("s", ""),
    ];
    let mut changed = ENDINGS.iter().filter_map(|(old, new)| Some(name.strip_suffix(old)?.to_owned() + new));
    changed
        .next()
        .filter(|short| short.len() > 1 && short.starts_with(char::is_uppercase))
        .unwrap_or_else(|| name.into())
}

fn words(key: &str) -> impl Iterator<Item = &str> {
    key.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}
