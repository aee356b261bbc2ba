//! Names the definitions and fields of an exported `.proto`.
//!
//! A file has one package, so every namespace moves into that of the root type.

use std::collections::HashMap;

use triwire::internal::rules::lower_camel;

use crate::export::names::{VARIANTS, join};
use crate::mapping::names::{Namespace, is_among};
use crate::mapping::{Definition, Field, Mapping, Message};

/// Words that protoc does not read as the name of a type, in one place or another.
const KEYWORDS: &str = "bool bytes double fixed32 fixed64 float int32 int64 sfixed32 sfixed64 sint32 sint64 \
                        string uint32 uint64 enum export extend extensions group local map message oneof \
                        option optional repeated required reserved stream";

/// protoc's limit.
const MAX_PACKAGE_BYTES: usize = 511;

pub struct Names {
    pub package: String,
    /// The namespace that became the package.
    pub home: String,
    definitions: HashMap<Definition, String>,
}

impl Names {
    pub fn new(mapping: &Mapping, definitions: &[Definition]) -> Self {
        let last = definitions.iter().rfind(|&&it| !mapping.is_imported(it)).or(definitions.last());
        let main = mapping.root_type.map(Definition::Message).or(last.copied());
        let home = main.map_or("", |main| mapping.package(main));

        let mut wanted = definitions.to_vec();
        wanted.retain(|definition| !matches!(definition, Definition::Enum(_)));
        // The package's own types choose first, and `A` before `AOrBuilder`.
        wanted.sort_by_key(|&it| (mapping.package(it) != home, mapping.declared(it).name.len()));
        let mut taken = Namespace::new(VARIANTS);
        let mut take = |name: &str| taken.take([name.into(), format!("{name}OrBuilder")]);
        let claim = |definition| match mapping.split_name(definition) {
            (_, name) if take(name) => (definition, name.into()),
            (namespace, name) if namespace == home => (definition, VARIANTS.first(name, &mut take)),
            (namespace, name) => {
                (definition, VARIANTS.first(&join(namespace, name).replace('.', "_"), &mut take))
            }
        };
        let package = match home {
            // Runtimes give the types of this package JSON forms of their own.
            "google.protobuf" => format!("{home}_"),
            _ if home.len() > MAX_PACKAGE_BYTES => String::new(),
            _ => home.into(),
        };
        Self { package, home: home.into(), definitions: wanted.into_iter().map(claim).collect() }
    }

    pub fn of(&self, definition: Definition) -> &str {
        &self.definitions[&definition]
    }

    /// How to refer to a message, in a scope where `is_hidden` says which names mean something else.
    pub fn spell(&self, message: usize, is_hidden: impl Fn(&str) -> bool) -> String {
        match self.of(Definition::Message(message)) {
            name if is_among(KEYWORDS, name) || is_hidden(name) => format!(".{}", join(&self.package, name)),
            name => name.into(),
        }
    }
}

/// The names of the fields of a message, and one for a oneof. A field that is renamed keeps its JSON name.
pub fn fields(message: &Message) -> (Vec<String>, String) {
    let mut names: Vec<_> = message.fields.iter().map(|field| field.name.clone()).collect();
    let mut wanted: Vec<_> = names.iter_mut().zip(&message.fields).collect();
    // `a` chooses before `has_a`.
    wanted.sort_by_key(|(name, _)| name.len());
    let mut taken = Namespace::new(VARIANTS);
    for (name, field) in wanted {
        *name = taken.claim_with(name, |name| identifiers(name, field));
    }
    let oneof = taken.claim_with("value", |name| {
        [name.into(), format!("{name}_case"), format!("clear_{name}"), format!("has_{name}")]
    });
    (names, oneof)
}

/// The identifiers that protoc derives from a field for C++, which is the one generator that lets them clash.
fn identifiers(name: &str, field: &Field) -> Vec<String> {
    let lower = name.to_ascii_lowercase();
    let mut identifiers = vec![format!("clear_{lower}"), format!("mutable_{lower}")];
    identifiers.extend(match field.is_repeated() {
        true => [format!("add_{lower}"), format!("{lower}_size")],
        false => [format!("has_{lower}"), format!("release_{lower}")],
    });
    identifiers.extend(field.oneof.map(|_| lower_camel(&format!("k_{name}"))));
    identifiers.push(lower);
    identifiers
}
