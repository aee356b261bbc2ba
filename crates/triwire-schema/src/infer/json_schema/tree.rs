//! The JSON of a schema, as a tree that keeps the order of keys.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use indexmap::IndexMap;
use triwire::Limits;
use triwire::internal::json::{Reader, parse_float};
use triwire::internal::simd::Baseline;
use triwire::internal::{Excerpt, Result};

pub enum Json {
    Null,
    Bool(bool),
    Number(f64),
    String(Rc<str>),
    Array(Vec<Node>),
    Object(IndexMap<Rc<str>, Node>),
}

/// A value at its place: two nodes are equal only if they are the same one.
#[derive(Clone)]
pub struct Node {
    /// The number of its document, and its position there.
    pub place: (usize, u32),
    pub json: Rc<Json>,
}

impl Node {
    pub fn parse(text: &[u8], document: usize, limits: &Limits) -> Result<Self> {
        let parse = || {
            let mut input = Reader::new(Baseline, text, limits.check_size(text.len())?, false)?;
            // A level of messages may take an array and an object.
            let root = node(&mut input, document, limits.levels().saturating_mul(2), limits)?;
            input.end().map(|()| root)
        };
        parse().map_err(|error| error.in_text(text))
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        if let Json::Object(members) = &*self.json { members.get(key) } else { None }
    }

    pub fn members(&self) -> impl DoubleEndedIterator<Item = (&Rc<str>, &Self)> {
        (if let Json::Object(members) = &*self.json { Some(members) } else { None }).into_iter().flatten()
    }

    pub fn elements(&self) -> Option<&[Self]> {
        if let Json::Array(elements) = &*self.json { Some(elements) } else { None }
    }

    /// The elements of the array at `key`, or else the value there.
    pub fn each(&self, key: &str) -> &[Self] {
        self.get(key).map_or(&[], |value| value.elements().unwrap_or(std::slice::from_ref(value)))
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Json::String(text) = &*self.json { Some(text) } else { None }
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_text()
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        if let Json::Number(number) = *self.get(key)?.json { Some(number) } else { None }
    }

    pub fn is_true(&self, key: &str) -> bool {
        self.get(key).is_some_and(|value| matches!(*value.json, Json::Bool(true)))
    }

    pub fn is_schema(&self) -> bool {
        matches!(*self.json, Json::Object(_) | Json::Bool(_))
    }

    /// What the JSON pointer names within it.
    pub fn at(&self, pointer: &str) -> Option<&Self> {
        pointer.split('/').skip(1).try_fold(self, |node, step| match node.elements() {
            Some(elements) => elements.get(step.parse::<usize>().ok()?),
            None => node.get(&step.replace("~1", "/").replace("~0", "~")),
        })
    }

    /// The JSON pointer of a node within it.
    pub fn pointer(&self, inner: &Self) -> String {
        let members = self.members().map(|(key, node)| (key.replace('~', "~0").replace('/', "~1"), node));
        let elements =
            self.elements().into_iter().flatten().enumerate().map(|(at, node)| (at.to_string(), node));
        let around = members.chain(elements).filter(|(_, node)| *node <= inner).max_by_key(|(_, node)| *node);
        around.map_or(String::new(), |(step, node)| format!("/{step}{}", node.pointer(inner)))
    }
}

fn node(input: &mut Reader<'_>, document: usize, levels: u32, limits: &Limits) -> Result<Node> {
    let (first, start) = (input.peek(), *input);
    let json = match first {
        b'{' | b'[' if levels == 0 => return Err(limits.too_deep().at(start.position())),
        b'{' => {
            let mut members = IndexMap::new();
            while input.next_member(if members.is_empty() { b'{' } else { b',' })? {
                let mut unescaped = Vec::new();
                let key = input.key(Baseline, &mut unescaped)?.window(input.buffer(), &unescaped).bytes();
                let value = node(input, document, levels - 1, limits);
                // Of a key that is given twice, validators heed the last.
                members.insert(text(key), value.map_err(|error| error.in_field(&Excerpt(key).to_string()))?);
            }
            Json::Object(members)
        }
        b'[' => {
            let mut elements = Vec::new();
            while input.next_element(if elements.is_empty() { b'[' } else { b',' })? {
                let element = node(input, document, levels - 1, limits);
                elements.push(element.map_err(|error| error.in_element(elements.len()))?);
            }
            Json::Array(elements)
        }
        b'"' => Json::String(text(&input.scalar_text("a string")?)),
        b't' | b'f' => Json::Bool(input.bool()?),
        _ if input.eat_null() => Json::Null,
        _ => {
            let word = input.word().window(input.buffer(), &[]).bytes();
            let number = parse_float(word, false).filter(|_| word.iter().any(u8::is_ascii_digit));
            Json::Number(number.ok_or_else(|| start.unexpected("a value"))?)
        }
    };
    Ok(Node { place: (document, start.position()), json: Rc::new(json) })
}

fn text(bytes: &[u8]) -> Rc<str> {
    String::from_utf8_lossy(bytes).into()
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.place == other.place
    }
}

impl Eq for Node {}

impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.place.hash(state);
    }
}

impl Ord for Node {
    fn cmp(&self, other: &Self) -> Ordering {
        self.place.cmp(&other.place)
    }
}

impl PartialOrd for Node {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
