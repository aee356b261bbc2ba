//! Names the definitions and fields of an exported `.proto`.
//!
//! A file has one package, so every namespace moves into that of the root type.

use std::collections::HashMap;

use crate::export::names::{Taken, first_variant, is_among, join};
use crate::export::schema::{Definition, Schema};
use crate::mapping::{Field, Message, lower_camel};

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
    pub fn new(schema: &Schema, definitions: &[Definition]) -> Self {
        let root = schema.model.root_type();
        let last = definitions.iter().rfind(|&&it| !schema.is_imported(it)).or(definitions.last());
        let main = root.map(|root| Definition::Message(root.0)).or(last.copied());
        let home = main.map_or("", |main| split(schema, main).0);

        let mut wanted = definitions.to_vec();
        wanted.retain(|definition| !matches!(definition, Definition::Enum(_)));
        // The package's own types choose first, and `A` before `AOrBuilder`.
        wanted.sort_by_key(|&it| (split(schema, it).0 != home, split(schema, it).1.len()));
        let mut taken = Taken::default();
        let mut take = |name: &str| taken.take([name.into(), format!("{name}OrBuilder")]);
        let claim = |definition| match split(schema, definition) {
            (_, name) if take(name) => (definition, name.into()),
            (namespace, name) if namespace == home => (definition, first_variant(name, &mut take)),
            (namespace, name) => {
                (definition, first_variant(&join(namespace, name).replace('.', "_"), &mut take))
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

/// Its namespace and its bare name.
pub fn split<'a>(schema: &Schema<'a>, definition: Definition) -> (&'a str, &'a str) {
    let full_name = &schema.declaration(definition).1.full_name;
    full_name.rsplit_once('.').unwrap_or(("", full_name))
}

/// The names of the fields of a message, and one for a oneof. A field that is renamed keeps its JSON name.
pub fn fields(message: &Message) -> (Vec<String>, String) {
    let mut names: Vec<_> = message.fields.iter().map(|field| field.name.clone()).collect();
    let mut wanted: Vec<_> = names.iter_mut().zip(&message.fields).collect();
    // `a` chooses before `has_a`.
    wanted.sort_by_key(|(name, _)| name.len());
    let mut taken = Taken::default();
    for (name, field) in wanted {
        *name = first_variant(name, |name| taken.take(identifiers(name, field)));
    }
    let oneof = first_variant("value", |name| {
        taken.take([name.into(), format!("{name}_case"), format!("clear_{name}"), format!("has_{name}")])
    });
    (names, oneof)
}

/// What protoc makes of a field for C++, which unlike its other generators does not keep them apart.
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
