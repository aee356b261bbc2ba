//! What follows from how a schema's types hold each other: recursion, size, and what lies within what.

use super::{Count, Field, Form, Kind, Mapping, Message, Number, Presence, Scalar, WellKnown};

/// A message of more bytes than this is held by a pointer, which keeps values and stack frames small.
const LARGEST_INLINE: usize = 4096;

/// The facts about each type that depend on all the types within it. Only generators need them.
pub struct Graph<'a> {
    mapping: &'a Mapping,
    /// Types that hold each other by value, directly or not, have the same number.
    cycles: Vec<usize>,
    /// About how many bytes each type takes in a language that holds its fields by value.
    sizes: Vec<usize>,
    has_required: Vec<bool>,
    has_any: Vec<bool>,
    has_shared: Vec<bool>,
    has_float: Vec<bool>,
}

impl<'a> Graph<'a> {
    pub fn new(mapping: &'a Mapping) -> Self {
        let (inline, holders) = (edges(mapping, inline_child), reverse(&edges(mapping, Field::message)));
        let within = |test: fn(&Message) -> bool| {
            reach(&holders, (0..holders.len()).filter(|&ty| test(&mapping.messages[ty])))
        };
        let mut graph = Self {
            mapping,
            cycles: vec![0; inline.len()],
            sizes: vec![0; inline.len()],
            has_required: within(|message| {
                message.fields.iter().any(|field| field.presence == Presence::Required)
            }),
            has_float: within(|message| message.fields.iter().any(is_float)),
            has_any: within(|message| message.well_known == Some(WellKnown::Any)),
            has_shared: within(|message| message.fields.iter().any(|field| field.is_shared)),
        };
        // This is Kosaraju's algorithm. It finds each cycle after all those that the cycle holds, so their sizes are known.
        let order = visit(&reverse(&inline), 0..inline.len(), &mut vec![false; inline.len()]);
        let mut seen = vec![false; inline.len()];
        for first in order.into_iter().rev() {
            let cycle = visit(&inline, [first], &mut seen);
            cycle.iter().for_each(|&ty| graph.cycles[ty] = first);
            cycle.iter().for_each(|&ty| graph.sizes[ty] = graph.size(ty));
        }
        graph
    }

    /// Whether the type, or a message within it, has a required field.
    pub fn has_required(&self, ty: usize) -> bool {
        self.has_required[ty]
    }

    /// Whether the type is or holds a `google.protobuf.Any`.
    pub fn has_any(&self, ty: usize) -> bool {
        self.has_any[ty]
    }

    /// Whether the type, or a message within it, has a `shared` string.
    pub fn has_shared(&self, ty: usize) -> bool {
        self.has_shared[ty]
    }

    /// Whether the field is a float, or a message with one within it.
    pub fn holds_float(&self, field: &Field) -> bool {
        is_float(field) || field.message().is_some_and(|ty| self.has_float[ty])
    }

    /// Whether the type `owner` must hold this field's message by a pointer, because the message is large or
    /// holds `owner` in turn. Users' programs name these pointers, so the answer for a schema must not change.
    pub fn is_boxed(&self, owner: usize, field: &Field) -> bool {
        let table = inline_child(field).filter(|&child| self.mapping.messages[child].is_table());
        table.is_some_and(|child| {
            self.cycles[child] == self.cycles[owner] || self.sizes[child] > LARGEST_INLINE
        })
    }

    fn size(&self, ty: usize) -> usize {
        let (message, mut size) = (&self.mapping.messages[ty], 8);
        let mut oneofs = vec![0; message.oneofs.len()];
        for field in &message.fields {
            let own = match (inline_child(field), &field.kind) {
                _ if self.is_boxed(ty, field) => 8,
                (Some(child), _) => self.sizes[child],
                (_, Kind::Number(_)) if !field.is_repeated() => 8,
                _ => 32,
            };
            match field.oneof {
                Some(oneof) => oneofs[oneof] = own.max(oneofs[oneof]),
                None => size += own,
            }
        }
        if let Form::Struct { size, .. } = message.form {
            size as usize
        } else {
            size + oneofs.iter().sum::<usize>()
        }
    }
}

impl Mapping {
    /// For each type, whether it is one of `starts` or lies within one. `child` says where a field leads.
    pub fn reachable(
        &self,
        starts: impl IntoIterator<Item = usize>,
        child: fn(&Field) -> Option<usize>,
    ) -> Vec<bool> {
        reach(&edges(self, child), starts)
    }

    /// For each type, whether it is one of `held` or has one within it.
    pub fn holding(&self, held: impl IntoIterator<Item = usize>) -> Vec<bool> {
        reach(&reverse(&edges(self, Field::message)), held)
    }
}

fn is_float(field: &Field) -> bool {
    matches!(field.kind, Kind::Number(Number { scalar: Scalar::F32 | Scalar::F64, .. }))
}

/// The type that a field holds by value, unless it is boxed. A list or a map keeps its elements elsewhere.
fn inline_child(field: &Field) -> Option<usize> {
    field.message().filter(|_| matches!(field.count, Count::One | Count::Exactly(_)))
}

fn edges(mapping: &Mapping, child: fn(&Field) -> Option<usize>) -> Vec<Vec<usize>> {
    mapping.messages.iter().map(|message| message.fields.iter().filter_map(child).collect()).collect()
}

fn reach(edges: &[Vec<usize>], starts: impl IntoIterator<Item = usize>) -> Vec<bool> {
    let mut reached = vec![false; edges.len()];
    visit(edges, starts, &mut reached);
    reached
}

fn reverse(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut reversed = vec![Vec::new(); edges.len()];
    for (from, targets) in edges.iter().enumerate() {
        targets.iter().for_each(|&to| reversed[to].push(from));
    }
    reversed
}

/// Marks the nodes that can be reached from `starts` and are not `seen` yet, and returns them in postorder.
fn visit(edges: &[Vec<usize>], starts: impl IntoIterator<Item = usize>, seen: &mut [bool]) -> Vec<usize> {
    let (mut order, mut stack) = (Vec::new(), Vec::new());
    for start in starts {
        if !std::mem::replace(&mut seen[start], true) {
            stack.push((start, edges[start].iter()));
        }
        while let Some((node, rest)) = stack.last_mut() {
            match rest.find(|&&next| !std::mem::replace(&mut seen[next], true)) {
                Some(&next) => stack.push((next, edges[next].iter())),
                None => {
                    order.push(*node);
                    stack.pop();
                }
            }
        }
    }
    order
}
