//! Adds up bytes by field.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::{iter, ptr};

use foldhash::HashMap;
use triwire::Error;
use triwire::internal::Result;

use super::describe::shortened;
use super::piece::{Part, PathPart, Piece, Sink};
use super::{Specimen, WireFormat};
use triwire_dynamic::{Format, MessageType, Options};

/// A field that would make one more path counts towards the field around it.
const MOST_PATHS: usize = 4096;
const ROOT: usize = 0;

/// The bytes of any number of messages of one type, by field.
pub struct Tally {
    /// A tree of paths. Each comes after the one that it extends.
    nodes: Vec<Node>,
    overhead: BTreeMap<&'static str, u64>,
    /// The node for each step that the walk has entered.
    open: Vec<usize>,
}

/// One row of a [`Tally`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Share {
    /// A path without indices, such as `statuses[].user.name`. For overhead it is `root` (the outermost
    /// table or brackets), `headers`, `vtables`, `layout`, `padding`, `whitespace` or `unread`.
    pub name: String,
    /// With the field's tags, keys, lengths and offsets, and without its sub-fields.
    pub bytes: u64,
    /// It belongs to no field.
    pub is_overhead: bool,
}

#[derive(Default)]
struct Node {
    name: String,
    parent: usize,
    /// The address of the field in its schema, by which it is known again further down.
    declaration: Option<usize>,
    is_list: bool,
    children: HashMap<String, usize>,
    /// The same, for steps that are known without their names.
    shortcuts: HashMap<Identity, usize>,
    bytes: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Identity {
    Declaration(usize),
    Number(u32),
}

impl Tally {
    /// With no bytes yet.
    pub fn new() -> Self {
        Self { nodes: vec![Node::default()], overhead: BTreeMap::new(), open: Vec::new() }
    }

    /// Counts one message, or in a stream's format any number of records. Damaged input is counted too.
    pub fn add(&mut self, ty: &MessageType, format: Format, options: Options, bytes: &[u8]) -> Result<()> {
        let encoding =
            WireFormat::of(format).ok_or_else(|| Error::invalid("the text format cannot be walked"))?;
        Specimen::new(bytes, Some(ty), options).walk(encoding, self)
    }

    /// The largest come first, and together they are all the bytes that were added.
    ///
    /// A field that occurs inside itself is counted where it first occurs. The keys and values of a map, and all
    /// that is inside a well-known type, count towards the field that holds them.
    pub fn shares(&self) -> Vec<Share> {
        let share = |name, bytes, is_overhead| Share { name, bytes, is_overhead };
        let fields = (1..self.nodes.len()).map(|node| share(self.path(node), self.nodes[node].bytes, false));
        let overhead = self.overhead.iter().chain([(&"root", &self.nodes[ROOT].bytes)]);
        let mut shares: Vec<_> =
            fields.chain(overhead.map(|(&name, &bytes)| share(name.into(), bytes, true))).collect();
        shares.retain(|share| share.bytes > 0);
        shares.sort_by_key(|share| Reverse(share.bytes));
        shares
    }

    fn path(&self, node: usize) -> String {
        let step =
            |node: usize| self.nodes[node].name.clone() + if self.nodes[node].is_list { "[]" } else { "" };
        let mut steps: Vec<_> = self.lineage(node).map(step).collect();
        steps.reverse();
        steps.join(".")
    }

    /// The node and those above it, without the root.
    fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        iter::successors(Some(node), |&node| Some(self.nodes[node].parent)).take_while(|&node| node != ROOT)
    }

    fn current(&self) -> usize {
        self.open.last().copied().unwrap_or(ROOT)
    }

    fn known_child(&mut self, identity: Identity, find: impl FnOnce(&mut Self) -> usize) -> usize {
        let parent = self.current();
        self.nodes[parent].shortcuts.get(&identity).copied().unwrap_or_else(|| {
            let child = find(self);
            // A field number that got no node of its own gets no shortcut either, or hostile input could fill this map.
            if child != parent || matches!(identity, Identity::Declaration(_)) {
                self.nodes[parent].shortcuts.insert(identity, child);
            }
            child
        })
    }

    fn child(&mut self, name: &str, declaration: Option<usize>, is_list: bool) -> usize {
        let parent = self.current();
        if let Some(&child) = self.nodes[parent].children.get(name) {
            return child;
        }
        let is_same = |&node: &usize| self.nodes[node].declaration == declaration;
        let earlier = declaration.and_then(|_| self.lineage(parent).find(is_same));
        let child = match earlier {
            Some(earlier) => earlier,
            None if self.nodes.len() > MOST_PATHS => return parent,
            None => {
                self.nodes.push(Node { name: name.into(), parent, declaration, is_list, ..Node::default() });
                self.nodes.len() - 1
            }
        };
        self.nodes[parent].children.insert(name.into(), child);
        child
    }
}

impl Default for Tally {
    fn default() -> Self {
        Self::new()
    }
}

impl Sink for Tally {
    fn enter(&mut self, step: PathPart<'_>) {
        let current = self.current();
        let node = match step {
            PathPart::Field(field) => {
                let address = ptr::from_ref(field).addr();
                self.known_child(Identity::Declaration(address), |tally| {
                    tally.child(&field.name, Some(address), field.is_repeated())
                })
            }
            PathPart::Number(number) => self
                .known_child(Identity::Number(number), |tally| tally.child(&number.to_string(), None, false)),
            PathPart::Name(name) => self.child(&shortened(name), None, false),
            PathPart::Index(_) | PathPart::Key(_) => {
                let node = &mut self.nodes[current];
                node.is_list |= node.declaration.is_none();
                current
            }
            PathPart::Inner(_) | PathPart::Record(_) => current,
        };
        self.open.push(node);
    }

    fn leave(&mut self) {
        self.open.pop();
    }

    fn piece(&mut self, piece: &Piece<'_>) {
        let (current, len) = (self.current(), piece.range.len() as u64);
        let overhead = match piece.part {
            Part::Header if current == ROOT => "headers",
            Part::Layout if current == ROOT => "layout",
            Part::Vtable => "vtables",
            Part::Padding => "padding",
            Part::Space => "whitespace",
            Part::Unread => "unread",
            _ => return self.nodes[current].bytes += len,
        };
        *self.overhead.entry(overhead).or_default() += len;
    }
}
