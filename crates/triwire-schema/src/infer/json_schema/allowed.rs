//! The values that a schema allows, as far as types can tell them apart. It may allow more, and never fewer.

use std::rc::Rc;

use indexmap::IndexMap;

use super::tree::{Json, Node};

pub type Kinds = u8;
pub const NULL: Kinds = 1;
pub const BOOL: Kinds = 2;
pub const INTEGER: Kinds = 4;
pub const FRACTION: Kinds = 8;
pub const STRING: Kinds = 16;
pub const ARRAY: Kinds = 32;
pub const OBJECT: Kinds = 64;
pub const NUMBER: Kinds = INTEGER | FRACTION;
pub const ALL: Kinds = 127;

/// The schemas for one place in a document: a value there suits all the schemas of one of the lists.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Rule(Rc<[Vec<Node>]>);

impl Rule {
    pub fn anything() -> Self {
        Self([Vec::new()].into())
    }

    pub fn never() -> Self {
        Self([].into())
    }

    /// A schema that is absent allows anything.
    pub fn of(node: Option<&Node>) -> Self {
        node.map_or_else(Self::anything, |node| match *node.json {
            Json::Bool(true) => Self::anything(),
            Json::Bool(false) => Self::never(),
            _ => Self([vec![node.clone()]].into()),
        })
    }

    pub fn lists(&self) -> &[Vec<Node>] {
        &self.0
    }

    pub fn is_never(&self) -> bool {
        self.0.is_empty()
    }

    pub fn either(rules: impl IntoIterator<Item = Self>) -> Self {
        let mut lists = Vec::new();
        rules.into_iter().for_each(|rule| lists.extend_from_slice(&rule.0));
        if lists.iter().any(Vec::is_empty) { Self::anything() } else { Self(sorted(lists).into()) }
    }

    fn both(&self, other: &Self) -> Self {
        const LARGEST: usize = 256;
        let (smaller, larger) = if self.size() <= other.size() { (self, other) } else { (other, self) };
        match smaller.size() * larger.size() {
            0 if smaller.is_never() || larger.is_never() => Self::never(),
            0 => larger.clone(),
            // The product would be too large. Either rule alone allows all that both do, so it is a safe
            // answer.
            size if size > LARGEST => smaller.clone(),
            _ => {
                let pairs =
                    self.0.iter().flat_map(|a| other.0.iter().map(move |b| sorted([&a[..], b].concat())));
                Self(sorted(pairs.collect()).into())
            }
        }
    }

    fn size(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items.dedup();
    items
}

#[derive(Clone)]
pub struct Allowed {
    pub kinds: Kinds,
    /// The least and the greatest number.
    pub range: (f64, f64),
    pub elements: Rule,
    pub properties: Rc<IndexMap<Rc<str>, Rule>>,
    /// For the keys that are no property's.
    pub others: Rule,
    pub name: Option<Rc<str>>,
    pub docs: Option<Rc<str>>,
}

impl Allowed {
    pub fn of_kinds(kinds: Kinds) -> Self {
        let (range, properties) = ((f64::NEG_INFINITY, f64::INFINITY), Rc::default());
        Self {
            kinds,
            range,
            elements: Rule::anything(),
            properties,
            others: Rule::anything(),
            name: None,
            docs: None,
        }
    }

    /// What a value of `enum` or `const` allows.
    pub fn of_value(value: &Node) -> Self {
        match *value.json {
            Json::Null => Self::of_kinds(NULL),
            Json::Bool(_) => Self::of_kinds(BOOL),
            Json::Number(number) => {
                // A large number may have lost its fraction in parsing, so it does not count as an integer.
                let is_whole = number.fract() == 0.0 && number.abs() < 1e15;
                Self { range: (number, number), ..Self::of_kinds(if is_whole { INTEGER } else { NUMBER }) }
            }
            Json::String(_) => Self::of_kinds(STRING),
            Json::Array(_) => Self::of_kinds(ARRAY),
            Json::Object(_) => Self::of_kinds(OBJECT),
        }
    }

    pub fn either(parts: &[Self]) -> Self {
        let with = |kinds: Kinds| parts.iter().filter(move |part| part.kinds & kinds != 0);
        let objects: Vec<_> = with(OBJECT).collect();
        let range = with(NUMBER).map(|part| part.range).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let mut properties = IndexMap::new();
        for key in objects.iter().flat_map(|part| part.properties.keys()) {
            let rule = || Rule::either(objects.iter().map(|part| part.member(key).clone()));
            properties.entry(Rc::clone(key)).or_insert_with(rule);
        }
        Self {
            kinds: parts.iter().fold(0, |all, part| all | part.kinds),
            range: range.unwrap_or_default(),
            elements: Rule::either(with(ARRAY).map(|part| part.elements.clone())),
            properties: properties.into(),
            others: Rule::either(objects.iter().map(|part| part.others.clone())),
            name: if let [only] = objects[..] { only.name.clone() } else { None },
            docs: parts.iter().find_map(|part| part.docs.clone()),
        }
    }

    pub fn both(self, other: &Self) -> Self {
        let keys = self.properties.keys().chain(other.properties.keys());
        let properties = keys.map(|key| (Rc::clone(key), self.member(key).both(other.member(key)))).collect();
        Self {
            kinds: self.kinds & other.kinds,
            range: (self.range.0.max(other.range.0), self.range.1.min(other.range.1)),
            elements: self.elements.both(&other.elements),
            others: self.others.both(&other.others),
            // If both sides have properties, the result is a new type, and takes neither name.
            name: match (self.properties.is_empty(), other.properties.is_empty()) {
                (true, _) => other.name.clone().or(self.name),
                (false, true) => self.name,
                (false, false) => None,
            },
            properties: Rc::new(properties),
            docs: self.docs.or(other.docs.clone()),
        }
    }

    /// The steps that it takes to combine this with others, at most.
    pub fn weight(&self) -> usize {
        1 + self.elements.size()
            + self.others.size()
            + self.properties.values().map(|it| 1 + it.size()).sum::<usize>()
    }

    fn member(&self, key: &str) -> &Rule {
        self.properties.get(key).unwrap_or(&self.others)
    }
}
