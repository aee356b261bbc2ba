//! Where a schema declares things, and what it says of them that no format stores.

use super::{Mapping, Span};

/// A file of the schema, whether it was asked for or imported.
#[derive(Clone, Debug)]
pub struct File {
    /// The path by which other files import this one.
    pub name: String,
    /// Empty in a `.fbs`, where each definition has a namespace of its own.
    pub package: String,
    /// Positions in [`Mapping::files`].
    pub imports: Vec<usize>,
    /// Whether the file is one of [`Mapping::inputs`].
    pub is_input: bool,
    pub options: Options,
}

/// What a schema says of any type, field, oneof, enum value, service or method.
#[derive(Clone, Debug, Default)]
pub struct Declared {
    /// The bare identifier, with no package and no enclosing type.
    pub name: String,
    /// The comment above the declaration, without the comment marks.
    pub docs: String,
    pub deprecated: bool,
    /// Where the name stands in the source.
    pub span: Span,
    pub options: Options,
}

/// The options or the attributes of a declaration.
#[derive(Clone, Debug, Default)]
pub enum Options {
    #[default]
    None,
    /// A message of `descriptor.proto`, by its full name and as Protobuf. Custom options are its extensions.
    Encoded { ty: &'static str, bytes: Box<[u8]> },
    /// Each attribute's name and value, as a `.bfbs` has them.
    Attributes(Box<[(String, String)]>),
}

/// Where a [`Definition`] is declared.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scope {
    /// A position in [`Mapping::files`].
    pub file: usize,
    /// The enclosing message, as a position in [`Mapping::messages`].
    pub parent: Option<usize>,
}

/// Something that has a full name, by its position in the mapping's list of its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Definition {
    Message(usize),
    Enum(usize),
    Service(usize),
}

impl Mapping {
    /// All definitions, in the order of the files and then of their text.
    pub fn definitions(&self) -> Vec<Definition> {
        let mut all: Vec<_> = (0..self.enums.len()).map(Definition::Enum).collect();
        all.extend((0..self.messages.len()).map(Definition::Message));
        all.extend((0..self.services.len()).map(Definition::Service));
        all.sort_by_key(|&it| (self.scope(it).file, self.declared(it).span.start));
        all
    }

    pub fn full_name(&self, definition: Definition) -> &str {
        match definition {
            Definition::Message(ty) => &self.messages[ty].full_name,
            Definition::Enum(index) => &self.enums[index].full_name,
            Definition::Service(index) => &self.services[index].full_name,
        }
    }

    pub fn declared(&self, definition: Definition) -> &Declared {
        match definition {
            Definition::Message(ty) => &self.messages[ty].declared,
            Definition::Enum(index) => &self.enums[index].declared,
            Definition::Service(index) => &self.services[index].declared,
        }
    }

    pub fn scope(&self, definition: Definition) -> Scope {
        match definition {
            Definition::Message(ty) => self.messages[ty].scope,
            Definition::Enum(index) => self.enums[index].scope,
            Definition::Service(index) => self.services[index].scope,
        }
    }

    /// Splits a full name into the package or namespace, and the rest: `shop` and `Order.Line`.
    pub fn split_name(&self, definition: Definition) -> (&str, &str) {
        let full_name = self.full_name(definition);
        let parents =
            std::iter::successors(self.scope(definition).parent, |&ty| self.messages[ty].scope.parent);
        match full_name.rmatch_indices('.').nth(parents.count()) {
            Some((dot, _)) => (&full_name[..dot], &full_name[dot + 1..]),
            None => ("", full_name),
        }
    }

    /// The package or the namespace of a definition.
    pub fn package(&self, definition: Definition) -> &str {
        self.split_name(definition).0
    }

    /// Whether a definition comes from an import, and not from a file that was asked for.
    pub fn is_imported(&self, definition: Definition) -> bool {
        !self.files[self.scope(definition).file].is_input
    }

    /// The names of the files that were asked for, in the order in which they were given.
    pub fn input_names(&self) -> Vec<&str> {
        self.inputs.iter().map(|&input| self.files[input].name.as_str()).collect()
    }
}
