//! What follows from how a schema's types hold each other.

use triwire_schema::mapping::{Content, Count, Field, Form, Kind, Mapping, Message, Presence, WellKnown};

use super::tuning::{self, Weight};

/// A message of more bytes than this lies behind a `Box`, which keeps values and stack frames small.
const LARGEST_INLINE: usize = 4096;

pub struct Graph {
    /// Types that hold each other inline, directly or not, have the same number.
    cycles: Vec<usize>,
    /// About how many bytes the Rust type has.
    sizes: Vec<usize>,
    /// Whether it or a message within it has a required field.
    pub has_required: Vec<bool>,
    pub has_any: Vec<bool>,
    /// Whether it is used only as one of many members of a union or a oneof.
    pub is_rare: Vec<bool>,
    pub weights: Vec<Weight>,
}

/// The type of the field's messages, also where they are nested in bytes.
pub fn child(field: &Field) -> Option<usize> {
    if let Kind::Bytes(Content::Nested(root)) = field.kind { Some(root) } else { field.message() }
}

fn inline_child(field: &Field) -> Option<usize> {
    field.message().filter(|_| matches!(field.count, Count::One | Count::Exactly(_)))
}

impl Graph {
    pub fn new(mapping: &Mapping) -> Self {
        let (inline, holders) = (edges(mapping, inline_child), reverse(&edges(mapping, Field::message)));
        let within = |test: fn(&Message) -> bool| {
            let mut found = vec![false; mapping.messages.len()];
            visit(&holders, (0..holders.len()).filter(|&ty| test(&mapping.messages[ty])), &mut found);
            found
        };
        let mut graph = Self {
            cycles: vec![0; inline.len()],
            sizes: vec![0; inline.len()],
            has_required: within(|message| {
                message.fields.iter().any(|field| field.presence == Presence::Required)
            }),
            has_any: within(|message| message.well_known == Some(WellKnown::Any)),
            is_rare: tuning::rare_types(mapping),
            weights: tuning::weights(mapping),
        };
        // Kosaraju's algorithm. Each cycle is found after all those that it holds.
        let order = visit(&reverse(&inline), 0..inline.len(), &mut vec![false; inline.len()]);
        let mut seen = vec![false; inline.len()];
        for first in order.into_iter().rev() {
            let cycle = visit(&inline, [first], &mut seen);
            cycle.iter().for_each(|&ty| graph.cycles[ty] = first);
            cycle.iter().for_each(|&ty| graph.sizes[ty] = graph.size(mapping, ty));
        }
        graph
    }

    fn size(&self, mapping: &Mapping, ty: usize) -> usize {
        let (message, mut size) = (&mapping.messages[ty], 8);
        let mut oneofs = vec![0; message.oneofs.len()];
        for field in &message.fields {
            let own = match (inline_child(field), &field.kind) {
                _ if self.is_boxed(mapping, ty, field) => 8,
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

    pub fn is_boxed(&self, mapping: &Mapping, owner: usize, field: &Field) -> bool {
        let table = inline_child(field).filter(|&child| mapping.messages[child].is_table());
        table.is_some_and(|child| {
            self.cycles[child] == self.cycles[owner] || self.sizes[child] > LARGEST_INLINE
        })
    }
}

pub fn edges(mapping: &Mapping, child: fn(&Field) -> Option<usize>) -> Vec<Vec<usize>> {
    mapping.messages.iter().map(|message| message.fields.iter().filter_map(child).collect()).collect()
}

fn reverse(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut reversed = vec![Vec::new(); edges.len()];
    for (from, targets) in edges.iter().enumerate() {
        targets.iter().for_each(|&to| reversed[to].push(from));
    }
    reversed
}

/// Marks what can be reached from `starts` and is not `seen` yet, and returns it, each after what it leads to.
pub fn visit(edges: &[Vec<usize>], starts: impl IntoIterator<Item = usize>, seen: &mut [bool]) -> Vec<usize> {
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
