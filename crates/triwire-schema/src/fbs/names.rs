//! Looks names up as flatc does, which reads a schema in one pass.
//!
//! A name means an enum or a union defined above, else a table or a struct defined above, in the
//! nearest enclosing namespace. Failing that, it means the next table or struct that has it as its
//! bare or its full name, whatever the namespace, and keeps that meaning until the definition.
//!
//! In text that was printed from a binary schema, all tables and structs count as above.

use std::collections::{HashMap, VecDeque};
use std::iter::successors;

use super::Origin;
use super::ast::Name;
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{Item, Message, MessageId, Scalar, Span, Type};

const BUILT_IN: [(&str, &str, Type); 12] = [
    ("bool", "bool", Type::Scalar(Scalar::Bool)),
    ("byte", "int8", Type::Scalar(Scalar::I8)),
    ("ubyte", "uint8", Type::Scalar(Scalar::U8)),
    ("short", "int16", Type::Scalar(Scalar::I16)),
    ("ushort", "uint16", Type::Scalar(Scalar::U16)),
    ("int", "int32", Type::Scalar(Scalar::I32)),
    ("uint", "uint32", Type::Scalar(Scalar::U32)),
    ("long", "int64", Type::Scalar(Scalar::I64)),
    ("ulong", "uint64", Type::Scalar(Scalar::U64)),
    ("float", "float32", Type::Scalar(Scalar::F32)),
    ("double", "float64", Type::Scalar(Scalar::F64)),
    ("string", "string", Type::String),
];

#[derive(Default)]
pub(super) struct Names {
    pub origin: Origin,
    /// The namespace in force.
    pub namespace: String,
    /// Every type, above or below, by its full name.
    types: Distinct,
    enums_above: HashMap<String, Type>,
    messages_above: HashMap<String, MessageId>,
    /// The tables and structs that are defined further down, by bare name and by full name, nearest first.
    messages_below: HashMap<String, VecDeque<MessageId>>,
    /// Those of the messages below that have been referred to, by the name as written.
    awaited: HashMap<String, MessageId>,
}

impl Names {
    pub fn new(origin: Origin) -> Self {
        Self { origin, ..Self::default() }
    }

    pub fn full_name(&self, name: &str) -> String {
        join(&self.namespace, name)
    }

    /// Notes a type before any definition is read.
    pub fn announce(&mut self, item: &Item, message: Option<MessageId>) -> Result<()> {
        let full_name = self.full_name(&item.name);
        self.types.insert(&full_name, item.span)?;
        if let Some(id) = message {
            for name in spellings(&item.name, &full_name) {
                self.messages_below.entry(name.into()).or_default().push_back(id);
            }
            if self.origin == Origin::Printed {
                self.messages_above.insert(full_name, id);
            }
        }
        Ok(())
    }

    pub fn define_message(&mut self, id: MessageId, message: &Message) {
        if self.origin == Origin::Printed {
            return;
        }
        for name in spellings(&message.item.name, &message.scope.full_name) {
            self.messages_below.get_mut(name).and_then(VecDeque::pop_front);
            self.awaited.remove(name);
        }
        self.messages_above.insert(message.scope.full_name.clone(), id);
    }

    /// Defines an enum or a union.
    pub fn define_enum(&mut self, name: &str, ty: Type) {
        self.enums_above.insert(self.full_name(name), ty);
    }

    pub fn resolve(&mut self, name: &Name) -> Result<Type> {
        let built_in = BUILT_IN.iter().find(|&&(word, alias, _)| name.text == word || name.text == alias);
        match built_in.map(|&(.., ty)| ty).or_else(|| self.known_enum(&name.text)) {
            Some(ty) => Ok(ty),
            None => self.message(&name.text).map(Type::Message).ok_or_else(|| self.unknown(name)),
        }
    }

    /// Resolves a name where only a table or a struct is allowed, so an enum of that name does not hide one.
    pub fn resolve_message_first(&mut self, name: &Name) -> Result<Type> {
        self.message(&name.text).map_or_else(|| self.resolve(name), |id| Ok(Type::Message(id)))
    }

    /// Unlike any other name, a root type is looked for outside of all namespaces, then in this one,
    /// and no further. It must have been defined or referred to.
    pub fn root(&self, name: &str) -> Option<MessageId> {
        let known = |name: &str| self.messages_above.get(name).or(self.awaited.get(name)).copied();
        known(name.strip_prefix('.').unwrap_or(name)).or_else(|| known(&self.full_name(name)))
    }

    pub fn is_above(&self, message: &Message) -> bool {
        self.messages_above.contains_key(&message.scope.full_name)
    }

    pub fn known_enum(&self, name: &str) -> Option<Type> {
        self.candidates(name).find_map(|name| self.enums_above.get(&name).copied())
    }

    pub fn known_message(&self, name: &str) -> Option<MessageId> {
        let known = |name: String| self.messages_above.get(&name).or(self.awaited.get(&name));
        self.awaited.get(name).or_else(|| self.candidates(name).find_map(known)).copied()
    }

    fn message(&mut self, name: &str) -> Option<MessageId> {
        self.known_message(name).or_else(|| {
            let id = *self.messages_below.get(name)?.front()?;
            if self.origin == Origin::Written {
                self.awaited.insert(name.into(), id);
            }
            Some(id)
        })
    }

    /// The full names that `name` may stand for, innermost first.
    fn candidates(&self, name: &str) -> impl Iterator<Item = String> {
        let rooted = name.strip_prefix('.').filter(|_| self.origin == Origin::Printed);
        let (innermost, name) = rooted.map_or((self.namespace.as_str(), name), |name| ("", name));
        let namespaces = successors(Some(innermost), |inner| {
            (!inner.is_empty()).then(|| inner.rsplit_once('.').map_or("", |(outer, _)| outer))
        });
        namespaces.map(move |namespace| join(namespace, name))
    }

    fn unknown(&self, Name { text, span }: &Name) -> Diagnostic {
        let types = &self.types.0;
        if let Some((full_name, &place)) = self.candidates(text).find_map(|it| types.get_key_value(&it)) {
            let error = used_too_early(text, *span, place);
            if self.messages_below.contains_key(full_name) {
                return error.help(format!("write its full name, `{full_name}`"));
            }
            return error.help("an enum or a union must be defined before it is used");
        }
        let error = Diagnostic::new(*span, format!("unknown type `{text}`"));
        if let Some(elsewhere) = types.keys().filter(|name| bare(name) == bare(text)).min() {
            let error = error.related(types[elsewhere], "this is in another namespace");
            return error.help(format!("did you mean `{elsewhere}`?"));
        }
        let built_in = BUILT_IN.iter().flat_map(|&(word, alias, _)| [word, alias]);
        error.suggest(text, types.keys().flat_map(|name| [name, bare(name)]).chain(built_in))
    }
}

/// Names that may each be declared once.
#[derive(Default)]
pub(super) struct Distinct(HashMap<String, Span>);

impl Distinct {
    pub fn of<'a>(items: impl IntoIterator<Item = &'a Item>) -> Result<Self> {
        let mut names = Self::default();
        items.into_iter().try_for_each(|item| names.insert(&item.name, item.span))?;
        Ok(names)
    }

    pub fn insert(&mut self, name: &str, span: Span) -> Result<()> {
        let Some(first) = self.0.insert(name.into(), span) else { return Ok(()) };
        Err(Diagnostic::new(span, format!("`{name}` is defined twice")).related(first, "first defined here"))
    }

    pub fn place(&self, name: &str) -> Option<Span> {
        self.0.get(name).copied()
    }
}

pub(super) fn used_too_early(name: &str, used: Span, defined: Span) -> Diagnostic {
    Diagnostic::new(used, format!("`{name}` is used before its definition")).related(defined, "defined here")
}

pub(crate) fn scalar_name(scalar: Scalar) -> &'static str {
    BUILT_IN.iter().find(|&&(.., ty)| ty == Type::Scalar(scalar)).map_or("", |&(word, ..)| word)
}

fn join(namespace: &str, name: &str) -> String {
    if namespace.is_empty() { name.into() } else { format!("{namespace}.{name}") }
}

fn bare(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(_, last)| last)
}

fn spellings<'a>(name: &'a str, full_name: &'a str) -> impl Iterator<Item = &'a str> {
    [name].into_iter().chain((full_name != name).then_some(full_name))
}
